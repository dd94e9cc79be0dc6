// Package apijson translates between the JSON of POST /rank and the ranking
// engine's types, for the server and the command line alike.
package apijson

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"exemplar/api"
	"exemplar/internal/rank"
)

// The default limits of a request.
const (
	MaxBody = 16 << 20 // bytes
	MaxPool = 10_000   // examples
)

// maxLabels caps the covers and the set-up of a whole pool, each of which costs far more
// memory than its bytes.
const maxLabels = 1_000_000

// TooLargeError reports input past a size limit.
type TooLargeError struct{ Field, Reason string }

func (e *TooLargeError) Error() string { return e.Field + ": " + e.Reason }

// Decoded is a request, and where its pool lay in the body.
type Decoded struct {
	api.RankRequest
	// PoolStart and PoolEnd bound the examples array, in bytes.
	PoolStart, PoolEnd int
}

// Decode reads a request of at most maxPool examples in one pass. Its errors are
// *rank.InvalidError and *TooLargeError.
func Decode(body []byte, maxPool int) (Decoded, error) {
	var v struct {
		api.RankRequest
		Examples pool `json:"examples"`
	}
	v.Examples.limit, v.Examples.expected = maxPool, bytes.Count(body, []byte("},"))+1
	if err := Unmarshal(body, &v); err != nil {
		return Decoded{}, err
	}
	if v.Examples.end == 0 && v.Files == nil {
		return Decoded{}, invalid("examples", "is required unless there are files; send [] for a prompt with none")
	}
	v.RankRequest.Examples = v.Examples.cases
	return Decoded{RankRequest: v.RankRequest, PoolStart: v.Examples.start, PoolEnd: v.Examples.end}, nil
}

// pool decodes the examples, and gives up at the first one past the limit.
type pool struct {
	limit int
	// expected is a guess at their number.
	expected   int
	cases      []api.Example
	start, end int
}

func (p *pool) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	if dec.PeekKind() != '[' {
		return json.UnmarshalDecode(dec, &p.cases) // words the error, or reads null as absent
	}
	if _, err := dec.ReadToken(); err != nil {
		return err
	}
	p.start = int(dec.InputOffset()) - 1
	for labels := 0; dec.PeekKind() != ']'; {
		if len(p.cases) == p.limit {
			return &TooLargeError{"examples", fmt.Sprintf("holds more than %d examples; send fewer", p.limit)}
		}
		if len(p.cases) == cap(p.cases) { // append alone would grow by a quarter, and copy them five times over
			p.cases = slices.Grow(p.cases, min(max(len(p.cases), p.expected), p.limit-len(p.cases)))
		}
		p.cases = append(p.cases, api.Example{})
		last := &p.cases[len(p.cases)-1]
		if err := last.UnmarshalJSONFrom(dec); err != nil {
			return err
		}
		if labels += len(last.Covers) + len(last.Setup); labels > maxLabels {
			return &TooLargeError{"examples", fmt.Sprintf("their covers and setup hold more than %d items in all; send fewer", maxLabels)}
		}
	}
	_, err := dec.ReadToken()
	p.end = int(dec.InputOffset())
	return err
}

// strict also holds any other document's list of examples to MaxPool, since
// three bytes of JSON can ask for a whole example's memory.
var strict = json.JoinOptions(json.RejectUnknownMembers(true), json.WithUnmarshalers(
	json.UnmarshalFromFunc(func(dec *jsontext.Decoder, cases *[]api.Example) error {
		if dec.PeekKind() != '[' {
			return errors.ErrUnsupported
		}
		p := pool{limit: MaxPool}
		err := p.UnmarshalJSONFrom(dec)
		*cases = p.cases
		return err
	})))

// Unmarshal decodes a request body strictly. An unknown or repeated field, a
// wrong type or invalid UTF-8 is a *rank.InvalidError that names the place.
func Unmarshal(body []byte, v any) error {
	err := json.Unmarshal(body, v, strict)
	if err == nil {
		return nil
	}
	if e, ok := errors.AsType[*TooLargeError](err); ok {
		return e
	}
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return invalid("body", "the JSON is empty or cut short")
	}
	if e, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return invalid(path(e.JSONPointer), "is not valid JSON at byte %d: %v", e.ByteOffset, e.Err)
	}
	e, ok := errors.AsType[*json.SemanticError](err)
	switch {
	case !ok:
		return invalid("body", "%v", err)
	case errors.Is(err, json.ErrUnknownName):
		return invalid(path(e.JSONPointer), "is not a known field; see /openapi.yaml")
	case errors.Is(err, api.ErrNoContent):
		return invalid(path(e.JSONPointer), "%v", api.ErrNoContent)
	case errors.Is(err, strconv.ErrRange):
		return invalid(path(e.JSONPointer), "is out of range")
	}
	return invalid(path(e.JSONPointer), "must be %s", expectation(e))
}

func expectation(e *json.SemanticError) string {
	switch kind := e.GoType.Kind(); {
	case e.JSONPointer.Parent() == "/examples", e.JSONPointer == "/template":
		return "a string or an object"
	case e.JSONPointer.LastToken() == "failed":
		return "true, false or a string"
	case e.JSONPointer == "/retry_of":
		return "the run_id of an earlier reply"
	case kind == reflect.String:
		return "a string"
	case kind == reflect.Bool:
		return "true or false"
	case kind == reflect.Int, kind == reflect.Int64:
		return "a whole number"
	case kind == reflect.Slice:
		return "an array"
	}
	return "an object"
}

// path spells a JSON pointer as errors name fields: examples[3].args.
func path(pointer jsontext.Pointer) string {
	const longest = 200 // a pointer into a deep or long value can be as long as the body
	var b strings.Builder
	for token := range pointer.Tokens() {
		if b.Len() > longest {
			break
		}
		if _, err := strconv.Atoi(token); err == nil {
			fmt.Fprintf(&b, "[%s]", token)
		} else {
			fmt.Fprintf(&b, ".%.*s", longest, token)
		}
	}
	return cmp.Or(strings.TrimPrefix(b.String(), "."), "body")
}

func invalid(field, format string, args ...any) error {
	return &rank.InvalidError{Field: field, Reason: fmt.Sprintf(format, args...)}
}
