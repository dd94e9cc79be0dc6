package registry

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"

	"exemplar/internal/model"
	"exemplar/internal/registry/internal/queries"
)

const (
	labelQueue = "label"
	fitQueue   = "fit"

	// River looks every 30 seconds for jobs that began more than rescueAfter
	// ago, and takes them for lost. A job may rightly run far longer, so one
	// that is alive moves its beginning forward every heartbeatEvery.
	rescueAfter    = 15 * time.Second
	heartbeatEvery = 2 * time.Second
	longestAttempt = time.Hour

	// A training fails when one of its jobs has failed maxFailures times, which
	// takes about ten minutes. Waiting for a model that is not ready is no failure.
	maxFailures  = 13
	notReadyWait = 3 * time.Second
)

func (s *Store) newJobClient() (*river.Client[pgx.Tx], error) {
	workers := river.NewWorkers()
	river.AddWorker(workers, &worker[labelJob]{store: s, do: s.label})
	river.AddWorker(workers, &worker[fitJob]{store: s, do: s.fit})
	return river.NewClient(riverpgxv5.New(s.pool), &river.Config{
		Queues:  map[string]river.QueueConfig{labelQueue: {MaxWorkers: 2}, fitQueue: {MaxWorkers: 1}},
		Workers: workers,
		Logger:  s.log,
		// River rescues only jobs that have a time-out. Work sets it aside.
		JobTimeout:           rescueAfter,
		RescueStuckJobsAfter: rescueAfter,
		JobStuckThreshold:    longestAttempt,
		// Work gives up long before River would, so that it can record why.
		MaxAttempts: 1000,
	})
}

type trainingJob interface {
	river.JobArgs
	network() int64
}

// worker does what all jobs of a training share: the heartbeat, and the choice
// between trying again and giving up.
type worker[T trainingJob] struct {
	river.WorkerDefaults[T]
	store *Store
	do    func(context.Context, T, queries.TrainingRow) error
}

func (*worker[T]) NextRetry(job *river.Job[T]) time.Time {
	failures := time.Duration(min(job.Attempt, maxFailures))
	return time.Now().Add(failures * failures * time.Second)
}

func (w *worker[T]) Work(ctx context.Context, job *river.Job[T]) error {
	s, network := w.store, job.Args.network()
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	var heart sync.WaitGroup
	defer heart.Wait()
	defer cancel()
	heart.Go(func() {
		s.beat(ctx, job.ID, network)
		cancel()
	})

	err := w.attempt(ctx, job)
	switch {
	case err == nil, errors.Is(err, pgx.ErrNoRows):
		return nil
	case ctx.Err() != nil:
		return river.JobSnooze(0)
	case errors.Is(err, model.ErrNotReady):
		return river.JobSnooze(notReadyWait)
	case errors.As(err, new(hopeless)), job.Attempt >= maxFailures:
		return s.finish(ctx, queries.FinishParams{ID: network, Status: Failed, Failure: err.Error()})
	}
	return err
}

func (w *worker[T]) attempt(ctx context.Context, job *river.Job[T]) error {
	if job.Attempt > maxFailures {
		return fmt.Errorf("a %s job was cut off or failed %d times", job.Kind, maxFailures)
	}
	ctx, cancel := context.WithTimeout(ctx, longestAttempt)
	defer cancel()
	training, err := w.store.queries.Training(ctx, job.Args.network())
	if err != nil {
		return fmt.Errorf("load the training: %w", err)
	}
	return w.do(ctx, job.Args, training)
}

// heartbeat is not among sqlc's queries, since River's tables are not in its schema.
const heartbeat = `
UPDATE river_job SET attempted_at = now()
WHERE id = $1 AND EXISTS (SELECT FROM networks WHERE id = $2 AND finished_at IS NULL)`

// beat keeps a job from being rescued. It returns when the job should stop:
// this replica is stopping, or the training has ended. The job goes on while the
// database is down, and even if it was rescued meanwhile: to hand it back then
// would take it from the replica that has it now.
func (s *Store) beat(ctx context.Context, job, network int64) {
	ticker := time.NewTicker(heartbeatEvery)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-s.stopping:
			return
		case <-ticker.C:
		}
		beatCtx, cancel := context.WithTimeout(ctx, heartbeatEvery)
		result, err := s.pool.Exec(beatCtx, heartbeat, job, network)
		cancel()
		if err == nil && result.RowsAffected() == 0 {
			return
		}
	}
}
