package table

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"exemplar/internal/testcase"
)

// maxColumns is far more than a function has parameters.
const maxColumns = 1000

// column holds what all the cells under one name have in common.
type column struct {
	spelling
	name string
	role role
	// parameter is the index of the parameter that a roleParameter column is for.
	parameter int
	cells     []cell
	// givesValues is set for results that are never plain text, and givesObjects for those that may be objects.
	givesValues, givesObjects bool
	// allAreStrings is set where there are several cells, and each is a JSON string.
	allAreStrings bool
}

func (col *column) some(test func(cell) bool) bool {
	return slices.ContainsFunc(col.cells, func(c cell) bool { return !c.isBlank() && test(c) })
}

func (col *column) isEmpty() bool { return !col.some(func(cell) bool { return true }) }

func (col *column) all(test func(cell) bool) bool {
	return !col.some(func(c cell) bool { return !test(c) })
}

// layout is how the records of one table give cases.
type layout struct {
	*target
	byName map[string]*column
	// columns are in the order that they first appear.
	columns []*column
}

func newLayout(t *target, records []record) (*layout, error) {
	l := &layout{target: t, byName: map[string]*column{}}
	for _, r := range records {
		for _, c := range r.cells {
			col := l.byName[c.name]
			if col == nil && len(l.columns) == maxColumns {
				return nil, atLine(r.line, fmt.Errorf("there are more than %d columns or fields", maxColumns))
			}
			if col == nil {
				col = &column{name: c.name, role: usualRole(c.name), parameter: t.parameter(c.name)}
				l.byName[c.name], l.columns = col, append(l.columns, col)
			}
			col.cells = append(col.cells, c)
		}
	}
	l.settleNames()
	return l, nil
}

func (l *layout) with(roles ...role) []*column {
	return slices.DeleteFunc(slices.Clone(l.columns), func(col *column) bool { return !slices.Contains(roles, col.role) })
}

func (l *layout) has(roles ...role) bool {
	return slices.ContainsFunc(l.columns, func(col *column) bool { return slices.Contains(roles, col.role) })
}

var startsWithCall = regexp.MustCompile(`^(?:assert |>>> ?|await |new )?[\pL_$][\pL\pN_$.:<>!]*\(`)

// callsTarget reports whether a cell is source that calls the function.
func (t *target) callsTarget(c cell) bool {
	return c.isWritten() && len(c.text) <= testcase.MaxBytes && startsWithCall.MatchString(c.trimmed()) && t.isCalledIn(c.text)
}

// settleNames gives a parameter the column with its name, so that a function may
// take a "text", unless the rest of the file shows that the usual meaning is meant.
func (l *layout) settleNames() {
	inputs := l.with(roleInput, roleArgs)
	othersGiveInput := slices.ContainsFunc(inputs, func(col *column) bool { return col.parameter < 0 })
	parameters := 0
	for _, col := range l.columns {
		if col.parameter >= 0 {
			parameters++
		}
	}
	for _, col := range l.columns {
		isJSON := col.all(func(c cell) bool { return c.json != nil })
		switch {
		case col.name == wholeCase:
			col.role = roleText
		case col.parameter < 0:
			if col.role == roleUnknown && col.some(func(c cell) bool { return l.isNamedBy(c.text) }) && len(l.columns) > 2 {
				col.role = roleFunction
			}
			if !isJSON && (col.role == roleFailed || col.role == roleSetup || col.role == roleTitle) {
				col.role = roleNote
			}
		case col.role == roleArgs && (parameters == 1 || l.Parameters[col.parameter].Variadic), col.role == roleKeywords:
		case col.role == roleInput && col.parameter == 0 && parameters == 1:
		case col.role != roleUnknown && (othersGiveInput || col.some(l.callsTarget)):
		default:
			col.role = roleParameter
		}
	}
	// Beside a result, "text" is what the function takes, unless some cell is a case.
	for _, col := range l.with(roleText) {
		if col.name != wholeCase && l.has(roleResult) && !col.some(func(c cell) bool { return l.isCalledIn(c.text) }) {
			col.role = roleUnknown
		}
	}
}

