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
	if c.Remark != "" && (c.Whole || strings.Contains(c.Text, "\n")) {
		return b.Note(c.Remark) + "\n" + c.Text
	}
	return c.Text + b.lineEnd(c)
}

// lineEnd returns a case's remark, if it has one, as the end of a line.
func (b *Builder) lineEnd(c *testcase.Case) string {
	if c.Remark == "" {
		return ""
	}
	return "  " + b.Note(c.Remark)
}
