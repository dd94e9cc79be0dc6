package retry

import (
	"fmt"
	"slices"
	"strings"

	"exemplar/internal/lang"
	"exemplar/internal/suite/report"
	"exemplar/internal/testcase"
)

// Attempt is what a test run's report says of the last attempt.
type Attempt struct {
	// Examples are those given, with Failed and Gave set on the ones that it failed.
	Examples []testcase.Example
	// Notes tell of build errors and of the failures that matched no case, most important first.
	Notes    []string
	Warnings []string
}

// Apply matches a report to the examples of a function, which it leaves as they
// are. A failure marks a case only where it is certainly that case's own. The
// error completes a sentence that starts with "the report".
func Apply(language *lang.Language, function lang.Function, examples []testcase.Example, text string) (Attempt, error) {
	run, err := report.Parse(text)
	if err != nil {
		return Attempt{}, err
	}
	m := newMatcher(language, function, slices.Clone(examples))
	unmatched := m.match(run.Entries)

	attempt := Attempt{Examples: m.examples, Notes: append(buildNotes(run.Broken), failureNotes(unmatched)...)}
	if len(run.Broken) > 0 {
		attempt.Warnings = append(attempt.Warnings, "The report has a build or import error, so some tests did not run.")
	}
	if len(unmatched) > 0 {
		attempt.Warnings = append(attempt.Warnings, unmatchedWarning(unmatched))
	}
	hasFailure := slices.ContainsFunc(run.Entries, func(e report.Entry) bool { return len(e.Failures) > 0 })
	if !hasFailure && len(run.Broken) == 0 {
		attempt.Warnings = append(attempt.Warnings, "The report has no failure, so the prompt is that of a first attempt.")
	}
	return attempt, nil
}

// stray is a failure that matched no case.
type stray struct {
	name string
	report.Failure
}

// maxNotes is more than a prompt should give to failures that it cannot show as cases.
const maxNotes = 20

// buildNotes gives each error once, though every file that imports the code reports it in its own words.
func buildNotes(broken []string) (notes []string) {
	const maxLines = 12
	seen := map[string]bool{}
	for _, message := range broken {
		kind := particulars.ReplaceAllString(head(message), "_")
		if seen[kind] {
			continue
		}
		seen[kind] = true
		lines := slices.DeleteFunc(strings.Split(message, "\n"), func(line string) bool { return strings.TrimSpace(line) == "" })
		if len(lines) > maxLines {
			lines = slices.Concat(lines[:maxLines/2], []string{"…"}, lines[len(lines)-maxLines/2:])
		}
		for i, line := range lines {
			lines[i] = oneLine(cut(strings.TrimRight(line, " "), 2*maxShown))
		}
		notes = append(notes, "The attempt did not build or import:\n"+strings.Join(lines, "\n"))
	}
	return notes
}

// failureNotes gives each message once, with the tests that it is of, and one of each kind before any second.
func failureNotes(strays []stray) []string {
	var firsts, others []string
	names, kinds := map[string][]string{}, map[string]bool{}
	for _, s := range strays {
		account := accountOf(s.Failure)
		kind := particulars.ReplaceAllString(account, "_")
		switch {
		case !kinds[kind]:
			firsts = append(firsts, account)
		case names[account] == nil:
			others = append(others, account)
		}
		kinds[kind], names[account] = true, append(names[account], s.name)
	}
	notes := slices.Concat(firsts, others)
	notes = notes[:min(len(notes), maxNotes)]
	for i, account := range notes {
		notes[i] = listOfNames(names[account]) + " " + account
	}
	return notes
}

func listOfNames(names []string) string {
	const most = 3
	names = slices.Compact(names)
	shown := make([]string, min(len(names), most))
	for i := range shown {
		shown[i] = oneLine(cut(names[i], maxShown/2))
	}
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(shown, ", "), len(names)-most)
	}
	return strings.Join(shown, ", ")
}

func unmatchedWarning(strays []stray) string {
	names := make([]string, len(strays))
	for i, s := range strays {
		names[i] = s.name
	}
	if len(strays) == 1 {
		return fmt.Sprintf("A failure in the report matched no test case, so only its name and message can be shown: %s.", listOfNames(names))
	}
	return fmt.Sprintf("%d failures in the report matched no test case, so only their names and messages can be shown: %s.", len(strays), listOfNames(names))
}

// accountOf tells of a failure in the runner's words, where no case can say what was expected.
func accountOf(f report.Failure) string {
	isBrief := len(f.Message) <= maxShown && !strings.Contains(f.Message, "\n")
	switch {
	case f.Raised != "":
		return "raised " + oneLine(cut(f.Raised, maxShown))
	case isBrief:
	case f.ExpectedFirst:
		return failedPrefix + "expected " + Full().shorten(f.Compared[0], f.Compared[1]) + ", got " + Full().shorten(f.Compared[1], f.Compared[0])
	case f.Compared != nil && len(f.Message) > maxShown/2:
		return failedPrefix + Full().shorten(f.Compared[0], f.Compared[1]) + " != " + Full().shorten(f.Compared[1], f.Compared[0])
	}
	message, _, _ := strings.Cut(f.Message, "\n  \n") // pytest's diff repeats its first line
	message, _, _ = strings.Cut(message, "\n- ")      // and so does unittest's
	message = strings.Join(strings.Fields(head(message)), " ")
	for _, noise := range []string{"AssertionError: ", "ComparisonFailure: ", "Error: ", "Failed: ", "panic: "} {
		if at := strings.Index(message, noise); at >= 0 && !strings.Contains(message[:at], " ") {
			message = message[at+len(noise):]
		}
	}
	return failedPrefix + oneLine(cut(message, maxShown))
}
