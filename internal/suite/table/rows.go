package table

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"exemplar/internal/testcase"
)

// row is a record on its way to being a case.
type row struct {
	line    int
	example testcase.Example
	// input is the cell of an input or args column, and readings the ways to read it.
	input    cell
	readings []reading
	result   *cell
}

// readRecords makes cases of one table's rows, or of a JSON file's objects.
func (r *reader) readRecords(records []record) error {
	records = slices.DeleteFunc(records, func(each record) bool {
		isTooLong := slices.ContainsFunc(each.cells, func(c cell) bool { return len(c.text) > testcase.MaxBytes })
		if isTooLong {
			r.skip(each.line, tooLong)
		}
		return isTooLong
	})
	l, err := newLayout(r.target, records)
	if err != nil {
		return err
	}
	if len(records) == 0 {
		return nil
	}
	if !l.has(roleText, roleResult, roleError) {
		return atLine(records[0].line, errors.New("no field gives a result; name one expected or raises"))
	}
	// Notes and other functions' rows must have no say in how this one's are read.
	if own := r.ownRecords(l, records); len(own) < len(records) {
		return r.readRecords(own)
	}
	if err := l.settleUnknown(); err != nil {
		return atLine(records[0].line, err)
	}
	l.observeSpellings()
	r.Ignored = append(r.Ignored, l.ignored()...)

	var rows []*row
	for _, each := range records {
		started, err := l.start(each)
		if err == nil {
			rows = append(rows, started)
		} else if err := r.skipOrStop(each.line, err); err != nil {
			return err
		}
	}
	agreed, resultsInSource := agreedForms(rows), l.resultsInSource()
	for _, each := range rows {
		err := l.finish(each, agreed, resultsInSource)
		if err == nil {
			r.add(each.line, testcase.Row, each.example)
		} else if err := r.skipOrStop(each.line, err); err != nil {
			return err
		}
	}
	return nil
}

func (r *reader) skipOrStop(line int, err error) error {
	reason, isSkipped := errors.AsType[skipped](err)
	if !isSkipped {
		return atLine(line, err)
	}
	r.skip(line, string(reason))
	return nil
}

// ownRecords skips the records that are of other functions, are not run or have no result, and returns the rest.
func (r *reader) ownRecords(l *layout, records []record) (own []record) {
	holdsCalls := slices.ContainsFunc(l.with(roleInput), func(col *column) bool {
		allAreCalls := col.all(func(c cell) bool { return c.isWritten() && startsWithCall.MatchString(c.trimmed()) })
		return col.some(l.callsTarget) || allAreCalls && normal(col.name) == "call" || allAreCalls && !l.types[0].OnlyText()
	})
	for _, each := range records {
		reason := ""
		for _, c := range each.cells {
			reason = cmp.Or(reason, l.whyNotOwn(c, holdsCalls))
		}
		isComplete := slices.ContainsFunc(each.cells, func(c cell) bool {
			role := l.byName[c.name].role
			return role == roleText || role == roleResult || role == roleError
		})
		if !isComplete {
			reason = cmp.Or(reason, "has no result")
		}
		if reason == "" {
			own = append(own, each)
		} else {
			r.skip(each.line, reason)
		}
	}
	return own
}

func (l *layout) whyNotOwn(c cell, holdsCalls bool) string {
	truth, isFlag := truthOf(c.text)
	switch role := l.byName[c.name].role; {
	case c.isBlank():
	case role == roleFunction && l.Name != "" && !l.isNamedBy(c.text):
		return fmt.Sprintf("is a case of %.40s", c.trimmed())
	case role == roleSkip && (truth || !isFlag), role == roleEnabled && !truth:
		return "is marked as not to be run"
	case role == roleText && !l.isCalledIn(c.text):
		return "does not call " + l.Name
	case role == roleInput && holdsCalls && c.isWritten() && startsWithCall.MatchString(c.trimmed()) && !l.isCalledIn(c.text):
		return "does not call " + l.Name
	}
	return ""
}

