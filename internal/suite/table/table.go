// Package table reads test cases out of data: CSV, TSV, JSON, JSON Lines,
// Markdown tables, and text with one case a line.
//
// Data has no source to fall back on, so the signature is the judge. Where one
// reading of a row fits its parameters and types, that is the case. Where none
// or several do, the error names the line, the cause and what to add.
package table

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"exemplar/internal/lang"
	"exemplar/internal/testcase"
)

const (
	// maxRows leaves room in one file for the cases of other functions.
	maxRows = 100_000
	// maxCells bounds memory, of which an empty cell takes a hundred times its byte.
	maxCells = 1_000_000
)

var errTooMany = fmt.Errorf("it has more than %d rows or cases, or %d cells", maxRows, maxCells)

// tooLong is why a row is skipped that no prompt could show.
var tooLong = fmt.Sprintf("is longer than the %d KiB that a case may have", testcase.MaxBytes>>10)

// File is what one file holds for a function.
type File struct {
	Examples []testcase.Example
	Skipped  []Skip
	// Ignored names the columns or fields that were not used.
	Ignored []string
}

// Skip is something that looked like a case and was left out.
type Skip struct {
	Line int
	// Reason completes a sentence about it: "does not call f".
	Reason string
}

// Reads reports whether a file's extension is that of a format which Read knows.
func Reads(name string) bool {
	return slices.Contains([]string{".csv", ".tsv", ".json", ".jsonl", ".ndjson", ".md", ".markdown", ".rst", ".txt", ""}, extension(name))
}

func extension(name string) string { return strings.ToLower(path.Ext(name)) }

// Read returns a function's cases in a file, given its text as project.Text
// decodes it. With no function name every case is kept. With no parameters,
// any arguments fit. Doctests are left to the caller.
func Read(name, text string, language *lang.Language, function lang.Function) (File, error) {
	r := reader{target: newTarget(language, function), path: name}
	var err error
	switch extension(name) {
	case ".json", ".jsonl", ".ndjson":
		err = r.readJSON(text)
	case ".csv", ".tsv":
		err = r.readDelimited(text)
	case ".xlsx", ".xls", ".ods", ".yaml", ".yml", ".toml", ".ipynb":
		err = fmt.Errorf("%s files cannot be read; save the cases as CSV, JSON or one a line in a .txt file", extension(name))
	default:
		err = r.readText(text)
	}
	if err != nil {
		return File{}, err
	}
	slices.SortStableFunc(r.Examples, func(a, b testcase.Example) int { return a.Origin.Line - b.Origin.Line })
	slices.SortStableFunc(r.Skipped, func(a, b Skip) int { return a.Line - b.Line })
	return r.File, nil
}

// reader gathers the cases of one file.
type reader struct {
	File
	*target
	path string
}

func (r *reader) add(line int, kind testcase.OriginKind, example testcase.Example) {
	example.Origin = testcase.Origin{Path: r.path, Line: line, EndLine: line, Kind: kind}
	r.Examples = append(r.Examples, example)
}

func (r *reader) skip(line int, reason string) { r.Skipped = append(r.Skipped, Skip{line, reason}) }

// skipped is the error of a row that gives no case, in a file whose other rows may.
type skipped string

func (s skipped) Error() string { return string(s) }

func atLine(line int, err error) error { return fmt.Errorf("line %d: %w", line, err) }
