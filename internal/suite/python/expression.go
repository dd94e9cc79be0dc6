package python

import (
	"regexp"
	"slices"
	"strings"

	"exemplar/internal/suite/ir"
	"exemplar/internal/suite/syntax"
)

// lowerer lowers one file.
type lowerer struct {
	// named holds what names stand for, where that may be a mark.
	named map[string]*ir.Node
	file  *ir.File
	// receiver is the name of the first parameter of the method at hand, if any.
	receiver string
	// inFixture is true where a yield hands over a fixture's value.
	inFixture bool
}

func (l *lowerer) expressions(nodes []*syntax.Node) []*ir.Node { return ir.Each(nodes, l.expression) }

// expression lowers an expression or a pattern. It returns nil for a token.
func (l *lowerer) expression(n *syntax.Node) *ir.Node {
	if n == nil || n.Role == "operator" || n.Role == "operators" {
		return nil
	}
	switch n.Kind {
	case "identifier":
		if n.Text == l.receiver {
			return ir.At(n, ir.Self)
		}
		return ir.At(n, ir.Name).Called(n.Text)
	case "attribute":
		return ir.At(n, ir.Member, l.expression(n.Field("object"))).Called(n.Field("attribute").Source())
	case "subscript":
		return ir.At(n, ir.Index, l.expressions(n.Children)...)
	case "call":
		return l.call(n)
	case "integer", "float", "true", "false", "none", "ellipsis":
		return scalar(n)
	case "string", "concatenated_string":
		return l.text(n)
	case "list", "list_pattern":
		return ir.At(n, ir.List, l.expressions(n.Children)...)
	case "tuple", "tuple_pattern", "expression_list", "pattern_list":
		return l.tuple(n)
	case "set":
		return ir.At(n, ir.List, l.expressions(n.Children)...).With(ir.Unordered)
	case "dictionary":
		return ir.At(n, ir.Record, l.expressions(n.Children)...)
	case "pair":
		pair := ir.At(n, ir.Pair, l.expressions(n.Children)...)
		if pair.Kid(0).Has(ir.Plain) {
			pair.Name = pair.Kid(0).Name
		}
		return pair
	case "keyword_argument":
		return ir.At(n, ir.Pair, l.expression(n.Field("value"))).Called(n.Field("name").Source())
	case "list_splat", "list_splat_pattern":
		return ir.At(n, ir.Spread, l.expression(n.Child(0)))
	case "dictionary_splat", "dictionary_splat_pattern":
		return ir.At(n, ir.Spread, l.expression(n.Child(0))).With(ir.Named)
	case "parenthesized_expression":
		return ir.At(n, ir.Wrap, l.expression(n.Child(0))).With(ir.Brackets)
	case "await", "as_pattern_target":
		return ir.At(n, ir.Wrap, l.expression(n.Child(0)))
	default:
		return l.operation(n)
	}
}

func (l *lowerer) operation(n *syntax.Node) *ir.Node {
	switch n.Kind {
	case "not_operator":
		return ir.At(n, ir.Not, l.expression(n.Field("argument")))
	case "unary_operator":
		if n.Field("argument").Is("integer", "float") {
			return scalar(n)
		}
		return ir.At(n, ir.Operator, l.expression(n.Field("argument"))).Called("unary " + n.Field("operator").Source())
	case "binary_operator", "comparison_operator":
		if len(n.Children) == 3 {
			return ir.At(n, ir.Operator, l.expressions(n.Children)...).Called(n.Children[1].Kind)
		}
	case "conditional_expression":
		return ir.At(n, ir.Choice, l.expressions(n.Children)...).With(ir.Infix)
	case "named_expression":
		return ir.At(n, ir.Assign, l.expressions(n.Children)...).With(ir.Declares)
	case "lambda":
		lambda := ir.At(n, ir.Func, l.expression(n.Field("body")))
		lambda.Def = &ir.Def{Params: l.parameters(n.Field("parameters").All())}
		return lambda
	case "list_comprehension", "set_comprehension", "dictionary_comprehension", "generator_expression":
		return l.comprehension(n)
	}
	return ir.At(n, ir.Other, l.expressions(n.Children)...)
}

func scalar(n *syntax.Node) *ir.Node {
	node := ir.At(n, ir.Scalar)
	if n.Is("false", "none") || !n.Is("ellipsis") && strings.Trim(n.Text, "+-0._xXoObBjJ") == "" {
		node.Flags = ir.Falsy
	}
	return node
}

// tuple gives a bare tuple the brackets that it needs anywhere else.
func (l *lowerer) tuple(n *syntax.Node) *ir.Node {
	tuple := ir.At(n, ir.List, l.expressions(n.Children)...).With(ir.Frozen)
	if n.Is("expression_list") && len(tuple.Kids) > 0 {
		tuple.Texts = slices.Concat([]string{"("}, slices.Repeat([]string{", "}, len(tuple.Kids)-1), []string{")"})
		if len(tuple.Kids) == 1 {
			tuple.Texts[1] = ",)"
		}
	}
	return tuple
}