// start reads all of a record that does not depend on how the other records are read.
func (l *layout) start(from record) (*row, error) {
	r := &row{line: from.line}
	var arguments []cell
	for _, c := range from.cells {
		var err error
		switch col := l.byName[c.name]; col.role {
		case roleParameter, roleKeywords:
			arguments = append(arguments, c)
		case roleInput, roleArgs:
			err = r.setInput(col, c)
		case roleResult:
			err = r.setResult(col, c)
		default:
			err = l.readLabel(&r.example, col.role, c)
		}
		if err != nil {
			return nil, err
		}
	}
	if r.example.Text != "" {
		r.example.Raises, r.example.Message = "", ""
		return r, nil
	}
	if r.result != nil {
		if err := l.readErrorAsResult(&r.example, l.byName[r.result.name], *r.result); err != nil {
			return nil, err
		}
	}
	expectsError := r.example.Raises != ""
	if r.result == nil && !expectsError {
		return nil, skipped("has no result")
	}
	return r, l.readInput(r, arguments, expectsError)
}

// isGiven is false for an empty cell, unless that is the empty string.
func (col *column) isGiven(c cell) bool {
	return c.json != nil || c.trimmed() != "" || col.role != roleArgs && col.isPlainText()
}

func (r *row) setInput(col *column, c cell) error {
	switch {
	case !col.isGiven(c), c.json.Kind() == 'n' && (r.input.name != "" || col.role == roleArgs):
	case r.input.name != "" && !r.input.isBlank():
		return fmt.Errorf("both %s and %s give the input; keep one", r.input.name, c.name)
	default:
		r.input = c
	}
	return nil
}

func (r *row) setResult(col *column, c cell) error {
	switch {
	case !col.isGiven(c), r.result != nil && c.isBlank():
	case r.result != nil && !r.result.isBlank():
		return fmt.Errorf("both %s and %s give the result; keep one", r.result.name, c.name)
	default:
		r.result = &c
	}
	return nil
}

// readLabel reads a cell that is neither an argument nor a result.
func (l *layout) readLabel(e *testcase.Example, role role, c cell) error {
	truth, isFlag := truthOf(c.text)
	if c.isBlank() {
		return nil
	}
	switch role {
	case roleText:
		e.Text = c.text
	case roleError:
		return l.readError(e, c)
	case roleTolerance:
		if !isFlag || truth {
			return skipped("allows for a tolerance; write the case as source")
		}
	case roleID:
		e.ID = c.trimmed()
	case roleTitle:
		e.Title = c.text
	case rolePinned:
		e.Pinned = truth
	case roleFailed:
		e.Failed = c.json.Kind() == 't' || c.json.Kind() == '"'
		if c.json.Kind() == '"' {
			e.Gave = c.text
		}
	case roleSetup:
		return readList(&e.Setup, c, []string{c.text})
	case roleCovers:
		return readList(&e.Covers, c, strings.FieldsFunc(c.text, func(r rune) bool { return strings.ContainsRune(",; ", r) }))
	}
	return nil
}

// readList reads a JSON array of strings, and gives any other cell as asText.
func readList(list *[]string, c cell, asText []string) error {
	if c.json.Kind() != '[' {
		*list = asText
		return nil
	}
	if json.Unmarshal(c.json, list) != nil {
		return fmt.Errorf("%s: must be a list of strings", c.name)
	}
	return nil
}

// finish settles a row's call, and then its result.
func (l *layout) finish(r *row, agreed map[form]bool, resultsInSource bool) error {
	e := &r.example
	if e.Text != "" {
		return nil
	}
	besideCall, inSource := e.Input != "" && r.readings == nil && r.input.name != "", false
	if r.readings != nil {
		chosen, err := l.choose(r, agreed, resultsInSource)
		if missing, isMissing := errors.AsType[missingArgument](err); isMissing {
			return fmt.Errorf("%s %w of %s; give all the arguments, or correct the signature", r.input.name, missing, l.Name)
		}
		if err != nil {
			return err
		}
		e.Input, inSource = chosen.call, chosen.inSource
	}
	if !besideCall {
		e.Input = l.result.Collected(e.Input)
	}
	if e.Raises != "" {
		return nil
	}
	var err error
	e.Output, err = l.readResult(l.byName[r.result.name], *r.result, inSource, besideCall)
	return err
}
