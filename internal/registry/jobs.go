package registry

import (
	"context"
	"errors"
	"fmt"

	"github.com/go-json-experiment/json"
	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"

	"exemplar/internal/model"
	"exemplar/internal/store"
	"exemplar/internal/store/queries"
	"exemplar/internal/train"
)

// A job may run twice, or after its training has ended. It then meets
// pgx.ErrNoRows, which undoes its transaction and counts as success.

type labelJob struct {
	Network  int64 `json:"network"`
	Position int32 `json:"position"`
}

func (labelJob) Kind() string                 { return "label" }
func (labelJob) InsertOpts() river.InsertOpts { return river.InsertOpts{Queue: labelQueue} }
func (j labelJob) network() int64             { return j.Network }

type fitJob struct {
	Network int64 `json:"network"`
}

func (fitJob) Kind() string                 { return "fit" }
func (fitJob) InsertOpts() river.InsertOpts { return river.InsertOpts{Queue: fitQueue} }
func (j fitJob) network() int64             { return j.Network }

// permanentError ends a training at once, since another attempt would fail alike.
type permanentError struct{ error }

// label labels one problem. The last to finish queues the fit.
func (s *Store) label(ctx context.Context, job labelJob, training queries.TrainingRow) error {
	data, err := store.Fetch(ctx, s.db, func(ctx context.Context, q *queries.Queries) ([]byte, error) {
		return q.Problem(ctx, job.Network, job.Position)
	})
	if err != nil {
		return fmt.Errorf("load the problem: %w", err)
	}
	p, err := decodeProblem(data)
	if err != nil {
		return permanentError{fmt.Errorf("decode the problem: %w", err)}
	}
	labelled, err := train.Label(ctx, s.src, p)
	// A model server's own words may quote the user's code, so they stop here.
	switch {
	case errors.Is(err, model.ErrNotReady):
		return model.ErrNotReady
	case err != nil:
		return fmt.Errorf("label problems[%d]: %w", job.Position, model.ErrUpstream)
	case labelled.Embedding == "":
		return train.ErrNoEmbeddings
	case !model.SameEmbedding(labelled.Embedding, training.Embedding):
		return permanentError{fmt.Errorf("the model changed from %q to %q during labelling", training.Embedding, labelled.Embedding)}
	}
	if data, err = labelled.Encode(); err != nil {
		return err
	}
	return s.db.Write(ctx, func(ctx context.Context, tx pgx.Tx, q *queries.Queries) error {
		// The network's row is locked before the problem's, as in finish.
		status, err := q.CountLabelled(ctx, job.Network)
		if err != nil {
			return err
		}
		if _, err := q.SaveLabels(ctx, job.Network, job.Position, data); err != nil {
			return err
		}
		if status == Labelling {
			return s.queueLabelling(ctx, tx, job.Network)
		}
		_, err = s.jobs.InsertTx(ctx, tx, fitJob{Network: job.Network}, nil)
		return err
	})
}

// queueLabelling brings a training's waiting jobs up to waitingJobs. Each that
// finishes calls it again, so trainings take turns, and one that has more
// workers to itself soon fills them. The network's row must be locked.
func (s *Store) queueLabelling(ctx context.Context, tx pgx.Tx, network int64) error {
	q := queries.New(tx)
	waiting, err := q.CountWaitingJobs(ctx, network)
	if err != nil || waiting >= waitingJobs {
		return err
	}
	next, err := q.TakeUnqueued(ctx, int32(waitingJobs-waiting), network)
	if err != nil || next.Start == next.Stop {
		return err
	}
	var jobs []river.InsertManyParams
	for position := next.Start; position < next.Stop; position++ {
		jobs = append(jobs, river.InsertManyParams{Args: labelJob{Network: network, Position: position}})
	}
	_, err = s.jobs.InsertManyTx(ctx, tx, jobs)
	return err
}

var errNoRoom = errors.New("other fits have taken the memory")

func (s *Store) fit(ctx context.Context, job fitJob, training queries.TrainingRow) error {
	size, err := store.Fetch(ctx, s.db, func(ctx context.Context, q *queries.Queries) (int64, error) { return q.LabelBytes(ctx, job.Network) })
	if err != nil {
		return fmt.Errorf("measure the labels: %w", err)
	}
	size = min(size, largestFit)
	if !s.fitting.TryAcquire(size) {
		return errNoRoom
	}
	defer s.fitting.Release(size)

	rows, err := store.Fetch(ctx, s.db, func(ctx context.Context, q *queries.Queries) ([][]byte, error) { return q.Labels(ctx, job.Network) })
	if err != nil {
		return fmt.Errorf("load the labels: %w", err)
	}
	labelled := make([]train.Labelled, len(rows))
	for i := range rows {
		if labelled[i], err = train.Decode(rows[i]); err != nil {
			return permanentError{err}
		}
		rows[i] = nil // or the fit would hold each twice
	}
	network, report, err := train.Fit(ctx, labelled, train.Options{Label: training.Label, Seed: uint64(training.Seed)})
	if err != nil {
		return permanentError{err}
	}
	end := queries.FinishTrainingParams{ID: job.Network, Status: Ready, File: network.Bytes()}
	if end.Report, err = json.Marshal(report); err != nil {
		return permanentError{err}
	}
	return s.finish(ctx, end)
}
