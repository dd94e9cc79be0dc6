package rank

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"exemplar/internal/model/turns"
	"exemplar/internal/prompt"
	"exemplar/internal/retry"
	"exemplar/internal/testcase"
)

// maxParsedBytes bounds the text whose values are kept as trees, which can take
// fifty times as much. A pool's later cases keep only their outermost values.
const maxParsedBytes = 1 << 20

// alwaysReadBytes is how much of a pool is read however near its deadline is.
const alwaysReadBytes = 128 << 10

// suite is a request's cases, read and compared with each other.
type suite struct {
	// isCut is set where the deadline left some cases unread.
	isCut       bool
	builder     *prompt.Builder
	description string
	cases       []Candidate
	// described finds the cases' traits when it is first called.
	described func() *described
	// kinds groups the failed cases, by request index, where they are to be shown first.
	kinds []retry.Kind
}

// Candidate is a case that may be picked.
type Candidate struct {
	testcase.Case
	// Index is its place in the request.
	Index int
	// Covers holds the caller's labels, with those of its duplicates.
	Covers []string
	Pinned bool
	// Suspect is the Example's, or that of a duplicate.
	Suspect bool
	// Tokens is what showing it alone would take of the budget.
	Tokens int

	id string
	// standing is Duplicate or Conflict for a case that the others rule out, and Unscored for one that was not read.
	standing Status
	// own is what it costs besides the Pool's shared pieces, which shared indexes.
	own    cost
	shared []int32
}

// read is the first stage.
func read(ctx context.Context, req Request) (*suite, error) {
	builder, err := prompt.New(req.Spec)
	if err != nil {
		return nil, AsInvalid(err)
	}
	s := &suite{builder: builder, description: req.Description, cases: make([]Candidate, len(req.Examples))}
	kept := keptWhole(req.Examples)
	// The later stages take about as long as reading.
	due := time.Now().Add(time.Until(req.Deadline) / 2)
	err = inHalves(len(req.Examples), func(from, to int) error {
		parsed := 0
		for i := from; i < to; i++ {
			if err := turns.Yield(ctx); err != nil {
				return err
			}
			e := &req.Examples[i]
			if !req.Deadline.IsZero() && 2*parsed > alwaysReadBytes && !e.Pinned && time.Now().After(due) {
				s.cases[i] = Candidate{Case: testcase.Unread(*e), Index: i, id: e.ID, standing: Unscored}
				continue
			}
			c, err := builder.Case(*e)
			if err != nil {
				return asInvalid(placeOf(i, e.Origin), err)
			}
			parsed += len(c.Text)
			if i >= kept {
				c.Prune()
			}
			s.cases[i] = Candidate{Case: c, Index: i, Covers: slices.Clip(e.Covers), Pinned: e.Pinned, Suspect: e.Suspect, id: e.ID}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	for i := range s.cases {
		s.isCut = s.isCut || s.cases[i].standing == Unscored
	}
	s.reconcile()
	s.described = sync.OnceValue(func() *described { return s.describe(builder.Function()) })
	s.readFailures(req)
	return s, nil
}

// keptWhole returns how many of the first examples are within maxParsedBytes.
func keptWhole(examples []testcase.Example) int {
	size := 0
	for i := range examples {
		e := &examples[i]
		size += len(e.Text) + len(e.Input) + len(e.Output) + len(e.Args) + len(e.Expected)
		if size > maxParsedBytes {
			return i
		}
	}
	return len(examples)
}

// placeOf names a case as its caller knows it.
func placeOf(index int, origin testcase.Origin) string {
	if origin.Path != "" {
		return fmt.Sprintf("%s:%d", origin.Path, origin.Line)
	}
	return fmt.Sprintf("examples[%d]", index)
}

// AsInvalid returns an error of package prompt as an *InvalidError, and any other as it is.
func AsInvalid(err error) error { return asInvalid("", err) }

func asInvalid(within string, err error) error {
	if cause, ok := errors.AsType[*testcase.Error](err); ok {
		field := within + "." + cause.Field
		if within == "" || cause.Field == "" {
			field = within + cause.Field
		}
		return &InvalidError{Field: field, Reason: cause.Reason}
	}
	return err
}

// reconcile marks duplicates and conflicts. Of equal cases the first pinned one
// stands for all, or else the first, and it inherits their labels and failures.
func (s *suite) reconcile() {
	standsFor := make(map[string]*Candidate, len(s.cases))
	firstWithInput := make(map[string]*Candidate, len(s.cases))
	contested := map[string]bool{}
	for i := range s.cases {
		c := &s.cases[i]
		if first := standsFor[c.Key]; first == nil || c.Pinned && !first.Pinned {
			standsFor[c.Key] = c
		}
		if first := firstWithInput[c.InputKey]; first == nil {
			firstWithInput[c.InputKey] = c
		} else if c.Conflicts(&first.Case) {
			contested[c.InputKey] = true
		}
	}
	if len(standsFor) == len(s.cases) && len(contested) == 0 {
		return
	}
	for i := range s.cases {
		c := &s.cases[i]
		switch first := standsFor[c.Key]; {
		case c.standing == Unscored:
		case contested[c.InputKey] && !first.Pinned:
			c.standing = Conflict
		case first != c:
			c.standing, c.Pinned = Duplicate, false
			first.Covers, first.Suspect = append(first.Covers, c.Covers...), first.Suspect || c.Suspect
			if c.Failed && !first.Failed {
				first.Failed, first.Gave = true, c.Gave
			}
		}
	}
}

// placesOf lists the first few of some cases.
func placesOf(cases []*Candidate) string {
	const most = 6
	var places []string
	for _, c := range cases[:min(len(cases), most)] {
		places = append(places, placeOf(c.Index, c.Origin))
	}
	if len(cases) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(places, ", "), len(cases)-most)
	}
	return strings.Join(places, ", ")
}

func casesOf(candidates []*Candidate) []testcase.Case {
	cases := make([]testcase.Case, len(candidates))
	for i, c := range candidates {
		cases[i] = c.Case
	}
	return cases
}
