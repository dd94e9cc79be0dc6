//go:build live

package remote_test

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"exemplar/internal/model"
	"exemplar/internal/model/modeltest"
	"exemplar/internal/model/remote"
)

// The live tests take these from the environment.
const (
	// envURL holds SmolLM2-135M-Instruct, unless envExpected is set.
	envURL          = "LIVE_MODEL_URL"
	envEmbeddingURL = "LIVE_EMBEDDING_URL"
	// envExpected is the expected.json of testdata/tiny_llama.py.
	envExpected = "LIVE_EXPECTED"
	// envRecord names the tape to write.
	envRecord = "LIVE_RECORD"
)

func liveURL(t testing.TB) string {
	t.Helper()
	require.NotEmpty(t, os.Getenv(envURL), "set %s to a model server's address", envURL)
	return strings.TrimSuffix(os.Getenv(envURL), "/v1")
}

func proxyTo(t testing.TB, address string) http.Handler {
	t.Helper()
	u, err := url.Parse(strings.TrimSuffix(address, "/v1"))
	require.NoError(t, err)
	proxy := httputil.NewSingleHostReverseProxy(u)
	proxy.Transport = &http.Transport{DisableKeepAlives: true}
	return proxy
}

func TestLiveServerKeepsTheContract(t *testing.T) {
	mux := http.NewServeMux()
	mux.Handle("/", proxyTo(t, liveURL(t)))
	tg := target{server: mux, want: modeltest.Prompts(t)}
	if address := os.Getenv(envEmbeddingURL); address != "" {
		tg.split = true
		mux.Handle(embedderPath+"/", http.StripPrefix(embedderPath, proxyTo(t, address)))
	}
	if path := os.Getenv(envExpected); path != "" {
		tg.tiny, tg.want = true, readExpected(t, path)
	}
	if name := os.Getenv(envRecord); name != "" {
		tg.server = record(t, name, mux, tg.want)
	}
	suite(t, tg)

	// The tape also needs what is asked with a local tokenizer.
	src := open(t, remote.Options{URL: serve(t, tg.server)})
	_, err := src.Check(t.Context())
	require.NoError(t, err)
	got, err := src.Tokenize(t.Context(), []string{tg.want[0].Prompt})
	require.NoError(t, err)
	assert.Equal(t, tg.want[0].Tokens, got[0])
}

// These are too large for a tape.
func TestLiveLimits(t *testing.T) {
	src := open(t, remote.Options{URL: liveURL(t), Tokenizer: remote.ServerTokenizer, Timeout: 5 * time.Minute})
	info, err := src.Check(t.Context())
	require.NoError(t, err)

	t.Run("a sequence may fill the context", func(t *testing.T) {
		tokens, err := src.Tokenize(t.Context(), []string{strings.Repeat("x = 1\n", info.Context)})
		require.NoError(t, err)
		got, err := src.Logprobs(t.Context(), []model.Sequence{{Tokens: tokens[0][:info.Context], From: info.Context - 2}})
		require.NoError(t, err)
		assert.Len(t, got[0], 2)
	})
	t.Run("joined texts get the tokens that they have alone", func(t *testing.T) {
		var texts []string
		edges := []string{"", " ", "  ", "\n", "\t", "a", "1", "é", "\x00", "▁", "<s>", "</s>", "<|endoftext|>"}
		for _, start := range edges {
			for _, end := range edges {
				texts = append(texts, start+"f(x)"+end)
			}
		}
		together, err := src.Tokenize(t.Context(), texts)
		require.NoError(t, err)
		fresh := open(t, remote.Options{URL: liveURL(t), Tokenizer: remote.ServerTokenizer})
		for i, text := range texts {
			alone, err := fresh.Tokenize(t.Context(), []string{text})
			require.NoError(t, err)
			assert.Equal(t, alone[0], together[i], "%q", text)
		}
	})
	t.Run("tokens stay the same after another client asks to fill in", func(t *testing.T) {
		texts := []string{"g(1)", "g(2)", "g(3)"}
		before, err := open(t, remote.Options{URL: liveURL(t), Tokenizer: remote.ServerTokenizer}).Tokenize(t.Context(), texts)
		require.NoError(t, err)
		resp, err := http.Post(liveURL(t)+"/tokenize", "application/json", strings.NewReader(`{"prompt": "a<FILL_ME>b"}`))
		require.NoError(t, err)
		resp.Body.Close()
		after, err := src.Tokenize(t.Context(), texts)
		require.NoError(t, err)
		assert.Equal(t, before, after)
	})
	if path := os.Getenv(envExpected); path != "" && info.Kind == "vllm" {
		t.Run("the model's own tokenizer counts with no /tokenize", func(t *testing.T) {
			gateway := serve(t, plain(proxyTo(t, liveURL(t))))
			modeltest.Contract(t, open(t, remote.Options{URL: gateway, Tokenizer: filepath.Dir(path)}), readExpected(t, path))
		})
	}
	t.Run("the weights keep their id under load and in another process", func(t *testing.T) {
		opts := remote.Options{URL: liveURL(t), ProbeDir: t.TempDir()}
		first := open(t, opts)
		before, err := first.Check(t.Context())
		require.NoError(t, err)
		tokens, err := first.Tokenize(t.Context(), []string{strings.Repeat("x = 1\n", 8), "print(sorted(items))"})
		require.NoError(t, err)
		work := []model.Sequence{{Tokens: tokens[0], From: 1}, {Tokens: tokens[1], From: 1}}
		for start := time.Now(); time.Since(start) < 10*time.Second; {
			var load sync.WaitGroup
			load.Go(func() {
				_, err := first.Logprobs(t.Context(), work)
				assert.NoError(t, err)
			})
			next := open(t, opts)
			after, err := next.Check(t.Context())
			next.Close()
			load.Wait()
			require.NoError(t, err)
			require.Equal(t, before, after)
			require.Equal(t, before, first.Info())
		}
	})
	t.Run("control characters and split characters leave the server running", func(t *testing.T) {
		tokens, err := src.Tokenize(t.Context(), []string{"f('\x00\x01\x1b\x7f\ufffd\u200b\ufeff🚀\x00')"})
		require.NoError(t, err)
		got, err := src.Logprobs(t.Context(), []model.Sequence{{Tokens: tokens[0], From: 1}})
		require.NoError(t, err)
		assert.Negative(t, slices.Max(got[0]))
	})
}

