package python

import (
	"regexp"
	"slices"
	"strings"

	"exemplar/internal/lang"
	"exemplar/internal/suite/ir"
	"exemplar/internal/suite/syntax"
)

// docstring reads the docstring that starts a block, if one does, for a definition
// or, with none, for the module.
func (l *lowerer) docstring(block *syntax.Node, of *ir.Node) {
	first := block.Child(0)
	literal := first.Child(0)
	if !first.Is("expression_statement") || !literal.Is("string") || len(literal.Children) < 2 || literal.Broken {
		return
	}
	opening, closing := literal.Child(0), literal.Child(-1)
	text := l.file.Text[opening.End():max(closing.End()-len(strings.TrimLeft(closing.Text, `\`)), opening.End())]
	if !strings.ContainsAny(opening.Text, "rR") && strings.Contains(text, `\`) {
		// Only the escapes that leave the lines as they are.
		text = strings.NewReplacer(`\\`, `\`, `\"`, `"`, `\'`, `'`, "\\\n", "\n").Replace(text)
	}
	text = dedentDoc(text)
	if of != nil {
		of.Def.Doc = text
	}
	for _, doctest := range readDoctests(text, l.file.Line(literal.Start)) {
		doctest.Of = of
		l.file.Doctests = append(l.file.Doctests, doctest)
	}
}

// dedentDoc removes the margin of every line but the first, which has none.
func dedentDoc(text string) string {
	lines := strings.Split(text, "\n")
	margin := len(text)
	for _, line := range lines[1:] {
		if bare := strings.TrimLeft(line, " \t"); bare != "" {
			margin = min(margin, len(line)-len(bare))
		}
	}
	lines[0] = strings.TrimLeft(lines[0], " \t")
	for i, line := range lines[1:] {
		lines[i+1] = line[min(margin, len(line)):]
	}
	return strings.Join(lines, "\n")
}

var roundingOption = regexp.MustCompile(`(?s)doctest_optionflags\s*=[^=]*\b(NUMBER|FLOAT_CMP)\b`)

// roundsDoctests reports whether pytest is set to take 3.14 for 3.14159 in every doctest.
func roundsDoctests(project ir.Project) bool {
	return slices.ContainsFunc([]string{"pytest.ini", "pyproject.toml", "tox.ini", "setup.cfg"}, func(name string) bool {
		return slices.ContainsFunc(project.Named(name), func(path string) bool { return roundingOption.MatchString(project.Text(path)) })
	})
}

var printAlias = regexp.MustCompile(`pprint as (\w+)`)

// readDoctests returns the interactive examples of a text that starts at a line of its
// file: those that run as one doctest, and each that is skipped as another.
func readDoctests(text string, line int) []ir.Doctest {
	if !strings.Contains(text, ">>>") {
		return nil
	}
	python := lang.Find(lang.Python)
	var skipped []ir.Doctest
	var shown, source strings.Builder
	written, printers := 0, []string{"pp", "pprint"}
	for _, example := range lang.ReadDoctests(text) {
		lines := strings.TrimRight(text[example.Start:example.End], "\n")
		margin := lines[:len(lines)-len(strings.TrimLeft(lines, " \t"))]
		lines = strings.ReplaceAll(lines[len(margin):], "\n"+margin, "\n")
		height := strings.Count(lines, "\n") + 1
		for _, alias := range printAlias.FindAllStringSubmatch(example.Source, -1) {
			printers = append(printers, alias[1])
		}
		code := asCode(python, example, height, printers)
		if slices.Contains(example.Options, "SKIP") {
			skipped = append(skipped, ir.Doctest{Line: line + example.Line, DocLine: example.Line, Shown: lines, Source: code, Skip: markedSkipped})
			continue
		}
		gap := strings.Repeat("\n", max(0, example.Line-written))
		shown.WriteString(gap + lines + "\n")
		source.WriteString(gap + code + strings.Repeat("\n", max(1, height-strings.Count(code, "\n"))))
		written = example.Line + height
	}
	return append([]ir.Doctest{{Line: line, Shown: shown.String(), Source: source.String()}}, skipped...)
}

// asCode writes an example as a statement of no more than a number of lines.
func asCode(python *lang.Language, example lang.Doctest, height int, printers []string) string {
	code := example.Source
	// What pprint shows is its argument's value.
	call := python.ParseValue(code)
	prints := call.Kind == lang.Call && slices.Contains(printers, call.Text)
	if prints && len(call.Items) == 1 {
		example.Source, prints = call.Items[0].Source, false
	}
	claim, certain := python.ReadDoctest(example, lang.Function{})
	certain = certain && !prints
	switch {
	case !python.Lex(code).Balanced():
		// An open bracket or string would take the examples after it along.
		return "unreadable()"
	case !certain || strings.HasPrefix(code, "assert"):
		if example.Want != "" && !strings.HasPrefix(example.Want, "Traceback") && python.Lex(code).Index("=", ":", ";", "import") < 0 {
			// It checks something, though it is not certain what.
			code = "assert_shows(" + python.Lex(code).String() + ")"
		}
	case claim.Raises != "":
		code = "with raises(" + claim.Raises + "): " + claim.Input
	case claim.Condition != "":
		code = "assert (" + claim.Condition + ")"
	default:
		code = "assert (" + claim.Input + ") == (" + claim.Output + ")"
	}
	if strings.Count(code, "\n") >= height {
		return example.Source
	}
	return code
}
