package store

import (
	"context"
	"fmt"
	"log/slog"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"exemplar/api"
	"exemplar/internal/store/local"
	"exemplar/internal/store/storetest"
)

func TestNothingWaitsForASickDatabase(t *testing.T) {
	t.Parallel()
	lock := func(mode string) func(*testing.T, string, *storetest.Link) func() {
		return func(t *testing.T, url string, _ *storetest.Link) func() {
			conn, err := pgx.Connect(t.Context(), url)
			require.NoError(t, err)
			_, err = conn.Exec(t.Context(), "BEGIN; LOCK runs IN "+mode+" MODE")
			require.NoError(t, err)
			return func() { _ = conn.Close(t.Context()) }
		}
	}
	for name, sicken := range map[string]func(*testing.T, string, *storetest.Link) (cure func()){
		"its machine vanishes": func(_ *testing.T, _ string, link *storetest.Link) func() {
			link.Hang()
			return link.Restore
		},
		"its link is slow": func(_ *testing.T, _ string, link *storetest.Link) func() {
			link.Delay(2 * readProbeTimeout)
			return link.Restore
		},
		"a table is locked": lock("ACCESS EXCLUSIVE"),
		"only writes hang":  lock("EXCLUSIVE"),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			ctx, url := t.Context(), storetest.URL(t)
			link := storetest.NewLink(t, url)
			s := open(t, link.URL, Options{})
			id := save(t, s, "a", "stored")

			cure, sickened := sicken(t, url, link), time.Now()
			var callers sync.WaitGroup
			for range 2 * defaultConnections {
				callers.Go(func() {
					_, err := s.Feedback(ctx, "a", id, api.Feedback{})
					assert.ErrorIs(t, err, ErrUnavailable)
				})
			}
			callers.Wait()
			t.Log("calls stopped waiting after", time.Since(sickened))
			assert.Less(t, time.Since(sickened), callTimeout, "the probe ended them, and not their own time-out")
			assert.Contains(t, s.warnings(), "new runs wait in the spool")
			assert.Equal(t, ErrUnavailable, s.Delete(ctx, "a", id), "it does not even try")
			save(t, s, "a", "spooled")

			cure()
			cured := time.Now()
			s.awaitRecovery(t)
			t.Log("recovered after", time.Since(cured))
			assert.Equal(t, 2, count(t, s, "runs"))
		})
	}
}

func TestCallsDoNotPileUpBeforeAHangIsNoticed(t *testing.T) {
	var calls callCount
	for range 2 * stalledCalls {
		require.True(t, calls.enter(), "a burst is no hang")
	}
	calls.quietSince = time.Now().Add(-2 * stalledAfter)
	calls.leave(false)
	assert.False(t, calls.enter())
	calls.leave(true)
	assert.True(t, calls.enter())
}

func TestWritesResumeAfterAReadOnlySpell(t *testing.T) {
	t.Parallel()
	const dropConnections = "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE backend_type = 'client backend' AND pid <> pg_backend_pid()"
	for name, statements := range map[string][]string{
		"of the server":          {"ALTER SYSTEM SET default_transaction_read_only = %s", "SELECT pg_reload_conf()"},
		"that connections carry": {"ALTER DATABASE postgres SET default_transaction_read_only = %s", dropConnections},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			ctx := t.Context()
			postgres, err := local.Start(ctx, t.TempDir(), slog.Default(), nil)
			require.NoError(t, err)
			t.Cleanup(postgres.Close)
			url, opts := postgres.URL("postgres"), Options{SpoolDir: t.TempDir()}
			operator, err := pgx.Connect(ctx, url+"&default_transaction_read_only=off")
			require.NoError(t, err)
			defer operator.Close(context.Background())
			tell := func(statement string) {
				_, err := operator.Exec(ctx, statement)
				require.NoError(t, err)
			}
			s := open(t, url, opts)
			id := save(t, s, "a", "before")

			tell(fmt.Sprintf(statements[0], "on"))
			tell(statements[1])
			eventually(t, func() bool { return s.warnings() == "the database takes no writes; new runs wait in the spool" })
			started := open(t, url, opts)
			for _, r := range []*replica{s, started} {
				save(t, r, "a", "during")
				eventually(t, func() bool { _, err := r.Get(ctx, "a", id, free); return err == nil })
				assert.ErrorIs(t, r.Delete(ctx, "a", id), ErrUnavailable)
			}

			tell(fmt.Sprintf(statements[0], "off"))
			tell("SELECT pg_reload_conf()")
			for _, r := range []*replica{s, started} {
				r.awaitRecovery(t)
				for range 5 {
					_, err := r.Feedback(ctx, "a", id, api.Feedback{})
					require.NoError(t, err)
				}
			}
			assert.Equal(t, 3, count(t, s, "runs"))
		})
	}
}
