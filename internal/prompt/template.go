package prompt

import (
	"strings"

	"exemplar/internal/lang"
)

// template is the text around the examples. A prompt is head, lead, the cases
// and tail. With no cases the lead goes too.
type template struct {
	head, lead, tail string
	// repair takes the lead's place in a retry.
	repair string
	// margin starts each line of a case, and escape keeps its text from ending the template's.
	margin string
	escape func(string) string
	// open is set where a model is to continue the text.
	open bool
}

func docTemplate(l *lang.Language, sig lang.Signature, description string) template {
	doc := l.Doc
	t := template{escape: doc.Escape, margin: sig.Indent + doc.Margin, open: true}
	description = doc.Escape(description)
	if doc.Inside {
		if sig.Declaration != "" {
			t.head = sig.Preamble + sig.Declaration + "\n"
			t.margin += "    "
		}
		t.head += indent(doc.Open+description, t.margin)
		t.tail = t.margin + doc.Close + "\n"
	} else {
		t.head = sig.Preamble
		if doc.Open != "" {
			t.head += sig.Indent + doc.Open + "\n"
			t.tail = sig.Indent + doc.Close + "\n"
		}
		if description != "" {
			t.head += indent(description, t.margin)
		}
		if sig.Declaration != "" {
			t.tail += sig.Declaration + " {\n"
		}
	}
	if description != "" {
		t.lead = indent("", t.margin)
	}
	t.repair = t.lead + indent("The last attempt failed, as the comments say, and may fail others too. Repair each fault, so that all of these hold:", t.margin)
	return t
}

// chatTemplate sets code off by indenting it. No text can end such a block, as a
// run of backticks would end a fenced one.
func chatTemplate(l *lang.Language, sig lang.Signature, name, description string) template {
	t := template{
		head: "Write a " + l.Title + " function", margin: "    ", escape: l.EscapePlain,
		lead: "\nIt must pass these tests:\n\n", tail: "\nReply with the whole function in one code block.\n",
		repair: "\nThe last attempt failed, as the comments below say, and may fail other tests too. " +
			"Repair the rule behind each failure, and keep what worked. It must pass these tests:\n\n",
	}
	if sig.Declaration == "" && name != "" {
		t.head += " named " + t.escape(name)
	}
	t.head += ".\n"
	if description != "" {
		t.head += "\n" + t.escape(description) + "\n"
	}
	if sig.Declaration != "" {
		t.head += "\nUse this signature:\n\n" + indent(sig.Preamble+sig.Declaration, t.margin)
	}
	return t
}

func customTemplate(l *lang.Language, before, after string) template {
	t := template{head: unixLines(before), tail: unixLines(after), escape: l.EscapePlain}
	if t.head != "" && !strings.HasSuffix(t.head, "\n") {
		t.head += "\n"
	}
	return t
}

// Frame returns the text before and after the cases of a Scored text.
func (t *template) Frame() (head, tail string) { return t.head + t.lead, t.tail }

// Margin returns what starts each line of a case.
func (t *template) Margin() string { return t.margin }

// Embed returns lines of a block as they stand in the prompt, with a line end after the last.
func (t *template) Embed(text string) string { return indent(t.escape(text), t.margin) }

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
