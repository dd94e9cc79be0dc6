package rust

import (
	"strings"

	"exemplar/internal/suite/ir"
	"exemplar/internal/suite/syntax"
)

func (l *lowerer) expression(n *syntax.Node) *ir.Node {
	if n == nil {
		return nil
	}
	switch n.Kind {
	case "identifier", "scoped_identifier":
		return l.path(n)
	case "self":
		return ir.At(n, ir.Self)
	case "integer_literal", "float_literal", "char_literal", "boolean_literal", "unit_expression":
		if n.Text == "false" {
			return ir.At(n, ir.Scalar).With(ir.Falsy)
		}
		return ir.At(n, ir.Scalar)
	case "string_literal", "raw_string_literal":
		if strings.HasPrefix(n.Text, `"`) && !strings.Contains(n.Text, `\`) {
			return ir.At(n, ir.String).With(ir.Plain).Called(strings.Trim(n.Text, `"`))
		}
		return ir.At(n, ir.String)
	case "array_expression", "tuple_expression":
		return l.list(n, n)
	case "struct_expression":
		return l.record(n)
	case "field_expression":
		if field := n.Field("field"); field.Is("integer_literal") {
			return ir.At(n, ir.Index, l.expression(n.Field("value")), l.expression(field))
		}
		return ir.At(n, ir.Member, l.operand(n.Field("value"))).Called(n.Field("field").Source())
	case "index_expression":
		return ir.At(n, ir.Index, ir.Each(n.Children, l.expression)...)
	case "call_expression":
		return l.call(n)
	case "macro_invocation":
		return l.macro(n)
	case "closure_expression":
		return l.closure(n)
	case "parenthesized_expression":
		return ir.At(n, ir.Wrap, l.expression(n.Child(0))).With(ir.Brackets)
	case "try_expression", "await_expression":
		return ir.At(n, ir.Wrap, l.expression(n.Child(0))).With(ir.Postfix)
	case "reference_expression":
		if n.First("mutable_specifier") != nil {
			return ir.At(n, ir.Wrap, l.expression(n.Field("value"))).With(ir.Opaque)
		}
		return ir.At(n, ir.Wrap, l.expression(n.Field("value")))
	case "unary_expression":
		return l.unary(n)
	case "binary_expression":
		return ir.At(n, ir.Operator, l.expression(n.Field("left")), l.expression(n.Field("right"))).Called(n.Field("operator").Source())
	case "type_cast_expression":
		return ir.At(n, ir.Operator, l.expression(n.Field("value"))).Called("as")
	case "range_expression":
		return ir.At(n, ir.Other, ir.Each(n.Children, l.expression)...)
	case "generic_function":
		return l.operand(n.Field("function"))
	}
	if flow := l.flow(n); flow != nil {
		return flow
	}
	return ir.At(n, ir.Other).With(ir.Opaque)
}

// operand is expression for a part that a syntax error may have left out.
func (l *lowerer) operand(n *syntax.Node) *ir.Node {
	if n == nil {
		return ir.At(nil, ir.Other).With(ir.Opaque)
	}
	return l.expression(n)
}

func (l *lowerer) path(n *syntax.Node) *ir.Node {
	switch node := typePath(n); {
	case n.Text == "None":
		return ir.At(n, ir.Scalar)
	case listed(" Box::new Rc::new Arc::new Mutex::new RefCell::new ", n.Text):
		return ir.At(n, ir.Name).Called(n.Text)
	case node == nil:
		return ir.At(n, ir.Other).With(ir.Opaque)
	default:
		return node
	}
}

// list lowers the elements of an array or a tuple. Only a variable that is declared
// mut can change one, and no short case holds such a variable.
func (l *lowerer) list(at, elements *syntax.Node) *ir.Node {
	node := ir.At(at, ir.List).With(ir.Frozen)
	for _, element := range itemsOf(elements) {
		node.Kids = append(node.Kids, l.expression(element.Node))
		if len(element.attributes) > 0 {
			node.Flags |= ir.Opaque // the element may not be compiled
		}
	}
	if elements.Field("length") != nil {
		node.Kind = ir.Index // it is no table, and needs no brackets
	}
	return node
}

func (l *lowerer) record(n *syntax.Node) *ir.Node {
	node := ir.At(n, ir.Record)
	node.Type = typePath(n.Field("name"))
	for _, field := range n.Field("body").All() {
		switch field.Kind {
		case "field_initializer":
			node.Kids = append(node.Kids, ir.At(field, ir.Pair, l.operand(field.Field("value"))).Called(field.Field("field").Source()))
		case "shorthand_field_initializer":
			node.Kids = append(node.Kids, ir.At(field, ir.Pair, l.operand(field.Child(-1))).Called(field.Text).Written(field.Text+": ", ""))
		case "base_field_initializer":
			// The walker lets a later entry win, and here it is the earlier ones that do.
			node.Kids = append(node.Kids, ir.At(field, ir.Other, l.expression(field.Child(0))))
		}
	}
	return node
}

