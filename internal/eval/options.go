package eval

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"

	"exemplar/internal/eval/generator"
	"exemplar/internal/problem"
	"exemplar/internal/prompt"
	"exemplar/internal/rank"
)

// Measure is a way to tell a good choice of examples from a bad one.
type Measure string

// The measures, by the names that flags and reports use.
const (
	// Drafts is the percentage of a problem's drafts that a shown case contradicts.
	Drafts Measure = "drafts"
	// NearMiss is the percentage of near misses that a shown case contradicts.
	NearMiss Measure = "near-miss"
	// Target is the log perplexity of the reference solution after the prompt.
	Target Measure = "target"
	// Pass is the percentage of generated programs that pass every judged case.
	Pass Measure = "pass"
	// Retry is the percentage of drafts that a second attempt repairs.
	Retry Measure = "retry"
	// Single scores the solution after each single case, for the Study.
	Single Measure = "single"
)

// RulesOut reports whether the measure counts wrong programs that a case contradicts.
func (m Measure) RulesOut() bool { return m == Drafts || m == NearMiss }

func (m Measure) needsGenerator() bool { return m == Pass || m == Retry }

// Limit caps a prompt's examples by Count or by Tokens, never both. The zero
// value allows none.
type Limit struct {
	Count  int `json:"count,omitzero"`
	Tokens int `json:"tokens,omitzero"`
}

func (l Limit) String() string {
	switch {
	case l.Tokens > 0:
		return fmt.Sprintf("%d example tokens", l.Tokens)
	case l.Count == 1:
		return "1 example"
	}
	return fmt.Sprintf("%d examples", l.Count)
}

// Limits returns a limit for each count and then for each budget of tokens.
func Limits(counts, budgets []int) []Limit {
	var all []Limit
	for _, n := range counts {
		all = append(all, Limit{Count: n})
	}
	for _, n := range budgets {
		all = append(all, Limit{Tokens: n})
	}
	return all
}

const (
	// headlineTokens is the budget that a report leads with, where it was measured.
	headlineTokens = 128
	retryTokens    = 192
)

// Options says what to measure. Run fills in what is left at zero.
type Options struct {
	// Data holds paths, or the names of benchmarks.
	Data []string `json:"data"`
	// Splits, if empty, are all for whole suites, and test for other problems.
	Splits  []problem.Split `json:"splits"`
	Rankers []string        `json:"rankers"`
	// Layouts may be empty, for the template's own.
	Layouts  []string  `json:"layouts"`
	Measures []Measure `json:"measures"`
	Limits   []Limit   `json:"limits"`
	// PassLimits are those at which programs are generated.
	PassLimits []Limit `json:"pass_limits"`
	// RetryTokens is the budget for the cases of a retry.
	RetryTokens int `json:"retry_tokens"`
	// RetryDrafts caps the drafts of one problem that are retried. Zero keeps all.
	RetryDrafts int `json:"retry_drafts"`
	// Problems and SingleProblems cut each data set. Zero keeps all.
	Problems       int    `json:"problems"`
	PoolSize       int    `json:"pool_size"`
	SingleProblems int    `json:"single_problems"`
	SinglePoolSize int    `json:"single_pool_size"`
	Seed           uint64 `json:"seed"`
	// BudgetTokenizer names what tokens are counted in, and is the scorer's when empty.
	BudgetTokenizer string `json:"budget_tokenizer"`
	// Quick makes the defaults small.
	Quick bool `json:"quick"`

	// Generator is nil where there is none.
	Generator generator.Generator `json:"-"`
	// PythonPath holds the folders of the packages that a repository needs.
	PythonPath []string `json:"-"`
	// CacheDir keeps every slow result.
	CacheDir string    `json:"-"`
	Progress io.Writer `json:"-"`
}

func allMeasures() []Measure { return []Measure{Drafts, NearMiss, Target, Pass, Retry, Single} }

// Check says what is wrong with the options, before any data is read.
func (o Options) Check() error {
	switch {
	case min(o.Problems, o.PoolSize, o.SingleProblems, o.SinglePoolSize, o.RetryTokens, o.RetryDrafts) < 0:
		return errors.New("numbers of problems, drafts and tokens and pool sizes cannot be negative")
	case slices.ContainsFunc(slices.Concat(o.Limits, o.PassLimits), func(l Limit) bool { return l.Count+l.Tokens < 1 }):
		return errors.New("counts and budgets must be at least 1")
	case o.Generator == nil && slices.ContainsFunc(o.Measures, Measure.needsGenerator):
		return errors.New("pass and retry need a model to write programs; give --generator-url, or --prompts and then --programs")
	case o.measures(Retry) && !o.isChat():
		return errors.New("a retry is an instruction, which a completion endpoint does not follow; give --generator-chat")
	}
	return cmp.Or(
		known("measure", o.Measures, allMeasures()),
		known("ranker", o.Rankers, rank.Rankers()),
		known("layout", o.Layouts, []string{prompt.Calls, prompt.Table}),
	)
}

