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

// maxForced keeps a request short, since the server decodes a token at a time
// and a long description would otherwise outlast the time-out.
const maxForced = 128

// step scores tokens[from:to] of one sequence with one request.
type step struct {
	seq, from, to int
	forced        bool
}

// overlap copies the logprobs before position upTo from an earlier sequence.
type overlap struct{ seq, earlier, upTo int }

// plan covers every sequence with steps and overlaps, so that a prefix which
// several share is scored once. Overlaps must be copied in order.
func plan(seqs []model.Sequence, forcible func(model.Token) bool) (steps []step, overlaps []overlap) {
	order := make([]int, len(seqs))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int {
		return cmp.Or(slices.Compare(seqs[a].Tokens, seqs[b].Tokens), seqs[a].From-seqs[b].From)
	})
	for rank, i := range order {
		tokens, at := seqs[i].Tokens, seqs[i].From
		if rank > 0 && seqs[order[rank-1]].From <= at && seqs[order[rank-1]].Skip == nil {
			earlier := order[rank-1]
			if shared := model.SharedPrefix(tokens, seqs[earlier].Tokens); shared > at {
				overlaps, at = append(overlaps, overlap{i, earlier, shared}), shared
			}
		}
		for at < len(tokens) {
			if seqs[i].Skips(at) {
				at++
				continue
			}
			s := step{seq: i, from: at, to: at + 1, forced: forcible(tokens[at])}
			for s.forced && s.to < min(len(tokens), at+maxForced) && forcible(tokens[s.to]) && !seqs[i].Skips(s.to) {
				s.to++
			}
			steps, at = append(steps, s), s.to
		}
	}
	return steps, overlaps
}

func (d *llamaDialect) logprobs(ctx context.Context, seqs []model.Sequence) ([][]float32, error) {
	out := make([][]float32, len(seqs))
	for i, seq := range seqs {
		out[i] = make([]float32, len(seq.Tokens)-seq.From)
		if _, err := d.spell(ctx, seq.Tokens); err != nil {
			return nil, err
		}
	}
	steps, overlaps := plan(seqs, func(id model.Token) bool {
		piece, _ := d.pieces.get(id)
		return forcible(piece)
	})

	// The steps of a sequence go one after another, so that each finds its prefix
	// in the slot that the last one used. Together they weigh the tokens that the
	// slot reads, and at least a slot's part of the gate, so that none waits inside
	// the server, where small pools could not pass large ones.
	var bySequence [][]step
	for i, s := range steps {
		if i == 0 || s.seq != steps[i-1].seq {
			bySequence = append(bySequence, nil)
		}
		last := len(bySequence) - 1
		bySequence[last] = append(bySequence[last], s)
	}
	weights := lengths(bySequence, func(steps []step) int { return max(steps[len(steps)-1].to, d.gate.limit/d.slots) })
	err := d.gate.run(ctx, weights, 1, func(ctx context.Context, one span) error {
		seq := bySequence[one.from][0].seq
		return d.take(ctx, bySequence[one.from], seqs[seq], out[seq])
	})
	if err != nil {
		return nil, err
	}
	for _, o := range overlaps {
		from, earlierFrom := seqs[o.seq].From, seqs[o.earlier].From
		copy(out[o.seq], out[o.earlier][from-earlierFrom:o.upTo-earlierFrom])
	}
	return out, nil
}

// maxCertain is the most tokens of a sequence that may all have a logprob of zero.
const maxCertain = 3

// take fills in the steps' parts of a sequence's logprobs.
func (d *llamaDialect) take(ctx context.Context, steps []step, seq model.Sequence, logprobs []float32) error {
	scored := 0
	for _, s := range steps {
		got, err := d.step(ctx, s, seq.Tokens)
		if err != nil {
			return err
		}
		for i, g := range got {
			if logprobs[s.from-seq.From+i], err = d.logprob(g.Logprob); err != nil {
				return err
			}
		}
		scored += len(got)
		d.gate.progress(ctx)
	}
	if scored > maxCertain && slices.Min(logprobs) == 0 {
		return d.madeUp()
	}
	d.metrics.tokens.WithLabelValues(opLogprobs).Add(float64(scored))
	return nil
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

// step returns the step's tokens with their logprobs. It finds one that cannot be
// forced among ever more of the likeliest alternatives to a harmless one.
func (d *llamaDialect) step(ctx context.Context, s step, tokens []model.Token) ([]generated, error) {
	prefix, wanted := tokens[:s.from], tokens[s.from:s.to]
	if s.forced {
		return d.generate(ctx, prefix, wanted, 1)
	}
	for _, top := range []int{100, 2000, d.vocabulary()} {
		got, err := d.generate(ctx, prefix, []model.Token{d.harmless}, min(top, d.vocabulary()))
		if err != nil {
			return nil, err
		}
		if i := slices.IndexFunc(got[0].Top, func(g generated) bool { return g.ID == wanted[0] }); i >= 0 {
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