func (l *lowerer) unary(n *syntax.Node) *ir.Node {
	operand := l.operand(n.Child(0))
	switch {
	case strings.HasPrefix(n.Text, "!"):
		return ir.At(n, ir.Not, operand)
	case strings.HasPrefix(n.Text, "*") && operand.Is(ir.Name) && l.borrowed[operand.Name]:
		return ir.At(n, ir.Wrap, operand).With(ir.Brackets).Written("(", ")")
	case strings.HasPrefix(n.Text, "*"):
		return ir.At(n, ir.Wrap, operand)
	case operand.Is(ir.Scalar):
		return ir.At(n, ir.Scalar)
	}
	return ir.At(n, ir.Operator, operand).Called("unary -")
}

func (l *lowerer) call(n *syntax.Node) *ir.Node {
	function := n.Field("function")
	node := ir.At(n, ir.Call, l.operand(function))
	for _, argument := range itemsOf(n.Field("arguments")) {
		node.Kids = append(node.Kids, l.expression(argument.Node))
	}
	if to := function.Field("type_arguments").Child(0); to != nil && listed(inferred, node.LastName()) {
		return converted(node, node.LastName(), typeOf(to))
	}
	return node
}

func (l *lowerer) closure(n *syntax.Node) *ir.Node {
	node := ir.At(n, ir.Func)
	node.Def = &ir.Def{Line: n.Start, Params: ir.Each(n.Field("parameters").All(), l.parameter)}
	node.Type = typeOf(n.Field("return_type"))
	for _, param := range n.Field("parameters").All() {
		node.Body = append(node.Body, l.mutables(param, param)...)
	}
	switch body := n.Field("body"); {
	case body.Is("block"):
		node.Body = append(node.Body, l.body(body, true)...)
	case isStatement(body) || len(node.Body) > 0:
		node.Body = append(node.Body, l.statement(body)...)
	default:
		node.Kids = append(node.Kids, l.operand(body))
	}
	return node
}

// pattern lowers what a let, a parameter or an arm binds.
func (l *lowerer) pattern(n *syntax.Node) *ir.Node {
	switch {
	case n.Is("identifier", "shorthand_field_identifier") && n.Text == strings.ToLower(n.Text):
		return ir.At(n, ir.Name).Called(n.Text)
	case n.Is("reference_pattern", "ref_pattern", "mut_pattern"):
		return l.pattern(n.Child(-1))
	case n.Is("parameter"):
		return l.pattern(n.Field("pattern"))
	case n.Is("match_pattern"):
		return l.pattern(n.Child(0))
	case n.Is("tuple_struct_pattern") && listed(" Some Ok ", n.Field("type").Source()) && len(n.Children) == 2:
		return l.pattern(n.Child(1))
	case n.Is("tuple_pattern", "slice_pattern"):
		return l.tuplePattern(n)
	case n.Is("struct_pattern"):
		node := ir.At(n, ir.Record)
		for _, field := range n.Children {
			if field.Is("field_pattern") {
				node.Kids = append(node.Kids, ir.At(field, ir.Pair, l.pattern(field.Child(-1))).Called(field.Field("name").Source()))
			}
		}
		return node
	case n.Is("tuple_struct_pattern", "or_pattern", "captured_pattern"):
		return ir.At(n, ir.Other, ir.Each(n.Children, l.pattern)...)
	}
	return ir.At(n, ir.Name).Called("_")
}

// tuplePattern lowers (a, _, c). The tree has no node for _, so places are counted in the text.
func (l *lowerer) tuplePattern(n *syntax.Node) *ir.Node {
	node := ir.At(n, ir.List)
	inside, _, _ := l.language.Lex(n.Text).Group(0)
	parts := n.Children
	for _, place := range inside.Items() {
		switch {
		case place.String() == "_" || len(parts) == 0:
			node.Kids = append(node.Kids, ir.At(nil, ir.Name).Called("_"))
			continue
		case strings.HasSuffix(place.String(), ".."):
			node.Kids = append(node.Kids, ir.At(parts[0], ir.Spread, l.pattern(parts[0])))
		default:
			node.Kids = append(node.Kids, l.pattern(parts[0]))
		}
		parts = parts[1:]
	}
	return node
}

// mutables returns the statements that keep the variables of a pattern out of short
// cases, if its declaration says that they may change.
func (l *lowerer) mutables(declaration, pattern *syntax.Node) []*ir.Node {
	if pattern == nil || !strings.Contains(declaration.Text[:pattern.End()-declaration.Start], "mut ") {
		return nil
	}
	var copies []*ir.Node
	for name := range l.pattern(pattern).Walk() {
		if name.Is(ir.Name) {
			copies = append(copies, ir.At(pattern, ir.Assign, name, opaque(name)).With(ir.Declares))
		}
	}
	return copies
}
