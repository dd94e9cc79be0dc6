// Package suitetest lets the tests of an adapter be source snippets and the cases
// that they must give.
package suitetest

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"exemplar/internal/lang"
	"exemplar/internal/suite"
)

// Files parts a text into files, each under a line such as "-- src/shop.py --".
// They are read as a project's are: by their names.
func Files(archive string) []suite.File {
	var files []suite.File
	for line := range strings.Lines(archive) {
		name, opens := strings.CutPrefix(strings.TrimSpace(line), "-- ")
		if name, closes := strings.CutSuffix(name, " --"); opens && closes {
			files = append(files, suite.File{Path: name})
		} else if len(files) > 0 {
			files[len(files)-1].Text += line
		}
	}
	return files
}

// Read reads a function's cases from an archive whose first file is its source.
func Read(t testing.TB, function, archive string) suite.Result {
	t.Helper()
	result, err := read(t, function, archive)
	require.NoError(t, err)
	return result
}

// Survives asserts that reading an archive, whatever it holds, brings on no fault of Exemplar's own.
func Survives(t testing.TB, function, archive string) {
	t.Helper()
	result, err := read(t, function, archive)
	assert.NotContains(t, fmt.Sprint(err, result.Warnings, result.Skipped), "Exemplar failed")
}

func read(t testing.TB, function, archive string) (suite.Result, error) {
	t.Helper()
	files := Files(archive)
	return suite.NewReader(0).Read(t.Context(), "", files, suite.Query{Source: files[0].Path, Function: function})
}

// Shown returns each case as a prompt shows it, and then each skipped test as
// "skip LINE: REASON". A whole case starts with "whole: ". A piece of set-up starts
// with "setup: ", and comes once, before the first case that needs it.
func Shown(result suite.Result) []string {
	shown := []string{}
	printed := map[string]bool{}
	for _, e := range result.Examples {
		for _, piece := range e.Setup {
			if !printed[piece] {
				printed[piece] = true
				shown = append(shown, "setup: "+piece)
			}
		}
		claim := lang.Claim{Input: e.Input, Output: e.Output, Raises: e.Raises, Message: e.Message, Condition: e.Text}
		text := lang.Find(result.Language).Write(claim)
		if e.Whole {
			text = "whole: " + text
		}
		shown = append(shown, text)
	}
	for _, skip := range result.Skipped {
		shown = append(shown, fmt.Sprintf("skip %d: %s", skip.Line, skip.Reason))
	}
	return shown
}

// Check asserts that an archive gives what Shown must return. A wanted entry that
// ends in "…" need only be the start of what is shown.
func Check(t testing.TB, function, archive string, want ...string) {
	t.Helper()
	shown := Shown(Read(t, function, archive))
	for i := range min(len(want), len(shown)) {
		if start, open := strings.CutSuffix(want[i], "…"); open && strings.HasPrefix(shown[i], start) {
			shown[i] = want[i]
		}
	}
	assert.Equal(t, append([]string{}, want...), shown)
}
