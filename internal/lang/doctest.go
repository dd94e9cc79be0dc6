package lang

import (
	"regexp"
	"slices"
	"strings"
)

// Doctest is one interactive example: a prompt with the reply under it.
type Doctest struct {
	// Source is what follows the prompts, and Want the reply, less their indentation.
	Source, Want string
	// Options holds the directives that are turned on, such as "SKIP".
	Options []string
	// Line counts from 0. Start and End bound the example's lines in the text, in bytes.
	Line, Start, End int
}

var directive = regexp.MustCompile(`#\s*doctest:([^\n'"]*)`)

// ReadDoctests finds the interactive examples of a text. A reply ends at a
// blank line, the next prompt or a Markdown fence.
func ReadDoctests(text string) []Doctest {
	var found []Doctest
	var source, want []string
	margin, at, number := "", 0, 0
	finish := func() {
		if source != nil {
			d := &found[len(found)-1]
			d.Source, d.Want, d.End = strings.Join(source, "\n"), strings.Join(want, "\n"), at
			for _, match := range directive.FindAllStringSubmatch(d.Source, -1) {
				for option := range strings.FieldsSeq(strings.ReplaceAll(match[1], ",", " ")) {
					if name, on := strings.CutPrefix(option, "+"); on {
						d.Options = append(d.Options, name)
					}
				}
			}
		}
		source, want = nil, nil
	}
	for whole := range strings.Lines(text) {
		line := strings.TrimRight(whole, "\r\n")
		bare := strings.TrimLeft(line, " \t")
		switch {
		case strings.HasPrefix(bare, ">>>"):
			finish()
			margin, source = indentation(line), []string{strings.TrimPrefix(bare[3:], " ")}
			found = append(found, Doctest{Line: number, Start: at})
		case source == nil:
		case want == nil && (bare == "..." || strings.HasPrefix(bare, "... ")):
			source = append(source, strings.TrimPrefix(bare[3:], " "))
		case strings.TrimSpace(bare) == "" || strings.HasPrefix(bare, "```") || strings.HasPrefix(bare, "~~~"):
			finish()
		default:
			want = append(want, strings.TrimPrefix(line, margin))
		}
		at, number = at+len(whole), number+1
	}
	finish()
	return found
}

// ReadDoctest returns what an interactive example claims. ok is false unless the
// reply is certainly the value of the source: not printed, elided or inexact.
func (l *Language) ReadDoctest(d Doctest, f Function) (claim Claim, ok bool) {
	source := l.Lex(d.Source)
	if len(source.Statements()) != 1 || !source.Balanced() || source.Index("=", ":") >= 0 {
		return Claim{}, false
	}
	want := strings.TrimSpace(d.Want)
	if strings.HasPrefix(want, "Traceback") {
		name := raisedIn(want)
		return Claim{Input: source.String(), Raises: name}, name != "" && source.At(0).Text != "assert"
	}
	if want == "" {
		if claim, ok := source.Assertion(f.Name); ok {
			return claim, true
		}
		claim = source.Claim(f.Name)
		return claim, claim.Condition == ""
	}
	reply := l.Lex(want)
	prints := source.Mentions("print") || source.Mentions("pprint") || f.Result == l.Null || f.Result == "void"
	inexact := slices.Contains(d.Options, "NUMBER") || slices.Contains(d.Options, "FLOAT_CMP") ||
		strings.Contains(want, "...") || slices.Contains(d.Options, "NORMALIZE_WHITESPACE") && strings.ContainsAny(want, `'"`)
	if prints || inexact || reply.String() != want || reply.Operand() != want || !reply.Value().Literal {
		return Claim{}, false
	}
	if want == l.True && source.Operand() != source.String() {
		return source.Claim(f.Name), true
	}
	return Claim{Input: source.String(), Output: want}, true
}

var raisedLine = regexp.MustCompile(`(?m)^([\pL_][\pL\pN_.]*)(?::|$)`)

// raisedIn returns the name of the exception that a traceback ends in.
func raisedIn(traceback string) string {
	_, frames, _ := strings.Cut(traceback, "\n")
	if match := raisedLine.FindStringSubmatch(frames); match != nil {
		return match[1]
	}
	return ""
}
