package suite

import (
	"regexp"
	"slices"

	"exemplar/internal/lang"
	"exemplar/internal/testcase"
)

// question matches the name of a function that answers yes or no.
var question = regexp.MustCompile(`^(is|has|can|are)[_A-Z]`)

// reduce turns the text of an assertion into a short case, if its claim is certain.
func (re *reading) reduce(assertion string) (testcase.Example, bool) {
	name := re.target.Name
	if re.target.Constructor {
		name = re.target.Owner
	}
	claim, certain := re.language.ReadAssertion(assertion, name)
	if claim.Condition != "" {
		claim = re.asEquation(claim)
	}
	// What a doctest shows under a function that returns nothing was printed.
	printed := re.function.Result == re.language.Null && claim.Output != "" && claim.Output != re.language.Null && re.isCall(claim.Input)
	if !certain || printed || re.comparesCopies(claim.Condition) {
		return testcase.Example{}, false
	}
	return testcase.Example{Text: claim.Condition, Input: claim.Input, Output: claim.Output, Raises: claim.Raises, Message: claim.Message}, true
}

// comparesCopies reports whether a condition asks if something is the very object
// that a literal makes, where the test had one object under a name.
func (re *reading) comparesCopies(condition string) bool {
	left, right, found := re.language.Lex(condition).Cut("is")
	if !found || re.language.Name != lang.Python {
		return false
	}
	if right.At(0).Text == "not" {
		right = right.From(1)
	}
	return slices.ContainsFunc([]lang.Value{left.Value(), right.Value()}, func(v lang.Value) bool {
		return v.Kind > lang.Call && v.Kind != lang.Null && v.Kind != lang.Bool
	})
}

// asEquation gives a result to a test of a call's truth, where the function returns
// a boolean. An empty list, for one, fails such a test without being equal to false.
func (re *reading) asEquation(claim lang.Claim) lang.Claim {
	code, output := re.language.Lex(claim.Condition), re.language.True
	if first := code.At(0).Text; first == "not" || first == "!" {
		code, output = code.From(1), re.language.False
	}
	result := re.function.Result
	boolean := result == "bool" || result == "boolean" || result == "" && question.MatchString(re.target.Name) && !re.exists
	if !boolean || !re.isCall(code.String()) {
		return claim
	}
	return lang.Claim{Input: code.String(), Output: output}
}

// isCall reports whether an expression is one call of the target.
func (re *reading) isCall(expression string) bool {
	value := re.language.ParseValue(expression)
	return value.Kind == lang.Call && value.Text == re.target.Name && value.Wrapper == ""
}
