package remote_test

import (
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/testutil"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"exemplar/internal/model"
	"exemplar/internal/model/remote"
	"exemplar/internal/model/turns"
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
		assert.True(t, model.SameEmbedding("toy on vllm, last layer", info.Embedding), info.Embedding)
		info.ID, info.Embedding = "", ""
		assert.Equal(t, model.Info{Name: "toy", Kind: "vllm", Context: 511}, info)
	}
}

func TestNotReadySaysWhyAndRecovers(t *testing.T) {
	t.Parallel()
	flat := func(items []object) []object {
		values := items[0]["logprobs"].(object)["token_logprobs"].([]any)
		for i := range values {
			values[i] = -1
		}
		return items
	}
	for says, spoil := range map[string]func(*fake){
		"start the server":   func(f *fake) { f.onAll("/", reset) },
		"still loading":      func(f *fake) { f.onAll("/", status(503)) },
		"--model-key":        func(f *fake) { f.onAll("/v1", status(401)) },
		"no prompt logprobs": func(f *fake) { f.onAll(completions, text(`{"choices":[{"text":"x"}]}`)) },
		"the same logprob":   func(f *fake) { f.set(func(s *fakeState) { s.spoil, s.probesToo = flat, true }) },
		"made up": func(f *fake) {
			var calls atomic.Int32
			wander := func(items []object) []object {
				items[0]["logprobs"].(object)["token_logprobs"].([]any)[1] = -100 * (calls.Add(1) % 2)
				return items
			}
			f.set(func(s *fakeState) { s.spoil, s.probesToo = wander, true })
		},
		"lists no model": func(f *fake) { f.on("/v1/models", text(`{"data":[]}`)) },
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
			_, err = src.Logprobs(t.Context(), sequences(1, 3))
			require.ErrorIs(t, err, model.ErrNotReady)

			f.heal()
			assert.Eventually(t, func() bool { return src.Info().ID != "" }, 20*time.Second, 20*time.Millisecond, "with nobody asking")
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

func TestOneTenantsFailuresOpenOnlyItsOwnBreaker(t *testing.T) {
	t.Parallel()
	f, src := ready(t, remote.Options{})
	unlucky := turns.For(t.Context(), turns.Party{Tenant: "unlucky"})
	f.on(completions, status(500))
	for i := range 5 {
		_, err := src.Tokenize(unlucky, []string{strings.Repeat("x", i+1)})
		require.NoError(t, err)
		_, err = src.Logprobs(unlucky, sequences(1, 3))
		require.ErrorIs(t, err, model.ErrUpstream)
	}
	_, err := src.Logprobs(unlucky, sequences(1, 3))
	require.ErrorIs(t, err, model.ErrNotReady)
	assert.Equal(t, 5, f.count(completions))

	f.heal()
	_, err = src.Check(t.Context())
	require.NoError(t, err)
	_, err = src.Logprobs(t.Context(), sequences(1, 3))
	require.NoError(t, err)
	require.Eventually(t, func() bool {
		_, err := src.Logprobs(unlucky, sequences(1, 3))
		return err == nil
	}, 20*time.Second, 50*time.Millisecond)
}

func TestASickServerIsNoticedAndSoIsItsRecovery(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		path  string
		fault http.HandlerFunc
		says  string
	}{
		"completions hang": {completions, hang, "stopped answering"},
		"everything hangs": {"/", hang, "answer"},
		"completions fail": {completions, status(500), "500"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			reg := prometheus.NewPedanticRegistry()
			up := func(value string) bool {
				return nil == testutil.GatherAndCompare(reg, strings.NewReader(`
# HELP exemplar_model_server_up 1 while the model server passes its probes.
# TYPE exemplar_model_server_up gauge
exemplar_model_server_up `+value+"\n"), "exemplar_model_server_up")
			}
			// The time-out is so long that only probes can end the wait.
			f, src := ready(t, remote.Options{Registerer: reg, Timeout: time.Hour, Patience: time.Second})
			before := src.Info()
			known, err := src.Tokenize(t.Context(), []string{"known"})
			require.NoError(t, err)

			f.onAll(c.path, c.fault)
			_, err = src.Logprobs(t.Context(), sequences(1, 3))
			require.ErrorContains(t, err, c.says, "a call in flight ends too")
			require.Eventually(t, func() bool { return up("0") }, 20*time.Second, 20*time.Millisecond)
			_, err = src.Logprobs(t.Context(), sequences(1, 3))
			require.ErrorIs(t, err, model.ErrNotReady)
			_, err = src.Check(t.Context())
			require.ErrorIs(t, err, model.ErrNotReady)
			again, err := src.Tokenize(t.Context(), []string{"known"})
			require.NoError(t, err)
			assert.Equal(t, known, again)

			f.heal() // what hung stays hung
			assert.Equal(t, before, eventuallyReady(t, src))
			assert.Eventually(t, func() bool { return up("1") }, 20*time.Second, 20*time.Millisecond)
		})
	}
}

