// Package lang is the one place that knows the programming languages: their
// tokens, literals, assertion forms, doctests, signatures, types and escapes.
// It reads fragments quickly and leniently, and never evaluates anything.
package lang

import (
	"path"
	"slices"
	"strings"
)

// The languages, by the names that requests use.
const (
	Python     = "python"
	JavaScript = "javascript"
	TypeScript = "typescript"
	Go         = "go"
	Java       = "java"
	Rust       = "rust"
)

// Language describes one programming language. Each is declared in a file of its own.
type Language struct {
	Name, Title string
	Extensions  []string
	// LineComment opens a comment that ends with its line.
	LineComment string
	// Doc is how a function's documentation is written.
	Doc DocStyle
	// Raises joins a call to the error that it must end in.
	Raises string
	// AnyError names an error of which nothing more is known.
	AnyError string
	// True, False and Null are the language's words for JSON's three.
	True, False, Null string
	// ErrorsAreValues is set where one call gives both a result and an error.
	ErrorsAreValues bool

	lexicon
	grammar
	// control spells a character as a string literal would.
	control func(rune) string
	// assertion reads a call to a test framework; see ReadAssertion.
	assertion func(statement Code, function string) (Claim, bool)
	// signature reads the head of a function, and sampleSignature is one for error messages.
	signature       func(l *Language, text string) (Signature, bool)
	sampleSignature string
	// parameterType and resultType read a type's source.
	parameterType, resultType func(l *Language, src string) valueType
	// untyped is set where types are annotations, which a call is free to break.
	untyped bool
	// infinity and nan spell the numbers that have no digits.
	infinity, nan string
}

// DocStyle is the form of a function's documentation.
type DocStyle struct {
	// Inside is set where it is the first thing in the body, and not a comment above the head.
	Inside bool
	// Open and Close surround it, and Margin starts each of its lines.
	Open, Margin, Close string
	// Escape makes any text safe within it.
	Escape func(string) string
}

var languages = []*Language{python(), script(JavaScript), script(TypeScript), golang(), java(), rust()}

// Names lists every language's name.
func Names() []string {
	names := make([]string, len(languages))
	for i, l := range languages {
		names[i] = l.Name
	}
	return names
}

// Find returns the language of that name, or nil.
func Find(name string) *Language {
	return find(func(l *Language) bool { return l.Name == name })
}

// ForPath returns the language that a file's extension implies, or nil.
func ForPath(name string) *Language {
	extension := strings.ToLower(path.Ext(name))
	return find(func(l *Language) bool { return slices.Contains(l.Extensions, extension) })
}

func find(matches func(*Language) bool) *Language {
	if i := slices.IndexFunc(languages, matches); i >= 0 {
		return languages[i]
	}
	return nil
}
