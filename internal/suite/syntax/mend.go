package syntax

import (
	"regexp"
	"strings"
)

// testHeader matches the line that declares a test, in any of the languages. In Java
// and Rust it is one only under an attribute that says so.
var testHeader = regexp.MustCompile(`^(?:(?:async )?def test|func (?:\(.*\) )?Test|(?:it|test)(?:\.\w+)*\(|((?:pub(?:lic)? )?(?:async )?(?:fn|void) ))`)

// mend parses a broken text again without the tests that are broken on their own.
// An open bracket or string otherwise takes the sound tests after it along.
func mend(tree *Tree, text string, parse func(string) (*Tree, error)) (*Tree, error) {
	var damaged []*Node
	blanked := []byte(text)
	for _, test := range testsByIndentation(text) {
		alone, err := parse(test.Text)
		if err != nil {
			return nil, err
		}
		if !alone.Root.Broken || isSound(tree.Root, test) {
			continue
		}
		damaged = append(damaged, test)
		for i := test.Start; i < test.End(); i++ {
			if blanked[i] != '\n' {
				blanked[i] = ' '
			}
		}
	}
	if len(damaged) == 0 {
		return tree, nil
	}
	mended, err := parse(string(blanked))
	if err != nil {
		return nil, err
	}
	mended.Damaged = damaged
	return mended, nil
}

// isSound reports whether a span starts within a node that has no error. It was then
// only cut out wrongly, as from within a string.
func isSound(n, span *Node) bool {
	for n.Broken {
		inner := n.childAt(span.Start)
		if inner == nil || inner.Is(ErrorKind) {
			return false
		}
		n = inner
	}
	return n.End() >= span.Start+len(strings.TrimSpace(span.Text))
}

// testsByIndentation returns the spans of a text's tests, with their attributes, as
// its layout shows them.
func testsByIndentation(text string) []*Node {
	var tests []*Node
	start, margin := -1, 0
	attributes, attributeMargin := -1, 0
	offset := 0
	finish := func() {
		if start >= 0 {
			tests = append(tests, &Node{Kind: ErrorKind, Text: text[start:offset], Start: start, Broken: true})
		}
		start = -1
	}
	for line := range strings.Lines(text) {
		code := strings.TrimLeft(line, " \t")
		indent := len(line) - len(code)
		blank := strings.TrimSpace(code) == ""
		attribute := strings.HasPrefix(code, "@") || strings.HasPrefix(code, "#[")
		comment := !attribute && (strings.HasPrefix(code, "#") || strings.HasPrefix(code, "//"))
		closes := !blank && strings.ContainsRune(")]}", rune(code[0]))
		if !blank && !comment && (indent < margin || indent == margin && !closes) {
			finish()
		}
		switch {
		case start >= 0 || blank || comment:
		case attribute && attributes < 0:
			attributes, attributeMargin = offset+indent, indent
		case attribute || attributes >= 0 && (closes || indent > attributeMargin):
		default:
			header := testHeader.FindStringSubmatch(code)
			marked := attributes >= 0 && strings.Contains(strings.ToLower(text[attributes:offset]), "test")
			if header != nil && (header[1] == "" || marked) {
				start, margin = offset+indent, indent
				if attributes >= 0 {
					start = attributes
				}
			}
			attributes = -1
		}
		offset += len(line)
	}
	finish()
	return tests
}
