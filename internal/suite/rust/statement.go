package rust

import (
	"slices"
	"strings"

	"exemplar/internal/suite/ir"
	"exemplar/internal/suite/syntax"
)

// body lowers the statements of a block. If it has a result, its last expression is returned.
func (l *lowerer) body(block *syntax.Node, hasResult bool) []*ir.Node {
	var declarations, body []*ir.Node
	items := itemsOf(block)
	for i, it := range items {
		lowered, declares := l.declaration(it)
		switch {
		case declares:
			if name := it.Field("name").Source(); it.Is("function_item") && len(declarations) < maxLocalFunctions && !isHandedOn(block.Text, name) {
				lowered[0].Flags |= ir.Subordinate
			}
			// An item can be used before it is declared.
			declarations = append(declarations, lowered...)
		case it.Is("label"):
		case hasResult && i == len(items)-1 && !it.Is("expression_statement", "let_declaration") && !isStatement(it.Node):
			body = append(body, ir.At(it.Node, ir.Return, l.expression(it.Node)))
		case it.attribute("cfg") != nil && isUnusual(it.attribute("cfg").Text):
			body = append(body, ir.At(it.Node, ir.Control).Holding(l.statement(it.Node)))
		default:
			body = append(body, l.statement(it.Node)...)
		}
	}
	return append(declarations, body...)
}

// maxLocalFunctions bounds the functions of a block whose uses are looked for.
const maxLocalFunctions = 32

// isHandedOn reports whether a text may pass a function to something, rather than call it.
func isHandedOn(text, name string) bool {
	return slices.ContainsFunc([]string{")", ",", ";", "]", " as "}, func(after string) bool { return strings.Contains(text, name+after) })
}

// isStatement reports whether an expression is there only for what it does.
func isStatement(n *syntax.Node) bool {
	name := macroName(n)
	return strings.Contains(name, "assert") || listed(failures+printers, name) || n.Is("assignment_expression", "compound_assignment_expr")
}

func (l *lowerer) statement(n *syntax.Node) []*ir.Node {
	if n.Is("let_declaration") {
		return l.let(n)
	}
	var node *ir.Node
	if macro := macroOf(n); macro != nil {
		node = l.macroStatement(macro)
	} else if n.Is("expression_statement") {
		node = l.operand(n.Child(0))
	} else {
		node = l.operand(n)
	}
	if n != nil && (node.Kind >= ir.Assign || node.Texts != nil) {
		node.End = max(node.End, n.End())
	}
	if n != nil && n.Broken {
		node.Flags |= ir.Broken
	}
	return []*ir.Node{node}
}

func (l *lowerer) let(n *syntax.Node) []*ir.Node {
	pattern, value := n.Field("pattern"), n.Field("value")
	node := ir.At(n, ir.Assign, l.pattern(pattern)).With(ir.Declares)
	node.Type = typeOf(n.Field("type"))
	if value != nil {
		node.Kids = append(node.Kids, l.typedValue(value, n.Field("type")))
	}
	if value != nil && (n.Field("alternative") != nil || strings.Contains(pattern.Source(), "Some(") || strings.Contains(pattern.Source(), "Ok(")) {
		node.Kids[1] = opaque(node.Kids[1])
	}
	for name := range node.Kid(0).Walk() {
		delete(l.borrowed, name.Name)
	}
	return append([]*ir.Node{node}, l.mutables(n, pattern)...)
}

// flow lowers control flow and assignments, which are expressions. It returns nil for any other.
func (l *lowerer) flow(n *syntax.Node) *ir.Node {
	switch n.Kind {
	case "block":
		return ir.At(n, ir.Block).Holding(l.body(n, false))
	case "unsafe_block", "async_block", "const_block", "else_clause":
		return ir.At(n, ir.Block).Holding(l.statement(n.Child(-1)))
	case "assignment_expression":
		return ir.At(n, ir.Assign, l.operand(n.Field("left")), opaque(l.operand(n.Field("right"))))
	case "compound_assignment_expr":
		left, right := l.operand(n.Field("left")), l.operand(n.Field("right"))
		return ir.At(n, ir.Assign, left, ir.At(n, ir.Operator, left, right).Called(n.Field("operator").Source())).With(ir.Updates)
	case "if_expression":
		return l.ifExpression(n)
	case "match_expression":
		return l.match(n)
	case "for_expression":
		return l.forLoop(n)
	case "while_expression", "loop_expression":
		return ir.At(n, ir.Control).Holding(append(l.condition(n.Field("condition")), l.body(n.Field("body"), false)...))
	case "return_expression":
		return ir.At(n, ir.Return, l.expression(n.Child(0)))
	case "continue_expression", "break_expression":
		if n.Text == "continue" {
			return ir.At(n, ir.Continue)
		}
		return ir.At(n, ir.Break)
	}
	return nil
}

