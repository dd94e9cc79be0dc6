package table

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// form is one way to read an input cell. Its text finishes "it could be …".
type form string

const (
	oneArgument form = "one argument"
	// oneInSource is a JSON string that holds the source of one argument.
	oneInSource form = "the source of one argument"
	listed      form = "a list of arguments"
	named       form = "arguments by name"
	// inOrder is an object whose keys are not the parameters' names. The keys are
	// added to it, so that rows agree on this form only if they agree on them.
	inOrder form = "arguments in order, named "
)

// reading is the arguments that a cell gives in one form.
type reading struct {
	form      form
	arguments []argument
	// inSource is set where a JSON string was read as source.
	inSource bool
	// call is set if the arguments fit the signature, and err if they do not.
	call string
	err  error
}

// readings returns each way to read a cell of an input or args column.
func (l *layout) readings(col *column, c cell) (all []reading) {
	whole := value{json: c.json}
	inSource := c.json.Kind() == '"'
	if c.json == nil {
		var err error
		whole, err = l.read(&col.spelling, c)
		all = append(all, reading{form: oneArgument, arguments: []argument{{value: whole}}, err: err})
	} else {
		all = append(all, reading{form: oneArgument, arguments: []argument{{value: whole}}})
	}
	if c.isWritten() {
		parsed, isValue := l.parse(c.text)
		if isValue && inSource {
			all = append(all, reading{form: oneInSource, arguments: []argument{{value: parsed}}, inSource: true})
		}
		if isValue && (parsed.source == "" || col.role == roleArgs && !parsed.isText()) {
			whole = parsed
		}
		if arguments, ok := l.argumentList(c.text); ok {
			all = append(all, reading{form: listForm(arguments), arguments: arguments, inSource: inSource})
		}
	}

	arguments := argumentsIn(whole.json)
	switch whole.json.Kind() {
	case '[':
		spread := reading{form: listed, arguments: arguments, inSource: inSource}
		if col.role == roleArgs {
			return []reading{spread}
		}
		all = append(all, spread)
	case '{':
		if byName, ok := l.objectReading(arguments); ok {
			byName.inSource = inSource
			all = append(all, byName)
		}
	}
	return all
}

// argumentsIn returns the members of a JSON array or object.
func argumentsIn(json jsontext.Value) (arguments []argument) {
	for _, m := range members(json, 0) {
		arguments = append(arguments, argument{value: value{json: m.value}, name: m.name})
	}
	return arguments
}

// objectReading reads an object's members as arguments: by name if any has a parameter's name, and else in order.
func (l *layout) objectReading(arguments []argument) (reading, bool) {
	if slices.ContainsFunc(arguments, func(a argument) bool { return l.parameter(a.name) >= 0 }) {
		return reading{form: named, arguments: arguments}, true
	}
	var keys []string
	for i := range arguments {
		keys, arguments[i].name = append(keys, arguments[i].name), ""
	}
	// Where the signature says that the function takes an object, this is it.
	takesObject := l.Parameters[0].Type != "" && l.types[0].Takes('{')
	return reading{form: inOrder + form(strings.Join(keys, ", ")), arguments: arguments}, len(keys) > 0 && !takesObject
}

// argumentList reads source such as 'a', 2 or n = 4, with commas or line ends between the arguments.
func (t *target) argumentList(source string) (arguments []argument, ok bool) {
	if !strings.ContainsAny(source, ",=\n") {
		return nil, false
	}
	for _, line := range t.python.Lex(source).Statements() {
		for _, item := range line.Items() {
			var a argument
			if item.At(1).Text == "=" {
				a.name, item = item.At(0).Text, item.From(2)
				index := t.parameter(a.name)
				a.keyword = index < 0 || !isRequired(t.Parameters[index])
			}
			if a.value, ok = t.parse(item.String()); !ok {
				return nil, false
			}
			arguments = append(arguments, a)
		}
	}
	isWhole := strings.HasSuffix(strings.TrimRight(source, " \n,"), t.python.Lex(source).At(-1).Text)
	return arguments, isWhole && (len(arguments) > 1 || len(arguments) == 1 && arguments[0].name != "")
}

