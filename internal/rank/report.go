package rank

import (
	"cmp"
	"fmt"
	"slices"

	"exemplar/internal/testcase"
)

// report is the last stage. It says what became of every case: the open ones
// best first, and then those that were ruled out.
func report(s *suite, pool *Pool, scores Scores, p picked) *Result {
	result := &Result{
		Prompt: p.Text, Block: p.Block, PromptTokens: p.cost.prompt, ExampleTokens: p.cost.block,
		Selected: make([]int, len(p.Order)), Ranking: make([]Entry, 0, len(s.cases)), Degraded: scores.Degraded,
	}
	if s.isCut {
		result.Degraded = CutByDeadline
	}
	statuses := make([]Status, len(s.cases))
	open := make([]*Candidate, 0, len(pool.Open))
	for _, c := range pool.Open {
		if scores.Statuses[c.Index] != TooLong {
			open, statuses[c.Index] = append(open, c), cmp.Or(scores.Statuses[c.Index], NotSelected)
		}
	}
	for i, place := range p.Order {
		result.Selected[i] = p.chosen[place].Index
		statuses[result.Selected[i]] = Selected
	}

	add := func(c *Candidate, status Status) {
		result.Ranking = append(result.Ranking, Entry{
			Index: c.Index, ID: c.id, Text: c.Text, Origin: c.Origin, Failed: c.Failed, Gave: c.Gave,
			Tokens: c.Tokens, Status: status, Score: p.Scores[c.Index], Adds: p.Adds[c.Index],
		})
	}
	for _, c := range p.sorted(open) {
		add(c, statuses[c.Index])
	}
	left := map[Status][]*Candidate{}
	for i := range s.cases {
		if c := &s.cases[i]; statuses[i] == "" {
			status := cmp.Or(c.standing, TooLong)
			left[status] = append(left[status], c)
			add(c, status)
		}
	}
	result.Warnings = warnings(pool, p.chosen, left)
	return result
}

func warnings(pool *Pool, chosen []*Candidate, left map[Status][]*Candidate) (said []string) {
	if conflicts := left[Conflict]; conflicts != nil {
		said = append(said, fmt.Sprintf("These cases give one input different results, and were left out: %s. Fix the wrong ones, or pin the right ones.", placesOf(conflicts)))
	}
	waiting := slices.Concat(pool.Open, left[TooLong])
	switch {
	case len(chosen) == 0 && len(waiting) > 0 && pool.limits.examples > 0:
		shortest := slices.MinFunc(waiting, func(a, b *Candidate) int { return cmp.Compare(a.Tokens, b.Tokens) })
		said = append(said, fmt.Sprintf("No case fitted: the shortest takes %d tokens. Raise the budget.", shortest.Tokens))
	case len(chosen) > 0 && !slices.ContainsFunc(chosen, func(c *Candidate) bool { return c.Shows != testcase.ShowsError }):
		said = append(said, "Only errors are shown, so the prompt has no example of a result. Add a test of an ordinary call, or raise the budget.")
	}
	return said
}

// markEstimated says that a result was counted in bytes, so what did not fit might have.
func (r *Result) markEstimated(cause string) {
	r.Degraded = cause
	for i := range r.Ranking {
		if r.Ranking[i].Status == TooLong {
			r.Ranking[i].Status = Unscored
		}
	}
}
