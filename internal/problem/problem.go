// Package problem reads solved problems, from HumanEval+, MBPP+ or the user's
// own JSON Lines, and runs programs against them in the sandbox.
package problem

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"slices"

	"exemplar/internal/prompt"
	"exemplar/internal/rank"
)

// Problem is a function to write, with cases and a reference solution.
type Problem struct {
	ID   string
	Spec prompt.Spec
	// Solution is what follows the docstring prompt.
	Solution string
	// Pool is what a ranker may choose from.
	Pool []rank.Example
	// Human holds the examples that a benchmark's authors put in the
	// description, written like those of the pool.
	Human []rank.Example
	// Judged shares no input with Pool or Human. Where a case has only an Input,
	// the solution supplies the answer.
	Judged []prompt.Case
	// Tolerance is the absolute error allowed in floats. Zero means 1e-6.
	Tolerance float64
}

// Split is a share of the problems.
type Split string

// The splits hold 60, 20 and 20 percent of the problems.
const (
	Train      Split = "train"
	Validation Split = "validation"
	Test       Split = "test"
)

// SplitOf depends on the id alone. It takes no seed, so that no network, whoever
// trained it, has met a test problem.
func SplitOf(id string) Split {
	sum := sha256.Sum256([]byte(id))
	return [...]Split{Train, Train, Train, Validation, Test}[binary.BigEndian.Uint64(sum[:8])%5]
}

// Cut returns the problem with a seeded sample of at most n cases of its pool,
// in their own order. A smaller sample is part of a larger one. Zero keeps all.
func (p Problem) Cut(n int, seed uint64) Problem {
	p.Pool = sample(p.Pool, n, fmt.Sprint(seed, " ", p.ID))
	return p
}

func sample[T any](all []T, n int, seed string) []T {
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

// holdOut moves two fifths of the pool's inputs to the judged cases.
func (p Problem) holdOut() (Problem, error) {
	cases, err := p.Cases(p.Pool)
	if err != nil {
		return Problem{}, err
	}
	b, err := prompt.New(p.Spec)
	if err != nil {
		return Problem{}, err
	}
	input := func(c prompt.Case) string {
		// With one result for all, cases differ by their input alone.
		if same, err := b.Case(prompt.Example{Input: c.Input, Output: "0"}); err == nil {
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
	held := sample(inputs, max(1, 2*len(inputs)/5), p.ID)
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

// Cases returns the examples as the problem's prompts would show them.
func (p Problem) Cases(examples []rank.Example) ([]prompt.Case, error) {
	b, err := prompt.New(p.Spec)
	if err != nil {
		return nil, err
	}
	cases := make([]prompt.Case, len(examples))
	for i, e := range examples {
		if cases[i], err = b.Case(e.Example); err != nil {
			return nil, fmt.Errorf("examples[%d]: %w", i, err)
		}
	}
	return cases, nil
}
