package rank

import (
	"context"
	"fmt"
	"math"
	"slices"

	"exemplar/internal/model"
)

// free is CodeExemplar-Free: it scores each case by the perplexity of its one-example prompt.
type free struct{ *scorer }

func (r free) Score(ctx context.Context, pool *Pool) (Scores, error) {
	values := make([]*float64, pool.Size)
	return r.scorePool(ctx, pool, values, func(ctx context.Context, cases []*Candidate, prompts [][]model.Token) error {
		logprobs, err := r.logprobs(ctx, prompts)
		for i := range logprobs {
			values[cases[i].Index] = new(math.Exp(model.LogPerplexity(logprobs[i])))
		}
		return err
	})
}

// mlp is CodeExemplar-Based: it scores each case by the negative of a network's prediction.
type mlp struct {
	*scorer
	networks Networks
	tenant   string
}

func (r mlp) Score(ctx context.Context, pool *Pool) (Scores, error) {
	if r.networks == nil {
		return Scores{}, impossible("ranker", "mlp needs a trained network, and none is loaded")
	}
	var network Network
	var scored []*Candidate
	var states [][]float32
	values := make([]*float64, pool.Size)
	scores, err := r.scorePool(ctx, pool, values, func(ctx context.Context, cases []*Candidate, prompts [][]model.Token) (err error) {
		if network == nil {
			if network, err = r.network(ctx); err != nil {
				return err
			}
		}
		batch, err := r.model.Embed(ctx, prompts)
		scored, states = append(scored, cases[:len(batch)]...), append(states, batch...)
		return err
	})
	if err != nil || len(states) == 0 {
		return scores, err
	}
	for i, predicted := range network.Predict(states) {
		if math.IsNaN(predicted) || math.IsInf(predicted, 0) {
			return Scores{}, fmt.Errorf("%w: its embeddings, %d wide, do not fit the network", model.ErrUpstream, len(states[i]))
		}
		values[scored[i].Index] = new(0 - predicted)
	}
	return scores, nil
}

func (r mlp) network(ctx context.Context) (Network, error) {
	embedding := r.model.Info().Embedding
	if embedding == "" {
		return nil, impossible("ranker", "mlp needs embeddings, and the model server has none; start the service with --embedding-url")
	}
	return r.networks.Active(ctx, r.tenant, embedding)
}

// scorePool has fn fill values for every open case or, under a deadline, for the most promising.
func (s *scorer) scorePool(ctx context.Context, pool *Pool, values []*float64, fn batchFunc) (Scores, error) {
	order := pool.Open
	if !s.deadline.IsZero() {
		order = newCover(pool).byPromise()
	}
	tooLong, unscored, err := s.each(ctx, order, fn)
	scores := Scores{Statuses: map[int]Status{}}
	if cutBy(ctx, err) == CutByDeadline && !s.deadline.IsZero() {
		scores.Degraded, err = CutByDeadline, nil
	}
	for _, c := range unscored {
		scores.Statuses[c.Index] = Unscored
	}
	for _, c := range tooLong {
		if !c.Pinned {
			scores.Statuses[c.Index] = TooLong
		}
	}
	order = slices.DeleteFunc(slices.Clone(order), func(c *Candidate) bool { return scores.Statuses[c.Index] == TooLong })
	scores.Picker = byScore{scores: values, order: order}
	return scores, err
}
