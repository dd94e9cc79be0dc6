package remote_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"exemplar/internal/model"
	"exemplar/internal/model/remote"
)

// wordServer has no /tokenize, reads only text, and cuts it after each space.
func wordServer(w http.ResponseWriter, r *http.Request) {
	var req struct{ Prompt []string }
	switch {
	case r.URL.Path == "/v1/models":
		text(`{"data":[{"id":"words","context_length":100}]}`)(w, r)
	case r.URL.Path != completions:
		http.NotFound(w, r)
	case json.Unmarshal(readBody(r), &req) != nil:
		http.Error(w, "prompt must be text", http.StatusBadRequest)
	default:
		var choices []object
		for i, prompt := range req.Prompt {
			words, values := append(strings.SplitAfter(prompt, " "), "generated"), []any{nil}
			if len(words) > 100 {
				http.Error(w, "This model's maximum context length is 100 tokens", http.StatusBadRequest)
				return
			}
			for _, word := range words[1:] {
				values = append(values, -len(word))
			}
			choices = append(choices, object{"index": i, "logprobs": object{"tokens": words, "token_logprobs": values}})
		}
		_ = json.NewEncoder(w).Encode(object{"choices": choices})
	}
}

func TestAServerThatTakesOnlyTextStillScores(t *testing.T) {
	t.Parallel()
	// The tokenizer is not this model's, and must not be trusted.
	src := open(t, remote.Options{URL: serve(t, http.HandlerFunc(wordServer)), Tokenizer: smolTokenizer(t)})
	tokens, err := src.Tokenize(t.Context(), []string{"a bb cccc", strings.Repeat("x ", 200), "", strings.Repeat("y", 300)})
	require.NoError(t, err)
	assert.Greater(t, len(tokens[1]), src.Info().Context, "only this one is too long")
	assert.Empty(t, tokens[2])
	assert.Len(t, tokens[3], 1)

	got, err := src.Logprobs(t.Context(), []model.Sequence{{Tokens: tokens[0], From: 1}})
	require.NoError(t, err)
	assert.Equal(t, [][]float32{{-3, -4}}, got)
}

func TestLlamaCppMustReturnEveryForcedToken(t *testing.T) {
	t.Parallel()
	tape := replay(t, "llamacpp-tiny")
	var reply atomic.Pointer[string]
	src := open(t, remote.Options{Tokenizer: remote.ServerTokenizer, URL: serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if body := reply.Load(); body != nil && r.URL.Path == completions {
			text(`{"choices":[{"logprobs":`+*body+`}]}`)(w, r)
			return
		}
		tape.ServeHTTP(w, r)
	}))})
	// This is the probe, so the tape holds its tokens.
	tokens, err := src.Tokenize(t.Context(), []string{"def add(a, b):\n    return add(b, a)\n"})
	require.NoError(t, err)
	seqs := []model.Sequence{{Tokens: tokens[0][:2], From: 1}}
	one := func(id model.Token, logprob string) string {
		return fmt.Sprintf(`{"content":[{"id":%d,"logprob":%s}]}`, id, logprob)
	}

	for _, body := range []string{"null", `{"content":[]}`, one(tokens[0][1]+1, "-1"), one(tokens[0][1], "null"), one(tokens[0][1], "3")} {
		reply.Store(&body)
		_, err := src.Logprobs(t.Context(), seqs)
		require.ErrorIs(t, err, model.ErrUpstream, body)
	}
	reply.Store(new(one(tokens[0][1], "-1.5")))
	got, err := src.Logprobs(t.Context(), seqs)
	require.NoError(t, err)
	assert.Equal(t, [][]float32{{-1.5}}, got)
}
