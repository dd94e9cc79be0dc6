package golang

import (
	"strconv"
	"strings"

	"exemplar/internal/suite/ir"
	"exemplar/internal/suite/syntax"
)

func (l *lowerer) expression(n *syntax.Node) *ir.Node {
	if n == nil {
		return nil
	}
	switch n.Kind {
	case "Ident":
		return l.identifier(n)
	case "BasicLit":
		return literal(n)
	case "CompositeLit":
		return l.composite(n, nil)
	case "FuncLit":
		return l.callable(n)
	case "ParenExpr":
		return ir.At(n, ir.Wrap, l.expression(n.Field("X"))).With(ir.Brackets)
	case "StarExpr":
		return ir.At(n, ir.Wrap, l.expression(n.Field("X")))
	case "SelectorExpr":
		return ir.At(n, ir.Member, l.expression(n.Field("X"))).Called(n.Field("Sel").Source())
	case "IndexExpr", "IndexListExpr":
		return ir.At(n, ir.Index, ir.Each(n.Children, l.expression)...)
	case "TypeAssertExpr":
		asserted := ir.At(n, ir.Wrap, l.expression(n.Field("X"))).With(ir.Opaque)
		asserted.Type = l.typeOf(n.Field("Type"))
		return asserted
	case "CallExpr":
		return l.call(n)
	case "UnaryExpr":
		return l.unary(n)
	case "BinaryExpr":
		return ir.At(n, ir.Operator, l.expression(n.Field("X")), l.expression(n.Field("Y"))).Called(n.Field("Op").Source())
	case "SliceExpr":
		return ir.At(n, ir.Operator, ir.Each(n.Children, l.expression)...).Called("[:]")
	case "ArrayType", "MapType", "StructType", "FuncType", "ChanType", "InterfaceType":
		spelled := ir.At(n, ir.Other)
		spelled.Type = l.typeOf(n)
		return spelled
	default:
		return ir.At(n, ir.Other).With(ir.Opaque)
	}
}

// tuple lowers one expression, or several as one.
func (l *lowerer) tuple(nodes []*syntax.Node) *ir.Node {
	switch len(nodes) {
	case 0:
		return nil
	case 1:
		return l.expression(nodes[0])
	}
	kids := ir.Each(nodes, l.expression)
	return &ir.Node{Kind: ir.List, Flags: ir.Frozen, Start: nodes[0].Start, End: max(nodes[0].Start, nodes[len(nodes)-1].End()), Kids: kids}
}

func (l *lowerer) identifier(n *syntax.Node) *ir.Node {
	switch {
	case n.Text == "true":
		return ir.At(n, ir.Scalar)
	case n.Text == "false" || n.Text == "nil":
		return ir.At(n, ir.Scalar).With(ir.Falsy)
	case n.Text == l.receiver && n.Text != "_" && !l.handles[n.Text]:
		return ir.At(n, ir.Self)
	}
	return ir.At(n, ir.Name).Called(n.Text)
}

func literal(n *syntax.Node) *ir.Node {
	text, err := strconv.Unquote(n.Text)
	switch {
	case n.Text == "0":
		return ir.At(n, ir.Scalar).With(ir.Falsy)
	case err != nil || n.Text[0] == '\'':
		return ir.At(n, ir.Scalar)
	case text == "":
		return ir.At(n, ir.String).With(ir.Plain | ir.Falsy)
	}
	return ir.At(n, ir.String).With(ir.Plain).Called(text)
}

func (l *lowerer) unary(n *syntax.Node) *ir.Node {
	operand, operator := n.Field("X"), n.Field("Op").Source()
	switch {
	case operator == "!":
		return ir.At(n, ir.Not, l.expression(operand))
	case operator == "&" && operand.Is("CompositeLit"):
		return ir.At(n, ir.Wrap, l.expression(operand))
	case operator == "&":
		return ir.At(n, ir.Wrap, l.expression(operand)).With(ir.Lends)
	case operator == "<-":
		return ir.At(n, ir.Other, l.expression(operand)).With(ir.Opaque)
	case operand.Is("BasicLit"):
		return ir.At(n, ir.Scalar)
	}
	return ir.At(n, ir.Operator, l.expression(operand)).Called("unary " + operator)
}

