package registry

import (
	"bytes"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"exemplar/internal/model"
	"exemplar/internal/store"
	"exemplar/internal/store/queries"
	"exemplar/internal/store/storetest"
)

func TestTrainingOutlastsAModelOutageAndRecordsNoCode(t *testing.T) {
	t.Parallel()
	r := newReplica(t, storetest.URL(t))
	r.model.fail(fmt.Errorf("%w: 500 on %q", model.ErrUpstream, private))
	stop := r.start()
	n := r.begin(2)
	eventually(t, func() bool { return r.count("river_job WHERE errors IS NOT NULL") == 2 })
	r.model.fail(fmt.Errorf("%w: %s", model.ErrNotReady, private))
	eventually(t, func() bool { return r.count("river_job WHERE metadata ? 'snoozes'") == 2 })
	assert.Zero(t, r.count("river_job j WHERE j::text LIKE '%"+private+"%'"))

	r.model.fail(nil)
	r.await(n, Ready)
	stop()
	assert.Contains(t, r.logs.String(), model.ErrUpstream.Error())
	assert.NotContains(t, r.logs.String(), private)
}

func TestTrainingFailsWithItsCause(t *testing.T) {
	t.Parallel()
	for want, fault := range map[string]func(*replica){
		"to \"new\" during labelling": func(r *replica) { r.model.embedding.Store("new") },
		"cut off or failed":           func(r *replica) { r.exec("UPDATE river_job SET attempt = $1", maxFailures) },
		"the model server failed": func(r *replica) {
			r.model.fail(model.ErrUpstream)
			r.exec("UPDATE river_job SET attempt = $1", maxFailures-1)
		},
	} {
		t.Run(want, func(t *testing.T) {
			r := newReplica(t, storetest.URL(t))
			n := r.begin(2)
			fault(r)
			r.start()
			assert.Contains(t, r.await(n, Failed).Failure, want)
		})
	}
}

func TestJobsOfAKilledReplicaAreRescuedAndCountOnce(t *testing.T) {
	t.Parallel()
	r := newReplica(t, storetest.URL(t))
	n := r.begin(2)
	// The replica died with both jobs running, just after it had saved one's labels.
	training, err := queries.New(r.db.Pool()).Training(t.Context(), n.id)
	require.NoError(t, err)
	require.NoError(t, r.label(t.Context(), labelJob{Network: n.id}, training))
	r.exec("UPDATE river_job SET state = 'running', attempt = 1, attempted_at = $1", time.Now().Add(-rescueAfter))
	r.start()
	assert.Equal(t, 2, r.await(n, Ready).Labelled)
	assert.EqualValues(t, 2, r.model.calls.Load())
}

func TestASlowJobIsNotTakenForLost(t *testing.T) {
	t.Parallel()
	r := newReplica(t, storetest.URL(t))
	release, abandoned := r.model.hang()
	r.start()
	n := r.begin(2)
	eventually(t, func() bool {
		return r.count(fmt.Sprintf("river_job WHERE attempt = 1 AND attempted_at > created_at + '%d s'", int((rescueAfter+heartbeatEvery).Seconds()))) == 2
	})
	assert.Zero(t, abandoned.Load())
	release()
	r.await(n, Ready)
}

func TestAStoppingReplicaHandsItsJobsOn(t *testing.T) {
	t.Parallel()
	url := storetest.URL(t)
	leaving, staying := newReplica(t, url), newReplica(t, url)
	leaving.model.hang()
	stop := leaving.start()
	n := leaving.begin(2)
	eventually(t, func() bool { return leaving.model.calls.Load() == 2 })
	stop()
	assert.Equal(t, 2, staying.count("river_job WHERE state = 'available' AND attempt = 0"))
	staying.start()
	staying.await(n, Ready)
}

func TestRankingAndTrainingOutlastADatabaseOutage(t *testing.T) {
	t.Parallel()
	link := storetest.NewLink(t, storetest.URL(t))
	r := newReplica(t, link.URL)
	file := networkFile(t, r.model.Info().Embedding)
	_, err := r.Import(t.Context(), "a", file)
	require.NoError(t, err)
	_, err = r.Activate(t.Context(), "a", 1)
	require.NoError(t, err)
	r.model.calls.Store(0)
	release, _ := r.model.hang()
	stop := r.start()
	n := r.begin(3)
	eventually(t, func() bool { return r.model.calls.Load() == 2 })

	link.Cut()
	release()
	require.ErrorIs(t, r.refresh(t.Context()), store.ErrUnavailable)
	assert.True(t, bytes.Equal(file, r.serving("a")))
	assert.True(t, bytes.Equal(shippedFile, r.serving("b")))
	time.Sleep(heartbeatEvery)

	link.Restore()
	assert.Equal(t, 3, r.await(n, Ready).Labelled)
	stop()
}

func TestTrainingWorksThroughPgBouncer(t *testing.T) {
	t.Parallel()
	for _, mode := range []string{"", "&default_query_exec_mode=exec"} {
		t.Run(mode, func(t *testing.T) {
			t.Parallel()
			r := newReplica(t, storetest.Bouncer(t, storetest.URL(t))+mode)
			r.start()
			n := r.await(r.begin(waitingJobs+2), Ready)
			assert.NotNil(t, n.Report)
			_, err := r.Activate(t.Context(), "a", n.Version)
			assert.NoError(t, err)
		})
	}
}

func TestTheFirstReleasesNetworkRanksAndItsTrainingFinishes(t *testing.T) {
	t.Parallel()
	url := storetest.URL(t)
	require.NoError(t, store.Restore(t.Context(), url, storetest.ReleasedDump(t)))
	r := newReplica(t, url)
	r.model.wide = true
	file := storetest.Released(t, "network.mlp")
	assert.True(t, bytes.Equal(file, r.serving("a")))
	trained, err := r.Get(t.Context(), "a", 1)
	require.NoError(t, err)
	assert.Equal(t, []any{true, 5, "centred"}, []any{trained.Active, trained.Labelled, trained.Report.Label})
	_, err = r.Import(t.Context(), "c", file)
	require.NoError(t, err)

	r.start()
	var resumed Network
	eventually(t, func() bool {
		resumed, _ = r.Get(t.Context(), "b", 1)
		return resumed.FinishedAt != nil
	})
	require.Equal(t, Ready, resumed.Status, resumed.Failure)
	assert.Equal(t, 10, resumed.Labelled)
	assert.Equal(t, 3*resumed.Report.Problems, resumed.Report.Cases)
}
