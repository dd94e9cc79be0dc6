package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"exemplar/internal/testcase"
)

// tally sums the scores of targets.
type tally struct {
	targets int
	// recall is the share of a target's tests that gave a case, and precision the
	// share of the tests that gave a case which are its own.
	recall, precision float64
	// rows counts the rows of literal tables, and rowCases those that gave a case of their own.
	rows, rowCases int
	// short counts the cases that were reduced.
	cases, short int
}

func (t *tally) add(other tally) {
	t.targets += other.targets
	t.recall += other.recall
	t.precision += other.precision
	t.rows += other.rows
	t.rowCases += other.rowCases
	t.cases += other.cases
	t.short += other.short
}

func (t *tally) print(out io.Writer, name string) {
	percent := func(part float64, whole int) string { return fmt.Sprintf("%.1f%%", 100*part/float64(max(1, whole))) }
	fmt.Fprintf(out, "%s\t%d\t%s\t%s\t%d\t%s\t%d\t%s\t\n", name, t.targets, percent(t.recall, t.targets), percent(t.precision, t.targets),
		t.rows, percent(float64(t.rowCases), t.rows), t.cases, percent(float64(t.short), t.cases))
}

// judge scores one target, and describes its faults. Doctests are in no list, and
// so count neither way. A target with no case has a precision of 0.
func judge(t target, examples []testcase.Example) (tally, []string) {
	score := tally{targets: 1}
	var faults, strangers []string
	rows := make([]map[[2]int]bool, len(t.Tests))
	for _, e := range examples {
		at := e.Origin
		if at.Kind == testcase.Doctest {
			continue
		}
		score.cases++
		if !e.Whole {
			score.short++
		}
		own := false
		for i, test := range t.Tests {
			if test.Path == at.Path && test.FirstLine <= at.TestLine && at.TestLine <= test.LastLine {
				if rows[i] == nil {
					rows[i] = map[[2]int]bool{}
				}
				rows[i][[2]int{at.Line, at.Row}], own = true, true
			}
		}
		if stranger := fmt.Sprintf("not its own: %s:%d %s", at.Path, at.TestLine, at.Test); !own && !slices.Contains(strangers, stranger) {
			strangers = append(strangers, stranger)
		}
	}
	found := 0
	for i, test := range t.Tests {
		if rows[i] == nil {
			faults = append(faults, fmt.Sprintf("missed: %s:%d %s", test.Path, test.FirstLine, test.Name))
		} else {
			found++
		}
		if test.Rows > 1 {
			score.rows += test.Rows
			score.rowCases += min(len(rows[i]), test.Rows)
		}
		if rows[i] != nil && len(rows[i]) < test.Rows {
			faults = append(faults, fmt.Sprintf("%d of %d rows: %s:%d %s", len(rows[i]), test.Rows, test.Path, test.FirstLine, test.Name))
		}
	}
	score.recall = float64(found) / float64(max(1, len(t.Tests)))
	score.precision = float64(found) / float64(max(1, found+len(strangers)))
	return score, append(faults, strangers...)
}

// unpack returns the folder that holds targets.json, and a function that removes
// whatever was unpacked.
func unpack(ctx context.Context, data string) (folder string, remove func(), err error) {
	if info, err := os.Stat(data); err != nil || info.IsDir() {
		return data, func() {}, err
	}
	temporary, err := os.MkdirTemp("", "recall")
	if err != nil {
		return "", nil, err
	}
	remove = func() { _ = os.RemoveAll(temporary) }
	if output, err := exec.CommandContext(ctx, "tar", "-xzf", data, "-C", temporary).CombinedOutput(); err != nil {
		remove()
		return "", nil, fmt.Errorf("unpack %s: %w: %s", data, err, output)
	}
	if nested, _ := filepath.Glob(filepath.Join(temporary, "*", "targets.json")); len(nested) > 0 {
		return filepath.Dir(nested[0]), remove, nil
	}
	return temporary, remove, nil
}
