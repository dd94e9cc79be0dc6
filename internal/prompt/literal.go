package prompt

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// MaxDepth is how deep the JSON of Args or Expected may nest.
const MaxDepth = 64

// writer turns JSON into literals token by token, so that numbers keep their
// digits and objects their order.
type writer struct {
	lang *language
	in   *jsontext.Decoder
	out  []byte
}

func (b *Builder) newWriter(raw []byte) writer {
	return writer{lang: b.lang, in: jsontext.NewDecoder(bytes.NewBuffer(raw)), out: make([]byte, 0, 2*len(raw)+len(b.sig.name))}
}

func (b *Builder) call(args []byte) (string, error) {
	if b.sig.name == "" {
		return "", fail("args", "needs a signature, which names the function to call")
	}
	w := b.newWriter(args)
	if w.in.PeekKind() != '[' {
		return "", fail("args", "must be an array with one value for each argument")
	}
	return w.finish("args", w.list(b.sig.name+"(", ")"))
}

func (b *Builder) result(expected []byte) (string, error) {
	w := b.newWriter(expected)
	return w.finish("expected", w.value())
}

func (w *writer) finish(field string, err error) (string, error) {
	var syntax *jsontext.SyntacticError
	if err == nil {
		if _, err := w.in.ReadToken(); errors.Is(err, io.EOF) {
			return string(w.out), nil
		}
	} else if !errors.As(err, &syntax) && !errors.Is(err, io.EOF) {
		return "", fail(field, "%v", err)
	}
	return "", fail(field, "is not valid JSON")
}

func (w *writer) value() error {
	switch w.in.PeekKind() {
	case '[':
		return w.list("[", "]")
	case '{':
		return w.list("{", "}")
	}
	t, err := w.in.ReadToken()
	if err != nil {
		return err
	}
	switch text := t.String(); t.Kind() {
	case 't':
		w.out = append(w.out, w.lang.yes...)
	case 'f':
		w.out = append(w.out, w.lang.no...)
	case 'n':
		w.out = append(w.out, w.lang.null...)
	case '"':
		quote := byte('"')
		if w.lang.name == Python && (!strings.Contains(text, "'") || strings.Contains(text, `"`)) {
			quote = '\''
		}
		w.out = w.lang.appendQuoted(w.out, text, quote)
	default:
		w.out = append(w.out, text...)
	}
	return nil
}

func (w *writer) list(open, end string) error {
	t, err := w.in.ReadToken()
	if err != nil {
		return err
	}
	object := t.Kind() == '{'
	if w.in.StackDepth() > MaxDepth {
		return fmt.Errorf("is nested more than %d deep", MaxDepth)
	}
	w.out = append(w.out, open...)
	for i := 0; w.in.PeekKind() != ']' && w.in.PeekKind() != '}'; i++ {
		if object && i%2 == 1 {
			w.out = append(w.out, ": "...)
		} else if i > 0 {
			w.out = append(w.out, ", "...)
		}
		if err := w.value(); err != nil {
			return err
		}
	}
	w.out = append(w.out, end...)
	_, err = w.in.ReadToken()
	return err
}
