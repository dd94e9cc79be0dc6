package remote

import (
	"context"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"
)

// maxBatch is well under the 1,024 prompts that vLLM takes in one request.
const maxBatch = 256

// gate caps the tokens that a server works on at once. A call queues one
// request at a time and the queue is first come, first served, so calls take
// turns: a small pool waits for one request of each large one, not for all.
type gate struct {
	limit   int
	room    *semaphore.Weighted
	metrics *metrics
}

func newGate(limit int, m *metrics) *gate {
	return &gate{limit: limit, room: semaphore.NewWeighted(int64(limit)), metrics: m}
}

// span is the items [from, to) of a call, sent as one request.
type span struct{ from, to, weight int }

// pack groups n items, in order, into spans of at most limit by size. An item
// that is larger stands alone.
func pack(n, limit int, size func(i int) int) []span {
	var spans []span
	for i := range n {
		weight := size(i)
		if len(spans) == 0 || spans[len(spans)-1].weight+weight > limit || i-spans[len(spans)-1].from == maxBatch {
			spans = append(spans, span{from: i})
		}
		last := &spans[len(spans)-1]
		last.to, last.weight = i+1, last.weight+weight
	}
	return spans
}

// batches packs items so that four requests fill the gate: the server has the
// next one in hand when one ends, and turns come often.
func (g *gate) batches(n int, tokens func(i int) int) []span {
	return pack(n, g.limit/4, tokens)
}

// run sends every span as room allows, and stops at the first failure. A span
// that is heavier than the cap runs alone.
func (g *gate) run(ctx context.Context, spans []span, send func(context.Context, span) error) error {
	group, groupCtx := errgroup.WithContext(ctx)
	for _, s := range spans {
		weight, start := min(s.weight, g.limit), time.Now()
		if g.room.Acquire(groupCtx, int64(weight)) != nil {
			break
		}
		g.metrics.queueWait.Observe(time.Since(start).Seconds())
		g.metrics.inFlight.Add(float64(weight))
		group.Go(func() error {
			defer g.room.Release(int64(weight))
			defer g.metrics.inFlight.Sub(float64(weight))
			return send(groupCtx, s)
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	return ctx.Err()
}
