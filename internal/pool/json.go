package pool

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// jsonFile reads a series of JSON values, so one document and JSON Lines alike.
type jsonFile struct {
	text    string
	records []record
	// line is the line of the offset counted, which only grows.
	line, counted int
}

func readJSON(text string, target Target) (File, error) {
	f := jsonFile{text: text, line: 1}
	dec := jsontext.NewDecoder(strings.NewReader(text))
	for {
		value, start, err := nextValue(dec)
		if errors.Is(err, io.EOF) {
			return convert(f.records, target)
		}
		if e, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
			return File{}, fmt.Errorf("line %d is not valid JSON: %w", f.lineAt(int(e.ByteOffset)), e.Err)
		}
		if err == nil {
			err = f.document(value, start)
		}
		if err != nil {
			return File{}, err
		}
	}
}

// nextValue returns a value of its own and its offset.
func nextValue(dec *jsontext.Decoder) (jsontext.Value, int, error) {
	value, err := dec.ReadValue()
	return value.Clone(), int(dec.InputOffset()) - len(value), err
}

func (f *jsonFile) lineAt(offset int) int {
	offset = min(max(offset, f.counted), len(f.text))
	f.line += strings.Count(f.text[f.counted:offset], "\n")
	f.counted = offset
	return f.line
}

// document reads a list of cases, an object that holds such a list, or one case.
func (f *jsonFile) document(value jsontext.Value, start int) error {
	for _, m := range members(value, start) {
		switch normal(m.name) {
		case "examples", "cases", "tests", "testcases":
			if m.value.Kind() == '[' {
				value, start = m.value, m.start
			}
		}
	}
	if value.Kind() != '[' {
		return f.add(value, start)
	}
	for _, m := range members(value, start) {
		if err := f.add(m.value, m.start); err != nil {
			return err
		}
	}
	return nil
}

func (f *jsonFile) add(value jsontext.Value, start int) error {
	if len(f.records) == maxRecords {
		return errTooMany
	}
	r := record{line: f.lineAt(start)}
	switch value.Kind() {
	case '"':
		r.cells = []cell{jsonCell("", value)}
	case '{':
		for _, m := range members(value, start) {
			r.cells = append(r.cells, jsonCell(m.name, m.value))
		}
	default:
		return fmt.Errorf(`line %d: a case must be a string, or an object such as {"args": [1], "expected": 2}`, r.line)
	}
	f.records = append(f.records, r)
	return nil
}

func jsonCell(name string, value jsontext.Value) cell {
	c := cell{name: name, text: string(value), value: value}
	if value.Kind() == '"' {
		_ = json.Unmarshal(value, &c.text) // the decoder has checked it
	}
	return c
}

type member struct {
	name  string
	value jsontext.Value
	start int
}

// members returns the parts of a valid array or object that lies at start.
// It stops one past the limit, which is enough to refuse the file.
func members(value jsontext.Value, start int) (all []member) {
	if value.Kind() != '[' && value.Kind() != '{' {
		return nil
	}
	dec := jsontext.NewDecoder(strings.NewReader(string(value)))
	_, _ = dec.ReadToken()
	for dec.PeekKind() != ']' && dec.PeekKind() != '}' && len(all) <= maxRecords {
		var m member
		if value.Kind() == '{' {
			name, _ := dec.ReadToken()
			m.name = name.String()
		}
		m.value, m.start, _ = nextValue(dec)
		m.start += start
		all = append(all, m)
	}
	return all
}
