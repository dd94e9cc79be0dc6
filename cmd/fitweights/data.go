package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"

	"exemplar/internal/diskcache"
	"exemplar/internal/eval/dataset"
	"exemplar/internal/model"
	"exemplar/internal/model/embedded"
	"exemplar/internal/problem"
	"exemplar/internal/rank"
)

const (
	// horizon is the largest budget that the weights are fitted for, in example tokens.
	horizon = 320
	// A suite is also fitted to in this many random parts, so that no one case decides much.
	parts = 5
	// puzzlePool is how many of a puzzle's cases are kept.
	puzzlePool = 100
)

// sample is a pool with the wrong programs that its cases should rule out.
type sample struct {
	group string
	// puzzle is false for a real suite, and part is set for a random part of one.
	puzzle, part bool
	study        *rank.Study
	// failed holds, for each program, whether each case rules it out.
	failed [][]bool
	// random is the share of programs that random picks leave standing, by budget.
	random map[int]float64
}

func (o options) load(ctx context.Context) ([]*sample, error) {
	src, err := embedded.Open(ctx, "", os.Stderr)
	if err != nil {
		return nil, err
	}
	cache, err := diskcache.ResultsDir()
	if err != nil {
		return nil, err
	}
	l := loader{engine: rank.New(model.NewCache(src, 64<<20, nil), nil)}
	for _, path := range slices.Concat(o.Suites, o.Puzzles) {
		set, err := dataset.Load(ctx, path, dataset.Options{CacheDir: cache, PuzzleSplits: []problem.Split{problem.Train}, HoldOut: true})
		if err != nil {
			return nil, err
		}
		for _, p := range set.Problems {
			if err := l.add(ctx, set, p); err != nil {
				return nil, fmt.Errorf("%s: %w", p.ID, err)
			}
		}
	}
	return l.samples, nil
}

type loader struct {
	engine  *rank.Engine
	samples []*sample
}

func (l *loader) add(ctx context.Context, set *dataset.Set, p problem.Problem) error {
	if !p.WholeSuite {
		p = p.Cut(puzzlePool, 0)
		misses, err := set.NearMisses(ctx, p, 0)
		if err != nil {
			return err
		}
		for _, miss := range misses {
			p.Drafts = append(p.Drafts, problem.Draft{Failed: miss.Pool})
		}
		return l.addPool(ctx, p, false)
	}
	err := l.addPool(ctx, p, false)
	for part := 1; part <= parts && err == nil; part++ {
		err = l.addPool(ctx, p.Cut(len(p.Pool)*3/4, uint64(part)), true)
	}
	return err
}

func (l *loader) addPool(ctx context.Context, p problem.Problem, part bool) (err error) {
	s := &sample{group: p.Group(), puzzle: !p.WholeSuite, part: part, random: map[int]float64{}}
	for _, draft := range p.Drafts {
		failed := make([]bool, len(p.Pool))
		for i := range draft.Failed {
			failed[i] = true
		}
		if len(draft.Failed) > 0 {
			s.failed = append(s.failed, failed)
		}
	}
	if s.failed == nil {
		return nil
	}
	req := rank.Request{Spec: p.Spec, Examples: p.Pool, ExampleBudget: new(1 << 20)}
	if s.study, err = l.engine.Study(ctx, req); err != nil {
		return err
	}
	for _, budget := range reported() {
		if !part {
			s.random[budget] = s.standingAtRandom(s.study.Pick(start(), 1<<20), budget)
		}
	}
	l.samples = append(l.samples, s)
	return nil
}

func (s *sample) standingAtRandom(cases []*rank.Candidate, budget int) (standing float64) {
	const draws = 200
	random := rand.New(rand.NewPCG(1, 1))
	for range draws {
		var picked []*rank.Candidate
		left := budget
		for _, i := range random.Perm(len(cases)) {
			if cases[i].Tokens <= left {
				picked, left = append(picked, cases[i]), left-cases[i].Tokens
			}
		}
		standing += s.standing(picked) / draws
	}
	return standing
}

// standing is the share of the wrong programs that pass every one of some cases.
func (s *sample) standing(cases []*rank.Candidate) (share float64) {
	for _, failed := range s.failed {
		if !slices.ContainsFunc(cases, func(c *rank.Candidate) bool { return failed[c.Index] }) {
			share += 1 / float64(len(s.failed))
		}
	}
	return share
}

// reported lists the budgets that figures are given for.
func reported() []int { return []int{128, 256} }

// summary gives the programs left standing, over what random leaves.
func summary(data []*sample, weights func(*sample) rank.Weights) (text string) {
	for _, set := range []string{"suites", "puzzles"} {
		whole := filter(data, func(s *sample) bool { return !s.part && s.puzzle == (set == "puzzles") })
		if whole == nil {
			continue
		}
		text += fmt.Sprintf("%d %s", len(whole), set)
		for _, budget := range reported() {
			var own, random float64
			for _, s := range whole {
				own, random = own+s.standing(s.study.Pick(weights(s), budget)), random+s.random[budget]
			}
			text += fmt.Sprintf(", %.3f at %d", own/random, budget)
		}
		text += ". "
	}
	return text
}
