package ir

import (
	"context"

	"exemplar/internal/suite/syntax"
)

// Adapter is what the walker needs of a language. It holds no state.
type Adapter interface {
	// Dialect returns the facts of the language that need no file.
	Dialect() *Dialect
	// Role says what a file is for, from its path alone.
	Role(path string) Role
	// Lower parses a file. A syntax error is no failure: it marks what it is in as
	// Broken. A path with an extension that is not the language's is of a pasted
	// test, which may lack what surrounds it, or is Snippet.
	Lower(ctx context.Context, parser *syntax.Parser, path, text string) (*File, error)
	// Locate returns the files of a module, as an Import in the file from spells
	// it, or none if they are not in the project. Where member is not empty, the
	// files that cannot define that name may be left out.
	Locate(project Project, from, module, member string) []string
}

// Snippet is the path that a Doctest's Source is lowered with.
const Snippet = "snippet"

// Role is what a file is for.
type Role uint8

// The roles.
const (
	// Foreign is a file in another language.
	Foreign Role = iota
	// Source is the project's own code. It is read for tests only if it has one of
	// the Dialect's InlineMarks.
	Source
	// Support is test code that holds no tests to run, such as conftest.py.
	Support
	// Tests is a test file.
	Tests
)

// Project is the set of files that is being read. Paths are clean and have
// slashes, and the top folder is ".".
type Project interface {
	// Has reports whether there is a file at a path.
	Has(path string) bool
	// Named returns the paths of the files with a base name, in order.
	Named(base string) []string
	// Folder returns the paths of the files directly in a folder, in order.
	Folder(path string) []string
	// Text returns a file's content, or "" if it is not there or cannot be read.
	Text(path string) string
}

// Dialect holds the facts of a language that the walker acts on.
type Dialect struct {
	// Language is its name in package lang.
	Language string
	// InlineMarks are texts that show that a Source file may hold tests or doctests.
	InlineMarks []string
	// Separator joins a module's name to that of a module inside it. It is empty
	// where modules do not nest.
	Separator string
	// NestsModules is true where a file may hold modules, and a path may start from self,
	// from super, or from a module that nothing imports. Only an Import that Declares a
	// module is then given to Locate as it stands.
	NestsModules bool
	// Wildcard is text that every import of all of a module's names has, such as
	// "import *". It is empty where a module does not pass on what it imports.
	Wildcard string
	// Exports names the list with which a module limits what such an import takes.
	Exports string
	// Fixtures is the module whose Fixtures and SetUps every test file sees. Locate
	// returns its files nearest first.
	Fixtures string
	// RoundsDoctests, if set, reports whether a project has its doctests' fractions compared inexactly.
	RoundsDoctests func(Project) bool
	// Unsteady names functions that draw on chance or the clock. The doctests of a
	// function that calls one are seldom run, and show one result of many.
	Unsteady []string
	// Manifest names the file, if any, with which Locate finds every module of a project.
	Manifest string
	// Standard reports whether a module, or a name that needs no import, belongs to
	// the language. Nothing of it is taken for the function that is asked for.
	Standard func(name string) bool

	// FunctionScoped is true where a block has no variables of its own.
	FunctionScoped bool
	// ImplicitSelf is true where a bare name may be a member of the enclosing class.
	// A method and a variable may then share a name.
	ImplicitSelf bool

	// Implicit gives the methods that syntax calls without naming them. A key is an
	// Operator's Name, the same after "right " for its right operand, "[]", "[]=",
	// "()", "for", the name of a function that calls the method on its arguments, or
	// after "." that of a method that calls it on its receiver.
	Implicit map[string][]string
	// GetMember names the function that reads a member by its name as a string.
	GetMember string
	// Pure names functions and methods that change neither receiver nor arguments.
	Pure []string
	// Harmless gives the paths of calls that may be left out of a test, such as
	// print, and the names of the runner's own fixtures that change nothing.
	Harmless []string
	// Same names functions whose result has the type of their first argument, and
	// methods whose result has the type of their receiver: sorted, clone, unwrap.
	Same []string
	// Element names functions and methods that return an element of a collection.
	Element []string

	// Absent, if set, is the value of a field, an element or an argument that is not given.
	Absent string

	// ErrorType is the type of an error that is the last of a call's several results.
	// It is empty where a call has only one.
	ErrorType string
	// Zero returns the value of a field that a literal leaves out, or nil, and Convert
	// gives a constant a type. Both take a type as its Texts spell it, and are nil
	// where every value has a type of its own.
	Zero    func(spelling string) *Node
	Convert func(spelling, constant string) string

	// Overloads is set where the types of arguments choose among methods of one name.
	Overloads Overloads

	// Elision stands in a table for its rows, when those are shown one at a time.
	Elision string
	// Keyword joins an argument's name to its value. It is empty where there are none.
	Keyword string
	// Bind is the format of a statement that gives a name its value in one row.
	Bind string
	// CallRow, if set, writes one row of a Test's Tables as a call of that test.
	CallRow func(test string, names, values []string) string
}

// Overloads holds a language's rules for static types, which are spelled as in the
// Texts of a Type. The empty string is a type that is not known.
type Overloads interface {
	// Of returns the type of a literal.
	Of(literal string) string
	// Fit says how well an argument of one type suits a parameter of another.
	Fit(argument, parameter string) Fit
	// Convert returns a literal as a variable of a type holds it, if that is certain.
	Convert(literal, declared string) (converted string, ok bool)
	// Widens reports whether a value of one type changes when a variable of another takes it.
	Widens(from, declared string) bool
}

// Fit is how well an argument suits a parameter.
type Fit int

// The degrees of Fit, from worst to best.
const (
	Unfit Fit = iota
	Possible
	Near
	Exact
)
