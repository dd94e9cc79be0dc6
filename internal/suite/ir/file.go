package ir

import (
	"sort"
	"strings"

	"exemplar/internal/suite/syntax"
)

// File is a lowered source file.
type File struct {
	Text string
	Body []*Node
	// Doctests are the examples in its documentation.
	Doctests []Doctest
	// Damaged holds the tests that are not in Body because of their syntax errors.
	Damaged []*syntax.Node

	comments   []*syntax.Node
	lineStarts []int
	expanded   *expansions
}

// Doctest is a run of examples in documentation that share their variables.
type Doctest struct {
	// Line is the line of the file at which Shown starts.
	Line int
	// Shown is the examples as they are written, less any margin.
	Shown string
	// Source is the same as code that the adapter can lower, line for line. The
	// Tests in it are run or, if it has none, its statements. It sees the names of
	// the file that holds it.
	Source string
	// Of is the definition that the documentation belongs to, if any, and DocLine
	// the line of its Def.Doc at which Shown starts, counting from 0.
	Of      *Node
	DocLine int
	// Fenced is true for a block of code between two fences, which is one test. The
	// examples of any other doctest are read one by one.
	Fenced bool
	// Skip says why it does not run.
	Skip string
}

// NewFile returns the file for a text, its tree and its lowered statements.
func NewFile(text string, tree *syntax.Tree, body []*Node) *File {
	file := &File{Text: text, Body: body, Damaged: tree.Damaged, comments: tree.Comments, lineStarts: []int{0}}
	offset := 0
	for line := range strings.Lines(text) {
		offset += len(line)
		if strings.HasSuffix(line, "\n") {
			file.lineStarts = append(file.lineStarts, offset)
		}
	}
	return file
}

// Line returns the line that holds an offset, counting from 1.
func (f *File) Line(offset int) int { return sort.SearchInts(f.lineStarts, f.written(offset)+1) }

// Indent returns the white space at the start of the line that holds an offset.
func (f *File) Indent(offset int) string {
	start := f.lineStarts[f.Line(offset)-1]
	if f.written(offset) != offset {
		start = strings.LastIndexByte(f.Text[:offset], '\n') + 1
	}
	line := f.Text[start:offset]
	return line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}

// Source returns the text of a node's span.
func (f *File) Source(n *Node) string { return f.Text[n.Start:n.End] }

// Code returns the text between two offsets without its comments.
func (f *File) Code(start, end int) string {
	next := sort.Search(len(f.comments), func(i int) bool { return f.comments[i].Start >= start })
	code := ""
	for _, comment := range f.comments[next:] {
		if comment.End() > end {
			break
		}
		code += f.Text[start:comment.Start] + "\n"
		start = comment.End()
	}
	return code + f.Text[start:end]
}

// CommentsBefore returns the comments that run up to an offset, each on lines of
// its own and with no empty line among them: a definition's doc comment.
func CommentsBefore(text string, tree *syntax.Tree, offset int) []*syntax.Node {
	end := sort.Search(len(tree.Comments), func(i int) bool { return tree.Comments[i].End() > offset })
	first := end
	for ; first > 0; first-- {
		comment := tree.Comments[first-1]
		gap := text[comment.Start+len(strings.TrimRight(comment.Text, "\n")) : offset]
		before := strings.TrimRight(text[:comment.Start], " \t")
		ownLine := before == "" || strings.HasSuffix(before, "\n")
		if !ownLine || strings.TrimSpace(gap) != "" || strings.Count(gap, "\n") > 1 {
			break
		}
		offset = comment.Start
	}
	return tree.Comments[first:end]
}

// At returns a node with the span of a piece of syntax. Kids that are nil are left out.
func At(from *syntax.Node, kind Kind, kids ...*Node) *Node {
	node := &Node{Kind: kind, Kids: kids[:0]}
	if from != nil {
		node.Start, node.End = from.Start, from.End()
	}
	for _, kid := range kids {
		if kid != nil {
			node.Kids = append(node.Kids, kid)
		}
	}
	return node
}

// Called sets the node's Name and returns the node.
func (n *Node) Called(name string) *Node {
	n.Name = name
	return n
}

// With adds flags to the node and returns it.
func (n *Node) With(flags Flags) *Node {
	n.Flags |= flags
	return n
}

// Written sets the node's Texts and returns the node.
func (n *Node) Written(texts ...string) *Node {
	n.Texts = texts
	return n
}

// Holding sets the node's Body and returns the node.
func (n *Node) Holding(body []*Node) *Node {
	n.Body = body
	return n
}

// Each lowers each piece of syntax, and leaves out the results that are nil.
func Each(nodes []*syntax.Node, lower func(*syntax.Node) *Node) []*Node {
	lowered := make([]*Node, 0, len(nodes))
	for _, node := range nodes {
		if result := lower(node); result != nil {
			lowered = append(lowered, result)
		}
	}
	return lowered
}

// Flatten lowers each piece of syntax to any number of nodes, and joins them.
func Flatten(nodes []*syntax.Node, lower func(*syntax.Node) []*Node) []*Node {
	var lowered []*Node
	for _, node := range nodes {
		lowered = append(lowered, lower(node)...)
	}
	return lowered
}
