package table

import (
	"fmt"
	"math"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"exemplar/internal/lang"
)

// value is an argument or a result, as JSON, as source or as both. A literal
// always has JSON, by which it is held to its type.
type value struct {
	json   jsontext.Value
	source string
}

var (
	identifier = regexp.MustCompile(`^[\pL_$][\pL\pN_$]*$`)
	// constructed starts and ends a value that is no plain literal: Point(1, 2), []int{1} or vec![1].
	constructed = regexp.MustCompile(`(?s)^(?:[\[({&].*[\])}]|(?:new |-)?[\pL_][\w.:<>!\[\]]*[({\[].*[\])}])$`)
	// localNumber is a number or a date as a spreadsheet shows it: 1,5 or 1 000 or 007 or 50% or (3).
	localNumber = regexp.MustCompile(`^[-+−(]?[$€£]?[.,]?\d[\d.,'’\s\x{a0}\x{202f}/:-]*[%$€£)-]?$`)
	// wholeFloat is how pandas writes an integer in a column that has gaps.
	wholeFloat = regexp.MustCompile(`^(-?\d{1,15})\.0+$`)
)

func text(s string) value {
	quoted, _ := jsontext.AppendQuote(nil, s) // the file is valid UTF-8
	return value{json: quoted}
}

func (v value) isText() bool { return v.json.Kind() == '"' }
func (v value) isNull() bool { return v.json.Kind() == 'n' }

// parse reads source or JSON that is one value, and nothing else.
func (t *target) parse(source string) (value, bool) {
	source = strings.TrimSpace(source)
	switch lower := strings.ToLower(source); {
	case lower == "true" || lower == "false" || lower == "null":
		return value{json: jsontext.Value(lower)}, true
	case source == "None" || source == "nil":
		return value{json: jsontext.Value("null")}, true
	case source == "undefined" && t.lang.Null == "null" && t.lang.Untyped():
		return value{json: jsontext.Value("null"), source: source}, true
	case lower == "inf" || lower == "-inf":
		return value{json: jsontext.Value(strings.TrimSuffix(lower, "inf") + lang.JSONInfinity)}, true
	}
	if startsWithWords(source) {
		return value{}, false
	}
	if json := jsontext.Value(withFiniteNumbers(source)); json.IsValid() {
		return value{json: json}, true
	}
	if source == "" || localNumber.MatchString(source) && !strings.HasSuffix(source, ",)") && !isPair(source) {
		return value{}, false
	}
	if v, ok := t.parseLiteral(t.lang, source); ok {
		return v, true
	}
	if v, ok := t.parseLiteral(t.python, source); ok {
		return value{json: v.json}, true
	}
	code := t.lang.Lex(source)
	return value{source: code.String()}, constructed.MatchString(source) && code.Balanced() && code.Index(",") < 0 && len(code.Statements()) == 1
}

// startsWithWords spares most plain text from being parsed: a value that starts
// with a letter has a bracket or a quote, or is one of two numbers.
func startsWithWords(source string) bool {
	first, _ := utf8.DecodeRuneInString(source)
	return unicode.IsLetter(first) && !strings.ContainsAny(source, `([{'"`) && source != "NaN" && source != "Infinity"
}

// isPair tells the tuple (1, 2) from the (1,200) of accounts.
func isPair(source string) bool { return source[0] == '(' && strings.Contains(source, ", ") }

func (t *target) parseLiteral(language *lang.Language, source string) (value, bool) {
	code := language.Lex(source)
	literal := code.Value()
	if !literal.Literal || code.String() != source || code.Index(",") >= 0 || !code.Balanced() {
		return value{}, false
	}
	v := value{json: appendJSON(nil, &literal)}
	// Only Python has literals, such as tuples, that JSON and the signature cannot give back.
	if language.Untyped() || literal.Wrapper != "" {
		v.source = source
	}
	return v, v.json.IsValid(jsontext.AllowDuplicateNames(true))
}

// appendJSON writes a literal as the JSON that is nearest to it.
func appendJSON(out []byte, v *lang.Value) []byte {
	switch {
	case v.IsText():
		return append(out, text(strings.ToValidUTF8(v.Text, "?")).json...)
	case v.Kind == lang.Null:
		return append(out, "null"...)
	case v.Kind == lang.Bool:
		return fmt.Append(out, v.Number == 1)
	case v.Kind == lang.Float && v.Number == math.Trunc(v.Number):
		return fmt.Appendf(out, "%.1f", v.Number)
	case !v.IsCollection():
		return append(out, v.Text...)
	}
	brackets := "[]"
	if v.Kind == lang.Map {
		brackets = "{}"
	}
	out = append(out, brackets[0])
	for i := range v.Items {
		isKey := v.Kind == lang.Map && i%2 == 0
		if i > 0 && (isKey || v.Kind != lang.Map) {
			out = append(out, ',')
		}
		switch {
		case isKey && v.Items[i].IsText():
			out = append(appendJSON(out, &v.Items[i]), ':')
		case isKey:
			out = append(append(out, text(v.Items[i].Source).json...), ':')
		default:
			out = appendJSON(out, &v.Items[i])
		}
	}
	return append(out, brackets[1])
}

// write returns a value's source, if it is of a type. typeName is for the error.
func (t *target) write(v value, typ lang.Type, typeName string) (string, error) {
	if v.json == nil {
		return v.source, nil
	}
	source, err := typ.Write(v.json)
	if err != nil {
		source, err = t.writeRespelled(v, typ, typeName)
	}
	// A cell's own source is kept, unless the type spells the value otherwise, as Decimal('1.5').
	if err == nil && v.source != "" && (!v.isText() || strings.HasPrefix(v.source, "b")) {
		return v.source, nil
	}
	return source, err
}

// writeRespelled tries the one other thing that a value can mean when it is not of a type.
func (t *target) writeRespelled(v value, typ lang.Type, typeName string) (string, error) {
	json := string(v.json)
	switch {
	case v.isNull() && t.lang.Untyped():
		return t.lang.Null, nil
	case json == "0" || json == "1":
		json = fmt.Sprint(json == "1")
	default:
		json = wholeFloat.ReplaceAllString(json, "$1")
	}
	source, err := typ.Write([]byte(json))
	if err != nil && typeName == "" {
		return "", fmt.Errorf("%.40s %w", v.json, err)
	}
	if err != nil {
		return "", fmt.Errorf("%.40s cannot be written as a value of type %s; correct it or the signature, or write the whole case as source", v.json, typeName)
	}
	return source, nil
}

// nonFinite matches JSON's strings, to pass over them, and the words that Python's json module writes.
var nonFinite = regexp.MustCompile(`"(?:[^"\\\n]|\\.)*"|\bNaN\b|\bInfinity\b`)

// withFiniteNumbers makes valid JSON of text that holds NaN or Infinity.
func withFiniteNumbers(json string) string {
	if !strings.Contains(json, "NaN") && !strings.Contains(json, "Infinity") {
		return json
	}
	return nonFinite.ReplaceAllStringFunc(json, func(match string) string {
		switch match {
		case "NaN":
			return lang.JSONNaN
		case "Infinity":
			return lang.JSONInfinity
		}
		return match
	})
}
