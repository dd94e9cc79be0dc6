package e2e_test

import (
	"net/http"
	"net/url"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"exemplar/api"
	"exemplar/internal/store/storetest"
)

func TestTheServiceFollowsAPromotedStandby(t *testing.T) {
	t.Parallel()
	crash := func(_ *testing.T, pair storetest.Pair, link *storetest.Link) {
		link.Cut()
		pair.StopPrimary()
	}
	vanish := func(_ *testing.T, _ storetest.Pair, link *storetest.Link) { link.Hang() }
	fence := func(t *testing.T, pair storetest.Pair, _ *storetest.Link) {
		storetest.Exec(t, pair.Primary, "ALTER SYSTEM SET default_transaction_read_only = on")
		storetest.Exec(t, pair.Primary, "SELECT pg_reload_conf()")
	}
	for name, c := range map[string]struct {
		// listsBoth puts both hosts in the URL. Otherwise its one address is moved.
		listsBoth bool
		fail      func(*testing.T, storetest.Pair, *storetest.Link)
	}{
		"the first of two hosts goes down":             {true, crash},
		"the first of two hosts vanishes":              {true, vanish},
		"the first of two hosts stays up, read-only":   {true, fence},
		"the address moves from a host that vanished":  {false, vanish},
		"the address moves from one that is read-only": {false, fence},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			pair := storetest.NewPair(t)
			link := storetest.NewLink(t, pair.Primary)
			address, err := url.Parse(link.URL)
			require.NoError(t, err)
			if c.listsBoth {
				second, err := url.Parse(storetest.NewLink(t, pair.Standby).URL)
				require.NoError(t, err)
				address.Host += "," + second.Host
			}
			s := serve(t, t.TempDir(), "--database-url", address.String())
			// These also fill the pool with connections to the old primary.
			link.Delay(100 * time.Millisecond)
			runs := make([]api.RankResponse, 16)
			var callers sync.WaitGroup
			for i := range runs {
				callers.Go(func() { runs[i] = s.rank(t, encode(adding(i, 3, "coverage"))) })
			}
			callers.Wait()
			link.Restore()
			s.await(t, "all are stored", func() bool { return s.metric("exemplar_spool_runs") == 0 })
			path := func(run api.RankResponse) string { return "/runs/" + run.RunID.String() }
			require.Equal(t, http.StatusNoContent, s.send(http.MethodDelete, path(runs[0]), nil, nil).status)
			decode[api.Model](t, s.post("/models", encode(solved(6, 2))))

			c.fail(t, pair, link)
			runs = append(runs, s.rank(t, encode(adding(20, 3, "coverage"))))
			s.await(t, "it notices", func() bool { return s.metric("exemplar_db_up") == 0 })
			if !c.listsBoth {
				link.MoveTo(t, pair.Standby)
				s.await(t, "it reads from the standby", func() bool { return s.get(path(runs[1])).status == http.StatusOK })
			}
			runs = append(runs, s.rank(t, encode(adding(21, 3, "coverage"))))

			storetest.Exec(t, pair.Standby, "SELECT pg_promote()")
			promoted := time.Now()
			s.ready(t)
			t.Log("ready after", time.Since(promoted).Round(100*time.Millisecond))
			assert.Equal(t, http.StatusNotFound, s.get(path(runs[0])).status)
			dials := link.Dials()
			for _, run := range runs[1:] {
				callers.Go(func() {
					s.holds(t, run)
					assert.Equal(t, http.StatusNoContent, s.post(path(run)+"/feedback", []byte(`{"passed":true}`)).status)
					assert.Equal(t, http.StatusNoContent, s.send(http.MethodDelete, path(run), nil, nil).status)
					assert.Equal(t, http.StatusNotFound, s.get(path(run)).status)
				})
			}
			callers.Wait()
			if c.listsBoth {
				assert.Equal(t, dials, link.Dials(), "new connections wait for the old primary")
			}
			s.await(t, "the training ends", func() bool { return decode[api.Model](t, s.get("/models/1")).FinishedAt != nil })
			assert.Equal(t, api.ModelStatusReady, decode[api.Model](t, s.get("/models/1")).Status)
		})
	}
}
