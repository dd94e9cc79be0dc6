package eval

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v7"
	"github.com/sashabaranov/go-openai"
)

const (
	// generatorTimeout allows for a long queue on a slow server.
	generatorTimeout = 10 * time.Minute
	generatorTries   = 4
	maxReplyBytes    = 4 << 20
)

// Generator is an OpenAI-compatible server that writes programs.
type Generator struct {
	// URL may lack its /v1. Model may be empty if the server has only one.
	URL, Model, Key string
	// Chat uses the chat endpoint and template, in place of plain completion.
	Chat bool
	// MaxTokens caps a reply, and Parallel the requests in flight.
	MaxTokens, Parallel int

	client *openai.Client
}

// reply is what a generator made of a prompt.
type reply struct {
	Text string
	// TooLong says that the prompt left no room in the model's context.
	TooLong bool
}

// connect returns the model's name, once the server has answered a prompt.
func (g *Generator) connect(ctx context.Context) (string, error) {
	if g.MaxTokens < 1 || g.Parallel < 1 {
		return "", errors.New("--generator-max-tokens and --generator-parallel must be at least 1")
	}
	if !strings.HasPrefix(g.URL, "http://") && !strings.HasPrefix(g.URL, "https://") {
		return "", errors.New("--generator-url must be an address such as http://127.0.0.1:8000")
	}
	if g.URL = strings.TrimRight(g.URL, "/"); !strings.Contains(g.URL, "/v1") {
		g.URL += "/v1"
	}
	config := openai.DefaultConfig(g.Key)
	config.BaseURL, config.HTTPClient = g.URL, greedy{&http.Client{
		Timeout: generatorTimeout,
		// A redirect would carry the user's code to another place.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
	g.client = openai.NewClientWithConfig(config)

	if g.Model == "" {
		list, err := g.client.ListModels(ctx)
		if err != nil {
			return "", g.explain(err)
		}
		if len(list.Models) != 1 {
			return "", fmt.Errorf("the generator has %d models; name one with --generator-model", len(list.Models))
		}
		g.Model = list.Models[0].ID
	}
	probe := *g
	probe.MaxTokens = 1
	_, err := probe.complete(ctx, "def")
	return g.Model, err
}

// tooLong matches how vLLM, llama.cpp and OpenAI refuse a prompt for its length.
var tooLong = regexp.MustCompile(`context (length|size|window)|max_model_len`)

// complete tries again while the server is out of reach or overloaded.
func (g *Generator) complete(ctx context.Context, prompt string) (reply, error) {
	return backoff.Retry(ctx, func() (reply, error) {
		text, err := g.ask(ctx, prompt)
		if err == nil {
			return reply{Text: text}, nil
		}
		switch status := statusOf(err); {
		case status == http.StatusBadRequest && tooLong.MatchString(err.Error()):
			return reply{TooLong: true}, nil
		case status == 0, status == http.StatusTooManyRequests, status >= http.StatusInternalServerError:
			return reply{}, g.explain(err)
		}
		return reply{}, backoff.Permanent(g.explain(err))
	}, backoff.WithMaxTries(generatorTries))
}

func (g *Generator) ask(ctx context.Context, prompt string) (string, error) {
	errEmpty := errors.New("its reply holds no choice")
	if g.Chat {
		resp, err := g.client.CreateChatCompletion(ctx, openai.ChatCompletionRequest{
			Model: g.Model, MaxCompletionTokens: g.MaxTokens,
			Messages: []openai.ChatCompletionMessage{{Role: openai.ChatMessageRoleUser, Content: prompt}},
		})
		if err != nil || len(resp.Choices) == 0 {
			return "", cmp.Or(err, errEmpty)
		}
		return resp.Choices[0].Message.Content, nil
	}
	resp, err := g.client.CreateCompletion(ctx, openai.CompletionRequest{
		Model: g.Model, MaxTokens: g.MaxTokens, Prompt: prompt,
		// OpenAI takes four. They only save time: the body is cut out afterwards.
		Stop: []string{"\n\n\ndef ", "\n\n#", "\nprint(", "\n```"},
	})
	if err != nil || len(resp.Choices) == 0 {
		return "", cmp.Or(err, errEmpty)
	}
	return resp.Choices[0].Text, nil
}

// statusOf is zero for a failure that came with no HTTP status.
func statusOf(err error) int {
	if e, ok := errors.AsType[*openai.RequestError](err); ok {
		return e.HTTPStatusCode
	}
	if e, ok := errors.AsType[*openai.APIError](err); ok {
		return e.HTTPStatusCode
	}
	return 0
}

// explain keeps the key out of a failure, since some servers quote it back.
func (g *Generator) explain(err error) error {
	if g.Key != "" && strings.Contains(err.Error(), g.Key) {
		err = errors.New(strings.ReplaceAll(err.Error(), g.Key, "[key]"))
	}
	return fmt.Errorf("the generator failed: %w", err)
}

// greedy adds the temperature of zero that go-openai leaves out, and bounds the reply.
type greedy struct{ client *http.Client }

// Do implements openai.HTTPDoer.
func (g greedy) Do(req *http.Request) (*http.Response, error) {
	if req.Method == http.MethodPost {
		body, err := io.ReadAll(req.Body)
		if err != nil {
			return nil, err
		}
		body = bytes.Replace(body, []byte("{"), []byte(`{"temperature":0,`), 1)
		req.Body, req.GetBody, req.ContentLength = io.NopCloser(bytes.NewReader(body)), nil, int64(len(body))
	}
	resp, err := g.client.Do(req)
	if err == nil {
		resp.Body = http.MaxBytesReader(nil, resp.Body, maxReplyBytes)
	}
	return resp, err
}
