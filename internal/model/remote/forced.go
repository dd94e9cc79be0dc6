package remote

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"exemplar/internal/model"
	"exemplar/internal/model/openai"
)

// llama.cpp's server gives logprobs only for what it generates. So a grammar
// makes it generate the very tokens that are to be scored.

// forcible reports whether a token may stand in a grammar. Part of a character
// aborts the whole server, a NUL matches nothing, and a marker may end the text.
func forcible(piece string) bool {
	return piece != "" && utf8.ValidString(piece) && !strings.Contains(piece, "\x00") && !isMarker(piece)
}

// maxForced keeps a request about as short as two probes. The server decodes a
// token at a time, and would otherwise seem to hang over a long description.
const maxForced = 32

// job is the sequence at an index of a call. Its first logprobs, up to position
// own, are those of the job before it.
type job struct {
	model.Sequence
	index, own int
}

// plan sorts sequences so that a prefix which several share is scored once.
func plan(seqs []model.Sequence) []job {
	jobs := make([]job, len(seqs))
	for i, seq := range seqs {
		jobs[i] = job{Sequence: seq, index: i, own: seq.From}
	}
	slices.SortStableFunc(jobs, func(a, b job) int { return cmp.Or(slices.Compare(a.Tokens, b.Tokens), a.From-b.From) })
	for i := 1; i < len(jobs); i++ {
		if before, j := jobs[i-1], &jobs[i]; before.From <= j.From && before.Skip == nil {
			j.own = max(j.own, model.SharedPrefix(j.Tokens, before.Tokens))
		}
	}
	return jobs
}

func (d *llamaDialect) score(ctx context.Context, g *gate, seqs []model.Sequence) ([][]float32, error) {
	for _, seq := range seqs { // now, or jobs side by side would ask for the same pieces
		if _, err := d.spell(ctx, seq.Tokens); err != nil {
			return nil, err
		}
	}
	// A job weighs at least a slot's part of the gate, so that none waits inside the
	// server, where small pools could not pass large ones.
	weigh := func(j job) int { return max(len(j.Tokens), d.gate.limit/d.slots) }
	jobs := plan(seqs)
	values, err := inTurns(ctx, g, jobs, weigh, 1, func(ctx context.Context, one []job, _ int) ([][]float32, error) {
		logprobs, err := d.force(ctx, g, one[0])
		return [][]float32{logprobs}, err
	})
	if err != nil {
		return nil, err
	}
	out := make([][]float32, len(seqs))
	for i, j := range jobs {
		if j.own > j.From {
			skipped := jobs[i-1].From
			copy(values[i], values[i-1][j.From-skipped:j.own-skipped])
		}
		out[j.index] = values[i]
	}
	return out, nil
}

// maxCertain is the most tokens of a sequence that may all have a logprob of zero.
const maxCertain = 3

// force scores a job's own tokens. Its requests go one after another, so that each
// finds its prefix in the slot that the last one used.
func (d *llamaDialect) force(ctx context.Context, g *gate, j job) ([]float32, error) {
	pieces, err := d.spell(ctx, j.Tokens)
	if err != nil {
		return nil, err
	}
	logprobs, scored := make([]float32, len(j.Tokens)-j.From), 0
	for at := j.own; at < len(j.Tokens); {
		if j.Skips(at) {
			at++
			continue
		}
		end := at
		for end < min(len(j.Tokens), at+maxForced) && forcible(pieces[end]) && !j.Skips(end) {
			end++
		}
		got, err := timed(g, end, func() ([]generated, error) {
			if end == at {
				return d.lookUp(ctx, j.Tokens[:at], j.Tokens[at])
			}
			return d.generate(ctx, j.Tokens[:at], j.Tokens[at:end], 1)
		})
		if err != nil {
			return nil, err
		}
		for _, token := range got {
			if logprobs[at-j.From], err = d.logprob(token.Logprob); err != nil {
				return nil, err
			}
			at++
		}
		scored += len(got)
	}
	if scored > maxCertain && slices.Min(logprobs) == 0 {
		return nil, d.madeUp()
	}
	d.metrics.tokens.WithLabelValues(opLogprobs).Add(float64(scored))
	return logprobs, nil
}

func (d *llamaDialect) madeUp() error {
	return d.nonsense("it returned logprobs of zero that it did not compute; start llama-server without speculative decoding")
}

// generated is one token of a reply, in the chat shape that llama.cpp uses.
type generated struct {
	ID      model.Token `json:"id"`
	Logprob *float32    `json:"logprob"`
	Top     []generated `json:"top_logprobs"`
}

// lookUp finds a token that cannot be forced among ever more of the likeliest
// alternatives to a harmless one.
func (d *llamaDialect) lookUp(ctx context.Context, prefix []model.Token, wanted model.Token) ([]generated, error) {
	for _, top := range []int{100, 2000, d.vocabulary()} {
		got, err := d.generate(ctx, prefix, []model.Token{d.harmless}, min(top, d.vocabulary()))
		if err != nil {
			return nil, err
		}
		if i := slices.IndexFunc(got[0].Top, func(g generated) bool { return g.ID == wanted }); i >= 0 {
			return got[0].Top[i : i+1], nil
		}
	}
	return nil, d.nonsense("its logprobs for the whole vocabulary leave a token out; update llama.cpp")
}

// generate returns exactly the given tokens, each with its top alternatives.
func (d *llamaDialect) generate(ctx context.Context, prefix, tokens []model.Token, top int) ([]generated, error) {
	grammar := []byte("root ::=")
	for _, id := range tokens {
		grammar = fmt.Appendf(grammar, " <[%d]>", id)
	}
	request := map[string]any{
		"model": d.ID, "prompt": prefix, "grammar": string(grammar), "max_tokens": len(tokens), "temperature": 0,
		"logprobs": top, "post_sampling_probs": false, "cache_prompt": true,
	}
	var reply struct {
		Choices [1]struct{ Logprobs struct{ Content []generated } }
	}
	if err := d.Post(ctx, openai.CompletionsPath, request, &reply); err != nil {
		return nil, err
	}
	got := reply.Choices[0].Logprobs.Content
	if !slices.EqualFunc(got, tokens, func(g generated, id model.Token) bool { return g.ID == id && g.Logprob != nil }) {
		return nil, d.nonsense("it did not return a logprob for each of %d forced tokens; update llama.cpp, and start it without --n-predict or a draft model", len(tokens))
	}
	// This is how it reports a token that it took from a draft.
	if slices.ContainsFunc(got, func(g generated) bool { return *g.Logprob == 0 && len(g.Top) == 0 }) {
		return nil, d.madeUp()
	}
	return got, nil
}
