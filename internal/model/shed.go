package model

import (
	"context"
	"errors"
	"sync"
	"time"
)

const (
	// A call is urgent if its deadline is nearer than urgentWithin.
	urgentWithin = time.Second
	// limitLapse is how long a limit lasts after the last missed deadline.
	limitLapse = 5 * time.Second
)

// shedder turns away urgent calls that the model could not serve in time. If
// all were let in under overload, each would get a part of its work done and
// none would finish.
//
// Each tenant's limit on urgent calls halves when one misses its deadline, and
// grows when one ends with time to spare.
type shedder struct {
	mu      sync.Mutex
	tenants map[string]*urgentCalls
}

type urgentCalls struct {
	inFlight, limit int
	missed          time.Time
}

// run makes the call, or returns ErrBusy at once.
func (s *shedder) run(ctx context.Context, tenant string, call func() error) (err error) {
	deadline, limited := ctx.Deadline()
	allowed := time.Until(deadline)
	if !limited || allowed > urgentWithin || allowed <= 0 {
		return call()
	}
	calls := s.admit(tenant)
	if calls == nil {
		return ErrBusy
	}
	defer func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		if errors.Is(err, context.DeadlineExceeded) {
			calls.limit = max(calls.inFlight/2, 1)
			calls.missed = time.Now()
		} else if err == nil && time.Until(deadline) > allowed/2 {
			calls.limit = max(calls.limit, calls.inFlight+1)
		}
		calls.inFlight--
	}()
	return call()
}

// admit counts a call in, or returns nil if the tenant is at its limit.
func (s *shedder) admit(tenant string) *urgentCalls {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.tenants[tenant] == nil {
		s.tenants[tenant] = &urgentCalls{}
	}
	calls := s.tenants[tenant]
	if time.Since(calls.missed) < limitLapse && calls.inFlight >= calls.limit {
		return nil
	}
	calls.inFlight++
	return calls
}