// withSizes fills in the defaults that reading the data depends on.
func (o Options) withSizes() Options {
	o.Data = first(o.Data, []string{"humaneval+", "mbpp+"})
	o.Progress = cmp.Or(o.Progress, io.Discard)
	if o.Quick {
		o.Problems, o.PoolSize = cmp.Or(o.Problems, 10), cmp.Or(o.PoolSize, 16)
		o.SingleProblems, o.SinglePoolSize = cmp.Or(o.SingleProblems, 12), cmp.Or(o.SinglePoolSize, 10)
	}
	o.SinglePoolSize = cmp.Or(o.SinglePoolSize, 32)
	o.RetryTokens = cmp.Or(o.RetryTokens, retryTokens)
	return o
}

// withDefaults fills in the rest, which depend on whether the problems are whole suites.
func (o Options) withDefaults(problems []problem.Problem) Options {
	var suites, puzzles bool
	for _, p := range problems {
		suites, puzzles = suites || p.WholeSuite, puzzles || !p.WholeSuite
	}
	usual := map[Measure]bool{
		Drafts: suites, NearMiss: puzzles, Target: puzzles, Single: puzzles,
		Pass: o.Generator != nil, Retry: suites && o.isChat(),
	}
	o.Measures = slices.DeleteFunc(allMeasures(), func(m Measure) bool {
		return !o.measures(m) && (len(o.Measures) > 0 || !usual[m])
	})

	trained := slices.ContainsFunc(problems, isTrainedOn)
	o.Rankers = slices.DeleteFunc(rank.Rankers(), func(name string) bool {
		if len(o.Rankers) == 0 {
			return name == rank.MLP && trained
		}
		// Random is what the others are measured against.
		return name != rank.Random && !slices.Contains(o.Rankers, name)
	})

	limits, passLimits := Limits(nil, []int{headlineTokens, 256}), []Limit(nil)
	switch {
	case o.Quick:
		limits, passLimits = Limits([]int{1, 3, 6}, []int{headlineTokens}), Limits(nil, []int{headlineTokens})
	case puzzles:
		limits = Limits([]int{1, 2, 4, 6, 10}, []int{64, headlineTokens, 256})
	}
	o.PassLimits = first(o.PassLimits, o.Limits, passLimits, limits)
	if !o.measures(Pass) {
		o.PassLimits = nil
	}
	o.Limits = slices.Concat(first(o.Limits, limits), o.PassLimits)
	slices.SortFunc(o.Limits, func(a, b Limit) int { return cmp.Or(a.Tokens-b.Tokens, a.Count-b.Count) })
	o.Limits = slices.Compact(o.Limits)
	return o
}

// poolSize is zero for a whole pool.
func (o Options) poolSize(p problem.Problem) int {
	if p.WholeSuite {
		return o.PoolSize
	}
	return cmp.Or(o.PoolSize, 100)
}

func isTrainedOn(p problem.Problem) bool { return problem.SplitOf(p.Group()) == problem.Train }

func (o Options) measures(m Measure) bool { return slices.Contains(o.Measures, m) }

func (o Options) isChat() bool { return o.Generator != nil && o.Generator.IsChat() }

// Headline is the limit that a report leads with for a measure.
func (o Options) Headline(m Measure) Limit {
	limits := o.Limits
	switch {
	case m == Retry:
		return Limit{Tokens: o.RetryTokens}
	case m == Pass && len(o.PassLimits) > 0:
		limits = o.PassLimits
	}
	if usual := (Limit{Tokens: headlineTokens}); slices.Contains(limits, usual) {
		return usual
	}
	return limits[len(limits)-1]
}

// first returns the first list that is not empty.
func first[T any](lists ...[]T) []T {
	for _, list := range lists {
		if len(list) > 0 {
			return list
		}
	}
	return nil
}

func known[T ~string](what string, given, all []T) error {
	for _, name := range given {
		if !slices.Contains(all, name) {
			return fmt.Errorf("unknown %s %q; choose from %v", what, name, all)
		}
	}
	return nil
}
