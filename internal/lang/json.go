package lang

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

const useSource = "; give this case as source text"

// writer turns JSON into literals token by token, so that numbers keep their
// digits and objects their order.
type writer struct {
	lang *Language
	in   *jsontext.Decoder
	out  []byte
	// base is the depth at which values start: 1 in the list of arguments.
	base int
	// limit bounds out, which a long type's name could make many times the JSON.
	limit int
}

// JSONWriter writes JSON values as the literals that one function takes and
// returns. It is safe for concurrent use, and its errors never quote a value.
type JSONWriter struct {
	lang         *Language
	call, result valueType
}

// NewJSONWriter returns the writer for a function.
func (l *Language) NewJSONWriter(f Function) *JSONWriter {
	call, result := l.readTypes(f)
	return &JSONWriter{lang: l, call: call, result: result}
}

// Call writes a call of the function, given a JSON array of its arguments.
func (j *JSONWriter) Call(args []byte) (string, error) {
	w := j.start(args)
	if w.in.PeekKind() != '[' {
		return "", errors.New("must be an array with one value for each argument")
	}
	w.base = 1
	return w.finish(w.items(&j.call))
}

// Result writes a value that the function returns.
func (j *JSONWriter) Result(expected []byte) (string, error) {
	w := j.start(expected)
	return w.finish(w.value(&j.result))
}

func (j *JSONWriter) start(raw []byte) writer {
	const growth, slack = 8, 1 << 10 // Rust's "".to_string() is five times its JSON
	return writer{
		lang: j.lang, in: jsontext.NewDecoder(bytes.NewBuffer(raw)),
		out: make([]byte, 0, 2*len(raw)+len(j.call.open)), limit: growth*len(raw) + slack,
	}
}

// anything is Python's and JavaScript's dictionary. Its parts serve their lists too.
var anything = valueType{
	kind: dictionary, open: "{", end: "}", entry: [3]string{"", ": ", ""},
	parts: []valueType{{kind: dynamic, nullable: true}, {kind: dynamic, nullable: true}},
}

var errNotJSON = errors.New("is not valid JSON")

func (w *writer) finish(err error) (string, error) {
	if err == nil {
		if _, err := w.in.ReadToken(); errors.Is(err, io.EOF) {
			return string(w.out), nil
		}
		return "", errNotJSON
	}
	if _, ok := errors.AsType[*jsontext.SyntacticError](err); ok || errors.Is(err, io.EOF) {
		return "", errNotJSON
	}
	return "", err
}

func (w *writer) misfit(what string) error {
	return fmt.Errorf("holds %s that has no %s literal of the type in the signature%s", what, w.lang.Title, useSource)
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
		w.out = append(w.out, w.lang.Null...)
	case kind == 'n':
		return w.misfit("a null")
	case !t.takes(boolean):
		return w.misfit("a boolean")
	case token.Bool():
		w.out = append(w.out, w.lang.True...)
	default:
		w.out = append(w.out, w.lang.False...)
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
	required := len(t.parts)
	if t.variadic {
		required--
	}
	if t.kind == tuple && n < required {
		return errors.New("has fewer values than the signature takes")
	}
	w.out = append(w.out, t.end...)
	_, err := w.in.ReadToken()
	return err
}

func (w *writer) item(t *valueType, n int) error {
	switch {
	case len(w.out) > w.limit:
		return errors.New("would be far longer as a literal, which repeats its type's name" + useSource)
	case t.most > 0 && n == t.most:
		return fmt.Errorf("has more than the %d items that its %s literal holds%s", t.most, w.lang.Title, useSource)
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
		w.out = append(w.out, w.lang.Quote(text)...)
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
	case w.lang.oneNumberType && whole:
		if _, err := strconv.ParseInt(digits, 10, 54); err != nil {
			return fmt.Errorf("holds an integer that a %s number would round%s", w.lang.Title, useSource)
		}
	case t.kind == dynamic, t.kind == opaque && !whole:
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