// condition lowers one that may bind variables, as statements.
func (l *lowerer) condition(n *syntax.Node) []*ir.Node {
	switch {
	case n == nil:
		return nil
	case n.Is("let_condition"):
		return []*ir.Node{ir.At(n, ir.Assign, l.pattern(n.Field("pattern")), opaque(l.operand(n.Field("value")))).With(ir.Declares)}
	case !n.Is("let_chain"):
		return []*ir.Node{ir.At(n, ir.If, l.expression(n))}
	}
	var parts []*ir.Node
	for _, part := range n.Children {
		parts = append(parts, l.condition(part)...)
	}
	return parts
}

func (l *lowerer) ifExpression(n *syntax.Node) *ir.Node {
	condition, then, otherwise := n.Field("condition"), l.body(n.Field("consequence"), false), l.expression(n.Field("alternative"))
	if !condition.Is("let_condition", "let_chain") {
		return ir.At(n, ir.If, l.operand(condition), otherwise).Holding(then)
	}
	node := ir.At(n, ir.Control).Holding([]*ir.Node{ir.At(n, ir.Control).Holding(append(l.condition(condition), then...))})
	if otherwise != nil {
		node.Body = append(node.Body, otherwise)
	}
	return node
}

// subjectName holds what a match looks at. No variable can have that name.
const subjectName = "match subject"

func (l *lowerer) match(n *syntax.Node) *ir.Node {
	subject := ir.At(nil, ir.Name).Called(subjectName)
	node := ir.At(n, ir.Control).Holding([]*ir.Node{ir.At(n, ir.Assign, subject, opaque(l.operand(n.Field("value")))).With(ir.Declares)})
	for _, arm := range n.Field("body").All() {
		pattern := arm.Field("pattern")
		body := append([]*ir.Node{ir.At(pattern, ir.Assign, l.pattern(pattern), subject).With(ir.Declares)}, l.condition(pattern.Field("condition"))...)
		node.Body = append(node.Body, ir.At(arm, ir.Control).Holding(append(body, l.statement(arm.Field("value"))...)))
	}
	return node
}

func (l *lowerer) forLoop(n *syntax.Node) *ir.Node {
	pattern := l.pattern(n.Field("pattern"))
	rows, borrows := l.rows(n.Field("value"))
	for name := range pattern.Walk() {
		l.borrowed[name.Name] = borrows && !strings.Contains(n.Field("pattern").Source(), "&")
	}
	return ir.At(n, ir.Loop, pattern, rows).Holding(append(l.mutables(n, n.Field("pattern")), l.body(n.Field("body"), false)...))
}

// rows lowers what a loop runs over, and reports whether it gets references to the elements.
func (l *lowerer) rows(n *syntax.Node) (rows *ir.Node, borrows bool) {
	method, receiver := n.Field("function").Field("field").Source(), n.Field("function").Field("value")
	switch {
	case n.Is("reference_expression") && n.First("mutable_specifier") == nil:
		return l.operand(n.Field("value")), true
	case listed(" iter into_iter copied cloned ", method) && !receiver.Is("call_expression", "field_expression") || listed(" copied cloned ", method):
		rows, _ = l.rows(receiver)
		if rows.Is(ir.Name) {
			return ir.At(n, ir.Wrap, rows).Called(method), method == "iter"
		}
		return rows, method == "iter"
	case method == "enumerate":
		rows, borrows = l.rows(receiver)
		return ir.At(n, ir.Sequence, rows).Called(ir.Entries), borrows
	case method == "zip":
		rows, _ = l.rows(receiver)
		other, _ := l.rows(n.Field("arguments").Child(0))
		return ir.At(n, ir.Sequence, rows, other).Called(ir.Zip), true
	}
	// A constant table is most often a reference to a slice.
	return l.operand(n), n.Is("identifier") && n.Text == strings.ToUpper(n.Text)
}
