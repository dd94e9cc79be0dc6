package lang

import (
	"slices"
	"strings"
)

// Matching joins an error to the text or the pattern that its message must hold.
const Matching = " matching "

// Claim is what one assertion says, in source text: that Input equals Output,
// that Input ends in an error, or else that Condition is true.
type Claim struct {
	Input, Output string
	// Raises names the error, and Message is the source of what its text must match, if anything.
	Raises, Message string
	Condition       string
}

// ReadAssertion reads one statement that asserts something: an assert statement,
// or a call to a test framework. ok is false unless the claim is certain. The
// side that mentions function, which may be empty, becomes the Input.
func (l *Language) ReadAssertion(statement, function string) (claim Claim, ok bool) {
	return l.Lex(statement).Assertion(function)
}

// Assertion is ReadAssertion for code that has been lexed.
func (c Code) Assertion(function string) (claim Claim, ok bool) {
	if !c.Balanced() {
		return Claim{}, false
	}
	if condition, ok := c.Asserted(); ok {
		return condition.Claim(function), condition.Len() > 0
	}
	return c.lang.assertion(c.trimmed(), function)
}

// Asserted returns the condition of an assert statement, without its brackets and message.
func (c Code) Asserted() (condition Code, ok bool) {
	c = c.trimmed()
	if c.At(0).Text != "assert" || c.At(1).Text == "." || c.At(1).Text == "!" || len(c.Statements()) > 1 {
		return c, false
	}
	condition = c.From(1).unwrapped()
	if items := condition.Items(); len(items) > 0 {
		condition = items[0]
	}
	if c.lang.casts && condition.Index("?") < 0 { // Java's message follows a colon
		condition, _, _ = condition.Cut(":")
	}
	return condition.unwrapped(), true
}

// Claim reads a condition. It finds the two sides of a single equality, and of
// the form that prompts use for errors. Anything else stays a Condition.
func (c Code) Claim(function string) Claim {
	c = c.trimmed()
	equality := -1
	for i, t := range c.Outer() {
		if equality < 0 && i > 0 && t.Kind == TokenWord && c.Tokens[i-1].Kind != TokenOperator {
			if raised, ok := strings.CutPrefix(c.From(i).String(), c.lang.Raises); ok && strings.HasPrefix(raised, " ") {
				name, message, _ := strings.Cut(strings.TrimSpace(raised), Matching)
				return Claim{Input: c.Slice(0, i).String(), Raises: name, Message: message}
			}
		}
		if equality < 0 && slices.Contains(c.lang.equalities, t.Text) {
			equality = i
		} else if c.lang.bindsLoosely(t) {
			return Claim{Condition: c.String()}
		}
	}
	if equality < 1 || equality == c.Len()-1 || !c.Balanced() {
		return Claim{Condition: c.String()}
	}
	actual, expected := c.Slice(0, equality), c.From(equality+1)
	if c.At(equality).Text == "is" && !actual.isSingleton() && !expected.isSingleton() {
		return Claim{Condition: c.String()} // identity says more than equality
	}
	return equation(actual, expected, function)
}

func (c Code) isSingleton() bool {
	word := c.At(0).Text
	return c.Len() == 1 && (word == c.lang.Null || word == c.lang.True || word == c.lang.False)
}

// equation claims that two values are equal. Tests often give them in the wrong
// order, so the order counts only where the values do not tell.
func equation(actual, expected Code, function string) Claim {
	var swap bool
	if inActual, inExpected := actual.Mentions(function), expected.Mentions(function); inActual != inExpected {
		swap = inExpected
	} else if !inActual {
		swap = actual.Value().Kind > Call && expected.Value().Kind <= Call
	}
	if swap {
		actual, expected = expected, actual
	}
	return Claim{Input: actual.String(), Output: expected.String()}
}

// bindsLoosely reports whether an equality beside the token would be only part of a claim.
func (l *Language) bindsLoosely(t Token) bool {
	if t.Kind != TokenOperator && t.Kind != TokenWord {
		return false
	}
	switch t.Text {
	case "==", "!=", "<", ">", "<=", ">=", "&&", "||", "=", ":=", ",", ";", "=>", "->", "..":
		return true
	}
	return slices.Contains(l.loose, t.Text) || slices.Contains(l.equalities, t.Text)
}

// Operand returns the code fit to stand beside ==: without the comments around
// it, and in brackets where it would otherwise say something else.
func (c Code) Operand() string {
	c = c.trimmed()
	for i, t := range c.Outer() {
		if c.lang.bindsLoosely(t) || t.Newline && i > 0 && c.lang.indented {
			return "(" + c.String() + ")"
		}
	}
	return c.String()
}

// Write returns a claim as prompts show it.
func (l *Language) Write(claim Claim) string {
	claim.Input, claim.Output = l.Lex(claim.Input).Operand(), l.Lex(claim.Output).Operand()
	return l.Join(claim)
}

// Join is Write for a claim whose sides are Operands already.
func (l *Language) Join(claim Claim) string {
	switch {
	case claim.Condition != "":
		return claim.Condition
	case claim.Raises == "":
		return claim.Input + " == " + claim.Output
	case claim.Message != "":
		claim.Raises += Matching + claim.Message
	}
	return claim.Input + " " + l.Raises + " " + claim.Raises
}
