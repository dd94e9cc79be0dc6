package prompt

import (
	"slices"
	"strings"

	"exemplar/internal/testcase"
)

// part is one or more whole lines of a block.
type part struct {
	text string
	// owner is the index of the case that the text is, and -1 for anything else.
	owner int
	// input is the start of a case's text that is not its result.
	input string
}

// block collects the parts that show some cases.
type block struct {
	parts []part
	// defined holds the definition that each name last had, so that one which
	// several cases share is printed once.
	defined map[string]string
	// spaced is set where the last case wants an empty line after it.
	spaced bool
	// remarks is set where cases are shown with their remarks.
	remarks bool
}

// layOut returns the parts that show the cases, and the order that the cases come in.
// For scoring, it uses no table and leaves out all that is said of the last attempt.
func (b *Builder) layOut(cases []testcase.Case, forScoring bool) (parts []part, order []int) {
	out := block{defined: map[string]string{}, remarks: !forScoring}
	if !forScoring {
		for _, note := range b.notes {
			out.add(b.Note(note))
		}
	}
	var rows []row
	for i := range cases {
		if r, ok := b.row(&cases[i], b.table && !forScoring); ok {
			r.owner = i
			rows = append(rows, r)
		} else {
			b.addCase(&out, &cases[i], i)
			order = append(order, i)
		}
	}
	// Tables go last, so that every line under a heading is one of its rows.
	for _, t := range tablesOf(rows) {
		out.separate(true)
		for _, line := range t.lines() {
			out.add(line)
		}
		order = append(order, t.owners()...)
	}
	return out.parts, order
}

func (b *Builder) addCase(out *block, c *testcase.Case, owner int) {
	setup := b.newDefinitions(out, c.Setup)
	out.separate(c.Whole || len(setup) > 0)
	for _, definition := range setup {
		out.add(definition)
	}
	out.spaced = c.Whole
	if title := b.title(c); title != "" {
		out.add(title)
	}
	text := c.Text
	if out.remarks {
		text = b.remarked(c)
	}
	out.parts = append(out.parts, part{text: text, owner: owner, input: c.Input})
}

// newDefinitions returns the part of a case's set-up that is not in force yet.
// Where a name now means something else, that is all of it, since the rest may depend on the name.
func (b *Builder) newDefinitions(out *block, setup []string) []string {
	names := make([]string, len(setup))
	var missing []string
	redefines := false
	for i, definition := range setup {
		names[i] = b.lang.Lex(definition).Defines()
		if repeats := slices.Index(names[:i], names[i]); repeats >= 0 || names[i] == "" {
			names[i] = definition // they are in force together, so the guess is no name
		}
		last, known := out.defined[names[i]]
		if last != definition {
			missing, redefines = append(missing, definition), redefines || known
		}
		out.defined[names[i]] = definition
	}
	if redefines {
		return setup
	}
	return missing
}

// title returns a comment that names a whole case, unless its own text does.
func (b *Builder) title(c *testcase.Case) string {
	if !c.Whole || c.Title == "" || strings.Contains(c.Text, c.Title) {
		return ""
	}
	return b.lang.LineComment + " " + c.Title
}

func (out *block) add(text string) { out.parts = append(out.parts, part{text: text, owner: -1}) }

// separate puts an empty line between two entries if either wants one.
func (out *block) separate(wanted bool) {
	if len(out.parts) > 0 && (wanted || out.spaced) {
		out.add("")
	}
}

// Piece is text that showing a case adds to a block.
type Piece struct {
	Text string
	// Key is empty for text that is the case's own. Of the pieces with one Key, a block holds one.
	Key string
	// Inline is set for text that joins another piece's line.
	Inline bool
}

// InBlock returns the piece as it stands in a block.
func (p Piece) InBlock() string {
	if p.Inline {
		return p.Text
	}
	return p.Text + "\n"
}

// InPrompt returns a piece as it stands in the prompt.
func (b *Builder) InPrompt(p Piece) string {
	if p.Inline {
		return b.escape(p.Text)
	}
	return b.Embed(p.Text)
}

// Pieces appends what showing a case may add to a block, so that its cost can be counted.
func (b *Builder) Pieces(pieces []Piece, c *testcase.Case) []Piece {
	if r, ok := b.row(c, b.table); ok {
		return r.pieces(pieces)
	}
	for _, definition := range c.Setup {
		pieces = append(pieces, Piece{Text: definition, Key: definition})
	}
	text := b.remarked(c)
	if title := b.title(c); title != "" {
		text = title + "\n" + text
	}
	if c.Whole {
		text += "\n"
	}
	return append(pieces, Piece{Text: text})
}
