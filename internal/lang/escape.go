package lang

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

// EscapePlain spells out the characters that no reader of plain text could see.
func (l *Language) EscapePlain(text string) string { return escapeHidden(l.control)(text) }

// Quote returns text as a string literal.
func (l *Language) Quote(text string) string {
	quote := byte('"')
	if l.prefersSingleQuotes && (!strings.Contains(text, "'") || strings.Contains(text, `"`)) {
		quote = '\''
	}
	return string(l.appendQuoted(nil, text, quote))
}

func hexEscape(r rune) string {
	if r < utf8.RuneSelf {
		return fmt.Sprintf(`\x%02x`, r)
	}
	return fmt.Sprintf(`\u%04x`, r)
}

// appendQuoted appends text as a string literal between two quotes.
func (l *Language) appendQuoted(out []byte, text string, quote byte) []byte {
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
