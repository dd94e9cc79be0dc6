package model_test

import (
	"context"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"exemplar/internal/model"
	"exemplar/internal/model/turns"
)

// slow takes a second over each call, and answers with a sequence's last token.
type slow struct {
	model.Source
	id, party atomic.Value
	failing   atomic.Bool
	sequences atomic.Int32
}

func (s *slow) Info() model.Info {
	id, _ := s.id.Load().(string)
	return model.Info{ID: id}
}

func (s *slow) Check(context.Context) (model.Info, error) { return s.Info(), nil }

func (s *slow) Logprobs(ctx context.Context, seqs []model.Sequence) ([][]float32, error) {
	s.party.Store(turns.PartyOf(ctx))
	select {
	case <-time.After(time.Second):
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if s.failing.Load() {
		return nil, model.ErrUpstream
	}
	var out [][]float32
	for _, seq := range seqs {
		s.sequences.Add(1)
		out = append(out, []float32{float32(seq.Tokens[1])})
	}
	return out, nil
}

func sequences(last ...model.Token) (seqs []model.Sequence) {
	for _, token := range last {
		seqs = append(seqs, model.Sequence{Tokens: []model.Token{0, token}, From: 1})
	}
	return seqs
}

func ask(t *testing.T, src model.Source, last ...model.Token) {
	got, err := src.Logprobs(t.Context(), sequences(last...))
	if assert.NoError(t, err) {
		for i, token := range last {
			assert.Equal(t, []float32{float32(token)}, got[i])
		}
	}
}

func withCache(t *testing.T, maxBytes int64, test func(t *testing.T, src *slow, cache *model.Cache)) {
	synctest.Test(t, func(t *testing.T) {
		src := &slow{}
		test(t, src, model.NewCache(src, maxBytes, nil))
	})
}

func TestOneNewSequenceCostsOne(t *testing.T) {
	withCache(t, 1<<20, func(t *testing.T, src *slow, cache *model.Cache) {
		ask(t, cache.View(""), 1, 2, 2, 3)
		view := cache.View("")
		ask(t, view, 3, 4, 2, 1)
		require.EqualValues(t, 4, src.sequences.Load())
		tokens, cached := view.Usage()
		require.Equal(t, []int{2, 3}, []int{tokens, cached})
	})
}

func TestTenantsAndModelsShareNothing(t *testing.T) {
	withCache(t, 1<<20, func(t *testing.T, src *slow, cache *model.Cache) {
		ask(t, cache.View("a"), 1)
		ask(t, cache.View("b"), 1)
		src.id.Store("another")
		ask(t, cache.View("a"), 1)
		require.EqualValues(t, 3, src.sequences.Load())
	})
}

func TestWorkInFlightIsDoneOnce(t *testing.T) {
	withCache(t, 1<<20, func(t *testing.T, src *slow, cache *model.Cache) {
		var wg sync.WaitGroup
		for i := range model.Token(8) {
			wg.Go(func() { ask(t, cache.View(""), i, i+1, i+2) })
		}
		wg.Wait()
		require.EqualValues(t, 10, src.sequences.Load())
	})
}

func TestAbandonedWorkIsTakenUp(t *testing.T) {
	withCache(t, 1<<20, func(t *testing.T, _ *slow, cache *model.Cache) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Second/2)
		defer cancel()
		go func() {
			_, err := cache.View("").Logprobs(ctx, sequences(1))
			assert.ErrorIs(t, err, context.DeadlineExceeded)
		}()
		synctest.Wait()
		ask(t, cache.View(""), 1)
	})
}

func TestFailuresAndSwappedModelsAreNotCached(t *testing.T) {
	withCache(t, 1<<20, func(t *testing.T, src *slow, cache *model.Cache) {
		src.failing.Store(true)
		_, err := cache.View("").Logprobs(t.Context(), sequences(1))
		require.ErrorIs(t, err, model.ErrUpstream)
		src.failing.Store(false)

		time.AfterFunc(time.Second/2, func() { src.id.Store("another") })
		_, err = cache.View("").Logprobs(t.Context(), sequences(1))
		require.ErrorContains(t, err, "changed models")
		src.id.Store("")
		ask(t, cache.View(""), 1)
		require.EqualValues(t, 2, src.sequences.Load())
	})
}

func TestCacheIsBounded(t *testing.T) {
	withCache(t, 2000, func(t *testing.T, src *slow, cache *model.Cache) {
		many := make([]model.Token, 1000)
		for i := range many {
			many[i] = model.Token(i)
		}
		ask(t, cache.View(""), many...)
		synctest.Wait()
		ask(t, cache.View(""), many...)
		require.Greater(t, src.sequences.Load(), int32(1800))
	})
}

func TestTheSourceLearnsWhomItWorksFor(t *testing.T) {
	withCache(t, 1<<20, func(t *testing.T, src *slow, cache *model.Cache) {
		ask(t, cache.View("a"), 1)
		require.Equal(t, turns.Party{Tenant: "a"}, src.party.Load())
		ask(t, cache.Background(), 2)
		require.Equal(t, turns.Party{Background: true}, src.party.Load())
	})
}

func TestUrgentCallsAreShedByTenant(t *testing.T) {
	withCache(t, 1<<20, func(t *testing.T, _ *slow, cache *model.Cache) {
		hurry := func(tenant string, token model.Token) error {
			ctx, cancel := context.WithTimeout(t.Context(), time.Second/2)
			defer cancel()
			_, err := cache.View(tenant).Logprobs(ctx, sequences(token))
			return err
		}
		require.NotErrorIs(t, hurry("a", 1), model.ErrBusy)
		var first sync.WaitGroup
		first.Go(func() { assert.NotErrorIs(t, hurry("a", 2), model.ErrBusy, "one call is always let in") })
		synctest.Wait()

		start := time.Now()
		require.ErrorIs(t, hurry("a", 3), model.ErrBusy)
		require.Zero(t, time.Since(start))
		require.NotErrorIs(t, hurry("b", 3), model.ErrBusy)
		first.Wait()
	})
}

func TestSameEmbedding(t *testing.T) {
	sketched := model.EmbeddingName("m", []float32{0.5, -0.25})
	assert.True(t, model.SameEmbedding(sketched, model.EmbeddingName("m", []float32{0.51, -0.25})))
	assert.True(t, model.SameEmbedding(sketched, "m"), "as an earlier release stored it")
	assert.False(t, model.SameEmbedding(sketched, model.EmbeddingName("m", []float32{0.4, -0.25})))
	assert.False(t, model.SameEmbedding(sketched, "other"))
}