// settleUnknown decides what the columns with unknown names are. With no other
// input they are the arguments in order. Otherwise they are unused, unless they
// could be an argument: leaving that out would make the case false.
func (l *layout) settleUnknown() error {
	unknown := slices.DeleteFunc(l.with(roleUnknown), func(col *column) bool {
		return isBookkeeping(col.name) || col.isEmpty() || strings.HasPrefix(col.name, "__")
	})
	if l.has(roleText) && !l.has(roleResult, roleError) {
		return nil
	}
	if !l.has(roleParameter, roleInput, roleArgs, roleKeywords, roleText) {
		return l.takeInOrder(unknown)
	}
	if l.has(roleText) || slices.ContainsFunc(l.with(roleInput), func(col *column) bool { return col.some(l.callsTarget) }) {
		return nil
	}
	for index, p := range l.Parameters {
		isGiven := slices.ContainsFunc(l.with(roleParameter), func(col *column) bool { return col.parameter == index })
		inInput := l.has(roleInput, roleArgs) && (index == 0 || isRequired(p))
		if isGiven || inInput || p.Name == "" {
			continue
		}
		if isRequired(p) && !l.has(roleKeywords) {
			return fmt.Errorf("no column or field gives the parameter %s; name one %s", p.Name, p.Name)
		}
		for _, col := range unknown {
			if l.couldGive(col, index) {
				return fmt.Errorf("%.40q could be the argument %s, or not an argument; name it %s, or note", col.name, p.Name, p.Name)
			}
		}
	}
	return nil
}

// couldGive reports whether all of a column's cells are of a parameter's type.
func (l *layout) couldGive(col *column, parameter int) bool {
	typ := l.types[parameter]
	return col.all(func(c cell) bool {
		v, isValue := value{json: c.json}, true
		if c.json == nil {
			v, isValue = l.parse(c.text)
		}
		_, err := l.write(v, typ, "")
		return isValue && err == nil || c.json == nil && typ.Takes('"')
	})
}

func (l *layout) takeInOrder(unknown []*column) error {
	required, positional := 0, 0
	for _, p := range l.Parameters {
		if isRequired(p) {
			required++
		}
		if !p.KeywordOnly {
			positional++
		}
	}
	takesAny := l.parameterAt(len(l.Parameters)) >= 0 && len(unknown) >= required
	if len(unknown) == 0 || len(unknown) != required && len(unknown) != positional && !takesAny {
		return fmt.Errorf("cannot tell which columns or fields are the arguments of %s; name each after its parameter, or one input", l.Name)
	}
	for position, col := range unknown {
		col.role, col.parameter = roleParameter, l.parameterAt(position)
		if col.parameter < 0 {
			return fmt.Errorf("%.40q stands where an argument must go by name; name it after its parameter", col.name)
		}
	}
	return nil
}

// observeSpellings learns how each column of values is written.
func (l *layout) observeSpellings() {
	for _, col := range l.with(roleParameter, roleInput, roleArgs, roleResult) {
		col.typ, col.typeName = l.result, l.Result
		if col.role != roleResult {
			index := 0
			if col.role == roleParameter {
				index = col.parameter
			}
			col.typ, col.typeName = l.types[index], l.Parameters[index].Type
		}
		for _, c := range col.cells {
			isOtherThanValue := col.role == roleResult && l.standsForError(c) || col.role == roleInput && l.listsArguments(c)
			if !isOtherThanValue {
				l.observe(&col.spelling, c)
			}
		}
		col.allAreStrings = len(col.cells) > 1 && col.all(func(c cell) bool { return c.json.Kind() == '"' })
		if col.role == roleResult {
			l.observeResults(col)
		}
	}
}

func (l *layout) ignored() (names []string) {
	for _, col := range l.with(roleUnknown) {
		names = append(names, col.name)
	}
	return names
}
