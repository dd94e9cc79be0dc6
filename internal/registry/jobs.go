package registry

import (
	"bytes"
	"context"
	"encoding/gob"
	"errors"
	"fmt"

	"github.com/go-json-experiment/json"
	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"

	"exemplar/internal/model"
	"exemplar/internal/problem"
	"exemplar/internal/registry/internal/queries"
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

// hopeless ends a training at once, since another attempt would fail alike.
type hopeless struct{ error }

// label labels one problem. The last to finish queues the fit.
func (s *Store) label(ctx context.Context, job labelJob, training queries.TrainingRow) error {
	data, err := s.queries.Problem(ctx, job.Network, job.Position)
	if err != nil {
		return fmt.Errorf("load the problem: %w", err)
	}
	var p problem.Problem
	if err := gob.NewDecoder(bytes.NewReader(data)).Decode(&p); err != nil {
		return hopeless{fmt.Errorf("decode the problem: %w", err)}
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
	case labelled.Embedding != training.Embedding:
		return hopeless{fmt.Errorf("the model changed from %q to %q during labelling", training.Embedding, labelled.Embedding)}
	}
	if data, err = labelled.Encode(); err != nil {
		return err
	}
	return s.inTx(ctx, func(tx pgx.Tx, q *queries.Queries) error {
		// The network's row is locked before the problem's, as in finish.
		status, err := q.CountLabelled(ctx, job.Network)
		if err != nil {
			return err
		}
		if _, err = q.SaveLabels(ctx, job.Network, job.Position, data); err == nil && status == Fitting {
			_, err = s.jobs.InsertTx(ctx, tx, fitJob{Network: job.Network}, nil)
		}
		return err
	})
}

func (s *Store) fit(ctx context.Context, job fitJob, training queries.TrainingRow) error {
	rows, err := s.queries.Labels(ctx, job.Network)
	if err != nil {
		return fmt.Errorf("load the labels: %w", err)
	}
	labelled := make([]train.Labelled, len(rows))
	for i := range rows {
		if labelled[i], err = train.Decode(rows[i]); err != nil {
			return hopeless{err}
		}
	}
	network, report, err := train.Fit(ctx, labelled, train.Options{Label: training.Label, Seed: uint64(training.Seed)})
	if err != nil {
		return hopeless{err}
	}
	end := queries.FinishParams{ID: job.Network, Status: Ready, File: network.Bytes()}
	if end.Report, err = json.Marshal(report); err != nil {
		return hopeless{err}
	}
	return s.finish(ctx, end)
}
