package table

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"exemplar/internal/lang"
	"exemplar/internal/testcase"
)

var (
	// errorName is an exception, with any verb before it and any message after it.
	errorName = regexp.MustCompile(`(?s)^(?:(?i:raises?|throws?):? +([\pL_][\w.]*)|((?:\w+\.)*[A-Z]\w*(?:Error|Exception)|Exception))(?:: *(.+))?$`)
	// className may be any error's name, in a column that is for errors.
	className = regexp.MustCompile(`(?s)^((?:\w+(?:\.|::))*(?:[A-Z]\w*|error|panic))(?:: *(.+))?$`)
	// matcher is how promptfoo asks for less than equality.
	matcher = regexp.MustCompile(`^(?:not-)?(?:(?:i?contains(?:-\w+)?|starts-with|regex|llm-rubric|similar(?:\(.*\))?|javascript|python|fn|grade):|(?:is|contains)-json$)`)
)

// standsForError reports whether a cell in a column of results is an exception's name.
func (l *layout) standsForError(c cell) bool {
	return c.isWritten() && errorName.MatchString(c.trimmed())
}

// setError makes a case expect an error, given its name, its message or both.
func (l *layout) setError(e *testcase.Example, description string) {
	name, message := "", description
	if m := errorName.FindStringSubmatch(description); m != nil {
		name, message = m[1]+m[2], m[3]
	} else if m := className.FindStringSubmatch(description); m != nil {
		name, message = m[1], m[2]
	} else if _, isValue := l.parse(description); isValue && constructed.MatchString(description) || strings.Contains(description, lang.Matching) {
		name, message = description, ""
	}
	e.Raises = cmp.Or(name, l.lang.AnyError)
	if name != "" && message != "" {
		e.Message = l.lang.Quote(message)
	}
}

// readError reads a column that holds an error, or says whether there is one.
func (l *layout) readError(e *testcase.Example, c cell) error {
	truth, isFlag := truthOf(c.text)
	switch {
	case isFlag && truth:
		e.Raises = cmp.Or(e.Raises, l.lang.AnyError)
	case isFlag:
	case localNumber.MatchString(c.trimmed()):
		return fmt.Errorf("%s: %.40s is neither an error's name nor true or false; rename the column if it is not about errors", c.name, c.trimmed())
	case c.json.Kind() == '{':
		l.setError(e, errorIn(c))
	default:
		l.setError(e, strings.TrimSuffix(c.trimmed(), "."))
	}
	return nil
}

// errorIn returns the name of the error that an object describes, if it has one.
func errorIn(c cell) string {
	for _, m := range members(c.json, 0) {
		if name := jsonCell("", m.value).text; errorName.MatchString(name) {
			return name
		}
	}
	return ""
}

// isErrorObject is true for {"error": "…"}, with any type or message beside it.
func isErrorObject(c cell) bool {
	found := false
	for _, m := range members(c.json, 0) {
		isError := usualRole(m.name) == roleError
		if !isError && m.name != "type" && m.name != "message" {
			return false
		}
		found = found || isError && m.value.Kind() != 'n' && m.value.Kind() != 'f'
	}
	return found
}

// readErrorAsResult sets the error that stands in a column of results, if one does.
func (l *layout) readErrorAsResult(e *testcase.Example, col *column, c cell) error {
	switch {
	case isErrorObject(c):
		if col.typ.Takes('{') && col.givesObjects {
			return skipped("has a result that could be an error or a value; put an error's name under raises")
		}
		l.setError(e, errorIn(c))
	case !l.standsForError(c) || l.has(roleError) && e.Raises == "" && col.typ.Takes('"'):
	case e.Raises != "" || !col.typ.Takes('"') || col.givesValues:
		l.setError(e, c.trimmed())
	case c.json == nil:
		return fmt.Errorf("%s: %.40s could be an error or text; put an error under raises, and text in single quotes", c.name, c.trimmed())
	default:
		return fmt.Errorf(`%s: %.40s could be an error or text; put an error under raises, or add "raises": null`, c.name, c.trimmed())
	}
	return nil
}

// observeResults notes what the cells of a result column hold besides errors.
func (l *layout) observeResults(col *column) {
	isResult := func(c cell) bool { return !isErrorObject(c) && !l.standsForError(c) }
	isObject := func(c cell) bool { return c.json.Kind() == '{' }
	hasText := col.some(func(c cell) bool { return c.json.Kind() == '"' && isResult(c) }) || col.isPlainText()
	col.givesValues = !hasText && col.some(isResult)
	col.givesObjects = col.typeName != "" || !col.some(isResult) || col.some(func(c cell) bool { return isObject(c) && isResult(c) })
}

// resultsInSource reports whether every result is a JSON string that holds the source of a value.
func (l *layout) resultsInSource() bool {
	for _, col := range l.with(roleResult) {
		if !col.all(func(c cell) bool { return c.json.Kind() == '"' }) || col.isPlainText() {
			return false
		}
	}
	return true
}

// readResult returns the source of a row's result. inSource is set where the
// row's input was source, so that a JSON string beside it may be too.
func (l *layout) readResult(col *column, c cell, inSource, besideCall bool) (string, error) {
	if matcher.MatchString(c.trimmed()) && (c.json == nil || strings.HasPrefix(c.name, "__")) {
		return "", skipped("asks for something other than an equal result")
	}
	if strings.HasPrefix(c.name, "__") {
		c.text = strings.TrimPrefix(strings.TrimPrefix(c.text, "equals: "), "equals:")
	}
	isOutput := normal(c.name) == "output"
	v := value{json: c.json}
	var err error
	switch {
	case !c.isWritten():
	case c.json != nil && besideCall && isOutput && !col.typ.OnlyText():
		return c.text, nil // any expression, as in a request
	case c.json == nil, !col.typ.Takes('"'), inSource, besideCall && isOutput:
		v, err = l.read(&col.spelling, c)
	case isOutput && col.quoted != "" && col.words+col.literal == "":
		err = fmt.Errorf("the quotes of %.40s could be part of the text or not; name the field expected, and give the value itself", c.text)
	}
	if err != nil {
		return "", fmt.Errorf("%s: %w", c.name, err)
	}
	if !v.isText() && strings.Contains(string(v.json), lang.JSONNaN) {
		return "", skipped("expects NaN, which is equal to nothing; write the case as source")
	}
	source, err := l.write(v, col.typ, col.typeName)
	if err != nil {
		return "", fmt.Errorf("%s: %w", c.name, err)
	}
	return source, nil
}
