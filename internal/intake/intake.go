// Package intake turns what a caller gives, a request with its files and its test
// report, into a request to rank. HTTP, the command line and MCP all go through it.
package intake

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"exemplar/api"
	"exemplar/internal/apijson"
	"exemplar/internal/lang"
	"exemplar/internal/prompt"
	"exemplar/internal/rank"
	"exemplar/internal/retry"
	"exemplar/internal/suite"
	"exemplar/internal/suite/project"
	"exemplar/internal/suite/report"
)

const (
	// maxFiles bounds the files of one request.
	maxFiles = 20_000
	// maxCaseBytes bounds the cases that files give, since each repeats its set-up.
	maxCaseBytes = 32 << 20
)

// Reader reads requests. It is safe for concurrent use.
type Reader struct {
	suites  *suite.Reader
	maxPool int
}

// NewReader returns a Reader that allows maxPool cases in a request.
func NewReader(suites *suite.Reader, maxPool int) *Reader { return &Reader{suites, maxPool} }

// Input is a request as it arrived.
type Input struct {
	api.RankRequest
	Tenant  string
	Arrived time.Time
}

// Request is a request whose cases have all been read.
type Request struct {
	rank.Request
	// CaseBytes is the size of the cases that files gave.
	CaseBytes int

	given    api.RankRequest
	skipped  []api.Skip
	warnings []string
}

// Read reads a request. Its own errors are *rank.InvalidError and *apijson.TooLargeError.
func (r *Reader) Read(ctx context.Context, in Input) (*Request, error) {
	return r.read(ctx, in, nil)
}

// read takes files from a disk besides those of the request.
func (r *Reader) read(ctx context.Context, in Input, onDisk []suite.File) (*Request, error) {
	files, err := Files(in.Files)
	if err != nil {
		return nil, err
	}
	if onDisk != nil {
		apijson.MarkFromFiles(&in.RankRequest)
	}
	out := &Request{given: in.RankRequest}
	if out.Request, err = apijson.Request(in.RankRequest, in.Arrived); err != nil {
		return nil, err
	}
	out.Tenant = in.Tenant
	if files = append(files, onDisk...); len(files) > 0 || in.Source != "" {
		if err := r.addCases(ctx, out, files); err != nil {
			return nil, err
		}
	}
	namedTwice := in.Function != "" && in.Signature != ""
	if !namedTwice && in.Report == nil {
		return out, nil
	}
	builder, err := prompt.New(out.Spec)
	if err != nil {
		return nil, rank.AsInvalid(err)
	}
	if namedTwice {
		err = out.checkFunction(builder.Function())
	}
	if err == nil && in.Report != nil {
		err = out.applyReport(builder, *in.Report)
	}
	return out, err
}

// Files returns a request's files as the suite reader takes them. Its errors are those of Read.
func Files(given []api.File) ([]suite.File, error) {
	if len(given) > maxFiles {
		return nil, &apijson.TooLargeError{Field: "files", Reason: fmt.Sprintf("holds more than %d files; send those that name the function", maxFiles)}
	}
	files := make([]suite.File, len(given))
	for i, f := range given {
		if strings.TrimSpace(f.Path) == "" {
			return nil, &rank.InvalidError{Field: fmt.Sprintf("files[%d].path", i), Reason: "is empty; its extension says how to read the file"}
		}
		text, err := project.Text([]byte(f.Content))
		files[i] = suite.File{Path: f.Path, Text: text, Named: true}
		if err != nil {
			files[i].Read = func() (string, error) { return "", err }
		}
	}
	return files, nil
}