func listForm(arguments []argument) form {
	if arguments[0].name != "" {
		return named
	}
	return listed
}

// listsArguments reports whether a cell is the source of arguments that fit the signature.
func (t *target) listsArguments(c cell) bool {
	arguments, ok := t.argumentList(c.text)
	if !ok || !c.isWritten() {
		return false
	}
	_, err := t.call(arguments, false)
	return err == nil
}

// fit writes the call of each reading that fits, with the arguments that other
// columns give. A case of an error may break the types, if nothing else fits.
func (l *layout) fit(readings []reading, others []argument, expectsError bool) {
	for _, anyTypes := range []bool{false, true} {
		for i, r := range readings {
			if r.err == nil || anyTypes && r.arguments != nil && r.arguments[0].json != nil && !r.inSource {
				readings[i].call, readings[i].err = l.call(slices.Concat(r.arguments, others), anyTypes)
			}
		}
		if !expectsError || !l.lang.Untyped() || slices.ContainsFunc(readings, fits) {
			return
		}
	}
}

func fits(r reading) bool { return r.call != "" }

// agreedForms returns the forms that fit every row which any form fits.
func agreedForms(rows []*row) map[form]bool {
	counts, total := map[form]int{}, 0
	for _, r := range rows {
		if slices.ContainsFunc(r.readings, fits) {
			total++
		}
		for _, each := range r.readings {
			if fits(each) {
				counts[each.form]++
			}
		}
	}
	agreed := map[form]bool{}
	for f, count := range counts {
		agreed[f] = count == total
	}
	return agreed
}

// choose returns the one reading of a row. Where several fit, the other rows decide.
func (l *layout) choose(r *row, agreed map[form]bool, resultsInSource bool) (reading, error) {
	fitting := keep(r.readings, fits)
	if len(fitting) == 0 {
		return reading{}, bestError(r.readings)
	}
	fitting = prefer(fitting, func(each reading) bool { return each.form == named })
	fitting = prefer(fitting, func(each reading) bool { return agreed[each.form] })
	if r.input.json == nil && l.listsArguments(r.input) {
		fitting = prefer(fitting, func(each reading) bool { return each.form == listed })
	}
	if r.input.json.Kind() == '"' {
		// A file keeps both sides in source or neither. Quotes within quotes are the sign of that.
		v, _ := l.parse(r.input.text)
		inQuotes := v.isText() || l.listsArguments(r.input)
		if inQuotes == resultsInSource {
			fitting = prefer(fitting, func(each reading) bool { return each.inSource == inQuotes })
		}
	}
	for _, other := range fitting[1:] {
		if other.call != fitting[0].call {
			return reading{}, fmt.Errorf("%s could give %.60s or %.60s; add types to the signature, or give the arguments as a JSON array named args",
				r.input.name, fitting[0].call, other.call)
		}
	}
	return fitting[0], nil
}

func keep(readings []reading, test func(reading) bool) []reading {
	return slices.DeleteFunc(slices.Clone(readings), func(r reading) bool { return !test(r) })
}

// prefer keeps the readings that pass a test, if any does.
func prefer(readings []reading, test func(reading) bool) []reading {
	if preferred := keep(readings, test); len(preferred) > 0 {
		return preferred
	}
	return readings
}

// bestError explains the reading that came nearest: the last that had the right number of arguments.
func bestError(readings []reading) error {
	nearest := prefer(readings, func(r reading) bool {
		_, isMissing := errors.AsType[missingArgument](r.err)
		return !isMissing && !errors.Is(r.err, errTooManyArguments)
	})
	return nearest[len(nearest)-1].err
}
