package store

import (
	"context"
	"errors"

	"github.com/google/uuid"

	"exemplar/api"
	"exemplar/internal/store/queries"
)

// Judged describes a run that was just given feedback.
type Judged struct {
	Ranker string
	Retry  bool
	// First is true if the run had none before.
	First bool
}

// Feedback records a verdict in place of any earlier one. An earlier solution
// stays unless f has one.
func (s *Store) Feedback(ctx context.Context, tenant string, id uuid.UUID, f api.Feedback) (Judged, error) {
	if err := s.settle(ctx, tenant, id); err != nil {
		return Judged{}, err
	}
	var row queries.PutFeedbackRow
	err := s.call(ctx, &s.writes, func(ctx context.Context) (err error) {
		row, err = s.queries.PutFeedback(ctx, queries.PutFeedbackParams{
			Tenant: tenant, ID: id, Passed: f.Passed, Solution: append([]byte{}, f.Solution...),
		})
		return err
	})
	return Judged(row), s.explainMiss(ctx, tenant, id, err)
}

// Stats returns the pass rate of each ranker that has feedback, for first
// attempts and for retries.
func (s *Store) Stats(ctx context.Context, tenant string) (api.Stats, error) {
	rows, err := Fetch(ctx, s, func(ctx context.Context, q *queries.Queries) ([]queries.PassCountsRow, error) {
		return q.PassCounts(ctx, tenant)
	})
	var stats api.Stats
	for _, r := range rows {
		rate := api.RankerStats{Ranker: r.Ranker, Runs: int(r.Runs), Passed: int(r.Passed), PassRate: float64(r.Passed) / float64(r.Runs)}
		if r.Retry {
			stats.Retries = append(stats.Retries, rate)
		} else {
			stats.Rankers = append(stats.Rankers, rate)
		}
	}
	return stats, err
}

// EachLabelled visits up to limit runs that have failed cases, or whose feedback
// passed and holds a solution. It goes newest first, and stops at the first error.
func (s *Store) EachLabelled(ctx context.Context, tenant string, limit int, charge Charge, visit func(api.Run) error) error {
	ids, err := Fetch(ctx, s, func(ctx context.Context, q *queries.Queries) ([]uuid.UUID, error) {
		return q.ListLabelled(ctx, tenant, int32(limit))
	})
	if err != nil {
		return err
	}
	for _, id := range ids {
		run, err := s.Get(ctx, tenant, id, charge)
		if errors.Is(err, ErrNotFound) || errors.Is(err, errDamaged) {
			continue
		}
		if err == nil {
			err = visit(run)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
