package store

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/google/uuid"

	"exemplar/internal/store/internal/db"
)

const (
	maintainInterval = 500 * time.Millisecond
	pruneInterval    = time.Minute
	pruneBatch       = 1000 // runs in one transaction
)

// Maintain watches the database, writes the spool to it and prunes old runs,
// until ctx ends.
func (s *Store) Maintain(ctx context.Context) {
	var wg sync.WaitGroup
	defer wg.Wait()
	if s.retention > 0 {
		wg.Go(func() {
			every(ctx, max(min(pruneInterval, s.retention), maintainInterval), func() {
				if err := s.prune(ctx); err != nil && ctx.Err() == nil {
					s.log.Warn("old runs were not pruned", "error", err)
				}
			})
		})
	}
	every(ctx, maintainInterval, func() {
		if err := s.drain(ctx); ctx.Err() == nil {
			s.setDown(err)
		}
	})
}

func every(ctx context.Context, interval time.Duration, do func()) {
	for ctx.Err() == nil {
		do()
		select {
		case <-ctx.Done():
		case <-time.After(interval):
		}
	}
}

// drain writes the spool's runs to the database, and fails if it cannot be
// reached. New runs go to the database again from the first that it accepts.
func (s *Store) drain(ctx context.Context) error {
	waiting := s.spool.waiting()
	if len(waiting) == 0 {
		ctx, cancel := context.WithTimeout(ctx, savePatience)
		defer cancel()
		return s.pool.Ping(ctx)
	}
	for _, id := range waiting {
		attempt, cancel := context.WithTimeout(ctx, queryTimeout)
		err := s.settle(attempt, id)
		cancel()
		if err != nil {
			return err
		}
		s.setDown(nil)
	}
	return nil
}

// settle writes a run to the database if it is waiting in the spool.
func (s *Store) settle(ctx context.Context, id uuid.UUID) error {
	err := s.spool.move(id, func(rec record) error { return s.insert(ctx, rec) })
	if errors.Is(err, errDamaged) {
		s.log.Error("a spooled run was set aside", "error", err)
		return nil
	}
	return err
}

// setDown records how the last attempt to reach the database went, and logs a change.
func (s *Store) setDown(cause error) {
	switch was := s.down.Swap(cause != nil); {
	case cause != nil && !was:
		s.log.Warn("the database is unavailable; new runs wait in the spool", "error", cause)
		s.pool.Reset() // or each dead connection would fail a request of its own
	case cause == nil && was:
		s.log.Info("the database is back")
		s.spool.full.Store(false)
	}
}

func (s *Store) prune(ctx context.Context) error {
	old := db.DeleteOldRunsParams{Cutoff: time.Now().Add(-s.retention), RowLimit: pruneBatch}
	for {
		n, err := s.remove(ctx, func(q *db.Queries) ([][]byte, error) { return q.DeleteOldRuns(ctx, old) })
		if err != nil {
			return err
		}
		s.pruned.Add(float64(n))
		if n < pruneBatch {
			return nil
		}
	}
}
