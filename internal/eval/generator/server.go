package generator

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"strings"
	"time"

	"exemplar/internal/diskcache"
	"exemplar/internal/model"
	"exemplar/internal/model/openai"
	"exemplar/internal/progress"
)

const (
	// timeout allows for a long queue on a slow server.
	timeout = 10 * time.Minute
	// The retries outlast a rate limit that is counted by the minute.
	retries  = 8
	backoff  = time.Second
	maxPause = 5 * time.Minute
	// probeTokens is how much of the probe's reply tells one set of weights from another.
	probeTokens = 4
	// maxDrift is the mean difference in their logprobs that batching and rounding explain.
	maxDrift = 0.02
)

// Server is a generator that speaks OpenAI's API.
type Server struct {
	// URL may lack its /v1. Model may be empty if the server has only one.
	URL, Model, Key string
	// Chat uses the chat endpoint and template, in place of plain completion.
	Chat bool
	// MaxTokens caps a reply, and Parallel the requests in flight.
	MaxTokens, Parallel int
	// CacheDir keeps the whole replies.
	CacheDir string

	client *openai.Client
	// settings are the optional fields that the server takes.
	settings map[string]any
	// weights is the key for the model that answered the probe.
	weights any
}

// IsChat implements Generator.
func (s *Server) IsChat() bool { return s.Chat }

// Open implements Generator. It learns which settings the server takes.
func (s *Server) Open(ctx context.Context) (string, error) {
	if s.MaxTokens < 1 || s.Parallel < 1 {
		return "", errors.New("--generator-max-tokens and --generator-parallel must be at least 1")
	}
	opts := openai.Options{URL: s.URL, Key: s.Key, URLFlag: "--generator-url", KeyFlag: "--generator-key", Timeout: timeout}
	// An address that is wrong should be reported at once, and not after minutes of retries.
	impatient, err := openai.New(opts)
	if err != nil {
		return "", err
	}
	defer impatient.Close()
	opts.Retries, opts.Backoff, opts.MaxPause = retries, backoff, maxPause
	if s.client, err = openai.New(opts); err != nil {
		return "", err
	}
	if err := s.findModel(ctx, impatient); err != nil {
		return "", err
	}
	if err := s.probe(ctx); err != nil {
		return "", explain(err)
	}
	if _, greedy := s.settings["temperature"]; !greedy {
		return s.Model + " (sampled, since it refuses a temperature of 0)", nil
	}
	return s.Model, nil
}

// findModel fills in Model. A server need not list a model that was named.
func (s *Server) findModel(ctx context.Context, impatient *openai.Client) error {
	var list struct {
		Data []struct{ ID string }
	}
	err := impatient.Get(ctx, openai.ModelsPath, &list)
	failure, failed := errors.AsType[*openai.Error](err)
	switch {
	case failed && failure.Kind == openai.Connection:
		return explain(err)
	case s.Model != "":
		return nil
	case failed && failure.Transient():
		err = s.client.Get(ctx, openai.ModelsPath, &list)
	}
	if err != nil {
		return explain(err)
	}
	if len(list.Data) != 1 {
		return fmt.Errorf("the generator has %d models; name one with --generator-model", len(list.Data))
	}
	s.Model = list.Data[0].ID
	return nil
}

// probe asks one fixed question, and again without each setting that a refusal names.
func (s *Server) probe(ctx context.Context) error {
	// vLLM and llama.cpp would otherwise apply the penalty in the model's own files.
	s.settings = map[string]any{"temperature": 0, "repetition_penalty": 1, "repeat_penalty": 1, "logprobs": true}
	// A model that reasons may refuse to start on too few tokens.
	text, maxTokens := "Name a colour, in one word.", s.MaxTokens
	if !s.Chat {
		text, maxTokens = "def", min(s.MaxTokens, probeTokens)
		s.settings["logprobs"] = 1
		// OpenAI takes four. They only save time: the body is cut out afterwards.
		s.settings["stop"] = []string{"\n\n\ndef ", "\n\n#", "\nprint(", "\n```"}
	}
	answer, err := s.ask(ctx, text, maxTokens)
	for err != nil && s.dropRefused(err) {
		answer, err = s.ask(ctx, text, maxTokens)
	}
	if err != nil {
		return err
	}
	delete(s.settings, "logprobs")
	logprobs := answer.Choices[0].Logprobs.TokenLogprobs
	for _, token := range answer.Choices[0].Logprobs.Content {
		logprobs = append(logprobs, token.Logprob)
	}
	s.weights, err = s.recognize([]any{s.client.Root(), s.Model, answer.Model, s.Chat}, logprobs[:min(len(logprobs), probeTokens)])
	return err
}

