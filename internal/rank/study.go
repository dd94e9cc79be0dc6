package rank

import "context"

// Study is one request that has been read and measured, so that many weights can be tried on it quickly.
type Study struct {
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
	return &Study{newCover(pool), hybrid{&scorer{model: view, builder: suite.builder}}}, nil
}

// Consult has the model read the shortlist that the weights give. From
// then on the study picks as hybrid does.
func (s *Study) Consult(ctx context.Context, w Weights) error {
	s.cover.weigh(w)
	return s.hybrid.consult(ctx, s.cover)
}

// Pick returns the cases that the weights choose for a number of example tokens, in the order chosen.
func (s *Study) Pick(w Weights, tokens int) []*Candidate {
	s.cover.weigh(w)
	left := s.cover.pool.room
	left.tokens.block = min(left.tokens.block, tokens)
	selection := s.cover.pool.withPinned(left)
	s.cover.fill(selection)
	return selection.Chosen
}
