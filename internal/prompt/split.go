package prompt

import "strings"

// cutPrefixes removes a leading >>> and assert, and reports the second.
func cutPrefixes(text string) (rest string, asserted bool) {
	text = strings.TrimSpace(strings.TrimPrefix(text, ">>>"))
	if rest, ok := strings.CutPrefix(text, "assert"); ok && (rest == "" || strings.IndexByte(" \t(", rest[0]) >= 0) {
		return strings.TrimSpace(rest), true
	}
	return text, false
}

// readText makes a case of source text, and finds its sides where it can.
func (l *language) readText(text string) Case {
	if strings.HasPrefix(text, ">>>") {
		if c, ok := l.readDoctest(text); ok {
			return c
		}
	}
	text, asserted := cutPrefixes(text)
	if asserted {
		text = l.condition(text)
	}
	return l.readClaim(text)
}

func (l *language) readClaim(text string) Case {
	c := Case{Text: text}
	left, joint, right := l.split(text)
	switch {
	case left == "" || right == "":
	case joint == l.raises:
		c.Input, c.Raises = left, right
	case l.isLiteral(left):
		c.Input, c.Output = right, left
	default:
		c.Input, c.Output = left, right
	}
	return c
}

// readDoctest reads a prompt line with the reply under it.
func (l *language) readDoctest(text string) (Case, bool) {
	// The input runs to the end of its last continuation line.
	last := max(strings.LastIndex(text, "\n... "), 0) + 1
	_, reply, _ := strings.Cut(text[last:], "\n")
	input, _ := cutPrefixes(strings.ReplaceAll(text[:len(text)-len(reply)], "\n... ", "\n"))
	reply = strings.TrimSpace(reply)
	if input == "" || reply == "" || strings.Contains(reply, ">>>") || strings.HasPrefix(input, "print(") {
		return Case{}, false
	}
	if strings.HasPrefix(reply, "Traceback") {
		name, _, _ := strings.Cut(reply[strings.LastIndexByte(reply, '\n')+1:], ":")
		return l.equation(Case{Input: input, Raises: strings.TrimSpace(name)}), true
	}
	if l.isClaim(input) {
		if reply == l.yes {
			return l.readClaim(input), true
		}
		input = "(" + input + ")"
	}
	return l.equation(Case{Input: input, Output: reply}), true
}

// isClaim reports whether text is a comparison, which another == would chain onto.
func (l *language) isClaim(text string) bool {
	s := l.scan(text)
	for t := s.next(); t.kind != tokenEnd; t = s.next() {
		if t.depth == 0 && (l.isEquality(t.text) || l.bindsLoosely(t.text)) {
			return true
		}
	}
	return false
}

// condition strips an assert statement's operand of its brackets and message.
func (l *language) condition(text string) string {
	if inside, rest, ok := l.cutGroup(text); ok && text[0] == '(' && (rest == "" || rest == ";") {
		text = strings.TrimSpace(inside)
	}
	s := l.scan(text)
	for t := s.next(); t.kind != tokenEnd; t = s.next() {
		if t.depth == 0 && t.text == "," && s.peek().kind == tokenString {
			return strings.TrimSpace(text[:t.at])
		}
	}
	return text
}

// split cuts text at its one equality, or before the error that it names. It
// returns nothing for text that claims anything else, or anything more.
func (l *language) split(text string) (left, joint, right string) {
	s := l.scan(text)
	var last token
	var from int
	for t := s.next(); t.kind != tokenEnd; t = s.next() {
		if t.kind == tokenBroken {
			return "", "", ""
		}
		if t.depth == 0 && (t.kind == tokenWord || t.kind == tokenOperator) {
			if t.text == ";" && s.peek().kind == tokenEnd {
				break
			}
			if joint == "" && last.kind == tokenClose && strings.HasPrefix(text[t.at:], l.raises+" ") {
				return text[:last.end()], l.raises, strings.TrimSpace(text[t.at+len(l.raises):])
			}
			equality := l.isEquality(t.text)
			if equality && joint != "" || l.bindsLoosely(t.text) {
				return "", "", ""
			}
			if equality {
				left, joint, from = text[:last.end()], t.text, t.end()
			}
		}
		last = t
	}
	if joint == "" {
		return l.splitAssertion(text[:last.end()])
	}
	return left, joint, strings.TrimSpace(text[from:last.end()])
}

func (l *language) isEquality(operator string) bool {
	switch operator {
	case "==", "===":
		return true
	case "is", "->", "=>":
		return l.name == Python
	}
	return false
}

// bindsLoosely reports whether an equality beside the operator is only part of a claim.
func (l *language) bindsLoosely(operator string) bool {
	switch operator {
	case "!=", "!==", "<=", ">=", "&&", "||", "?", "=", ";":
		return true
	case "<", ">", "and", "or", "not", "in", "if", "for", "lambda":
		return l.name == Python
	}
	return false
}

// splitAssertion reads the equality checks of the usual test frameworks.
func (l *language) splitAssertion(text string) (left, joint, right string) {
	name, _, _ := strings.Cut(text, "(")
	inside, rest, ok := l.cutGroup(text[len(name):])
	if !ok || len(inside) > maxTakenApart {
		return "", "", ""
	}
	switch name[strings.LastIndexByte(name, '.')+1:] {
	case "assertEqual", "assertEquals", "assertArrayEquals", "assert_eq!", "equal", "strictEqual", "deepEqual", "deepStrictEqual":
		if sides := l.splitList(inside, false); len(sides) == 2 && rest == "" && strings.Contains(name, "assert") {
			return sides[0], "==", sides[1]
		}
	case "expect":
		matcher, _, _ := strings.Cut(rest, "(")
		want, rest, _ := l.cutGroup(rest[len(matcher):])
		if rest == "" && (matcher == ".toBe" || matcher == ".toEqual" || matcher == ".toStrictEqual") {
			return strings.TrimSpace(inside), "==", strings.TrimSpace(want)
		}
	}
	return "", "", ""
}
