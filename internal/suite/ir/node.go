// Package ir is the language-neutral form of a source file. An adapter lowers a
// syntax tree to it, and the walker reads nothing else.
//
// It keeps what the walker needs and no more: names, calls, literals, control
// flow and definitions, each with its place in the text. A lowered file does not
// depend on the function that is asked for, and is never changed, so it is cached.
package ir

import "iter"

// Kind says what a node is, and what its Kids mean.
type Kind uint8

// Expressions. Kids are in source order and do not overlap.
const (
	// Other is any expression with no kind of its own, such as a < b.
	Other Kind = iota
	// Name is an identifier.
	Name
	// Self is this, self, cls or Self, or a Go method's receiver.
	Self
	// Member is Kids[0].Name, Kids[0]::Name and the like.
	Member
	// Index is Kids[0][Kids[1]].
	Index
	// Call calls Kids[0] with the other Kids. A macro is a Call too.
	Call
	// Scalar is a number, a character, a boolean, a null or a regular expression.
	Scalar
	// String is a string literal. With the flag Plain, Name is its value.
	String
	// Template is a string with holes. Kids are the holes' expressions, and
	// Texts the value of the text around them, if each hole is only put in as it is.
	Template
	// List is a list, tuple, array or slice of Kids, or a struct of Type whose
	// fields are given by position.
	List
	// Record is a map, object or struct, of Type if that is named. Kids are Pairs.
	Record
	// Pair is an entry of a Record, or an argument given by name. Its value is its
	// last Kid. A key that is an expression comes before that; Name is a key that
	// is an identifier or a plain string.
	Pair
	// Spread is *Kids[0] or ...Kids[0]. With the flag Named it is **Kids[0].
	Spread
	// Row is a row of a table with a wrapper, such as pytest.param(...). Kids are
	// its values, Name is its id, and Def.Skip, if any, says why it does not run.
	Row
	// Operator applies the operator Name to its one or two Kids.
	Operator
	// Not is the logical negation of Kids[0].
	Not
	// Choice is a conditional expression: condition, then, else. With the flag
	// Infix they are in Python's order: then, condition, else.
	Choice
	// Wrap has the value of Kids[0], or is of Type if that is set: brackets, await,
	// &x, *x, x!, x? or a cast. Its Name, if any, is a key of Dialect.Implicit.
	Wrap
	// Sequence is a table that is computed from its Kids. Name is one of Entries,
	// Keys, Values, Zip, Product or Range.
	Sequence
	// Comprehension builds a collection. Body holds a Loop for each of its
	// clauses, with no Body of their own; they bind the names that Kids use.
	Comprehension
	// Func is a function: a definition if it is a statement and has a Name, else a
	// lambda. It has a Def, and its result is of Type. A lambda whose body is one
	// expression has that as its only Kid; any other function has a Body.
	Func
)

// Statements. An expression in a Body is a statement too.
const (
	// Assign binds the pattern Kids[0], of Type if that is written, to Kids[1], if
	// there is one. A pattern is a Name, a Member, an Index, a List of patterns, or
	// a Record of Pairs whose values are patterns. A field of a class is an Assign.
	Assign Kind = iota + Func + 1
	// Assert is a statement that checks something. Its Kids are its expressions.
	// Its text, with their values put in, goes to package lang to be reduced.
	Assert
	// Block runs its Body once, in a scope of its own.
	Block
	// If runs Body if Kids[0] is true, and else the Block Kids[1], if there is one.
	If
	// Loop runs Body with the pattern Kids[0] bound to each element of Kids[1].
	Loop
	// Control is any other control flow, such as while, try, switch or with. Its
	// Kids are evaluated, and its Body may run any number of times.
	Control
	// Return leaves a function, with Kids[0] if there is one.
	Return
	// Continue ends a round of a Loop.
	Continue
	// Break is break, goto or any other jump.
	Break
	// Skip is a statement that skips the test, such as t.Skip().
	Skip
	// Fail fails the test, as t.Error does, with a message made of its Kids. An If
	// that would lead to one asserts its condition to be otherwise.
	Fail
	// Import binds Name to Def.Member of Def.Module, or to the module itself if
	// Member is empty. With the Name "*" it binds all that the module or the
	// member holds. With no Name it is an expression, such as require("m").
	Import
	// Class is a class, struct, enum, trait, interface or named type. Body holds its
	// members, and it has a Def.
	Class
	// Module is a module inside a file, such as Rust's mod tests { ... }.
	Module
	// Group is a describe block. It has a Def.
	Group
	// Test is a test, with a Def and a Body. Inside another it is a subtest.
	Test
)

