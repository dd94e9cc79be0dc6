package remote

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	openai "github.com/sashabaranov/go-openai"

	"exemplar/internal/model"
)

// forcedScorer scores on llama.cpp's server, which has no prompt logprobs: a
// grammar makes it generate the very tokens that are to be scored.
type forcedScorer struct {
	*client
	listing
	slots     int
	tokenizer *llamaTokenizer
}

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

// loan copies the logprobs before position upTo from an earlier sequence.
type loan struct{ seq, lender, upTo int }

// plan covers every sequence with steps and loans, so that a prefix which
// several share is scored once. Loans must be settled in order.
func plan(seqs []model.Sequence, forcible func(model.Token) bool) (steps []step, loans []loan) {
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
			lender := order[rank-1]
			if shared := model.SharedPrefix(tokens, seqs[lender].Tokens); shared > at {
				loans, at = append(loans, loan{i, lender, shared}), shared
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
	return steps, loans
}

func (f *forcedScorer) logprobs(ctx context.Context, seqs []model.Sequence) ([][]float32, error) {
	out := make([][]float32, len(seqs))
	used := map[model.Token]bool{}
	for i, seq := range seqs {
		out[i] = make([]float32, len(seq.Tokens)-seq.From)
		for _, id := range seq.Tokens {
			if id < 0 || int(id) >= f.Meta.Vocabulary {
				return nil, fmt.Errorf("sequence %d: a token is outside the model's vocabulary", i)
			}
			used[id] = true
		}
	}
	if err := f.tokenizer.lookUp(ctx, used); err != nil {
		return nil, err
	}
	for id := range used {
		piece, _ := f.tokenizer.pieces.get(id)
		used[id] = forcible(piece)
	}

	steps, loans := plan(seqs, func(id model.Token) bool { return used[id] })
	// The steps of a sequence go one after another, so that each finds its prefix
	// in the slot that the last one used. A turn weighs the tokens that its slot
	// reads, and at least a slot's share of the gate, so that none waits inside the
	// server, where small pools could not pass large ones.
	var turns []span
	for i, s := range steps {
		if i == 0 || s.seq != steps[i-1].seq {
			turns = append(turns, span{from: i})
		}
		last := &turns[len(turns)-1]
		last.to, last.weight = i+1, max(s.to, f.gate.limit/f.slots)
	}
	err := f.gate.run(ctx, turns, func(ctx context.Context, turn span) error {
		for _, s := range steps[turn.from:turn.to] {
			if err := f.take(ctx, s, seqs[s.seq], out[s.seq]); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	for _, l := range loans {
		from, lent := seqs[l.seq].From, seqs[l.lender].From
		copy(out[l.seq], out[l.lender][from-lent:l.upTo-lent])
	}
	return out, nil
}

// take fills in a step's part of a sequence's logprobs.
func (f *forcedScorer) take(ctx context.Context, s step, seq model.Sequence, logprobs []float32) error {
	values, score := logprobs[s.from-seq.From:s.to-seq.From], f.search
	if s.forced {
		score = f.force
	}
	if err := score(ctx, seq.Tokens[:s.from], seq.Tokens[s.from:s.to], values); err != nil {
		return err
	}
	f.metrics.tokens.WithLabelValues(opLogprobs).Add(float64(len(values)))
	return f.checkLogprobs(values)
}

// generated is one token of a reply, in the chat shape that llama.cpp uses.
type generated struct {
	ID      model.Token `json:"id"`
	Logprob *float32    `json:"logprob"`
	Top     []generated `json:"top_logprobs"`
}

// force fills values with the logprobs of tokens after prefix.
func (f *forcedScorer) force(ctx context.Context, prefix, tokens []model.Token, values []float32) error {
	got, err := f.generate(ctx, prefix, tokens, 1)
	for i, g := range got {
		values[i] = *g.Logprob
	}
	return err
}

// search does the same for one token that cannot be forced, by finding it among
// ever more of the likeliest alternatives to a harmless one.
func (f *forcedScorer) search(ctx context.Context, prefix, tokens []model.Token, values []float32) error {
	for _, top := range []int{100, 2000, f.Meta.Vocabulary} {
		got, err := f.generate(ctx, prefix, []model.Token{f.tokenizer.harmless}, min(top, f.Meta.Vocabulary))
		if err != nil {
			return err
		}
		for _, g := range got[0].Top {
			if g.ID == tokens[0] && g.Logprob != nil {
				values[0] = *g.Logprob
				return nil
			}
		}
	}
	return f.nonsense("its logprobs for the whole vocabulary leave a token out; update llama.cpp")
}

// generate returns exactly the given tokens, each with a logprob.
func (f *forcedScorer) generate(ctx context.Context, prefix, tokens []model.Token, top int) ([]generated, error) {
	grammar := []byte("root ::=")
	for _, id := range tokens {
		grammar = fmt.Appendf(grammar, " <[%d]>", id)
	}
	_, raw, err := f.complete(ctx, openai.CompletionRequest{Model: f.ID, LogProbs: top, MaxTokens: len(tokens)},
		map[string]any{"prompt": prefix, "grammar": string(grammar), "cache_prompt": true, "post_sampling_probs": false})
	if err != nil {
		return nil, err
	}
	var reply struct {
		Choices []struct{ Logprobs struct{ Content []generated } }
	}
	if json.Unmarshal(raw, &reply) != nil || len(reply.Choices) != 1 {
		return nil, f.undecodable(completionsPath)
	}
	got := reply.Choices[0].Logprobs.Content
	if !slices.EqualFunc(got, tokens, func(g generated, id model.Token) bool { return g.ID == id && g.Logprob != nil }) {
		return nil, f.nonsense("it did not return a logprob for each of %d forced tokens; update llama.cpp, and start it without --n-predict or a draft model", len(tokens))
	}
	return got, nil
}
