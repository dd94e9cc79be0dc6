// Package suite reads the test cases of one function out of files: test suites
// in six languages, doctests and tables. It never runs what it reads, and opens
// nothing: a path is only a name.
//
// An adapter for each language lowers a file to package ir, and package walk reads
// the cases from that.
package suite

import (
	"context"
	"fmt"
	"strings"

	"exemplar/internal/suite/syntax"
	"exemplar/internal/suite/walk"
	"exemplar/internal/testcase"
)

// File is one file of a project.
type File struct {
	// Path has forward slashes. Origins and skips name the file by it.
	Path string
	// Text is the content, as project.Text decodes it.
	Text string
	// Read, if set, gives the content instead. It is called at most once, from any
	// goroutine, and only if the file may matter. Its error completes a sentence
	// that starts with the path.
	Read func() (string, error)
	// Named is true if the user gave this very file. It is then read for cases
	// whatever its name, and may be a table.
	Named bool
	// Context is true for a file that may be imported or give fixtures, but whose own
	// tests are not wanted.
	Context bool
}

// Query says whose cases are wanted. With no Function and no Signature, every test
// is a case.
type Query struct {
	// Source is the path of the file that defines the function, or is to.
	Source string
	// Function is name or Type.method.
	Function  string
	Signature string
	Language  string
}

// Result is what the files say of the function.
type Result struct {
	Language string
	// Function is name or Type.method, and Type is that type, if any.
	Function, Type string
	// Signature is the query's, or else the definition's, with the line that opens
	// its type. It is empty for a function that does not exist yet.
	Signature string
	// Description is the doc comment, less the doctests that became cases.
	Description string
	Examples    []testcase.Example
	Skipped     []Skip
	Warnings    []string
}

// Skip is a test that names the function and gave no case, or a file that could
// not be read. Its Reason completes a sentence about it.
type Skip = walk.Skip

// FunctionError reports a function that is not in the files, or is there twice.
type FunctionError struct {
	Function   string
	Ambiguous  bool
	Candidates []string
}

// maxCandidates bounds the candidates that a message lists.
const maxCandidates = 20

func (e *FunctionError) Error() string {
	if len(e.Candidates) == 0 {
		return fmt.Sprintf("no function is named %s, and no test calls one", e.Function)
	}
	choices := strings.Join(e.Candidates[:min(len(e.Candidates), maxCandidates)], ", ")
	if more := len(e.Candidates) - maxCandidates; more > 0 {
		choices += fmt.Sprintf(" and %d more", more)
	}
	if e.Ambiguous {
		return fmt.Sprintf("several functions are named %s; choose one of %s", e.Function, choices)
	}
	return fmt.Sprintf("no function is named %s, and no test calls one; the candidates are %s", e.Function, choices)
}

// FileError reports a file that the cases cannot be read without.
type FileError struct {
	Path string
	Err  error
}

func (e *FileError) Error() string { return e.Path + ": " + e.Err.Error() }

func (e *FileError) Unwrap() error { return e.Err }

// QueryError reports a field of a Query that cannot be used.
type QueryError struct {
	// Field is its name in a request, and Reason completes a sentence about it.
	Field, Reason string
}

func (e *QueryError) Error() string { return e.Field + " " + e.Reason }

// MaxFileBytes is the size of the largest source file that is read.
const MaxFileBytes = syntax.MaxBytes

// Reader reads suites. It is safe for concurrent use.
type Reader struct {
	parser *syntax.Parser
	cache  *cache
}

// NewReader returns a Reader that keeps up to cacheBytes of what it has read, by
// tenant and content. With 0 it keeps nothing.
func NewReader(cacheBytes int64) *Reader {
	return &Reader{parser: syntax.NewParser(), cache: newCache(cacheBytes)}
}

// Read returns the function's cases. Its errors are the context's, *FunctionError,
// *FileError and *QueryError. The result may be shared, so its slices must not be
// changed in place.
func (r *Reader) Read(ctx context.Context, tenant string, files []File, query Query) (Result, error) {
	key, cacheable := r.cache.resultKey(tenant, files, query)
	if result, found := cached[Result](r.cache, key); cacheable && found {
		return result, nil
	}
	reading, err := r.open(ctx, tenant, files, query)
	if err != nil {
		return Result{}, err
	}
	result, err := reading.read(ctx)
	if ctx.Err() != nil {
		return Result{}, ctx.Err()
	}
	if err == nil && cacheable && !reading.files.timedOut.Load() {
		r.cache.put(key, result, resultBytes(files, &result))
	}
	return result, err
}
