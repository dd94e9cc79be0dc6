package suite

import (
	"regexp"
	"strings"

	"exemplar/internal/suite/ir"
)

// examplesHeading matches a heading that has nothing left under it.
var examplesHeading = regexp.MustCompile(`(?im)^[ \t]*#* ?@?(for )?(examples?|usage|doctests?):*[ \t]*(\n[ \t]*[-=]+)?\s*\x00`)

// hole matches the place of the doctests that were taken out, with the space around.
var hole = regexp.MustCompile(`\s*\x00[\s\x00]*\n|\s*\x00\s*$`)

// describe sets the description: the doc comment, less its lines that gave cases.
func (re *reading) describe(main *ir.Node, read map[int]bool) {
	doc := ""
	for _, n := range append(append([]*ir.Node{main}, re.target.Definitions...), re.class) {
		if n != nil && n.Def != nil && strings.TrimSpace(doc) == "" {
			doc = n.Def.Doc
		}
	}
	if main == nil || len(re.target.Definitions) == 0 || doc != main.Def.Doc {
		read = nil
	}
	lines := strings.Split(doc, "\n")
	for i := range lines {
		if read[i] {
			lines[i] = "\x00"
		}
	}
	doc = strings.Join(lines, "\n")
	if !strings.Contains(doc, ">>>") && !strings.Contains(doc, "```") {
		doc = examplesHeading.ReplaceAllString(doc, "\x00")
	}
	doc = hole.ReplaceAllStringFunc(doc, func(space string) string {
		if strings.Contains(strings.ReplaceAll(space, " ", ""), "\n\n") {
			return "\n\n"
		}
		return "\n"
	})
	re.result.Description = strings.TrimSpace(doc)

	if re.files.adapter.Dialect().ImplicitSelf && len(re.target.Definitions) > 1 {
		re.warn("%s has %d overloads, and the cases are of all of them. Give a signature to choose one.", re.result.Function, len(re.target.Definitions))
	}
}
