package rust

import (
	"regexp"
	"sort"
	"strings"

	"exemplar/internal/suite/ir"
	"exemplar/internal/suite/syntax"
)

// doc returns the documentation between two offsets whose comments start with a mark,
// and adds the tests in it to the file. of is the definition that it belongs to, or nil.
func (l *lowerer) doc(from, to int, mark string, of *ir.Node) string {
	var lines []string
	var numbers []int
	first := sort.Search(len(l.comments), func(i int) bool { return l.comments[i].Start >= from })
	for _, comment := range l.comments[first:] {
		if comment.Start >= to {
			break
		}
		if opening := fenceAttribute.FindStringSubmatch(l.file.Text[min(from, comment.Start):comment.Start]); opening != nil && len(lines) > 0 {
			lines, numbers = append(lines, opening[1]), append(numbers, l.file.Line(comment.Start)-1)
		}
		from = comment.Start + len(comment.Text)
		text, isLine := strings.CutPrefix(strings.TrimRight(comment.Text, "\n"), mark)
		text, isBlock := strings.CutPrefix(text, "/*"+strings.Replace(mark[2:], "/", "*", 1))
		if isLine == isBlock || strings.HasPrefix(text, "/") {
			continue
		}
		if isBlock {
			text = blockMargin.ReplaceAllString(strings.TrimSuffix(text, "*/"), "")
		}
		for i, line := range strings.Split(text, "\n") {
			lines, numbers = append(lines, strings.TrimPrefix(line, " ")), append(numbers, l.file.Line(comment.Start)+i)
		}
	}
	l.doctests(lines, numbers, of)
	return strings.Join(lines, "\n")
}

var (
	blockMargin = regexp.MustCompile(`(?m)^[ \t]*\*( |$)`)
	fence       = regexp.MustCompile("^\\s*(```+|~~~+)(.*)$")
	// fenceAttribute opens a block under a feature, as in #[cfg_attr(feature = "std", doc = "```")].
	fenceAttribute = regexp.MustCompile("doc\\s*=\\s*\"(```(?:rust)?)\"")
	// hiddenMark starts a line that is run, and is not shown in the documentation.
	hiddenMark = regexp.MustCompile(`(?m)^([ \t]*)#( |$)`)
	testWord   = regexp.MustCompile(`^(rust|should_panic|no_run|ignore.*|compile_fail|edition\d+|test_harness|standalone_crate|E\d+)$`)
)

// panicMark starts the source of a doc test that must panic.
const panicMark = "/* panics */ "

// doctests adds the blocks of Rust among the lines of some documentation.
func (l *lowerer) doctests(lines []string, numbers []int, of *ir.Node) {
	for i := 0; i < len(lines); i++ {
		opening := fence.FindStringSubmatch(lines[i])
		if opening == nil {
			continue
		}
		first := i + 1
		for i = first; i < len(lines) && !strings.HasPrefix(strings.TrimSpace(lines[i]), opening[1]); {
			i++
		}
		if i == first {
			continue
		}
		test := ir.Doctest{Line: numbers[first], DocLine: first, Of: of, Fenced: true, Shown: strings.Join(lines[first:i], "\n")}
		test.Source = hiddenMark.ReplaceAllString(test.Shown, "$1")
		isRust := true
		for _, word := range strings.FieldsFunc(opening[2], func(r rune) bool { return strings.ContainsRune(", \t{}.", r) }) {
			isRust = isRust && testWord.MatchString(word)
			if word == "should_panic" {
				test.Source = panicMark + test.Source
			} else if listed(" no_run ignore compile_fail ", word) {
				test.Skip = "is a doc test that is marked " + word
			}
		}
		if isRust {
			l.file.Doctests = append(l.file.Doctests, test)
		}
	}
}

// snippet lowers a doc test: its main function, or else all of it as one test.
func (l *lowerer) snippet(root *syntax.Node) []*ir.Node {
	text := l.file.Text
	test := &ir.Node{Kind: ir.Test, End: len(text), Def: &ir.Def{}}
	body := []*ir.Node{test}
	switch block := l.block(text, 0); {
	case block == nil:
		test.Flags |= ir.Broken
	case strings.Contains(text, "fn main("):
		body = l.items(root)
		for _, n := range body {
			if n.Is(ir.Func) && n.Name == "main" {
				n.Kind, test = ir.Test, n
			}
		}
	default:
		test.Body = l.body(block, true)
	}
	if strings.HasPrefix(text, panicMark) {
		test.Start = 0
		expectPanic(test, "")
	}
	return body
}
