package report

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// event is a line of go test -json.
type event struct {
	Action, Package, Test, Output string
	// ImportPath names the package of a build's output, and FailedBuild refers to it.
	ImportPath, FailedBuild string
}

type testID struct{ pkg, name string }

// goTest is a test or, with no name, a package.
type goTest struct {
	testID
	output strings.Builder
	// result is pass, fail or skip, or empty if the test never ended.
	result      string
	failedBuild string
	// lastFailed is the subtest that failed last. For a package, it is any test that failed.
	lastFailed *goTest
	// panicked is the subtest that the rest of this test's output belongs to.
	panicked *goTest
}

// goRun gathers events, which interleave when tests run in parallel.
type goRun struct {
	tests   map[testID]*goTest
	inOrder []*goTest
	// builds maps a package to its compiler's output. Before Go 1.24 that was
	// plain text between the events, which is kept under "".
	builds map[string][]string
}

func parseGoTest(text string) (Report, error) {
	run := goRun{tests: map[testID]*goTest{}, builds: map[string][]string{}}
	number, started := 0, false
	for line := range strings.Lines(text) {
		number++
		if !strings.HasPrefix(line, "{") {
			run.builds[""] = append(run.builds[""], line)
			continue
		}
		var e event
		err := json.Unmarshal([]byte(line), &e, jsontext.AllowInvalidUTF8(true))
		isEvent := err == nil && e.Action != ""
		started = started || isEvent || strings.HasPrefix(line, `{"Time"`) || strings.HasPrefix(line, `{"ImportPath"`)
		switch {
		case isEvent:
			run.add(e)
		case !started:
			return Report{}, ErrFormat
		case !strings.HasSuffix(line, "\n"):
			return Report{}, ErrCutOff
		default:
			return Report{}, fmt.Errorf("has no event of go test -json at line %d", number)
		}
	}
	if !started {
		return Report{}, ErrFormat
	}
	return run.report()
}

func (r *goRun) test(id testID) *goTest {
	test := r.tests[id]
	if test == nil {
		test = &goTest{testID: id}
		r.tests[id] = test
		r.inOrder = append(r.inOrder, test)
	}
	return test
}

func (r *goRun) add(e event) {
	if e.ImportPath != "" {
		r.builds[e.ImportPath] = append(r.builds[e.ImportPath], e.Output)
		return
	}
	pkg := r.test(testID{pkg: e.Package})
	test := r.test(testID{e.Package, e.Test})
	switch e.Action {
	case "output":
		test.addOutput(e.Output)
	case "pass", "skip":
		test.result = cmp.Or(test.result, e.Action) // with -count, one failure is enough
	case "fail":
		test.result, test.failedBuild = e.Action, e.FailedBuild
		if test == pkg {
			return
		}
		pkg.lastFailed = test
		if slash := strings.LastIndex(e.Test, "/"); slash >= 0 {
			r.parent(e.Package, e.Test[:slash]).lastFailed = test
		}
	}
}

// parent allows for a slash in a subtest's own name, as in TestF/http://host.
func (r *goRun) parent(pkg, name string) *goTest {
	if test := r.tests[testID{pkg, name}]; test != nil {
		return test
	}
	top, _, _ := strings.Cut(name, "/")
	return r.test(testID{pkg, top})
}

func (t *goTest) addOutput(output string) {
	if progress.MatchString(output) {
		return
	}
	// A subtest's panic is printed after it and its parents have ended, under
	// the name of the outermost.
	if strings.HasPrefix(output, "panic: ") && t.name != "" && t.lastFailed != nil {
		innermost := t.lastFailed
		for innermost.lastFailed != nil {
			innermost = innermost.lastFailed
		}
		if innermost.output.Len() == 0 {
			t.panicked = innermost
		}
	}
	cmp.Or(t.panicked, t).output.WriteString(output)
}

