package java

import (
	"slices"
	"strings"

	"exemplar/internal/suite/ir"
	"exemplar/internal/suite/syntax"
)

func (l *lowerer) expressions(nodes []*syntax.Node) []*ir.Node { return ir.Each(nodes, l.expression) }

// operand is expression for a place that must be filled, even in broken code.
func (l *lowerer) operand(n *syntax.Node) *ir.Node {
	if lowered := l.expression(n); lowered != nil {
		return lowered
	}
	return ir.At(n, ir.Other)
}

// expression lowers an expression. It returns nil for a token.
func (l *lowerer) expression(n *syntax.Node) *ir.Node {
	if n == nil || n.Role == "operator" {
		return nil
	}
	switch n.Kind {
	case "identifier":
		return ir.At(n, ir.Name).Called(n.Text)
	case "this":
		return ir.At(n, ir.Self)
	case "super":
		return l.super(n)
	case "field_access":
		if qualified := qualifiedName(n); qualified != nil {
			return qualified
		}
		return ir.At(n, ir.Member, l.operand(n.Field("object"))).Called(n.Field("field").Source())
	case "array_access":
		return ir.At(n, ir.Index, l.expressions(n.Children)...)
	case "method_invocation":
		return l.call(n)
	case "object_creation_expression":
		return l.creation(n)
	case "string_literal":
		return text(n)
	case "array_initializer", "element_value_array_initializer", "array_creation_expression":
		return l.array(n, "")
	case "lambda_expression":
		return l.lambda(n)
	case "method_reference":
		return l.reference(n)
	case "class_literal":
		return ir.At(n, ir.Member, ir.At(n.Child(0), ir.Other, l.typeName(n.Child(0)))).Called("class")
	}
	if n.Is("true", "false") || strings.HasSuffix(n.Kind, "_literal") {
		return scalar(n)
	}
	return l.operation(n)
}

// typeName lowers a type that stands in an expression, if it is a name.
func (l *lowerer) typeName(n *syntax.Node) *ir.Node {
	if n.Is("generic_type") {
		n = n.Child(0)
	}
	if named := l.shapeOf(n); !named.Is(ir.List) {
		return named
	}
	return nil
}

func (l *lowerer) operation(n *syntax.Node) *ir.Node {
	operator := n.Field("operator").Source()
	switch n.Kind {
	case "parenthesized_expression":
		return ir.At(n, ir.Wrap, l.operand(n.Child(0))).With(ir.Brackets)
	case "cast_expression":
		cast := ir.At(n, ir.Wrap, l.operand(n.Field("value")))
		cast.Type = l.typeOf(n.Field("type"))
		return cast
	case "unary_expression":
		if operator == "!" {
			return ir.At(n, ir.Not, l.operand(n.Field("operand")))
		}
		if operator != "~" && strings.HasSuffix(n.Child(-1).Kind, "_literal") {
			return scalar(n)
		}
	case "binary_expression":
		return ir.At(n, ir.Operator, l.expressions(n.Children)...).Called(operator)
	case "ternary_expression":
		return ir.At(n, ir.Choice, l.expressions(n.Children)...)
	case "assignment_expression":
		assignment := ir.At(n, ir.Assign, l.operand(n.Field("left")), l.expression(n.Field("right")))
		if operator != "=" {
			assignment.Flags = ir.Updates
		}
		return assignment
	case "update_expression":
		return ir.At(n, ir.Assign, l.operand(n.Child(0))).With(ir.Updates)
	case "instanceof_expression":
		check := ir.At(n, ir.Other, l.operand(n.Field("left")))
		if name := n.Field("name"); name != nil {
			check.Body = one(l.variable(name, n.Field("right")))
		}
		return check
	case "switch_expression":
		return l.control(n)
	}
	return ir.At(n, ir.Other, l.expressions(n.Children)...)
}

// super lowers the object at hand, as one of its base class.
func (l *lowerer) super(n *syntax.Node) *ir.Node {
	base := ir.At(n, ir.Wrap, ir.At(n, ir.Other).With(ir.Opaque))
	if l.class != nil && len(l.class.Def.Bases) > 0 {
		base.Type = l.class.Def.Bases[0]
	}
	return base
}

func scalar(n *syntax.Node) *ir.Node {
	node := ir.At(n, ir.Scalar)
	if n.Is("false") {
		node.Flags = ir.Falsy
	}
	return node
}

// text lowers a string. Its value is known unless it is a text block or has a rare escape.
func text(n *syntax.Node) *ir.Node {
	var value strings.Builder
	for _, part := range n.Children {
		piece, known := part.Text, part.Is("string_fragment")
		if part.Is("escape_sequence") {
			piece, known = ir.Unescape(piece)
		}
		if !known {
			return ir.At(n, ir.String)
		}
		value.WriteString(piece)
	}
	return ir.At(n, ir.String).Called(value.String()).With(ir.Plain)
}

// array lowers an array. declared is the type of a variable that bare braces are given to.
func (l *lowerer) array(n *syntax.Node, declared string) *ir.Node {
	elements := n
	if n.Is("array_creation_expression") {
		elements = n.Field("value")
	}
	if elements == nil {
		// It has a length and no elements. Like any new object it may be changed.
		sized := ir.At(n, ir.Call, ir.At(n.Field("type"), ir.Other))
		sized.Kids = append(sized.Kids, l.expressions(n.Fields("dimensions"))...)
		return sized
	}
	list := ir.At(n, ir.List)
	if n.Is("array_creation_expression") {
		declared = n.Field("type").Source() + n.Field("dimensions").Source()
	}
	for _, element := range elements.Children {
		list.Kids = append(list.Kids, l.value(element, strings.TrimSuffix(declared, "[]")))
	}
	if n.Is("array_initializer") && declared != "" {
		list.Texts = listed("new "+declared+" {", len(list.Kids), "}")
	}
	list.Name = declared
	return list
}

