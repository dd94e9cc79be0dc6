package registry

import (
	"context"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"

	"exemplar/internal/problem"
	"exemplar/internal/rank"
	"exemplar/internal/store/queries"
	"exemplar/internal/train"
)

// The limits of one training. A fit holds every case's state in memory, and a
// labelling job holds the problem's text once for each of its cases.
const (
	MaxProblems = 2000
	MaxCases    = 20_000
	MaxPool     = 500
	// MaxProblemText caps the bytes of a problem apart from its cases.
	MaxProblemText = 32 << 10
)

// Training asks for a new network.
type Training struct {
	Problems []problem.Problem
	// Label is train.Best when empty.
	Label string
	Seed  int64
}

// Train queues a training and returns its network, with the status Labelling.
// A tenant has one training at a time. The network is not activated when it is ready.
func (s *Store) Train(ctx context.Context, tenant string, t Training) (Network, error) {
	if err := t.check(); err != nil {
		return Network{}, err
	}
	embedding, err := s.embedding(ctx, "problems")
	if err != nil {
		return Network{}, err
	}
	var n Network
	err = s.db.Write(ctx, func(ctx context.Context, tx pgx.Tx, q *queries.Queries) (err error) {
		n, err = create(ctx, q, queries.CreateNetworkParams{
			Tenant: tenant, Status: Labelling, Embedding: embedding,
			Label: t.Label, Seed: t.Seed, Problems: int32(len(t.Problems)),
		})
		if err != nil {
			return err
		}
		return s.enqueue(ctx, tx, n.id, t.Problems)
	})
	return n, err
}

func (t Training) check() error {
	if err := train.CheckLabel(t.Label); err != nil {
		return &rank.InvalidError{Field: "label", Reason: err.Error()}
	}
	invalid := func(field, format string, args ...any) error {
		return &rank.InvalidError{Field: field, Reason: fmt.Sprintf(format, args...)}
	}
	if len(t.Problems) > MaxProblems {
		return invalid("problems", "there are %d, and the limit is %d", len(t.Problems), MaxProblems)
	}
	cases := 0
	for i, p := range t.Problems {
		if len(p.Pool) > MaxPool {
			return invalid(fmt.Sprintf("problems[%d].examples", i), "there are %d, and the limit is %d", len(p.Pool), MaxPool)
		}
		if size := textSize(p); size > MaxProblemText {
			return invalid(fmt.Sprintf("problems[%d]", i), "it has %d bytes besides its examples, and the limit is %d", size, MaxProblemText)
		}
		cases += len(p.Pool)
	}
	if cases > MaxCases {
		return invalid("problems", "they have %d examples in all, and the limit is %d", cases, MaxCases)
	}
	switch err := train.CheckFor(t.Label, t.Problems); {
	case errors.Is(err, train.ErrTooFew):
		return &rank.ImpossibleError{Field: "problems", Reason: err.Error()}
	case err != nil:
		return invalid("problems", "%v", err)
	}
	return nil
}

func textSize(p problem.Problem) int {
	return len(p.Spec.Description) + len(p.Spec.Signature) + len(p.Spec.Before) + len(p.Spec.After) + len(p.Solution)
}

// enqueue stores the problems apart from their jobs, so that River's own
// tables and logs never hold a user's code.
func (s *Store) enqueue(ctx context.Context, tx pgx.Tx, network int64, problems []problem.Problem) error {
	rows := make([]queries.AddProblemsParams, len(problems))
	for i, p := range problems {
		data, err := encodeProblem(p)
		if err != nil {
			return fmt.Errorf("encode a problem: %w", err)
		}
		rows[i] = queries.AddProblemsParams{Network: network, Position: int32(i), Problem: data}
	}
	if _, err := queries.New(tx).AddProblems(ctx, rows); err != nil {
		return fmt.Errorf("store the problems: %w", err)
	}
	if err := s.queueLabelling(ctx, tx, network); err != nil {
		return fmt.Errorf("queue the labelling: %w", err)
	}
	return nil
}

// Cancel ends a training. Its running jobs stop within a few seconds, on
// whichever replica. Cancelling it again changes nothing.
func (s *Store) Cancel(ctx context.Context, tenant string, version int) (Network, error) {
	n, err := s.Get(ctx, tenant, version)
	if err != nil {
		return Network{}, err
	}
	if err := s.finish(ctx, queries.FinishTrainingParams{ID: n.id, Status: Cancelled}); err != nil {
		return Network{}, err
	}
	if n, err = s.Get(ctx, tenant, version); err == nil && n.Status != Cancelled {
		return Network{}, conflict("network %d is not in training: its status is %s", version, n.Status)
	}
	return n, err
}

// finish gives a training its final status, unless it has one, and removes its
// problems, labels and waiting jobs.
func (s *Store) finish(ctx context.Context, end queries.FinishTrainingParams) error {
	var ended queries.FinishTrainingRow
	err := s.db.Write(ctx, func(ctx context.Context, _ pgx.Tx, q *queries.Queries) (err error) {
		if ended, err = q.FinishTraining(ctx, end); err != nil {
			return err
		}
		if err := q.DeleteProblems(ctx, end.ID); err != nil {
			return err
		}
		return q.DeleteWaitingJobs(ctx, end.ID)
	})
	if errors.Is(err, pgx.ErrNoRows) {
		return nil
	}
	if err != nil {
		return fmt.Errorf("end the training: %w", err)
	}
	s.log.Info("training ended", "tenant", ended.Tenant, "version", ended.Version, "status", end.Status, "failure", end.Failure)
	return nil
}
