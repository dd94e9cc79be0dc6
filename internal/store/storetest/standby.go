package storetest

import (
	"fmt"
	"log/slog"
	"net/url"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"exemplar/internal/store/local"
)

// Pair is a primary and a standby of its own, which applies each commit before
// the primary acknowledges it.
type Pair struct {
	// Primary and Standby are their URLs.
	Primary, Standby string
	// StopPrimary shuts that one down.
	StopPrimary func()
}

// NewPair runs two servers until the test ends.
func NewPair(t testing.TB) Pair {
	t.Helper()
	start := func(dir string) (address string, stop func()) {
		s, err := local.Start(t.Context(), dir, slog.Default(), nil)
		require.NoError(t, err)
		stop = sync.OnceFunc(s.Close)
		t.Cleanup(stop)
		return s.URL("postgres"), stop
	}
	primaryDir, standbyDir := t.TempDir(), t.TempDir()
	address, stop := start(primaryDir)
	Exec(t, address, "ALTER SYSTEM SET synchronous_standby_names = '*'")
	Exec(t, address, "ALTER SYSTEM SET synchronous_commit = remote_apply")
	stop()
	// A copy of a cluster that was shut down cleanly is a base backup.
	require.NoError(t, os.CopyFS(standbyDir, os.DirFS(primaryDir)))

	var pair Pair
	pair.Primary, pair.StopPrimary = start(primaryDir)
	source, err := url.Parse(NewLink(t, pair.Primary).URL)
	require.NoError(t, err)
	settings := fmt.Sprintf("primary_conninfo = 'host=127.0.0.1 port=%s user=%s'\n", source.Port(), source.Query().Get("user"))
	require.NoError(t, os.WriteFile(filepath.Join(standbyDir, "cluster", "postgresql.auto.conf"), []byte(settings), 0o600))
	require.NoError(t, os.WriteFile(filepath.Join(standbyDir, "cluster", "standby.signal"), nil, 0o600))
	pair.Standby, _ = start(standbyDir)
	return pair
}
