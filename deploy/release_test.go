//go:build deploy

package deploy_test

import (
	"debug/elf"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestArchiveRunsTheMainJob(t *testing.T) {
	checkout, dist := clone(t), t.TempDir()
	run(t, checkout, []string{"DIST=" + dist}, "deploy/release.sh", "v0.0.1", runtime.GOOS+"/"+runtime.GOARCH)
	require.NoError(t, os.RemoveAll(checkout))

	name := "exemplar_v0.0.1_" + runtime.GOOS + "_" + runtime.GOARCH
	run(t, dist, nil, "sha256sum", "--check", "exemplar_v0.0.1_SHA256SUMS")
	run(t, dist, nil, "tar", "-xzf", name+".tar.gz")
	binary := filepath.Join(dist, name, "exemplar")
	assert.FileExists(t, filepath.Join(dist, name, "LICENSE"))
	assert.Equal(t, "exemplar v0.0.1\n", run(t, dist, nil, binary, "--version"))
	if runtime.GOOS == "linux" {
		file, err := elf.Open(binary)
		require.NoError(t, err)
		defer file.Close()
		assert.Nil(t, file.Section(".interp"), "the binary must be static")
	}
	runsAlone(t, binary)
}

func TestInstallFromGitRunsTheMainJob(t *testing.T) {
	runsAlone(t, install(t))
}

// runsAlone ranks on the command line and over HTTP, with the embedded scorer
// and the local Postgres, from an empty folder.
func runsAlone(t *testing.T, binary string) {
	t.Helper()
	// Not t.TempDir: under root, Postgres's own user must be able to enter it.
	dir, err := os.MkdirTemp("", "exemplar") //nolint:usetesting // see above
	require.NoError(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	require.NoError(t, os.Chmod(dir, 0o755))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "request.json"), []byte(request), 0o600))
	printed := run(t, dir, nil, binary, "rank", "request.json")

	address := freeAddress(t)
	start(t, command(dir, nil, binary, "serve", "--listen", address, "--data-dir", "data"), "http://"+address+"/readyz")
	assert.Equal(t, printed, mainJob(t, address).Prompt)
	call(t, "http://"+address+"/", "", nil)
}
