package e2e_test

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"exemplar/api"
	"exemplar/internal/model"
	"exemplar/internal/model/embedded"
	"exemplar/internal/store/storetest"
)

// modelServer serves the embedded model by vLLM's routes.
func modelServer(t *testing.T) http.Handler {
	type object = map[string]any
	scorer, err := embedded.Open(t.Context(), "", nil)
	require.NoError(t, err)
	require.NoError(t, scorer.Warm(t.Context()))
	mux := http.NewServeMux()
	mux.HandleFunc("/v1/models", func(w http.ResponseWriter, _ *http.Request) {
		_ = json.NewEncoder(w).Encode(object{"data": []object{{"id": "smol", "owned_by": "vllm", "max_model_len": 2048}}})
	})
	mux.HandleFunc("/tokenize", func(w http.ResponseWriter, r *http.Request) {
		var req struct{ Prompt string }
		_ = json.NewDecoder(r.Body).Decode(&req)
		if tokens, err := scorer.Tokenize(r.Context(), []string{req.Prompt}); err == nil {
			_ = json.NewEncoder(w).Encode(object{"tokens": tokens[0]})
		}
	})
	mux.HandleFunc("/v1/completions", func(w http.ResponseWriter, r *http.Request) {
		var req struct{ Prompt [][]model.Token }
		_ = json.NewDecoder(r.Body).Decode(&req)
		var choices []object
		for i, tokens := range req.Prompt {
			logprobs, err := scorer.Logprobs(r.Context(), []model.Sequence{{Tokens: tokens, From: 1}})
			if err != nil {
				return
			}
			withEnds := append(append([]float32{0}, logprobs[0]...), -1)
			choices = append(choices, object{"index": i, "logprobs": object{"token_logprobs": withEnds}})
		}
		_ = json.NewEncoder(w).Encode(object{"choices": choices})
	})
	mux.HandleFunc("/v1/embeddings", func(w http.ResponseWriter, r *http.Request) {
		var req struct{ Input [][]model.Token }
		_ = json.NewDecoder(r.Body).Decode(&req)
		vectors, _ := scorer.Embed(r.Context(), req.Input) // the service refuses a short list
		var data []object
		for i, vector := range vectors {
			data = append(data, object{"index": i, "embedding": vector})
		}
		_ = json.NewEncoder(w).Encode(object{"data": data})
	})
	return mux
}

// needingTheModel is a request that is too large to be shown whole.
func needingTheModel(n int) api.RankRequest {
	req := adding(n, 30, "hybrid")
	req.MaxExamples = new(4)
	return req
}

func TestAHungModelServerIsNoticedAndSoIsItsRecovery(t *testing.T) {
	t.Parallel()
	link := newModelLink(t, modelServer(t))
	s := serve(t, t.TempDir(), "--database-url", storetest.URL(t), "--model-url", link.url, "--model-timeout", "1h")
	s.rank(t, encode(adding(1, 3, "free")))

	link.hang("/v1/completions")
	assert.False(t, s.rank(t, encode(needingTheModel(2))).Complete)
	waited := s.post("/rank", encode(adding(3, 3, "free")))
	assert.Equal(t, http.StatusServiceUnavailable, waited.status, "a request in flight stops waiting too")
	assert.Contains(t, waited.body, "stopped answering")
	s.await(t, "it says so", func() bool { return strings.Contains(s.get("/readyz").body, "stopped answering") })
	assert.Zero(t, s.metric("exemplar_model_up"))
	assert.Positive(t, s.metric(`exemplar_model_server_errors_total{kind="timeout"}`))
	assert.EqualValues(t, "model_unavailable", s.rank(t, encode(needingTheModel(4))).Degraded)
	assert.True(t, s.rank(t, encode(adding(5, 3, "coverage"))).Complete)

	link.restore()
	s.ready(t).rank(t, encode(adding(6, 3, "free")))
}

func TestRankersThatNeedNoModelDoNotWaitForItsDownload(t *testing.T) {
	t.Parallel()
	var asked atomic.Int32
	hub := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		asked.Add(1)
		<-r.Context().Done()
	}))
	t.Cleanup(hub.Close)
	cache := t.TempDir()
	env := []string{"HF_ENDPOINT=" + hub.URL, "HF_HUB_OFFLINE=0", "HF_HUB_DOWNLOAD_TIMEOUT=3600", "HOME=" + cache, "XDG_CACHE_HOME=" + cache}
	s := listening(t, spawn(t, env, serveCommand(t.TempDir(), "--database-url", storetest.URL(t))...))
	s.await(t, "it serves", func() bool { return strings.Contains(s.log(), `"serving"`) && asked.Load() > 0 })

	assert.True(t, s.rank(t, encode(adding(1, 3, "coverage"))).Complete)
	assert.Equal(t, http.StatusServiceUnavailable, s.post("/rank", encode(adding(1, 3, "free"))).status)
	assert.Contains(t, s.get("/readyz").body, "load")
}
