package eval

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"

	"exemplar/internal/problem"
	"exemplar/internal/rank"
)

// Measure is a way to tell a good choice of examples from a bad one.
type Measure string

// The measures, by the names that flags and reports use.
const (
	// NearMiss is the percentage of near misses that a shown case contradicts.
	NearMiss Measure = "near-miss"
	// Target is the log perplexity of the reference solution after the prompt.
	Target Measure = "target"
	// Pass is the percentage of generated programs that pass every judged case.
	Pass Measure = "pass"
	// Single scores the solution after each single case, for the Study.
	Single Measure = "single"
)

// The arms that are not rankers.
const (
	None  = "none"
	Human = "human"
)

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

// headlineTokens is the budget that a report leads with, where it was measured.
const headlineTokens = 128

// Options says what to measure. Resolve fills in what is left at zero.
type Options struct {
	// Data holds paths, or the names of benchmarks.
	Data     []string        `json:"data"`
	Splits   []problem.Split `json:"splits"`
	Rankers  []string        `json:"rankers"`
	Measures []Measure       `json:"measures"`
	Limits   []Limit         `json:"limits"`
	// PassLimits are those at which programs are generated.
	PassLimits []Limit `json:"pass_limits"`
	// Problems and SingleProblems cut each data set. Zero keeps all.
	Problems       int    `json:"problems"`
	PoolSize       int    `json:"pool_size"`
	SingleProblems int    `json:"single_problems"`
	SinglePoolSize int    `json:"single_pool_size"`
	Seed           uint64 `json:"seed"`
	// Quick makes the defaults small.
	Quick bool `json:"quick"`

	// Generator is nil where there is none, and then Pass cannot be measured.
	Generator *Generator `json:"-"`
	// CacheDir keeps every slow result.
	CacheDir string    `json:"-"`
	Progress io.Writer `json:"-"`
}

// Resolve returns the options with their defaults, or says what is wrong with them.
func (o Options) Resolve() (Options, error) {
	def := Options{Limits: Limits([]int{1, 2, 4, 6, 10}, []int{64, headlineTokens, 256}), PoolSize: 100, SinglePoolSize: 32}
	if o.Quick {
		def = Options{
			Limits: Limits([]int{1, 3, 6}, []int{headlineTokens}), PassLimits: Limits(nil, []int{headlineTokens}),
			Problems: 10, PoolSize: 16, SingleProblems: 12, SinglePoolSize: 10,
		}
	}
	if min(o.Problems, o.PoolSize, o.SingleProblems, o.SinglePoolSize) < 0 {
		return o, errors.New("numbers of problems and pool sizes cannot be negative")
	}
	o.Problems, o.PoolSize = cmp.Or(o.Problems, def.Problems), cmp.Or(o.PoolSize, def.PoolSize)
	o.SingleProblems, o.SinglePoolSize = cmp.Or(o.SingleProblems, def.SingleProblems), cmp.Or(o.SinglePoolSize, def.SinglePoolSize)
	o.Data = first(o.Data, []string{"humaneval+", "mbpp+"})
	o.Splits = first(o.Splits, []problem.Split{problem.Test})
	o.Progress = cmp.Or(o.Progress, io.Discard)

	measures := []Measure{NearMiss, Target, Pass, Single}
	if err := known("measure", o.Measures, measures); err != nil {
		return o, err
	}
	if o.Generator == nil && o.measures(Pass) {
		return o, errors.New("pass@1 needs a model to write programs; give --generator-url")
	}
	o.Measures = slices.DeleteFunc(measures, func(m Measure) bool {
		return m == Pass && o.Generator == nil || len(o.Measures) > 0 && !o.measures(m)
	})

	if err := known("ranker", o.Rankers, rank.Rankers()); err != nil {
		return o, err
	}
	trained := slices.Contains(o.Splits, problem.Train)
	if trained && slices.Contains(o.Rankers, rank.MLP) {
		return o, errors.New("`mlp` was fitted to the train split, so it cannot be measured there; leave out the one or the other")
	}
	o.Rankers = slices.DeleteFunc(rank.Rankers(), func(name string) bool {
		// Random is what the others are measured against.
		return name == rank.MLP && trained || name != rank.Random && len(o.Rankers) > 0 && !slices.Contains(o.Rankers, name)
	})

	if o.PassLimits = first(o.PassLimits, o.Limits, def.PassLimits, def.Limits); !o.measures(Pass) {
		o.PassLimits = nil
	}
	o.Limits = slices.Concat(first(o.Limits, def.Limits), o.PassLimits)
	slices.SortFunc(o.Limits, func(a, b Limit) int { return cmp.Or(a.Tokens-b.Tokens, a.Count-b.Count) })
	o.Limits = slices.Compact(o.Limits)
	if slices.ContainsFunc(o.Limits, func(l Limit) bool { return l.Count+l.Tokens < 1 }) {
		return o, errors.New("counts and budgets must be at least 1")
	}
	return o, nil
}

func (o Options) measures(m Measure) bool { return slices.Contains(o.Measures, m) }

// Headline is the limit that a report leads with for a measure.
func (o Options) Headline(m Measure) Limit {
	limits := o.Limits
	if m == Pass && len(o.PassLimits) > 0 {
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