func TestSlowWorkOutlastsASuspectedHang(t *testing.T) {
	t.Parallel()
	f, src := ready(t, remote.Options{Patience: 300 * time.Millisecond})
	// The server takes one request at a time, and 10 ms for each token of real work.
	var engine sync.Mutex
	f.set(func(s *fakeState) {
		s.probesToo = true
		s.intercept = func(_ http.ResponseWriter, r *http.Request) bool {
			if body := readBody(r); r.URL.Path == completions {
				engine.Lock()
				defer engine.Unlock()
				if !isProbe(body) {
					time.Sleep(time.Duration(len(prompts(body)[0])) * 10 * time.Millisecond)
				}
			}
			return false
		}
	})
	_, err := src.Logprobs(t.Context(), sequences(1, 20))
	require.NoError(t, err)
	eventuallyReady(t, src)
	long := sequences(1, 500)
	got, err := src.Logprobs(t.Context(), long)
	require.NoError(t, err)
	requireToyScores(t, long, got)
}

func TestCallsThatHungDoNotOutlastTheServersRecovery(t *testing.T) {
	t.Parallel()
	f := newFake(t)
	// A slow probe makes the first work seem likely to take many minutes.
	f.set(func(s *fakeState) {
		s.probesToo = true
		s.intercept = func(_ http.ResponseWriter, r *http.Request) bool {
			if r.URL.Path == completions {
				time.Sleep(time.Second)
			}
			return false
		}
	})
	src := open(t, remote.Options{URL: f.url, Timeout: time.Hour, Patience: 2 * time.Second})
	eventuallyReady(t, src)
	f.onAll(completions, hang)
	ended := make(chan error)
	go func() {
		_, err := src.Logprobs(t.Context(), sequences(8, 500))
		ended <- err
	}()
	require.Eventually(t, func() bool {
		_, err := src.Check(t.Context())
		return err != nil
	}, time.Minute, 20*time.Millisecond)
	f.heal()
	select {
	case err := <-ended:
		require.ErrorContains(t, err, "stopped answering")
	case <-time.After(time.Minute):
		require.Fail(t, "it still waits")
	}
}

func TestCountingGivesTheModelNoWork(t *testing.T) {
	t.Parallel()
	f := newFake(t)
	var requests, work atomic.Int32
	src := open(t, remote.Options{URL: serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		if r.URL.Path != "/tokenize" && r.URL.Path != "/v1/models" {
			work.Add(1)
		}
		f.ServeHTTP(w, r)
	}))})
	time.Sleep(50 * time.Millisecond)
	assert.Zero(t, requests.Load())
	_, err := src.Tokenize(t.Context(), []string{"f(1) == 2"})
	require.NoError(t, err)
	time.Sleep(50 * time.Millisecond)
	assert.Zero(t, work.Load())
}

func TestEmbeddingServerIsOptionalAndMayComeLate(t *testing.T) {
	t.Parallel()
	embedder := newFake(t)
	embedder.set(func(s *fakeState) { s.names = []string{"unrelated"} })
	_, src := ready(t, remote.Options{EmbeddingURL: embedder.url})
	assert.Empty(t, src.Info().Embedding)
	_, err := src.Embed(t.Context(), [][]model.Token{{1}})
	require.ErrorContains(t, err, "holds unrelated")

	embedder.set(func(s *fakeState) { s.names = []string{"toy"} })
	require.Eventually(t, func() bool { return src.Info().Embedding != "" }, 20*time.Second, 20*time.Millisecond)

	embedder.onAll("/", status(500))
	_, err = src.Embed(t.Context(), [][]model.Token{{1}})
	require.ErrorContains(t, err, "500")
	require.Eventually(t, func() bool { return src.EmbeddingFault() != nil }, 20*time.Second, 20*time.Millisecond)
	_, err = src.Logprobs(t.Context(), sequences(1, 3))
	assert.NoError(t, err)
}

func TestEmbeddingsAreFoundAfterAFaultAtTheStart(t *testing.T) {
	t.Parallel()
	f := newFake(t)
	f.onAll("/v1/embeddings", status(500))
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
