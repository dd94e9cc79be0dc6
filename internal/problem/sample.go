package problem

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"slices"

	"exemplar/internal/prompt"
	"exemplar/internal/testcase"
)

// Cut returns the problem with a Sample of n cases of its pool.
func (p Problem) Cut(n int, seed uint64) Problem {
	failed, passed := p.byOutcome()
	all := slices.Sorted(slices.Values(slices.Concat(failed, passed)))
	return p.keep(Sample(all, n, fmt.Sprint(seed, " ", p.ID)))
}

// CutToTrain is Cut, but gives up to half of the places to cases that a draft
// failed. They are often too few for an even sample to meet.
func (p Problem) CutToTrain(n int, seed uint64) Problem {
	if n <= 0 {
		return p
	}
	lot := fmt.Sprint(seed, " ", p.ID)
	failed, passed := p.byOutcome()
	failed = Sample(failed, max(1, n/2, n-len(passed)), lot)
	kept := slices.Concat(failed, Sample(passed, max(1, n-len(failed)), lot))
	slices.Sort(kept)
	return p.keep(kept)
}

// Failures returns, for each case of the pool, the share of the drafts that fail it.
func (p Problem) Failures() []float64 {
	shares := make([]float64, len(p.Pool))
	for _, draft := range p.Drafts {
		for i := range draft.Failed {
			shares[i] += 1 / float64(len(p.Drafts))
		}
	}
	return shares
}

// byOutcome returns the places of the cases that some draft failed, and of the rest.
func (p Problem) byOutcome() (failed, passed []int) {
	for i, share := range p.Failures() {
		if share > 0 {
			failed = append(failed, i)
		} else {
			passed = append(passed, i)
		}
	}
	return failed, passed
}

// keep cuts the pool to the cases at those places, and renumbers the drafts' failures.
func (p Problem) keep(places []int) Problem {
	pool := make([]testcase.Example, len(places))
	for i, place := range places {
		pool[i] = p.Pool[place]
	}
	drafts := slices.Clone(p.Drafts)
	for d, draft := range p.Drafts {
		drafts[d].Failed = map[int]string{}
		for i, place := range places {
			if gave, failed := draft.Failed[place]; failed {
				drafts[d].Failed[i] = gave
			}
		}
	}
	p.Pool, p.Drafts = pool, drafts
	return p
}

// Sample draws at most n items, in their own order. A smaller sample is part of
// a larger one with the same seed. Zero keeps all.
func Sample[T any](all []T, n int, seed string) []T {
	if n <= 0 || n >= len(all) {
		return all
	}
	order, lots := make([]int, len(all)), make([][sha256.Size]byte, len(all))
	for i := range all {
		order[i], lots[i] = i, sha256.Sum256(fmt.Append(nil, seed, " ", i))
	}
	slices.SortFunc(order, func(a, b int) int { return bytes.Compare(lots[a][:], lots[b][:]) })
	slices.Sort(order[:n])
	kept := make([]T, n)
	for i := range kept {
		kept[i] = all[order[i]]
	}
	return kept
}

// HoldOut moves two fifths of the pool's inputs to the judged cases. A whole
// suite is judged by every case, and keeps its pool.
func (p Problem) HoldOut() (Problem, error) {
	cases, err := p.Cases(p.Pool)
	if err != nil {
		return Problem{}, err
	}
	if p.WholeSuite {
		p.Judged = cases
		return p, nil
	}
	b, err := prompt.New(p.Spec)
	if err != nil {
		return Problem{}, err
	}
	input := func(c testcase.Case) string {
		// With one result for all, cases differ by their input alone.
		if same, err := b.Case(testcase.Example{Input: c.Input, Output: "0"}); err == nil {
			return same.Key
		}
		return c.Key
	}
	var inputs []string
	for _, c := range cases {
		inputs = append(inputs, input(c))
	}
	slices.Sort(inputs)
	inputs = slices.Compact(inputs)
	if len(inputs) < 2 {
		return Problem{}, fmt.Errorf("problem %q needs examples with two different inputs: one to show and one to judge by", p.ID)
	}
	held := Sample(inputs, max(1, 2*len(inputs)/5), p.ID)
	all := p.Pool
	p.Pool = nil
	for i, c := range cases {
		if _, found := slices.BinarySearch(held, input(c)); found {
			p.Judged = append(p.Judged, c)
		} else {
			p.Pool = append(p.Pool, all[i])
		}
	}
	return p, nil
}
