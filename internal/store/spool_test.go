package store

import (
	"context"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"exemplar/internal/store/storetest"
)

func TestRunsWaitOutAnOutage(t *testing.T) {
	t.Parallel()
	for name, begin := range map[string]func(*storetest.Link){"cut": (*storetest.Link).Cut, "frozen": (*storetest.Link).Freeze} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			link := storetest.NewLink(t, storetest.URL(t))
			s := open(t, link.URL, Options{SpoolBytes: 3 * diskBlock})
			begin(link)
			for range 3 {
				save(t, s, "a", "waits")
			}
			assert.True(t, s.down.Load())
			assert.ErrorIs(t, s.Save(t.Context(), newRun(t, "a", "one too many")), ErrSpoolFull)
			assert.ErrorIs(t, unready(s), ErrSpoolFull)

			link.Restore()
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			go s.Maintain(ctx)
			require.Eventually(t, func() bool { return len(s.spool.waiting()) == 0 && unready(s) == nil }, time.Minute, 10*time.Millisecond)
			assert.Equal(t, 3, count(t, s, "runs"))
			_, bytes := s.spool.usage()
			assert.Zero(t, bytes)
		})
	}
}

func TestReadsDuringAnOutageSaySo(t *testing.T) {
	t.Parallel()
	link := storetest.NewLink(t, storetest.URL(t))
	s := open(t, link.URL, Options{})
	id := save(t, s, "a", "stored")
	link.Cut()
	for range 2 { // on a dead connection, then on none
		_, err := s.Get(t.Context(), "a", id)
		assert.ErrorIs(t, err, ErrUnavailable)
	}
}

func TestASpooledRunCanBeReadAndStaysDeleted(t *testing.T) {
	t.Parallel()
	s := open(t, storetest.URL(t), Options{SpoolBytes: 1 << 20})
	s.down.Store(true)
	read, deleted := save(t, s, "a", "read"), save(t, s, "a", "deleted")
	assert.Zero(t, count(t, s, "runs"))

	run, err := s.Get(t.Context(), "a", read)
	require.NoError(t, err)
	assert.Equal(t, "read", run.Response.Prompt)
	require.NoError(t, s.Delete(t.Context(), "a", deleted))
	require.NoError(t, s.drain(t.Context()))
	assert.Equal(t, 1, count(t, s, "runs"))
}

func TestTheNextStartTakesOverWhatReplicasLeft(t *testing.T) {
	t.Parallel()
	url, opts := storetest.URL(t), Options{SpoolDir: t.TempDir(), SpoolBytes: 1 << 20}
	replicas := []*Store{open(t, url, opts), open(t, url, opts)}
	require.NotEqual(t, replicas[0].spool.dir, replicas[1].spool.dir)
	for _, s := range replicas {
		s.down.Store(true)
		save(t, s, "a", "left behind")
		require.NoError(t, s.spool.lock.Close())
	}
	damaged, partial := replicas[0].spool.path(uuid.New()), filepath.Join(replicas[0].spool.dir, ".partial")
	require.NoError(t, os.WriteFile(damaged, []byte(`{"ID":`), 0o600))
	require.NoError(t, os.WriteFile(partial, nil, 0o600))

	assert.Empty(t, open(t, storetest.URL(t), opts).spool.waiting(), "the runs belong to another database")

	next := open(t, url, opts)
	require.NoError(t, next.drain(t.Context()))
	assert.Equal(t, 2, count(t, next, "runs"))
	assert.FileExists(t, damaged+damagedSuffix)
	assert.NoFileExists(t, partial)
}

func unready(s *Store) error {
	_, err := s.Health()
	return err
}
