package registry

import (
	"cmp"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"

	"exemplar/internal/problem"
	"exemplar/internal/prompt"
	"exemplar/internal/rank"
)

// Runs are sampled to fit a training's limits, since nobody can edit them to.
const (
	// MaxRuns is how many runs are worth offering to a RunSet.
	MaxRuns         = 4 * maxRunFunctions
	maxRunFunctions = MaxCases / runPoolSize
	runPoolSize     = 32
	maxRunCase      = 2 << 10
)

// Run is what a stored run can teach.
type Run struct {
	Request rank.Request
	// Shown is each example as the reply showed it, which identifies it across runs.
	Shown []string
	// Failed holds the places of the examples that the attempt before this run failed.
	Failed []int
	// Solution is empty unless code that passed was sent as feedback.
	Solution string
}

// RunSet makes one problem of each function's runs, so that no function is both
// trained and tested on. Add the newest run first.
type RunSet struct {
	Seed      int64
	functions []*function
}

// function holds a sample of the newest run's cases, and of those that earlier drafts failed.
type function struct {
	problem.Problem
	// keys identifies each case of the pool, and failures those that each draft failed.
	keys     []uint64
	failures [][]uint64
}

// Add leaves out a run that is too large.
func (s *RunSet) Add(run Run) {
	// A solution is scored as a function's body, which only the default template leads up to.
	spec := run.Request.Spec
	spec.Template, spec.Layout, spec.Before, spec.After = "", "", "", ""
	id := problem.IDOf(prompt.Spec{Description: spec.Description, Signature: cmp.Or(spec.Signature, spec.Function)})
	at := slices.IndexFunc(s.functions, func(f *function) bool { return f.ID == id })
	if at < 0 {
		fresh := &function{Problem: problem.Problem{ID: id, Spec: spec}}
		if len(s.functions) == maxRunFunctions || textSize(fresh.Problem) > MaxProblemText {
			return
		}
		at = len(s.functions)
		s.functions = append(s.functions, fresh)
	}
	f := s.functions[at]
	if f.Solution == "" && strings.TrimSpace(run.Solution) != "" {
		if solved := f.SolvedBy(run.Solution); textSize(solved) <= MaxProblemText {
			f.Problem = solved
		}
	}
	f.addCases(run)
}

func (f *function) addCases(run Run) {
	key := func(i int) uint64 { return xxhash.Sum64String(run.Shown[i]) }
	var failed []uint64
	for _, i := range run.Failed {
		failed = append(failed, key(i))
	}
	if failed != nil {
		f.failures = append(f.failures, failed)
	}

	take := func(places []int, upTo int) {
		places = slices.DeleteFunc(slices.Clone(places), func(i int) bool { return run.Request.Examples[i].Size() > maxRunCase })
		for _, i := range problem.Sample(places, runPoolSize, f.ID) {
			if len(f.Pool) < upTo && !slices.Contains(f.keys, key(i)) {
				f.Pool = append(f.Pool, storeCase(run.Request.Examples[i]).example())
				f.keys = append(f.keys, key(i))
			}
		}
	}
	if len(f.Pool) < 2 {
		all := make([]int, len(run.Shown))
		for i := range all {
			all[i] = i
		}
		take(all, runPoolSize)
	}
	take(run.Failed, 2*runPoolSize)
}

// Problems returns those that have two cases, and a solution or a draft.
func (s *RunSet) Problems() []problem.Problem {
	var problems []problem.Problem
	for _, f := range s.functions {
		p := f.Problem
		for _, failed := range f.failures {
			draft := problem.Draft{Failed: map[int]string{}}
			for i, key := range f.keys {
				if slices.Contains(failed, key) {
					draft.Failed[i] = ""
				}
			}
			if len(draft.Failed) > 0 {
				p.Drafts = append(p.Drafts, draft)
			}
		}
		if len(p.Pool) >= 2 && (strings.TrimSpace(p.Solution) != "" || p.Drafts != nil) {
			problems = append(problems, p.CutToTrain(runPoolSize, uint64(s.Seed)))
		}
	}
	return problems
}