// The names of a Sequence.
const (
	// Entries pairs each element with its index, or each value with its key.
	Entries = "entries"
	Keys    = "keys"
	Values  = "values"
	Zip     = "zip"
	Product = "product"
	// Range counts up to its one Kid, or from its first Kid to before its second.
	Range = "range"
)

// The names of the Operators that stand for a library's functions.
const (
	// Wraps is true if the error Kids[0] is Kids[1], or was made from it.
	Wraps = "wraps"
	// Contains is true if the string Kids[0] has Kids[1] in it.
	Contains = "contains"
)

// Flags qualify a node.
type Flags uint64

// The flags, each with the kinds that it applies to.
const (
	// Plain marks a String whose Name is its value.
	Plain Flags = 1 << iota
	// Falsy marks a Scalar or a String that a condition takes as false.
	Falsy
	// Frozen marks a List that cannot change, such as a tuple.
	Frozen
	// Loose marks a List pattern that gives a row which is no list to its first name.
	Loose
	// Named marks a Spread of arguments by name.
	Named
	// Infix marks a Choice whose condition is in the middle.
	Infix
	// Brackets marks a Wrap that is only brackets.
	Brackets
	// Constructs marks a Call that makes an instance of what it calls: new.
	Constructs
	// Declares marks an Assign that makes a new variable in the current scope.
	Declares
	// Updates marks an Assign such as x += 1.
	Updates
	// Static marks a Func whose Self is its class.
	Static
	// Property marks a Func that runs when it is read.
	Property
	// Constructor marks the Func that runs when its class is called.
	Constructor
	// Fixture marks a Func whose result is given to parameters of its name.
	Fixture
	// SetUp marks a Func that runs before each test in its scope. It needs no Name.
	SetUp
	// Runs marks a Class whose tests are run. Those of any other Class, such as a
	// mixin, run in the classes that inherit them.
	Runs
	// TestCode marks a Module of a source file that holds only tests and their helpers.
	TestCode
	// Reports marks a Group that a runner reports as a test, with its Tests as subtests.
	Reports
	// Altered marks a Test, Class or Group that runs under something which may
	// change results, such as a patch or a frozen clock. Its tests are kept whole.
	Altered
	// Handle marks a parameter that is the runner's own, such as t *testing.T.
	Handle
	// Broken marks a statement with a syntax error in it.
	Broken
	// Documents marks a Test that is part of the documentation, as a Go example is.
	Documents
	// Fresh marks a field of a test class that is made anew for each test.
	Fresh
	// Postfix marks a Wrap that binds as tightly as a call does, such as x?.
	Postfix
	// Extends marks a Func that is a method of types which are declared elsewhere.
	Extends
	// ReadsOnly marks a Func that changes neither its receiver nor its arguments.
	ReadsOnly
	// MayDeclare marks a Call among tests, of a helper that may declare more.
	MayDeclare
	// Whole marks an Import of a module that gives its default export, if it has one.
	Whole
	// Subordinate marks a Func that is followed, with any Tests in it, only where it is called.
	Subordinate
	// Varies marks an Assign outside any test whose value some test changes.
	Varies
	// Opaque marks an expression that no short case may hold.
	Opaque
	// Lends marks a Wrap that takes an address, through which its Kid may be changed.
	Lends
	// Elided marks a List or a Record that leaves its Type out. That type's Texts spell it.
	Elided
	// Hidden marks a definition that is never shown as set-up.
	Hidden
)

