package report

import (
	"regexp"
	"strings"
)

// maxMessage bounds the work for one failure. It is more than a prompt would show.
const maxMessage = 32 << 10

// form is one way in which runners word a message. Its pattern is tried only on
// messages that hold the hint, which keeps a large report quick to read.
type form struct {
	hint    string
	pattern *regexp.Regexp
}

func newForm(hint, pattern string) form { return form{hint, regexp.MustCompile(pattern)} }

// firstMatch returns the groups of the first form that matches, or nil.
func firstMatch(forms []form, message string) []string {
	for _, f := range forms {
		if !strings.Contains(message, f.hint) {
			continue
		}
		if m := f.pattern.FindStringSubmatch(message); m != nil {
			return m[1:]
		}
	}
	return nil
}

// notRaisedForms say that an expected error did not come.
var notRaisedForms = []form{
	newForm("DID NOT RAISE", `^Failed: DID NOT RAISE`),
	newForm("not raised", `^AssertionError: .* not raised`),
	newForm("did not throw", `(?m)^Received function did not throw`),
	newForm("instead of", `promise .*resolved .*instead of reject`),
	newForm("to throw", `^AssertionError: expected (?:function|\[Function.*\]) to throw (?:an error|[\w']+)(?:, but it didn't)?(?:\n|$)`),
	newForm("Missing expected", `Missing expected (?:exception|rejection)`),
	newForm("nothing was thrown", `to be thrown, but nothing was thrown`),
	newForm("Expected exception", `^java\.lang\.AssertionError: Expected exception: `),
	newForm("raise a throwable", `Expecting code to raise a throwable`),
	newForm("did not panic", `^test did not panic as expected`),
	newForm("nil", `(?i)error is expected but got nil|err(?:or)? = <nil>, want ?err(?:or)?:? true|(?:expected|want) (?:an )?error.{0,6} got (?:nil|<nil>)`),
}

// raisedForms capture an error that a check met with.
var raisedForms = []form{
	newForm("Unexpected exception", `(?i)Unexpected exception.*? but was: ?<(?:\w+\.)*(.+?)>`),
	newForm("unexpected exception", `unexpected exception type thrown.*? but was: ?<(?:\w+\.)*(.+?)>`),
	newForm("UNEXPECTED EXCEPTION", `(?m)^UNEXPECTED EXCEPTION: (.+)`),
	newForm("nexpected error", `[Uu]nexpected error:\s+(.+)`),
	newForm("wantErr false", `error = (.+), wantErr false`),
}

var (
	// thrown starts a message that is an exception, less its package.
	thrown = regexp.MustCompile(`^(?:\w+\.)*((?:[A-Z]\w*|panic|error)(?: \[\w+\])?(?::.*|$))`)
	// check starts the message of a failed assertion, and not of a crash.
	check = regexp.MustCompile(`^(?:\w*Assertion\w*|\w*ComparisonFailure|MultipleFailuresError|Failed|Expected|Error: expect|panic: assertion)\b`)
)

// newFailure reads what it can from the message of any runner.
func newFailure(message string, frames []Frame) Failure {
	if len(message) > maxMessage {
		return Failure{Message: strings.ToValidUTF8(message[:maxMessage], "") + "…", Frames: frames}
	}
	failure := Failure{Message: message, Frames: frames}
	if firstMatch(notRaisedForms, message) != nil {
		failure.NotRaised = true
		return failure
	}
	failure.Raised = raised(message, len(frames) > 0 && strings.HasSuffix(frames[0].Path, ".go"))
	if failure.Raised == "" {
		failure.Compared, failure.ExpectedFirst = compared(message)
	}
	return failure
}

// raised returns the error in a message. Go has no exceptions, so there a
// message that starts like one is the test author's own prose.
func raised(message string, isGo bool) string {
	if m := firstMatch(raisedForms, message); m != nil {
		return m[0]
	}
	first, _, _ := strings.Cut(message, "\n")
	m := thrown.FindStringSubmatch(first)
	if isGo || m == nil || check.MatchString(m[1]) {
		return ""
	}
	return m[1]
}
