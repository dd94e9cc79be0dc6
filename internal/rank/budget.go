package rank

import (
	"cmp"
	"context"
	"math"
	"time"
)

// countingGrace is the least time that counting tokens gets, however near the
// deadline is. A tokenizer in this process needs a small part of it.
const countingGrace = 250 * time.Millisecond

// room is what is left of a request's limits.
type room struct{ tokens, examples int }

func (r *room) fits(c *candidate) bool { return r.examples > 0 && c.Tokens <= r.tokens }

// take makes room for a case, if there is any.
func (r *room) take(c *candidate) bool {
	if !r.fits(c) {
		return false
	}
	r.tokens -= c.Tokens
	r.examples--
	return true
}

// chooser returns the prompt's cases in order: the pinned ones, and then those
// that it picks for the room that they leave. It may be called more than once.
type chooser func(left room) []*candidate

func (j *job) budget() int {
	if j.TokenBudget == nil {
		return math.MaxInt32
	}
	return *j.TokenBudget
}

// count returns the length of each text as a prompt.
func (j *job) count(ctx context.Context, texts ...string) ([]int, error) {
	counts := make([]int, len(texts))
	if j.countBytes {
		for i, text := range texts {
			counts[i] = len(text) + 2 // a BOS, and the space that SentencePiece puts first
		}
		return counts, nil
	}
	if !j.Deadline.IsZero() {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, max(time.Until(j.Deadline), countingGrace))
		defer cancel()
	}
	tokens, err := j.model.Tokenize(ctx, texts)
	for i := range tokens {
		counts[i] = len(tokens[i])
	}
	return counts, err
}

// measure finds what each case costs, which could ever be shown, and the room
// that the pinned ones leave.
func (j *job) measure(ctx context.Context) error {
	if err := j.pin(); err != nil {
		return err
	}
	// Tokens merge across the ends of a line, so a case is counted between a
	// little of what surrounds it.
	head, tail := j.builder.Frame()
	after := []rune(tail[:min(len(tail), 32)])
	following := string(after[:min(len(after), 8)])
	texts := []string{j.render(j.pinned...), head + tail, "\n" + following}
	fixed := len(texts)
	for i := range j.cases {
		texts = append(texts, "\n"+j.builder.Line(j.cases[i].shown)+following)
	}
	counts, err := j.count(ctx, texts...)
	if err != nil {
		return err
	}
	least, surroundings := counts[0], counts[2]
	j.frame = counts[1]
	switch {
	case least > j.budget() && len(j.pinned) > 0:
		return impossible("token_budget", "the description and the pinned examples need %d tokens, but the budget is %d; raise it or pin fewer", least, j.budget())
	case least > j.budget():
		return impossible("token_budget", "the description alone needs %d tokens, but the budget is %d; raise it or shorten the description", least, j.budget())
	case len(j.pinned) > 0:
		j.room.tokens = j.budget() - least
	default:
		j.room.tokens = j.budget() - j.frame
	}

	longest := min(j.budget()-j.frame, cmp.Or(j.model.Info().Context, math.MaxInt32))
	j.open = make([]*candidate, 0, len(j.cases))
	for i := range j.cases {
		c := &j.cases[i]
		c.Tokens, c.Score, c.Adds = max(counts[fixed+i]-surroundings, 1), nil, nil
		c.Status = cmp.Or(c.standing, NotSelected)
		if c.Status == NotSelected && !c.pinned && c.Tokens > longest {
			if c.Status = TooLong; j.countBytes {
				c.Status = Unscored // its tokens might have fitted
			}
		}
		if c.open = c.Status == NotSelected; c.open {
			j.open = append(j.open, c)
		}
	}
	return nil
}

// pin collects the pinned cases, and counts how many more may follow them.
func (j *job) pin() error {
	j.pinned = nil
	for i := range j.cases {
		if j.cases[i].pinned {
			j.pinned = append(j.pinned, &j.cases[i])
		}
	}
	switch {
	case j.MaxExamples == nil && j.TokenBudget == nil:
		j.room.examples = max(DefaultMaxExamples-len(j.pinned), 0)
	case j.MaxExamples == nil:
		j.room.examples = len(j.cases)
	case *j.MaxExamples == 0:
		j.pinned, j.room.examples = nil, 0
	case *j.MaxExamples < len(j.pinned):
		return impossible("max_examples", "is %d, but %d examples are pinned; raise it or pin fewer", *j.MaxExamples, len(j.pinned))
	default:
		j.room.examples = *j.MaxExamples - len(j.pinned)
	}
	return nil
}

// fill builds the prompt. The costs of cases nearly always add up to its
// length, but only its own count is trusted: one that is over the budget is
// chosen again with less room. That ends at the pinned cases, which fit.
func (j *job) fill(ctx context.Context, choose chooser) (*Result, error) {
	for left := j.room; ; {
		chosen := choose(left)
		text := j.render(chosen...)
		counts, err := j.count(ctx, text)
		if err != nil {
			return nil, err
		}
		over := counts[0] - j.budget()
		if over > 0 && len(chosen) == len(j.pinned) {
			return nil, impossible("token_budget", "the prompt needs %d tokens, but the budget is %d", counts[0], j.budget())
		}
		if over > 0 {
			left.tokens = -over
			for _, c := range chosen[len(j.pinned):] {
				left.tokens += c.Tokens
			}
			continue
		}

		result := &Result{Prompt: text, PromptTokens: counts[0], Selected: make([]int, 0, len(chosen))}
		for _, c := range chosen {
			c.Status = Selected
			result.Selected = append(result.Selected, c.Index)
		}
		return result, nil
	}
}
