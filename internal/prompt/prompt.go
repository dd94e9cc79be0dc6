// Package prompt lays a description, a signature and test cases out as the text
// that a code model reads. It is pure: no I/O and no model.
package prompt

import (
	"cmp"
	"fmt"
	"strings"
	"unicode/utf8"

	"exemplar/internal/lang"
	"exemplar/internal/testcase"
)

// The templates and the layouts, by the names that requests use.
const (
	Docstring = "docstring"
	Chat      = "chat"
	Custom    = "custom"

	Calls = "calls"
	Table = "table"
)

// maxText bounds a description and each part of a custom template, in bytes.
const maxText = 1 << 20

// Spec is everything in a prompt but its examples.
type Spec struct {
	Description, Signature string
	// Function is "name" or "Type.method". It names the function where there is no signature.
	Function string
	// Language is Python when empty, Template is Docstring, and Layout is Table for Chat and else Calls.
	Language, Template, Layout string
	// Before and After surround the examples of the Custom template, which
	// shows nothing else.
	Before, After string
}

// Builder makes the prompts of one Spec. It is safe for concurrent use.
type Builder struct {
	spec     Spec
	lang     *lang.Language
	function lang.Function
	reader   *testcase.Reader
	template
	table bool
	// retry and notes are set by ForRetry.
	retry bool
	notes []string
}

// New checks spec and lays out the text around the examples. Its errors are *testcase.Error.
func New(spec Spec) (*Builder, error) {
	language := lang.Find(cmp.Or(spec.Language, lang.Python))
	if language == nil {
		return nil, fail("language", "must be one of %s", strings.Join(lang.Names(), ", "))
	}
	if err := checkTexts(spec); err != nil {
		return nil, err
	}
	sig, err := language.ReadSignature(spec.Signature)
	if err != nil {
		return nil, fail("signature", "%v", err)
	}
	if spec.Layout != "" && spec.Layout != Calls && spec.Layout != Table {
		return nil, fail("layout", "must be %s or %s", Calls, Table)
	}
	if spec.Template != Custom && spec.Before+spec.After != "" {
		return nil, fail("template", "text before and after the examples needs the %s template", Custom)
	}

	b := &Builder{spec: spec, lang: language, function: sig.Function}
	b.table = spec.Layout == Table || spec.Layout == "" && spec.Template == Chat
	if b.function.Name == "" && spec.Function != "" {
		b.function = lang.Unknown(lang.LastName(spec.Function))
	}
	b.reader = testcase.NewReader(language, b.function)
	description := unixLines(strings.TrimSpace(spec.Description))
	switch cmp.Or(spec.Template, Docstring) {
	case Docstring:
		b.template = docTemplate(language, sig, description)
	case Chat:
		b.template = chatTemplate(language, sig, spec.Function, description)
	case Custom:
		b.template = customTemplate(language, spec.Before, spec.After)
	default:
		return nil, fail("template", "must be %s, %s or your own text around the examples", Docstring, Chat)
	}
	return b, nil
}

func checkTexts(spec Spec) error {
	const maxFunction = 256
	for _, field := range []struct {
		name, text string
		limit      int
	}{
		{"description", spec.Description, maxText}, {"signature", spec.Signature, maxText}, {"function", spec.Function, maxFunction},
		{"template", spec.Before, maxText}, {"template", spec.After, maxText},
	} {
		if len(field.text) > field.limit {
			return fail(field.name, "is longer than %d bytes", field.limit)
		}
		if !utf8.ValidString(field.text) {
			return fail(field.name, "is not valid UTF-8")
		}
	}
	return nil
}

func fail(field, format string, args ...any) error {
	return &testcase.Error{Field: field, Reason: fmt.Sprintf(format, args...)}
}

// Abridged returns a Builder that keeps only the start of the description, up to a size in bytes.
func (b *Builder) Abridged(size int) *Builder {
	spec := b.spec
	spec.Description = strings.ToValidUTF8(spec.Description[:min(len(spec.Description), size)], "")
	spec.Before = strings.ToValidUTF8(spec.Before[:min(len(spec.Before), size)], "")
	abridged, err := New(spec)
	if err != nil { // a shorter text has no new fault
		return b
	}
	return abridged
}

// Language returns the language of the prompts.
func (b *Builder) Language() *lang.Language { return b.lang }

// Function returns what the signature declares. Its name is empty where the spec gives none.
func (b *Builder) Function() lang.Function { return b.function }

// Case reads an example of the function. Its errors are *testcase.Error.
func (b *Builder) Case(e testcase.Example) (testcase.Case, error) { return b.reader.Read(e) }

// Prompt is what a caller gets.
type Prompt struct {
	// Text can be sent to a model as it is.
	Text string
	// Block is the cases alone, unescaped and unindented.
	Block string
	// Order lists the indices of the cases as they appear.
	Order []int
}

// Prompt returns the prompt that shows the cases, in the spec's layout.
func (b *Builder) Prompt(cases ...testcase.Case) Prompt {
	parts, order := b.layOut(cases, false)
	var block strings.Builder
	for _, p := range parts {
		block.WriteString(p.text + "\n")
	}
	text, _ := b.fill(b.shownLead(), parts, len(cases))
	return Prompt{Text: b.finish(text), Block: block.String(), Order: order}
}

// Bare returns the text of a Prompt that has cases, less the cases.
func (b *Builder) Bare() string { return b.finish(b.head + b.shownLead() + b.tail) }

// finish drops the last line end of a text that a model is to continue. Tokenizers
// join a line end to the indentation after it, so one that stands alone says
// that the function is over.
func (b *Builder) finish(text string) string {
	if b.open {
		return strings.TrimSuffix(text, "\n")
	}
	return text
}

// Span says where a case lies in a text, in bytes. It starts at Start, its
// result at Result, and its last line ends at End. Without an input, Result is Start.
type Span struct{ Start, Result, End int }

// Scored returns the text that models score, and where each case lies in it. It
// is always in the calls layout and keeps its last line end, so that scores and
// trained networks mean the same whatever a caller is given.
func (b *Builder) Scored(cases ...testcase.Case) (text string, spans []Span) {
	parts, _ := b.layOut(cases, true)
	return b.fill(b.lead, parts, len(cases))
}

// Render returns the text of Scored.
func (b *Builder) Render(cases ...testcase.Case) string {
	text, _ := b.Scored(cases...)
	return text
}

// fill puts the parts of a block into the template.
func (b *Builder) fill(lead string, parts []part, cases int) (string, []Span) {
	var out strings.Builder
	spans := make([]Span, cases)
	out.WriteString(b.head)
	if len(parts) > 0 {
		out.WriteString(lead)
	}
	for _, p := range parts {
		start := out.Len()
		out.WriteString(b.Embed(p.text))
		if p.owner < 0 {
			continue
		}
		span := Span{Start: start + len(b.margin), Result: start + len(b.margin), End: out.Len() - 1}
		if p.input != "" && strings.HasPrefix(p.text, p.input) {
			span.Result = start + len(b.Embed(p.input)) - 1
		}
		spans[p.owner] = span
	}
	out.WriteString(b.tail)
	return out.String(), spans
}

func unixLines(text string) string { return strings.ReplaceAll(text, "\r\n", "\n") }
