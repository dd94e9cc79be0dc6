package rank

import (
	"cmp"
	"context"
	"errors"

	"exemplar/internal/model"
	"exemplar/internal/model/tokenizer"
)

// Network predicts, from the states of one pool's one-example prompts, a number
// for each that is lower for a better example.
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
	cache      *model.Cache
	networks   Networks
	tokenizers *tokenizer.Catalog
}

// New returns an Engine that counts in the built-in tokenizers. With nil
// networks it refuses the mlp ranker.
func New(cache *model.Cache, networks Networks) *Engine {
	return &Engine{cache: cache, networks: networks, tokenizers: tokenizer.NewCatalog()}
}

// WithTokenizers returns an Engine that counts in those of the catalog.
func (e *Engine) WithTokenizers(catalog *tokenizer.Catalog) *Engine {
	return &Engine{cache: e.cache, networks: e.networks, tokenizers: catalog}
}

// Rank answers a request. Its own errors are *InvalidError and
// *ImpossibleError; any other is the model's or the context's.
func (e *Engine) Rank(ctx context.Context, req Request) (*Result, error) {
	if err := req.check(); err != nil {
		return nil, err
	}
	req.Ranker = cmp.Or(req.Ranker, Default)
	view := e.cache.View(req.Tenant)
	counter, err := e.counter(req, view)
	if err != nil {
		return nil, err
	}
	suite, err := read(ctx, req)
	if err != nil {
		return nil, err
	}
	scorer := &scorer{model: view, builder: suite.builder, deadline: req.Deadline}

	result, err := run(ctx, req, suite, beforeDeadline{counter, req.Deadline}, e.ranker(req, scorer))
	if cut := cutBy(ctx, err); cut != "" && req.Ranker != Free && req.Ranker != MLP {
		// The tokenizer is out of reach, and so is the model.
		if estimate, estimateErr := run(ctx, req, suite, byteCounter{}, e.ranker(req, nil)); estimateErr == nil {
			result, err = estimate, nil
			result.markEstimated(cut)
		}
	}
	if err == nil && req.Explain && result.Degraded == "" {
		result.Degraded, err = scorer.explain(ctx, suite, result)
	}
	if err != nil {
		return nil, err
	}
	result.Model, result.ModelTime = view.Info().Name, scorer.elapsed
	result.ScoredTokens, result.CachedExamples = scorer.usage()
	return result, nil
}

func (e *Engine) counter(req Request, scorer model.Source) (Counter, error) {
	counter, err := e.tokenizers.Find(req.BudgetTokenizer, scorer)
	if err != nil {
		return nil, invalid("budget_tokenizer", "%v", err)
	}
	return counter, nil
}

// run takes a suite through the stages that follow reading it.
func run(ctx context.Context, req Request, suite *suite, counter Counter, ranker Ranker) (*Result, error) {
	pool, err := prepare(ctx, req, suite, counter)
	if err == nil && suite.abridgeRemarks(pool) {
		pool, err = measure(ctx, req, suite, counter)
	}
	if err != nil {
		return nil, err
	}
	if err := pool.addNotes(ctx, counter, suite.notes(req, pool)); err != nil {
		return nil, err
	}
	if suite.kinds != nil {
		ranker = repair{suite}
	}
	scores := Scores{Picker: byScore{}}
	if len(pool.Open) > 0 && (pool.room.examples > 0 || len(pool.pinned) > 0) {
		if scores, err = ranker.Score(ctx, pool); err != nil {
			return nil, err
		}
	}
	picked, err := pick(ctx, pool, scores.Picker, counter)
	if err != nil {
		return nil, err
	}
	result := report(suite, pool, scores, picked)
	result.Ranker = req.Ranker
	return result, nil
}

// prepare measures a suite. The traits of a large one are found meanwhile, if the ranker will need them.
func prepare(ctx context.Context, req Request, suite *suite, counter Counter) (pool *Pool, err error) {
	if len(suite.cases) < manyCases || !req.picksASet() {
		return measure(ctx, req, suite, counter)
	}
	err = together(func() (err error) {
		pool, err = measure(ctx, req, suite, counter)
		return err
	}, func() error {
		suite.described()
		return nil
	})
	return pool, err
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
