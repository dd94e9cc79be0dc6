package table

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"exemplar/internal/lang"
)

// record is a table's row or a JSON object.
type record struct {
	line  int
	cells []cell
}

// cell is a table's cell or a JSON object's field.
type cell struct {
	name string
	// text is the content of a cell or of a JSON string, and otherwise the JSON.
	text string
	// json is set where the file is JSON, and so gives the type itself.
	json jsontext.Value
	// inCSV is set where the format has taken off double quotes already, so that any left are text.
	inCSV bool
}

func jsonCell(name string, raw jsontext.Value) cell {
	c := cell{name: name, text: string(raw), json: raw}
	if raw.Kind() == '"' {
		_ = json.Unmarshal(raw, &c.text) // the decoder has checked it
	}
	return c
}

func (c cell) trimmed() string { return strings.TrimSpace(c.text) }

// isBlank is true for an empty cell, and for JSON's null and "".
func (c cell) isBlank() bool { return c.trimmed() == "" || c.json.Kind() == 'n' }

// isWritten is true where the cell is text that may have to be parsed.
func (c cell) isWritten() bool { return c.json == nil || c.json.Kind() == '"' }

// spelling says how the cells of a column are written. One cell cannot tell
// whether 5 is a number or 'a' has quotes in it, but its column often can.
type spelling struct {
	typ      lang.Type
	typeName string
	// Each of these is some cell of its kind, or empty: plain words, a string in
	// quotes, a null, and any other literal.
	words, quoted, null, literal string
}

func (t *target) observe(s *spelling, c cell) {
	source := c.trimmed()
	if source == "" || !c.isWritten() || excelText.MatchString(source) {
		return
	}
	v, isValue := t.parse(source)
	switch {
	case !isValue && (s.typ.OnlyText() || !localNumber.MatchString(source)):
		s.words = source
	case !isValue:
	case v.isText():
		s.quoted = source
	case v.isNull() && (s.typ.Takes('n') || !s.typ.OnlyText()):
		s.null = source
	case s.typ.OnlyText():
		s.words = source
	case v.json != nil:
		s.literal = source
	}
}

// isPlainText reports whether the column's strings have no quotes around them.
func (s *spelling) isPlainText() bool {
	return s.typ.Takes('"') && (s.words != "" || s.typ.OnlyText() && s.quoted == "")
}

var (
	// excelText is the formula by which Excel keeps 0042 from becoming 42.
	excelText = regexp.MustCompile(`^="((?:[^"]|"")*)"$`)
	// excelError is what a spreadsheet saves in place of a value.
	excelError = regexp.MustCompile(`^#(?:N/A|VALUE!|REF!|DIV/0!|NAME\?|NUM!|NULL!)$`)
	// excelExponent is a number of twelve digits or more, whose last digits a spreadsheet has dropped.
	excelExponent = regexp.MustCompile(`^-?\d(?:[.,]\d+)?E\+(?:1[1-9]|[2-9]\d|\d{3})$`)
)

// read returns the value of a cell of text.
func (t *target) read(s *spelling, c cell) (value, error) {
	source := c.trimmed()
	if m := excelText.FindStringSubmatch(source); m != nil && c.json == nil {
		c.text = strings.ReplaceAll(m[1], `""`, `"`)
		if s.typ.Takes('"') {
			return text(c.text), nil
		}
		source = c.text
	}
	isFloat := strings.Contains(strings.ToLower(s.typeName), "float") || s.typeName == "double" || s.typeName == "f64"
	switch {
	case excelError.MatchString(source):
		return value{}, fmt.Errorf("%s is a spreadsheet's error; correct the cell, or put text in single quotes", source)
	case excelExponent.MatchString(source) && !isFloat:
		return value{}, fmt.Errorf("%s looks rounded by a spreadsheet; write all its digits, in a column formatted as text", source)
	case source == "":
		return t.readEmpty(s, c)
	case s.isPlainText():
		return t.readPlainText(s, c)
	}
	if digits, isNegative := strings.CutPrefix(source, "−"); isNegative {
		source = "-" + digits
	}
	if v, ok := t.parse(source); ok {
		return v, nil
	}
	if word := strings.ToLower(source); (word == "yes" || word == "no") && s.typ.Takes('t') {
		return value{json: fmt.Append(nil, word == "yes")}, nil
	}
	if localNumber.MatchString(source) {
		return value{}, fmt.Errorf("%.40q could mean several things; write a number as 1234.5, and put text in single quotes", source)
	}
	return value{}, fmt.Errorf("%.40q is not a value of type %s; correct it, or put text in single quotes", source, s.typeName)
}

// readEmpty reads an empty cell in a column of plain text.
func (t *target) readEmpty(s *spelling, c cell) (value, error) {
	if c.text == "" && s.typ.OnlyText() && s.typ.Takes('n') && s.null == "" {
		return value{}, skipped(fmt.Sprintf("has an empty %s, which could be '' or %s; write one of them", c.name, t.lang.Null))
	}
	return text(c.text), nil
}

// readPlainText reads a cell of a column that has strings without quotes.
func (t *target) readPlainText(s *spelling, c cell) (value, error) {
	if other := cmp.Or(s.literal, s.null); other != "" && !s.typ.OnlyText() {
		return value{}, fmt.Errorf("the column holds both %.40q and %.40q, which could be text or not; "+
			"give its type in the signature, or put all its text in single quotes", s.words, other)
	}
	source := c.trimmed()
	v, isValue := t.parse(source)
	switch {
	case isValue && v.isNull() && s.typ.Takes('n'):
		return v, nil
	case !isValue || !v.isText() || source[0] != '\'' && source[0] != '"':
		return text(c.text), nil
	case c.inCSV && source[0] == '"':
		return text(c.text), nil
	case t.needsQuotes(jsonCell("", v.json).text):
		return v, nil
	}
	return value{}, fmt.Errorf("%.40s has quotes and %.40s has none, so they could be part of the text; quote all of the column's text", source, s.words)
}

// needsQuotes reports whether a writer of plain text would still quote a string, lest it be lost or misread.
func (t *target) needsQuotes(s string) bool {
	_, isValue := t.parse(s)
	return isValue || s == "" || s != strings.TrimSpace(s) || localNumber.MatchString(s) || errorName.MatchString(s)
}

// truthOf reads a flag. isFlag is false for any other text.
func truthOf(text string) (truth, isFlag bool) {
	switch strings.ToLower(strings.TrimSpace(text)) {
	case "true", "yes", "y", "x", "1":
		return true, true
	case "false", "no", "n", "0", "", "null", "none", "nil", "-", "n/a":
		return false, true
	}
	return false, false
}