func (r *goRun) report() (Report, error) {
	if len(r.inOrder) == 0 {
		return Report{}, ErrCutOff
	}
	var report Report
	var packages []*goTest
	for _, test := range r.inOrder {
		if test.name == "" {
			packages = append(packages, test)
			continue
		}
		failures := test.failures()
		if len(failures) > 0 {
			r.tests[testID{pkg: test.pkg}].lastFailed = test
		}
		ran := test.result == "pass" || test.result == "fail" || len(failures) > 0
		report.Entries = append(report.Entries, Entry{Class: test.pkg, Name: test.name, Skipped: !ran, Failures: failures})
	}
	for _, pkg := range packages {
		if pkg.result == "" {
			return Report{}, ErrCutOff
		}
		if pkg.result == "fail" && pkg.lastFailed == nil {
			report.addBroken(r.whyBroken(pkg))
		}
	}
	return report, nil
}

// whyBroken explains a package that failed though none of its tests did.
func (r *goRun) whyBroken(pkg *goTest) string {
	lines := slices.DeleteFunc(r.builds[pkg.failedBuild], func(line string) bool {
		return strings.HasPrefix(line, "# ") || strings.HasPrefix(line, "go: downloading")
	})
	r.builds[pkg.failedBuild] = lines
	crash, _, _ := strings.Cut(pkg.output.String(), "\ngoroutine ")
	if strings.Contains(crash, "panic: ") || len(lines) == 0 {
		return cmp.Or(crash, pkg.pkg+" failed")
	}
	return strings.Join(lines[:min(len(lines), maxBroken)], "")
}

var (
	progress = regexp.MustCompile(`^\s*(?:=== [A-Z]+ |--- (?:PASS|FAIL|SKIP): |(?:PASS|FAIL)\n)`)
	logStart = regexp.MustCompile(`^ +([^\s:]+\.go):(\d+): ?`)
	// complaint tells t.Error from t.Log, which the events do not.
	complaint = regexp.MustCompile(`(?i)\b(?:want|expect|unexpected|error|err\b|fail|should|mismatch|wrong|incorrect|not )|!=`)
)

// failures reads a test's output. A test that never ended has failed only if
// it is the one that crashed or ran out of time.
func (t *goTest) failures() []Failure {
	if t.result == "pass" || t.result == "skip" {
		return nil
	}
	logged, crash := cutCrash(withoutTerminalCodes(t.output.String()))
	if t.result == "" && crash == "" {
		return nil
	}
	messages := logMessages(logged)
	failures := slices.DeleteFunc(slices.Clone(messages), func(f Failure) bool { return !complaint.MatchString(f.Message) })
	if crash != "" {
		cause, _, _ := strings.Cut(crash, "\n")
		cause, _, _ = strings.Cut(cause, " [recovered")
		_, frames := splitFrames(crash)
		return append(failures, Failure{Message: cause, Raised: cause, Frames: frames})
	}
	switch {
	case len(failures) > 0 || t.lastFailed != nil:
		return failures
	case len(messages) == 1:
		return messages
	default:
		return []Failure{newFailure(cmp.Or(strings.TrimSpace(logged), "failed"), nil)}
	}
}

func cutCrash(output string) (logged, crash string) {
	for _, start := range []string{"\npanic: ", "\nfatal error: "} {
		if at := strings.Index("\n"+output, start); at >= 0 {
			return output[:at], output[at:]
		}
	}
	return output, ""
}

// logMessages cuts a test's output at each "file.go:12:".
func logMessages(output string) (messages []Failure) {
	var text strings.Builder
	var place []Frame
	flush := func() {
		if place != nil {
			message, frames := splitFrames(text.String())
			messages = append(messages, newFailure(message, append(place, frames...)))
		}
		text.Reset()
	}
	for line := range strings.Lines(output) {
		if m := logStart.FindStringSubmatch(line); m != nil {
			flush()
			number, _ := strconv.Atoi(m[2])
			place, line = []Frame{{m[1], number}}, line[len(m[0]):]
		}
		// Later lines are indented by the testing package, and again by testify.
		line = strings.TrimPrefix(line, "        ")
		line = strings.TrimPrefix(line, "\t            \t")
		if !strings.HasPrefix(line, "\tTest: ") {
			text.WriteString(strings.Replace(line, "\tError:      \t", "Error: ", 1))
		}
	}
	flush()
	return messages
}
