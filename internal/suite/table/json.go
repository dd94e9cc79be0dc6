package table

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

const (
	// wholeCase names the cell of a case that is only a string.
	wholeCase = ""
	// maxGroups is how deep lists of cases may lie in one another.
	maxGroups = 16
)

// member is a JSON value, with its name if it lies in an object, and its offset in the file.
type member struct {
	name  string
	value jsontext.Value
	start int
}

// jsonFile reads a series of JSON values, so one document and JSON Lines alike.
type jsonFile struct {
	*target
	records []record
	cells   int
	text    []byte
	// line is the line of the offset counted, which is the last that was asked for.
	line, counted int
}

func (r *reader) readJSON(text string) error {
	if strings.TrimSpace(text) == "" {
		return errors.New("it is empty")
	}
	f := jsonFile{target: r.target, text: []byte(withFiniteNumbers(withoutFence(text))), line: 1}
	documents, err := f.documents()
	if err != nil {
		return err
	}
	isLines := len(documents) > 1 || extension(r.path) == ".jsonl" || extension(r.path) == ".ndjson"
	for _, document := range documents {
		if document.value.Kind() == '[' && (!isLines || f.isListOfCases(document)) {
			err = f.list(document, nil, 0)
		} else {
			err = f.item(document, nil, 0)
		}
		if err != nil {
			return err
		}
	}
	return r.readRecords(f.records)
}

// withoutFence empties the first and last lines of text that was copied from Markdown with its fence.
func withoutFence(text string) string {
	if !strings.HasPrefix(text, "```") {
		return text
	}
	_, rest, _ := strings.Cut(text, "\n")
	return "\n" + strings.TrimSuffix(strings.TrimRight(rest, " \n"), "```")
}

func (f *jsonFile) lineAt(offset int) int {
	offset = min(offset, len(f.text))
	if offset < f.counted {
		f.line -= bytes.Count(f.text[offset:f.counted], []byte("\n"))
	} else {
		f.line += bytes.Count(f.text[f.counted:offset], []byte("\n"))
	}
	f.counted = offset
	return f.line
}

func (f *jsonFile) documents() (all []member, err error) {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(f.text))
	for len(all) <= maxRows {
		document, err := nextValue(decoder, f.text)
		if errors.Is(err, io.EOF) {
			return all, nil
		}
		if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
			return nil, fmt.Errorf("line %d is not valid JSON: %w", f.lineAt(int(syntax.ByteOffset)), syntax.Err)
		}
		if err != nil {
			return nil, err
		}
		all = append(all, document)
	}
	return nil, errTooMany
}

// nextValue returns the next value as a part of the text that is being decoded.
func nextValue(decoder *jsontext.Decoder, text []byte) (member, error) {
	value, err := decoder.ReadValue()
	end := int(decoder.InputOffset())
	start := end - len(value)
	return member{value: text[start:end:end], start: start}, err
}

// members returns the parts of a valid array or object that lies at start.
// It stops one past the limit, which is enough to refuse the file.
func members(value jsontext.Value, start int) (all []member) {
	if value.Kind() != '[' && value.Kind() != '{' {
		return nil
	}
	decoder := jsontext.NewDecoder(bytes.NewBuffer(value), jsontext.AllowDuplicateNames(true))
	_, _ = decoder.ReadToken()
	for kind := decoder.PeekKind(); kind != ']' && kind != '}' && kind != 0 && len(all) <= maxRows; kind = decoder.PeekKind() {
		name := ""
		if value.Kind() == '{' {
			token, _ := decoder.ReadToken()
			name = token.String()
		}
		m, _ := nextValue(decoder, value)
		all = append(all, member{name, m.value, start + m.start})
	}
	return all
}

// isListOfCases tells a line that holds a list of cases from one that is a row of values.
func (f *jsonFile) isListOfCases(array member) bool {
	return slices.ContainsFunc(members(array.value, 0), func(m member) bool {
		return m.value.Kind() == '"' && f.callsTarget(jsonCell("", m.value)) || f.isCase(members(m.value, 0))
	})
}

func (f *jsonFile) isCase(fields []member) bool {
	return slices.ContainsFunc(fields, func(m member) bool {
		role := usualRole(m.name)
		return role == roleResult || role == roleError
	})
}

