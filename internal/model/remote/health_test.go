package remote_test

import (
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/testutil"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"exemplar/internal/model"
	"exemplar/internal/model/remote"
)

func TestOpenRefusesMalformedOptions(t *testing.T) {
	t.Parallel()
	url := newFake(t).url
	for says, opts := range map[string]remote.Options{
		"--model-url":     {URL: strings.TrimPrefix(url, "http://")},
		"--embedding-url": {URL: url, EmbeddingURL: "embedder"},
		"--model-key":     {URL: url, Key: "a\nb"},
		"negative":        {URL: url, MaxTokensInFlight: -1},
	} {
		_, err := remote.Open(opts)
		assert.ErrorContains(t, err, says)
	}
}

func TestURLWorksWithOrWithoutV1(t *testing.T) {
	t.Parallel()
	f := newFake(t)
	for _, suffix := range []string{"", "/", "/v1", "/v1/"} {
		info, err := open(t, remote.Options{URL: f.url + suffix}).Check(t.Context())
		require.NoError(t, err)
		info.ID = ""
		assert.Equal(t, model.Info{Name: "toy", Kind: "vllm", Context: 511, Embedding: "toy on vllm, last layer"}, info)
	}
}

func TestNotReadySaysWhyAndRecovers(t *testing.T) {
	t.Parallel()
	flat := func(items []object) []object {
		values := items[0]["logprobs"].(object)["token_logprobs"].([]any)
		for i := range values {
			values[i] = 0
		}
		return items
	}
	for says, spoil := range map[string]func(*fake){
		"start the server":   func(f *fake) { f.on("/", reset) },
		"still loading":      func(f *fake) { f.on("/", status(503)) },
		"--model-key":        func(f *fake) { f.on("/v1", status(401)) },
		"no prompt logprobs": func(f *fake) { f.on(completions, text(`{"choices":[{"text":"x"}]}`)) },
		"the same logprob":   func(f *fake) { f.set(func(s *fakeState) { s.spoil = flat }) },
		"lists no model":     func(f *fake) { f.on("/v1/models", text(`{"data":[]}`)) },
		"holds a, b; set --model": func(f *fake) {
			f.on("/v1/models", text(`{"data":[{"id":"a"},{"id":"b"}]}`))
		},
	} {
		t.Run(says, func(t *testing.T) {
			t.Parallel()
			f := newFake(t)
			spoil(f)
			src := open(t, remote.Options{URL: f.url})
			_, err := src.Check(t.Context())
			require.ErrorIs(t, err, model.ErrNotReady)
			assert.ErrorContains(t, err, says)
			assert.Zero(t, src.Info().Context)
			_, err = src.Logprobs(t.Context(), sequences(1, 3))
			require.ErrorIs(t, err, model.ErrNotReady)

			f.heal()
			assert.Eventually(t, func() bool { return src.Info().Context > 0 }, 20*time.Second, 20*time.Millisecond, "with nobody asking")
		})
	}
}

func TestModelPicksOneOfSeveral(t *testing.T) {
	t.Parallel()
	f := newFake(t)
	f.set(func(s *fakeState) { s.names = []string{"a", "gpt-4"} })
	info, err := open(t, remote.Options{URL: f.url, Model: "gpt-4"}).Check(t.Context())
	require.NoError(t, err)
	assert.Equal(t, "gpt-4", info.Name)
	_, err = open(t, remote.Options{URL: f.url, Model: "c"}).Check(t.Context())
	assert.ErrorContains(t, err, "holds a, gpt-4")
}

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
	assert.InDelta(t, -2, score(), 0, "another name is seen at once")
	assert.Equal(t, "other", src.Info().Name)

	// No vLLM restarts as quickly as the fake does, so these two take a moment.
	before := src.Info().ID
	f.set(func(s *fakeState) { s.started = 1 })
	require.Eventually(t, func() bool { return f.count("/v1/embeddings") > 0 }, 20*time.Second, 20*time.Millisecond)
	assert.Equal(t, before, eventuallyReady(t, src).ID, "a restart with the same weights keeps the scores")

	f.set(func(s *fakeState) { s.started, s.weights = 2, 2 })
	require.Eventually(t, func() bool { return src.Info().ID != before }, 20*time.Second, 20*time.Millisecond)
	assert.InDelta(t, -3, score(), 0, "other weights under the same name do not")
}

func TestRepeatedWorkMakesNoModelCall(t *testing.T) {
	t.Parallel()
	f, src := ready(t, remote.Options{})
	cache := model.NewCache(src, 1<<20, nil)
	work := func() {
		view := cache.View("")
		tokens, err := view.Tokenize(t.Context(), []string{"f(1) == 2"})
		if assert.NoError(t, err) {
			_, err = view.Logprobs(t.Context(), []model.Sequence{{Tokens: tokens[0], From: 1}})
			assert.NoError(t, err)
		}
	}
	work()
	f.heal()
	var callers sync.WaitGroup
	for range 20 {
		callers.Go(work)
	}
	callers.Wait()
	assert.Zero(t, f.count(completions)+f.count("/tokenize")+f.count("/v1/embeddings"))
}

