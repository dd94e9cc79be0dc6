package script

import (
	"regexp"
	"slices"
	"strings"

	"exemplar/internal/suite/ir"
	"exemplar/internal/suite/syntax"
)

func (l *lowerer) expressions(nodes []*syntax.Node) []*ir.Node { return ir.Each(nodes, l.expression) }

// expression lowers an expression or a pattern. It returns nil for a token or a type.
func (l *lowerer) expression(n *syntax.Node) *ir.Node {
	if n == nil || n.Role == "operator" || n.Role == "kind" || n.Is("type_arguments", "type_annotation", "optional_chain") {
		return nil
	}
	switch n.Kind {
	case "identifier", "shorthand_property_identifier_pattern":
		if n.Text == "NaN" || n.Text == "Infinity" {
			return scalar(n)
		}
		return ir.At(n, ir.Name).Called(n.Text)
	case "this":
		return ir.At(n, ir.Self)
	case "member_expression":
		return l.member(n)
	case "subscript_expression":
		return ir.At(n, ir.Index, l.expression(n.Field("object")), l.expression(n.Field("index")))
	case "call_expression", "new_expression":
		return l.call(n)
	case "number", "true", "false", "null", "undefined", "regex":
		return scalar(n)
	case "string", "template_string":
		return l.text(n)
	case "array", "array_pattern":
		return l.array(n)
	case "object", "object_pattern":
		return l.object(n)
	case "spread_element", "rest_pattern":
		return ir.At(n, ir.Spread, l.expression(n.Child(0)))
	case "assignment_pattern", "object_assignment_pattern":
		return ir.At(n, ir.Assign, l.expression(n.Field("left")), l.expression(n.Field("right")))
	case "arrow_function", "function_expression", "generator_function", "method_definition":
		return l.function(n)
	case "class":
		return l.class(n)
	default:
		return l.operation(n)
	}
}

func (l *lowerer) operation(n *syntax.Node) *ir.Node {
	operator := n.Field("operator").Source()
	switch n.Kind {
	case "parenthesized_expression", "non_null_expression", "satisfies_expression", "instantiation_expression":
		return bracketed(n, l.expression(n.Child(0)), nil)
	case "as_expression":
		return bracketed(n, l.expression(n.Child(0)), typeOf(n.Child(1)))
	case "type_assertion":
		return bracketed(n, l.expression(n.Child(-1)), typeOf(n.Child(0).Child(0)))
	case "await_expression":
		return ir.At(n, ir.Wrap, l.expression(n.Child(0)))
	case "unary_expression":
		return l.unary(n, operator)
	case "binary_expression":
		return ir.At(n, ir.Operator, l.expression(n.Field("left")), l.expression(n.Field("right"))).Called(operator)
	case "ternary_expression":
		return ir.At(n, ir.Choice, l.expressions(n.Children)...)
	case "assignment_expression":
		return l.assignment(n, n.Field("left"), n.Field("right"))
	case "augmented_assignment_expression":
		return l.assignment(n, n.Field("left"), n.Field("right")).With(ir.Updates)
	case "update_expression":
		return l.assignment(n, n.Field("argument"), nil).With(ir.Updates)
	case "jsx_element", "jsx_self_closing_element":
		return l.element(n)
	}
	return ir.At(n, ir.Other, l.expressions(n.Children)...)
}

// bracketed lowers brackets or a cast, which is left out of a short case.
func bracketed(n *syntax.Node, inner, cast *ir.Node) *ir.Node {
	if inner == nil {
		return ir.At(n, ir.Other)
	}
	wrap := ir.At(n, ir.Wrap, inner).With(ir.Brackets).Written("(", ")")
	wrap.Type = cast
	return wrap
}

func (l *lowerer) unary(n *syntax.Node, operator string) *ir.Node {
	operand := n.Field("argument")
	switch {
	case operator == "!":
		return ir.At(n, ir.Not, l.expression(operand))
	case operator == "delete":
		return l.assignment(n, operand, nil).With(ir.Updates)
	case (operator == "-" || operator == "+") && (operand.Is("number") || operand.Source() == "Infinity"):
		return scalar(n)
	}
	return ir.At(n, ir.Other, l.expression(operand))
}

