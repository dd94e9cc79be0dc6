package storetest

import (
	"bytes"
	"compress/gzip"
	"embed"
	"encoding/hex"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

// The first release wrote these files, and they must never be written again:
//
//   - exemplar.sql.gz: its database, from pg_dump. Tenant a has runs, feedback
//     and an active network, and tenant b a training that is under way.
//   - network.mlp: that network, as exported. The dump has a mark in its place.
//   - spool/: one more run of tenant a.
//   - replies.json: what its API answered for all of these.
//
//go:embed released
var released embed.FS

// Released returns a file that the first release wrote.
func Released(t testing.TB, name string) []byte {
	t.Helper()
	content, err := released.ReadFile("released/" + name)
	require.NoError(t, err)
	return content
}

// ReleasedDump returns the path of a backup of the first release's database.
func ReleasedDump(t testing.TB) string {
	t.Helper()
	unzipped, err := gzip.NewReader(bytes.NewReader(Released(t, "exemplar.sql.gz")))
	require.NoError(t, err)
	dump, err := io.ReadAll(unzipped)
	require.NoError(t, err)
	dump = bytes.Replace(dump, []byte("NETWORK_FILE"), hex.AppendEncode(nil, Released(t, "network.mlp")), 1)
	path := filepath.Join(t.TempDir(), "exemplar.sql")
	require.NoError(t, os.WriteFile(path, dump, 0o600))
	return path
}

// ReleasedSpool returns a copy of the spool that goes with ReleasedDump.
func ReleasedSpool(t testing.TB) string {
	t.Helper()
	spool, err := fs.Sub(released, "released/spool")
	require.NoError(t, err)
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, spool))
	return dir
}
