package remote

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"exemplar/internal/model"
	"exemplar/internal/model/openai"
	"exemplar/internal/model/turns"
)

const (
	// tripAfter is how many of a tenant's calls must fail in a row to open its breaker.
	tripAfter = 5
	// coolDown is how long an open breaker refuses calls.
	coolDown = time.Second
)

// health says whether a server should be called.
//
// Only a probe can find the server down. A call may fail because of its own
// prompts, so failed calls bring the next probe forward and open the breaker of
// their tenant alone.
type health struct {
	// suspicion asks for a probe.
	suspicion chan struct{}

	mu sync.Mutex
	// down is nil while the server is taken to work.
	down error
	// up ends when the calls in flight are abandoned.
	up       context.Context
	fall     context.CancelCauseFunc
	breakers map[turns.Party]breaker
}

type breaker struct {
	failures int
	last     error
	lastAt   time.Time
}

func newHealth() *health {
	h := &health{suspicion: make(chan struct{}, 1), breakers: map[turns.Party]breaker{}}
	h.up, h.fall = context.WithCancelCause(context.Background())
	return h
}

// set records a probe's verdict, and reports whether it is another than the last.
func (h *health) set(cause error) (changed bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	before := h.down
	h.down = nil
	if cause != nil {
		h.down = notReady(cause)
	} else if h.up.Err() != nil {
		h.up, h.fall = context.WithCancelCause(context.Background())
		clear(h.breakers)
	}
	return fmt.Sprint(before) != fmt.Sprint(h.down)
}

// abandon ends the calls in flight at a server that is down.
func (h *health) abandon() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.fall(h.down)
}

func notReady(cause error) error { return fmt.Errorf("%w: %s", model.ErrNotReady, cause.Error()) }

// refusal returns a model.ErrNotReady while the server is down.
func (h *health) refusal() error {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.down
}

func (h *health) suspect() {
	select {
	case h.suspicion <- struct{}{}:
	default:
	}
}

// guard makes a call for a tenant, unless the server is down or the tenant's
// breaker is open. It gives the server's errors the types of package model.
func guard[In, Out any](ctx context.Context, h *health, in In, call func(context.Context, In) ([]Out, error)) ([]Out, error) {
	turns.BeforeWaiting(ctx)
	party := turns.PartyOf(ctx)
	up, err := h.admit(party)
	if err != nil {
		return nil, err
	}
	whileUp, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(up, cancel)()

	out, err := call(whileUp, in)
	h.record(party, err)
	_, fromServer := errors.AsType[*openai.Error](err)
	switch {
	case err == nil:
		return out, nil
	case fromServer:
		return nil, fmt.Errorf("%w: %w", model.ErrUpstream, err)
	case ctx.Err() == nil && up.Err() != nil:
		return nil, context.Cause(up)
	}
	return nil, err
}

func (h *health) admit(party turns.Party) (up context.Context, err error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	b := h.breakers[party]
	if h.down == nil && b.failures >= tripAfter && time.Since(b.lastAt) < coolDown {
		return nil, notReady(b.last)
	}
	return h.up, h.down
}

func (h *health) record(party turns.Party, err error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if err == nil {
		delete(h.breakers, party)
	} else if outage(err) {
		h.breakers[party] = breaker{failures: h.breakers[party].failures + 1, last: err, lastAt: time.Now()}
		h.suspect()
	}
}
