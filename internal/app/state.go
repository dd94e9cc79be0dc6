package app

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"exemplar/api"
	"exemplar/internal/model"
	"exemplar/internal/store"
)

const modelCheckInterval = time.Second

var (
	errLoading  = errors.New("it is loading or downloading")
	errStarting = errors.New("it is starting")
)

// state is what the readiness probe knows. The service is ready once the model
// and the database have each worked. After that an outage of either only
// degrades it: every replica would fail the probe at once, and none would be
// left to answer from coverage or into the spool.
type state struct {
	log *slog.Logger

	mu             sync.Mutex
	model          string // empty until the model has worked
	modelErr       error
	embeddingFault func() error
	databaseErr    error // why the start is waiting for it
	store          *store.Store
	stopping       bool
}

func newState(log *slog.Logger, reg prometheus.Registerer) *state {
	s := &state{log: log, modelErr: errLoading, databaseErr: errStarting, embeddingFault: func() error { return nil }}
	gauge := func(name, help string, failure func() error) {
		promauto.With(reg).NewGaugeFunc(prometheus.GaugeOpts{Name: name, Help: help}, func() float64 {
			if failure() != nil {
				return 0
			}
			return 1
		})
	}
	gauge("exemplar_ready", "1 while /readyz answers 200.", func() error {
		_, err := s.readiness()
		return err
	})
	gauge("exemplar_model_up", "1 if the model passed its last check.", func() error {
		s.mu.Lock()
		defer s.mu.Unlock()
		return s.modelErr
	})
	gauge("exemplar_embeddings_up", "0 while a server that should give embeddings does not.", func() error {
		s.mu.Lock()
		defer s.mu.Unlock()
		return s.embeddingFault()
	})
	return s
}

func (s *state) readiness() (api.Readiness, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case s.stopping:
		return api.Readiness{}, errors.New("the service is stopping")
	case s.databaseErr != nil:
		return api.Readiness{}, fmt.Errorf("database: %w", s.databaseErr)
	case s.model == "" && s.modelErr != nil:
		return api.Readiness{}, fmt.Errorf("model: %w", s.modelErr)
	case s.store == nil:
		return api.Readiness{}, errors.New("the service is starting")
	}
	ready := api.Readiness{Status: api.ReadinessStatusReady, Model: s.model}
	if s.modelErr != nil {
		ready.Warnings = append(ready.Warnings, "model: "+s.modelErr.Error())
	} else if err := s.embeddingFault(); err != nil {
		ready.Warnings = append(ready.Warnings, "embeddings: "+err.Error())
	}
	warnings, err := s.store.Health()
	if err != nil {
		return api.Readiness{}, err
	}
	ready.Warnings = append(ready.Warnings, warnings...)
	if ready.Warnings != nil {
		ready.Status = api.ReadinessStatusDegraded
	}
	return ready, nil
}

// watchModel checks the model until ctx ends. A source logs its own outages.
func (s *state) watchModel(ctx context.Context, src model.Source) {
	for ctx.Err() == nil {
		info, err := src.Check(ctx)
		s.mu.Lock()
		if s.modelErr = err; err == nil {
			s.model = info.Name
		}
		s.mu.Unlock()

		select {
		case <-ctx.Done():
		case <-time.After(modelCheckInterval):
		}
	}
}

func (s *state) watchEmbeddings(fault func() error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.embeddingFault = fault
}

// awaitingDatabase records why the database is holding up the start, or with
// nil that it no longer is.
func (s *state) awaitingDatabase(cause error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if cause != nil && cause.Error() != s.databaseErr.Error() {
		s.log.Warn("waiting for the database", "error", cause)
	}
	s.databaseErr = cause
}

func (s *state) attach(runs *store.Store) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.store = runs
}

func (s *state) stop() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.stopping = true
}
