package java

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"exemplar/internal/lang"
	"exemplar/internal/suite/ir"
	"exemplar/internal/suite/syntax"
)

// csvFormat is how a @CsvSource is written.
type csvFormat struct {
	delimiter, quote, emptyValue string
	nullValues                   []string
	trims                        bool
}

// csvRows returns the rows of a @CsvSource, or nil if any is not plain to see. Each
// cell is a string or null, which its parameter's type then converts.
func csvRows(source *syntax.Node) []*ir.Node {
	known := true
	value := func(n *syntax.Node) string {
		text, isLiteral := constant(n)
		known = known && (n == nil || isLiteral)
		return text
	}
	format := csvFormat{
		delimiter:  cmp.Or(value(element(source, "delimiter")), value(element(source, "delimiterString")), ","),
		quote:      cmp.Or(value(element(source, "quoteCharacter")), "'"),
		emptyValue: value(element(source, "emptyValue")),
		trims:      !element(source, "ignoreLeadingAndTrailingWhitespace").Is("false"),
	}
	for _, null := range elements(source, "nullValues") {
		format.nullValues = append(format.nullValues, value(null))
	}
	var rows []*ir.Node
	add := func(line string, start, end int) {
		row, isSound := format.row(line, start, end)
		rows, known = append(rows, row), known && isSound
	}
	for _, line := range elements(source, "value") {
		add(value(line), line.Start, line.End())
	}
	if block := element(source, "textBlock"); block != nil {
		known = known && strings.HasPrefix(block.Text, `"""`) && format.trims && element(source, "commentCharacter") == nil
		at := block.Start + len(`"""`)
		for line := range strings.Lines(strings.TrimSuffix(strings.TrimPrefix(block.Text, `"""`), `"""`)) {
			if written := strings.TrimSpace(line); written != "" && written[0] != '#' {
				text, isLiteral := unescape(written)
				known = known && isLiteral
				add(text, at, at+len(strings.TrimRight(line, "\n")))
			}
			at += len(line)
		}
	}
	if !known || len(rows) == 0 {
		return nil
	}
	if element(source, "useHeadersInDisplayName").Is("true") {
		return rows[1:]
	}
	return rows
}

// constant returns the value of a character, a string, or strings that are joined.
func constant(n *syntax.Node) (string, bool) {
	if n.Is("binary_expression") && isText(n) {
		left, isLeft := constant(n.Field("left"))
		right, isRight := constant(n.Field("right"))
		return left + right, isLeft && isRight
	}
	if !n.Is("string_literal", "character_literal") || strings.HasPrefix(n.Text, `"""`) || len(n.Text) < 2 {
		return "", false
	}
	return unescape(n.Text[1 : len(n.Text)-1])
}

// unescape returns the value of what stands between a string's quotes.
func unescape(written string) (string, bool) {
	if !strings.Contains(written, `\`) {
		return written, true
	}
	value := lang.Find(lang.Java).ParseValue(`"` + written + `"`)
	return value.Text, value.Kind == lang.String && !strings.ContainsRune(value.Text, unicode.ReplacementChar)
}

// row reads one line. ok is false where versions of JUnit would read it differently.
func (f csvFormat) row(line string, start, end int) (row *ir.Node, ok bool) {
	row = &ir.Node{Kind: ir.Row, Start: start, End: end}
	isSpace := func(r rune) bool { return r <= ' ' && f.trims && !strings.ContainsRune(f.delimiter, r) }
	for more := true; more; {
		var text string
		inside, quoted := strings.CutPrefix(strings.TrimLeftFunc(line, isSpace), f.quote)
		if quoted {
			var after string
			text, line, ok = f.closeQuote(inside)
			after, line, more = strings.Cut(line, f.delimiter)
			if !ok || strings.TrimFunc(after, isSpace) != "" {
				return row, false
			}
		} else {
			text, line, more = strings.Cut(line, f.delimiter)
			if text = strings.TrimFunc(text, isSpace); strings.ContainsAny(text, "\r\n") || strings.HasPrefix(strings.TrimSpace(text), f.quote) {
				return row, false
			}
		}
		cell := &ir.Node{Kind: ir.String, Flags: ir.Plain, Name: cmp.Or(text, f.emptyValue), Start: start, End: end}
		cell.Texts = []string{lang.Find(lang.Java).Quote(cell.Name)}
		if text == "" && !quoted || slices.Contains(f.nullValues, text) {
			cell = &ir.Node{Kind: ir.Scalar, Start: start, End: end, Texts: []string{"null"}}
		}
		row.Kids = append(row.Kids, cell)
	}
	return row.Written(listed("arguments(", len(row.Kids), ")")...), true
}

// closeQuote returns a quoted cell, in which two quotes stand for one, and what follows it.
func (f csvFormat) closeQuote(inside string) (cell, rest string, ok bool) {
	var text strings.Builder
	for {
		part, after, closed := strings.Cut(inside, f.quote)
		text.WriteString(part)
		var doubled bool
		if inside, doubled = strings.CutPrefix(after, f.quote); !doubled {
			return text.String(), after, closed
		}
		text.WriteString(f.quote)
	}
}