// value lowers what a variable of a type is given.
func (l *lowerer) value(n *syntax.Node, declared string) *ir.Node {
	if n.Is("array_initializer") {
		return l.array(n, declared)
	}
	return l.operand(n)
}

// listed returns the Texts of some Kids with commas between them.
func listed(open string, count int, end string) []string {
	if count == 0 {
		return []string{open + end}
	}
	return slices.Concat([]string{open}, slices.Repeat([]string{", "}, count-1), []string{end})
}

func (l *lowerer) call(n *syntax.Node) *ir.Node {
	object, name := n.Field("object"), n.Field("name")
	arguments := l.expressions(n.Field("arguments").All())
	if name == nil {
		return ir.At(n, ir.Other, arguments...)
	}
	callee := ir.At(name, ir.Name).Called(name.Text)
	if object != nil {
		callee.Kind, callee.Start, callee.Kids = ir.Member, n.Start, one(l.operand(object))
	}
	switch path := callee.Path(); {
	case among(" Arguments.of Arguments.arguments arguments ", path) && !l.methods[path] || path == "of" && strings.HasSuffix(l.imported[path], ".Arguments"):
		return ir.At(n, ir.Row, arguments...)
	case among(" argumentSet Arguments.argumentSet ", path) && len(arguments) > 0:
		return ir.At(n, ir.Row, arguments[1:]...).Called(arguments[0].Name)
	case among(" Named.of Named.named named ", path) && len(arguments) == 2 && !l.methods[path]:
		return ir.At(n, ir.Wrap, arguments[1]).With(ir.Brackets).Written("(", ")")
	case among(" Stream.of IntStream.of LongStream.of DoubleStream.of List.of Set.of Arrays.asList asList ", path) && l.isJDK(callee.Root().Name):
		return collection(n, callee, arguments)
	}
	return ir.At(n, ir.Call, append(one(callee), arguments...)...)
}

// collection lowers List.of(…) and the like. One argument may be an array of the elements.
func collection(n *syntax.Node, callee *ir.Node, arguments []*ir.Node) *ir.Node {
	if len(arguments) != 1 || slices.Contains([]ir.Kind{ir.Scalar, ir.String, ir.Row}, arguments[0].Kind) || arguments[0].Has(ir.Constructs) {
		return ir.At(n, ir.List, arguments...)
	}
	if arguments[0].Is(ir.List) && arguments[0].Name != "" {
		return ir.At(n, ir.Wrap, arguments[0])
	}
	return ir.At(n, ir.Call, callee, arguments[0])
}

func (l *lowerer) creation(n *syntax.Node) *ir.Node {
	class := l.typeName(n.Field("type"))
	if class == nil {
		class = ir.At(n.Field("type"), ir.Other)
	}
	call := ir.At(n, ir.Call, append(one(class), l.expressions(n.Field("arguments").All())...)...).With(ir.Constructs)
	body := n.First("class_body")
	if body == nil && n.Child(0) == n.Field("type") {
		return call
	}
	// It is of an anonymous class, or belongs to an outer object, and is kept as it is written.
	written := ir.At(n, ir.Other, call).With(ir.Opaque)
	if outer := n.Child(0); outer != n.Field("type") && !outer.Is("type_arguments") {
		written.Kids = []*ir.Node{l.operand(outer), call}
	}
	anonymous := ir.At(nil, ir.Class)
	anonymous.Def = &ir.Def{Bases: one(class)}
	for _, member := range body.All() {
		if member.Is("method_declaration") {
			method := l.function(member)
			head := &ir.Node{Kind: ir.Func, Flags: ir.Hidden, Name: member.Field("name").Source(), Type: method.Type, Def: method.Def}
			written.Body, anonymous.Body = append(written.Body, method), append(anonymous.Body, head)
		} else {
			written.Body = append(written.Body, l.statement(member)...)
		}
	}
	typed := ir.At(n, ir.Wrap, written)
	typed.Type = anonymous
	return typed
}

func (l *lowerer) lambda(n *syntax.Node) *ir.Node {
	node := ir.At(n, ir.Func)
	node.Def = &ir.Def{Params: l.parameters(n.Field("parameters"))}
	body := n.Field("body")
	switch {
	case body.Is("block") && len(node.Def.Params) == 0 && len(body.Children) == 1 && body.Child(0).Is("expression_statement") &&
		body.Child(0).Child(0).Is("method_invocation", "object_creation_expression") && l.assertion(body.Child(0).Child(0), body) == nil:
		node.Kids, node.Texts = one(l.operand(body.Child(0).Child(0))), []string{"() -> ", ""}
	case body.Is("block"):
		node.Body = l.block(body)
	default:
		node.Kids = one(l.operand(body))
	}
	return node
}

// reference lowers Type::method as a lambda that calls it.
func (l *lowerer) reference(n *syntax.Node) *ir.Node {
	owner := l.typeName(n.Child(0))
	if owner == nil {
		owner = l.operand(n.Child(0))
	}
	call := ir.At(n, ir.Call, owner).With(ir.Constructs)
	if !strings.HasSuffix(n.Text, "::new") {
		call = ir.At(n, ir.Call, ir.At(n, ir.Member, owner).Called(n.Child(-1).Source()))
	}
	node := ir.At(n, ir.Func, call)
	node.Def = &ir.Def{}
	return node
}
