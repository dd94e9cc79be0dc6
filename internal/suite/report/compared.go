package report

import (
	"regexp"
	"strconv"
	"strings"
)

// expectedFirstForms capture what a runner calls the expected value, and then the other.
var expectedFirstForms = []form{
	// Jest, Vitest, and node:assert under each
	newForm("Received", `(?m)^Expected: +(.+)\nReceived: +(.+)$`),
	newForm("Received", `(?m)^Expected value to .*equal to:\n +(.+)\nReceived:\n +(.+)$`),
	// JUnit, AssertJ, Hamcrest and TestNG
	newForm("but was", `(?s)expected: ?(?:[\w.]+)?<(.*)> but was: ?(?:[\w.]+)?<(.*)>$`),
	newForm("but was", `(?s)\nexpected: \s*(.+?)\n but was: \s*(.+)$`),
	newForm("but: was", `Expected: (?:is )?<?(.+?)>?\n +but: was <?(.+?)>?(?:\n|$)`),
	newForm("but found", `expected \[(.*)\] but found \[(.*)\]`),
	// doctest
	newForm("Got:", `(?s)\nExpected:\n +(.*?)\nGot:\n +(.*?)(?:\n\n|$)`),
	// testify, and what Go's test authors write themselves
	newForm("actual", `(?m)^expected: (.+)\nactual *: (.+)$`),
	newForm("", `(?i)\b(?:want(?:ed)?|expected):?\s+(.+?)[,;.]?\s+(?:but )?(?:got|have|actual):?\s+(.+)`),
}

// pairForms capture the two sides of any other comparison.
var pairForms = []form{
	// Chai and node:assert
	newForm(" to ", `^AssertionError: expected (.+?) to (?:be|(?:deeply |strictly )?equal) (.+?)(?: // .*)?(?:\n|$)`),
	newForm(" !== ", `(?m)^(.+) !== (.+)$`),
	// Rust
	newForm("left: ", "(?m)^ +left: `?(.+?)(?:`,)?\n right: `?(.+?)(?:`.*)?$"),
	// A Go example, and what Go's test authors write themselves
	newForm("want:\n", `(?s)^got:\n(.*)\nwant:\n(.*)$`),
	newForm("", `(?i)\b(?:got|have|actual)(?::| +=)?\s+(.+?)[,;.]?\s+(?:but )?(?:want(?:ed)?|expected)(?::| +=)?\s+(.+)`),
	newForm(" = ", `^.*?\) = (.+?)[,;]? (?:want|expected):? (.+)`),
}

// truthForms capture a value that a check held against a constant, and the constant.
var truthForms = []form{
	newForm(" is not ", `^AssertionError: (.+) is not (true|false|None)\b`),
	newForm(".toBe", `\)\.toBe(Truthy|Falsy|Null|Undefined)\(\)\n\nReceived: (.+)`),
}

// scalarForms capture a number or a constant that was given, and the expected one, from the lines before
// Vitest's diff. That prints a number as it does a string.
var scalarForms = []form{
	newForm("expected ", `^AssertionError: (?:.*: )?expected \+?(-?\w[\w.+-]*) to (?:be|(?:deeply |strictly )?equal) \+?(-?\w[\w.+-]*)(?: // .*)?\n`),
	newForm("Expected values", `^AssertionError: Expected values .*\n(?:\n|\+ actual - expected\n\n\+ )(-?\w[\w.+-]*)(?: !== |\n- )(-?\w[\w.+-]*)\n`),
}

// apartForms capture values of two types, which Vitest prints one after the other.
var apartForms = []form{newForm("- Expected:", `(?s)\n- Expected: ?\n(.+?)\n\n\+ Received: ?\n(.+?)(?:\n\n|\n?$)`)}

var (
	pytestAssert   = regexp.MustCompile(`(?m)^(?:AssertionError: )?assert (.+)$`)
	unittestAssert = regexp.MustCompile(`^AssertionError: (?:\w+ differ: )?(.+ != .+?)(?: within .*| : .*)?(?:\n|$)`)
	diffStart      = regexp.MustCompile(`(?m)^- Expected.*\n\+ Received.*\n\n`)
	truthWords     = strings.NewReplacer("Truthy", "true", "Falsy", "false", "Null", "null", "Undefined", "undefined")
)

// compared returns the two values that a message says were unequal, or nil.
func compared(message string) (sides []string, expectedFirst bool) {
	if m := pytestAssert.FindStringSubmatch(message); m != nil {
		return pytestSides(m[1], message), false
	}
	if m := unittestAssert.FindStringSubmatch(message); m != nil {
		return unabridged(cutOutsideQuotes(m[1], " != "), message, "- ", "+ "), false
	}
	if m := firstMatch(truthForms, message); m != nil {
		return []string{truthWords.Replace(m[0]), m[1]}, false
	}
	if m := firstMatch(apartForms, message); m != nil && !strings.HasPrefix(message, "AssertionError: expected ") {
		return []string{onOneLine(m[0]), onOneLine(m[1])}, true
	}
	if start := diffStart.FindStringIndex(message); start != nil && !strings.Contains(message, "Received:") {
		if m := firstMatch(scalarForms, message); m != nil {
			return []string{m[1], m[0]}, true
		}
		return diffSides(message[start[1]:]), true
	}
	sides = firstMatch(expectedFirstForms, message)
	switch {
	case sides == nil:
		return firstMatch(pairForms, message), false
	case strings.Contains(message, "org.junit.ComparisonFailure"):
		return withoutMarkers(sides[0], sides[1]), true
	}
	return sides, true
}