// text lowers a string, several side by side, or an f-string.
func (l *lowerer) text(n *syntax.Node) *ir.Node {
	parts := []*syntax.Node{n}
	if n.Is("concatenated_string") {
		parts = n.Children
	}
	node := ir.At(n, ir.String)
	texts, plain := []string{""}, true
	var written []string
	for _, part := range parts {
		written = append(written, part.Text)
		prefix := strings.ToLower(part.Child(0).Source())
		plain = plain && !strings.ContainsAny(prefix, "bt")
		for _, piece := range part.Children {
			switch piece.Kind {
			case "string_content":
				plain = plain && len(piece.Children) == 0
				texts[len(texts)-1] += piece.Text
			case "interpolation":
				plain = plain && len(piece.Children) == 1 && !strings.HasSuffix(strings.TrimRight(piece.Text, " }"), "=")
				node.Kind, texts = ir.Template, append(texts, "")
				for inner := range piece.Walk() {
					if inner.Role == "expression" {
						node.Kids = append(node.Kids, l.expression(inner))
					}
				}
			}
		}
	}
	switch {
	case node.Is(ir.Template) && plain:
		node.Texts = texts
	case node.Is(ir.Template):
	case plain:
		node.Name, node.Flags = texts[0], ir.Plain
	}
	if node.Is(ir.String) && texts[0] == "" {
		node.Flags |= ir.Falsy
	}
	if node.Is(ir.String) && len(parts) > 1 {
		node.Texts = []string{strings.Join(written, " ")}
	}
	return node
}

func (l *lowerer) comprehension(n *syntax.Node) *ir.Node {
	node := ir.At(n, ir.Comprehension)
	for _, part := range n.Children {
		switch part.Kind {
		case "for_in_clause":
			source := l.expression(part.Field("right"))
			if pattern := l.expression(part.Field("left")); pattern != nil && source != nil {
				node.Kids = append(node.Kids, source)
				node.Body = append(node.Body, ir.At(part, ir.Loop, pattern, source))
			}
		case "if_clause":
			node.Kids = append(node.Kids, l.expressions(part.Children)...)
		default:
			node.Kids = append(node.Kids, l.expressions([]*syntax.Node{part})...)
		}
	}
	return node
}

func (l *lowerer) call(n *syntax.Node) *ir.Node {
	callee := l.expression(n.Field("function"))
	given := n.Field("arguments")
	arguments := given.All()
	if given.Is("generator_expression") {
		arguments = []*syntax.Node{given}
	}
	call := ir.At(n, ir.Call, append([]*ir.Node{callee}, l.expressions(arguments)...)...)
	switch name := call.Path(); {
	case name == "pytest.param" || name == "param":
		return l.row(call)
	case callee.LastName() == "format" && callee.Kid(0).Has(ir.Plain) && callee.Is(ir.Member):
		return formatted(call)
	case name == "self.__class__" || callee.Path() == "type" && callee.Is(ir.Call) && callee.Kid(1).Is(ir.Self):
		return ir.At(n, ir.Call, append([]*ir.Node{ir.At(n.Field("function"), ir.Self)}, call.Kids[1:]...)...).With(ir.Constructs)
	case (name == "cast" || name == "typing.cast") && len(arguments) == 2 && len(call.Kids) == 3:
		cast := ir.At(n, ir.Wrap, call.Kids[2]).Written("(", ")").With(ir.Brackets)
		cast.Type = l.typeOf(arguments[0])
		return cast
	}
	return call
}

var plainField = regexp.MustCompile(`\{(:d)?\}`)

// formatted lowers "a{}".format(n) as a string with holes, if all are plain and in order.
func formatted(call *ir.Node) *ir.Node {
	texts := plainField.Split(call.Kid(0).Kid(0).Name, -1)
	named := slices.ContainsFunc(call.Kids[1:], func(kid *ir.Node) bool { return !kid.Is(ir.Name) })
	if named || len(texts) != len(call.Kids) || strings.ContainsAny(strings.Join(texts, ""), "{}") {
		return call
	}
	return &ir.Node{Kind: ir.Template, Start: call.Start, End: call.End, Kids: call.Kids[1:], Texts: texts}
}

// table lowers what a loop or parametrize runs over, which may be computed from literals.
func (l *lowerer) table(n *syntax.Node) *ir.Node { return asSequence(l.expression(n)) }

func asSequence(call *ir.Node) *ir.Node {
	if !call.Is(ir.Call) || slices.ContainsFunc(call.Kids, func(kid *ir.Node) bool { return kid.Is(ir.Pair) || kid.Is(ir.Spread) }) {
		return call
	}
	name, operands := "", call.Kids[1:]
	switch path := call.Path(); {
	case path == "enumerate" && len(operands) == 1:
		name = ir.Entries
	case path == "zip" || path == "range":
		name = path
	case path == "product" || path == "itertools.product":
		name = ir.Product
	case (path == "list" || path == "tuple") && len(operands) == 1:
		return asSequence(operands[0])
	case call.Kid(0).Is(ir.Member) && len(operands) == 0:
		name = map[string]string{"items": ir.Entries, "keys": ir.Keys, "values": ir.Values}[call.LastName()]
		operands = call.Kid(0).Kids
	}
	if name == "" {
		return call
	}
	sequence := &ir.Node{Kind: ir.Sequence, Name: name, Start: call.Start, End: call.End}
	for _, operand := range operands {
		sequence.Kids = append(sequence.Kids, asSequence(operand))
	}
	// The call is kept for what it names, and in case it is of the target.
	sequence.Def = &ir.Def{Uses: []*ir.Node{call}}
	return sequence
}