func (l *lowerer) assignment(n, target, value *syntax.Node) *ir.Node {
	changed := l.operand(target)
	if changed.Is(ir.Name) || l.running {
		l.reassigned[changed.Root().LastName()] = true
	}
	return ir.At(n, ir.Assign, changed, l.expression(value))
}

// operand is expression for a place that must be filled, even in broken code.
func (l *lowerer) operand(n *syntax.Node) *ir.Node {
	if lowered := l.expression(n); lowered != nil {
		return lowered
	}
	return ir.At(n, ir.Other)
}

var zero = regexp.MustCompile(`^[+-]?(0[xXoObB])?[0._]+([eE][+-]?\d+|n)?$`)

func scalar(n *syntax.Node) *ir.Node {
	node := ir.At(n, ir.Scalar)
	if n.Is("false", "null", "undefined") || n.Text == "NaN" || zero.MatchString(n.Text) {
		node.Flags = ir.Falsy
	}
	if n.Is("regex") && strings.ContainsAny(n.Field("flags").Source(), "gy") {
		node.Flags = ir.Stateful
	}
	return node
}

func (l *lowerer) member(n *syntax.Node) *ir.Node {
	object, name := n.Field("object"), n.Field("property").Source()
	if name == "context" && slices.Contains(l.handles, object.Source()) {
		return ir.At(n, ir.Self) // ava's place for what hooks hand to tests
	}
	return ir.At(n, ir.Member, l.operand(object)).Called(name)
}

// text lowers a string or a template. Its value is known unless it has a rare escape.
func (l *lowerer) text(n *syntax.Node) *ir.Node {
	node := ir.At(n, ir.String)
	pieces, plain := []string{""}, !n.Broken
	for _, part := range n.Children {
		piece := part.Text
		switch part.Kind {
		case "template_substitution":
			node.Kind, node.Kids, pieces = ir.Template, append(node.Kids, l.operand(part.Child(0))), append(pieces, "")
			continue
		case "escape_sequence":
			var known bool
			piece, known = ir.Unescape(piece)
			plain = plain && known
		}
		if plain = plain && len(n.Children) < ir.MaxPieces; plain {
			pieces[len(pieces)-1] += piece
		}
	}
	switch {
	case plain && node.Is(ir.Template):
		node.Texts = pieces
	case plain:
		node.Name, node.Flags = pieces[0], ir.Plain
	}
	if len(n.Children) == 0 {
		node.Flags |= ir.Falsy
	}
	return node
}

// array lowers an array, in which an empty place is an element too.
func (l *lowerer) array(n *syntax.Node) *ir.Node {
	list := ir.At(n, ir.List)
	at, commas := n.Start, 0
	holes := func(end int) {
		for range strings.Count(l.file.Code(at, end), ",") - commas {
			list.Kids = append(list.Kids, &ir.Node{Kind: ir.Other, Start: end, End: end})
		}
	}
	for _, element := range n.Children {
		holes(element.Start)
		list.Kids = append(list.Kids, l.operand(element))
		at, commas = element.End(), 1
	}
	if holes(n.End()); n.Is("array") && len(list.Kids) > len(n.Children) {
		return ir.At(n, ir.Other, slices.DeleteFunc(list.Kids, func(kid *ir.Node) bool { return kid.Start == kid.End })...)
	}
	return list
}

// object lowers an object, whose keys that are whole numbers come first and rising, wherever they are written.
func (l *lowerer) object(n *syntax.Node) *ir.Node {
	node := ir.At(n, ir.Record, ir.Each(n.Children, l.entry)...)
	if slices.ContainsFunc(node.Kids, func(pair *ir.Node) bool { return pair.Name != "" && strings.Trim(pair.Name, "0123456789") == "" }) {
		node.Flags |= ir.Unordered
	}
	return node
}

// entry lowers an entry of an object or of a pattern.
func (l *lowerer) entry(n *syntax.Node) *ir.Node {
	switch n.Kind {
	case "shorthand_property_identifier", "shorthand_property_identifier_pattern":
		return ir.At(n, ir.Pair, ir.At(n, ir.Name).Called(n.Text)).Called(n.Text).Written(n.Text+": ", "")
	case "object_assignment_pattern":
		return ir.At(n, ir.Pair, l.expression(n)).Called(n.Field("left").Source())
	case "method_definition":
		return ir.At(n, ir.Pair, l.function(n))
	case "pair", "pair_pattern":
		key, value := n.Field("key"), l.operand(n.Field("value"))
		if key.Is("property_identifier") {
			return ir.At(n, ir.Pair, value).Called(key.Text)
		}
		if key.Is("computed_property_name") {
			key = key.Child(0)
		}
		pair := ir.At(n, ir.Pair, l.operand(key), value)
		if key.Is("string") {
			pair.Name = pair.Kids[0].Name
		} else if key.Is("number") {
			// A key is a string, whatever it was written as.
			pair.Name, pair.Kids = key.Text, pair.Kids[1:]
		}
		return pair
	}
	return l.expression(n)
}

