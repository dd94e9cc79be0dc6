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
	"exemplar/internal/model/turns"
	"exemplar/internal/store"
	"exemplar/internal/store/queries"
)

const (
	labelQueue = "label"
	fitQueue   = "fit"

	// waitingJobs is the most of one training's jobs that another's can find ahead of it.
	waitingJobs = 4
	pollEvery   = 250 * time.Millisecond

	// Fits run side by side, as long as their labels take at most fitMemory bytes.
	// That is two of the largest on the default model. None counts for more than
	// largestFit, so that a wide model's largest leaves room for small ones.
	fitWorkers = 8
	fitMemory  = 128 << 20
	largestFit = fitMemory / 4 * 3

	// River looks every 30 seconds for jobs that began more than rescueAfter
	// ago, and takes them for lost. A job may rightly run far longer, so one
	// that is alive moves its beginning forward every heartbeatEvery.
	rescueAfter    = 15 * time.Second
	heartbeatEvery = 2 * time.Second
	longestAttempt = time.Hour

	// A training fails when one of its jobs has failed maxFailures times, which
	// takes about ten minutes. Waiting for the model or the database is no failure.
	maxFailures  = 13
	notReadyWait = 3 * time.Second
)

func (s *Store) newJobClient() (*river.Client[pgx.Tx], error) {
	workers := river.NewWorkers()
	river.AddWorker(workers, &worker[labelJob]{store: s, do: s.label})
	river.AddWorker(workers, &worker[fitJob]{store: s, do: s.fit})
	return river.NewClient(riverpgxv5.New(s.db.Pool()), &river.Config{
		Queues:  map[string]river.QueueConfig{labelQueue: {MaxWorkers: 2}, fitQueue: {MaxWorkers: fitWorkers}},
		Workers: workers,
		Logger:  s.log,
		// LISTEN needs a session, which a pooler in transaction mode does not give.
		PollOnly:          true,
		FetchPollInterval: pollEvery,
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
	case errors.Is(err, model.ErrNotReady), errors.Is(err, store.ErrUnavailable), errors.Is(err, errNoRoom):
		return river.JobSnooze(notReadyWait)
	case errors.As(err, new(permanentError)), job.Attempt >= maxFailures:
		return s.finish(ctx, queries.FinishTrainingParams{ID: network, Status: Failed, Failure: err.Error()})
	}
	return err
}

func (w *worker[T]) attempt(ctx context.Context, job *river.Job[T]) error {
	if job.Attempt > maxFailures {
		return fmt.Errorf("a %s job was cut off or failed %d times", job.Kind, maxFailures)
	}
	ctx, cancel := context.WithTimeout(ctx, longestAttempt)
	defer cancel()
	ctx, task := w.store.processors.Begin(turns.For(ctx, turns.Party{Background: true}))
	defer task.End()
	training, err := store.Fetch(ctx, w.store.db, func(ctx context.Context, q *queries.Queries) (queries.TrainingRow, error) {
		return q.Training(ctx, job.Args.network())
	})
	if err != nil {
		return fmt.Errorf("load the training: %w", err)
	}
	return w.do(ctx, job.Args, training)
}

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
		alive, err := queries.New(s.db.Pool()).Heartbeat(beatCtx, job, network)
		cancel()
		if err == nil && alive == 0 {
			return
		}
	}
}
