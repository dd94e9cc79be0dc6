package remote

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"maps"
	"net/http"

	openai "github.com/sashabaranov/go-openai"
)

// The routes that both kinds of server share.
const (
	modelsPath      = "/v1/models"
	completionsPath = "/v1/completions"
	embeddingsPath  = "/v1/embeddings"
	tokenizePath    = "/tokenize"
)

// relay carries one call of go-openai over the client. It adds the fields that
// go-openai cannot send (token ids, zero values, a server's extensions), and
// keeps the reply for those that it cannot read.
type relay struct {
	*client
	path  string
	extra map[string]any

	reply []byte
	err   error
}

// Do implements openai.HTTPDoer.
func (r *relay) Do(req *http.Request) (*http.Response, error) {
	var fields map[string]any
	if r.err = json.NewDecoder(req.Body).Decode(&fields); r.err != nil {
		return nil, r.err
	}
	maps.Copy(fields, r.extra)
	var body []byte
	if body, r.err = json.Marshal(fields); r.err != nil {
		return nil, r.err
	}
	if r.reply, r.err = r.send(req.Context(), r.path, body); r.err != nil {
		return nil, r.err
	}
	return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(bytes.NewReader(r.reply))}, nil
}

func (r *relay) api() *openai.Client {
	config := openai.DefaultConfig("")
	config.BaseURL, config.HTTPClient = r.root, r
	return openai.NewClientWithConfig(config)
}

// explain replaces go-openai's error, which may quote the reply.
func (r *relay) explain(err error) error {
	if err != nil && r.err == nil {
		return r.undecodable(r.path)
	}
	return r.err
}

// complete asks for a greedy completion, and returns it decoded and as it came.
func (c *client) complete(ctx context.Context, req openai.CompletionRequest, extra map[string]any) (openai.CompletionResponse, []byte, error) {
	// go-openai drops a temperature of zero, takes only text for a prompt, and
	// refuses the names of OpenAI's chat models, which any server may use.
	extra["temperature"], extra["model"] = 0, req.Model
	req.Prompt, req.Model = "", ""
	r := &relay{client: c, path: completionsPath, extra: extra}
	resp, err := r.api().CreateCompletion(ctx, req)
	return resp, r.reply, r.explain(err)
}

// byIndex puts a reply's items in the order of the n that were asked for.
func byIndex[T any](c *client, what string, items []T, n int, index func(T) int) ([]T, error) {
	if len(items) != n {
		return nil, c.nonsense("it returned %d %s for %d prompts", len(items), what, n)
	}
	ordered, seen := make([]T, n), make([]bool, n)
	for _, item := range items {
		i := index(item)
		if i < 0 || i >= n || seen[i] {
			return nil, c.nonsense("its %s cannot be matched to the prompts: an index is repeated or out of range", what)
		}
		ordered[i], seen[i] = item, true
	}
	return ordered, nil
}
