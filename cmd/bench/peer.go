package main

import (
	"context"
	"strings"
	"time"

	"exemplar/api"
	"exemplar/internal/prompt"
	"exemplar/internal/testcase"
)

type peerCmd struct {
	URL string `arg:"" help:"A vLLM server with the same model, on the same cores."`
	duel
}

func (c *peerCmd) Run(ctx context.Context, b *bench) error {
	return c.run(ctx, b, "vLLM", b.rank, c.batch)
}

// batch asks vLLM for the logprobs of every one-example prompt at once.
func (c *peerCmd) batch(ctx context.Context, req api.RankRequest) (time.Duration, error) {
	builder, err := prompt.New(prompt.Spec{Description: req.Description, Signature: req.Signature, Language: req.Language})
	if err != nil {
		return 0, err
	}
	prompts := make([]string, 0, len(req.Examples))
	for _, e := range req.Examples {
		shown, err := builder.Case(testcase.Example{Input: e.Input, Output: e.Output})
		if err != nil {
			return 0, err
		}
		prompts = append(prompts, builder.Render(shown))
	}
	url := strings.TrimSuffix(strings.TrimSuffix(c.URL, "/"), "/v1") + "/v1/completions"
	_, took, err := post(ctx, url, map[string]any{"prompt": prompts, "echo": true, "logprobs": 1, "max_tokens": 1, "temperature": 0})
	return took, err
}
