package lang

import (
	"slices"
	"strings"
)

// scriptAssertion reads expect(…) chains, and the calls of assert, ava and tape.
func scriptAssertion() func(Code, string) (Claim, bool) {
	matchers, calls := scriptMatchers(), scriptCalls()
	return func(statement Code, function string) (Claim, bool) {
		if statement.At(0).Text == "await" {
			statement = statement.From(1)
		}
		owner, name, operands := statement.plainCall()
		switch {
		case !slices.Contains([]string{"assert", "strict", "t"}, owner):
			return scriptExpectation(statement.chain(), matchers, function)
		case len(operands) > 0 && slices.Contains([]string{"throws", "throw", "rejects", "throwsAsync"}, name):
			// Here a string is the test's own message.
			expected := operands[1:min(len(operands), 2)]
			claim, ok := scriptThrows(operands[0], expected, !strings.HasPrefix(name, "throw") || name == "throwsAsync")
			return claim, ok && (len(expected) == 0 || expected[0].Value().Kind != String)
		}
		return calls[name].claim(operands, function)
	}
}

// scriptMatchers returns the forms of jest and chai, by the words of their chains.
func scriptMatchers() map[string]form {
	matchers := map[string]form{
		"toBeNull": "$1 == null", "toBeUndefined": "$1 == undefined", "toBeTrue": "$1 == true", "toBeFalse": "$1 == false",
		"true": "$1 == true", "false": "$1 == false", "null": "$1 == null", "undefined": "$1 == undefined",
		"toBeDefined": "$1 !== undefined", "not toBeUndefined": "$1 !== undefined", "not toBeNull": "$1 !== null",
	}
	formsOf(matchers, "$1 == $2", "toBe", "toEqual", "toStrictEqual", "equal", "equals", "eq", "eql", "eqls", "exactly", "be")
	formsOf(matchers, "$1 == NaN", "toBeNaN", "NaN")
	formsOf(matchers, "$1", "toBeTruthy", "ok", "not toBeFalsy")
	formsOf(matchers, "!$1", "toBeFalsy", "not ok", "not toBeTruthy")
	formsOf(matchers, "$1.length == $2", "toHaveLength")
	formsOf(matchers, "$1 instanceof $2", "toBeInstanceOf", "instanceof", "instanceOf")
	formsOf(matchers, "$1 > $2", "toBeGreaterThan", "above", "greaterThan")
	formsOf(matchers, "$1 < $2", "toBeLessThan", "below", "lessThan")
	formsOf(matchers, "$1 >= $2", "toBeGreaterThanOrEqual")
	formsOf(matchers, "$1 <= $2", "toBeLessThanOrEqual")
	return matchers
}

func scriptCalls() map[string]form {
	calls := map[string]form{"isTrue": "$1 == true", "isFalse": "$1 == false", "isNull": "$1 == null", "isUndefined": "$1 == undefined"}
	formsOf(calls, "$1", "true", "ok", "truthy", "isOk", "assert")
	formsOf(calls, "!$1", "false", "notOk", "falsy", "isNotOk")
	formsOf(calls, "$1 == $2", "equal", "equals", "strictEqual", "deepEqual", "deepEquals", "deepStrictEqual", "is", "same", "strictSame")
	return calls
}

// scriptExpectation reads a chain that starts with expect(…).
func scriptExpectation(links []link, matchers map[string]form, function string) (Claim, bool) {
	if len(links) < 2 || links[0].name != "expect" || len(links[0].arguments) == 0 {
		return Claim{}, false
	}
	actual, last := links[0].arguments[0], links[len(links)-1]
	var words []string
	for _, step := range links[1 : len(links)-1] {
		if step.arguments != nil {
			return Claim{}, false
		}
		if !slices.Contains([]string{"to", "be", "is", "an", "a", "deep"}, step.name) {
			words = append(words, step.name)
		}
	}
	matcher := strings.Join(append(words, last.name), " ")
	matcher, rejects := strings.CutPrefix(matcher, "rejects ")
	matcher, resolves := strings.CutPrefix(matcher, "resolves ")
	switch {
	case slices.Contains([]string{"toThrow", "toThrowError", "throw", "throws"}, matcher) && last.arguments != nil && !resolves:
		return scriptThrows(actual, last.arguments, rejects)
	case rejects || slices.ContainsFunc(last.arguments, isAsymmetric):
		return Claim{}, false
	case resolves:
		actual = actual.lang.Lex("await " + actual.Operand())
	}
	return matchers[matcher].claim(append([]Code{actual}, last.arguments...), function)
}

// isAsymmetric reports whether what is expected holds a matcher, which is no value.
func isAsymmetric(expected Code) bool {
	return expected.Mentions("expect") || expected.Mentions("jasmine")
}

// scriptThrows reads a function that must throw or a promise that must be rejected,
// with the error's class and message.
func scriptThrows(subject Code, expected []Code, awaited bool) (Claim, bool) {
	body, ok := subject.thunk()
	claim := Claim{Input: body.String(), Raises: "Error"}
	switch {
	case awaited && !ok:
		claim.Input, ok = "await "+subject.String(), subject.Value().Kind == Call
	case awaited && body.At(0).Text != "await":
		claim.Input = "await " + body.Operand()
	}
	for _, e := range expected {
		ok = ok && claim.expectScriptError(e)
	}
	return claim, ok
}

// expectScriptError reads an error's class, its message, or an object that gives those.
func (claim *Claim) expectScriptError(expected Code) bool {
	v := expected.Value()
	if v.Kind == String || v.Kind == Regexp {
		claim.Message = v.Source
		return true
	}
	if v.Kind == Name {
		claim.Raises = v.Text
		return strings.HasSuffix(v.Text, "Error") && strings.ToLower(v.Text[:1]) != v.Text[:1]
	}
	entries, after, _ := expected.Group(0)
	ok := expected.At(0).Text == "{" && after.Len() == 0
	for _, entry := range entries.Items() {
		key, value, _ := entry.Cut(":")
		switch key.String() {
		case "name":
			claim.Raises, ok = value.Value().Text, ok && value.Value().Kind == String
		case "instanceOf", "message":
			ok = ok && value.At(0).Text != "{" && claim.expectScriptError(value)
		default:
			ok = false
		}
	}
	return ok
}
