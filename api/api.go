// Package api holds Exemplar's OpenAPI document, and the types, router and Go
// client that are generated from it.
package api

import (
	"context"
	_ "embed"
	"errors"
	"net/http"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

//go:generate oapi-codegen -config codegen.yaml openapi.yaml

// Spec is the OpenAPI document, as YAML.
//
//go:embed openapi.yaml
var Spec string

// IdempotencyKey makes a call of Rank safe to repeat.
func IdempotencyKey(key string) RequestEditorFn {
	return func(_ context.Context, req *http.Request) error {
		req.Header.Set("Idempotency-Key", key)
		return nil
	}
}

// UnmarshalJSONFrom reads an object, or a string as the case's Text.
func (c *Case) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	if dec.PeekKind() == '"' {
		return json.UnmarshalDecode(dec, &c.Text)
	}
	type fields Case
	return json.UnmarshalDecode(dec, (*fields)(c))
}

// UnmarshalJSON is UnmarshalJSONFrom for encoding/json.
func (c *Case) UnmarshalJSON(data []byte) error { return json.Unmarshal(data, c) }

// ErrNoContent is the cause of the error for a File that lacks its content.
var ErrNoContent = errors.New("has no content; send the file's text")

// UnmarshalJSONFrom refuses a file with no content, which would be read as an empty one.
func (f *File) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	var fields struct {
		Path    string  `json:"path"`
		Content *string `json:"content"`
	}
	if err := json.UnmarshalDecode(dec, &fields); err != nil {
		return err
	}
	if fields.Content == nil {
		return ErrNoContent
	}
	*f = File{Path: fields.Path, Content: *fields.Content}
	return nil
}

// Template is a built-in template's Name, or else the caller's own text around
// the examples.
type Template struct {
	Name   string
	Custom *CustomTemplate
}

// CustomTemplate is text that goes before and after the examples, as written.
type CustomTemplate struct {
	Before string `json:"before"`
	After  string `json:"after"`
}

// MarshalJSON writes an object for a custom template, and otherwise the name.
func (t Template) MarshalJSON() ([]byte, error) {
	if t.Custom != nil {
		return json.Marshal(t.Custom)
	}
	return json.Marshal(t.Name)
}

// UnmarshalJSONFrom reads a name or an object.
func (t *Template) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	if dec.PeekKind() == '{' {
		return json.UnmarshalDecode(dec, &t.Custom)
	}
	return json.UnmarshalDecode(dec, &t.Name)
}

// UnmarshalJSON is UnmarshalJSONFrom for encoding/json.
func (t *Template) UnmarshalJSON(data []byte) error { return json.Unmarshal(data, t) }

// Outcome says that the last attempt failed a case. The zero value says that it did not.
type Outcome struct {
	Failed bool
	// Gave is what the attempt gave, and empty where that is not known.
	Gave string
}

// MarshalJSON writes what the attempt gave, or else whether it failed.
func (f Outcome) MarshalJSON() ([]byte, error) {
	if f.Gave != "" {
		return json.Marshal(f.Gave)
	}
	return json.Marshal(f.Failed)
}

// UnmarshalJSONFrom reads a boolean or a string.
func (f *Outcome) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	if dec.PeekKind() == '"' {
		f.Failed = true
		return json.UnmarshalDecode(dec, &f.Gave)
	}
	return json.UnmarshalDecode(dec, &f.Failed)
}

// UnmarshalJSON is UnmarshalJSONFrom for encoding/json.
func (f *Outcome) UnmarshalJSON(data []byte) error { return json.Unmarshal(data, f) }
