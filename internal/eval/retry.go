package eval

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"exemplar/internal/problem"
	"exemplar/internal/prompt"
	"exemplar/internal/rank"
	"exemplar/internal/testcase"
)

// The arms of a retry. Each says what the draft gave, in the same words.
const (
	// Retried is Exemplar's own selection, from the whole pool with its failures marked.
	Retried = "retry"
	// FirstFailures is the first failures that fit, as the top of a test run's output shows them.
	FirstFailures = "first-failures"
	// CoveredFailures is the coverage ranker on the failures alone.
	CoveredFailures = "covered-failures"
)

// retryArms start with the one that shows whether all of a draft's failures fit.
func (o Options) retryArms() []arm {
	layout := first(o.Layouts, []string{""})[0]
	pasted := cmp.Or(layout, prompt.Calls) // a runner's output is no table
	return []arm{{FirstFailures, rank.Given, pasted}, {CoveredFailures, rank.Coverage, pasted}, {Retried, rank.Default, layout}}
}

// retries makes the prompts for a sample of those drafts of a problem whose
// failures do not all fit the budget. The others leave nothing to choose.
func (r run) retries(ctx context.Context, c chooser) ([]Result, error) {
	var results []Result
	for i, draft := range c.p.Drafts {
		if draft.Program == "" || !c.p.IsPython() {
			continue
		}
		result := Result{ID: fmt.Sprintf("%s#%d", c.p.ID, i), Group: c.p.Group(), Pool: len(c.p.Pool), Judged: len(c.p.Judged)}
		for _, a := range r.retryArms() {
			t, err := c.retry(ctx, a, draft, r.Headline(Retry))
			if err != nil {
				return nil, err
			}
			if a.name == FirstFailures && len(t.Selected) == c.distinctFailures(draft) {
				break
			}
			result.Trials = append(result.Trials, t)
		}
		if len(result.Trials) > 0 {
			results = append(results, result)
		}
	}
	return problem.Sample(results, r.RetryDrafts, fmt.Sprint(c.seed)), nil
}

// distinctFailures counts a case that the pool repeats once, as a prompt shows it.
func (c chooser) distinctFailures(draft problem.Draft) int {
	// The problem's cases were read when it was loaded.
	cases, _ := c.p.Cases(c.p.Pool)
	keys := map[string]bool{}
	for i := range draft.Failed {
		keys[cases[i].Key] = true
	}
	return len(keys)
}

func (c chooser) retry(ctx context.Context, a arm, draft problem.Draft, limit Limit) (Trial, error) {
	places := slices.Sorted(maps.Keys(draft.Failed))
	marked := slices.Clone(c.p.Pool)
	var failures []testcase.Example
	for _, i := range places {
		marked[i].Failed, marked[i].Gave = true, draft.Failed[i]
		failures = append(failures, marked[i])
	}
	c.p.Pool = failures
	if a.name == Retried {
		c.p.Pool = marked
	}
	t, err := c.choose(ctx, a, limit, 0)
	if a.name != Retried {
		for n, i := range t.Selected {
			t.Selected[n] = places[i]
		}
	}
	// An assistant's model has the draft in its conversation already.
	code := strings.ReplaceAll(strings.TrimRight(draft.Program, "\n"), "\n", "\n    ")
	t.prompt = "Your last attempt was:\n\n    " + code + "\n\n" + t.prompt
	return t, err
}
