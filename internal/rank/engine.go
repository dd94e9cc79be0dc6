package rank

import (
	"cmp"
	"context"
	"errors"
	"math/rand/v2"
	"slices"

	"exemplar/internal/model"
)

// Network predicts, from the states of one pool's one-example prompts, the
// perplexity of the solution after each.
type Network interface {
	Predict(states [][]float32) []float64
}

// Networks finds a tenant's network for an embedding source. It returns an
// *ImpossibleError where there is none.
type Networks interface {
	Active(ctx context.Context, tenant, embedding string) (Network, error)
}

// Engine ranks requests. It is safe for concurrent use.
type Engine struct {
	cache    *model.Cache
	networks Networks
}

// New returns an Engine. With nil networks it refuses the mlp ranker.
func New(cache *model.Cache, networks Networks) *Engine {
	return &Engine{cache: cache, networks: networks}
}

// Rank answers a request. Its own errors are *InvalidError and
// *ImpossibleError; any other is the model's or the context's.
func (e *Engine) Rank(ctx context.Context, req Request) (*Result, error) {
	if err := CheckRanker(req.Ranker); err != nil {
		return nil, err
	}
	req.Ranker = cmp.Or(req.Ranker, Default)
	switch {
	case req.TokenBudget != nil && *req.TokenBudget < 0:
		return nil, invalid("token_budget", "must not be negative")
	case req.MaxExamples != nil && *req.MaxExamples < 0:
		return nil, invalid("max_examples", "must not be negative")
	}
	j := &job{Request: req, model: e.cache.View(req.Tenant), networks: e.networks, examplesPerSequence: 1}
	if err := j.read(); err != nil {
		return nil, err
	}

	result, err := j.run(ctx)
	if cut := cutBy(ctx, err); cut != "" && !j.needsModel() {
		// The tokenizer is out of reach. No token is shorter than a byte, so
		// counting bytes keeps the budget, and what does not fit then is unknown.
		j.countBytes, j.degraded = true, cut
		if result, retryErr := j.run(ctx); retryErr == nil {
			return result, nil
		}
	}
	return result, err
}

// cutBy says whether err is one that a request can outlive, and as what.
func cutBy(ctx context.Context, err error) string {
	switch {
	case err == nil || ctx.Err() != nil:
		return ""
	case errors.Is(err, model.ErrNotReady) || errors.Is(err, model.ErrUpstream):
		return CutByOutage
	case errors.Is(err, context.DeadlineExceeded):
		return CutByDeadline
	}
	return ""
}

func (j *job) needsModel() bool { return j.Ranker == Free || j.Ranker == MLP }

func (j *job) run(ctx context.Context) (*Result, error) {
	if err := j.measure(ctx); err != nil {
		return nil, err
	}
	choose, err := j.chooser(ctx)
	if err != nil {
		return nil, err
	}
	result, err := j.fill(ctx, choose)
	if err != nil {
		return nil, err
	}
	result.ScoredTokens, result.CachedExamples = j.model.Usage()
	result.CachedExamples *= j.examplesPerSequence
	ranked := j.ranked()
	if j.Explain && j.degraded == "" {
		if err := j.explain(ctx, ranked); err != nil {
			return nil, err
		}
	}
	result.Ranking = make([]Entry, len(ranked))
	for i, c := range ranked {
		result.Ranking[i] = c.Entry
	}
	result.Ranker, result.Model = j.Ranker, j.model.Info().Name
	result.Degraded, result.ModelTime = j.degraded, j.modelTime
	return result, nil
}

// chooser does the ranker's scoring, and returns its way of filling a prompt.
func (j *job) chooser(ctx context.Context) (chooser, error) {
	if j.room.examples == 0 && len(j.pinned) == 0 || len(j.open) == 0 {
		return j.inOrder, nil
	}
	var err error
	switch j.Ranker {
	case Coverage:
		return newCover(j).choose, nil
	case Hybrid:
		return j.hybrid(ctx)
	case Free:
		err = j.free(ctx)
	case MLP:
		err = j.mlp(ctx)
	case Shortest:
		for _, c := range j.open {
			c.setScore(-float64(c.Tokens))
		}
	case Random:
		draws := rand.New(rand.NewPCG(uint64(j.Seed), 0))
		for _, c := range j.open {
			c.setScore(draws.Float64())
		}
	}
	return j.inOrder, err
}

// inOrder takes the best cases first, and skips any that does not fit.
func (j *job) inOrder(left room) []*candidate {
	chosen := slices.Clone(j.pinned)
	for _, c := range slices.SortedStableFunc(slices.Values(j.open), better) {
		if !c.pinned && left.take(c) {
			chosen = append(chosen, c)
		}
	}
	return chosen
}

// better orders by score and then by index. Cases with no score come last, and
// keep their order.
func better(a, b *candidate) int {
	switch {
	case a.Score != nil && b.Score != nil:
		return cmp.Or(cmp.Compare(*b.Score, *a.Score), cmp.Compare(a.Index, b.Index))
	case a.Score != nil:
		return -1
	case b.Score != nil:
		return 1
	}
	return 0
}

// ranked returns every case, best first, and those that were ruled out last.
func (j *job) ranked() []*candidate {
	ranked := append(make([]*candidate, 0, len(j.cases)), j.open...)
	slices.SortStableFunc(ranked, better)
	for i := range j.cases {
		if c := &j.cases[i]; !c.open {
			ranked = append(ranked, c)
		}
	}
	return ranked
}
