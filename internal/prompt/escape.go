package prompt

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// hidden reports whether r must not stand in a prompt as it is. Some compiler
// refuses each of these or reads it as a line end, and no reader can see them.
func hidden(r rune) bool {
	if r < 0x7f {
		return r < ' ' && r != '\n' && r != '\t'
	}
	return r <= 0x9f || r == 0x2028 || r == 0x2029 || r == 0xfeff || unicode.Is(unicode.Bidi_Control, r)
}

// rewrite replaces each character for which replace, given its offset, returns
// some text. It copies only if there is one.
func rewrite(text string, replace func(at int, r rune) string) string {
	var out strings.Builder
	done := 0
	for at, r := range text {
		if with := replace(at, r); with != "" {
			out.WriteString(text[done:at])
			out.WriteString(with)
			done = at + utf8.RuneLen(r)
		}
	}
	if done == 0 {
		return text
	}
	out.WriteString(text[done:])
	return out.String()
}

func escapeDocstring(text string) string {
	quotes := 0
	return rewrite(text, func(_ int, r rune) string {
		if r == '"' {
			if quotes++; quotes%3 == 0 {
				return `\"`
			}
			return ""
		}
		quotes = 0
		switch {
		case r == '\\':
			return `\\`
		case hidden(r):
			return hexEscape(r)
		}
		return ""
	})
}

// escapeJSDoc writes */ as *\/, and gives *\/ one more backslash so that the
// two stay apart.
func escapeJSDoc(text string) string {
	return rewrite(text, func(at int, r rune) string {
		switch {
		case r == '/' && strings.HasSuffix(strings.TrimRight(text[:at], `\`), "*"):
			return `\/`
		case hidden(r):
			return hexEscape(r)
		}
		return ""
	})
}

// escapeJavadoc uses HTML's character references, since javac expands \u even
// inside a comment.
func escapeJavadoc(text string) string {
	return rewrite(text, func(at int, r rune) string {
		if hidden(r) ||
			r == '/' && strings.HasSuffix(text[:at], "*") ||
			r == '\\' && strings.HasPrefix(text[at:], `\u`) ||
			r == '&' && strings.HasPrefix(text[at:], "&#") {
			return fmt.Sprintf("&#%d;", r)
		}
		return ""
	})
}

// escapeHidden serves plain text and line comments, which nothing visible can end.
func escapeHidden(spell func(rune) string) func(string) string {
	return func(text string) string {
		return rewrite(text, func(_ int, r rune) string {
			if hidden(r) {
				return spell(r)
			}
			return ""
		})
	}
}

func hexEscape(r rune) string {
	if r < utf8.RuneSelf {
		return fmt.Sprintf(`\x%02x`, r)
	}
	return fmt.Sprintf(`\u%04x`, r)
}

func javaEscape(r rune) string {
	if r <= 0xff {
		return fmt.Sprintf(`\%03o`, r)
	}
	return fmt.Sprintf(`\u%04x`, r)
}

func rustEscape(r rune) string { return fmt.Sprintf(`\u{%x}`, r) }

// appendQuoted appends text as a string literal between two quotes.
func (l *language) appendQuoted(out []byte, text string, quote byte) []byte {
	out = append(out, quote)
	out = append(out, rewrite(text, func(_ int, r rune) string {
		switch {
		case r == '\n':
			return `\n`
		case r == '\r':
			return `\r`
		case r == '\t':
			return `\t`
		case r == '\\' || r == rune(quote):
			return `\` + string(r)
		case hidden(r):
			return l.control(r)
		}
		return ""
	})...)
	return append(out, quote)
}
