package lang

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
)

func (w *writer) key(t *valueType) error {
	token, err := w.in.ReadToken()
	if err != nil {
		return err
	}
	switch key := token.String(); {
	case t.kind == integer || t.kind == float:
		if jsontext.Value(key).Kind() != '0' || !jsontext.Value(key).IsValid() {
			return errors.New("has a key that is not a number, which the type in the signature needs" + useSource)
		}
		return w.number(key, t)
	case key == "__proto__" && w.lang.bareKeys:
		// Without brackets it would set the object's prototype.
		w.out = append(w.out, `["__proto__"]`...)
		return nil
	default:
		return w.text(key, t)
	}
}

func (w *writer) text(text string, t *valueType) error {
	switch r, size := utf8.DecodeRuneInString(text); {
	case t.kind == character && size > 0 && size == len(text) && t.holds(r):
		w.out = w.lang.appendQuoted(w.out, text, '\'')
	case t.takes(str):
		w.out = append(append(w.out, t.open...), w.lang.Quote(text)...)
	default:
		return w.misfit("a string")
	}
	w.out = append(w.out, t.end...)
	return nil
}

// holds reports whether a character type is wide enough for r.
func (t *valueType) holds(r rune) bool {
	return (t.bits != 8 || r < utf8.RuneSelf) && (t.bits != 16 || r <= 0xffff)
}

func (w *writer) number(digits string, t *valueType) error {
	whole := !strings.ContainsAny(digits, ".eE")
	var err error
	switch {
	case strings.HasSuffix(digits, "e9999") && t.takes(float):
		digits = strings.NewReplacer(JSONInfinity, w.lang.infinity, JSONNaN, w.lang.nan).Replace(digits)
	case w.lang.oneNumberType && whole && t.takes(float):
		if _, err := strconv.ParseInt(digits, 10, 54); err != nil {
			return fmt.Errorf("holds an integer that a %s number would round%s", w.lang.Title, useSource)
		}
	case t.kind == dynamic, t.kind == opaque && !whole, t.kind == float && t.bits == 0:
	case t.kind == float:
		_, err = strconv.ParseFloat(digits, t.bits)
		if whole {
			digits += ".0"
		}
	case t.bits > 0 && t.unsigned:
		_, err = strconv.ParseUint(digits, 10, t.bits)
	case t.bits > 0:
		_, err = strconv.ParseInt(digits, 10, t.bits)
	case t.kind != opaque && (t.kind != integer || !whole):
		err = strconv.ErrSyntax
	}
	if err != nil {
		return w.misfit("a number")
	}
	w.out = append(append(append(w.out, t.open...), digits...), t.end...)
	return nil
}