// Node is an expression, a statement or a definition.
type Node struct {
	Kind  Kind
	Flags Flags
	Name  string
	// Start and End are byte offsets in the file's text. A definition's span takes
	// in its decorators, annotations and attributes, and a statement's its semicolon.
	Start, End int
	Kids       []*Node
	Body       []*Node
	// Type is a Name or a Member for a named type, Self, a Class for a struct that
	// has no name, a List of one type for a collection, or a Frozen List of types
	// for a tuple or several results. Pointers, options, results and promises are
	// lowered to what they hold, and a type that says nothing to nil.
	Type *Node
	// Texts, if set, is how the node is written, in place of its span: Texts[0],
	// Kids[0], Texts[1] and so on. It has one more element than Kids, which may then
	// be in any order.
	Texts []string
	Def   *Def
}

// Def is what only definitions, tests and imports have.
type Def struct {
	// Line is the offset of the word that declares it, after any decorators.
	Line int
	// Params are Assigns: a pattern, a default if there is one, and a Type. The
	// receiver is left out. A pattern that takes the remaining arguments is a Spread.
	Params []*Node
	// Owner names the type of a method that is declared outside that type.
	Owner string
	// Bases are the types that a Class extends, implements or embeds.
	Bases []*Node
	// Signature is a Func's header as package lang reads it, and Doc its comment
	// without the comment marks.
	Signature, Doc string

	// Title is the expression that names a Test or a Group, if Name does not.
	Title *Node
	// Tables are Loops with no Body: parametrize, each, @CsvSource. The Test, Group
	// or Class runs for each combination of their rows. A Loop's span is what is cut
	// from the text when one row is shown as a call.
	Tables []*Node
	// Uses are expressions that its text needs and that are not run with it, such
	// as decorators. What they name is shown as set-up.
	Uses []*Node
	// Skip says why a Test, Group, Class or Row does not run: "is marked as skipped".
	Skip string

	// Module and Member are what an Import binds, and Statement is an import of
	// that one name, for a prompt. With no Statement nothing is shown.
	Module, Member, Statement string
}

// Has reports whether the node has any of the flags.
func (n *Node) Has(flags Flags) bool { return n != nil && n.Flags&flags != 0 }

// Is reports whether the node is of a kind.
func (n *Node) Is(kind Kind) bool { return n != nil && n.Kind == kind }

// Kid returns the Kid at an index, or nil. A negative index counts from the end.
func (n *Node) Kid(index int) *Node {
	if n == nil {
		return nil
	}
	if index < 0 {
		index += len(n.Kids)
	}
	if index < 0 || index >= len(n.Kids) {
		return nil
	}
	return n.Kids[index]
}

// Root returns the node that a chain of members, indexes and calls starts from.
func (n *Node) Root() *Node {
	for (n.Is(Member) || n.Is(Index) || n.Is(Call) || n.Is(Wrap)) && len(n.Kids) > 0 {
		n = n.Kids[0]
	}
	return n
}

// Path returns a.b.c for a chain of names, or for a call of one, and else "".
// Self is spelled "self".
func (n *Node) Path() string {
	if n.Is(Call) {
		n = n.Kid(0)
	}
	switch {
	case n.Is(Name):
		return n.Name
	case n.Is(Self):
		return "self"
	case n.Is(Member) && !n.Kid(0).Is(Call):
		if object := n.Kid(0).Path(); object != "" {
			return object + "." + n.Name
		}
	}
	return ""
}

// LastName returns the name that a Name, a Member or a call of one ends in.
func (n *Node) LastName() string {
	if n.Is(Call) {
		n = n.Kid(0)
	}
	if n.Is(Name) || n.Is(Member) {
		return n.Name
	}
	return ""
}

// Walk yields the node, its Kids and its Body, at every depth, parents first.
func (n *Node) Walk() iter.Seq[*Node] {
	return func(yield func(*Node) bool) { n.walk(yield) }
}

func (n *Node) walk(yield func(*Node) bool) bool {
	if n == nil {
		return true
	}
	if !yield(n) {
		return false
	}
	for _, nodes := range [][]*Node{n.Kids, n.Body} {
		for _, node := range nodes {
			if !node.walk(yield) {
				return false
			}
		}
	}
	return true
}
