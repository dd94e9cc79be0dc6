package pool

import (
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"exemplar/internal/lang"
)

// record is a table's row or a JSON object.
type record struct {
	line  int
	cells []cell
}

type cell struct {
	name, text string
	// value is set where the file is JSON, and so gives the type itself.
	value jsontext.Value
}

// role is what a column or a field is for.
type role int

const (
	roleUnknown role = iota
	roleParameter
	roleText
	roleInput
	roleArgs
	roleOutput
	roleRaises
	roleID
	rolePinned
	roleCovers
	roleNote
)

var separators = strings.NewReplacer(" ", "", "\u00a0", "", "_", "", "-", "")

func normal(name string) string { return separators.Replace(strings.ToLower(name)) }

// roleOf reads a name. A parameter's name comes first, so a function may take a "text".
func roleOf(name string, target Target) role {
	if name != "" && parameterIndex(name, target) >= 0 {
		return roleParameter
	}
	switch normal(name) {
	case "text", "assertion":
		return roleText
	case "input", "inputs", "call", "in":
		return roleInput
	case "args", "arguments":
		return roleArgs
	case "output", "out", "expected", "expectedoutput", "expectedresult", "result", "returns", "want":
		return roleOutput
	case "raises", "throws", "exception", "error":
		return roleRaises
	case "id", "name":
		return roleID
	case "pinned":
		return rolePinned
	case "covers":
		return roleCovers
	case "note", "notes", "comment", "comments", "description", "#":
		return roleNote
	}
	return roleUnknown
}

func parameterIndex(name string, target Target) int {
	index := slices.IndexFunc(target.Parameters, func(p lang.Parameter) bool { return p.Name == name })
	if index < 0 {
		index = slices.IndexFunc(target.Parameters, func(p lang.Parameter) bool { return normal(p.Name) == normal(name) })
	}
	return index
}

// column holds what all the cells under one name have in common.
type column struct {
	name string
	role role
	// position is a parameter's place in the call.
	position int
	// typ is the type that the signature gives its values.
	typ string
	// prose is set if some cell can only be text, and quotes if some cell is a string literal.
	prose, quotes bool
	// callsTarget is set if some cell calls the target, and callless if some cell calls nothing.
	callsTarget, callless bool
}

type layout struct {
	target  Target
	columns map[string]*column
	// inOrder lists the columns as they first appear.
	inOrder []*column
}

// maxColumns is far more than a function has parameters.
const maxColumns = 1000

func newLayout(records []record, target Target) (*layout, error) {
	l := &layout{target: target, columns: map[string]*column{}}
	for _, r := range records {
		for _, c := range r.cells {
			col := l.columns[c.name]
			if col == nil {
				if len(l.inOrder) == maxColumns {
					return nil, fmt.Errorf("line %d: there are more than %d columns or fields", r.line, maxColumns)
				}
				col = l.newColumn(c.name)
			}
			col.observe(c, target)
		}
	}
	l.settleParameters()
	return l, nil
}

func (l *layout) newColumn(name string) *column {
	col := &column{name: name, role: roleOf(name, l.target)}
	switch params := l.target.Parameters; {
	case name == "":
		col.role = roleText
	case col.role == roleParameter:
		col.position = parameterIndex(name, l.target)
		col.typ = params[col.position].Type
	case col.role == roleOutput:
		col.typ = l.target.Result
	case col.role == roleInput && len(params) > 0:
		col.typ = params[0].Type
	}
	l.columns[name], l.inOrder = col, append(l.inOrder, col)
	return col
}

func (col *column) observe(c cell, target Target) {
	text := strings.TrimSpace(c.text)
	if text == "" || c.value.Kind() == 'n' {
		return
	}
	if !col.listsArguments(c, target) {
		col.prose = col.prose || !looksLikeValue(text)
		col.quotes = col.quotes || quoted.MatchString(text)
	}
	if col.role == roleInput || col.role == roleParameter {
		col.callsTarget = col.callsTarget || startsWithCall.MatchString(text) && calls(text, target.Name)
		col.callless = col.callless || !startsWithCall.MatchString(text)
	}
}

// settleParameters decides what only the whole file shows.
func (l *layout) settleParameters() {
	has := func(role role) bool {
		return slices.ContainsFunc(l.inOrder, func(col *column) bool { return col.role == role })
	}
	// A parameter may share its name with a field of the API's own forms.
	for _, col := range l.inOrder {
		if col.role != roleParameter {
			continue
		}
		usual := roleOf(col.name, Target{})
		if usual == roleArgs || usual != roleUnknown && (col.callsTarget || has(roleInput) || has(roleArgs)) {
			col.role = usual
		}
	}
	if has(roleParameter) || has(roleInput) || has(roleArgs) || has(roleText) {
		return
	}
	position := 0
	for _, col := range l.inOrder {
		if col.role == roleUnknown {
			col.role, col.position = roleParameter, position
			if position < len(l.target.Parameters) {
				col.typ = l.target.Parameters[position].Type
			}
			position++
		}
	}
}

// holdsCalls reports whether an input column has whole calls, and not arguments.
func (col *column) holdsCalls() bool { return col.callsTarget || !col.callless }

func (l *layout) ignored() (names []string) {
	for _, col := range l.inOrder {
		if col.role == roleUnknown {
			names = append(names, col.name)
		}
	}
	return names
}
