package lang

import (
	"errors"
	"fmt"
	"strings"
)

const (
	// maxSignature bounds the work of reading one, in bytes. It leaves room for
	// imports and helpers in front of the function.
	maxSignature = 64 << 10
	// maxName bounds the name of a function or a type, which every case may repeat.
	maxName = 128
	// maxIndent bounds a method's indentation, which every line of a prompt repeats.
	maxIndent = 32
)

// Signature is the head of a function, taken apart. The zero value is none.
type Signature struct {
	Function
	// Preamble is what comes before the function, such as imports or the line that opens its class.
	Preamble string
	// Declaration ends with Python's colon, or before another language's brace.
	Declaration string
	// Indent is the white space that starts Declaration.
	Indent string
}

// Function is what a signature declares. Types are source text, and empty
// where the signature gives none.
type Function struct {
	Name       string
	Parameters []Parameter
	Result     string
}

// Parameter is one argument of a function. A method's receiver is not one.
type Parameter struct {
	Name, Type string
	// Variadic takes any number of arguments of Type.
	Variadic bool
	// Optional may be left out of a call.
	Optional bool
	// KeywordOnly must be passed by its name, and PositionalOnly cannot be.
	KeywordOnly, PositionalOnly bool
}

// ReadSignature reads the head of a function, with anything before it. It adds a
// missing def or colon. Its errors never quote the text.
func (l *Language) ReadSignature(text string) (Signature, error) {
	if len(text) > maxSignature {
		return Signature{}, fmt.Errorf("is longer than %d bytes", maxSignature)
	}
	text = strings.ReplaceAll(strings.TrimSpace(text), "\r\n", "\n")
	if text == "" {
		return Signature{}, nil
	}
	if strings.ContainsFunc(text, hidden) {
		return Signature{}, errors.New("holds a control character")
	}
	sig, ok := l.signature(l, text)
	sig.Indent = indentation(sig.Declaration)
	switch {
	case !ok:
		return Signature{}, fmt.Errorf("is not the head of a %s function, such as %q; check it and the language", l.Title, l.sampleSignature)
	case len(sig.Name) > maxName:
		return Signature{}, fmt.Errorf("has a name of more than %d bytes", maxName)
	case len(sig.Indent) > maxIndent:
		return Signature{}, fmt.Errorf("is indented by more than %d characters", maxIndent)
	}
	return sig, nil
}

// braced makes the signature reader of a language with braces, from one for a
// function's head. The function follows the last blank line, and any line that
// opens its class.
func braced(readHead func(Code) (Function, bool)) func(*Language, string) (Signature, bool) {
	return func(l *Language, text string) (Signature, bool) {
		code := l.Lex(text)
		if last := code.At(-1).Text; last == "{" || last == ";" {
			code = code.Slice(0, code.Len()-1)
		}
		// The declaration ends with its last token, so a comment cannot swallow the brace.
		end := code.At(-1).End()
		start, first := 0, 0
		for i, t := range code.Outer() {
			if i == 0 || !t.Newline {
				continue
			}
			before := code.At(i - 1)
			gap := text[before.End():t.At]
			if blank := strings.LastIndex(gap, "\n\n"); blank >= 0 {
				start, first = before.End()+blank+2, i
			} else if before.Text == "{" || before.Text == ";" {
				start, first = before.End()+strings.IndexByte(gap, '\n')+1, i
			}
		}
		head := code.From(first)
		function, ok := readHead(head.withoutAnnotations())
		return Signature{Function: function, Preamble: text[:start], Declaration: text[start:end]}, ok && head.Balanced()
	}
}

// withoutAnnotations drops the @Name(…) and #[…] that start the code.
func (c Code) withoutAnnotations() Code {
	for {
		switch c.At(0).Text {
		case "#":
			_, after, ok := c.Group(1)
			if !ok {
				return c
			}
			c = after
		case "@":
			c = c.From(2)
			for c.At(0).Text == "." {
				c = c.From(2)
			}
			if c.At(0).Text == "(" {
				_, c, _ = c.Group(0)
			}
		default:
			return c
		}
	}
}

// parameterList returns the parameters that start the code, after any type
// parameters, and what follows them.
func (c Code) parameterList() (parameters []Code, after Code, ok bool) {
	if c.At(0).Text == "[" || c.At(0).Text == "<" {
		_, c, _ = c.Group(0)
	}
	inside, after, ok := c.Group(0)
	return inside.Items(), after, ok && c.At(0).Text == "("
}

// colonParameter reads "name: type = default". The name is the last word before
// the colon, and marks is what stands before that.
func colonParameter(item Code) (p Parameter, marks string) {
	item, _, p.Optional = item.withoutAnnotations().Cut("=")
	name, typ, _ := item.Cut(":")
	if name.At(-1).Text == "?" {
		name, p.Optional = name.Slice(0, name.Len()-1), true
	}
	p.Type = typ.String()
	if name.At(-1).Kind == TokenClose { // a pattern that takes its argument apart
		p.Name = name.String()
		return p, ""
	}
	p.Name = name.At(-1).Text
	return p, name.Slice(0, name.Len()-1).String()
}

// Unknown returns a function of which only the name is known, so it takes anything.
func Unknown(name string) Function {
	return Function{Name: name, Parameters: []Parameter{{Variadic: true}}}
}
