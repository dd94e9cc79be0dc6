package remote_test

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"exemplar/internal/model"
	"exemplar/internal/model/modeltest"
	"exemplar/internal/model/remote"
)

// embedderPath is where a test's one address serves a second, embedding server.
const embedderPath = "/embedder"

// target is a real server, live or on tape.
type target struct {
	server http.Handler
	// split means that embedderPath leads to another server.
	split bool
	want  []modeltest.Expected
	// tiny is the model of testdata/tiny_llama.py, and not SmolLM2.
	tiny bool
}

func open(t testing.TB, opts remote.Options) *remote.Source {
	t.Helper()
	src, err := remote.Open(opts)
	require.NoError(t, err)
	t.Cleanup(src.Close)
	return src
}

func serve(t testing.TB, h http.Handler) string {
	t.Helper()
	server := httptest.NewServer(h)
	t.Cleanup(server.Close)
	return server.URL
}

func readExpected(t testing.TB, path string) (want []modeltest.Expected) {
	t.Helper()
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(data, &want))
	return want
}

// plain is a gateway that forbids all that a server has beyond OpenAI's completions.
func plain(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/v1/completions":
			next.ServeHTTP(w, r)
		case "/v1/models":
			reply := httptest.NewRecorder()
			next.ServeHTTP(reply, r)
			_, _ = w.Write(bytes.ReplaceAll(reply.Body.Bytes(), []byte(`"vllm"`), []byte(`"other"`)))
		default:
			w.WriteHeader(http.StatusForbidden)
		}
	})
}

// suite runs the contract over every way that the source can use the target.
func suite(t *testing.T, tg target) {
	options := func(t *testing.T, h http.Handler, tokenizer string) remote.Options {
		opts := remote.Options{URL: serve(t, h), Tokenizer: tokenizer}
		if tg.split {
			opts.EmbeddingURL = opts.URL + embedderPath + "/v1"
		}
		return opts
	}

	src := open(t, options(t, tg.server, remote.ServerTokenizer))
	t.Run("server's tokenizer", func(t *testing.T) { modeltest.Contract(t, src, tg.want) })
	if tg.tiny && src.Info().Embedding != "" {
		t.Run("embeddings are the last layer's, unscaled", func(t *testing.T) {
			got, err := src.Embed(t.Context(), [][]model.Token{tg.want[0].Tokens, tg.want[1].Tokens})
			require.NoError(t, err)
			for i := range got {
				assert.Less(t, modeltest.Distance(tg.want[i].State, got[i]), 0.03)
			}
		})
	}
	if src.Info().Kind != "vllm" {
		return
	}

	t.Run("plain echo server", func(t *testing.T) {
		src := open(t, options(t, plain(tg.server), ""))
		if !tg.tiny {
			modeltest.Contract(t, src, tg.want)
			return
		}
		_, err := src.Check(t.Context())
		require.ErrorContains(t, err, "set --tokenizer", "the built-in tokenizer is not this model's")
	})
}

// readBody reads a request's body and puts it back.
func readBody(r *http.Request) []byte {
	body, _ := io.ReadAll(r.Body)
	r.Body = io.NopCloser(bytes.NewReader(body))
	return body
}