// list reads an array of cases. inherited holds what the groups around it say of them all.
func (f *jsonFile) list(array member, inherited []cell, depth int) error {
	if depth > maxGroups {
		return atLine(f.lineAt(array.start), fmt.Errorf("lists of cases are nested more than %d deep", maxGroups))
	}
	for _, m := range members(array.value, array.start) {
		if err := f.item(m, inherited, depth); err != nil {
			return err
		}
	}
	return nil
}

// item reads a case, or an object that holds cases.
func (f *jsonFile) item(m member, inherited []cell, depth int) error {
	parts := members(m.value, m.start)
	switch {
	case m.value.Kind() == '"':
		return f.add(m, inherited, jsonCell(wholeCase, m.value))
	case m.value.Kind() == '{':
		return f.object(m, parts, inherited, depth)
	case len(parts) == 2:
		return f.add(m, inherited, jsonCell("input", parts[0].value), jsonCell("expected", parts[1].value))
	case len(parts) > 2:
		last := parts[len(parts)-1]
		arguments := strings.TrimRight(string(m.value[:last.start-m.start]), ", \t\n") + "]"
		return f.add(m, inherited, jsonCell("args", jsontext.Value(arguments)), jsonCell("expected", last.value))
	}
	return atLine(f.lineAt(m.start), errors.New(`a case must be a string, or an object such as {"args": [1], "expected": 2}`))
}

func (f *jsonFile) object(object member, fields []member, inherited []cell, depth int) error {
	var cells, shared []cell
	var lists []member
	arrays := map[string]member{}
	for _, m := range fields {
		if role := usualRole(m.name); role == roleFunction || role == roleSkip || role == roleEnabled {
			shared = append(shared, jsonCell(m.name, m.value))
		}
		if m.value.Kind() == '[' {
			arrays[normal(m.name)] = m
		}
		isList := slices.Contains([]string{"examples", "cases", "tests", "testcases", "testlist", "data"}, normal(m.name))
		if m.value.Kind() == '[' && (isList || f.isNamedBy(m.name)) {
			lists = append(lists, m)
		}
	}
	shared = withInherited(shared, inherited)
	if inputs, outputs := arrays["inputs"], arrays["outputs"]; inputs.value != nil && outputs.value != nil && depth == 0 {
		return f.zip(inputs, outputs, shared)
	}
	if len(lists) == 0 || f.isCase(fields) {
		for _, m := range fields {
			cells = append(cells, jsonCell(m.name, m.value))
		}
		return f.add(object, inherited, cells...)
	}
	for _, list := range lists {
		if err := f.list(list, shared, depth+1); err != nil {
			return err
		}
	}
	return nil
}

// zip reads inputs and outputs that lie in two arrays. Such files often put
// each output in an array of its own.
func (f *jsonFile) zip(inputs, outputs member, inherited []cell) error {
	ins, outs := members(inputs.value, inputs.start), members(outputs.value, outputs.start)
	line := f.lineAt(outputs.start)
	if len(ins) != len(outs) {
		return atLine(line, fmt.Errorf("there are %d inputs and %d outputs; give one output for each input", len(ins), len(outs)))
	}
	wrapped := !slices.ContainsFunc(outs, func(m member) bool { return m.value.Kind() != '[' || len(members(m.value, 0)) != 1 })
	for i, out := range outs {
		if wrapped {
			inner := members(out.value, 0)[0]
			_, outerErr := f.result.Write(out.value)
			_, innerErr := f.result.Write(inner.value)
			if outerErr == nil && innerErr == nil {
				return atLine(line, errors.New("each output could be a list, or the one value in it; give the result's type in the signature"))
			}
			if innerErr == nil {
				out = inner
			}
		}
		if err := f.add(ins[i], inherited, jsonCell("input", ins[i].value), jsonCell("output", out.value)); err != nil {
			return err
		}
	}
	return nil
}

func (f *jsonFile) add(m member, inherited []cell, cells ...cell) error {
	f.cells += len(cells)
	if len(f.records) == maxRows || f.cells > maxCells {
		return errTooMany
	}
	f.records = append(f.records, record{f.lineAt(m.start), withInherited(cells, inherited)})
	return nil
}

func withInherited(cells, inherited []cell) []cell {
	for _, c := range inherited {
		if !slices.ContainsFunc(cells, func(own cell) bool { return own.name == c.name }) {
			cells = append(cells, c)
		}
	}
	return cells
}
