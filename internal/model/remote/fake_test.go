package remote_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"exemplar/internal/model"
	"exemplar/internal/model/remote"
)

type object = map[string]any

const probeText = "def add(a, b):\n    return add(b, a)\n"

// fake is a vLLM for injecting faults. Its tokens are bytes, and </s>. Probes
// come at any time, so it counts none, and spoils them only if told to.
type fake struct {
	url string

	mu    sync.Mutex
	state fakeState
	calls map[string]int
}

type fakeState struct {
	names []string
	// weights shifts every logprob and embedding, and noise shifts each reply anew.
	weights, noise float64
	probesToo      bool
	// intercept answers a request in the fake's place by returning true.
	intercept func(http.ResponseWriter, *http.Request) bool
	// spoil changes a good list of choices or embeddings.
	spoil func([]object) []object
}

func newFake(t *testing.T) *fake {
	f := &fake{state: fakeState{names: []string{"toy"}}, calls: map[string]int{}}
	f.url = serve(t, f)
	return f
}

// ready returns a fake, and a source that has verified it.
func ready(t *testing.T, opts remote.Options) (*fake, *remote.Source) {
	t.Helper()
	f := newFake(t)
	opts.URL = f.url
	src := open(t, opts)
	_, err := src.Check(t.Context())
	require.NoError(t, err)
	return f, src
}

func (f *fake) set(change func(*fakeState)) {
	f.mu.Lock()
	defer f.mu.Unlock()
	change(&f.state)
	clear(f.calls)
}

// on answers a route with h, and restarts the count of calls.
func (f *fake) on(path string, h http.HandlerFunc) { f.intercept(path, false, h) }

// onAll is like on, for probes too.
func (f *fake) onAll(path string, h http.HandlerFunc) { f.intercept(path, true, h) }

func (f *fake) intercept(path string, probesToo bool, h http.HandlerFunc) {
	f.set(func(s *fakeState) {
		s.probesToo = probesToo
		s.intercept = func(w http.ResponseWriter, r *http.Request) bool {
			if !strings.HasPrefix(r.URL.Path, path) {
				return false
			}
			h(w, r)
			return true
		}
	})
}

func (f *fake) heal() { f.set(func(s *fakeState) { s.intercept, s.spoil = nil, nil }) }

func (f *fake) count(path string) int {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.calls[path]
}

func toyLogprob(previous, token model.Token) float64 { return -float64((previous*7+token)%13) / 4 }

func (f *fake) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body := readBody(r)
	f.mu.Lock()
	s := f.state
	if !isProbe(body) {
		f.calls[r.URL.Path]++
	} else if !s.probesToo {
		s.intercept, s.spoil = nil, nil
	}
	f.mu.Unlock()
	s.weights += s.noise * rand.Float64()
	if s.intercept != nil && s.intercept(w, r) {
		return
	}
	var req struct {
		Prompt json.RawMessage
		Input  [][]model.Token
		Tokens []byte
	}
	_ = json.Unmarshal(body, &req)
	reply := func(key string, items []object) {
		if s.spoil != nil {
			items = s.spoil(items)
		}
		_ = json.NewEncoder(w).Encode(object{key: items})
	}

	var items []object
	switch r.URL.Path {
	case "/v1/models":
		for _, name := range s.names {
			items = append(items, object{"id": name, "owned_by": "vllm", "max_model_len": 512, "created": time.Now().UnixNano()})
		}
		_ = json.NewEncoder(w).Encode(object{"data": items})
	case "/tokenize":
		var text string
		_ = json.Unmarshal(req.Prompt, &text)
		ids, names := []int{}, []string{}
		for text != "" {
			id, name, size := int(text[0]), string(rune(text[0])), 1
			if strings.HasPrefix(text, "</s>") {
				id, name, size = 256, "</s>", 4
			}
			ids, names, text = append(ids, id), append(names, name), text[size:]
		}
		_ = json.NewEncoder(w).Encode(object{"tokens": ids, "token_strs": names})
	case "/detokenize":
		_ = json.NewEncoder(w).Encode(object{"prompt": string(req.Tokens)})
	case "/v1/completions":
		for i, prompt := range prompts(body) {
			values := []any{nil}
			for j := 1; j < len(prompt); j++ {
				values = append(values, toyLogprob(prompt[j-1], prompt[j])-s.weights)
			}
			items = append(items, object{"index": i, "logprobs": object{"token_logprobs": append(values, -1)}})
		}
		reply("choices", items)
	case "/v1/embeddings":
		for i, input := range req.Input {
			items = append(items, object{"index": i, "embedding": []float64{float64(len(input)), 1 + 20*s.weights}})
		}
		reply("data", items)
	}
}

func isProbe(body []byte) bool {
	var ids []int
	for _, b := range []byte(probeText) {
		ids = append(ids, int(b))
	}
	asIDs, _ := json.Marshal(ids)
	asText, _ := json.Marshal(probeText)
	return bytes.Contains(body, asIDs) || bytes.Contains(body, asText)
}

func prompts(body []byte) [][]model.Token {
	var req struct{ Prompt [][]model.Token }
	_ = json.Unmarshal(body, &req)
	return req.Prompt
}

// sequences returns n different ones of the given length.
func sequences(n, length int) []model.Sequence {
	seqs := make([]model.Sequence, n)
	for i := range seqs {
		seqs[i].From = 1
		for j := range length {
			seqs[i].Tokens = append(seqs[i].Tokens, model.Token((i+j*j)%251))
		}
	}
	return seqs
}

func requireToyScores(t require.TestingT, seqs []model.Sequence, got [][]float32) {
	require.Len(t, got, len(seqs))
	for i, seq := range seqs {
		want := []float32{}
		for j := seq.From; j < len(seq.Tokens); j++ {
			want = append(want, float32(toyLogprob(seq.Tokens[j-1], seq.Tokens[j])))
		}
		require.Equal(t, want, got[i], "sequence %d", i)
	}
}

func status(code int) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(code) }
}

func text(body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { _, _ = fmt.Fprint(w, body) }
}

func hang(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }

func reset(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }

func eventuallyReady(t *testing.T, src *remote.Source) (info model.Info) {
	t.Helper()
	require.Eventually(t, func() bool {
		var err error
		info, err = src.Check(t.Context())
		return err == nil
	}, 20*time.Second, 20*time.Millisecond)
	return info
}
