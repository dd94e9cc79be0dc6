package remote

import (
	"cmp"
	"context"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"exemplar/internal/model/turns"
)

const (
	// maxBatch is well under the 1,024 prompts that vLLM takes in one request.
	maxBatch = 256
	// leastWindow is the least work, in the server's time, that a tenant may have
	// in flight.
	leastWindow = 50 * time.Millisecond
)

// gate caps the tokens that a server works on at once, and shares them by tenant.
//
// A request that has been sent cannot be overtaken. So where there are others to
// think of, a tenant has only as much in flight as the server does in twice the
// time of its shortest request.
type gate struct {
	queue   *turns.Queue
	limit   int
	shared  bool
	metrics *metrics

	mu sync.Mutex
	// latency is the time of the quickest probe. perToken is a moving average of
	// what each token in flight adds to it, in seconds.
	latency  time.Duration
	perToken float64
	// leastShare is a floor for a tenant's tokens in flight.
	leastShare int
	// sent is the tokens of the requests that are out, and finished when the last one ended well.
	sent     int
	finished time.Time
}

func newGate(opts Options, m *metrics) *gate {
	g := &gate{limit: opts.MaxTokensInFlight, shared: opts.Shared, metrics: m}
	g.queue = turns.New(g.limit, g.share)
	return g
}

// share is the most tokens that a party may have in flight.
func (g *gate) share(party turns.Party) int {
	if !g.shared && !party.Background {
		return g.limit
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	window := max(2*g.latency, leastWindow)
	tokens := min(window.Seconds()/g.perToken, 0.75*float64(g.limit))
	return max(int(tokens), g.leastShare)
}

func (g *gate) setLeastShare(tokens int) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.leastShare = tokens
}

// expected returns how long a probe should take alone, and how long the work in flight.
func (g *gate) expected() (probe, work time.Duration) {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.latency, time.Duration(float64(g.sent) * g.perToken * float64(time.Second))
}

// idle is the time since the server last finished work that had taken a turn.
func (g *gate) idle() time.Duration {
	g.mu.Lock()
	defer g.mu.Unlock()
	return time.Since(g.finished)
}

func (g *gate) timeProbe(tokens int, took time.Duration) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.latency == 0 || took < g.latency {
		g.latency = took
	}
	if g.finished.IsZero() { // a cautious guess, until there is real work to time
		g.perToken = g.latency.Seconds() / float64(tokens)
	}
}

// timed makes a request of so many tokens, and learns the server's pace from it.
func timed[T any](g *gate, tokens int, request func() (T, error)) (T, error) {
	if g == nil {
		return request()
	}
	g.mu.Lock()
	g.sent += tokens
	start, sent := time.Now(), g.sent
	g.mu.Unlock()
	reply, err := request()

	g.mu.Lock()
	defer g.mu.Unlock()
	g.sent -= tokens
	if err == nil {
		perToken := max(time.Since(start)-g.latency, 0).Seconds() / float64(max(sent, 1))
		if g.finished.IsZero() {
			g.perToken = perToken
		}
		g.perToken += (perToken - g.perToken) / 4
		g.finished = time.Now()
	}
	return reply, err
}

// cut returns the length and the weight of the first batch of items: up to a
// weight and a count. An item that is heavier stands alone.
func cut[T any](items []T, weigh func(T) int, maxWeight, maxItems int) (n, weight int) {
	n, weight = 1, weigh(items[0])
	for n < min(len(items), maxItems) && weight+weigh(items[n]) <= maxWeight {
		weight += weigh(items[n])
		n++
	}
	return n, weight
}

// inTurns sends items in batches as turns come, and stops at the first failure.
// It waits for one turn at a time, so that a small call waits for one batch of a
// large one and not for all. A probe, which must not wait behind the work that it
// is there to watch, gives a nil gate.
func inTurns[T any](ctx context.Context, g *gate, items []T, tokens func(T) int, maxItems int,
	send func(ctx context.Context, batch []T, weight int) ([][]float32, error),
) ([][]float32, error) {
	if g == nil {
		return send(ctx, items, 0)
	}
	out := make([][]float32, len(items))
	group, groupCtx := errgroup.WithContext(ctx)
	for next := 0; next < len(items); {
		// With two batches in flight, the server has the next in hand when one ends.
		from := next
		n, weight := cut(items[from:], tokens, min(g.share(turns.PartyOf(ctx))/2, g.limit/4), maxItems)
		next += n
		queued := time.Now()
		turn, err := g.queue.Take(groupCtx, weight)
		if err != nil {
			break
		}
		g.metrics.queueWait.Observe(time.Since(queued).Seconds())
		group.Go(func() error {
			defer turn.Release()
			held := float64(min(weight, g.limit))
			g.metrics.inFlight.Add(held)
			defer g.metrics.inFlight.Sub(held)
			values, err := send(groupCtx, items[from:from+n], weight)
			copy(out[from:], values)
			return err
		})
	}
	return out, cmp.Or(group.Wait(), ctx.Err())
}
