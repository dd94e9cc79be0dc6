package lang

import (
	"slices"
	"strings"
)

// javaAssertion reads JUnit 4 and 5, AssertJ, Truth and Hamcrest.
func javaAssertion() func(Code, string) (Claim, bool) {
	calls := map[string]form{
		"assertTrue": "$1", "assertFalse": "$1 == false", "assertNull": "$1 == null", "assertNotNull": "$1 != null", "assertNotEquals": "$2 != $1",
	}
	formsOf(calls, "$2 == $1", "assertEquals", "assertArrayEquals", "assertIterableEquals", "assertSame")
	fluent := map[string]form{
		"isTrue": "$1 == true", "isFalse": "$1 == false", "isNull": "$1 == null", "isNotNull": "$1 != null", "isZero": "$1 == 0", "isOne": "$1 == 1",
		"isPositive": "$1 > 0", "isNegative": "$1 < 0", "hasToString": "$1.toString() == $2",
	}
	formsOf(fluent, "$1 == $2", "isEqualTo", "isSameAs", "isSameInstanceAs")

	return func(statement Code, function string) (Claim, bool) {
		links := slices.DeleteFunc(statement.chain(), func(step link) bool {
			return step.arguments == nil || slices.Contains([]string{"as", "describedAs", "withFailMessage", "overridingErrorMessage"}, step.name)
		})
		switch {
		case len(links) == 0:
			return Claim{}, false
		case links[0].name == "assertWithMessage" && len(links) == 3 && links[1].name == "that":
			return javaFluent(links[1], links[2], fluent, function)
		case links[0].name == "assertThat" && len(links) == 2:
			return javaFluent(links[0], links[1], fluent, function)
		case links[0].name == "assertThat" && len(links) == 1:
			return hamcrest(links[0].arguments, function)
		case len(links) > 1:
			return thrownBy(links)
		}
		name, operands := links[0].name, links[0].arguments
		if (name == "assertThrows" || name == "assertThrowsExactly") && len(operands) >= 2 {
			class, isClass := strings.CutSuffix(operands[0].String(), ".class")
			body, ok := operands[1].thunk()
			return Claim{Input: body.String(), Raises: class}, ok && isClass
		}
		operands, ok := withoutJUnitMessage(operands, calls[name].arity(), function)
		if !ok {
			return Claim{}, false
		}
		return calls[name].claim(operands, function)
	}
}

// javaFluent reads assertThat(actual).check(…).
func javaFluent(subject, check link, forms map[string]form, function string) (Claim, bool) {
	f, operands := forms[check.name], slices.Concat(subject.arguments, check.arguments)
	if len(subject.arguments) != 1 || len(operands) != f.arity() {
		return Claim{}, false
	}
	return f.claim(operands, function)
}

// hamcrest reads the operands of assertThat(actual, matcher), where that asks for one value.
func hamcrest(operands []Code, function string) (Claim, bool) {
	if len(operands) < 2 || len(operands) > 3 {
		return Claim{}, false
	}
	actual, matcher := operands[len(operands)-2], operands[len(operands)-1]
	_, name, given := matcher.plainCall()
	switch {
	case name == "nullValue":
		return form("$1 == null").claim([]Code{actual}, function)
	case len(given) != 1:
		return Claim{}, false
	case name == "equalTo" || name == "is" && isNoMatcher(given[0]):
		return form("$1 == $2").claim([]Code{actual, given[0]}, function)
	case name == "is":
		return hamcrest([]Code{actual, given[0]}, function)
	}
	return Claim{}, false
}

// isNoMatcher reports whether what is(…) is given is certain to be a value.
func isNoMatcher(operand Code) bool {
	value := operand.Value()
	return value.Literal || value.IsCollection() || value.Kind == Name && strings.Contains(value.Text, ".") && !strings.HasSuffix(value.Text, ".class")
}

// thrownBy reads AssertJ's chains about an exception.
func thrownBy(links []link) (Claim, bool) {
	var claim Claim
	for _, step := range links {
		class, isNamed := strings.CutPrefix(step.name, "assertThat")
		if isNamed && strings.HasSuffix(class, "Exception") && class != "NoException" && len(step.arguments) == 0 {
			claim.Raises = class
			continue
		}
		if len(step.arguments) != 1 {
			return Claim{}, false
		}
		operand, ok := step.arguments[0], false
		switch step.name {
		case "assertThatThrownBy", "assertThatCode", "isThrownBy":
			operand, ok = operand.thunk()
			claim.Input = operand.String()
		case "assertThatExceptionOfType", "isInstanceOf", "isExactlyInstanceOf":
			claim.Raises, ok = strings.CutSuffix(operand.String(), ".class")
		case "hasMessage", "hasMessageContaining", "hasMessageStartingWith", "withMessage", "withMessageContaining", "withMessageStartingWith":
			claim.Message, ok = operand.String(), claim.Message == "" && operand.At(0).Kind == TokenString
		}
		if !ok {
			return Claim{}, false
		}
	}
	return claim, claim.Input != "" && claim.Raises != ""
}

// withoutJUnitMessage drops a message, which JUnit 4 takes first and JUnit 5 last, or
// a tolerance of zero. ok is false where either end could be the message, and for any
// other tolerance.
func withoutJUnitMessage(operands []Code, arity int, function string) (kept []Code, ok bool) {
	if len(operands) != arity+1 || arity == 0 {
		return operands, len(operands) == arity
	}
	couldBeMessage := func(operand Code) bool {
		isText := operand.At(0).Kind == TokenString && operand.At(0).Text[0] == '"'
		return (isText || operand.Index("->") >= 0) && !operand.Mentions(function)
	}
	first, last := operands[0], operands[arity]
	tolerance := last.Value()
	switch {
	case couldBeMessage(first) && (last.Mentions(function) || arity == 1 && !couldBeMessage(last)):
		return operands[1:], true
	case couldBeMessage(first):
		return nil, false
	case couldBeMessage(last), arity == 2 && tolerance.IsNumber() && tolerance.Number == 0 && (first.Mentions(function) || isNumber(first)):
		return operands[:arity], true
	}
	return nil, false
}

func isNumber(operand Code) bool {
	value := operand.Value()
	return value.IsNumber()
}
