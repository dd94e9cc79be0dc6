//go:build proof

package local

import (
	"log/slog"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheDownloadedBuildRuns(t *testing.T) {
	bin, err := pinned(t.Context(), os.Stderr)
	require.NoError(t, err)
	dir := t.TempDir()
	require.NoError(t, prepare(t.Context(), bin, filepath.Join(dir, "cluster")))

	s, err := Start(t.Context(), dir, slog.Default(), nil)
	require.NoError(t, err)
	defer s.Close()
	version, err := query(t.Context(), s, "SHOW server_version")
	require.NoError(t, err)
	assert.Contains(t, version, "17.")
}
