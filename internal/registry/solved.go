package registry

import (
	"slices"
	"strings"

	"exemplar/internal/problem"
	"exemplar/internal/prompt"
	"exemplar/internal/rank"
)

// Runs are sampled to fit a training's limits, since nobody can edit them to.
const (
	// MaxRuns is how many solved runs are worth offering to AddSolved.
	MaxRuns     = MaxCases / runPoolSize
	runPoolSize = 32
	maxRunCase  = 2 << 10
)

// AddSolved adds a run with the solution from its feedback, and a sample of its
// cases. Offer the newest first: a later offer of the same function is left
// out, so that none is both trained and tested on. So is a run that is too large.
func (t *Training) AddSolved(run rank.Request, solution string) {
	// The solution is scored as a function's body, which only the default template leads up to.
	spec := prompt.Spec{Description: run.Description, Signature: run.Signature, Language: run.Language}
	p := problem.Problem{ID: problem.IDOf(spec), Spec: spec}.SolvedBy(solution)
	for _, e := range run.Examples {
		if len(e.Text)+len(e.Input)+len(e.Output)+len(e.Args)+len(e.Expected)+len(e.Raises) <= maxRunCase {
			p.Pool = append(p.Pool, rank.Example{Example: e.Example})
		}
	}
	known := slices.ContainsFunc(t.Problems, func(other problem.Problem) bool { return other.ID == p.ID })
	if known || len(t.Problems) >= MaxRuns || len(p.Pool) < 2 || textSize(p) > MaxProblemText || strings.TrimSpace(p.Solution) == "" {
		return
	}
	t.Problems = append(t.Problems, p.CutToTrain(runPoolSize, uint64(t.Seed)))
}
