package pool

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"exemplar/internal/lang"
)

var (
	quoted         = regexp.MustCompile(`(?s)^[bru]?('.*'|".*")$`)
	startsWithCall = regexp.MustCompile(`^(?:assert |>>> |await |new )?[\pL_$][\pL\pN_$.:<>!]*\(`)
	// sourceValue starts a literal or a constructor in one of the languages.
	sourceValue = regexp.MustCompile(`(?s)^(?:[\[({&].*[\])}]|(?:new |-)?[\pL_][\w.:<>!\[\]]*[({\[].*[\])}]|-?0[xob][\da-fA-F]+|-?\d+(?:_\d+)+|None|nil|undefined)$`)
	// localNumber is a number or a date as a spreadsheet shows it: 1,5 or 1 000 or 007 or 50%.
	localNumber = regexp.MustCompile(`^[-+−(]?[$€£]?[.,]?\d[\d.,'’\s\x{a0}\x{202f}/:-]*[%$€£)]?$`)
	// bracketedNumber is how accounts write a negative one.
	bracketedNumber = regexp.MustCompile(`^\([\d.]+\)$`)
	// argumentList is source such as 'abc', 2.
	argumentList = regexp.MustCompile(`(?s)^(?:['"\[({\d-]|(?:True|False|None|true|false|null)\b).*,`)
	textType     = regexp.MustCompile(`^(?:str|string|String|&(?:'\w+ )?str|char|AnyStr|str \| None|Optional\[str\])$`)
	// openType may hold text or anything else.
	openType = regexp.MustCompile(`^$|^[A-Z]$|\b(?:[Aa]ny|[Oo]bject|unknown)\b|interface\{\}|^(?:.*\| *)?(?:str|string)\b|^(?:Union|Literal|Option)\b`)
)

func looksLikeValue(text string) bool {
	return jsontext.Value(text).IsValid() || isBoolean(text) || quoted.MatchString(text) ||
		sourceValue.MatchString(text) || localNumber.MatchString(text)
}

func isBoolean(text string) bool {
	return strings.EqualFold(text, "true") || strings.EqualFold(text, "false")
}

// value is a cell as source text, and as JSON too where it has that form.
type value struct {
	source string
	json   jsontext.Value
}

// holdsText reports whether the column's cells are strings with no quotes around them.
func (col *column) holdsText() bool {
	if textType.MatchString(col.typ) {
		return col.prose || !col.quotes
	}
	return col.prose && openType.MatchString(col.typ)
}

// listsArguments reports whether an input cell is the source of several arguments.
func (col *column) listsArguments(c cell, target Target) bool {
	text := strings.TrimSpace(c.text)
	several := len(target.Parameters) > 1 || len(target.Parameters) == 1 && target.Parameters[0].Variadic
	if col.role != roleInput || !several || c.value != nil && c.value.Kind() != '"' || !argumentList.MatchString(text) {
		return false
	}
	return !textType.MatchString(col.typ) || text[0] == '"' || text[0] == '\''
}

// read returns the value of a cell that is there. It does not guess at a number.
func (l *layout) read(c cell, col *column) (value, error) {
	// A JSON string is a value, but as an input or output that cannot be text it is source.
	isSource := c.value.Kind() == '"' && (normal(c.name) == "input" || normal(c.name) == "output") &&
		!textType.MatchString(col.typ) && !openType.MatchString(col.typ)
	switch text := strings.TrimSpace(c.text); {
	case c.value != nil && !isSource:
		return value{string(c.value), c.value}, nil
	case col.holdsText() || text == "":
		encoded, err := jsontext.AppendQuote(nil, c.text)
		return value{string(encoded), encoded}, err
	case isBoolean(text):
		word := strings.ToLower(text)
		if cmp.Or(l.target.Language, lang.Python) == lang.Python {
			return value{strings.ToUpper(word[:1]) + word[1:], jsontext.Value(word)}, nil
		}
		return value{word, jsontext.Value(word)}, nil
	case jsontext.Value(text).IsValid():
		return value{text, jsontext.Value(text)}, nil
	case quoted.MatchString(text) || sourceValue.MatchString(text) && !bracketedNumber.MatchString(text):
		return value{source: text}, nil
	case localNumber.MatchString(text):
		return value{}, fmt.Errorf("%s: %.40q could mean several things; write a number as 1234.5, and put text in single quotes", col.name, text)
	default:
		return value{}, fmt.Errorf("%s: %.40q is not a value of type %s; correct it, or put text in single quotes", col.name, text, col.typ)
	}
}
