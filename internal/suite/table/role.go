package table

import "regexp"

// role is what a column or a field is for.
type role int

const (
	roleUnknown role = iota
	roleParameter
	// roleText is a whole case.
	roleText
	// roleInput is a call, one argument or all of them.
	roleInput
	roleArgs
	roleKeywords
	roleResult
	roleError
	// roleFunction names the function that a row is about.
	roleFunction
	roleSkip
	roleEnabled
	roleTolerance
	// These are the fields of a request's case.
	roleID
	roleTitle
	roleSetup
	rolePinned
	roleCovers
	roleFailed
	// roleNote is for people, and has no bearing on the case.
	roleNote
)

// rowNumber matches the names that pandas and spreadsheets give to an index.
var rowNumber = regexp.MustCompile(`^(?:unnamed:\d+|(?:test|case|testcase|row|task)?(?:id|no\.?|nr\.?|num|number|#|index)|column\d+)$`)

// usualRole reads a name that is not a parameter's.
func usualRole(name string) role {
	switch name = normal(name); name {
	case "text", "assertion", "assert":
		return roleText
	case "input", "inputs", "call", "in", "given":
		return roleInput
	case "args", "arguments", "params", "parameters":
		return roleArgs
	case "kwargs", "keywords":
		return roleKeywords
	case "output", "outputs", "out", "expected", "expect", "expectedoutput", "expectedresult", "expectedvalue", "result", "returns", "return", "want":
		return roleResult
	case "raises", "throws", "exception", "error", "err", "wanterr", "wanterror", "expecterr", "expecterror", "expectederror",
		"expectedexception", "shouldfail", "shoulderror", "shouldraise", "shouldthrow":
		return roleError
	case "function", "functionname", "func", "funcname", "fn", "fnname", "method", "property", "entrypoint":
		return roleFunction
	case "skip", "skipped", "xfail", "disabled", "ignore", "ignored", "todo":
		return roleSkip
	case "enabled":
		return roleEnabled
	case "tolerance", "tol", "epsilon", "eps", "delta", "atol", "rtol", "abstol", "reltol":
		return roleTolerance
	case "id", "name":
		return roleID
	case "title":
		return roleTitle
	case "setup":
		return roleSetup
	case "pinned":
		return rolePinned
	case "covers":
		return roleCovers
	case "failed":
		return roleFailed
	case "note", "notes", "comment", "comments", "remark", "remarks", "description", "desc", "explanation", "reason", "why",
		"test", "testname", "case", "testcase", "row", "scenario", "scenarios", "uuid", "reimplements":
		return roleNote
	}
	if rowNumber.MatchString(name) {
		return roleNote
	}
	return roleUnknown
}

// isBookkeeping is true for the names of columns that sort or track cases. Such
// a column is taken for no argument, but it is reported as unused.
func isBookkeeping(name string) bool {
	switch normal(name) {
	case "category", "group", "tag", "tags", "label", "labels", "difficulty", "priority", "status", "owner", "author",
		"source", "ticket", "issue", "actual", "passed", "metadata":
		return true
	}
	return false
}
