package local

import (
	"archive/tar"
	"archive/zip"
	"bufio"
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/ulikunitz/xz"

	"exemplar/internal/download"
)

const (
	oldestMajor = 14

	// The build to download, from Zonky's embedded-postgres-binaries.
	pinnedMajor   = 17
	pinnedVersion = "17.11.0"
	archiveURL    = "https://repo1.maven.org/maven2/io/zonky/test/postgres/" +
		"embedded-postgres-binaries-%[1]s/%[2]s/embedded-postgres-binaries-%[1]s-%[2]s.jar"
)

// programs returns a folder that holds postgres and initdb. They are of the
// given major version, since no other can open a cluster, or of any if it is zero.
func programs(ctx context.Context, major int, progress io.Writer) (string, error) {
	for _, bin := range installations() {
		if v := probe(ctx, bin); v >= oldestMajor && (major == 0 || v == major) {
			return bin, nil
		}
	}
	if major != 0 && major != pinnedMajor {
		return "", fmt.Errorf("the data was written by Postgres %d, which is not installed; install it, or use --database-url", major)
	}
	bin, err := pinned(ctx, progress)
	if err != nil {
		return "", fmt.Errorf("download Postgres (or install it, or use --database-url): %w", err)
	}
	return bin, nil
}

// installations lists the PATH's Postgres, then those that packages keep off
// the PATH, newest first.
func installations() []string {
	var found []string
	if path, err := exec.LookPath("initdb"); err == nil {
		found = append(found, filepath.Dir(path))
	}
	for _, pattern := range []string{
		"/usr/lib/postgresql/*/bin", "/usr/pgsql-*/bin", "/usr/libexec/postgresql*",
		"/opt/homebrew/opt/postgresql*/bin", "/usr/local/opt/postgresql*/bin",
	} {
		matches, _ := filepath.Glob(pattern)
		slices.Reverse(matches)
		found = append(found, matches...)
	}
	return found
}

// probe returns the major version of the server in bin, or zero if the user
// that would run it cannot.
func probe(ctx context.Context, bin string) (major int) {
	output, _ := command(ctx, serverID, nil, filepath.Join(bin, "postgres"), "--version").Output()
	_, _ = fmt.Sscanf(string(output), "postgres (PostgreSQL) %d", &major)
	return major
}

// pinned returns the downloaded build, and fetches it the first time.
func pinned(ctx context.Context, progress io.Writer) (string, error) {
	build, ok := map[string]struct{ name, sum string }{
		"linux/amd64":  {"linux-amd64", "0dd7b72b6f335b8ecfb355fa24c5781e8a93edd09880bb77eb52ebbf29b3e96d"},
		"linux/arm64":  {"linux-arm64v8", "8b042e0ea418b1927d95399207950da0734d27fe01e29503ade3bdc464ad4c2b"},
		"darwin/amd64": {"darwin-amd64", "d464ff178e9860ba204662ac23fa547504b7fd392392ff2fb92e3fd73b5bdb64"},
		"darwin/arm64": {"darwin-arm64v8", "a1c2786acb0c398f9b2d76806fc52f5dc8b222cbc8e9383a9b9702084daaf3a5"},
	}[runtime.GOOS+"/"+runtime.GOARCH]
	if !ok {
		return "", fmt.Errorf("there is no build for %s/%s", runtime.GOOS, runtime.GOARCH)
	}
	cache := "/var/cache" // Postgres's user could not run programs from root's home
	if os.Geteuid() != 0 {
		var err error
		if cache, err = os.UserCacheDir(); err != nil {
			return "", err
		}
	}
	dir := filepath.Join(cache, "exemplar", "postgres-"+pinnedVersion)
	if _, err := os.Stat(dir); errors.Is(err, fs.ErrNotExist) {
		if err := install(ctx, fmt.Sprintf(archiveURL, build.name, pinnedVersion), build.sum, dir, progress); err != nil {
			return "", err
		}
	}
	bin := filepath.Join(dir, "bin")
	if probe(ctx, bin) != pinnedMajor {
		return "", fmt.Errorf("the build in %s does not run on this system", dir)
	}
	return bin, nil
}

// install downloads an archive and unpacks it as dir, whole or not at all.
func install(ctx context.Context, url, sum, dir string, progress io.Writer) error {
	if err := os.MkdirAll(filepath.Dir(dir), 0o755); err != nil {
		return err
	}
	draft, err := os.MkdirTemp(filepath.Dir(dir), "partial-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(draft)

	req, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return err
	}
	saved := filepath.Join(draft, filepath.Base(dir))
	if err := download.File(req, saved, progress); err != nil {
		return err
	}
	archive, err := os.ReadFile(saved)
	if err != nil {
		return err
	}
	if got := sha256.Sum256(archive); hex.EncodeToString(got[:]) != sum {
		return fmt.Errorf("%s does not match its checksum", url)
	}
	if err := errors.Join(os.Remove(saved), unpack(archive, draft), publish(draft)); err != nil {
		return err
	}
	if err := os.Rename(draft, dir); err != nil && !errors.Is(err, fs.ErrExist) { // another start was quicker
		return err
	}
	return nil
}

// unpack extracts the tar.xz that a jar wraps.
func unpack(jar []byte, dir string) error {
	zipped, err := zip.NewReader(bytes.NewReader(jar), int64(len(jar)))
	if err != nil {
		return err
	}
	names, _ := fs.Glob(zipped, "*.txz")
	if len(names) != 1 {
		return errors.New("the archive holds no build")
	}
	inner, err := zipped.Open(names[0])
	if err != nil {
		return err
	}
	defer inner.Close()
	plain, err := xz.NewReader(bufio.NewReader(inner))
	if err != nil {
		return err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	for files := tar.NewReader(plain); ; {
		header, err := files.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil {
			err = extract(root, header, files)
		}
		if err != nil {
			return err
		}
	}
}

func extract(root *os.Root, header *tar.Header, content io.Reader) error {
	name := filepath.Clean(header.Name)
	if err := root.MkdirAll(filepath.Dir(name), 0o755); err != nil || header.Typeflag == tar.TypeDir {
		return err
	}
	if header.Typeflag == tar.TypeSymlink {
		return root.Symlink(header.Linkname, name)
	}
	data, err := io.ReadAll(content)
	if err != nil {
		return err
	}
	return root.WriteFile(name, data, 0o755)
}

// publish lets Postgres's user run what is in dir, whatever the umask.
func publish(dir string) error {
	return errors.Join(os.Chmod(filepath.Dir(dir), 0o755), filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.Type() == fs.ModeSymlink {
			return err
		}
		return os.Chmod(path, 0o755)
	}))
}
