package ir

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
