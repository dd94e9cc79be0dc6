package remote

import (
	"cmp"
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

// guard makes a call for a tenant, unless the server is down or the tenant's
// breaker is open. It gives the server's errors the types of package model.
func guard[T, In, Out any](ctx context.Context, w *watch[T], operation string, in In, call func(context.Context, In) ([]Out, error)) ([]Out, error) {
	key, v := circuit{turns.PartyOf(ctx), operation}, w.latest.Load()
	if err := cmp.Or(notReady(v.cause), w.breakers.refusal(key)); err != nil {
		return nil, err
	}
	turns.BeforeWaiting(ctx)
	whileUp, cancel := context.WithCancel(turns.Elsewhere(ctx))
	defer cancel()
	defer context.AfterFunc(v.calls, cancel)()

	out, err := call(whileUp, in)
	w.breakers.record(key, err)
	if outage(err) {
		w.suspect()
	}
	_, fromServer := errors.AsType[*openai.Error](err)
	switch {
	case err == nil:
		return out, nil
	case fromServer:
		return nil, fmt.Errorf("%w: %w", model.ErrUpstream, err)
	case ctx.Err() == nil && v.calls.Err() != nil:
		return nil, context.Cause(v.calls)
	}
	return nil, err
}

// breakers holds a circuit breaker for each tenant.
type breakers struct {
	mu      sync.Mutex
	streaks map[circuit]streak
}

// circuit keeps operations apart, or tokenizing would end each streak of failed scorings.
type circuit struct {
	turns.Party
	operation string
}

// streak is a tenant's failures in a row.
type streak struct {
	failures int
	last     error
	lastAt   time.Time
}

func (b *breakers) refusal(key circuit) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	s := b.streaks[key]
	if s.failures >= tripAfter && time.Since(s.lastAt) < coolDown {
		return notReady(s.last)
	}
	return nil
}

func (b *breakers) record(key circuit, err error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if err == nil {
		delete(b.streaks, key)
	} else if outage(err) {
		b.streaks[key] = streak{failures: b.streaks[key].failures + 1, last: err, lastAt: time.Now()}
	}
}
