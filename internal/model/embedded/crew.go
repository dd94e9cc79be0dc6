package embedded

import (
	"context"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"exemplar/internal/model/turns"
)

// stagesUnderWay is how many stages of a pipeline may have begun and not ended.
const stagesUnderWay = 2

// crew is a worker for each core. Its methods start no task once their context
// has ended, and return when those under way are done.
type crew []*worker

// run gives work to up to n workers at once.
func (c crew) run(n int, work func(w *worker)) {
	var wg sync.WaitGroup
	for _, w := range c[1:max(min(n, len(c)), 1)] {
		wg.Go(func() { work(w) })
	}
	work(c[0])
	wg.Wait()
}

// each spreads n tasks over the workers.
func (c crew) each(ctx context.Context, n int, task func(w *worker, i int)) error {
	var next atomic.Int64
	c.run(n, func(w *worker) {
		for i := int(next.Add(1)) - 1; i < n && yield(ctx); i = int(next.Add(1)) - 1 {
			task(w, i)
		}
	})
	return ctx.Err()
}

// yield reports whether to go on. With every core busy, timers and other requests
// would wait for Go to preempt a worker, so it lets them run first.
func yield(ctx context.Context) bool {
	runtime.Gosched()
	return turns.YieldInTurn(ctx) == nil
}

// pipeline takes n items through a number of stages, and calls ended as each
// stage ends. An item's task follows the last stage's tasks for it and for all the
// items before it, so no core waits for a whole stage, however few the items.
func (c crew) pipeline(ctx context.Context, stages, n int, task func(w *worker, stage, i int), ended func(stage int)) error {
	p := progress{stages: stages, done: make([]int, n)}
	p.changed.L = &p.mu
	c.run(n, func(w *worker) {
		for yield(ctx) {
			stage, i, ok := p.claim()
			if !ok {
				return
			}
			task(w, stage, i)
			if p.finishTask(i) {
				ended(stage)
				p.endStage(stage)
			}
		}
	})
	return ctx.Err()
}

// progress hands out the tasks of a pipeline, stage by stage.
type progress struct {
	stages int

	mu      sync.Mutex
	changed sync.Cond
	claimed int
	// done counts the stages that each item has been through.
	done []int
	// ended counts the stages that have ended.
	ended int
}

// claim waits until the next task can start. It reports false if none is left.
func (p *progress) claim() (stage, i int, ok bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for {
		stage, i = p.claimed/len(p.done), p.claimed%len(p.done)
		if stage == p.stages {
			return 0, 0, false
		}
		if stage < p.ended+stagesUnderWay && slices.Min(p.done[:i+1]) >= stage {
			p.claimed++
			return stage, i, true
		}
		p.changed.Wait()
	}
}

// finishTask reports whether the task was the last of its stage.
func (p *progress) finishTask(i int) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.done[i]++
	p.changed.Broadcast()
	return slices.Min(p.done) == p.done[i]
}

// endStage counts the stages in order.
func (p *progress) endStage(stage int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for p.ended < stage {
		p.changed.Wait()
	}
	p.ended++
	p.changed.Broadcast()
}
