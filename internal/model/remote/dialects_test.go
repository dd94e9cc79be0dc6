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

// characters is a tokenizer whose tokens are bytes, and which shows them as
// decoded text or not at all. A part of a character decodes as U+FFFD.
func characters(next http.Handler, withNames bool) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var req struct {
			Prompt string
			Tokens []byte
		}
		_ = json.Unmarshal(readBody(r), &req)
		switch r.URL.Path {
		case "/tokenize":
			ids, names := []int{}, []string{}
			for _, b := range []byte(req.Prompt) {
				ids, names = append(ids, int(b)), append(names, string([]byte{b}))
			}
			if !withNames {
				names = nil
			}
			_ = json.NewEncoder(w).Encode(object{"tokens": ids, "token_strs": names})
		case "/detokenize":
			_ = json.NewEncoder(w).Encode(object{"text": string(req.Tokens)})
		default:
			next.ServeHTTP(w, r)
		}
	})
}

func TestTokensAreSpeltWhereTheirNamesAreLossyOrMissing(t *testing.T) {
	t.Parallel()
	for name, withNames := range map[string]bool{"Tekken": true, "SGLang": false} {
		src := open(t, remote.Options{URL: serve(t, characters(newFake(t), withNames))})
		eventuallyReady(t, src)
		const text = "f('é', '漢字') == 🚀"
		tokens, err := src.Tokenize(t.Context(), []string{text})
		require.NoError(t, err, name)
		pieces, err := src.Spell(t.Context(), tokens[0])
		require.NoError(t, err, name)
		assert.Equal(t, text, strings.Join(pieces, ""), name)
	}
}

func TestContextCanBeGiven(t *testing.T) {
	t.Parallel()
	_, src := ready(t, remote.Options{Context: 100})
	assert.Equal(t, 99, src.Info().Context)
}

func TestAServedNameIsNeverLookedUp(t *testing.T) {
	hub, f := newFake(t), newFake(t)
	hub.onAll("/", func(http.ResponseWriter, *http.Request) { t.Error("the hub was asked") })
	t.Setenv("HF_ENDPOINT", hub.url)
	f.on("/v1/models", text(`{"data":[{"id":"acme/alias","root":"acme/private","owned_by":"vllm"}]}`))
	assert.Equal(t, "acme/alias", eventuallyReady(t, open(t, remote.Options{URL: f.url})).Name)
}

func TestLlamaCppAsARouter(t *testing.T) {
	t.Parallel()
	tape := replay(t, "llamacpp-tiny")
	const name = "HuggingFaceTB/SmolLM2-135M-Instruct"
	router := func(w http.ResponseWriter, r *http.Request) {
		var req struct{ Model string }
		_ = json.Unmarshal(readBody(r), &req)
		switch {
		case r.URL.Path == "/v1/models":
			text(`{"data":[{"id":"other"},{"id":"`+name+`","owned_by":"llamacpp","status":{"value":"loaded"}}]}`)(w, r)
		case req.Model != name && r.URL.Query().Get("model") != name:
			http.Error(w, "model name is missing from the request", http.StatusBadRequest)
		case r.URL.Path == "/props":
			text(`{"total_slots":2,"default_generation_settings":{"n_ctx":300}}`)(w, r)
		default:
			tape.ServeHTTP(w, r)
		}
	}
	info, err := open(t, remote.Options{URL: serve(t, http.HandlerFunc(router)), Model: name}).Check(t.Context())
	require.NoError(t, err)
	assert.Equal(t, "llamacpp", info.Kind)
	assert.Equal(t, 299, info.Context)
}

func TestLlamaCppMustReturnEveryForcedToken(t *testing.T) {
	t.Parallel()
	tape := replay(t, "llamacpp-tiny")
	var reply atomic.Pointer[string]
	src := open(t, remote.Options{Tokenizer: remote.ServerTokenizer, URL: serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if body := reply.Load(); body != nil && strings.Contains(string(readBody(r)), `"max_tokens":1,`) {
			text(`{"choices":[{"logprobs":`+*body+`}]}`)(w, r)
			return
		}
		tape.ServeHTTP(w, r)
	}))})
	eventuallyReady(t, src)
	// This is the probe, so the tape holds its tokens.
	tokens, err := src.Tokenize(t.Context(), []string{probeText})
	require.NoError(t, err)
	seqs := []model.Sequence{{Tokens: tokens[0][:2], From: 1}}
	one := func(id model.Token, logprob string) string {
		return fmt.Sprintf(`{"content":[{"id":%d,"logprob":%s}]}`, id, logprob)
	}

	for _, body := range []string{"null", `{"content":[]}`, one(tokens[0][1]+1, "-1"), one(tokens[0][1], "null"), one(tokens[0][1], "3"), one(tokens[0][1], `0,"top_logprobs":[]`)} {
		reply.Store(&body)
		_, err := src.Logprobs(t.Context(), seqs)
		require.ErrorIs(t, err, model.ErrUpstream, body)
	}
	reply.Store(new(one(tokens[0][1], "-1.5")))
	got, err := src.Logprobs(t.Context(), seqs)
	require.NoError(t, err)
	assert.Equal(t, [][]float32{{-1.5}}, got)
}
