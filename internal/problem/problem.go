// Package problem holds a function to write with its cases, and says how
// problems are split and sampled. It does no I/O.
package problem

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"fmt"

	"exemplar/internal/prompt"
	"exemplar/internal/testcase"
)

// Problem is a function to write, with its cases.
type Problem struct {
	ID string
	// Package groups problems that are alike. They share a split, and are
	// resampled together. It is empty for a problem that stands alone.
	Package string
	Spec    prompt.Spec
	// Solution is what follows the docstring prompt, and empty where it is unknown.
	Solution string
	// Pool is what a ranker may choose from.
	Pool []testcase.Example
	// Human holds the examples that a benchmark's authors put in the
	// description, written like those of the pool.
	Human []testcase.Example
	// Judged shares no input with Pool or Human. Where a case has only an Input,
	// the solution supplies the answer.
	Judged []testcase.Case
	// Tolerance is the absolute error allowed in floats. Zero means 1e-6.
	Tolerance float64
	// WholeSuite says that the pool is a real test suite. A program must pass
	// all of it, shown cases included, so none is held out.
	WholeSuite bool
	Drafts     []Draft
}

// Draft is a wrong attempt at a problem.
type Draft struct {
	// Failed maps the place in the pool of each case that it fails to what it
	// gave, which is empty where that is unknown.
	Failed map[int]string `json:"failed"`
	// Program is empty where it was not kept.
	Program string `json:"program,omitzero"`
	// ExampleTokens is how much of the pool its author was shown.
	ExampleTokens int `json:"example_tokens,omitzero"`
}

// Split is a share of the problems.
type Split string

// The splits hold 60, 20 and 20 percent of the problems.
const (
	Train      Split = "train"
	Validation Split = "validation"
	Test       Split = "test"
)

// Group is the problem's package, or its id if it has none.
func (p Problem) Group() string { return cmp.Or(p.Package, p.ID) }

// SplitOf depends on a problem's Group alone. It takes no seed, so that no
// network, whoever trained it, has met a test problem.
func SplitOf(group string) Split {
	sum := sha256.Sum256([]byte(group))
	return [...]Split{Train, Train, Train, Validation, Test}[binary.BigEndian.Uint64(sum[:8])%5]
}

// Cases returns the examples as the problem's prompts would show them.
func (p Problem) Cases(examples []testcase.Example) ([]testcase.Case, error) {
	b, err := prompt.New(p.Spec)
	if err != nil {
		return nil, err
	}
	cases := make([]testcase.Case, len(examples))
	for i, e := range examples {
		if cases[i], err = b.Case(e); err != nil {
			return nil, fmt.Errorf("examples[%d]: %w", i, err)
		}
	}
	return cases, nil
}

// Head returns the text that Solution follows, and the function's name, which
// is empty where the problem has no signature.
func (p Problem) Head() (head, function string, err error) {
	p.Spec.Template = prompt.Docstring
	b, err := prompt.New(p.Spec)
	if err != nil {
		return "", "", err
	}
	return b.Render(), b.Function().Name, nil
}