// record writes what next answers to a tape, when the test has passed.
func record(t *testing.T, name string, next http.Handler, want []modeltest.Expected) http.Handler {
	wanted := map[float64]bool{}
	for _, e := range want {
		for _, id := range e.Tokens {
			wanted[float64(id)] = true
		}
	}
	var mu sync.Mutex
	tape := map[string]exchange{}
	t.Cleanup(func() {
		var out bytes.Buffer
		encoder := json.NewEncoder(&out)
		encoder.SetEscapeHTML(false)
		for _, key := range slices.Sorted(maps.Keys(tape)) {
			require.NoError(t, encoder.Encode(tape[key]))
		}
		if !t.Failed() {
			require.NoError(t, os.WriteFile(tapePath(name), out.Bytes(), 0o644))
		}
	})
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		e, reply := exchange{Request: requestKey(r)}, httptest.NewRecorder()
		r.Header.Del("Accept-Encoding")
		next.ServeHTTP(reply, r)
		w.WriteHeader(reply.Code)
		_, _ = w.Write(reply.Body.Bytes())

		var value any
		if e.Status = reply.Code; json.Unmarshal(reply.Body.Bytes(), &value) == nil {
			e.JSON, _ = json.Marshal(prune(value, wanted))
		}
		mu.Lock()
		defer mu.Unlock()
		if r.Context().Err() == nil {
			tape[e.Request] = e
		}
	})
}

// prune drops what is bulky and never read, and the recording machine's paths.
func prune(value any, wanted map[float64]bool) any {
	switch v := value.(type) {
	case map[string]any:
		for _, key := range strings.Fields("prompt_logprobs text_offset timings usage permission models bytes token default_generation_settings chat_template model_path root") {
			delete(v, key)
		}
		if top, ok := v["top_logprobs"].([]any); ok {
			v["top_logprobs"] = slices.DeleteFunc(top, func(entry any) bool {
				fields, _ := entry.(map[string]any)
				id, _ := cmp.Or[any](fields["id"], -1.0).(float64)
				return len(top) > 1 && !wanted[id]
			})
		}
		for key := range v {
			v[key] = prune(v[key], wanted)
		}
	case []any:
		for i := range v {
			v[i] = prune(v[i], wanted)
		}
	case float64:
		if v != float64(int64(v)) {
			return float32(v)
		}
	}
	return value
}
