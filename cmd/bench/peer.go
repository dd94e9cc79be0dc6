package main

import (
	"context"
	"fmt"
	"strings"
	"time"

	"exemplar/api"
	"exemplar/internal/prompt"
	"exemplar/internal/rank"
	"exemplar/internal/testcase"
)

type peerCmd struct {
	URL   string `arg:"" help:"A vLLM server with the same model, on the same cores."`
	Pools int    `default:"10" help:"How many problems to take."`
	Size  int    `default:"100" help:"Cases in a pool."`
}

func (c *peerCmd) Run(ctx context.Context, b *bench) error {
	var ours, theirs time.Duration
	// Round zero warms both sides up, and each goes first every other round.
	for round := range c.Pools + 1 {
		req, err := b.pools.request(round, c.Size, false)
		if err != nil {
			return err
		}
		req = cold(req)
		req.Ranker = rank.Free
		var took [2]time.Duration
		for _, side := range []int{round % 2, 1 - round%2} {
			if took[side], err = []timer{b.rank, c.batch}[side](ctx, req); err != nil {
				return err
			}
		}
		if round > 0 {
			ours, theirs = ours+took[0], theirs+took[1]
			fmt.Printf("%-14s exemplar %-8s vLLM %-8s ratio %.2f\n",
				b.pools[round%len(b.pools)].ID, show(took[0]), show(took[1]), took[0].Seconds()/took[1].Seconds())
		}
	}
	n := time.Duration(c.Pools)
	fmt.Printf("%-14s exemplar %-8s vLLM %-8s ratio %.2f\n", "mean", show(ours/n), show(theirs/n), ours.Seconds()/theirs.Seconds())
	return nil
}

// batch asks vLLM for the logprobs of every one-example prompt at once.
func (c *peerCmd) batch(ctx context.Context, req api.RankRequest) (time.Duration, error) {
	builder, err := prompt.New(prompt.Spec{Description: req.Description, Signature: req.Signature})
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
