package walk

import (
	"fmt"
	"slices"
	"strings"

	"exemplar/internal/suite/ir"
)

// rowText gathers the assignments that stand for the rows of one whole case.
type rowText struct {
	*run
	needs *needs
	// names and values are those of the test's variables.
	names, values []string
	// made assigns the variables of a helper that made a row, where that is not shown.
	made []string
	// held is the value of each name so far.
	held map[string]*term
	// unfaithful is true once the text would not say what the values are.
	unfaithful bool
}

// showRows writes the values that rows give to a test's variables, or nothing if it cannot.
func (r *run) showRows(t *test, rows []row, needs *needs) string {
	text := &rowText{run: r, needs: needs, held: map[string]*term{}}
	asCall := r.dialect.CallRow != nil && len(t.node.Def.Params) > 0
	for _, row := range rows {
		asCall = asCall && row.declared
		if slices.ContainsFunc(row.variables, func(b *binding) bool { return b.term.node == nil }) && row.loop.Kid(0).End > 0 {
			// The row cannot be taken apart, so it is bound as the loop binds it.
			asCall = false
			text.add(row, row.file.Source(row.loop.Kid(0)), row.term)
			continue
		}
		for _, variable := range row.variables {
			text.add(row, variable.name, variable.term)
		}
	}
	if text.unfaithful {
		return ""
	}
	lines := text.made
	if asCall {
		return strings.Join(append(lines, r.dialect.CallRow(t.node.Name, text.names, text.values)), "\n")
	}
	for i, name := range text.names {
		lines = append(lines, fmt.Sprintf(r.dialect.Bind, name, text.values[i]))
	}
	return strings.Join(lines, "\n")
}

func (t *rowText) add(row row, name string, value *term) {
	t.names, t.values = append(t.names, name), append(t.values, t.write(value, row.outside))
	if t.held[name] == nil {
		t.held[name] = value
	}
}

// write returns a value's text. With defines, it adds an assignment for each local variable in it.
func (t *rowText) write(value *term, defines bool) string {
	w := t.newWriter()
	w.asWritten = true
	w.write(value, nil)
	t.needs.named(w.named)
	t.unfaithful = t.unfaithful || w.incomplete
	for _, name := range w.named {
		if defines && name.node.Is(ir.Name) && name.isLocal() && !name.binding.ownVariable {
			t.define(name.binding.name, name.ref)
		}
	}
	return w.text.String()
}

func (t *rowText) define(name string, value *term) {
	switch earlier := t.held[name]; {
	case t.unfaithful || value == nil || len(t.held) > maxPieces || earlier != nil && resolved(earlier) != resolved(value):
		t.unfaithful = true
	case earlier == nil:
		t.held[name] = value
		assignment := fmt.Sprintf(t.dialect.Bind, name, t.write(value, true))
		t.made = append(t.made, assignment)
	}
}
