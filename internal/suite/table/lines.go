package table

import (
	"regexp"
	"slices"
	"strings"

	"exemplar/internal/lang"
	"exemplar/internal/testcase"
)

var (
	doctestLine = regexp.MustCompile(`(?m)^[ \t]*>>> `)
	// labelled is a line such as "Input: n = 4", as puzzle sites write them.
	labelled = regexp.MustCompile(`(?i)^\**(input|output|expected|expected output)\**:\**\s*(.*)$`)
	// startsAsJSON is an object, or an array of objects, arrays or strings.
	startsAsJSON = regexp.MustCompile(`^\s*(?:\{\s*"|\[\s*[\[{"]|\[-?\d[^(\n]*\]\n)`)
	// bullet starts an item of a list.
	bullet = regexp.MustCompile(`^(?:[-*•]|\d+[.)]) +`)
)

// readText reads a file of no particular format: its tables, its pairs of input
// and output, and its other lines as one case each.
func (r *reader) readText(text string) error {
	if startsAsJSON.MatchString(text) {
		return r.readJSON(text)
	}
	if d, found := r.findHeader(text, 1); found && d.delimiter != '|' && !strings.Contains(strings.SplitN(text, "\n", 2)[0], "(") {
		return r.readDelimited(text)
	}
	if strings.Count(text, "\n") > maxRows || strings.Count(text, "|") > maxCells {
		return errTooMany
	}
	lines, err := r.readMarkdown(strings.Split(text, "\n"))
	if err != nil || doctestLine.MatchString(text) {
		return err
	}
	if err := r.readRecords(takePairs(lines)); err != nil {
		return err
	}
	isProse := len(r.Examples) > 0 || slices.Contains([]string{".md", ".markdown", ".rst"}, extension(r.path))
	r.readLines(lines, isProse)
	return nil
}

// takePairs removes from lines each "Input:" with its "Output:", and returns them as records.
func takePairs(lines []string) (records []record) {
	var open *record
	var input []string
	for i, line := range lines {
		m := labelled.FindStringSubmatch(bullet.ReplaceAllString(strings.TrimSpace(line), ""))
		switch {
		case m == nil && open != nil && strings.TrimSpace(line) != "":
			input = append(input, line)
		case m == nil:
			continue
		case strings.EqualFold(m[1], "input"):
			open, input = &record{line: i + 1}, []string{withoutBackticks(m[2])}
		case open != nil:
			open.cells = []cell{{name: "input", text: strings.TrimSpace(strings.Join(input, "\n"))}}
			if m[2] != "" {
				open.cells = append(open.cells, cell{name: "output", text: withoutBackticks(m[2])})
			}
			records, open = append(records, *open), nil
		}
		lines[i] = ""
	}
	return records
}

// readLines takes the lines that are whole cases. In prose, the lines that do
// not call the function go unremarked.
func (r *reader) readLines(lines []string, isProse bool) {
	// variables holds the names that other lines assign, which a case cannot take along.
	variables := map[string]bool{}
	for i, line := range lines {
		line = strings.TrimSpace(line)
		if line == "" || strings.HasPrefix(line, "#") || strings.HasPrefix(line, "//") || strings.HasPrefix(line, "```") {
			continue
		}
		if len(line) > testcase.MaxBytes {
			r.skip(i+1, tooLong)
			continue
		}
		line = withoutBackticks(strings.TrimPrefix(bullet.ReplaceAllString(line, ""), ">>>"))
		code := r.lang.Lex(line)
		assigned := assignedNames(code)
		for _, name := range assigned {
			variables[name] = true
		}
		switch {
		case !r.isCalledIn(line):
			if !isProse {
				r.skip(i+1, "does not call "+r.Name)
			}
		case len(code.Statements()) == 1 && assigned != nil || !claimsSomething(code):
			r.skip(i+1, "is not a whole case; give a test in a file with its language's extension")
		case assigned == nil && usesAny(code, variables):
			r.skip(i+1, "uses a variable of another line; give a test in a file with its language's extension")
		default:
			r.add(i+1, testcase.Assertion, testcase.Example{Text: line})
		}
	}
}

// assignedNames returns the variables that a line sets or loops over.
func assignedNames(code lang.Code) (names []string) {
	target, _, assigns := code.Cut("=", ":=")
	if code.At(0).Text == "for" {
		target, _, _ = code.Cut("in", "of", ":=")
	} else if !assigns || target.At(-1).Text == ")" && target.Index("(") > 0 && target.At(0).Text != "let" {
		return nil // f(1) = 2 is how some people write a case
	}
	for _, t := range target.Tokens {
		if t.Kind == lang.TokenWord {
			names = append(names, t.Text)
		}
	}
	return names
}

func usesAny(code lang.Code, variables map[string]bool) bool {
	for i, t := range code.Tokens {
		isKeyword := code.At(i+1).Text == "=" || code.At(i+1).Text == ":"
		if t.Kind == lang.TokenWord && variables[t.Text] && !isKeyword {
			return true
		}
	}
	return false
}

// claimsSomething is false for a piece of a longer test, for a bare call and for a sentence.
func claimsSomething(code lang.Code) bool {
	first, last := code.At(0), code.At(-1).Text
	if !code.Balanced() || last == ":" || last == "," && !code.Mentions("assert") {
		return false
	}
	if isAssertion.MatchString(first.Text) {
		return true
	}
	if first.Kind == lang.TokenWord && code.At(1).Kind == lang.TokenWord && !slices.Contains([]string{"not", "await", "new"}, first.Text) {
		return false
	}
	for _, t := range code.Outer() {
		if t.Kind == lang.TokenWord && isAssertion.MatchString(t.Text) {
			return true
		}
	}
	if last == ";" {
		code = code.Slice(0, code.Len()-1)
	}
	return code.Value().Kind != lang.Call || code.At(0).Text == "t" || code.Index("==", "raises", "throws", "fails") >= 0
}

var isAssertion = regexp.MustCompile(`(?i)^(?:assert|expect|require|should|check|isinstance$|eq_$)`)
