// Package prompt turns a description, a signature and test cases into the text
// that a code model reads. It is pure: no I/O and no model.
package prompt

import (
	"cmp"
	"fmt"
	"strings"
	"unicode/utf8"
)

// The templates, by the names that requests use.
const (
	Docstring = "docstring"
	Chat      = "chat"
	Custom    = "custom"
)

// Spec is everything in a prompt but its examples.
type Spec struct {
	Description, Signature string
	// Language is Python when empty, and Template is Docstring.
	Language, Template string
	// Before and After surround the examples of the Custom template, which
	// shows nothing else.
	Before, After string
}

// Error reports text that no prompt can be built from. It never quotes the text.
type Error struct {
	// Field is the request's name for the cause, and empty for an example as a whole.
	Field  string
	Reason string
}

func (e *Error) Error() string {
	if e.Field == "" {
		return e.Reason
	}
	return e.Field + ": " + e.Reason
}

func fail(field, format string, args ...any) error {
	return &Error{Field: field, Reason: fmt.Sprintf(format, args...)}
}

// Builder makes the prompts of one Spec. It is safe for concurrent use.
type Builder struct {
	lang *language
	sig  signature
	// callType and resultType say how JSON values are written.
	callType, resultType valueType
	// A prompt is head, lead, a line for each case, and tail. With no cases the
	// lead goes too.
	head, lead, tail string
	// margin starts each line of a case.
	margin string
	escape func(string) string
}

// New checks spec and lays out the text around the examples. Its errors are *Error.
func New(spec Spec) (*Builder, error) {
	lang := findLanguage(cmp.Or(spec.Language, Python))
	if lang == nil {
		return nil, fail("language", "must be one of %s", strings.Join(Languages(), ", "))
	}
	if err := checkUTF8(
		field{"description", spec.Description}, field{"signature", spec.Signature},
		field{"template", spec.Before}, field{"template", spec.After},
	); err != nil {
		return nil, err
	}
	description := clean(spec.Description)
	if description == "" {
		return nil, fail("description", "is empty; say what the function does")
	}
	sig, err := lang.readSignature(spec.Signature)
	if err != nil {
		return nil, err
	}
	if spec.Template != Custom && spec.Before+spec.After != "" {
		return nil, fail("template", "text before and after the examples needs the %s template", Custom)
	}

	b := &Builder{lang: lang, sig: sig}
	b.callType, b.resultType = lang.readTypes(sig.Function)
	switch cmp.Or(spec.Template, Docstring) {
	case Docstring:
		b.layOutDoc(description)
	case Chat:
		b.layOutChat(description)
	case Custom:
		b.layOutCustom(spec.Before, spec.After)
	default:
		return nil, fail("template", "must be %s, %s or your own text around the examples", Docstring, Chat)
	}
	return b, nil
}

func (b *Builder) layOutDoc(description string) {
	b.escape = b.lang.escape
	description = b.escape(description)
	if b.lang.name == Python {
		if b.sig.declaration != "" {
			b.head = b.sig.preamble + b.sig.declaration + "\n"
			b.margin = b.sig.indent + "    "
		}
		b.head += b.margin + `"""` + indent(description, b.margin)[len(b.margin):]
		b.lead, b.tail = "\n", b.margin+`"""`+"\n"
		return
	}
	comment := b.lang.comment
	b.margin = comment.margin
	b.head = b.sig.preamble + comment.open + indent(description, b.margin)
	b.lead, b.tail = indent("", b.margin), comment.close
	if b.sig.declaration != "" {
		b.tail += b.sig.declaration + " {\n"
	}
}

// layOutChat sets code off by indenting it. No text can end such a block, as a
// run of backticks would end a fenced one.
func (b *Builder) layOutChat(description string) {
	b.margin, b.escape = "    ", escapeHidden(b.lang.control)
	b.head = "Write a " + b.lang.title + " function.\n\n" + b.escape(description) + "\n"
	if b.sig.declaration != "" {
		b.head += "\nUse this signature:\n\n" + indent(b.sig.preamble+b.sig.declaration, b.margin)
	}
	b.lead = "\nIt must pass these tests:\n\n"
	b.tail = "\nReply with the whole function in one code block.\n"
}

func (b *Builder) layOutCustom(before, after string) {
	b.escape = escapeHidden(b.lang.control)
	b.head, b.tail = unixLines(before), unixLines(after)
	if b.head != "" && !strings.HasSuffix(b.head, "\n") {
		b.head += "\n"
	}
}

// Render returns the whole prompt with the cases in the order given.
func (b *Builder) Render(cases ...Case) string {
	var out strings.Builder
	out.WriteString(b.head)
	if len(cases) > 0 {
		out.WriteString(b.lead)
	}
	for _, c := range cases {
		out.WriteString(b.Line(c))
	}
	out.WriteString(b.tail)
	return out.String()
}

// Frame returns the text around the examples. With one or more cases, Render
// equals head, the Line of each case, and tail.
func (b *Builder) Frame() (head, tail string) { return b.head + b.lead, b.tail }

// Line returns one case as the prompt shows it, with its line end.
func (b *Builder) Line(c Case) string { return indent(b.escape(c.Text), b.margin) }

// Function returns the name in the signature, and "" where there is none.
func (b *Builder) Function() string { return b.sig.Name }

// Declared returns all that the signature declares.
func (b *Builder) Declared() Function { return b.sig.Function }

// indent starts each line of text with margin and ends it with a newline. An
// empty line gets no trailing space.
func indent(text, margin string) string {
	var out strings.Builder
	out.Grow(len(margin) + len(text) + 1)
	for line := range strings.SplitSeq(text, "\n") {
		if line == "" {
			out.WriteString(strings.TrimRight(margin, " \t"))
		} else {
			out.WriteString(margin)
			out.WriteString(line)
		}
		out.WriteByte('\n')
	}
	return out.String()
}

func unixLines(text string) string { return strings.ReplaceAll(text, "\r\n", "\n") }

func clean(text string) string { return unixLines(strings.TrimSpace(text)) }

type field struct{ name, text string }

func checkUTF8(fields ...field) error {
	for _, f := range fields {
		if !utf8.ValidString(f.text) {
			return fail(f.name, "is not valid UTF-8")
		}
	}
	return nil
}