func (l *lowerer) call(n *syntax.Node) *ir.Node {
	if module, ok := required(n); ok {
		node := ir.At(n, ir.Import).With(ir.Whole)
		node.Def = &ir.Def{Module: module}
		return node
	}
	given := n.Field("arguments")
	call := ir.At(n, ir.Call, l.operand(n.Child(0)))
	if n.Is("new_expression") {
		call.Flags = ir.Constructs
	}
	if given.Is("template_string") {
		// A tag gets the pieces of its template, which must then stay as it is written.
		template := l.text(given)
		template.Texts, template.Flags = nil, 0
		call.Kids = append(call.Kids, template)
		return call
	}
	call.Kids = append(call.Kids, l.expressions(given.All())...)
	callee := call.Kids[0]
	if l.running && callee.Is(ir.Member) && among(" push pop shift unshift splice sort reverse fill set add delete clear ", callee.Name) {
		l.reassigned[callee.Root().LastName()] = true
	}
	if callee.Is(ir.Member) && slices.Contains([]string{"call", "apply", "bind"}, callee.Name) && callee.Path() != "" {
		// What stands before the dot may be a function that this calls.
		return ir.At(n, ir.Other, call).Holding([]*ir.Node{ir.At(n, ir.Call, callee.Kids[0])})
	}
	return call
}

// element lowers JSX as a call of its component, which is in no short case.
func (l *lowerer) element(n *syntax.Node) *ir.Node {
	tag, parts := n, n.Children
	if n.Is("jsx_element") {
		tag = n.Child(0)
		parts = slices.Concat(tag.All(), n.Children[min(1, len(n.Children)):])
	}
	component := l.operand(tag.Field("name"))
	if component.Is(ir.Name) && component.Name == strings.ToLower(component.Name) {
		component = ir.At(tag, ir.Other) // an HTML element
	}
	parts = slices.DeleteFunc(slices.Clone(parts), func(part *syntax.Node) bool { return part.Role == "name" || part.Is("jsx_closing_element") })
	call := ir.At(n, ir.Call, append([]*ir.Node{component}, l.expressions(parts)...)...)
	return ir.At(n, ir.Other).Holding([]*ir.Node{call})
}

// typeOf lowers a type annotation.
func typeOf(n *syntax.Node) *ir.Node {
	switch {
	case n.Is("type_annotation", "parenthesized_type", "readonly_type"):
		return typeOf(n.Child(0))
	case n.Is("type_identifier", "identifier"), n.Is("predefined_type") && isStandard(n.Text):
		return ir.At(n, ir.Name).Called(n.Text)
	case n.Is("this_type"):
		return ir.At(n, ir.Self)
	case n.Is("nested_type_identifier") && n.Child(0).Is("identifier"):
		return ir.At(n, ir.Member, typeOf(n.Child(0))).Called(n.Child(-1).Text)
	case n.Is("array_type"):
		return ir.At(n, ir.List, typeOf(n.Child(0)))
	case n.Is("union_type") && n.Child(-1).Is("literal_type"):
		return typeOf(n.Child(0))
	case n.Is("union_type") && n.Child(0).Is("literal_type"):
		return typeOf(n.Child(-1))
	case !n.Is("generic_type"):
		return nil
	}
	held := n.Field("type_arguments")
	switch n.Field("name").Source() {
	case "Promise", "PromiseLike", "Readonly", "Partial", "Required", "NonNullable", "Awaited", "Mocked", "Pick", "Omit":
		return typeOf(held.Child(0))
	case "Array", "ReadonlyArray", "Set", "Iterable", "Record":
		return ir.At(n, ir.List, typeOf(held.Child(-1)))
	case "ReturnType", "InstanceType":
		return nil
	}
	return typeOf(n.Field("name"))
}
