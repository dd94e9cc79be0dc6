package table

import (
	"errors"
	"fmt"
)

// readInput gives a row its call, or the readings that one is to be chosen from.
// cells are those of the columns that are named after parameters.
func (l *layout) readInput(r *row, cells []cell, expectsError bool) error {
	if l.callsTarget(r.input) {
		r.example.Input = r.input.trimmed()
		return nil
	}
	var arguments []argument
	for _, c := range cells {
		more, err := l.argumentsOf(l.byName[c.name], c, expectsError)
		if err != nil {
			return fmt.Errorf("%s: %w", c.name, err)
		}
		arguments = append(arguments, more...)
	}
	if r.input.name != "" {
		r.readings = l.readings(l.byName[r.input.name], r.input)
		l.fit(r.readings, arguments, expectsError)
		return nil
	}
	if arguments == nil {
		return skipped("has no input")
	}
	only := []reading{{arguments: arguments}}
	l.fit(only, nil, expectsError)
	if missing, isMissing := errors.AsType[missingArgument](only[0].err); isMissing {
		return skipped(missing.Error())
	}
	r.example.Input = only[0].call
	return only[0].err
}

// argumentsOf reads the cell of one parameter, which gives several arguments if that is variadic.
func (l *layout) argumentsOf(col *column, c cell, expectsError bool) ([]argument, error) {
	if col.role == roleKeywords {
		return l.keywordsOf(c)
	}
	if !col.isGiven(c) {
		return nil, nil
	}
	p := l.Parameters[col.parameter]
	if c.json == nil && c.text == "" && !isRequired(p) {
		return nil, skipped(fmt.Sprintf("has an empty %s, which could be '' or left out; write '' or the default", c.name))
	}
	v, err := l.valueOf(col, c, expectsError)
	switch {
	case err != nil:
		return nil, err
	case p.Variadic && p.KeywordOnly:
		return l.keywordsOf(c)
	case p.Variadic && v.json.Kind() == '[' && l.parameter(col.name) >= 0:
		items := argumentsIn(v.json)
		for i := range items {
			items[i].name = p.Name
		}
		return items, nil
	}
	return []argument{{value: v, name: p.Name}}, nil
}

// valueOf reads a parameter's cell. A JSON string is source only where its type
// rules text out, and not in a case of an error, which may be about just that.
func (l *layout) valueOf(col *column, c cell, expectsError bool) (value, error) {
	mayBreakType := expectsError && l.lang.Untyped()
	if !c.isWritten() || c.json != nil && (col.typ.Takes('"') || mayBreakType && !col.allAreStrings) {
		return value{json: c.json}, nil
	}
	v, err := l.read(&col.spelling, c)
	if err != nil && mayBreakType && !col.typ.Takes('"') && identifier.MatchString(c.trimmed()) {
		return text(c.text), nil
	}
	return v, err
}

func (l *layout) keywordsOf(c cell) ([]argument, error) {
	if c.isBlank() {
		return nil, nil
	}
	arguments, isList := l.argumentList(c.text)
	if !isList {
		v, _ := l.parse(c.text)
		if v.json.Kind() != '{' {
			return nil, errors.New(`must be an object, such as {"reverse": true}`)
		}
		arguments = argumentsIn(v.json)
	}
	for i := range arguments {
		arguments[i].keyword = true
	}
	return arguments, nil
}
