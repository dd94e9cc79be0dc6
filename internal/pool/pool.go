// Package pool reads test cases out of the files that people keep them in. It
// never runs what it reads.
package pool

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"exemplar/api"
	"exemplar/internal/apijson"
	"exemplar/internal/lang"
)

// Target is the function whose cases are wanted. Without a name every case is
// kept, and without parameters a table's columns are taken in order.
type Target struct {
	lang.Function
	// Language is Python when empty.
	Language string
}

// File is what one file holds for the target.
type File struct {
	Cases   []Case
	Skipped []Skip
	// Ignored names the columns or fields that were not used.
	Ignored []string
}

// Case is an example and the line that it comes from.
type Case struct {
	api.Case
	Line int
}

// Skip is something that looked like a case and was left out.
type Skip struct {
	Line int
	// Reason completes a sentence about it: "does not call f".
	Reason string
}

// Read returns the target's cases in the file, whose extension gives its format.
func Read(ctx context.Context, path string, target Target) (File, error) {
	data, err := Load(path)
	if err != nil {
		return File{}, err
	}
	file, err := parse(ctx, strings.ToLower(filepath.Ext(path)), data, target)
	if err != nil {
		return File{}, fmt.Errorf("%s: %w", path, err)
	}
	return file, nil
}

var (
	hasDoctest = regexp.MustCompile(`(?m)^[ \t]*>>> `)
	lineEnds   = strings.NewReplacer("\r\n", "\n", "\r", "\n")
)

func parse(ctx context.Context, extension string, data []byte, target Target) (File, error) {
	switch extension {
	case ".py":
		source, err := runPython(ctx, "tests", data, target)
		return source.File, err
	case ".js", ".mjs", ".ts", ".go", ".java", ".rs", ".xlsx", ".xls", ".ods", ".yaml", ".yml", ".toml", ".ipynb":
		return File{}, fmt.Errorf("%s files cannot be read; save the cases as CSV, JSON or one a line in a .txt file", extension)
	}
	if !utf8.Valid(data) || bytes.IndexByte(data, 0) >= 0 {
		return File{}, errors.New("it is not UTF-8 text; save it as UTF-8")
	}
	switch text := lineEnds.Replace(string(data)); {
	case extension == ".json" || extension == ".jsonl" || extension == ".ndjson":
		return readJSON(text, target)
	case extension == ".csv" || extension == ".tsv":
		return readTable(text, target)
	case hasDoctest.MatchString(text):
		source, err := runPython(ctx, "doctest", []byte(text), target)
		return source.File, err
	default:
		return readLines(text, target), nil
	}
}

// Load returns a file's bytes, or standard input's for "-". A byte-order mark
// is honoured and dropped.
func Load(path string) ([]byte, error) {
	in := os.Stdin
	if path != "-" {
		var err error
		if in, err = os.Open(path); err != nil {
			return nil, err
		}
		defer in.Close()
	}
	data, err := io.ReadAll(io.LimitReader(transform.NewReader(in, unicode.BOMOverride(transform.Nop)), apijson.MaxBody+1))
	if err == nil && len(data) > apijson.MaxBody {
		return nil, fmt.Errorf("%s: it is larger than %d MiB", path, apijson.MaxBody>>20)
	}
	return data, err
}

func readLines(text string, target Target) File {
	var file File
	number := 0
	for line := range strings.Lines(text) {
		number++
		line = strings.TrimSpace(line)
		if line != "" && !strings.HasPrefix(line, "#") && !strings.HasPrefix(line, "//") {
			file.add(number, api.Case{Text: line}, target)
		}
	}
	return file
}

// add keeps a case, unless its source is about another function.
func (f *File) add(line int, c api.Case, target Target) {
	if c.Args == nil && target.Name != "" && !calls(c.Text+c.Input, target.Name) {
		f.skip(line, "does not call "+target.Name)
		return
	}
	f.Cases = append(f.Cases, Case{c, line})
}

func (f *File) skip(line int, reason string) { f.Skipped = append(f.Skipped, Skip{line, reason}) }

var callee = regexp.MustCompile(`([\pL_$][\pL\pN_$]*)(?:::<[^(]*>)?\s*\(`)

func calls(source, name string) bool {
	for _, m := range callee.FindAllStringSubmatch(source, -1) {
		if m[1] == name {
			return true
		}
	}
	return false
}
