package rank

import (
	"context"

	"exemplar/internal/rank/trait"
)

// Study is one request that has been read and measured, so that weights can be fitted to it and tried on it.
type Study struct {
	// Cases are those that have traits.
	Cases []*Candidate
	// Profile is what each of the three parts of Weights.Terms is multiplied by.
	Profile [3]float64

	cover  *cover
	hybrid hybrid
}

// Study prepares a request. Its ranker is ignored.
func (e *Engine) Study(ctx context.Context, req Request) (*Study, error) {
	view := e.cache.View(req.Tenant)
	counter, err := e.counter(req, view)
	if err != nil {
		return nil, err
	}
	suite, err := read(ctx, req)
	if err != nil {
		return nil, err
	}
	pool, err := measure(ctx, req, suite, counter)
	if err != nil {
		return nil, err
	}
	cover := newCover(pool)
	return &Study{cover.cases, profileOf(cover.index), cover, hybrid{&scorer{model: view, builder: suite.builder}}}, nil
}

// Index holds the traits of the study's cases, which were added to it in order.
func (s *Study) Index() *trait.Index { return s.cover.index }

// Traits returns the numbers of a case's traits, where the request has no labels.
func (s *Study) Traits(c *Candidate) []int32 { return s.cover.features[c.Index] }

// Consult has the model read the shortlist that the weights give. From
// then on the study picks as hybrid does.
func (s *Study) Consult(ctx context.Context, w Weights) error {
	s.cover.weigh(newScales(w))
	return s.hybrid.consult(ctx, s.cover)
}

// Pick returns the cases that the weights choose for each of some numbers of example tokens.
func (s *Study) Pick(w Weights, budgets []int) (chosen [][]*Candidate) {
	s.cover.weigh(newScales(w))
	for _, tokens := range budgets {
		left := s.cover.pool.room
		left.tokens.block = min(left.tokens.block, tokens)
		selection := s.cover.pool.withPinned(left)
		s.cover.fill(selection)
		chosen = append(chosen, selection.Chosen)
	}
	return chosen
}
