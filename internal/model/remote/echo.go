package remote

import (
	"context"
	"slices"

	"exemplar/internal/model"
	"exemplar/internal/model/openai"
)

const useAnother = "use vLLM, llama.cpp's server or another with echo logprobs"

// echoScorer reads the logprobs that a server echoes for its prompts.
type echoScorer struct {
	*server
	model string
	// alternatives is how many other tokens to ask for beside each. None halves
	// the reply, but servers other than vLLM take that to mean no logprobs.
	alternatives int
}

func newEchoScorer(s *server, listed listing) *echoScorer {
	e := &echoScorer{server: s, model: listed.ID}
	if listed.kind() != vLLM {
		e.alternatives = 1
	}
	return e
}

func (e *echoScorer) logprobs(ctx context.Context, seqs []model.Sequence) ([][]float32, error) {
	out := make([][]float32, len(seqs))
	tokens := lengths(seqs, func(seq model.Sequence) int { return len(seq.Tokens) })
	err := e.gate.run(ctx, tokens, maxBatch, func(ctx context.Context, batch span) error {
		var prompts []any
		for _, seq := range seqs[batch.from:batch.to] {
			prompts = append(prompts, seq.Tokens)
		}
		echoes, err := e.echo(ctx, prompts...)
		if err != nil {
			return err
		}
		for i, seq := range seqs[batch.from:batch.to] {
			got := echoes[i].logprobs
			if len(got) != len(seq.Tokens) {
				return e.nonsense("it returned %d prompt logprobs for %d tokens; %s", len(got), len(seq.Tokens), useAnother)
			}
			out[batch.from+i] = slices.Clone(got[seq.From:])
		}
		return nil
	})
	return out, err
}

// echoed is a prompt as the server read it. Its first logprob means nothing.
type echoed struct {
	tokens   []string
	logprobs []float32
}

// echo takes prompts as text or as token ids.
func (e *echoScorer) echo(ctx context.Context, prompts ...any) ([]echoed, error) {
	type choice struct {
		Index    int
		Logprobs struct {
			Tokens []string
			Values []*float32 `json:"token_logprobs"`
		}
	}
	var reply struct{ Choices []choice }
	request := map[string]any{
		"model": e.model, "prompt": prompts, "echo": true, "logprobs": e.alternatives, "max_tokens": 1, "temperature": 0,
	}
	if err := e.Post(ctx, openai.CompletionsPath, request, &reply); err != nil {
		return nil, err
	}
	choices, err := byIndex(e.server, "choices", reply.Choices, len(prompts), func(c choice) int { return c.Index })
	if err != nil {
		return nil, err
	}

	echoes := make([]echoed, len(prompts))
	for i, c := range choices {
		n := len(c.Logprobs.Values) - 1 // less the generated token
		if n < 1 {
			return nil, e.nonsense("it returned no prompt logprobs; %s", useAnother)
		}
		logprobs := make([]float32, n)
		for j := 1; j < n; j++ {
			if logprobs[j], err = e.logprob(c.Logprobs.Values[j]); err != nil {
				return nil, err
			}
		}
		if n > 1 && slices.Min(logprobs) == 0 {
			return nil, e.nonsense("it gave every token of a prompt a logprob of zero, so they are not real; %s", useAnother)
		}
		echoes[i] = echoed{tokens: c.Logprobs.Tokens[:min(n, len(c.Logprobs.Tokens))], logprobs: logprobs}
		e.metrics.tokens.WithLabelValues(opLogprobs).Add(float64(n))
	}
	return echoes, nil
}

// connectEcho sets up a server that has no /tokenize, or hides it. That takes a
// local tokenizer, whose ids the server must read as it does the text.
func connectEcho(ctx context.Context, s *server, listed listing, local *localTokenizer, noTokenize error) (dialect, error) {
	const sample = "f(1234567, -0.25) == [10, 200]  indented\n\n\tx  = 'it''s' Crème brûlée, 漢字 と 🚀"
	e := newEchoScorer(s, listed)
	want, err := e.echo(ctx, sample)
	if err != nil {
		return nil, err
	}
	if local != nil {
		// Ids of another vocabulary could harm the server, so the count comes first.
		if ids := slices.Concat(local.bos, local.Encode(sample)); len(ids) == len(want[0].tokens) {
			got, err := e.echo(ctx, ids)
			if err != nil {
				return nil, err
			}
			if slices.Equal(got[0].tokens, want[0].tokens) {
				return echoDialect{e, local}, nil
			}
		}
	}
	return nil, openai.Errorf(openai.Rejected,
		"the model's tokens are not known; set --tokenizer to the repo or folder of its own tokenizer, or serve /tokenize (%v)", noTokenize)
}

type echoDialect struct {
	*echoScorer
	*localTokenizer
}
