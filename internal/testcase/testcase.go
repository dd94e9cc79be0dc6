// Package testcase owns a test case: the forms that one is given in, the parsed
// form that everything else reads, and when two are the same or in conflict.
package testcase

import (
	"slices"

	"exemplar/internal/lang"
)

// Example is a case as a caller or a file gives it, in one of three forms: Text,
// Input with Output, or Args with Expected. Raises may stand in for Output or Expected.
type Example struct {
	Text, Input, Output string
	// Args and Expected are raw JSON, and nil when absent.
	Args, Expected []byte
	// Raises names the error that the call must end in, and Message is the source
	// of the text or the pattern that the error must match.
	Raises, Message string
	// Whole marks Text as a test that is to be shown exactly as it is written.
	Whole bool
	// Title is the name of the test.
	Title string
	// Setup holds the source of the fixtures, helpers, constants and imports that
	// the case needs: one definition each, in the order that they must run in.
	Setup []string

	// ID is the caller's own name for the case.
	ID string
	// Pinned cases go into the prompt first.
	Pinned bool
	// Covers holds the caller's labels, which set rankers cover first.
	Covers []string
	// Origin is the zero value for a case that came from no file.
	Origin Origin
	// Failed is set where the last attempt failed the case, and Gave is then what
	// that attempt gave, if it is known.
	Failed bool
	Gave   string
	// Suspect is set for each case that a failure may be of, where a report does not say which.
	Suspect bool
}

// Size returns the bytes of the example's source, with its title and its set-up.
func (e *Example) Size() int {
	size := len(e.Text) + len(e.Input) + len(e.Output) + len(e.Args) + len(e.Expected) + len(e.Raises) + len(e.Message) + len(e.Title)
	for _, definition := range e.Setup {
		size += len(definition)
	}
	return size
}

// Origin says where in a file a case was read. Lines count from 1.
type Origin struct {
	Path string
	// Line and EndLine bound the assertion, the row or the test.
	Line, EndLine int
	Kind          OriginKind
	// Test names the test, which is declared on TestLine and ends on TestEndLine.
	Test                  string
	TestLine, TestEndLine int
	// Scope names the classes, groups and modules around the test, outermost first.
	Scope []string
	// Row counts the rows of the test's table from 1, and is 0 where it has none.
	// RowName is what the test's runner calls the row, if that is known.
	Row     int
	RowName string
	// CheckLine and CheckEndLine bound the assertion that a row's case was made of, if it was made of one.
	CheckLine, CheckEndLine int
	// CallLine and CallEndLine bound the case's call, if the test makes it before the assertion.
	CallLine, CallEndLine int
}

// OriginKind says what in a file a case was made of.
type OriginKind string

// The kinds of origin, by the names that replies use.
const (
	Assertion OriginKind = "assertion"
	Row       OriginKind = "row"
	Test      OriginKind = "test"
	Doctest   OriginKind = "doctest"
)

// MaxBytes is the longest case that is taken apart or shown, with its set-up.
const MaxBytes = 128 << 10

// Case is an example that has been read, and is ready for a prompt.
type Case struct {
	// Text is the case as shown, before escaping and without its set-up.
	Text  string
	Title string
	Setup []string
	// Whole is set where Text is several statements, or a test as it was written.
	Whole bool
	// Oversize is set where the case is longer than MaxBytes. It then has only its Text and Key.
	Oversize bool
	Origin   Origin
	// Failed and Gave are the Example's.
	Failed bool
	Gave   string
	// Remark is one line that a prompt shows in a comment with the case. Models never score it.
	Remark string

	// Input with Output or Raises is the source of the two sides. All are empty
	// where Text is not a plain equation.
	Input, Output, Raises, Message string
	// Calls holds the first few calls of the function, each with its receiver and arguments.
	Calls []lang.Value
	// Direct is set where Input is nothing but Calls[0], so that Result is what the function returns.
	Direct bool
	// Result is Output as a value.
	Result lang.Value
	Shows  Shows

	// Key is equal for cases that say the same thing.
	Key string
	// InputKey and ResultKey are empty unless the case could contradict another.
	// Cases with one InputKey and different ResultKeys do.
	InputKey, ResultKey string
}

// Prune frees all but the outermost of the case's values.
func (c *Case) Prune() {
	const maxArguments = 8
	c.Result.Items, c.Result.Receiver = nil, nil
	c.Calls = slices.Clone(c.Calls[:min(len(c.Calls), 1)])
	for i := range c.Calls {
		call := &c.Calls[i]
		call.Items = slices.Clone(call.Items[:min(len(call.Items), maxArguments)])
		for k := range call.Items {
			call.Items[k].Items, call.Items[k].Receiver = nil, nil
		}
		if call.Receiver != nil {
			call.Receiver.Items, call.Receiver.Receiver = nil, nil
		}
	}
}

// Conflicts reports whether no function could satisfy both cases.
func (c *Case) Conflicts(other *Case) bool {
	return c.InputKey != "" && c.InputKey == other.InputKey && c.ResultKey != other.ResultKey
}

// Error reports text that no case or prompt can be made of. It never quotes the text.
type Error struct {
	// Field is the request's name for the cause, and empty for an example as a whole.
	Field  string
	Reason string
}

func (e *Error) Error() string {
	if e.Field == "" {
		return e.Reason
	}
	return e.Field + ": " + e.Reason
}
