package remote

import (
	"context"
	"errors"
	"fmt"
	"time"

	"exemplar/internal/model"
)

const (
	// watchEvery is how often an idle source looks at its server.
	watchEvery = 3 * time.Second
	// tripAfter is how many calls must fail in a row to open the breaker.
	tripAfter = 5
	// coolDown is how long an open breaker leaves the server alone.
	coolDown = time.Second
	// patience is how long callers wait for a check of a server known to be
	// down. The check itself goes on.
	patience = 250 * time.Millisecond
)

// breaker is open from a failed check, or a run of failed calls, until a check
// proves the server again. Users' work is never the trial.
type breaker struct {
	// cause is nil while the breaker is closed.
	cause    error
	opened   time.Time
	failures int
}

func (b *breaker) refusal() error {
	return fmt.Errorf("%w: %s", model.ErrNotReady, reason(b.cause))
}

// check is one look at the server, shared by all who ask while it runs.
type check struct {
	started time.Time
	done    chan struct{}
	err     error
}

// Check implements model.Source. It costs a look at the model list, and a
// probe only when the server has changed or has failed.
func (s *Source) Check(ctx context.Context) (model.Info, error) {
	c, refusal := s.join()
	if c == nil {
		return s.Info(), refusal
	}
	var giveUp <-chan time.Time
	if refusal != nil {
		giveUp = time.After(patience - time.Since(c.started))
	}
	select {
	case <-c.done:
		return s.Info(), c.err
	case <-giveUp:
		return s.Info(), refusal
	case <-ctx.Done():
		return s.Info(), ctx.Err()
	}
}

// join returns the running check, starting one unless the server is being left
// alone, and the breaker's refusal if it is open.
func (s *Source) join() (c *check, refusal error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.life.Err() != nil {
		return nil, fmt.Errorf("%w: the service is stopping", model.ErrNotReady)
	}
	if s.breaker.cause != nil {
		refusal = s.breaker.refusal()
		if time.Since(s.breaker.opened) < coolDown {
			return nil, refusal
		}
	}
	if s.checking == nil {
		c, old, stale := &check{started: time.Now(), done: make(chan struct{})}, s.session, s.stale
		s.checking, s.stale = c, false
		s.workers.Go(func() { s.run(c, old, stale) })
	}
	return s.checking, refusal
}

func (s *Source) run(c *check, old *session, stale bool) {
	defer close(c.done)
	ses, err := s.verify(s.life, old, stale)
	if err == nil && ses != old {
		s.refreshEmbedding(s.life, ses)
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	s.checking = nil
	wasUp := old != nil && s.breaker.cause == nil
	switch {
	case err != nil:
		s.trip(err)
		c.err = s.breaker.refusal()
		if wasUp {
			c.err = err
		}
	case ses != old:
		s.session, s.breaker = ses, breaker{}
		s.metrics.up.Set(1)
		if !wasUp || ses.cacheID != old.cacheID {
			s.log.Info("the model server is ready", "kind", ses.kind(), "model", ses.ID, "context", ses.context())
		}
	}
}

// trip opens the breaker. The caller holds s.mu.
func (s *Source) trip(cause error) {
	if s.life.Err() == nil && (s.breaker.cause == nil || reason(s.breaker.cause) != reason(cause)) {
		s.log.Warn("the model server is not ready", "reason", reason(cause))
	}
	s.breaker, s.stale = breaker{cause: cause, opened: time.Now()}, true
	s.metrics.up.Set(0)
}

// guard runs one call to the scoring server unless the breaker is open. Only
// outages count against the server: a refusal or nonsense may be the fault of
// one request, and must not shut out the others.
func (s *Source) guard(call func() error) error {
	s.mu.Lock()
	b := s.breaker
	s.mu.Unlock()
	if b.cause != nil {
		return b.refusal()
	}

	err := call()
	s.mu.Lock()
	defer s.mu.Unlock()
	if f, ok := errors.AsType[*failure](err); ok && f.outage() {
		if s.breaker.failures++; s.breaker.failures >= tripAfter {
			s.trip(err)
		}
	} else if err == nil {
		s.breaker.failures = 0
	}
	return err
}

func unguarded(call func() error) error { return call() }

// watch keeps Info and the metrics true while no requests come, and finds a
// server that comes up late.
func (s *Source) watch() {
	for {
		wait := watchEvery
		if _, err := s.Check(s.life); err != nil {
			wait = coolDown
		}
		select {
		case <-s.life.Done():
			return
		case <-time.After(wait):
		}
		if ses := s.current(); ses != nil && (s.embedder != s.scorer || s.lastEmbedding().passing) {
			s.refreshEmbedding(s.life, ses)
		}
	}
}
