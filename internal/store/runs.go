package store

import (
	"context"
	"errors"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"exemplar/api"
	"exemplar/internal/store/internal/db"
)

// How long Save waits for the database before it turns to the spool.
const (
	savePatience      = 2 * time.Second
	leastSavePatience = 25 * time.Millisecond
)

// NewRun is a request and its reply, which carries the run's id.
type NewRun struct {
	Tenant      string
	Description string
	// Body is the request as sent; its examples are Body[PoolStart:PoolEnd].
	Body               []byte
	PoolStart, PoolEnd int
	Response           api.RankResponse
	// Due is when the reply should be sent, or zero.
	Due time.Time
}

// Save returns once the run is on disk: committed, or else in the spool.
func (s *Store) Save(ctx context.Context, run NewRun) error {
	rec, err := s.codec.pack(run)
	if err != nil {
		return err
	}
	if !s.down.Load() {
		patience := savePatience
		if !run.Due.IsZero() {
			// Half of what is left, since the spool needs time too.
			patience = min(max(time.Until(run.Due)/2, leastSavePatience), savePatience)
		}
		attempt, cancel := context.WithTimeout(ctx, patience)
		defer cancel()
		err := s.insert(attempt, rec)
		if err == nil || ctx.Err() != nil {
			return err
		}
		// Any failure sends the run to the spool, but missing a tight deadline is no outage.
		if attempt.Err() == nil || patience == savePatience {
			s.setDown(err)
		}
	}
	if err := s.spool.put(rec); err != nil {
		return err
	}
	s.spooled.Inc()
	return nil
}

func (s *Store) insert(ctx context.Context, rec record) error {
	for {
		// The pool's last run can be deleted, and the pool with it, between
		// finding the pool and referring to it.
		if err := s.queries.InsertRun(ctx, rec); !isForeignKeyViolation(err) {
			return err
		}
	}
}

// Get returns a run with its feedback.
func (s *Store) Get(ctx context.Context, tenant string, id uuid.UUID) (api.Run, error) {
	ctx, cancel := context.WithTimeout(ctx, queryTimeout)
	defer cancel()
	if err := s.settle(ctx, id); err != nil {
		return api.Run{}, translate(err)
	}
	row, err := s.queries.GetRun(ctx, db.GetRunParams{Tenant: tenant, ID: id})
	if err != nil {
		return api.Run{}, translate(err)
	}
	return s.codec.unpack(id, row)
}

// List returns up to limit runs that are older than before, newest first.
// uuid.Max starts at the newest.
func (s *Store) List(ctx context.Context, tenant string, before uuid.UUID, limit int) (api.RunPage, error) {
	ctx, cancel := context.WithTimeout(ctx, queryTimeout)
	defer cancel()
	rows, err := s.queries.ListRuns(ctx, db.ListRunsParams{Tenant: tenant, Before: before, RowLimit: int32(limit + 1)})
	if err != nil {
		return api.RunPage{}, translate(err)
	}
	var page api.RunPage
	if len(rows) > limit {
		rows = rows[:limit]
		page.NextCursor = &rows[limit-1].ID
	}
	for _, r := range rows {
		page.Runs = append(page.Runs, api.RunSummary{
			RunID: r.ID, CreatedAt: r.CreatedAt.UTC(), Title: string(r.Title), Ranker: r.Ranker, Model: string(r.Model),
			Examples: int(r.Examples), Selected: int(r.Selected), PromptTokens: int(r.PromptTokens),
			Complete: r.Complete, Passed: r.Passed,
		})
	}
	return page, nil
}

// Delete removes a run, its feedback, and its pool unless another run uses it.
func (s *Store) Delete(ctx context.Context, tenant string, id uuid.UUID) error {
	ctx, cancel := context.WithTimeout(ctx, queryTimeout)
	defer cancel()
	if err := s.settle(ctx, id); err != nil {
		return translate(err)
	}
	n, err := s.remove(ctx, func(q *db.Queries) ([][]byte, error) {
		return q.DeleteRun(ctx, db.DeleteRunParams{Tenant: tenant, ID: id})
	})
	if err == nil && n == 0 {
		return ErrNotFound
	}
	return translate(err)
}

// remove runs a query that deletes runs and returns the pool of each, and then
// deletes those of the pools that are left unused.
func (s *Store) remove(ctx context.Context, deleteRuns func(*db.Queries) ([][]byte, error)) (n int, err error) {
	err = pgx.BeginFunc(ctx, s.pool, func(tx pgx.Tx) error {
		q := s.queries.WithTx(tx)
		pools, err := deleteRuns(q)
		if n = len(pools); err != nil || n == 0 {
			return err
		}
		// Locking first waits out other writers, so the next statement sees what they did.
		if err := q.LockPools(ctx, pools); err != nil {
			return err
		}
		return q.DeleteUnusedPools(ctx, pools)
	})
	return n, err
}

// Feedback records a verdict in place of any earlier one. It returns the run's
// ranker, and whether this verdict is the run's first.
func (s *Store) Feedback(ctx context.Context, tenant string, id uuid.UUID, f api.Feedback) (ranker string, first bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, queryTimeout)
	defer cancel()
	if err := s.settle(ctx, id); err != nil {
		return "", false, translate(err)
	}
	row, err := s.queries.PutFeedback(ctx, db.PutFeedbackParams{
		Tenant: tenant, ID: id, Passed: f.Passed, Solution: append([]byte{}, f.Solution...),
	})
	if isForeignKeyViolation(err) { // deleted meanwhile
		return "", false, ErrNotFound
	}
	return row.Ranker, row.First, translate(err)
}

// Stats returns the pass rate of each ranker that has feedback.
func (s *Store) Stats(ctx context.Context, tenant string) (api.Stats, error) {
	ctx, cancel := context.WithTimeout(ctx, queryTimeout)
	defer cancel()
	rows, err := s.queries.PassCounts(ctx, tenant)
	var stats api.Stats
	for _, r := range rows {
		stats.Rankers = append(stats.Rankers, api.RankerStats{
			Ranker: r.Ranker, Runs: int(r.Runs), Passed: int(r.Passed), PassRate: float64(r.Passed) / float64(r.Runs),
		})
	}
	return stats, translate(err)
}

// EachSolved visits up to limit runs whose feedback passed and holds a
// solution, newest first, and stops at visit's first error.
func (s *Store) EachSolved(ctx context.Context, tenant string, limit int, visit func(api.Run) error) error {
	ids, err := s.queries.ListSolved(ctx, db.ListSolvedParams{Tenant: tenant, RowLimit: int32(limit)})
	if err != nil {
		return translate(err)
	}
	for _, id := range ids {
		run, err := s.Get(ctx, tenant, id)
		if errors.Is(err, ErrNotFound) {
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
