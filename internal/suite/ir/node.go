// Package ir is the language-neutral form of a source file. An adapter lowers a
// syntax tree to it, and the walker reads nothing else.
//
// It keeps what the walker needs and no more: names, calls, literals, control
// flow and definitions, each with its place in the text. A lowered file does not
// depend on the function that is asked for, and is never changed, so it is cached.
package ir

import "iter"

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
