package remote

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"exemplar/internal/model"
	"exemplar/internal/model/turns"
)

const (
	// probeEvery is the pause between probes of a server that works, and
	// retryEvery of one that does not. Suspicion cuts either to leastPause.
	probeEvery = 3 * time.Second
	retryEvery = time.Second
	leastPause = 250 * time.Millisecond
	// slack is how many times longer than expected a server may take.
	slack = 3
)

// watch probes a server, and holds the verdict. Only a probe can find the server
// down. A call may fail because of its own prompts, so that only raises suspicion,
// which brings the next probe forward.
type watch[T any] struct {
	*server
	// probe is given what it last found, which is nil the first time.
	probe func(ctx context.Context, last *T) (*T, error)
	// react is told of each verdict, and returns the pause until the next probe.
	react     func(before, now *verdict[T]) time.Duration
	suspicion chan struct{}
	breakers  breakers
	latest    atomic.Pointer[verdict[T]]
}

// verdict is what is known of a server. It is replaced, and never changed.
type verdict[T any] struct {
	// found outlives an outage. It is nil until a probe has passed.
	found *T
	// cause is nil while the server is taken to work.
	cause error
	// calls ends when the calls in flight are abandoned.
	calls    context.Context
	abandon  context.CancelCauseFunc
	replaced chan struct{}
}

func newWatch[T any](s *server, probe func(context.Context, *T) (*T, error), react func(before, now *verdict[T]) time.Duration) *watch[T] {
	w := &watch[T]{server: s, probe: probe, react: react, suspicion: make(chan struct{}, 1)}
	w.breakers.streaks = map[circuit]streak{}
	first := &verdict[T]{replaced: make(chan struct{})}
	first.calls, first.abandon = context.WithCancelCause(context.Background())
	w.latest.Store(first)
	return w
}

func (w *watch[T]) found() *T { return w.latest.Load().found }

func (w *watch[T]) down() error { return notReady(w.latest.Load().cause) }

func (w *watch[T]) suspect() {
	select {
	case w.suspicion <- struct{}{}:
	default:
	}
}

// await asks for probes until one finds something else than stale, which may be
// nil. It fails while the server is down.
func (w *watch[T]) await(ctx context.Context, stale *T) (*T, error) {
	for {
		v := w.latest.Load()
		if err := cmp.Or(ctx.Err(), notReady(v.cause)); err != nil || v.found != stale {
			return v.found, err
		}
		w.suspect()
		turns.BeforeWaiting(ctx)
		select {
		case <-v.replaced:
		case <-ctx.Done():
		}
	}
}

// run is idle until the first suspicion. Then it calls prepare, and probes until
// ctx ends.
func (w *watch[T]) run(ctx context.Context, prepare func()) {
	prepare = sync.OnceFunc(prepare)
	pace := rate.NewLimiter(rate.Every(leastPause), 2)
	var due <-chan time.Time
	for {
		select {
		case <-w.suspicion:
		case <-due:
		case <-ctx.Done():
		}
		if pace.Wait(ctx) != nil {
			w.publish(nil, errors.New("the service is stopping"))
			w.abandonCalls()
			return
		}
		prepare()
		start := time.Now()
		found, err := w.examine(ctx)
		// A server that has finished other work meanwhile is only busy.
		if ctx.Err() != nil || outage(err) && w.gate.idle() < time.Since(start) {
			due = time.After(retryEvery)
			continue
		}
		select {
		case <-w.suspicion: // this probe has answered it
		default:
		}
		due = time.After(w.react(w.publish(found, err)))
		if err != nil {
			w.abandonCalls()
		}
	}
}

// publish records a probe's outcome.
func (w *watch[T]) publish(found *T, cause error) (before, now *verdict[T]) {
	before = w.latest.Load()
	now = &verdict[T]{found: found, cause: cause, calls: before.calls, abandon: before.abandon, replaced: make(chan struct{})}
	if cause != nil {
		now.found = before.found
	} else if now.calls.Err() != nil {
		now.calls, now.abandon = context.WithCancelCause(context.Background())
	}
	w.latest.Store(now)
	close(before.replaced)
	return before, now
}

func (w *watch[T]) abandonCalls() { w.latest.Load().abandon(w.down()) }

// notReady returns a model.ErrNotReady, or nil for no cause.
func notReady(cause error) error {
	if cause == nil {
		return nil
	}
	return fmt.Errorf("%w: %s", model.ErrNotReady, cause.Error())
}

// examine returns the outcome of a probe, and meanwhile declares a server down
// that has finished nothing for too long.
//
// That server may only be slow, so the probe goes on, and the calls in flight get
// time for their work. But a request that hung may stay so when the server
// recovers, so a fresh probe is kept beside it, and the first to end counts.
func (w *watch[T]) examine(ctx context.Context) (*T, error) {
	type outcome struct {
		found *T
		err   error
	}
	var probes sync.WaitGroup
	defer probes.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	launch := func() (<-chan outcome, context.CancelFunc) {
		ctx, drop := context.WithCancel(ctx)
		ended := make(chan outcome, 1)
		probes.Go(func() {
			found, err := w.probe(ctx, w.found())
			if outage(err) && w.down() == nil { // one failure is not enough
				found, err = w.probe(ctx, w.found())
			}
			ended <- outcome{found, err}
		})
		return ended, drop
	}

	probeTime, workTime := w.gate.expected()
	patience := max(w.patience, slack*probeTime)
	start, launched := time.Now(), time.Now()
	first, _ := launch()
	var fresh <-chan outcome
	dropFresh := func() {}
	for {
		select {
		case o := <-first:
			return o.found, o.err
		case o := <-fresh:
			time.Sleep(leastPause)
			if len(first) == 0 && w.gate.idle() > time.Since(start) {
				w.abandonCalls() // they are as lost as the first probe
			}
			return o.found, o.err
		case <-time.After(leastPause):
		}
		if min(time.Since(launched), w.gate.idle()) > patience {
			w.react(w.publish(nil, w.hung()))
			dropFresh()
			fresh, dropFresh = launch()
			launched = time.Now()
		}
		if fresh != nil && min(time.Since(start), w.gate.idle()) > slack*workTime {
			w.abandonCalls()
		}
	}
}