func pytestSides(claim, message string) []string {
	isAbridged := strings.Contains(claim, "...")
	for _, operator := range []string{" == ", " is "} {
		sides := cutOutsideQuotes(claim, operator)
		if isAbridged && strings.Count(claim, operator) == 1 {
			sides = strings.Split(claim, operator) // what pytest left out may hold a quote or a bracket
		}
		if sides != nil && !strings.HasPrefix(sides[1], "not ") {
			return unabridged(sides, message, "  + ", "  - ")
		}
	}
	if value, negated := strings.CutPrefix(claim, "not "); negated {
		return []string{value, "False"}
	}
	if cutOutsideQuotes(claim, " ") == nil && !isAbridged {
		return []string{claim, "True"}
	}
	return nil
}

// cutOutsideQuotes cuts at a separator that lies in no string or bracket.
func cutOutsideQuotes(text, separator string) []string {
	var quote byte
	depth := 0
	for i := 0; i < len(text); i++ {
		c := text[i]
		switch {
		case quote != 0 && c == '\\':
			i++
		case c == quote:
			quote = 0
		case quote != 0:
		case c == '"' || c == '\'':
			quote = c
		case c == '(' || c == '[' || c == '{':
			depth++
		case c == ')' || c == ']' || c == '}':
			depth--
		case depth <= 0 && strings.HasPrefix(text[i:], separator):
			return []string{text[:i], text[i+len(separator):]}
		}
	}
	return nil
}

// unabridged restores strings that Python's runners shortened, from the diff
// that follows, if that shows each of them whole on one line.
func unabridged(sides []string, message string, marks ...string) []string {
	isShortened := func(side string) bool { return strings.Contains(side, "...") || strings.Contains(side, " chars]") }
	if sides == nil || !isShortened(sides[0]+sides[1]) || strings.Contains(message, "Skipping ") || strings.Contains(message, "truncated") {
		return sides
	}
	var whole []string
	for i, mark := range marks {
		parts := strings.Split(message, "\n"+mark)
		isString := strings.HasPrefix(sides[i], "'") || strings.HasPrefix(sides[i], `"`)
		if len(parts) != 2 || !isString || strings.Contains(sides[i], `\`) || strings.Contains(message, "\n  "+mark[:len(mark)-2]+"  ") {
			return sides
		}
		line, _, _ := strings.Cut(parts[1], "\n")
		whole = append(whole, strconv.Quote(line))
	}
	return whole
}

var diffNoise = strings.NewReplacer("Array [", "[", "Object {", "{")

// diffSides rebuilds both values from the diff that Jest and Vitest print.
func diffSides(diff string) []string {
	diff, _, _ = strings.Cut(diff, "\n\n")
	var sides []string
	for _, other := range []string{"+", "-"} {
		var lines []string
		for line := range strings.SplitSeq(diff, "\n") {
			switch {
			case strings.HasPrefix(line, "@@"):
				lines = append(lines, "…")
			case !strings.HasPrefix(line, other):
				lines = append(lines, line[min(2, len(line)):])
			}
		}
		sides = append(sides, joinDiffLines(lines))
	}
	return sides
}

// onOneLine joins the lines of a printed list or object.
func onOneLine(value string) string {
	if !strings.Contains(value, "\n") || value[0] == '"' {
		return value
	}
	return joinDiffLines(strings.Split(value, "\n"))
}

// joinDiffLines puts a list or an object on one line. Other lines are a string's.
func joinDiffLines(lines []string) string {
	whole := strings.Join(lines, "\n")
	if !strings.HasSuffix(whole, "]") && !strings.HasSuffix(whole, "}") && !strings.Contains(whole, ",\n") {
		return strconv.Quote(whole)
	}
	var joined []byte
	for _, line := range lines {
		line = diffNoise.Replace(strings.TrimSpace(line))
		afterComma := len(joined) > 0 && joined[len(joined)-1] == ','
		closes := strings.HasPrefix(line, "]") || strings.HasPrefix(line, "}")
		if afterComma && closes {
			joined = joined[:len(joined)-1]
		} else if afterComma {
			joined = append(joined, ' ')
		}
		joined = append(joined, line...)
	}
	return string(joined)
}

// withoutMarkers removes the brackets that JUnit 4 puts around the part in
// which two strings differ.
func withoutMarkers(a, b string) []string {
	start, end := 0, 0
	for start < min(len(a), len(b)) && a[start] == b[start] {
		start++
	}
	for end < min(len(a), len(b))-start && a[len(a)-1-end] == b[len(b)-1-end] {
		end++
	}
	hasMarkers := start > 0 && end > 0 && a[start-1] == '[' && a[len(a)-end] == ']'
	if !hasMarkers {
		return []string{a, b}
	}
	strip := func(s string) string { return s[:start-1] + s[start:len(s)-end] + s[len(s)-end+1:] }
	return []string{strip(a), strip(b)}
}
