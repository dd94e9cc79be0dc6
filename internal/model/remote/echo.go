package remote

import (
	"context"
	"encoding/json"
	"slices"

	openai "github.com/sashabaranov/go-openai"

	"exemplar/internal/model"
)

const useAnother = "use vLLM, llama.cpp's server or another with echo logprobs"

// lowestLogprob stands in for minus infinity, which servers write as -9999 or
// the lowest float. No probability in a float32 has a lower logarithm.
const lowestLogprob = -104

// echoScorer reads the logprobs that a server echoes for its prompts.
type echoScorer struct {
	*client
	model string
	// lean halves the reply by asking for no alternatives to each token, which
	// other servers than vLLM take to mean no logprobs.
	lean bool
}

func (e *echoScorer) logprobs(ctx context.Context, seqs []model.Sequence) ([][]float32, error) {
	return e.score(ctx, seqs, func(tokens []model.Token) any { return tokens })
}

// score sends each sequence as the prompt that write makes of it.
func (e *echoScorer) score(ctx context.Context, seqs []model.Sequence, write func([]model.Token) any) ([][]float32, error) {
	out := make([][]float32, len(seqs))
	batches := e.gate.batches(len(seqs), func(i int) int { return len(seqs[i].Tokens) })
	err := e.gate.run(ctx, batches, func(ctx context.Context, b span) error {
		var prompts []any
		for _, seq := range seqs[b.from:b.to] {
			prompts = append(prompts, write(seq.Tokens))
		}
		echoes, err := e.echo(ctx, prompts)
		if err != nil {
			return err
		}
		for i, seq := range seqs[b.from:b.to] {
			got := echoes[i].TokenLogprobs
			if len(got) != len(seq.Tokens) {
				return e.nonsense("it returned %d prompt logprobs for %d tokens; %s", len(got), len(seq.Tokens), useAnother)
			}
			out[b.from+i] = slices.Clone(got[seq.From:])
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return out, nil
}

// echo returns each prompt's tokens and their checked logprobs, without the
// token that was generated. The first logprob of each means nothing.
func (e *echoScorer) echo(ctx context.Context, prompts []any) ([]openai.LogprobResult, error) {
	extra := map[string]any{"prompt": prompts}
	if e.lean {
		extra["logprobs"] = 0
	}
	resp, raw, err := e.complete(ctx, openai.CompletionRequest{Model: e.model, Echo: true, LogProbs: 1, MaxTokens: 1}, extra)
	if err != nil {
		return nil, err
	}
	choices, err := byIndex(e.client, "choices", resp.Choices, len(prompts), func(c openai.CompletionChoice) int { return c.Index })
	if err != nil {
		return nil, err
	}

	echoes, zero := make([]openai.LogprobResult, len(prompts)), false
	for i, choice := range choices {
		n := len(choice.LogProbs.TokenLogprobs) - 1
		if n < 1 {
			return nil, e.nonsense("it returned no prompt logprobs; %s", useAnother)
		}
		echoes[i] = openai.LogprobResult{
			TokenLogprobs: choice.LogProbs.TokenLogprobs[:n],
			Tokens:        choice.LogProbs.Tokens[:min(n, len(choice.LogProbs.Tokens))],
		}
		scored := echoes[i].TokenLogprobs[1:]
		if err := e.checkLogprobs(scored); err != nil {
			return nil, err
		}
		zero = zero || slices.Contains(scored, 0)
		e.metrics.tokens.WithLabelValues(opLogprobs).Add(float64(n))
	}
	if zero && holdsNull(raw) {
		return nil, e.nonsense("it returned a null logprob after a prompt's first token, which usually stands for NaN; check the server's log and dtype")
	}
	return echoes, nil
}

// holdsNull tells a null logprob, which go-openai reads as 0, from certainty.
func holdsNull(reply []byte) bool {
	var strict struct {
		Choices []struct {
			Logprobs struct {
				Values []*float32 `json:"token_logprobs"`
			}
		}
	}
	if json.Unmarshal(reply, &strict) != nil {
		return true
	}
	for _, choice := range strict.Choices {
		if values := choice.Logprobs.Values; len(values) > 1 && slices.Contains(values[1:], nil) {
			return true
		}
	}
	return false
}

// checkLogprobs refuses values above zero, bar rounding, and clamps the rest.
func (c *client) checkLogprobs(values []float32) error {
	for i, v := range values {
		if v > 1e-4 {
			return c.nonsense("it returned a positive logprob, so these are logits; start vLLM with --logprobs-mode raw_logprobs")
		}
		values[i] = min(max(v, lowestLogprob), 0)
	}
	return nil
}
