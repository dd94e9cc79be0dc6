package rank

import (
	"context"
	"time"
)

// Counter gives the length of each text in the tokens that budgets are in.
type Counter interface {
	Count(ctx context.Context, texts []string) ([]int, error)
}

// countingGrace is the least time that counting gets, however near the deadline
// is. A tokenizer in this process needs a small part of it.
const countingGrace = 250 * time.Millisecond

// beforeDeadline gives up on a slow Counter, unless its deadline is the zero time.
type beforeDeadline struct {
	Counter
	deadline time.Time
}

func (c beforeDeadline) Count(ctx context.Context, texts []string) ([]int, error) {
	if !c.deadline.IsZero() {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, max(time.Until(c.deadline), countingGrace))
		defer cancel()
	}
	return c.Counter.Count(ctx, texts)
}

// byteCounter stands in for a tokenizer that is out of reach. No token is shorter
// than a byte, so what fits by its count fits by any.
type byteCounter struct{}

func (byteCounter) Count(_ context.Context, texts []string) ([]int, error) {
	counts := make([]int, len(texts))
	for i, text := range texts {
		counts[i] = len(text) + 2 // a BOS, and the space that SentencePiece puts first
	}
	return counts, nil
}
