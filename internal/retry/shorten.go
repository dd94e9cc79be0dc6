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

// Wording is how much a remark says.
type Wording struct {
	// subject starts a remark, and one and many end that of a case which others fail like.
	subject, one, many string
	// most is about the most bytes of an attempt's output that it shows, and
	// context how many of them lead up to the first wrong one, and follow the last.
	most, context int
}

// Full is the wording where there is room for it.
func Full() Wording { return Wording{"attempt ", "more fails alike", "more fail alike", maxShown, 24} }

// Brief leaves room for more failures.
func Brief() Wording { return Wording{"", "more alike", "more alike", 48, 6} }

// Remark returns the comment that a failed case is shown with. alike is how many more cases fail as it does.
func (w Wording) Remark(c Case, alike int) string {
	gave := strings.TrimSpace(c.Gave)
	remark := w.subject
	switch {
	case gave == "":
		remark += "failed"
	case strings.HasPrefix(gave, "raised "), strings.HasPrefix(gave, "threw "), strings.HasPrefix(gave, failedPrefix):
		remark += oneLine(cut(gave, w.most+maxShown/2))
	default:
		remark += "gave " + w.shorten(gave, c.Expected)
	}
	switch {
	case alike == 1:
		remark += "; 1 " + w.one
	case alike > 1:
		remark += fmt.Sprintf("; %d %s", alike, w.many)
	}
	return remark
}

// Account returns what stands for a failed case that is too long to show. Unlike
// a remark, it has to say what was expected.
func Account(c Case, alike int) string {
	if c.Expected == "" {
		return Full().Remark(c, alike)
	}
	w := Brief()
	w.most = 32 // both sides have to fit in a note's share of a small budget
	if c.ExpectsError {
		return "expected the error " + oneLine(cut(c.Expected, maxShown)) + "; " + w.Remark(c, alike)
	}
	return "expected " + w.shorten(c.Expected, c.Gave) + "; " + w.Remark(c, alike)
}

// cut returns at most some bytes of a text, and "…" for the rest.
func cut(text string, most int) string {
	if len(text) <= most {
		return text
	}
	return strings.ToValidUTF8(text[:most], "") + "…"
}

// shorten returns what an attempt gave as one short line. Long output is cut
// down to where it first differs from the expected result, with "…" for the rest.
func (w Wording) shorten(gave, expected string) string {
	gave = strings.TrimSpace(gave)
	if len(gave) <= w.most/2 {
		return oneLine(gave)
	}
	start, end := commonEnds(gave, requoted(expected, gave))
	from := 0
	if start > w.context+w.context/2 {
		from = start - w.context
	}
	to := len(gave)
	if end > w.context+w.context/2 {
		to = len(gave) - end + w.context
	}
	to = min(to, from+w.most)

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