// recognize returns a key for the weights that gave a probe those logprobs. It
// is the same in every process, and changes when they do by more than rounding.
func (s *Server) recognize(name any, probe []float32) (any, error) {
	for version := 0; ; version++ {
		known, err := diskcache.Memo(s.CacheDir, []any{"probe", name, version}, func() ([]float32, error) { return probe, nil })
		if err != nil || model.Drift(known, probe) <= maxDrift {
			return []any{name, known}, err
		}
	}
}

// dropRefused gives up the settings that err names, and reports whether there were any.
func (s *Server) dropRefused(err error) bool {
	refusal, refused := errors.AsType[*openai.Error](err)
	if !refused || refusal.Status < http.StatusBadRequest || refusal.Transient() {
		return false
	}
	before := len(s.settings)
	maps.DeleteFunc(s.settings, func(name string, _ any) bool { return strings.Contains(refusal.Body, name) })
	return len(s.settings) < before
}

// Write implements Generator.
func (s *Server) Write(ctx context.Context, prompts []Prompt, notes io.Writer) ([]Reply, error) {
	defer s.client.Close()
	replies := make([]Reply, len(prompts))
	return replies, progress.Each(ctx, notes, "Generating programs", len(prompts), s.Parallel, func(ctx context.Context, i int) (err error) {
		// A whole reply is the same under any cap, so MaxTokens is no part of the key.
		key := []any{s.weights, s.settings, prompts[i].Text}
		replies[i].Text, err = diskcache.Memo(s.CacheDir, key, func() (string, error) { return s.write(ctx, prompts[i].Text) })
		if fault, isFault := errors.AsType[Fault](err); isFault {
			replies[i].Fault = fault
			return nil
		}
		return err
	})
}

// write returns a reply that holds a whole program, or else a Fault.
func (s *Server) write(ctx context.Context, prompt string) (string, error) {
	answer, err := s.ask(ctx, prompt, s.MaxTokens)
	if refusal, refused := errors.AsType[*openai.Error](err); refused && refusal.Overflow {
		return "", TooLong
	}
	if err != nil {
		return "", explain(err)
	}
	choice := answer.Choices[0]
	text := cmp.Or(choice.Text, choice.Message.Content)
	if s.Chat {
		text = reasoning.ReplaceAllString(cmp.Or(choice.Message.Content, choice.Text), "")
	}
	switch {
	case choice.FinishReason == "length" && !isWhole(text, s.Chat):
		return "", CutOff
	case strings.TrimSpace(text) == "":
		return "", Empty
	}
	return text, nil
}

// completion is the reply of either endpoint.
type completion struct {
	// Model is what an alias stands for, on servers that say so.
	Model   string
	Choices []struct {
		Text         string
		Message      struct{ Content string }
		FinishReason string `json:"finish_reason"`
		Logprobs     struct {
			TokenLogprobs []float32 `json:"token_logprobs"`
			Content       []struct{ Logprob float32 }
		}
	}
}

// ask returns a completion with at least one choice.
func (s *Server) ask(ctx context.Context, prompt string, maxTokens int) (completion, error) {
	path := openai.CompletionsPath
	request := map[string]any{"model": s.Model, "prompt": prompt, "max_tokens": maxTokens}
	if s.Chat {
		path = openai.ChatPath
		messages := []map[string]string{{"role": "user", "content": prompt}}
		request = map[string]any{"model": s.Model, "messages": messages, "max_completion_tokens": maxTokens}
	}
	maps.Copy(request, s.settings)
	var answer completion
	err := s.client.Post(ctx, path, request, &answer)
	if err == nil && len(answer.Choices) == 0 {
		err = errors.New("its reply holds no choice")
	}
	return answer, err
}

// explain adds the server's own words, which are safe to show to whoever wrote the prompt.
func explain(err error) error {
	if refusal, refused := errors.AsType[*openai.Error](err); refused && refusal.Body != "" {
		return fmt.Errorf("the generator failed: %w; it said %.300q", err, refusal.Body)
	}
	return fmt.Errorf("the generator failed: %w", err)
}
