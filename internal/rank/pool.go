package rank

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"exemplar/internal/model"
	"exemplar/internal/prompt"
)

// job is the state of one request.
type job struct {
	Request
	model    *model.View
	networks Networks
	builder  *prompt.Builder

	cases []candidate
	// open holds the cases that may be shown, the pinned ones among them.
	open, pinned []*candidate
	// room is what the pinned cases leave.
	room room
	// frame is the length in tokens of a prompt with examples, less theirs.
	frame int

	countBytes bool
	degraded   string
	modelTime  time.Duration
	// examplesPerSequence turns the cache's hits into examples.
	examplesPerSequence int
}

// candidate is an example on its way to its Entry.
type candidate struct {
	Entry
	shown  prompt.Case
	covers []string
	// standing is Duplicate or Conflict for a case that its pool rules out.
	standing     Status
	pinned, open bool
	score        float64
}

func (c *candidate) setScore(score float64) { c.score, c.Score = score, &c.score }

// read turns the request's examples into candidates.
func (j *job) read() (err error) {
	if j.builder, err = prompt.New(j.Spec); err != nil {
		return asInvalid("", err)
	}
	j.cases = make([]candidate, len(j.Examples))
	for i, e := range j.Examples {
		shown, err := j.builder.Case(e.Example)
		if err != nil {
			return asInvalid(fmt.Sprintf("examples[%d]", i), err)
		}
		j.cases[i] = candidate{
			Entry: Entry{Index: i, ID: e.ID, Text: shown.Text},
			shown: shown, covers: slices.Clip(e.Covers), pinned: e.Pinned,
		}
	}
	j.reconcile()
	return nil
}

func asInvalid(within string, err error) error {
	if cause, ok := errors.AsType[*prompt.Error](err); ok {
		return &InvalidError{Field: strings.Trim(within+"."+cause.Field, "."), Reason: cause.Reason}
	}
	return err
}

// reconcile marks duplicates and conflicts. Of equal cases the first pinned one
// stands for all, or else the first, and it inherits their labels.
func (j *job) reconcile() {
	type input struct {
		key       string
		contested bool
	}
	standsFor := make(map[string]*candidate, len(j.cases))
	inputs := make(map[string]input, len(j.cases))
	for i := range j.cases {
		c := &j.cases[i]
		if first := standsFor[c.shown.Key]; first == nil || c.pinned && !first.pinned {
			standsFor[c.shown.Key] = c
		}
		if c.shown.InputKey != "" {
			last, seen := inputs[c.shown.InputKey]
			inputs[c.shown.InputKey] = input{c.shown.Key, last.contested || seen && last.key != c.shown.Key}
		}
	}
	for i := range j.cases {
		c := &j.cases[i]
		switch first := standsFor[c.shown.Key]; {
		case inputs[c.shown.InputKey].contested && !first.pinned:
			c.standing = Conflict
		case first != c:
			c.standing, c.pinned = Duplicate, false
			first.covers = append(first.covers, c.covers...)
		}
	}
}

func (j *job) render(cases ...*candidate) string {
	shown := make([]prompt.Case, len(cases))
	for i, c := range cases {
		shown[i] = c.shown
	}
	return j.builder.Render(shown...)
}
