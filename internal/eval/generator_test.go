package eval

import (
	"io"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"exemplar/internal/prompt"
)

type scripted struct {
	status int
	body   string
}

// connected returns a generator whose server gives those replies in turn.
func connected(t *testing.T, replies ...scripted) *Generator {
	script := make(chan scripted, len(replies)+1)
	for _, r := range append([]scripted{{200, `{"choices": [{}]}`}}, replies...) {
		script <- r
	}
	close(script)
	mux := http.NewServeMux()
	mux.HandleFunc("GET /v1/models", func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, `{"data": [{"id": "only"}]}`)
	})
	mux.HandleFunc("POST /v1/completions", func(w http.ResponseWriter, r *http.Request) {
		var fields map[string]any
		assert.NoError(t, json.UnmarshalRead(r.Body, &fields))
		assert.Subset(t, fields, map[string]any{"temperature": 0.0, "model": "only"})
		if next, ok := <-script; assert.True(t, ok, "one request too many") {
			w.WriteHeader(next.status)
			_, _ = io.WriteString(w, next.body)
		}
	})
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	g := &Generator{URL: server.URL + "/", Key: "hush", MaxTokens: 8, Parallel: 1}
	_, err := g.connect(t.Context())
	require.NoError(t, err)
	return g
}

func TestGeneratorFaults(t *testing.T) {
	got, err := connected(t, scripted{503, ""}, scripted{200, `{"choices": [{"text": "ok"}]}`}).complete(t.Context(), "p")
	require.NoError(t, err)
	assert.Equal(t, reply{Text: "ok"}, got)

	got, err = connected(t, scripted{400, `{"error": {"message": "This model's maximum context length is 8"}}`}).complete(t.Context(), "p")
	require.NoError(t, err)
	assert.True(t, got.TooLong)

	_, err = connected(t, scripted{401, `{"error": {"message": "hush is wrong"}}`}).complete(t.Context(), "p")
	require.ErrorContains(t, err, "[key] is wrong")
	assert.NotContains(t, err.Error(), "hush")
}

func TestProgramOfAReply(t *testing.T) {
	spec := prompt.Spec{Description: "Do.", Signature: "def f(n):"}
	const head, whole = "def f(n):\n    \"\"\"Do.\n    \"\"\"\n", "import os\ndef f(n):\n    return n\n"
	for _, c := range []struct {
		chat       bool
		text, want string
	}{
		{false, "\n    n += 1\n# why\n    return n\nprint(f(1))", "\n    n += 1\n# why\n    return n\n"},
		{true, "Call it so:\n```\nf(1)\n```\n```python\n" + whole + "assert f(1) == 2\n```\nDone.", "\n" + whole},
		{true, "```python\n" + whole, "\n" + whole},
		{true, whole, "\n" + whole},
		{true, "```\nreturn n\n```", "    return n\n"},
	} {
		got, err := program(spec, c.text, c.chat)
		require.NoError(t, err)
		assert.Equal(t, head+c.want, got)
	}
}
