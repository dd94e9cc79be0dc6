package store

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"exemplar/internal/store/queries"
)

const (
	drainInterval     = 250 * time.Millisecond
	diskCheckInterval = 2 * time.Second
	choreInterval     = time.Minute
	pruneBatch        = 1000 // runs in one transaction
)

// maintain starts the work that goes on until ctx ends.
func (s *Store) maintain(ctx context.Context) {
	every := func(interval time.Duration, do func(context.Context)) {
		s.background.Go(func() {
			for ; ctx.Err() == nil; sleep(ctx, interval) {
				do(ctx)
			}
		})
	}
	chore := func(interval time.Duration, failure string, do func(context.Context) error) {
		every(interval, func(ctx context.Context) {
			for !s.writes.isOpen() && ctx.Err() == nil {
				sleep(ctx, probeInterval)
			}
			if err := do(ctx); err != nil && ctx.Err() == nil {
				s.log.Warn(failure, "error", err)
			}
		})
	}
	every(probeInterval, func(ctx context.Context) { _ = s.check(ctx) }) // it logs what it finds
	every(drainInterval, s.drain)
	every(diskCheckInterval, func(context.Context) { s.spool.Load().inspect() })
	chore(choreInterval, "old runs were not given their functions' names", s.nameOldRuns)
	if s.opts.Retention > 0 {
		chore(max(min(choreInterval, s.opts.Retention), probeInterval), "old runs were not pruned", s.prune)
	}
}

func sleep(ctx context.Context, d time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
}

// useSpool turns to the spool of a database, unless that is the one in use.
func (s *Store) useSpool(installation uuid.UUID) error {
	former := s.spool.Load()
	if former != nil && former.installation == installation {
		return nil
	}
	next, err := openSpool(s.opts, installation)
	if err != nil {
		return fmt.Errorf("open the spool: %w", err)
	}
	s.spool.Store(next)
	if former != nil {
		former.close()
	}
	rememberInstallation(s.opts.SpoolDir, s.probe.address(), installation)
	next.inspect()
	return nil
}

// drain writes the spool's runs to the database, until one fails.
func (s *Store) drain(ctx context.Context) {
	if !s.writes.isOpen() {
		return
	}
	waiting := s.spool.Load().waiting()
	if len(waiting) == 0 {
		s.divert(nil)
	}
	for _, run := range waiting {
		start := time.Now()
		if err := s.settle(ctx, run.tenant, run.id); err != nil {
			return
		}
		if time.Since(start) < savePatience {
			s.divert(nil)
		}
	}
}

// divert sends new runs to the spool because of cause, or with nil to the database again.
func (s *Store) divert(cause error) {
	was := s.diverted.Swap(cause != nil)
	if cause != nil && !was {
		s.log.Warn("a run was not committed; new runs wait in the spool", "error", cause)
	}
}

// settle writes a run to the database if it is waiting in this replica's spool.
func (s *Store) settle(ctx context.Context, tenant string, id uuid.UUID) error {
	spool := s.spool.Load()
	if !spool.has(tenant, id) {
		return nil
	}
	return s.call(ctx, &s.writes, func(ctx context.Context) error {
		return spool.move(ctx, id, func(file spooled) error {
			rec, err := file.read(s.codec)
			if err == nil {
				err = s.insert(ctx, rec)
			}
			switch {
			case errors.Is(err, ErrExists):
				return nil
			case errors.Is(err, errDamaged), hasCode(err, classData, classConstraint, classTooLarge):
				return s.giveUp(ctx, file, err)
			}
			return err
		})
	})
}

// giveUp sets aside a file that no later attempt could store. The receipt tells
// every replica that the run is not on its way.
func (s *Store) giveUp(ctx context.Context, file spooled, cause error) error {
	if _, err := s.queries.AddReceipt(ctx, file.tenant, file.id); err != nil {
		return err
	}
	s.metrics.damaged.Inc()
	s.log.Error("a spooled run was set aside", "file", file.path+damagedSuffix, "error", cause)
	return file.setAside()
}

func (s *Store) prune(ctx context.Context) error {
	cutoff := time.Now().Add(-s.opts.Retention)
	for {
		var pools [][]byte
		err := s.Write(ctx, func(ctx context.Context, _ pgx.Tx, q *queries.Queries) (err error) {
			if pools, err = q.DeleteOldRuns(ctx, cutoff, pruneBatch); err != nil {
				return err
			}
			return deleteUnusedPools(ctx, q, pools)
		})
		if err != nil {
			return err
		}
		s.metrics.pruned.Add(float64(len(pools)))
		if len(pools) < pruneBatch {
			return nil
		}
	}
}
