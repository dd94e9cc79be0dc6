// Package storetest gives tests empty databases on a real local Postgres.
package storetest

import (
	"context"
	"crypto/rand"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"exemplar/internal/store/local"
)

// server lasts as long as the test binary. It takes the first free cluster in
// the user's cache folder, so that later runs need not create one.
var server = sync.OnceValues(func() (*local.Server, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return nil, err
	}
	for slot := 0; ; slot++ {
		dir := filepath.Join(cache, "exemplar", "test-postgres", strconv.Itoa(slot))
		s, err := local.Start(context.Background(), dir, slog.Default(), nil)
		if !errors.Is(err, local.ErrInUse) {
			return s, err
		}
	}
})

// URL returns a new database with no tables, which is dropped when the test ends.
func URL(t testing.TB) string {
	t.Helper()
	s, err := server()
	require.NoError(t, err)
	name := "test_" + strings.ToLower(rand.Text())
	Exec(t, s.URL("postgres"), "CREATE DATABASE "+name)
	t.Cleanup(func() { Exec(t, s.URL("postgres"), "DROP DATABASE "+name+" WITH (FORCE)") })
	return s.URL(name)
}

// Exec runs statements on a connection of their own.
func Exec(t testing.TB, url, statements string) {
	t.Helper()
	ctx := context.WithoutCancel(t.Context())
	conn, err := pgx.Connect(ctx, url)
	require.NoError(t, err)
	defer conn.Close(ctx)
	_, err = conn.Exec(ctx, statements)
	require.NoError(t, err)
}
