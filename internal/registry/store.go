// Package registry keeps each tenant's networks for the `mlp` ranker in
// Postgres, and trains new ones as jobs that any replica may take.
package registry

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"
	"golang.org/x/sync/semaphore"

	"exemplar/internal/model"
	"exemplar/internal/model/turns"
	"exemplar/internal/rank"
	"exemplar/internal/store"
)

// Store is the networks of all tenants, as one replica sees them.
//
// Its methods refuse with ErrNotFound, a *ConflictError, a *rank.InvalidError
// or a *rank.ImpossibleError. Any other error is the database's or the model's.
type Store struct {
	db      *store.Store
	src     model.Source
	log     *slog.Logger
	jobs    *river.Client[pgx.Tx]
	shipped rank.Networks
	active  activeSet
	// Fits share the processors with requests, and fitting holds their labels' bytes.
	processors *turns.Processors
	fitting    *semaphore.Weighted
	// stopping is closed when Run's context ends.
	stopping chan struct{}
}

// ErrNotFound means that the tenant has no network of that version.
var ErrNotFound = errors.New("no such network")

// ConflictError refuses what the state of the tenant's networks does not allow.
type ConflictError struct{ Reason string }

func (e *ConflictError) Error() string { return e.Reason }

func conflict(format string, args ...any) error {
	return &ConflictError{Reason: fmt.Sprintf(format, args...)}
}

// New does no I/O. Labelling goes through src, which should give way to
// ranking, as model.Cache.Background does.
func New(db *store.Store, src model.Source, processors *turns.Processors, log *slog.Logger) (*Store, error) {
	s := &Store{
		db: db, src: src, log: log, processors: processors, fitting: semaphore.NewWeighted(fitMemory),
		shipped: Shipped(), stopping: make(chan struct{}),
	}
	var err error
	if s.jobs, err = s.newJobClient(); err != nil {
		return nil, fmt.Errorf("set up the job queue: %w", err)
	}
	return s, nil
}

// Run works on training jobs and follows other replicas' activations until ctx
// ends, through any outage of the database. It returns once its jobs have been
// handed back to the queue. Call it once.
func (s *Store) Run(ctx context.Context) {
	var started, failing bool
	ticker := time.NewTicker(refreshEvery)
	defer ticker.Stop()
	for ctx.Err() == nil {
		err := s.refresh(ctx)
		if err == nil && !started {
			err = s.jobs.Start(ctx)
			started = err == nil
		}
		if err != nil && !failing && ctx.Err() == nil {
			s.log.Warn("cannot reach the stored networks; ranking with the last known", "error", err)
		}
		failing = err != nil
		select {
		case <-ctx.Done():
		case <-ticker.C:
		}
	}
	close(s.stopping)
	if started {
		<-s.jobs.Stopped()
	}
}
