// Package syntax parses source files into one node type, with tree-sitter for
// Python, JavaScript, TypeScript, Rust and Java, and with go/parser for Go.
//
// A tree is copied into Go memory and the C one is freed at once, so nodes need
// no closing, and are safe to share between goroutines.
package syntax

import (
	"iter"
	"sort"
	"strings"
)

// ErrorKind is the kind of a node that holds text which could not be parsed.
const ErrorKind = "ERROR"

// Tree is a parsed text.
type Tree struct {
	Root *Node
	// Comments are in source order. They are not among any node's children.
	Comments []*Node
	// Damaged holds the tests that were left out of the tree for their syntax errors.
	Damaged []*Node
}

// Node is a piece of syntax. The methods of a nil Node return zero values, so
// that a path of fields can be followed without a check at each step.
type Node struct {
	// Kind is the grammar's name for the node, or the name of its go/ast type.
	Kind string
	// Role is the name of the field that holds the node in its parent, if any.
	Role string
	// Text is the node's source.
	Text string
	// Children are the named nodes, and the tokens that have a role, such as an
	// operator. Keywords and punctuation are found in Text.
	Children []*Node
	// Start is the offset of Text in the parsed source, in bytes.
	Start int
	// Broken is set on a node that has a syntax error in it, at any depth.
	Broken bool
}

// End is the offset just past the node.
func (n *Node) End() int { return n.Start + len(n.Text) }

// Is reports whether the node is of one of the kinds.
func (n *Node) Is(kinds ...string) bool {
	for _, kind := range kinds {
		if n != nil && n.Kind == kind {
			return true
		}
	}
	return false
}

// Source returns Text.
func (n *Node) Source() string {
	if n == nil {
		return ""
	}
	return n.Text
}

// All returns Children.
func (n *Node) All() []*Node {
	if n == nil {
		return nil
	}
	return n.Children
}

// Child returns the child at an index, or nil. A negative index counts from the end.
func (n *Node) Child(index int) *Node {
	children := n.All()
	if index < 0 {
		index += len(children)
	}
	if index < 0 || index >= len(children) {
		return nil
	}
	return children[index]
}

// childAt returns the child that holds an offset, or nil.
func (n *Node) childAt(offset int) *Node {
	child := n.Child(sort.Search(len(n.Children), func(i int) bool { return n.Children[i].End() > offset }))
	if child == nil || child.Start > offset {
		return nil
	}
	return child
}

// Field returns the first child with a role, or nil.
func (n *Node) Field(role string) *Node {
	for _, child := range n.All() {
		if child.Role == role {
			return child
		}
	}
	return nil
}

// Fields returns the children with a role.
func (n *Node) Fields(role string) []*Node {
	var found []*Node
	for _, child := range n.All() {
		if child.Role == role {
			found = append(found, child)
		}
	}
	return found
}

// First returns the first child of one of the kinds, or nil.
func (n *Node) First(kinds ...string) *Node {
	for _, child := range n.All() {
		if child.Is(kinds...) {
			return child
		}
	}
	return nil
}

// Walk yields the node and all below it, parents first.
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
	for _, child := range n.Children {
		if !child.walk(yield) {
			return false
		}
	}
	return true
}

// String returns the tree as an S-expression, for tests and for learning a grammar.
func (n *Node) String() string {
	if n == nil {
		return "()"
	}
	parts := []string{n.Kind}
	if len(n.Children) == 0 {
		parts = append(parts, "`"+n.Text+"`")
	}
	for _, child := range n.Children {
		parts = append(parts, strings.TrimPrefix(child.Role+":", ":")+child.String())
	}
	return "(" + strings.Join(parts, " ") + ")"
}

// Shift moves the tree by an offset. It places a part of a file that was parsed
// on its own, such as a macro's arguments, back in that file.
func (n *Node) Shift(offset int) {
	for node := range n.Walk() {
		node.Start += offset
	}
}
