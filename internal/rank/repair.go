package rank

import (
	"cmp"
	"context"
	"slices"

	"exemplar/internal/retry"
)

// readFailures makes the suite that of a retry, if the last attempt failed
// anything. Every ranker shows what that attempt gave, but only the set rankers
// give up their own order for that of the failures' kinds.
func (s *suite) readFailures(req Request) {
	if len(req.Notes) == 0 && !slices.ContainsFunc(s.cases, func(c Candidate) bool { return c.Failed }) {
		return
	}
	s.builder = s.builder.ForRetry(nil)
	cases := make([]retry.Case, len(s.cases))
	for i := range s.cases {
		if c := &s.cases[i]; c.standing == "" {
			cases[i] = retryCase(c)
		}
	}
	alike := map[int]int{}
	if req.picksASet() && !req.Ungrouped {
		s.kinds = retry.Group(cases)
		for _, kind := range s.kinds {
			alike[kind.First] = kind.Alike
		}
	}
	for i, c := range cases {
		if c.Failed {
			s.cases[i].Remark = retry.Full().Remark(c, alike[i])
		}
	}
}

func retryCase(c *Candidate) retry.Case {
	return retry.Case{
		Input: cmp.Or(c.Input, c.Text), Expected: c.Output + c.Raises, ExpectsError: c.Raises != "",
		Failed: c.Failed, Gave: c.Gave,
	}
}

// repair is the Ranker of a retry. It takes a case of the commonest kind of failure, and
// then by coverage one of each other kind, the other failures and the rest. It needs no model.
type repair struct{ *suite }

func (r repair) Score(_ context.Context, pool *Pool) (Scores, error) {
	return Scores{Picker: failuresFirst{r.suite, newCover(pool)}}, nil
}

type failuresFirst struct {
	*suite
	cover *cover
}

func (p failuresFirst) Pick(pool *Pool, s *Selection) Verdicts {
	isOpen, isFirst := pool.isOpen(), make([]bool, pool.Size)
	for _, kind := range p.kinds {
		isFirst[kind.First] = true
	}
	if commonest := p.kinds[0].First; isOpen[commonest] {
		s.Take(&p.cases[commonest])
	}
	p.cover.takeGreedily(s, func(c *Candidate) bool { return isFirst[c.Index] })
	p.cover.takeGreedily(s, func(c *Candidate) bool { return c.Failed })
	verdicts := p.cover.Pick(pool, s)

	// Failures rank above every other case, and the chosen ones in their order above the others.
	top := 0.0
	for _, c := range pool.Open {
		top = max(top, *verdicts.Scores[c.Index])
	}
	for _, c := range pool.Open {
		if c.Failed {
			*verdicts.Scores[c.Index] += top
		}
	}
	for place, c := range s.Chosen {
		if !c.Failed {
			continue
		}
		reason := "another failure of its kind"
		if isFirst[c.Index] {
			reason = "a kind of failure"
		}
		*verdicts.Scores[c.Index] = 2*top + float64(len(s.Chosen)-place)
		verdicts.Adds[c.Index] = append([]string{reason}, verdicts.Adds[c.Index]...)
	}
	return verdicts
}
