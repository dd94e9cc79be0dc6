package remote

import (
	"cmp"
	"context"
	"slices"

	"exemplar/internal/model"
	"exemplar/internal/model/openai"
)

const useAnother = "use vLLM, llama.cpp's server or another with echo logprobs"

// echoScorer reads the logprobs that a server echoes for its prompts.
type echoScorer struct {
	*server
	listing
}

func (e *echoScorer) score(ctx context.Context, g *gate, seqs []model.Sequence) ([][]float32, error) {
	tokens := func(seq model.Sequence) int { return len(seq.Tokens) }
	return inTurns(ctx, g, seqs, tokens, maxBatch, func(ctx context.Context, batch []model.Sequence, weight int) (out [][]float32, _ error) {
		var prompts []any
		for _, seq := range batch {
			prompts = append(prompts, seq.Tokens)
		}
		echoes, err := timed(g, weight, func() ([]echoed, error) { return e.echo(ctx, prompts...) })
		for i, got := range echoes {
			if len(got.logprobs) != tokens(batch[i]) {
				return nil, e.nonsense("it returned %d prompt logprobs for %d tokens; %s", len(got.logprobs), tokens(batch[i]), useAnother)
			}
			out = append(out, slices.Clone(got.logprobs[batch[i].From:]))
		}
		return out, err
	})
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
	request := map[string]any{"model": e.ID, "prompt": prompts, "echo": true, "logprobs": 1, "max_tokens": 1, "temperature": 0}
	if e.kind() == vLLM {
		request["logprobs"] = 0 // no alternatives, which halves the reply; others would send no logprobs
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
func (s *Source) connectEcho(ctx context.Context, ses *session, noTokenize error) error {
	const sample = "f(1234567, -0.25) == [10, 200]  indented\n\n\tx  = 'it''s' Crème brûlée, 漢字 と 🚀"
	unknown := openai.Errorf(openai.Rejected,
		"the model's tokens are not known; set --tokenizer to the repo or folder of its own tokenizer, or serve /tokenize (%v)", noTokenize)
	e := &echoScorer{s.scorer.server, ses.listing}
	want, err := e.echo(ctx, sample)
	if err != nil || s.local == nil {
		return cmp.Or[error](err, unknown)
	}
	// Ids of another vocabulary could harm the server, so the count comes first.
	ids := slices.Concat(s.localBOS, s.local.Encode(sample))
	if len(ids) != len(want[0].tokens) {
		return unknown
	}
	got, err := e.echo(ctx, ids)
	if err != nil || !slices.Equal(got[0].tokens, want[0].tokens) {
		return cmp.Or[error](err, unknown)
	}
	ses.bos = s.localBOS
	ses.useLocal(s.local)
	return nil
}
