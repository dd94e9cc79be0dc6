package server

import (
	"context"
	"net/http"
	"time"

	"exemplar/internal/model/turns"
)

const (
	// Bodies above largeBody take turns apart, so that small ones never wait for them.
	largeBody = 256 << 10
	// waitPerMiB is how much longer a request may wait for each MiB of its body.
	waitPerMiB = time.Second
)

// lanes bound how many requests compute at once. If all that were admitted did,
// each would be slow under overload, and a tenant would have much under way when
// it is told to give way to another.
type lanes struct {
	maxWait time.Duration
	// small and large are for requests with a body. The rest mostly wait for the
	// database, so they have a bound only beside another tenant.
	small, large, bodiless *turns.Queue
}

func newLanes(a *admission, count int, maxWait time.Duration) *lanes {
	lane := func(alone int) *turns.Queue {
		return turns.New(alone+1, func(party turns.Party) int {
			if a.hasCompany(party.Tenant) {
				return count - 1 // one stays free for the others
			}
			return alone
		})
	}
	return &lanes{maxWait: maxWait, small: lane(count), large: lane(count), bodiless: lane(int(a.limit[places]))}
}

// compute returns once a request with a body of that size has a turn, which it keeps
// until it next waits for something else.
func (s *Server) compute(r *http.Request, bodyBytes int) error {
	c := callOf(r)
	if c.task.HasTurn() {
		return turns.Yield(r.Context())
	}
	lane := s.lanes.small
	if bodyBytes > largeBody {
		lane = s.lanes.large
	}
	if c.giveUp.IsZero() {
		c.giveUp = time.Now().Add(s.lanes.maxWait + time.Duration(bodyBytes)*waitPerMiB>>20)
	}
	// A request that gave its turn up to wait for something else gets a moment.
	const moment = 50 * time.Millisecond
	turns.BeforeWaiting(r.Context())
	ctx, cancel := context.WithTimeout(turns.Elsewhere(r.Context()), max(time.Until(c.giveUp), moment))
	defer cancel()
	turn, err := lane.Take(ctx, 1)
	if err == nil {
		c.task.Hold(turn)
	} else if r.Context().Err() == nil {
		return s.admission.reject(reasonBusy, "the service is too busy to answer in good time")
	}
	return turns.Yield(r.Context())
}

// beginTask has a request share the processors by its tenant. One that has no body
// starts to compute at once. The caller must end the task, even after an error.
func (s *Server) beginTask(ctx context.Context, r *http.Request) (context.Context, error) {
	c := callOf(r)
	ctx, c.task = s.opts.Processors.Begin(turns.For(ctx, turns.Party{Tenant: c.tenant}))
	c.taskCtx = ctx
	if r.ContentLength != 0 {
		return ctx, nil
	}
	var err error
	if c.bodilessTurn, err = s.lanes.bodiless.Take(turns.Elsewhere(ctx), 1); err != nil {
		return ctx, err
	}
	return ctx, turns.Yield(ctx)
}

// leaveLane lets the next request compute, since a caller may be slow to read a reply.
func (c *call) leaveLane() {
	turns.BeforeWaiting(c.taskCtx)
	if c.bodilessTurn != nil {
		c.bodilessTurn.Release()
	}
}
