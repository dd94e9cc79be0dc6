package local

import (
	"bytes"
	"context"
	"log/slog"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func query(ctx context.Context, s *Server, statement string) (string, error) {
	conn, err := pgx.Connect(ctx, s.URL("postgres"))
	if err != nil {
		return "", err
	}
	defer conn.Close(ctx)
	var value string
	err = conn.QueryRow(ctx, statement).Scan(&value)
	return value, err
}

func postmaster(t *testing.T, s *Server) int {
	content, err := os.ReadFile(filepath.Join(s.cluster, "postmaster.pid"))
	require.NoError(t, err)
	line, _, _ := bytes.Cut(content, []byte("\n"))
	pid, err := strconv.Atoi(string(line))
	require.NoError(t, err)
	return pid
}

func TestLifeOfACluster(t *testing.T) {
	// A private home, a name that needs quoting, and a path too long for a socket.
	home := t.TempDir()
	require.NoError(t, os.Chmod(home, 0o700))
	dir := filepath.Join(home, `my "data", $HOME é`, strings.Repeat("deep", 30))
	require.NoError(t, os.MkdirAll(filepath.Join(dir, "cluster.new", "left by an interrupted start"), 0o700))
	t.Setenv("PGPORT", "1")
	t.Setenv("PGOPTIONS", "-c no_such_setting=1")

	start := func() *Server {
		s, err := Start(t.Context(), dir, slog.New(slog.DiscardHandler), nil)
		require.NoError(t, err)
		return s
	}
	s := start()
	t.Cleanup(func() { s.Close() })
	conn, err := pgx.Connect(t.Context(), s.URL("postgres"))
	require.NoError(t, err)
	_, err = conn.Exec(t.Context(), "CREATE TABLE kept AS SELECT 'yes'::text AS answer")
	require.NoError(t, err)
	require.NoError(t, conn.Close(t.Context()))
	kept := func(t require.TestingT) {
		answer, err := query(context.Background(), s, "SELECT answer FROM kept")
		require.NoError(t, err)
		require.Equal(t, "yes", answer)
	}

	t.Run("other users have no way in", func(t *testing.T) {
		addresses, err := query(t.Context(), s, "SHOW listen_addresses")
		require.NoError(t, err)
		assert.Empty(t, addresses)
		assert.FileExists(t, filepath.Join(s.cluster, socketName))
		info, err := os.Stat(s.cluster)
		require.NoError(t, err)
		assert.Equal(t, os.FileMode(0o700), info.Mode().Perm())
	})
	t.Run("a second service is refused", func(t *testing.T) {
		_, err := Start(t.Context(), dir, slog.Default(), nil)
		assert.ErrorIs(t, err, ErrInUse)
		kept(t)
	})
	t.Run("it is started again after a crash", func(t *testing.T) {
		killed := postmaster(t, s)
		require.NoError(t, syscall.Kill(killed, syscall.SIGKILL))
		require.EventuallyWithT(t, func(c *assert.CollectT) { kept(c) }, time.Minute, 50*time.Millisecond)
		assert.NotEqual(t, killed, postmaster(t, s))
		logged, err := os.ReadFile(s.logPath)
		require.NoError(t, err)
		assert.Contains(t, string(logged), "["+strconv.Itoa(killed)+"]", "the log of the server that died is kept")
	})
	t.Run("a stale pid file that names a live process is ignored", func(t *testing.T) {
		s.Close()
		pid := []byte(strconv.Itoa(os.Getpid()) + "\n")
		require.NoError(t, os.WriteFile(filepath.Join(s.cluster, "postmaster.pid"), pid, 0o600))
		s = start()
		kept(t)
	})
	t.Run("a server that outlived its service is replaced", func(t *testing.T) {
		orphaned := s
		require.NoError(t, orphaned.owner.Unlock())
		old := postmaster(t, s)
		s = start()
		orphaned.Close()
		kept(t)
		assert.NotEqual(t, old, postmaster(t, s))
	})
}

func TestDataOfAnotherVersionIsLeftAlone(t *testing.T) {
	dir := t.TempDir()
	version := filepath.Join(dir, "cluster", "PG_VERSION")
	require.NoError(t, os.Mkdir(filepath.Dir(version), 0o700))
	require.NoError(t, os.WriteFile(version, []byte("99\n"), 0o600))
	_, err := Start(t.Context(), dir, slog.Default(), nil)
	assert.ErrorContains(t, err, "written by Postgres 99")
	assert.FileExists(t, version)
}
