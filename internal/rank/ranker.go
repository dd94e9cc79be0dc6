package rank

import (
	"cmp"
	"context"
	"math/rand/v2"
	"slices"
)

// Ranker decides how a pool's cases are to be picked.
type Ranker interface {
	Score(ctx context.Context, pool *Pool) (Scores, error)
}

// Scores is what a Ranker made of a pool.
type Scores struct {
	Picker Picker
	// Statuses holds, by request index, the cases that proved TooLong or were left Unscored.
	Statuses map[int]Status
	// Degraded says why the ranker did less than it would have.
	Degraded string
}

// Picker fills a selection that holds the pinned cases. It may be asked again, with less room.
type Picker interface {
	Pick(pool *Pool, s *Selection) Verdicts
}

// Verdicts holds a Picker's scores and reasons, by request index. A case may have neither.
type Verdicts struct {
	Scores []*float64
	Adds   map[int][]string
}

// ranker returns the ranker that a request names. With no scorer, hybrid is coverage.
func (e *Engine) ranker(req Request, s *scorer) Ranker {
	switch req.Ranker {
	case Hybrid:
		if s != nil {
			return hybrid{s}
		}
		return coverage{}
	case Coverage:
		return coverage{}
	case Free:
		return free{s}
	case MLP:
		return mlp{s, e.networks, req.Tenant}
	case Shortest:
		return scoreFunc(func(c *Candidate) float64 { return -float64(c.Tokens) })
	case Random:
		draws := rand.New(rand.NewPCG(uint64(req.Seed), 0))
		return scoreFunc(func(*Candidate) float64 { return draws.Float64() })
	}
	return given{}
}

// given takes the cases in the request's order.
type given struct{}

func (given) Score(context.Context, *Pool) (Scores, error) { return Scores{Picker: byScore{}}, nil }

// scoreFunc is a Ranker that scores each case by itself.
type scoreFunc func(*Candidate) float64

func (f scoreFunc) Score(_ context.Context, pool *Pool) (Scores, error) {
	scores := make([]*float64, pool.Size)
	for _, c := range pool.Open {
		scores[c.Index] = new(f(c))
	}
	return Scores{Picker: byScore{scores: scores}}, nil
}

// byScore takes the best cases first, and skips any that does not fit.
type byScore struct {
	scores []*float64
	// order holds the cases to take, in the order of those with no score. Nil is the whole pool.
	order []*Candidate
}

func (p byScore) Pick(pool *Pool, s *Selection) Verdicts {
	verdicts := Verdicts{Scores: p.scores}
	if p.scores == nil {
		verdicts.Scores = make([]*float64, pool.Size)
	}
	if p.order == nil {
		p.order = pool.Open
	}
	for _, c := range verdicts.sorted(p.order) {
		s.Take(c)
	}
	return verdicts
}

// sorted orders cases by score and then by index. Those with no score come last, and keep their order.
func (v Verdicts) sorted(cases []*Candidate) []*Candidate {
	cases = slices.Clone(cases)
	slices.SortStableFunc(cases, func(a, b *Candidate) int {
		switch x, y := v.Scores[a.Index], v.Scores[b.Index]; {
		case x != nil && y != nil:
			return cmp.Or(cmp.Compare(*y, *x), cmp.Compare(a.Index, b.Index))
		case x != nil:
			return -1
		case y != nil:
			return 1
		}
		return 0
	})
	return cases
}
