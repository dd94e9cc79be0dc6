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
	"pgregory.net/rapid"

	"exemplar/internal/model/turns"
)

// All times here are on synctest's clock, and so exact.
const step = 100 * time.Millisecond

// work holds a turn for so many steps, renewing it after each, and returns how
// long that took.
func work(ctx context.Context, q *turns.Queue, party turns.Party, steps int) time.Duration {
	ctx, start := turns.For(ctx, party), time.Now()
	turn, err := q.Take(ctx, 1)
	for ; err == nil; err = turn.Renew(ctx) {
		time.Sleep(step)
		if steps--; steps == 0 {
			turn.Release()
			break
		}
	}
	return time.Since(start)
}

// beside runs test while the party has forty endless calls in the queue.
func beside(t *testing.T, q func() *turns.Queue, party turns.Party, test func(*testing.T, *turns.Queue)) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		var load sync.WaitGroup
		queue := q()
		for range 40 {
			load.Go(func() { work(ctx, queue, party, -1) })
		}
		time.Sleep(10*time.Second + step/2)
		test(t, queue)
		cancel()
		load.Wait()
		require.Zero(t, queue.Held())
	})
}

func single() *turns.Queue { return turns.New(1, nil) }

func TestTenantsShareWhateverTheirNumberOfCalls(t *testing.T) {
	beside(t, single, turns.Party{Tenant: "heavy"}, func(t *testing.T, q *turns.Queue) {
		light := turns.Party{Tenant: "light"}
		assert.LessOrEqual(t, work(t.Context(), q, light, 3), 4*step, "a short call waits for one turn")
		assert.InEpsilon(t, 200*step, work(t.Context(), q, light, 100), 0.05, "a long one gets half")
	})
}

func TestANearDeadlinePassesItsOwnTenantsLongCalls(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		q := single()
		var long sync.WaitGroup
		for range 3 {
			long.Go(func() { work(t.Context(), q, turns.Party{}, 20) })
		}
		time.Sleep(step / 2)
		ctx, cancel := context.WithTimeout(t.Context(), 5*step)
		defer cancel()
		assert.LessOrEqual(t, work(ctx, q, turns.Party{}, 3), 4*step)
		long.Wait()
	})
}

func TestBackgroundGivesWayButIsNotStopped(t *testing.T) {
	background := turns.Party{Background: true}
	synctest.Test(t, func(t *testing.T) {
		q := single()
		var training sync.WaitGroup
		training.Go(func() { work(t.Context(), q, background, 50) })
		time.Sleep(step / 2)
		assert.LessOrEqual(t, work(t.Context(), q, turns.Party{}, 10), 11*step)
		training.Wait()
	})
	beside(t, single, turns.Party{}, func(t *testing.T, q *turns.Queue) {
		assert.InDelta(t, 6*time.Second, work(t.Context(), q, background, 3), float64(time.Second))
	})
}

func TestAShareLeavesRoomForOthers(t *testing.T) {
	shared := func() *turns.Queue { return turns.New(3, func(turns.Party) int { return 2 }) }
	beside(t, shared, turns.Party{Tenant: "heavy"}, func(t *testing.T, q *turns.Queue) {
		assert.Equal(t, 3*step, work(t.Context(), q, turns.Party{Tenant: "light"}, 3))
	})
}

func TestCapacityHoldsAndEveryTurnEnds(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		rapid.SyncTest(t, func(t *rapid.T) {
			const capacity = 6
			q := turns.New(capacity, func(turns.Party) int { return 4 })
			var held atomic.Int32
			var callers sync.WaitGroup
			for range rapid.IntRange(1, 20).Draw(t, "callers") {
				party := turns.Party{Tenant: rapid.StringMatching("[ab]").Draw(t, "tenant"), Background: rapid.Bool().Draw(t, "background")}
				weight := rapid.Int32Range(1, capacity).Draw(t, "weight")
				patience := rapid.SampledFrom([]time.Duration{0, step, 3 * step, time.Hour}).Draw(t, "patience")
				callers.Go(func() {
					ctx, cancel := context.WithTimeout(turns.For(t.Context(), party), patience)
					defer cancel()
					turn, err := q.Take(ctx, int(weight))
					if err != nil {
						assert.Less(t, patience, time.Hour)
						return
					}
					assert.LessOrEqual(t, held.Add(weight), int32(capacity))
					time.Sleep(step)
					held.Add(-weight)
					turn.Release()
				})
			}
			callers.Wait()
			require.Zero(t, q.Held())
		})
	})
}

func TestATurnHasCompanyOnlyWhileAnotherTenantIsAbout(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		q := turns.New(3, nil)
		take := func(party turns.Party) *turns.Turn {
			turn, err := q.Take(turns.For(t.Context(), party), 1)
			require.NoError(t, err)
			return turn
		}
		assert.True(t, take(turns.Party{Background: true}).HasCompany())
		first := take(turns.Party{Tenant: "a"})
		assert.False(t, first.HasCompany())
		take(turns.Party{Tenant: "b"}).Release()
		assert.True(t, first.HasCompany())
		time.Sleep(time.Hour)
		assert.False(t, first.HasCompany())
	})
}
