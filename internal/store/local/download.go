package local

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	embeddedpostgres "github.com/fergusstrange/embedded-postgres"
)

// The build to download, from Zonky's embedded-postgres-binaries.
const (
	pinnedMajor   = 17
	pinnedVersion = "17.11.0"
)

// pinned returns the downloaded build, and fetches it the first time.
func pinned(ctx context.Context, progress io.Writer) (string, error) {
	cache := "/var/cache" // Postgres's user could not run programs from root's home
	if os.Geteuid() != 0 {
		var err error
		if cache, err = os.UserCacheDir(); err != nil {
			return "", err
		}
	}
	dir := filepath.Join(cache, "exemplar", "postgres-"+pinnedVersion)
	if _, err := os.Stat(dir); errors.Is(err, fs.ErrNotExist) {
		if progress != nil {
			fmt.Fprintln(progress, "No Postgres is installed; downloading", pinnedVersion)
		}
		if err := install(ctx, embeddedpostgres.DefaultConfig(), dir); err != nil {
			return "", err
		}
	}
	bin := filepath.Join(dir, "bin")
	if probe(ctx, bin) != pinnedMajor {
		return "", fmt.Errorf("the build in %s does not run on this system", dir)
	}
	return bin, nil
}

// install downloads the build and unpacks it as dir, whole or not at all.
//
// The library downloads only on its way to starting a server, which it cannot do
// as another user. So it gets a data folder that cannot exist, and fails there,
// after making its runtime folder.
func install(ctx context.Context, config embeddedpostgres.Config, dir string) error {
	if err := os.MkdirAll(filepath.Dir(dir), 0o755); err != nil {
		return err
	}
	draft, err := os.MkdirTemp(filepath.Dir(dir), "partial-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(draft)
	build, unpacked, file := filepath.Join(draft, "build"), filepath.Join(draft, "runtime"), filepath.Join(draft, "file")
	if err := os.WriteFile(file, nil, 0o600); err != nil {
		return err
	}
	config = config.Version(pinnedVersion).Port(0).Logger(io.Discard).
		CachePath(draft).BinariesPath(build).RuntimePath(unpacked).DataPath(filepath.Join(file, "data"))

	stopped := make(chan error, 1)
	go func() { stopped <- embeddedpostgres.NewDatabase(config).Start() }()
	select {
	case <-ctx.Done():
		return ctx.Err()
	case why := <-stopped:
		if _, err := os.Stat(unpacked); err != nil {
			return why
		}
	}
	if err := errors.Join(os.Chmod(filepath.Dir(dir), 0o755), publish(build)); err != nil {
		return err
	}
	if err := os.Rename(build, dir); err != nil && !errors.Is(err, fs.ErrExist) { // another start was quicker
		return err
	}
	return nil
}

// publish lets Postgres's user run what is in dir, whatever the umask.
func publish(dir string) error {
	return filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.Type() == fs.ModeSymlink {
			return err
		}
		return os.Chmod(path, 0o755)
	})
}
