package registry

import (
	"bytes"
	"context"
	"fmt"
	"log/slog"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"exemplar/internal/model"
	"exemplar/internal/store/local"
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
	training, err := r.queries.Training(t.Context(), n.id)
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

func TestRankingAndTrainingOutlastAPostgresRestart(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	var config atomic.Pointer[pgxpool.Config]
	startPostgres := func() *local.Server {
		postgres, err := local.Start(t.Context(), dir, slog.Default(), nil)
		require.NoError(t, err)
		t.Cleanup(postgres.Close)
		parsed, err := pgxpool.ParseConfig(postgres.URL("postgres"))
		require.NoError(t, err)
		// Each start has a socket of its own, so connections follow the newest.
		parsed.BeforeConnect = func(_ context.Context, c *pgx.ConnConfig) error {
			c.Host = config.Load().ConnConfig.Host
			return nil
		}
		config.Store(parsed)
		return postgres
	}
	postgres := startPostgres()
	pool, err := pgxpool.NewWithConfig(t.Context(), config.Load())
	require.NoError(t, err)

	r := newReplicaOn(t, pool)
	file := networkFile(t, r.model.Info().Embedding)
	_, err = r.Import(t.Context(), "a", file)
	require.NoError(t, err)
	_, err = r.Activate(t.Context(), "a", 1)
	require.NoError(t, err)
	release, _ := r.model.hang()
	stop := r.start()
	n := r.begin(3)
	eventually(t, func() bool { return r.model.calls.Load() == 2 })

	postgres.Close()
	release()
	require.Error(t, r.refresh(t.Context()))
	assert.True(t, bytes.Equal(file, r.serving("a")))
	assert.True(t, bytes.Equal(shippedFile, r.serving("b")))
	time.Sleep(heartbeatEvery)

	startPostgres()
	assert.Equal(t, 3, r.await(n, Ready).Labelled)
	stop()
}
