package pool

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"exemplar/api"
)

// maxRecords leaves room in one file for the cases of other functions.
const maxRecords = 100_000

var errTooMany = fmt.Errorf("it has more than %d rows or cases", maxRecords)

var errNoValue = errors.New("has no value for")

// convert makes cases of a table's rows or a JSON file's objects.
func convert(records []record, target Target) (File, error) {
	l, err := newLayout(records, target)
	if err != nil {
		return File{}, err
	}
	file := File{Ignored: l.ignored()}
	for _, r := range records {
		c, err := l.convert(r)
		hasInput, hasResult := c.Input != "" || c.Args != nil, c.Output+c.Raises != "" || c.Expected != nil
		switch {
		case errors.Is(err, errNoValue):
			file.skip(r.line, err.Error())
		case err != nil:
			return File{}, fmt.Errorf("line %d: %w", r.line, err)
		case c.Text == "" && !hasResult:
			file.skip(r.line, "has no result")
		case c.Text == "" && !hasInput:
			file.skip(r.line, "has no input")
		default:
			file.add(r.line, c, target)
		}
	}
	return file, nil
}

// argument is a cell that holds one argument.
type argument struct {
	cell
	*column
}

func (l *layout) convert(r record) (c api.Case, err error) {
	var inputs []argument
	var output argument
	for _, cell := range r.cells {
		col, text := l.columns[cell.name], strings.TrimSpace(cell.text)
		if cell.value.Kind() == 'n' && col.role != roleParameter && !isValueField(cell, col) {
			continue
		}
		switch col.role {
		case roleText:
			c.Text = text
		case roleRaises:
			c.Raises = text
		case roleID:
			c.ID = text
		case rolePinned:
			c.Pinned = slices.Contains([]string{"true", "yes", "y", "x", "1"}, strings.ToLower(text))
		case roleCovers:
			if c.Covers, err = labels(cell); err != nil {
				return c, err
			}
		case roleParameter, roleInput, roleArgs:
			inputs = append(inputs, argument{cell, col})
		case roleOutput:
			if output.column != nil && output.value.Kind() != 'n' && cell.value.Kind() != 'n' {
				return c, fmt.Errorf("both %s and %s give the result; keep one", output.column.name, col.name)
			}
			if output.column == nil || output.value.Kind() == 'n' {
				output = argument{cell, col}
			}
		}
	}
	if c.Text != "" {
		return c, nil
	}
	if hasOutput := output.isGiven() && (c.Raises == "" || output.text != "" && output.value.Kind() != 'n'); hasOutput {
		if err := l.setResult(&c, output, inputs); err != nil {
			return c, err
		}
	} else if c.Raises == "" {
		return c, nil
	}
	err = l.setInput(&c, inputs)
	return c, err
}

// isValueField reports whether a JSON null is a value there, and not an absent field.
func isValueField(c cell, col *column) bool {
	return col.role == roleOutput || c.value != nil && col.role == roleInput && !col.holdsCalls()
}

// isGiven is false for an empty cell, unless that is the empty string.
func (a argument) isGiven() bool {
	return a.column != nil && (a.value != nil || strings.TrimSpace(a.text) != "" || a.holdsText())
}

func labels(c cell) (all []string, err error) {
	if c.value.Kind() != '[' {
		return strings.FieldsFunc(c.text, func(r rune) bool { return r == ',' || r == ';' || r == ' ' }), nil
	}
	if json.Unmarshal(c.value, &all) != nil {
		return nil, errors.New("covers: must be a list of strings")
	}
	return all, nil
}

func (l *layout) setResult(c *api.Case, output argument, inputs []argument) error {
	// Beside a call, a JSON file's output is source text, as it is in a request.
	besideCall := len(inputs) == 1 && inputs[0].role == roleInput && inputs[0].holdsCalls()
	if besideCall && output.value.Kind() == '"' && normal(output.column.name) == "output" {
		c.Output = output.text
		return nil
	}
	v, err := l.read(output.cell, output.column)
	if c.Expected = []byte(v.json); v.json == nil {
		c.Output = v.source
	}
	return err
}

func (l *layout) setInput(c *api.Case, inputs []argument) error {
	inputs = slices.DeleteFunc(inputs, func(a argument) bool { return !a.isGiven() })
	if len(inputs) == 0 {
		return nil
	}
	if first := inputs[0]; first.role != roleParameter && len(inputs) == 1 {
		text := strings.TrimSpace(first.text)
		switch {
		case first.role == roleInput && first.holdsCalls():
			c.Input = text
			return nil
		case l.isArgumentList(first):
			c.Args = []byte(text)
			return nil
		case first.value.Kind() == '{' && l.namesParameters(first.value):
			inputs = l.byName(first.value)
		case first.role == roleArgs || first.listsArguments(first.cell, l.target):
			c.Input = l.target.Name + "(" + text + ")"
			return nil
		}
	}
	return l.setArguments(c, inputs)
}

// isArgumentList reports whether a cell is a JSON array of all the arguments.
func (l *layout) isArgumentList(a argument) bool {
	list := jsontext.Value(strings.TrimSpace(a.text))
	if list.Kind() != '[' || !list.IsValid() || a.value.Kind() == '"' {
		return false
	}
	n := len(l.target.Parameters)
	return a.role == roleArgs || n > 1 && len(members(list, 0)) == n
}

func (l *layout) namesParameters(object jsontext.Value) bool {
	all := members(object, 0)
	return len(all) > 0 && !slices.ContainsFunc(all, func(m member) bool { return parameterIndex(m.name, l.target) < 0 })
}

func (l *layout) byName(object jsontext.Value) (inputs []argument) {
	for _, m := range members(object, 0) {
		col := &column{name: m.name, role: roleParameter, position: parameterIndex(m.name, l.target)}
		inputs = append(inputs, argument{jsonCell(m.name, m.value), col})
	}
	return inputs
}

func (l *layout) setArguments(c *api.Case, inputs []argument) error {
	slices.SortStableFunc(inputs, func(a, b argument) int { return a.position - b.position })
	var sources, values []string
	for i, a := range inputs {
		if a.position < i {
			return fmt.Errorf("both %s and %s give the same argument; keep one", inputs[i-1].column.name, a.column.name)
		}
		if a.position > i {
			break
		}
		v, err := l.read(a.cell, a.column)
		if err != nil {
			return err
		}
		if sources = append(sources, v.source); v.json != nil {
			values = append(values, string(v.json))
		}
	}
	if params, n := l.target.Parameters, len(sources); n < len(inputs) || n < len(params) && !params[n].Optional && !params[n].Variadic {
		return fmt.Errorf("%w argument %d", errNoValue, n+1)
	}
	if len(values) == len(inputs) {
		c.Args = []byte("[" + strings.Join(values, ",") + "]")
	} else {
		c.Input = l.target.Name + "(" + strings.Join(sources, ", ") + ")"
	}
	return nil
}
