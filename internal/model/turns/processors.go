package turns

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// slice is about how long each of two busy tenants runs before the other does.
	slice = 20 * time.Millisecond
	// largestDebt is twice as long as a tenant that has been busy gives way at a stretch.
	largestDebt = 200 * time.Millisecond
	// processorsPerTask is what a task may keep busy: it works in halves, and makes garbage.
	processorsPerTask = 2
)

// Processors shares the time of the processors among tenants, where Go would share
// it among goroutines.
//
// A tenant's debt grows while it works, and shrinks as fast while it is idle or
// held. It is held while tenants with less debt need every processor, so never for
// longer than it has worked, and never when it is alone. Nothing is interrupted:
// its tasks stop when they next call Yield or ask for a turn.
type Processors struct {
	count int

	mu      sync.Mutex
	debtors map[Party]*debtor
	settled time.Time
	// timer decides again while several tenants are at work.
	timer *time.Timer
	// changed is closed when a tenant may go on.
	changed chan struct{}
}

// activity is what a Task is doing.
type activity int32

const (
	waiting activity = iota
	computing
	// queued is work under a Queue's turns, such as the embedded model's. It uses
	// every processor. The Queue shares it, so it is held only for computing tasks.
	queued
	ended
	activities
)

type debtor struct {
	debt  time.Duration
	tasks [activities]int
	held  [activities]atomic.Bool
}

func (d *debtor) isAtWork() bool { return d.tasks[computing]+d.tasks[queued] > 0 }

// claim is lower for the tenant that goes first. One that is held stays so for a slice.
func (d *debtor) claim() time.Duration {
	if d.held[computing].Load() {
		return d.debt + slice
	}
	return d.debt
}

// NewProcessors shares so many.
func NewProcessors(count int) *Processors {
	p := &Processors{count: count, debtors: map[Party]*debtor{}, changed: make(chan struct{})}
	p.timer = time.AfterFunc(0, func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.settle()
		p.decide()
	})
	return p
}

// Task is one request or job. Its goroutines share it through a context.
type Task struct {
	processors *Processors
	debtor     *debtor
	doing      atomic.Int32
	turn       atomic.Pointer[Turn]
}

type taskKey struct{}

// Begin returns a task for ctx's party, which needs no processor until it first
// calls Yield. The caller must End it.
func (p *Processors) Begin(ctx context.Context) (context.Context, *Task) {
	party := PartyOf(ctx)
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.debtors[party] == nil {
		p.debtors[party] = &debtor{}
	}
	t := &Task{processors: p, debtor: p.debtors[party]}
	return context.WithValue(ctx, taskKey{}, t), t
}

// Hold has the task keep a turn until it next waits for something else.
func (t *Task) Hold(turn *Turn) { t.turn.Store(turn) }

// HasTurn reports whether the task still keeps the turn given to Hold.
func (t *Task) HasTurn() bool { return t.turn.Load() != nil }

func taskOf(ctx context.Context) *Task {
	t, _ := ctx.Value(taskKey{}).(*Task)
	return t
}

// Yield is ctx.Err for work that computes: it first waits while the tenant is held.
// It is cheap, and long work should call it every millisecond or so.
func Yield(ctx context.Context) error {
	if t := taskOf(ctx); t != nil {
		t.start(computing)
		t.giveWay(ctx, computing)
	}
	return ctx.Err()
}

// BeforeWaiting says that ctx's task needs no processor until it next calls Yield,
// and releases the turn that it holds.
func BeforeWaiting(ctx context.Context) {
	if t := taskOf(ctx); t != nil {
		t.stop(waiting)
	}
}

// End ends the task for good. It may be called again.
func (t *Task) End() { t.stop(ended) }

func (t *Task) stop(next activity) {
	t.start(next)
	if turn := t.turn.Swap(nil); turn != nil {
		turn.Release()
	}
}

// Elsewhere returns a context for work on another machine, which has no task.
func Elsewhere(ctx context.Context) context.Context {
	return context.WithValue(ctx, taskKey{}, (*Task)(nil))
}

func (t *Task) start(next activity) {
	if activity(t.doing.Load()) == next {
		return
	}
	p := t.processors
	p.mu.Lock()
	defer p.mu.Unlock()
	if activity(t.doing.Load()) == ended {
		return
	}
	p.settle()
	t.debtor.tasks[t.doing.Swap(int32(next))]--
	t.debtor.tasks[next]++
	p.decide()
}

func (t *Task) giveWay(ctx context.Context, doing activity) {
	p, held := t.processors, &t.debtor.held[doing]
	for held.Load() && ctx.Err() == nil {
		p.mu.Lock()
		changed, stillHeld := p.changed, held.Load()
		p.mu.Unlock()
		if stillHeld {
			select {
			case <-changed:
			case <-ctx.Done():
			}
		}
	}
}

// settle brings the debts up to now.
func (p *Processors) settle() {
	now := time.Now()
	passed := min(now.Sub(p.settled), largestDebt)
	p.settled = now
	for _, d := range p.debtors {
		if d.isAtWork() && !d.held[computing].Load() {
			d.debt = min(d.debt+passed, largestDebt)
		} else {
			d.debt = max(d.debt-passed, 0)
		}
	}
}

// decide deals the processors out to the tenants at work, least debt first.
func (p *Processors) decide() {
	var atWork []*debtor
	freed := false
	hold := func(d *debtor, doing activity, held bool) {
		freed = d.held[doing].Swap(held) && !held || freed
	}
	for _, d := range p.debtors {
		if d.isAtWork() {
			atWork = append(atWork, d)
		} else {
			hold(d, computing, false)
			hold(d, queued, false)
		}
	}
	slices.SortFunc(atWork, func(a, b *debtor) int { return cmp.Compare(a.claim(), b.claim()) })
	taken, queuedTakesAll := 0, false
	for _, d := range atWork {
		mayBeHeld := d.debt > slice
		hold(d, queued, mayBeHeld && taken >= p.count)
		hold(d, computing, mayBeHeld && (taken >= p.count || queuedTakesAll))
		if !d.held[computing].Load() {
			taken += processorsPerTask * d.tasks[computing]
			queuedTakesAll = queuedTakesAll || d.tasks[queued] > 0
		}
	}
	if freed {
		close(p.changed)
		p.changed = make(chan struct{})
	}
	if len(atWork) > 1 {
		p.timer.Reset(slice / 4)
	}
}
