package syntax

import (
	"errors"
	"go/ast"
	"go/parser"
	"go/scanner"
	"go/token"
	"reflect"
	"slices"
	"sort"
	"strings"
)

// parseGo copies a go/ast tree. A node's Kind is its type's name, and its Role
// is the name of the field that holds it: CallExpr has a Fun and several Args.
// An Op or Tok field becomes a child of kind Token.
func parseGo(text string) (*Tree, error) {
	const mode = parser.ParseComments | parser.SkipObjectResolution | parser.AllErrors
	file, err := parser.ParseFile(token.NewFileSet(), "", text, mode)
	prefix := ""
	if file.Name.Name == "" {
		// A pasted test has no package clause.
		prefix = "package p;"
		file, err = parser.ParseFile(token.NewFileSet(), "", prefix+text, mode)
	}
	c := goCopier{text: text, base: int(file.FileStart) + len(prefix)}
	var faults scanner.ErrorList
	errors.As(err, &faults)
	for _, fault := range faults {
		if strings.Contains(fault.Msg, "exceeded max") {
			return nil, ErrTooDeep
		}
		c.faults = append(c.faults, fault.Pos.Offset-len(prefix))
	}
	slices.Sort(c.faults)

	tree := &Tree{Root: &Node{Kind: "File", Text: text, Broken: err != nil}}
	if prefix == "" {
		tree.Root.Children = append(tree.Root.Children, c.copy(file.Name, "Name", 1))
	}
	for _, declaration := range file.Decls {
		tree.Root.Children = append(tree.Root.Children, c.copy(declaration, "Decls", 1))
	}
	for _, group := range file.Comments {
		for _, comment := range group.List {
			tree.Comments = append(tree.Comments, c.leaf("Comment", "", comment.Pos(), comment.End()))
		}
	}
	if c.tooDeep {
		return nil, ErrTooDeep
	}
	return tree, nil
}

type goCopier struct {
	text string
	// base is the token.Pos of the text's first byte.
	base int
	// faults are the offsets of syntax errors, in order.
	faults  []int
	tooDeep bool
}

func (c *goCopier) leaf(kind, role string, from, to token.Pos) *Node {
	start := min(max(int(from)-c.base, 0), len(c.text))
	end := min(max(int(to)-c.base, start), len(c.text))
	next := sort.SearchInts(c.faults, start)
	broken := next < len(c.faults) && c.faults[next] <= end
	return &Node{Kind: kind, Role: role, Text: c.text[start:end], Start: start, Broken: broken}
}

func (c *goCopier) copy(from ast.Node, role string, depth int) *Node {
	// End recurses down the tree, so the depth is checked first.
	if c.tooDeep = c.tooDeep || depth > MaxDepth; c.tooDeep {
		return &Node{}
	}
	fields := reflect.ValueOf(from).Elem()
	var children []*Node
	add := func(role string, value reflect.Value) {
		child, ok := value.Interface().(ast.Node)
		if _, comment := child.(*ast.CommentGroup); ok && !comment && !value.IsNil() {
			children = append(children, c.copy(child, role, depth+1))
		}
	}
	for i := range fields.NumField() {
		field := fields.Field(i)
		switch field.Kind() {
		case reflect.Pointer, reflect.Interface:
			if !field.IsNil() {
				add(fields.Type().Field(i).Name, field)
			}
		case reflect.Slice:
			name := fields.Type().Field(i).Name
			for j := range field.Len() {
				add(name, field.Index(j))
			}
		default:
			// The token's position is the field before it.
			if symbol, ok := reflect.TypeAssert[token.Token](field); ok && symbol != token.ILLEGAL && !symbol.IsLiteral() {
				at := token.Pos(fields.Field(i - 1).Int())
				children = append(children, c.leaf("Token", fields.Type().Field(i).Name, at, at+token.Pos(len(symbol.String()))))
			}
		}
	}
	if c.tooDeep {
		return &Node{}
	}
	kind := fields.Type().Name()
	if strings.HasPrefix(kind, "Bad") {
		kind = ErrorKind
	}
	node := c.leaf(kind, role, from.Pos(), from.End())
	node.Children = children
	return node
}
