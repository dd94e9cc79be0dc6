package rank

import (
	"cmp"
	"context"
	"slices"
	"sort"

	"exemplar/internal/prompt"
)

// room is what is left of a request's limits.
type room struct {
	tokens   cost
	examples int
}

// Selection is the cases chosen so far, and the room for more.
type Selection struct {
	Chosen []*Candidate
	pool   *Pool
	left   room
	// taken is by request index, and paid by shared piece.
	taken, paid []bool
}

func (p *Pool) newSelection(left room) *Selection {
	return &Selection{pool: p, left: left, taken: make([]bool, p.Size), paid: make([]bool, len(p.shared))}
}

// withPinned returns a selection of the pinned cases, which leave the room given.
func (p *Pool) withPinned(left room) *Selection {
	s := p.newSelection(left)
	for _, c := range p.pinned {
		s.add(c)
	}
	return s
}

func (s *Selection) clone() *Selection {
	return &Selection{slices.Clone(s.Chosen), s.pool, s.left, slices.Clone(s.taken), slices.Clone(s.paid)}
}

// FitsWhole reports whether there is room for every open case.
func (p *Pool) FitsWhole() bool {
	s := p.withPinned(p.room)
	return !slices.ContainsFunc(p.Open, func(c *Candidate) bool { return !s.Has(c) && !s.Take(c) })
}

func (s *Selection) cost(c *Candidate) cost {
	total := c.own
	for _, piece := range c.shared {
		if !s.paid[piece] {
			total = total.plus(s.pool.shared[piece])
		}
	}
	return total
}

// Tokens is what a case would take now, less what it shares with those chosen.
func (s *Selection) Tokens(c *Candidate) int { return s.cost(c).tokens() }

// Has reports whether a case is chosen.
func (s *Selection) Has(c *Candidate) bool { return s.taken[c.Index] }

// Fits reports whether a case is not chosen yet, and there is room for it.
func (s *Selection) Fits(c *Candidate) bool {
	return !s.Has(c) && s.left.examples > 0 && s.cost(c).within(s.left.tokens)
}

// Take chooses a case, if it fits.
func (s *Selection) Take(c *Candidate) bool {
	if !s.Fits(c) {
		return false
	}
	s.left = room{s.left.tokens.minus(s.cost(c)), s.left.examples - 1}
	s.add(c)
	return true
}

func (s *Selection) add(c *Candidate) {
	s.Chosen, s.taken[c.Index] = append(s.Chosen, c), true
	for _, piece := range c.shared {
		s.paid[piece] = true
	}
}

// cheapenedBy returns the cases that would cost less if c were chosen.
func (s *Selection) cheapenedBy(c *Candidate) (cases []*Candidate) {
	for _, piece := range c.shared {
		if !s.paid[piece] {
			cases = append(cases, s.pool.users[piece]...)
		}
	}
	return cases
}

// rendering is a prompt with its exact cost.
type rendering struct {
	prompt.Prompt
	cost cost
}

func (p *Pool) render(ctx context.Context, counter Counter, cases []*Candidate) (rendering, error) {
	r := rendering{Prompt: p.builder.Prompt(casesOf(cases)...)}
	counts, err := counter.Count(ctx, []string{r.Text, r.Block, ""})
	if err != nil {
		return rendering{}, err
	}
	// The block goes into another prompt, which pays for any BOS.
	r.cost = cost{counts[0], counts[1] - counts[2]}
	return r, nil
}

// picked is a finished choice.
type picked struct {
	rendering
	Verdicts
	chosen []*Candidate
}

// pick is the stage that fills the prompt. The costs of cases nearly always add
// up to its length, but only its own count is trusted: one that is over a budget
// is picked again with less room. That ends at the pinned cases, which fit.
func pick(ctx context.Context, pool *Pool, picker Picker, counter Counter) (picked, error) {
	for left := pool.room; ; {
		s := pool.withPinned(left)
		verdicts := picker.Pick(pool, s)
		r, err := pool.render(ctx, counter, s.Chosen)
		if err != nil {
			return picked{}, err
		}
		over := r.cost.minus(pool.limits.budget)
		if over.within(cost{}) {
			return picked{r, verdicts, s.Chosen}, nil
		}
		if len(s.Chosen) == len(pool.pinned) {
			return picked{}, impossible("token_budget", "the prompt needs %d tokens, but the budget is %d", r.cost.prompt, pool.limits.budget.prompt)
		}
		least, err := s.costOfFittingStart(ctx, counter)
		if err != nil {
			return picked{}, err
		}
		spent := left.tokens.minus(s.left.tokens)
		if over.prompt > 0 {
			left.tokens.prompt = max(spent.prompt-over.prompt, min(least.prompt, spent.prompt-1))
		}
		if over.block > 0 {
			left.tokens.block = max(spent.block-over.block, min(least.block, spent.block-1))
		}
	}
}

// costOfFittingStart returns the room taken by as many of the first cases as do fit, where
// all of them do not. Set-up that is printed again can make the rest cost many times their share.
func (s *Selection) costOfFittingStart(ctx context.Context, counter Counter) (total cost, err error) {
	pinned := len(s.pool.pinned)
	fitting := sort.Search(len(s.Chosen)-pinned-1, func(n int) bool {
		r, failure := s.pool.render(ctx, counter, s.Chosen[:pinned+n+1])
		err = cmp.Or(err, failure)
		return !r.cost.within(s.pool.limits.budget)
	})
	start := s.pool.withPinned(room{})
	for _, c := range s.Chosen[pinned : pinned+fitting] {
		total = total.plus(start.cost(c))
		start.add(c)
	}
	return total, err
}