// element is the type of a collection's keys or elements, which their literals may leave out.
type element struct {
	written *syntax.Node
	lowered *ir.Node
}

// composite lowers a literal. implied is its type if it spells none.
func (l *lowerer) composite(n *syntax.Node, implied *element) *ir.Node {
	node, written := ir.At(n, ir.List), n.Field("Type")
	if written != nil {
		node.Type = l.typeOf(written)
	} else {
		node.Flags, node.Type, written = ir.Elided, implied.lowered, implied.written
	}
	if written.Is("StarExpr") {
		written = written.Field("X")
	}
	written = l.underlying(written)
	key, held := &element{}, &element{}
	isCollection := written.Is("ArrayType", "MapType")
	if isCollection {
		key.written, held.written = written.Field("Key"), written.Child(-1)
		key.lowered, held.lowered = l.typeOf(key.written), l.typeOf(held.written)
	}
	lower := func(part *syntax.Node, of *element) *ir.Node {
		if part.Is("CompositeLit") {
			return l.composite(part, of)
		}
		return l.expression(part)
	}
	for _, part := range n.Fields("Elts") {
		if !part.Is("KeyValueExpr") {
			node.Kids = append(node.Kids, lower(part, held))
			continue
		}
		node.Kind = ir.Record
		pair, name := ir.At(part, ir.Pair), part.Field("Key")
		if name.Is("Ident") && !isCollection {
			// It is a field's name, unless the type is a map that another file declares.
			pair.Name, pair.Kids = name.Text, append(pair.Kids, ir.At(name, ir.Other))
		} else {
			pair.Kids = append(pair.Kids, lower(name, key))
		}
		if pair.Kid(0).Has(ir.Plain) {
			pair.Name = pair.Kid(0).Name
		}
		// The value may be lined up with those of other fields.
		pair.Texts = []string{"", ": ", ""}
		pair.Kids = append(pair.Kids, lower(part.Field("Value"), held))
		node.Kids = append(node.Kids, pair)
	}
	return node
}

// comparison returns the operator that a well-known function stands for. A Diff
// is empty, and so false, where its operands are equal.
func comparison(function string) string {
	switch function {
	case "reflect.DeepEqual", "cmp.Equal", "bytes.Equal", "slices.Equal", "maps.Equal", "assert.ObjectsAreEqual":
		return "=="
	case "cmp.Diff":
		return "!="
	case "errors.Is":
		return ir.Wraps
	case "strings.Contains":
		return ir.Contains
	}
	return ""
}

func (l *lowerer) call(n *syntax.Node) *ir.Node {
	function, args := n.Field("Fun"), n.Fields("Args")
	if operator := comparison(function.Source()); operator != "" && len(args) == 2 {
		return ir.At(n, ir.Operator, l.operand(args[0]), l.operand(args[1])).Called(operator)
	}
	node := ir.At(n, ir.Call, append([]*ir.Node{l.expression(function)}, ir.Each(args, l.expression)...)...)
	if len(args) == 0 {
		return node
	}
	if last := node.Kid(-1); strings.HasPrefix(l.file.Text[last.End:], "...") {
		node.Kids[len(node.Kids)-1] = &ir.Node{Kind: ir.Spread, Start: last.Start, End: last.End + len("..."), Kids: []*ir.Node{last}}
	}
	if function.Source() != "new" && function.Source() != "make" {
		return node
	}
	made := ir.At(n, ir.Wrap, node)
	made.Type = l.typeOf(args[0])
	return made
}

// operand lowers an argument that is to be written beside ==.
func (l *lowerer) operand(n *syntax.Node) *ir.Node {
	if listed(" == != < <= > >= && || ", n.Field("Op").Source()) {
		return ir.At(n, ir.Wrap, l.expression(n)).With(ir.Brackets).Written("(", ")")
	}
	return l.expression(n)
}

// calleeName returns the last name of what a call calls, or "".
func calleeName(call *syntax.Node) string {
	function := call.Field("Fun")
	if function.Is("Ident") {
		return function.Text
	}
	return function.Field("Sel").Source()
}
