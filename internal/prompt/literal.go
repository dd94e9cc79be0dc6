package prompt

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
)

// MaxDepth is how deep the JSON of an argument or a result may nest.
const MaxDepth = 64

const useSource = "; give this case as source text"

// writer turns JSON into literals token by token, so that numbers keep their
// digits and objects their order.
type writer struct {
	lang *language
	in   *jsontext.Decoder
	out  []byte
	// base is the depth at which values start: 1 in the list of arguments.
	base int
}

func (b *Builder) newWriter(raw []byte) writer {
	return writer{lang: b.lang, in: jsontext.NewDecoder(bytes.NewBuffer(raw)), out: make([]byte, 0, 2*len(raw)+len(b.sig.Name))}
}

func (b *Builder) call(args []byte) (string, error) {
	if b.sig.Name == "" {
		return "", fail("args", "needs a signature, which names the function to call")
	}
	w := b.newWriter(args)
	if w.in.PeekKind() != '[' {
		return "", fail("args", "must be an array with one value for each argument")
	}
	w.base = 1
	return w.finish("args", w.items(&b.callType))
}

func (b *Builder) result(expected []byte) (string, error) {
	w := b.newWriter(expected)
	return w.finish("expected", w.value(&b.resultType))
}

// anything is Python's and JavaScript's dictionary. Its parts serve their lists too.
var anything = valueType{
	kind: dictionary, open: "{", end: "}", entry: [3]string{"", ": ", ""},
	parts: []valueType{{kind: dynamic, nullable: true}, {kind: dynamic, nullable: true}},
}

func (w *writer) finish(field string, err error) (string, error) {
	if err == nil {
		if _, err := w.in.ReadToken(); errors.Is(err, io.EOF) {
			return string(w.out), nil
		}
		return "", fail(field, "is not valid JSON")
	}
	if _, ok := errors.AsType[*jsontext.SyntacticError](err); ok || errors.Is(err, io.EOF) {
		return "", fail(field, "is not valid JSON")
	}
	return "", fail(field, "%v", err)
}

func (w *writer) misfit(what string) error {
	return fmt.Errorf("holds %s that has no %s literal of the type in the signature%s", what, w.lang.title, useSource)
}

func (w *writer) value(t *valueType) error {
	kind := w.in.PeekKind()
	switch {
	case t.kind == wrapper && (kind != 'n' || !t.nullable):
		w.out = append(w.out, t.open...)
		err := w.value(&t.parts[0])
		w.out = append(w.out, t.end...)
		return err
	case kind == '[' && t.kind == dynamic:
		return w.items(&valueType{kind: list, open: "[", end: "]", parts: anything.parts})
	case kind == '{' && t.kind == dynamic:
		return w.items(&anything)
	case kind == '[' && (t.kind == list || t.kind == tuple), kind == '{' && t.kind == dictionary:
		return w.items(t)
	case kind == '[':
		return w.misfit("an array")
	case kind == '{':
		return w.misfit("an object")
	}
	token, err := w.in.ReadToken()
	if err != nil {
		return err
	}
	switch {
	case kind == '"':
		return w.text(token.String(), t)
	case kind == '0':
		return w.number(token.String(), t)
	case kind == 'n' && t.nullable:
		w.out = append(w.out, w.lang.null...)
	case kind == 'n':
		return w.misfit("a null")
	case !t.takes(boolean):
		return w.misfit("a boolean")
	case token.Bool():
		w.out = append(w.out, w.lang.yes...)
	default:
		w.out = append(w.out, w.lang.no...)
	}
	return nil
}

func (t *valueType) takes(scalar typeKind) bool {
	return t.kind == scalar || t.kind == opaque || t.kind == dynamic
}

// items writes the array or object that comes next.
func (w *writer) items(t *valueType) error {
	if _, err := w.in.ReadToken(); err != nil {
		return err
	}
	if w.in.StackDepth()-w.base > MaxDepth {
		return fmt.Errorf("is nested more than %d deep", MaxDepth)
	}
	w.out = append(w.out, t.open...)
	n := 0
	for ; w.in.PeekKind() != ']' && w.in.PeekKind() != '}'; n++ {
		if n > 0 {
			w.out = append(w.out, ", "...)
		}
		if err := w.item(t, n); err != nil {
			return err
		}
	}
	if t.kind == tuple && n < len(t.parts)-count(t.variadic) {
		return errors.New("has fewer values than the signature takes")
	}
	w.out = append(w.out, t.end...)
	_, err := w.in.ReadToken()
	return err
}

func (w *writer) item(t *valueType, n int) error {
	switch {
	case t.most > 0 && n == t.most:
		return fmt.Errorf("has more than the %d items that its %s literal holds%s", t.most, w.lang.title, useSource)
	case t.kind == list:
		return w.value(&t.parts[0])
	case t.kind == tuple && n >= len(t.parts) && !t.variadic:
		return errors.New("has more values than the signature takes")
	case t.kind == tuple:
		return w.value(&t.parts[min(n, len(t.parts)-1)])
	}
	w.out = append(w.out, t.entry[0]...)
	if err := w.key(&t.parts[0]); err != nil {
		return err
	}
	w.out = append(w.out, t.entry[1]...)
	err := w.value(&t.parts[1])
	w.out = append(w.out, t.entry[2]...)
	return err
}

func (w *writer) key(t *valueType) error {
	token, err := w.in.ReadToken()
	if err != nil {
		return err
	}
	switch key := token.String(); {
	case t.kind == integer && t.bits > 0:
		return w.number(key, t)
	case key == "__proto__" && w.lang.isScript():
		// Without brackets it would set the object's prototype.
		w.out = append(w.out, `["__proto__"]`...)
		return nil
	default:
		return w.text(key, t)
	}
}

func (w *writer) text(text string, t *valueType) error {
	quote := byte('"')
	switch r, size := utf8.DecodeRuneInString(text); {
	case t.kind == character && size > 0 && size == len(text) && w.holdsCharacter(t, r):
		quote = '\''
	case !t.takes(str):
		return w.misfit("a string")
	case w.lang.name == Python && (!strings.Contains(text, "'") || strings.Contains(text, `"`)):
		quote = '\'' // as repr chooses
	}
	w.out = append(w.lang.appendQuoted(w.out, text, quote), t.end...)
	return nil
}

func (w *writer) holdsCharacter(t *valueType, r rune) bool {
	if w.lang.name == Java {
		return r <= 0xffff
	}
	return t.bits != 8 || r < utf8.RuneSelf
}

func (w *writer) number(digits string, t *valueType) error {
	whole := !strings.ContainsAny(digits, ".eE")
	var err error
	switch {
	case w.lang.isScript() && whole:
		if _, err := strconv.ParseInt(digits, 10, 54); err != nil {
			return fmt.Errorf("holds an integer that a %s number would round%s", w.lang.title, useSource)
		}
	case t.kind == dynamic:
	case t.kind == float:
		_, err = strconv.ParseFloat(digits, t.bits)
		if whole {
			digits += ".0"
		}
	case t.bits > 0 && t.unsigned:
		_, err = strconv.ParseUint(digits, 10, t.bits)
	case t.bits > 0:
		_, err = strconv.ParseInt(digits, 10, t.bits)
	case t.kind == opaque && whole && w.lang.name == Java:
		_, err = strconv.ParseInt(digits, 10, 32) // a longer one needs a suffix, and so a type
	case t.kind != opaque && (t.kind != integer || !whole):
		err = strconv.ErrSyntax
	}
	if err != nil {
		return w.misfit("a number")
	}
	w.out = append(append(append(w.out, t.open...), digits...), t.end...)
	return nil
}
