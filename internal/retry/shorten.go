package retry

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// maxShown is about the most bytes of an attempt's output that a case shows.
const maxShown = 160

// These start a Gave that is not a value.
const (
	noError      = "no error"
	failedPrefix = "failed: "
)

// Remark returns the comment that a failed case is shown with. alike is how many more cases fail as it does.
func Remark(c Case, alike int) string {
	gave := strings.TrimSpace(c.Gave)
	var remark string
	switch {
	case gave == "":
		remark = "attempt failed"
	case strings.HasPrefix(gave, "raised "), strings.HasPrefix(gave, "threw "), strings.HasPrefix(gave, failedPrefix):
		remark = "attempt " + oneLine(cut(gave, maxShown+maxShown/2))
	default:
		remark = "attempt gave " + Shorten(gave, c.Expected)
	}
	switch {
	case alike == 1:
		remark += "; 1 more fails alike"
	case alike > 1:
		remark += fmt.Sprintf("; %d more fail alike", alike)
	}
	return remark
}

// cut returns at most some bytes of a text, and "…" for the rest.
func cut(text string, most int) string {
	if len(text) <= most {
		return text
	}
	return strings.ToValidUTF8(text[:most], "") + "…"
}

// Shorten returns what an attempt gave as one short line. Long output is cut
// down to where it first differs from the expected result, with "…" for the rest.
func Shorten(gave, expected string) string {
	const context = 24
	gave = strings.TrimSpace(gave)
	if len(gave) <= maxShown/2 {
		return oneLine(gave)
	}
	start, end := commonEnds(gave, requoted(expected, gave))
	from := 0
	if start > context+context/2 {
		from = start - context
	}
	to := len(gave)
	if end > context+context/2 {
		to = len(gave) - end + context
	}
	to = min(to, from+maxShown)

	shown := oneLine(strings.ToValidUTF8(gave[from:to], ""))
	if from > 0 {
		shown = "…" + shown
	}
	if to < len(gave) {
		shown += "…"
	}
	return shown
}

// requoted gives a string the quotes of another, so that they are not its first difference.
func requoted(value, like string) string {
	if unquoted(value) == value || unquoted(like) == like {
		return value
	}
	return like[:1] + unquoted(value) + like[:1]
}

// oneLine keeps text from ending the comment or the line that it is put in.
func oneLine(text string) string {
	var line strings.Builder
	for _, r := range text {
		switch {
		case r == '\n':
			line.WriteString(`\n`)
		case r == '\t':
			line.WriteString(`\t`)
		case unicode.IsControl(r) || r == '\u2028' || r == '\u2029':
			line.WriteRune(utf8.RuneError)
		default:
			line.WriteRune(r)
		}
	}
	return line.String()
}