func (r *Reader) addCases(ctx context.Context, req *Request, files []suite.File) error {
	given := req.given
	query := suite.Query{Source: given.Source, Function: given.Function, Signature: given.Signature, Language: given.Language}
	found, err := r.suites.Read(ctx, req.Tenant, files, query)
	if err != nil {
		return Invalid(err)
	}
	req.Language, req.Signature = found.Language, found.Signature
	req.Function = cmp.Or(req.Function, found.Function)
	if strings.TrimSpace(req.Description) == "" {
		req.Description = found.Description
	}
	req.Examples = append(req.Examples, found.Examples...)
	req.warnings = slices.Clone(found.Warnings)
	for _, skip := range found.Skipped {
		req.skipped = append(req.skipped, api.Skip{Path: skip.Path, Line: skip.Line, Reason: skip.Reason})
	}
	for _, e := range found.Examples {
		req.CaseBytes += e.Size() + len(e.Origin.Path)
	}
	switch {
	case len(req.Examples) > r.maxPool:
		return &apijson.TooLargeError{Field: "files", Reason: fmt.Sprintf("there are %d cases, and the most is %d; give fewer files", len(req.Examples), r.maxPool)}
	case req.CaseBytes > maxCaseBytes:
		return &apijson.TooLargeError{Field: "files", Reason: fmt.Sprintf("their cases take more than %d MiB, each with its set-up; give fewer files", maxCaseBytes>>20)}
	case len(req.Examples) == 0:
		req.warnings = append(req.warnings, "The files hold no test of the function, so the prompt has no examples.")
	}
	return nil
}

// Invalid returns an error of the suite reader as a *rank.InvalidError, and any other as it is.
func Invalid(err error) error {
	if e, ok := errors.AsType[*suite.QueryError](err); ok {
		return &rank.InvalidError{Field: e.Field, Reason: e.Reason}
	}
	if e, ok := errors.AsType[*suite.FileError](err); ok {
		return &rank.InvalidError{Field: e.Path, Reason: e.Err.Error()}
	}
	if _, ok := errors.AsType[*suite.FunctionError](err); ok {
		return &rank.InvalidError{Field: "function", Reason: err.Error()}
	}
	return err
}

// checkFunction refuses a function and a signature that name two things, where no file says that they are one.
func (r *Request) checkFunction(declared lang.Function) error {
	name := lang.LastName(r.given.Function)
	if declared.Name != name && r.given.Source == "" {
		return &rank.InvalidError{Field: "function", Reason: fmt.Sprintf("is %s, but the signature is that of %s", name, declared.Name)}
	}
	return nil
}

func (r *Request) applyReport(builder *prompt.Builder, text string) error {
	attempt, err := retry.Apply(builder.Language(), builder.Function(), r.Examples, text)
	if errors.Is(err, report.ErrTooLarge) {
		return &apijson.TooLargeError{Field: "report", Reason: err.Error()}
	}
	if err != nil {
		return &rank.InvalidError{Field: "report", Reason: err.Error()}
	}
	r.Examples, r.Notes = attempt.Examples, attempt.Notes
	r.warnings = append(r.warnings, attempt.Warnings...)
	return nil
}

// Reply returns the reply for the request's result, which took total, with no run id.
func (r *Request) Reply(result *rank.Result, total time.Duration) api.RankResponse {
	reply := apijson.Response(result, total)
	reply.Skipped = append(reply.Skipped, r.skipped...)
	reply.Warnings = append(slices.Clone(r.warnings), reply.Warnings...)
	return reply
}

// IsAsSent reports whether the request had neither files nor a report, so that its own body can be stored.
func (r *Request) IsAsSent() bool { return r.given.Files == nil && r.given.Report == nil }

// Stored returns the body of a request that gives the same cases with no files and
// no report, and where its examples lie in it.
func (r *Request) Stored() (body []byte, poolStart, poolEnd int, err error) {
	rest := r.given
	rest.Files, rest.Source, rest.Report, rest.Examples = nil, "", nil, nil
	rest.Description, rest.Signature, rest.Language, rest.Function = r.Description, r.Signature, r.Language, r.Function
	apijson.MarkFromFiles(&rest)
	examples := make([]api.Example, len(r.Examples))
	for i, e := range r.Examples {
		examples[i] = apijson.Example(e)
	}
	head, headErr := json.Marshal(rest)
	pool, poolErr := json.Marshal(examples)
	if err := errors.Join(headErr, poolErr); err != nil {
		return nil, 0, 0, fmt.Errorf("encode the cases that were read: %w", err)
	}
	body = head[:len(head)-1]
	if len(body) > 1 {
		body = append(body, ',')
	}
	body = append(body, `"examples":`...)
	return append(append(body, pool...), '}'), len(body), len(body) + len(pool), nil
}
