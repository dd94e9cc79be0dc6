package turns_test

import (
	"context"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"exemplar/internal/model/turns"
)

// machine counts the milliseconds that its tasks have computed.
type machine struct {
	*turns.Processors
	model     *turns.Queue
	heavyWork atomic.Int64
}

// run works for so many milliseconds, in the model or outside it, and returns how long that took.
func (m *machine) run(ctx context.Context, tenant string, inModel bool, millis int) time.Duration {
	ctx, task := m.Begin(turns.For(ctx, turns.Party{Tenant: tenant}))
	defer task.End()
	start, next := time.Now(), turns.Yield
	if inModel {
		turn, err := m.model.Take(ctx, 1)
		if err != nil {
			return 0
		}
		defer turn.Release()
		next = turn.Renew
	}
	for ; millis != 0 && next(ctx) == nil; millis-- {
		time.Sleep(time.Millisecond)
		if tenant == "heavy" {
			m.heavyWork.Add(1)
		}
	}
	return time.Since(start)
}

// busy runs test while the tenant "heavy" has endless tasks.
func busy(t *testing.T, processors, tasks int, inModel bool, test func(*testing.T, *machine)) {
	synctest.Test(t, func(t *testing.T) {
		m := &machine{Processors: turns.NewProcessors(processors), model: single()}
		ctx, cancel := context.WithCancel(t.Context())
		var load sync.WaitGroup
		for range tasks {
			load.Go(func() { m.run(ctx, "heavy", inModel, -1) })
		}
		time.Sleep(time.Second + time.Millisecond/2)
		if !inModel {
			require.EqualValues(t, 1000*tasks, m.heavyWork.Swap(0), "alone it is never held")
		}
		m.heavyWork.Store(0)
		test(t, m)
		cancel()
		load.Wait()
	})
}

func TestAShortTaskHasTheProcessorsToItselfAndALongOneHalf(t *testing.T) {
	for _, c := range []struct{ heavyInModel, lightInModel bool }{{false, false}, {false, true}, {true, false}} {
		busy(t, 2, 1, c.heavyInModel, func(t *testing.T, m *machine) {
			assert.Equal(t, 80*time.Millisecond, m.run(t.Context(), "light", c.lightInModel, 80), c)
			assert.LessOrEqual(t, m.heavyWork.Swap(0), int64(1), c)

			took := m.run(t.Context(), "light", c.lightInModel, 5000)
			assert.InEpsilon(t, 10*time.Second, took, 0.05, c)
			assert.InEpsilon(t, 5000, m.heavyWork.Load(), 0.1, c)
		})
	}
}

func TestNobodyIsHeldWhileThereAreProcessorsToSpare(t *testing.T) {
	busy(t, 16, 4, false, func(t *testing.T, m *machine) {
		assert.Equal(t, time.Second, m.run(t.Context(), "light", false, 1000))
		assert.EqualValues(t, 4000, m.heavyWork.Load())
	})
}

func TestATaskThatWaitsOrHasEndedHoldsNobodyBack(t *testing.T) {
	busy(t, 2, 1, false, func(t *testing.T, m *machine) {
		lane := single()
		turn, err := lane.Take(t.Context(), 1)
		require.NoError(t, err)
		ctx, task := m.Begin(turns.For(t.Context(), turns.Party{Tenant: "light"}))
		task.Hold(turn)
		require.NoError(t, turns.Yield(ctx))
		turns.BeforeWaiting(ctx)
		assert.Zero(t, lane.Held())
		require.NoError(t, turns.Yield(turns.Elsewhere(ctx)))
		time.Sleep(time.Second)
		task.End()
		require.NoError(t, turns.Yield(ctx))
		time.Sleep(time.Second)
		assert.EqualValues(t, 2000, m.heavyWork.Load())
	})
}

func TestAShortWaitKeepsItsClaimForAMomentOnly(t *testing.T) {
	busy(t, 2, 1, false, func(t *testing.T, m *machine) {
		ctx, task := m.Begin(turns.For(t.Context(), turns.Party{Tenant: "light"}))
		defer task.End()
		require.NoError(t, turns.Yield(ctx))
		defer turns.BeforeShortWait(ctx)()
		time.Sleep(time.Second)
		assert.InDelta(t, 990, m.heavyWork.Load(), 1)
	})
}

func TestALongTurnStopsForOthersUnlessTheyWaitForIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m := &machine{Processors: turns.NewProcessors(2), model: single()}
		var heavy sync.WaitGroup
		heavy.Go(func() {
			ctx, task := m.Begin(turns.For(t.Context(), turns.Party{Tenant: "heavy"}))
			defer task.End()
			turn, _ := m.model.Take(ctx, 1)
			defer turn.Release()
			for ; m.heavyWork.Load() < 1000 && turns.YieldInTurn(ctx) == nil; m.heavyWork.Add(1) {
				time.Sleep(time.Millisecond)
			}
		})
		time.Sleep(900*time.Millisecond + time.Millisecond/2)
		m.run(t.Context(), "light", false, 50)
		assert.EqualValues(t, 901, m.heavyWork.Load())
		assert.Equal(t, 100*time.Millisecond, m.run(t.Context(), "light", true, 1))
		heavy.Wait()
	})
}
