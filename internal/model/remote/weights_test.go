package remote_test

import (
	"net/http"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"exemplar/internal/model"
	"exemplar/internal/model/remote"
)

func TestOtherWeightsAreNeverServedFromTheCache(t *testing.T) {
	t.Parallel()
	f, src := ready(t, remote.Options{})
	cache := model.NewCache(src, 1<<20, nil)
	score := func() float32 {
		got, err := cache.View("").Logprobs(t.Context(), []model.Sequence{{Tokens: []model.Token{0, 4}, From: 1}})
		require.NoError(t, err)
		return got[0][0]
	}
	require.InDelta(t, -1, score(), 0)

	f.set(func(s *fakeState) { s.names, s.weights = []string{"other"}, 1 })
	require.Eventually(t, func() bool { return eventuallyReady(t, src).Name == "other" }, 20*time.Second, 20*time.Millisecond)
	assert.InDelta(t, -2, score(), 0)
	require.Eventually(t, func() bool {
		return model.SameEmbedding(src.Info().Embedding, "other on vllm, last layer")
	}, 20*time.Second, 20*time.Millisecond)

	before := src.Info()
	f.set(func(s *fakeState) { s.weights = 2 })
	require.Eventually(t, func() bool {
		now := src.Info()
		return now.ID != before.ID && !model.SameEmbedding(now.Embedding, before.Embedding)
	}, 20*time.Second, 20*time.Millisecond, "with no restart, no new name and nobody asking")
	assert.InDelta(t, -3, score(), 0)
}

func TestTheSameWeightsHaveOneIDInEveryProcess(t *testing.T) {
	t.Parallel()
	f, dir := newFake(t), t.TempDir()
	identify := func(weights float64) model.Info {
		f.set(func(s *fakeState) { s.weights, s.noise = weights, 0.01 })
		src := open(t, remote.Options{URL: f.url, ProbeDir: dir})
		defer src.Close()
		return eventuallyReady(t, src)
	}
	first := identify(0)
	assert.Equal(t, first, identify(0))
	assert.NotEqual(t, first.ID, identify(0.1).ID)
	assert.Equal(t, first, identify(0))
}

func TestReplicasBehindOneAddressAreOneModel(t *testing.T) {
	t.Parallel()
	replicas := []*fake{newFake(t), newFake(t)}
	replicas[1].set(func(s *fakeState) { s.weights = 0.01 })
	var probes atomic.Int32
	balancer := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/v1/embeddings" {
			probes.Add(1)
		}
		replicas[probes.Load()%2].ServeHTTP(w, r)
	}))
	_, src := ready(t, remote.Options{EmbeddingURL: balancer})
	before, seen := src.Info(), probes.Load()
	require.NotEmpty(t, before.Embedding)
	require.Eventually(t, func() bool {
		assert.Equal(t, before, src.Info())
		return probes.Load() > seen+1
	}, 30*time.Second, 20*time.Millisecond)
}