func TestBreaker(t *testing.T) {
	t.Parallel()
	reg := prometheus.NewPedanticRegistry()
	f, src := ready(t, remote.Options{Registerer: reg})
	before := src.Info()
	known, err := src.Tokenize(t.Context(), []string{"known"})
	require.NoError(t, err)

	f.on(completions, status(500))
	for range 5 {
		_, err := src.Logprobs(t.Context(), sequences(1, 3))
		require.ErrorIs(t, err, model.ErrUpstream)
	}
	f.on(completions, func(w http.ResponseWriter, r *http.Request) {
		assert.NotEqual(t, sequences(1, 3)[0].Tokens, prompts(readBody(r))[0], "only probes go to the server")
		w.WriteHeader(http.StatusInternalServerError)
	})
	_, err = src.Logprobs(t.Context(), sequences(1, 3))
	require.ErrorIs(t, err, model.ErrNotReady)
	_, err = src.Check(t.Context())
	require.ErrorIs(t, err, model.ErrNotReady)
	assert.ErrorContains(t, err, "500")
	again, err := src.Tokenize(t.Context(), []string{"known"})
	require.NoError(t, err)
	assert.Equal(t, known, again)
	up := func(value string) error {
		return testutil.GatherAndCompare(reg, strings.NewReader(`
# HELP exemplar_model_server_up 1 while the model server is verified and the circuit breaker is closed.
# TYPE exemplar_model_server_up gauge
exemplar_model_server_up `+value+"\n"), "exemplar_model_server_up")
	}
	require.NoError(t, up("0"))

	f.heal()
	assert.Equal(t, before, eventuallyReady(t, src), "the same process keeps its cached scores")
	require.NoError(t, up("1"))
}

func TestCheckDoesNotWaitForAServerKnownToBeDown(t *testing.T) {
	t.Parallel()
	f, src := ready(t, remote.Options{})
	f.on("/", status(500))
	_, err := src.Check(t.Context())
	require.Error(t, err)

	// The listing answers, and the probe then hangs for the whole time-out.
	f.on(completions, hang)
	require.Eventually(t, func() bool { return f.count(completions) > 0 }, 20*time.Second, 20*time.Millisecond)
	_, err = src.Check(t.Context())
	require.ErrorIs(t, err, model.ErrNotReady)
	assert.ErrorContains(t, err, "500", "the last cause, not the probe's time-out")
}

func TestEmbeddingServerIsOptionalAndMayComeLate(t *testing.T) {
	t.Parallel()
	embedder := newFake(t)
	embedder.set(func(s *fakeState) { s.names = []string{"unrelated"} })
	_, src := ready(t, remote.Options{EmbeddingURL: embedder.url})
	assert.Empty(t, src.Info().Embedding)
	_, err := src.Embed(t.Context(), [][]model.Token{{1}})
	require.ErrorContains(t, err, "does not hold toy")

	embedder.set(func(s *fakeState) { s.names = []string{"toy"} })
	require.Eventually(t, func() bool { return src.Info().Embedding != "" }, 20*time.Second, 20*time.Millisecond)

	embedder.on("/", status(500))
	for range 6 {
		_, err = src.Embed(t.Context(), [][]model.Token{{1}})
		require.ErrorIs(t, err, model.ErrUpstream)
	}
	_, err = src.Logprobs(t.Context(), sequences(1, 3))
	assert.NoError(t, err)
}

func TestEmbeddingsAreFoundAfterAFaultAtTheStart(t *testing.T) {
	t.Parallel()
	f := newFake(t)
	f.on("/v1/embeddings", status(500))
	src := open(t, remote.Options{URL: f.url})
	assert.Empty(t, eventuallyReady(t, src).Embedding)
	f.heal()
	assert.Eventually(t, func() bool { return src.Info().Embedding != "" }, 20*time.Second, 20*time.Millisecond)
}

func TestEverySeriesExistsBeforeTheServerDoes(t *testing.T) {
	t.Parallel()
	f, reg := newFake(t), prometheus.NewPedanticRegistry()
	f.on("/", hang)
	open(t, remote.Options{URL: f.url, Registerer: reg})
	for name, want := range map[string]int{
		"request_duration_seconds": 4, "tokens_total": 2, "errors_total": 7,
		"retries_total": 1, "queue_wait_seconds": 1, "tokens_in_flight": 1, "up": 1,
	} {
		got, err := testutil.GatherAndCount(reg, "exemplar_model_server_"+name)
		require.NoError(t, err)
		assert.Equal(t, want, got, name)
	}
}
