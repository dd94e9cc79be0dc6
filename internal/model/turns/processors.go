package turns

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// slice is about how long each of two busy tenants runs before the other does. At each
	// change the one that stops still finishes its step, so a shorter one wastes more.
	slice = 50 * time.Millisecond
	// moment is how often that is decided, and how long a short wait keeps its claim.
	moment = 10 * time.Millisecond
	// largestDebt is twice as long as a tenant that has been busy gives way at a stretch.
	largestDebt = 400 * time.Millisecond
	// processorsPerTask is what a task may keep busy: it works in halves, and makes garbage.
	processorsPerTask = 2
)

// Processors shares the time of the processors among tenants, where Go would share
// it among goroutines.
//
// A tenant's debt grows while it runs, and shrinks as fast while it does
// not. It is held while tenants with less debt need every processor, so never for
// longer than it has worked, and never when it is alone. Nothing is interrupted:
// its tasks stop when they next call Yield or ask for a turn.
type Processors struct {
	count int

	mu      sync.Mutex
	debtors map[Party]*debtor
	// active holds those that are at work or in debt, so that idle tenants cost nothing.
	active  map[*debtor]bool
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
	// queued waits for a Queue's turn, such as the embedded model's, and inTurn has
	// one, which takes every processor. The Queue shares those, so they are held only
	// for tasks that compute.
	queued
	inTurn
	ended
	activities
)

type debtor struct {
	debt  time.Duration
	tasks [activities]int
	// held stops its computing tasks. The others stop at the end of their turn if
	// heldAtQueue, and at once if heldInTurn.
	held, heldAtQueue, heldInTurn atomic.Bool
}

func (d *debtor) wantsQueue() bool { return d.tasks[queued]+d.tasks[inTurn] > 0 }

func (d *debtor) isAtWork() bool { return d.tasks[computing] > 0 || d.wantsQueue() }

func (d *debtor) isRunning() bool {
	return d.tasks[computing] > 0 && !d.held.Load() || d.tasks[inTurn] > 0 && !d.heldInTurn.Load()
}

// claim is lower for the tenant that goes first. One that is held stays so for a slice.
func (d *debtor) claim() time.Duration {
	if d.held.Load() {
		return d.debt + slice
	}
	return d.debt
}

// NewProcessors shares so many.
func NewProcessors(count int) *Processors {
	p := &Processors{count: count, debtors: map[Party]*debtor{}, active: map[*debtor]bool{}, changed: make(chan struct{})}
	p.timer = time.AfterFunc(0, func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.settle()
		p.decide()
	})
	return p
}

// Count is how many processors there are.
func (p *Processors) Count() int { return p.count }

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
		t.giveWay(ctx, &t.debtor.held)
	}
	return ctx.Err()
}

// YieldInTurn is Yield for work that holds a Queue's turn.
func YieldInTurn(ctx context.Context) error {
	if t := taskOf(ctx); t != nil {
		t.giveWay(ctx, &t.debtor.heldInTurn)
	}
	return ctx.Err()
}

// BeforeWaiting says that ctx's task needs no processor until it next calls Yield,
// and releases the turn that it holds.
func BeforeWaiting(ctx context.Context) {
	if t := taskOf(ctx); t != nil {
		t.start(waiting)
		t.releaseTurn()
	}
}

// BeforeShortWait is BeforeWaiting for what usually answers at once, such as the
// database. The task keeps its claim on the processors for a moment, or until done
// is called, so that it need not win them back.
func BeforeShortWait(ctx context.Context) (done func() bool) {
	t := taskOf(ctx)
	if t == nil {
		return func() bool { return false }
	}
	t.releaseTurn()
	return time.AfterFunc(moment, func() { t.start(waiting) }).Stop
}

// End ends the task for good. It may be called again.
func (t *Task) End() {
	t.start(ended)
	t.releaseTurn()
}

func (t *Task) releaseTurn() {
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
	p.active[t.debtor] = true
	p.decide()
}

func (t *Task) giveWay(ctx context.Context, held *atomic.Bool) {
	p := t.processors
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
	for d := range p.active {
		if d.isRunning() {
			d.debt = min(d.debt+passed, largestDebt)
		} else {
			d.debt = max(d.debt-passed, 0)
		}
	}
}

// decide deals the processors out to the tenants at work, least debt first.
func (p *Processors) decide() {
	byClaim := slices.SortedFunc(maps.Keys(p.active), func(a, b *debtor) int { return cmp.Compare(a.claim(), b.claim()) })
	freed := false
	set := func(flag *atomic.Bool, held bool) {
		if flag.Swap(held) && !held {
			freed = true
		}
	}
	atWork, taken, queueIsWanted := 0, 0, false
	for _, d := range byClaim {
		mayBeHeld := d.isAtWork() && d.debt > slice
		allTaken := taken >= p.count
		set(&d.held, mayBeHeld && (allTaken || queueIsWanted))
		set(&d.heldAtQueue, mayBeHeld && allTaken)
		set(&d.heldInTurn, mayBeHeld && allTaken && !queueIsWanted)
		if d.isAtWork() {
			atWork++
		} else if d.debt == 0 {
			delete(p.active, d)
		}
		if !d.held.Load() {
			taken += processorsPerTask * d.tasks[computing]
			queueIsWanted = queueIsWanted || d.wantsQueue()
		}
	}
	if freed {
		close(p.changed)
		p.changed = make(chan struct{})
	}
	if atWork > 1 {
		p.timer.Reset(moment)
	}
}
