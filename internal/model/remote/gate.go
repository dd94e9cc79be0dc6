package remote

import (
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
	// finished is when the server last made progress, and timed whether any turn has ended.
	finished time.Time
	timed    bool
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
	held := g.queue.Held()
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.latency, time.Duration(float64(held) * g.perToken * float64(time.Second))
}

// idle is the time since the server last finished work that had taken a turn.
func (g *gate) idle() time.Duration {
	g.mu.Lock()
	defer g.mu.Unlock()
	return time.Since(g.finished)
}

// progress notes that the server has finished a part of a turn's work.
func (g *gate) progress(ctx context.Context) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if ctx.Value(withoutTurnsKey{}) == nil {
		g.finished = time.Now()
	}
}

func (g *gate) timeProbe(tokens int, took time.Duration) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.latency == 0 || took < g.latency {
		g.latency = took
	}
	if !g.timed { // a cautious guess, until there is real work to time
		g.perToken = g.latency.Seconds() / float64(tokens)
	}
}

func (g *gate) timeWork(tokensInFlight int, took time.Duration) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.finished = time.Now()
	perToken := max(took-g.latency, 0).Seconds() / float64(tokensInFlight)
	if !g.timed {
		g.timed, g.perToken = true, perToken
	}
	g.perToken += (perToken - g.perToken) / 4
}

type withoutTurnsKey struct{}

// withoutTurns marks a probe. That is one item, and must not wait behind the
// work that it is there to watch.
func withoutTurns(ctx context.Context) context.Context {
	return context.WithValue(ctx, withoutTurnsKey{}, true)
}

// span is the items [from, to) of a call, sent as one request.
type span struct{ from, to, weight int }

// nextSpan takes items in order, from the given one on, up to a weight and a
// count. An item that is heavier stands alone.
func nextSpan(weights []int, from, maxWeight, maxItems int) span {
	s := span{from: from, to: from + 1, weight: weights[from]}
	for s.to < min(len(weights), from+maxItems) && s.weight+weights[s.to] <= maxWeight {
		s.weight += weights[s.to]
		s.to++
	}
	return s
}

// run sends items in batches of at most maxItems as turns come, and stops at the
// first failure. It waits for one turn at a time, so that a small call waits for
// one batch of a large one and not for all.
func (g *gate) run(ctx context.Context, tokens []int, maxItems int, send func(context.Context, span) error) error {
	if ctx.Value(withoutTurnsKey{}) != nil {
		return send(ctx, span{to: 1})
	}
	group, groupCtx := errgroup.WithContext(ctx)
	for from := 0; from < len(tokens); {
		// With two batches in flight, the server has the next in hand when one ends.
		batch := nextSpan(tokens, from, min(g.share(turns.PartyOf(ctx))/2, g.limit/4), maxItems)
		from = batch.to
		queued := time.Now()
		turn, err := g.queue.Take(groupCtx, batch.weight)
		if err != nil {
			break
		}
		g.metrics.queueWait.Observe(time.Since(queued).Seconds())
		group.Go(func() error {
			defer turn.Release()
			return g.measure(groupCtx, batch, send)
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	return ctx.Err()
}

func (g *gate) measure(ctx context.Context, batch span, send func(context.Context, span) error) error {
	weight := float64(min(batch.weight, g.limit))
	g.metrics.inFlight.Add(weight)
	defer g.metrics.inFlight.Sub(weight)
	start, inFlight := time.Now(), g.queue.Held()
	err := send(ctx, batch)
	if err == nil {
		g.timeWork(max(inFlight, batch.weight, 1), time.Since(start))
	}
	return err
}

// lengths returns the length of each item.
func lengths[T any](items []T, length func(T) int) []int {
	out := make([]int, len(items))
	for i, item := range items {
		out[i] = length(item)
	}
	return out
}
