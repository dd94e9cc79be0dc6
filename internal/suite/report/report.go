// Package report reads what test runners write: JUnit XML and the output of
// go test -json. It says what a report says, and knows nothing about cases.
package report

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// MaxBytes is the size of the largest report that is read.
const MaxBytes = 8 << 20

// Errors of Parse. Each completes a sentence that starts with "the report".
var (
	ErrEmpty    = errors.New("is empty; check that the test run wrote it")
	ErrTooLarge = fmt.Errorf("is larger than %d MiB; run only the function's tests", MaxBytes>>20)
	ErrFormat   = errors.New("is neither JUnit XML nor the output of go test -json")
	ErrCutOff   = errors.New("is cut off; send it whole, after the test run has ended")
	ErrNoTests  = errors.New("lists no test; check that the tests were found and built (jest-junit tells why only with reportTestSuiteErrors)")
)

// Report is one test run.
type Report struct {
	// Entries are in the report's order, and include the tests that passed.
	Entries []Entry
	// Broken holds the errors that kept tests from being built or imported, each once.
	Broken []string
}

// Entry is a test, or one row of a parameterized test.
type Entry struct {
	// Class is what the runner files the test under: a module, class, file,
	// crate or Go package. Jest repeats Name here.
	Class string
	// Name is as the runner spells it, with any row: test_f[a-1], TestF/empty.
	Name string
	// File is empty unless the runner gives it apart from Class.
	File    string
	Skipped bool
	// Failures has several items where a test goes on after a check fails.
	Failures []Failure
}

// Failure is one failed check, or an error that ended a test.
type Failure struct {
	// Message is the runner's account, less stack traces and source code.
	Message string
	// Frames are the places that the runner names, in no particular order.
	Frames []Frame
	// Compared holds the two values that a check found unequal, as the runner
	// prints them, or is nil. Test authors write them in either order, so which
	// one was expected is for the caller to establish.
	Compared []string
	// ExpectedFirst is set where the runner calls the first of them the expected one.
	ExpectedFirst bool
	// Raised is the error that the code ended in, such as "KeyError: 'a'".
	Raised string
	// NotRaised is set when an error was expected and none came.
	NotRaised bool
	// InFixture is set when set-up or tear-down failed, and not the test's body.
	InFixture bool
}

// Frame is a line of a file. Path has forward slashes, and may be absolute,
// relative to anywhere, or only a base name.
type Frame struct {
	Path string
	Line int
}

// terminalCodes matches colours, and other control characters that XML forbids
// and runners copy from a program's output all the same.
var terminalCodes = regexp.MustCompile(`(?:\x1b|#x1B|&#27;|&#x1[bB];)\[[\d;]*[mK]|[\x00-\x08\x0b\x0c\x0e-\x1f]|&#27;|&#x1[bB];`)

// Parse reads a report, or several of one format that were joined end to end,
// as Surefire's files are. Its error completes a sentence that starts with "the report".
func Parse(text string) (Report, error) {
	if len(text) > MaxBytes {
		return Report{}, ErrTooLarge
	}
	text = strings.TrimSpace(strings.ReplaceAll(text, "\ufeff", ""))
	if text == "" {
		return Report{}, ErrEmpty
	}
	parse := parseGoTest
	if text[0] == '<' {
		parse = parseJUnit
	}
	report, err := parse(strings.ReplaceAll(text, "\r\n", "\n"))
	if err != nil {
		return Report{}, err
	}
	if len(report.Entries) == 0 && len(report.Broken) == 0 {
		return Report{}, ErrNoTests
	}
	return report, nil
}

func withoutTerminalCodes(text string) string {
	isControl := func(r rune) bool { return r < ' ' && r != '\n' && r != '\t' && r != '\r' }
	mayHaveCodes := strings.ContainsFunc(text, isControl) || strings.Contains(text, "#x1") || strings.Contains(text, "&#27;")
	if !mayHaveCodes {
		return text
	}
	return terminalCodes.ReplaceAllString(text, "")
}

// maxBroken is more build errors than a prompt has room for.
const maxBroken = 20

func (r *Report) addBroken(message string) {
	message = strings.TrimSpace(message)
	if message != "" && len(r.Broken) < maxBroken && !slices.Contains(r.Broken, message) {
		r.Broken = append(r.Broken, message)
	}
}
