package prompt

import (
	"strings"

	"exemplar/internal/testcase"
)

// ForRetry returns a Builder whose prompts ask for a repair. Their blocks start
// with the notes, which tell of failures that are no case's.
func (b *Builder) ForRetry(notes []string) *Builder {
	retry := *b
	retry.retry, retry.notes = true, notes
	return &retry
}

// Note returns a note as it stands in a block.
func (b *Builder) Note(note string) string {
	return strings.TrimSuffix(indent(note, b.lang.LineComment+" "), "\n")
}

func (b *Builder) shownLead() string {
	if b.retry {
		return b.repair
	}
	return b.lead
}

// remarked returns a case's text with its remark: after a case of one line, and above a longer one.
func (b *Builder) remarked(c *testcase.Case) string {
	comment := b.lang.LineComment + " " + c.Remark
	switch {
	case c.Remark == "":
		return c.Text
	case c.Whole || strings.Contains(c.Text, "\n"):
		return comment + "\n" + c.Text
	default:
		return c.Text + "  " + comment
	}
}
