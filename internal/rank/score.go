package rank

import (
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"exemplar/internal/model"
)

const (
	// maxBatch bounds the memory that a large pool's prompts take at once.
	maxBatch = 1024
	// firstBatch is what a deadline risks before the model's pace is known.
	firstBatch = 2
)

// scorer asks the model about a batch of one-example prompts.
type scorer func(ctx context.Context, cases []*candidate, prompts [][]model.Token) error

// free scores each case by the perplexity of its one-example prompt.
func (j *job) free(ctx context.Context) error {
	return j.scorePool(ctx, func(ctx context.Context, cases []*candidate, prompts [][]model.Token) error {
		logprobs, err := j.logprobs(ctx, prompts)
		for i := range logprobs {
			cases[i].setScore(math.Exp(model.LogPerplexity(logprobs[i])))
		}
		return err
	})
}

func (j *job) logprobs(ctx context.Context, prompts [][]model.Token) ([][]float32, error) {
	seqs := make([]model.Sequence, len(prompts))
	for i, tokens := range prompts {
		seqs[i] = model.Sequence{Tokens: tokens, From: 1}
	}
	return j.model.Logprobs(ctx, seqs)
}

// mlp scores each case by the negative of the network's predicted perplexity.
func (j *job) mlp(ctx context.Context) error {
	if j.networks == nil {
		return impossible("ranker", "mlp needs a trained network, and none is loaded")
	}
	var network Network
	var scored []*candidate
	var states [][]float32
	err := j.scorePool(ctx, func(ctx context.Context, cases []*candidate, prompts [][]model.Token) (err error) {
		if network == nil {
			if network, err = j.network(ctx); err != nil {
				return err
			}
		}
		batch, err := j.model.Embed(ctx, prompts)
		scored, states = append(scored, cases[:len(batch)]...), append(states, batch...)
		return err
	})
	if err != nil || len(states) == 0 {
		return err
	}
	for i, predicted := range network.Predict(states) {
		if math.IsNaN(predicted) || math.IsInf(predicted, 0) {
			return fmt.Errorf("%w: its embeddings, %d wide, do not fit the network", model.ErrUpstream, len(states[i]))
		}
		scored[i].setScore(0 - predicted)
	}
	return nil
}

func (j *job) network(ctx context.Context) (Network, error) {
	embedding := j.model.Info().Embedding
	if embedding == "" {
		return nil, impossible("ranker", "mlp needs embeddings, and the model server has none; start the service with --embedding-url")
	}
	return j.networks.Active(ctx, j.Tenant, embedding)
}

// scorePool scores every open case, or under a deadline the most promising.
func (j *job) scorePool(ctx context.Context, score scorer) error {
	if limit := j.model.Info().Context; limit > 0 && j.frame >= limit {
		return impossible("description", "needs %d tokens, but the model reads at most %d; shorten it or use the coverage ranker", j.frame, limit)
	}
	if !j.Deadline.IsZero() {
		j.open = newCover(j).byPromise()
	}
	tooLong, unscored, err := j.score(ctx, j.open, score)
	if cutBy(ctx, err) == CutByDeadline && !j.Deadline.IsZero() {
		j.degraded, err = CutByDeadline, nil
	}
	for _, c := range unscored {
		c.Status = Unscored
	}
	for _, c := range tooLong {
		if !c.pinned {
			c.Status, c.open = TooLong, false
		}
	}
	j.open = slices.DeleteFunc(j.open, func(c *candidate) bool { return !c.open })
	return err
}

// score gives the one-example prompts of cases to fn in order, a batch at a
// time. It returns the cases that exceed the model's context and, with an
// error, those that it did not reach.
func (j *job) score(ctx context.Context, cases []*candidate, fn scorer) (tooLong, unscored []*candidate, err error) {
	defer func(start time.Time) { j.modelTime += time.Since(start) }(time.Now())
	size := maxBatch
	if !j.Deadline.IsZero() {
		var cancel context.CancelFunc
		ctx, cancel = context.WithDeadline(ctx, j.Deadline)
		defer cancel()
		size = firstBatch
	}
	for len(cases) > 0 {
		batch, start := cases[:min(size, len(cases))], time.Now()
		over, err := j.scoreBatch(ctx, batch, fn)
		if err != nil {
			return tooLong, cases, err
		}
		tooLong, cases = append(tooLong, over...), cases[len(batch):]
		if !j.Deadline.IsZero() {
			// A batch that the deadline cuts is lost, so aim well short of it. The
			// last one may have come from the cache, so grow by steps.
			affordable := 0.6 * float64(len(batch)) * time.Until(j.Deadline).Seconds() / time.Since(start).Seconds()
			size = int(max(min(affordable, float64(min(4*size, maxBatch))), 1))
		}
	}
	return tooLong, nil, nil
}

func (j *job) scoreBatch(ctx context.Context, batch []*candidate, fn scorer) (tooLong []*candidate, err error) {
	info, err := j.model.Check(ctx)
	if err != nil {
		return nil, err
	}
	texts := make([]string, len(batch))
	for i, c := range batch {
		if j.frame+c.Tokens <= info.Context { // else it is not worth tokenizing
			texts[i] = j.render(c)
		}
	}
	tokens, err := j.model.Tokenize(ctx, texts)
	if err != nil {
		return nil, err
	}
	var cases []*candidate
	var prompts [][]model.Token
	for i, c := range batch {
		if texts[i] == "" || len(tokens[i]) > info.Context {
			tooLong = append(tooLong, c)
		} else {
			cases, prompts = append(cases, c), append(prompts, tokens[i])
		}
	}
	return tooLong, fn(ctx, cases, prompts)
}
