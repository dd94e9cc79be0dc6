package rank

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"exemplar/internal/prompt"
	"exemplar/internal/retry"
)

// abridgeRemarks makes room for more failures where they do not all fit, and reports whether it has.
// What a repair gets wrong is nearly always a failure that it was not shown.
func (s *suite) abridgeRemarks(pool *Pool) bool {
	if s.kinds == nil {
		return false
	}
	trial := pool.withPinned(room{pool.room.tokens, pool.Size})
	isLeftOut := func(c *Candidate) bool { return c.Failed && !trial.Has(c) && !trial.Take(c) }
	if !slices.ContainsFunc(pool.Open, isLeftOut) {
		return false
	}
	for i := range s.cases {
		s.cases[i].Remark = ""
	}
	for _, kind := range s.kinds {
		c := &s.cases[kind.First]
		c.Remark = retry.Brief().Remark(retryCase(c), kind.Alike)
	}
	return true
}

// notes returns one for each kind of failure whose case is too long to show, and then
// the request's, which may be of other functions.
func (s *suite) notes(req Request, pool *Pool) (notes []string) {
	isOpen := pool.isOpen()
	for _, kind := range s.kinds {
		if c := &s.cases[kind.First]; !isOpen[kind.First] {
			notes = append(notes, strings.Join(strings.Fields(c.shortName()), " ")+": "+retry.Account(retryCase(c), kind.Alike))
		}
	}
	return append(notes, req.Notes...)
}

// shortName stands for a case that cannot be shown. A row of a whole test gives its values too.
func (c *Candidate) shortName() string {
	name := cmp.Or(c.Origin.Test, c.Title, c.id, fmt.Sprintf("%.24s…", c.Text))
	if c.Whole && c.Origin.Row > 0 {
		values, isCall := strings.CutPrefix(c.Text, name+"(")
		if isCall {
			values = strings.TrimSuffix(values, ")")
		}
		return fmt.Sprintf("%s [%.160s]", name, strings.ReplaceAll(values, "\n", "; "))
	}
	return name
}

// isOpen says of each request index whether the case could be shown.
func (p *Pool) isOpen() []bool {
	isOpen := make([]bool, p.Size)
	for _, c := range p.Open {
		isOpen[c.Index] = true
	}
	return isOpen
}

// addNotes puts as many notes into every prompt as fit in their share of the
// room. The first is cut short rather than left out.
func (p *Pool) addNotes(ctx context.Context, counter Counter, notes []string) error {
	if len(notes) == 0 || p.limits.examples == 0 {
		return nil
	}
	notes, err := fitNotes(ctx, counter, p.builder, notes, p.roomForNotes())
	if err != nil || len(notes) == 0 {
		return err
	}

	plain := p.builder
	p.builder = plain.ForRetry(notes)
	noted, err := p.render(ctx, counter, p.pinned)
	if err != nil {
		return err
	}
	if !noted.cost.within(p.limits.budget) {
		p.builder = plain
		return nil
	}
	p.room.tokens = p.limits.budget.minus(noted.cost)
	return nil
}

// roomForNotes is two thirds of the room. With failed cases to show it is a
// third, or what the shortest of them leaves.
func (p *Pool) roomForNotes() int {
	room, shortest := min(p.room.tokens.prompt, p.room.tokens.block), math.MaxInt
	for _, c := range p.Open {
		if c.Failed && !c.Pinned {
			shortest = min(shortest, c.Tokens)
		}
	}
	if shortest > room {
		return room / 3 * 2
	}
	return min(room/3, room-shortest)
}

// fitNotes returns the first notes that fit in some tokens.
func fitNotes(ctx context.Context, counter Counter, builder *prompt.Builder, notes []string, tokens int) ([]string, error) {
	const maxNotes, shortestNote = 32, 24
	notes = slices.Clone(notes[:min(len(notes), maxNotes)])
	for {
		texts := make([]string, len(notes))
		for i, note := range notes {
			texts[i] = builder.Embed(builder.Note(note))
		}
		counts, err := counter.Count(ctx, texts)
		if err != nil {
			return nil, err
		}
		fitting := 0
		for left := tokens; fitting < len(notes) && counts[fitting] <= left; fitting++ {
			left -= counts[fitting]
		}
		if fitting > 0 || len(notes[0]) < 2*shortestNote {
			return notes[:fitting], nil
		}
		// A build error names its place first and its cause last, so the middle goes.
		keep := len(notes[0]) * 3 / 8
		notes = []string{strings.ToValidUTF8(notes[0][:keep]+"…"+notes[0][len(notes[0])-keep:], "")}
	}
}
