package lang

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"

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
	if jsontext.Value(args).Kind() != '[' {
		return "", errors.New("must be an array with one value for each argument")
	}
	call, err := j.lang.writeJSON(args, &j.call, 1)
	if err != nil && j.lang.untyped {
		untyped := listOf(j.call.open, j.call.end, anyValue)
		return j.lang.writeJSON(args, &untyped, 1)
	}
	return call, err
}

// Result writes a value that the function returns.
func (j *JSONWriter) Result(expected []byte) (string, error) {
	result, err := j.lang.writeJSON(expected, &j.result, 0)
	if err != nil && j.lang.untyped {
		return j.lang.writeJSON(expected, &anyValue, 0)
	}
	return result, err
}

func (l *Language) writeJSON(raw []byte, t *valueType, base int) (string, error) {
	const growth, slack = 8, 1 << 10 // Rust's "".to_string() is five times its JSON
	w := writer{
		lang: l, in: jsontext.NewDecoder(bytes.NewBuffer(raw)), base: base,
		out: make([]byte, 0, 2*len(raw)+len(t.open)), limit: growth*len(raw) + slack,
	}
	return w.finish(w.value(t))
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
	case t.kind == union && kind != 'n':
		return w.alternative(t, kind)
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
	case kind == '"', kind == '0' && t.quotesNumbers:
		return w.text(token.String(), t)
	case kind == '0':
		return w.number(token.String(), t)
	case kind == 'n' && t.nullable:
		w.out = append(w.out, cmp.Or(t.null, w.lang.Null)...)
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

// alternative writes a value of a union. Where several parts could take it, none is imposed.
func (w *writer) alternative(t *valueType, kind jsontext.Kind) error {
	switch found := t.alternatives(kind); len(found) {
	case 0:
		return w.misfit("a value")
	case 1:
		return w.value(found[0])
	default:
		return w.value(&anyValue)
	}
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
	start := len(w.out)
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
	if n == 1 {
		w.out = append(w.out, t.lone...)
	}
	w.out = append(w.out, t.end...)
	if n == 0 && t.empty != "" {
		w.out = append(w.out[:start], t.empty...)
	}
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
