package testcase

import (
	"strings"

	"exemplar/internal/lang"
)

// Shows says what a case tells a reader of the function.
type Shows uint8

const (
	// ShowsResult is an ordinary case: the function succeeds, with a result that the case gives or bounds.
	ShowsResult Shows = iota
	// ShowsError is a case in which the function only fails.
	ShowsError
	// ShowsLittle checks only the result's type, or that there is one.
	ShowsLittle
)

// shows judges a case whose values are known, from code that is its input or else its whole text.
func shows(c *Case, code lang.Code) Shows {
	if c.Result.Wrapper == "Err" {
		return ShowsError
	}
	if c.Direct {
		return ShowsResult
	}
	failures, vague := 0, false
	for _, t := range code.Tokens {
		if lang.ExpectsFailure(t.Text) {
			failures++
		}
		vague = vague || lang.ChecksOnlyType(t.Text)
	}
	switch {
	case failures >= max(len(c.Calls), 1):
		return ShowsError
	case !c.Whole && (vague || code.Index("!=", "!==") >= 0 || strings.Contains(c.Text, " is not ")):
		return ShowsLittle
	}
	return ShowsResult
}
