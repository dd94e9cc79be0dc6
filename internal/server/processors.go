package server

import (
	"context"
	"net/http"
	"runtime"
	"time"

	"exemplar/internal/model/turns"
)

const (
	// Bodies above largeBody take turns apart, so that small ones never wait for them.
	largeBody = 256 << 10
	// waitPerMiB is how much longer a request may wait for each MiB of its body.
	waitPerMiB = time.Second
)

// processors gives rankings turns to compute. If all that were admitted ran at
// once, each would be slow under overload, and a tenant would have the
// processors in proportion to its requests.
type processors struct {
	admission    *admission
	maxWait      time.Duration
	small, large *turns.Queue
}

func newProcessors(a *admission, maxWait time.Duration) *processors {
	count := runtime.GOMAXPROCS(0)
	share := func(party turns.Party) int {
		if a.hasCompany(party.Tenant) {
			return count - 1 // one stays free for the others
		}
		return count
	}
	return &processors{admission: a, maxWait: maxWait, small: turns.New(count+1, share), large: turns.New(count+1, share)}
}

// processor is one request's claim to compute.
type processor struct {
	*processors
	queue *turns.Queue
	// giveUp is when waiting for a turn ends in a refusal.
	giveUp time.Time
	turn   *turns.Turn
}

func (p *processors) claim(bodyBytes int) *processor {
	wait := p.maxWait + time.Duration(bodyBytes)*waitPerMiB>>20
	claim := &processor{processors: p, queue: p.small, giveUp: time.Now().Add(wait)}
	if bodyBytes > largeBody {
		claim.queue = p.large
	}
	return claim
}

// take returns once the request has a turn, which may be at once.
func (p *processor) take(r *http.Request) error {
	if p.turn != nil {
		return nil
	}
	// A request that gave its turn up to wait for something else gets a moment.
	const moment = 50 * time.Millisecond
	ctx := turns.For(r.Context(), turns.Party{Tenant: callOf(r).tenant})
	ctx, cancel := context.WithTimeout(ctx, max(time.Until(p.giveUp), moment))
	defer cancel()
	var err error
	p.turn, err = p.queue.Take(ctx, 1)
	if err != nil && r.Context().Err() == nil {
		return p.admission.reject(reasonBusy, "the service is too busy to answer in good time")
	}
	return err
}

// release may be called at any time, from the request's own goroutine.
func (p *processor) release() {
	if p.turn != nil {
		p.turn.Release()
		p.turn = nil
	}
}
