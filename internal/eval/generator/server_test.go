package generator

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// fake is a server whose probe has that logprob, and which leaves the rest to answer.
type fake struct {
	mu      sync.Mutex
	logprob float32
	refuses []string
	answer  func(w http.ResponseWriter, request map[string]any)
}

func (f *fake) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	f.mu.Lock()
	defer f.mu.Unlock()
	var request map[string]any
	if r.Method == http.MethodGet || json.UnmarshalRead(r.Body, &request) != nil {
		fmt.Fprint(w, `{"data": [{"id": "only"}]}`)
		return
	}
	for _, name := range f.refuses {
		if request[name] != nil {
			http.Error(w, "Unsupported parameter: '"+name+"'", http.StatusBadRequest)
			return
		}
	}
	if request["prompt"] == "def" || request["logprobs"] != nil {
		fmt.Fprintf(w, `{"choices": [{"logprobs": {"token_logprobs": [%v]}}]}`, f.logprob)
		return
	}
	f.answer(w, request)
}

func (f *fake) start(t *testing.T) *Server {
	server := httptest.NewServer(f)
	t.Cleanup(server.Close)
	return &Server{URL: server.URL + "/", Key: "hush", MaxTokens: 8, Parallel: 1, CacheDir: t.TempDir()}
}

func says(w io.Writer, text, finish string) {
	fmt.Fprintf(w, `{"choices": [{"text": %q, "message": {"content": %[1]q}, "finish_reason": %q}]}`, text, finish)
}

func ask(t *testing.T, s *Server) Reply {
	t.Helper()
	_, err := s.Open(t.Context())
	require.NoError(t, err)
	replies, err := s.Write(t.Context(), []Prompt{{Text: "p"}}, nil)
	require.NoError(t, err)
	return replies[0]
}

func TestGenerationIsGreedyWhateverTheModelsFilesSay(t *testing.T) {
	f := &fake{answer: func(w http.ResponseWriter, request map[string]any) {
		assert.Subset(t, request, map[string]any{"model": "only", "temperature": 0.0, "repetition_penalty": 1.0, "repeat_penalty": 1.0})
		says(w, "ok", "stop")
	}}
	assert.Equal(t, Reply{Text: "ok"}, ask(t, f.start(t)))
}

func TestAReasoningModelIsAskedWithoutWhatItRefuses(t *testing.T) {
	f := &fake{
		refuses: []string{"repetition_penalty", "repeat_penalty", "temperature", "logprobs", "max_tokens"},
		answer:  func(w http.ResponseWriter, _ map[string]any) { says(w, "<think>```\nno\n```</think>ok", "stop") },
	}
	s := f.start(t)
	s.Chat = true
	assert.Equal(t, Reply{Text: "ok"}, ask(t, s))
	name, err := s.Open(t.Context())
	require.NoError(t, err)
	assert.Contains(t, name, "sampled")
}

func TestAReplyWithoutAWholeProgramIsAFaultAndIsNotKept(t *testing.T) {
	for _, c := range []struct {
		chat         bool
		text, finish string
		want         Fault
	}{
		{true, "", "length", CutOff},
		{true, "<think>```\ndef f(): pass\n```", "length", CutOff},
		{true, "```python\ndef f():\n    ret", "length", CutOff},
		{true, "```python\ndef f(): pass\n```\nIt wor", "length", ""},
		{true, " \n", "stop", Empty},
		{false, "\n    return 1 +", "length", CutOff},
		{false, "\n    return 1\nx = f(", "length", ""},
	} {
		f := &fake{answer: func(w http.ResponseWriter, _ map[string]any) { says(w, c.text, c.finish) }}
		s := f.start(t)
		s.Chat = c.chat
		assert.Equal(t, c.want, ask(t, s).Fault, c.text)
		c.text, c.finish = "whole", "stop"
		assert.Equal(t, c.want != "", ask(t, s).Text == "whole", "only a fault is asked again")
	}
}

func TestANewCheckpointUnderAnOldNameWritesAnew(t *testing.T) {
	f := &fake{logprob: -1}
	f.answer = func(w http.ResponseWriter, _ map[string]any) { says(w, fmt.Sprint(f.logprob), "stop") }
	s := f.start(t)
	assert.Equal(t, "-1", ask(t, s).Text)
	f.logprob = -1.001
	assert.Equal(t, "-1", ask(t, s).Text)
	f.logprob = -2
	assert.Equal(t, "-2", ask(t, s).Text)
}

func TestARateLimitIsWaitedOut(t *testing.T) {
	var opens time.Time
	f := &fake{answer: func(w http.ResponseWriter, _ map[string]any) {
		if opens.IsZero() {
			opens = time.Now().Add(2 * time.Second)
			w.Header().Set("Retry-After", "2")
			w.WriteHeader(http.StatusTooManyRequests)
			return
		}
		assert.False(t, time.Now().Before(opens), "asked again too soon")
		says(w, "ok", "stop")
	}}
	assert.Equal(t, Reply{Text: "ok"}, ask(t, f.start(t)))
}

func TestRefusals(t *testing.T) {
	f := &fake{answer: func(w http.ResponseWriter, _ map[string]any) {
		http.Error(w, "This model's maximum context length is 8", http.StatusBadRequest)
	}}
	s := f.start(t)
	assert.Equal(t, TooLong, ask(t, s).Fault)

	f.answer = func(w http.ResponseWriter, _ map[string]any) { http.Error(w, "hush is wrong", http.StatusUnauthorized) }
	_, err := s.Write(t.Context(), []Prompt{{Text: "p"}}, nil)
	require.ErrorContains(t, err, "[key] is wrong")
	assert.NotContains(t, err.Error(), "hush")
}
