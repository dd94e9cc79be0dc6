package main

import (
	"context"
	"fmt"
	"hash/crc32"
	"math/rand/v2"
	"os"
	"slices"

	"gonum.org/v1/gonum/floats"

	"exemplar/internal/diskcache"
	"exemplar/internal/eval/dataset"
	"exemplar/internal/model"
	"exemplar/internal/model/embedded"
	"exemplar/internal/problem"
	"exemplar/internal/rank"
)

// puzzlePool is how many of a puzzle's cases are kept.
const puzzlePool = 100

// sample is a pool with the wrong programs that its cases should rule out.
type sample struct {
	id, group string
	// puzzle is false for a real suite.
	puzzle   bool
	study    *rank.Study
	evidence *evidence
	// failed holds, for each program, whether each case rules it out.
	failed [][]bool
	// random is the share of programs that random picks leave standing, at each of the reported budgets.
	random []float64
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
	engine := rank.New(model.NewCache(src, 64<<20, nil), nil)
	var data []*sample
	for _, path := range slices.Concat(o.Suites, o.Puzzles) {
		set, err := dataset.Load(ctx, path, dataset.Options{CacheDir: cache, PuzzleSplits: []problem.Split{problem.Train}, HoldOut: true})
		if err != nil {
			return nil, err
		}
		for _, p := range set.Problems {
			s, err := newSample(ctx, engine, set, p)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", p.ID, err)
			}
			if s.failed != nil {
				s.evidence, data = o.newEvidence(s), append(data, s)
			}
		}
	}
	return data, nil
}

func newSample(ctx context.Context, engine *rank.Engine, set *dataset.Set, p problem.Problem) (s *sample, err error) {
	if !p.WholeSuite {
		p = p.Cut(puzzlePool, 0)
		misses, err := set.NearMisses(ctx, p, 0)
		if err != nil {
			return nil, err
		}
		for _, miss := range misses {
			p.Drafts = append(p.Drafts, problem.Draft{Failed: miss.Pool})
		}
	}
	s = &sample{id: p.ID, group: p.Group(), puzzle: !p.WholeSuite}
	for _, draft := range p.Drafts {
		failed := make([]bool, len(p.Pool))
		for i := range draft.Failed {
			failed[i] = true
		}
		if len(draft.Failed) > 0 {
			s.failed = append(s.failed, failed)
		}
	}
	if s.study, err = engine.Study(ctx, rank.Request{Spec: p.Spec, Examples: p.Pool, ExampleBudget: new(1 << 20)}); err != nil {
		return nil, err
	}
	const draws = 40
	random := s.newRandom()
	s.random = s.smoothed(func(budgets []int) (chosen [][]*rank.Candidate) {
		for _, tokens := range slices.Repeat(budgets, draws) {
			chosen = append(chosen, s.pickAtRandom(random, tokens))
		}
		return chosen
	})
	return s, nil
}

func (s *sample) newRandom() *rand.Rand {
	return rand.New(rand.NewPCG(uint64(crc32.ChecksumIEEE([]byte(s.id))), 1))
}

func (s *sample) pickAtRandom(random *rand.Rand, tokens int) (picked []*rank.Candidate) {
	for _, i := range random.Perm(len(s.study.Cases)) {
		if c := s.study.Cases[i]; c.Tokens <= tokens {
			picked, tokens = append(picked, c), tokens-c.Tokens
		}
	}
	return picked
}

// stands reports whether a program passes every one of some cases.
func stands(failed []bool, cases []*rank.Candidate) bool {
	return !slices.ContainsFunc(cases, func(c *rank.Candidate) bool { return failed[c.Index] })
}

// reported lists the budgets that figures are given for.
func reported() []int { return []int{128, 256} }

// standingUnder returns the share of the programs that the weights leave standing, at each of the reported budgets.
func (s *sample) standingUnder(w rank.Weights) []float64 {
	return s.smoothed(func(budgets []int) [][]*rank.Candidate { return s.study.Pick(w, budgets) })
}

// smoothed averages the share of programs left standing over the budgets near each
// reported one, so that it matters less whether one more case just fits.
func (s *sample) smoothed(pick func(budgets []int) [][]*rank.Candidate) (shares []float64) {
	for _, tokens := range reported() {
		selections := pick([]int{tokens * 14 / 16, tokens * 15 / 16, tokens, tokens * 17 / 16, tokens * 18 / 16})
		standing := 0
		for _, cases := range selections {
			for _, failed := range s.failed {
				if stands(failed, cases) {
					standing++
				}
			}
		}
		shares = append(shares, float64(standing)/float64(len(selections)*len(s.failed)))
	}
	return shares
}

// summary gives the programs left standing, over what random leaves.
func summary(data []*sample, weights func(*sample) rank.Weights) (text string) {
	for _, set := range []string{"suites", "puzzles"} {
		samples := filter(data, func(s *sample) bool { return s.puzzle == (set == "puzzles") })
		if samples == nil {
			continue
		}
		own, random := make([]float64, len(reported())), make([]float64, len(reported()))
		for _, s := range samples {
			floats.Add(own, s.standingUnder(weights(s)))
			floats.Add(random, s.random)
		}
		text += fmt.Sprintf("%d %s", len(samples), set)
		for i, tokens := range reported() {
			text += fmt.Sprintf(", %.3f at %d", own[i]/random[i], tokens)
		}
		text += ". "
	}
	return text
}
