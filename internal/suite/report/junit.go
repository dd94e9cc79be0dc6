package report

import (
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
)

// maxDepth is far more than suites are nested.
const maxDepth = 100

var errEntities = errors.New("declares XML entities, which are never expanded; send the file that the test runner wrote")

// testCase is JUnit's element for a test.
type testCase struct {
	Class    string    `xml:"classname,attr"`
	Name     string    `xml:"name,attr"`
	File     string    `xml:"file,attr"`
	Skipped  *struct{} `xml:"skipped"`
	Failures []outcome `xml:"failure"`
	Errors   []outcome `xml:"error"`
	Stderr   string    `xml:"system-err"`
}

type outcome struct {
	Type    string `xml:"type,attr"`
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// shallow passes tokens on, and refuses deep nesting and entity declarations.
type shallow struct {
	decoder *xml.Decoder
	depth   int
}

func (s *shallow) Token() (xml.Token, error) {
	token, err := s.decoder.Token()
	switch token := token.(type) {
	case xml.StartElement:
		s.depth++
		if s.depth > maxDepth {
			return nil, fmt.Errorf("nests more than %d elements deep", maxDepth)
		}
		if s.depth == 1 && token.Name.Local != "testsuites" && token.Name.Local != "testsuite" {
			return nil, ErrFormat
		}
	case xml.EndElement:
		s.depth--
	case xml.Directive:
		if strings.Contains(string(token), "ENTITY") {
			return nil, errEntities
		}
	}
	return token, err
}

func parseJUnit(text string) (Report, error) {
	raw := xml.NewDecoder(strings.NewReader(withoutTerminalCodes(text)))
	// The text is decoded already, whatever its declaration says.
	raw.CharsetReader = func(_ string, input io.Reader) (io.Reader, error) { return input, nil }
	decoder := xml.NewTokenDecoder(&shallow{decoder: raw})

	var report Report
	sawSuite := false
	for {
		token, err := decoder.Token()
		start, isStart := token.(xml.StartElement)
		sawSuite = sawSuite || isStart
		if isStart && start.Name.Local == "testcase" {
			var test testCase
			err = decoder.DecodeElement(&test, &start)
			report.addTestCase(test)
		}
		if errors.Is(err, io.EOF) && sawSuite {
			return report, nil
		}
		if err != nil {
			return Report{}, xmlError(err, raw.InputOffset() >= int64(len(text)))
		}
	}
}

func xmlError(err error, atEnd bool) error {
	syntax, isSyntax := errors.AsType[*xml.SyntaxError](err)
	switch {
	case errors.Is(err, io.EOF), isSyntax && (atEnd || strings.Contains(syntax.Msg, "unexpected EOF")):
		return ErrCutOff
	case isSyntax:
		return fmt.Errorf("is not valid XML at line %d: %.100s", syntax.Line, syntax.Msg)
	default:
		return err
	}
}

func (r *Report) addTestCase(test testCase) {
	outcomes := slices.Concat(test.Failures, test.Errors)
	if len(outcomes) > 0 && test.isFile(outcomes[0]) {
		// Jest follows its account with the same error as a JSON object.
		if !strings.HasPrefix(outcomes[0].Text, "{") {
			r.addBroken(buildError(cmp.Or(outcomes[0].Text, outcomes[0].Message)))
		}
		return
	}
	entry := Entry{Class: test.Class, Name: strings.TrimSpace(test.Name), File: slashed(test.File), Skipped: test.Skipped != nil}
	for _, o := range outcomes {
		// Older versions of nextest leave the panic in the test's output alone.
		text := cmp.Or(strings.TrimSpace(o.Text), strings.TrimSpace(test.Stderr))
		message, frames := splitFrames(text)
		failure := newFailure(o.account(message), frames)
		failure.InFixture = strings.HasPrefix(o.Message, "failed on setup") || strings.HasPrefix(o.Message, "failed on teardown")
		entry.Failures = append(entry.Failures, failure)
	}
	r.Entries = append(r.Entries, entry)
}

var scriptName = regexp.MustCompile(`^\S+\.[cm]?[jt]sx?$`)

// isFile reports whether the element stands for a test file that did not load.
func (t testCase) isFile(o outcome) bool {
	isPytest := o.Message == "collection failure"
	isJest := t.Class == "Test suite failed to run"
	isVitest := t.Class == t.Name && scriptName.MatchString(t.Name)
	return isPytest || isJest || isVitest
}

// account chooses between the message attribute and the element's text, which
// runners use differently.
func (o outcome) account(text string) string {
	switch {
	case o.Type == "" && o.Message != "" && o.Message != "Failed":
		return o.Message // pytest, whose text is mostly source code
	case o.Type != "" && (text == "" || strings.HasPrefix(text, "Traceback")):
		return o.Type + ": " + o.Message
	default:
		return cmp.Or(text, o.Message)
	}
}

// buildError cuts the account of a file that did not load down to its cause.
func buildError(text string) string {
	var marked []string
	for line := range strings.Lines(text) {
		if cause, isMarked := strings.CutPrefix(line, "E   "); isMarked {
			marked = append(marked, cause)
		}
	}
	if marked != nil {
		return strings.Join(marked, "") // pytest
	}
	if _, details, found := strings.Cut(text, "Details:\n"); found {
		text = details // Jest, after a page of advice
	}
	text, _, _ = strings.Cut(text, "\n  Plugin: ") // Vite, before it repeats itself
	if caret := strings.Index(text, "^\n"); caret >= 0 {
		text = text[:caret+1] // Jest, before it shows who imported the file
	}
	message, _ := splitFrames(strings.Replace(text, "● Test suite failed to run", "", 1))
	return message
}
