package registry

import (
	"bytes"
	"encoding/gob"

	"exemplar/internal/problem"
	"exemplar/internal/prompt"
	"exemplar/internal/testcase"
)

// storedProblem is a problem that waits in the database to be labelled, as a
// gob. A training may span an upgrade, so fields may be added, but not renamed.
type storedProblem struct {
	ID, Package string
	Spec        struct{ Description, Signature, Function, Language, Template, Layout, Before, After string }
	Solution    string
	Pool        []storedCase
	// Drafts holds, for each one, the places of the cases that it failed.
	Drafts [][]int
}

type storedCase struct {
	Example struct {
		Text, Input, Output, Raises string
		Args, Expected              []byte
	}
	Message, Title string
	Whole          bool
	Setup          []string
}

// storeCase keeps what a prompt for a first attempt shows of a case.
func storeCase(e testcase.Example) (c storedCase) {
	c.Example.Text, c.Example.Input, c.Example.Output, c.Example.Raises = e.Text, e.Input, e.Output, e.Raises
	c.Example.Args, c.Example.Expected = e.Args, e.Expected
	c.Message, c.Title, c.Whole, c.Setup = e.Message, e.Title, e.Whole, e.Setup
	return c
}

func (c storedCase) example() (e testcase.Example) {
	e.Text, e.Input, e.Output, e.Raises = c.Example.Text, c.Example.Input, c.Example.Output, c.Example.Raises
	e.Args, e.Expected = c.Example.Args, c.Example.Expected
	e.Message, e.Title, e.Whole, e.Setup = c.Message, c.Title, c.Whole, c.Setup
	return e
}

func encodeProblem(p problem.Problem) ([]byte, error) {
	stored := storedProblem{ID: p.ID, Package: p.Package, Solution: p.Solution}
	spec := &stored.Spec
	spec.Description, spec.Signature, spec.Language = p.Spec.Description, p.Spec.Signature, p.Spec.Language
	spec.Template, spec.Before, spec.After = p.Spec.Template, p.Spec.Before, p.Spec.After
	spec.Function, spec.Layout = p.Spec.Function, p.Spec.Layout
	for _, e := range p.Pool {
		stored.Pool = append(stored.Pool, storeCase(e))
	}
	for _, draft := range p.Drafts {
		var failed []int
		for place := range draft.Failed {
			failed = append(failed, place)
		}
		stored.Drafts = append(stored.Drafts, failed)
	}
	var data bytes.Buffer
	err := gob.NewEncoder(&data).Encode(stored)
	return data.Bytes(), err
}

func decodeProblem(data []byte) (problem.Problem, error) {
	var stored storedProblem
	if err := gob.NewDecoder(bytes.NewReader(data)).Decode(&stored); err != nil {
		return problem.Problem{}, err
	}
	spec := stored.Spec
	p := problem.Problem{ID: stored.ID, Package: stored.Package, Solution: stored.Solution, Spec: prompt.Spec{
		Description: spec.Description, Signature: spec.Signature, Language: spec.Language,
		Function: spec.Function, Layout: spec.Layout, Template: spec.Template, Before: spec.Before, After: spec.After,
	}}
	for _, c := range stored.Pool {
		p.Pool = append(p.Pool, c.example())
	}
	for _, failed := range stored.Drafts {
		draft := problem.Draft{Failed: map[int]string{}}
		for _, place := range failed {
			draft.Failed[place] = ""
		}
		p.Drafts = append(p.Drafts, draft)
	}
	return p, nil
}
