package prompt

import "strings"

// Example is a test case as the caller gives it, in one of three forms: Text,
// Input with Output, or Args with Expected. Raises may stand in for Output or
// Expected.
type Example struct {
	Text, Input, Output string
	// Args and Expected are raw JSON, and nil when absent.
	Args, Expected []byte
	// Raises names the exception that the call must end in.
	Raises string
}

// Case is an example that is ready for a prompt.
type Case struct {
	// Text is the case as shown, before escaping.
	Text string
	// Input with Output or Raises is the source text of its two sides. All are
	// empty where Text is not a plain equation.
	Input, Output, Raises string
	// Cases with equal Keys are duplicates. Cases with different Keys and the
	// same InputKey are in conflict, unless it is empty.
	InputKey, Key string
}

// Case reads one example. Its errors are *Error.
func (b *Builder) Case(e Example) (Case, error) {
	if err := checkUTF8(field{"text", e.Text}, field{"input", e.Input}, field{"output", e.Output}, field{"raises", e.Raises}); err != nil {
		return Case{}, err
	}
	e.Text, e.Input, e.Output, e.Raises = clean(e.Text), clean(e.Input), clean(e.Output), clean(e.Raises)
	inputs := count(e.Input != "", e.Args != nil)
	results := count(e.Output != "", e.Expected != nil, e.Raises != "")

	var c Case
	var err error
	switch {
	case e.Text != "" && inputs+results > 0, inputs > 1:
		err = fail("", "mixes forms; give text, or input and output, or args and expected")
	case results > 1:
		err = fail("", "has two results; give one of output, expected and raises")
	case inputs > results:
		err = fail("", "has no result; add output, expected or raises")
	case inputs < results:
		err = fail("", "has no input; add input or args")
	case inputs == 0:
		c = b.lang.readText(e.Text)
	default:
		c, err = b.join(e)
	}
	if err != nil {
		return Case{}, err
	}
	if c.Text == "" {
		return Case{}, fail("", "is empty")
	}
	b.lang.setKeys(&c)
	return c, nil
}

// join makes a case of an example in two parts.
func (b *Builder) join(e Example) (c Case, err error) {
	c = Case{Output: e.Output, Raises: e.Raises}
	if e.Args != nil {
		if c.Input, err = b.call(e.Args); err != nil {
			return Case{}, err
		}
	} else if c.Input, _ = cutPrefixes(e.Input); c.Input == "" {
		return Case{}, fail("input", "is empty")
	}
	if e.Expected != nil {
		if c.Output, err = b.result(e.Expected); err != nil {
			return Case{}, err
		}
	}
	return b.lang.equation(c), nil
}

// equation writes the Text of a case whose sides are known.
func (l *language) equation(c Case) Case {
	if c.Raises != "" {
		c.Text = c.Input + " " + l.raises + " " + c.Raises
	} else {
		c.Text = c.Input + " == " + c.Output
	}
	return c
}

func count(conditions ...bool) (n int) {
	for _, c := range conditions {
		if c {
			n++
		}
	}
	return n
}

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
	input, reply, _ := strings.Cut(strings.ReplaceAll(text, "\n... ", "\n\x00"), "\n")
	for strings.HasPrefix(reply, "\x00") {
		var more string
		more, reply, _ = strings.Cut(reply[1:], "\n")
		input += " " + strings.TrimSpace(more)
	}
	input, _ = cutPrefixes(input)
	reply = strings.TrimSpace(reply)
	if input == "" || reply == "" || strings.Contains(reply, ">>>") || strings.HasPrefix(input, "print(") {
		return Case{}, false
	}
	if strings.HasPrefix(reply, "Traceback") {
		name, _, _ := strings.Cut(reply[strings.LastIndexByte(reply, '\n')+1:], ":")
		return l.equation(Case{Input: input, Raises: strings.TrimSpace(name)}), true
	}
	if left, _, _ := l.split(input); left != "" {
		if reply == l.yes {
			return l.readText(input), true
		}
		input = "(" + input + ")"
	}
	return l.equation(Case{Input: input, Output: reply}), true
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
	if !ok {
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
