package python

import (
	"slices"
	"strings"

	"exemplar/internal/suite/ir"
	"exemplar/internal/suite/syntax"
)

// block lowers the statements of a block.
func (l *lowerer) block(n *syntax.Node) []*ir.Node {
	var body []*ir.Node
	for _, child := range n.All() {
		body = append(body, l.statement(child)...)
	}
	return body
}

func (l *lowerer) statement(n *syntax.Node) []*ir.Node {
	lowered := slices.DeleteFunc(l.soundStatement(n), func(node *ir.Node) bool { return node == nil })
	for _, node := range lowered {
		if n.Broken && !node.Is(ir.Class) {
			node.Flags |= ir.Broken
		}
		l.noteNames(node)
	}
	return lowered
}

func (l *lowerer) soundStatement(n *syntax.Node) []*ir.Node {
	one := func(node *ir.Node) []*ir.Node { return []*ir.Node{node} }
	switch n.Kind {
	case "expression_statement":
		return l.expressionStatement(n)
	case "assert_statement":
		return l.assertions(n, n.Child(0))
	case "import_statement", "import_from_statement":
		return imports(n)
	case "function_definition", "class_definition", "decorated_definition":
		return one(l.definition(n, nil))
	case "if_statement":
		return one(l.branch(n, n.Fields("alternative")))
	case "for_statement":
		loop := ir.At(n, ir.Loop, l.expression(n.Field("left")), l.table(n.Field("right"))).Holding(l.block(n.Field("body")))
		if otherwise := n.Field("alternative"); otherwise != nil {
			return []*ir.Node{loop, l.control(otherwise)}
		}
		return one(loop)
	case "with_statement":
		return one(l.with(n))
	case "try_statement":
		if n.First("except_clause") == nil {
			return one(ir.At(n, ir.Block).Holding(append(l.block(n.Field("body")), l.block(n.First("finally_clause").Child(0))...)))
		}
	case "return_statement":
		return one(ir.At(n, ir.Return, l.expression(n.Child(0))))
	case "continue_statement":
		return one(ir.At(n, ir.Continue))
	case "break_statement":
		return one(ir.At(n, ir.Break))
	case "raise_statement":
		if raised, _, _ := strings.Cut(n.Child(0).Source(), "("); strings.HasSuffix(raised, "SkipTest") {
			return one(ir.At(n, ir.Skip))
		}
		return one(ir.At(n, ir.Control).Holding(append(l.expressions(n.Children), ir.At(n, ir.Break))))
	case "delete_statement":
		return one(ir.At(n, ir.Assign, l.expression(n.Child(0))).With(ir.Updates).Called("del"))
	case "pass_statement", "future_import_statement", "type_alias_statement":
		return nil
	case "nonlocal_statement":
		return ir.Each(n.Children, func(name *syntax.Node) *ir.Node { return ir.At(n, ir.Assign, l.expression(name)).With(ir.Updates) })
	case "global_statement":
		// What it assigns is then the module's, which the target may see.
		return one(ir.At(n, ir.Assign, ir.At(n, ir.Member, ir.At(n, ir.Name).Called("globals"))).With(ir.Updates))
	}
	return one(l.control(n))
}

// control lowers any other compound statement: its blocks may or may not run.
func (l *lowerer) control(n *syntax.Node) *ir.Node {
	node := ir.At(n, ir.Control)
	for _, child := range n.Children {
		switch {
		case child.Is("block"):
			node.Body = append(node.Body, l.block(child)...)
		case child.Is("case_pattern"):
			node.Body = append(node.Body, ir.At(child, ir.Assign, l.expression(child)).With(ir.Declares))
		case child.Is("as_pattern"):
			node.Body = append(node.Body, ir.At(child, ir.Assign, l.expression(child.Field("alias").Child(0))).With(ir.Declares))
			node.Kids = append(node.Kids, l.expressions(child.Children[:1])...)
		case strings.HasSuffix(child.Kind, "_clause") || strings.HasSuffix(child.Kind, "_statement") || strings.HasSuffix(child.Kind, "_definition"):
			node.Body = append(node.Body, l.statement(child)...)
		default:
			node.Kids = append(node.Kids, l.expressions([]*syntax.Node{child})...)
		}
	}
	return node
}

func (l *lowerer) expressionStatement(n *syntax.Node) []*ir.Node {
	first := n.Child(0)
	switch {
	case len(n.Children) != 1:
		return []*ir.Node{ir.At(n, ir.Other, l.expressions(n.Children)...)}
	case first.Is("string", "ellipsis"):
		return nil
	case first.Is("assignment"):
		return l.assignments(first)
	case first.Is("augmented_assignment"):
		update := ir.At(n, ir.Assign, l.expression(first.Field("left")), l.expression(first.Field("right")))
		return []*ir.Node{update.With(ir.Updates).Called(first.Field("operator").Source())}
	case first.Is("yield") && l.inFixture:
		return []*ir.Node{ir.At(n, ir.Return, l.expression(first.Child(0)))}
	}
	node := l.expression(first)
	name := strings.ToLower(strings.TrimLeft(node.LastName(), "_"))
	switch path := node.Path(); {
	case !node.Is(ir.Call):
	case slices.Contains([]string{"pytest.skip", "pytest.xfail", "self.skipTest"}, path),
		(name == "applymarker" || name == "add_marker") && len(node.Kids) > 1 && l.skips(node.Kids[1]):
		node = ir.At(n, ir.Skip)
	case node.Root().LastName() == "super" && strings.HasPrefix(name, "setup"):
		return nil // the walker runs the set-up of every base class
	case strings.HasPrefix(name, "assert") || strings.HasPrefix(name, "fail") || name == "raises" || name == "eq_" || name == "ok_" ||
		slices.Contains([]string{"assert_that", "expect"}, node.Root().LastName()):
		node = ir.At(n, ir.Assert, node)
	}
	return []*ir.Node{node}
}

// assignments lowers a = b = 1 as b = 1 and then a = b.
func (l *lowerer) assignments(n *syntax.Node) []*ir.Node {
	var before []*ir.Node
	right := n.Field("right")
	if right.Is("assignment") {
		before, right = l.assignments(right), right.Field("left")
	}
	node := ir.At(n, ir.Assign, l.expression(n.Field("left")), l.expression(right)).With(ir.Declares)
	node.Type = l.typeOf(n.Field("type"))
	return append(before, node)
}

// assertions lowers an assert statement, and each side of an "and" as one of its own.
func (l *lowerer) assertions(statement, condition *syntax.Node) []*ir.Node {
	for condition.Is("parenthesized_expression") {
		condition = condition.Child(0)
	}
	if condition.Is("boolean_operator") && condition.Field("operator").Is("and") {
		return append(l.assertions(statement, condition.Field("left")), l.assertions(statement, condition.Field("right"))...)
	}
	if condition.Is("tuple") { // assert (a == b, "why") holds whatever a and b are
		return []*ir.Node{ir.At(statement, ir.Other, l.expression(condition))}
	}
	node := ir.At(statement, ir.Assert, l.expression(condition)).Written("assert ", "")
	if message := l.expression(statement.Child(1)); message != nil {
		node.Def = &ir.Def{Uses: []*ir.Node{message}}
	}
	return []*ir.Node{node}
}

func (l *lowerer) branch(n *syntax.Node, alternatives []*syntax.Node) *ir.Node {
	condition := n.Field("condition")
	switch {
	case n.Is("else_clause"):
		return ir.At(n, ir.Block).Holding(l.block(n.Field("body")))
	case condition.Child(0).Source() == "__name__" && condition.Field("operators").Is("=="):
		return ir.At(n, ir.Block).Holding(l.block(n.Field("consequence")))
	}
	node := ir.At(n, ir.If, l.expression(condition)).Holding(l.block(n.Field("consequence")))
	if len(alternatives) > 0 && len(alternatives) < syntax.MaxDepth && len(node.Kids) == 1 {
		node.Kids = append(node.Kids, l.branch(alternatives[0], alternatives[1:]))
	}
	return node
}

// harmlessContexts leave a function's results alone, as a frozen clock or a patch would not.
const harmlessContexts = " subTest test nullcontext does_not_raise warns catch_warnings assertWarns assertWarnsRegex deprecated_call "

func (l *lowerer) with(n *syntax.Node) *ir.Node {
	node := ir.At(n, ir.Block)
	var contexts []*ir.Node
	for _, item := range n.First("with_clause").All() {
		written, alias := item.Field("value"), (*syntax.Node)(nil)
		if written.Is("as_pattern") {
			written, alias = written.Child(0), written.Field("alias").Child(0)
		}
		context := l.expression(written)
		if context == nil {
			continue
		}
		contexts = append(contexts, context)
		if alias != nil {
			// The variable is mostly the context itself, and is never written out in its place.
			entered := ir.At(written, ir.Operator, ir.At(written, ir.Other)).Called("with")
			if !isRaising(context) {
				entered = ir.At(written, ir.Wrap, context)
			}
			assign := ir.At(item, ir.Assign, l.expression(alias), entered).With(ir.Declares)
			node.Body = append(node.Body, ir.At(item, ir.Control).Holding([]*ir.Node{assign}))
		}
	}
	body := l.block(n.Field("body"))
	if len(contexts) == 1 && len(body) > 0 && (isRaising(contexts[0]) || contexts[0].Is(ir.Name)) {
		if raising := raises(n, contexts[0], body); raising != nil {
			node.Body = append([]*ir.Node{raising}, node.Body...)
			return node
		}
	}
	node.Body = append(node.Body, body...)
	if slices.ContainsFunc(contexts, func(context *ir.Node) bool { return !strings.Contains(harmlessContexts, " "+context.LastName()+" ") }) {
		node.Kind, node.Kids = ir.Control, contexts
	} else {
		node.Def = &ir.Def{Uses: contexts}
	}
	return node
}

func isRaising(context *ir.Node) bool {
	return strings.Contains(strings.ToLower(context.LastName()), "raises") && context.Is(ir.Call)
}

// raises lowers a with statement whose one statement must raise an error. A context
// that is a name, as from a table, may also let the statement pass.
func raises(n *syntax.Node, context *ir.Node, body []*ir.Node) *ir.Node {
	first := body[0]
	switch {
	case len(body) > 1:
		return nil
	case first.Is(ir.Assert) && context.Is(ir.Name) && first.Texts != nil:
		return ir.At(n, ir.Assert, context, first.Kid(0)).Written("with ", ":\n    assert ", "")
	case first.Is(ir.Assign) && first.Kid(0).Is(ir.Name) && len(first.Kids) == 2 && !first.Has(ir.Updates) && isRaising(context):
		first = first.Kids[1]
	case first.Kind >= ir.Assign || !isRaising(context):
		return nil
	}
	return ir.At(n, ir.Assert, context, first).Written("with ", ":\n    ", "")
}

// imports lowers an import statement, to one node for each name.
func imports(n *syntax.Node) []*ir.Node {
	from := strings.Join(strings.Fields(n.Field("module_name").Source()), "")
	one := func(name string, def ir.Def) *ir.Node {
		node := ir.At(n, ir.Import).Called(name)
		node.Def = &def
		return node
	}
	if n.First("wildcard_import") != nil {
		return []*ir.Node{one("*", ir.Def{Module: from})}
	}
	var nodes []*ir.Node
	for _, item := range n.Fields("name") {
		name, local := item.Text, item.Text
		if item.Is("aliased_import") {
			name, local = item.Field("name").Source(), item.Field("alias").Source()
		}
		switch {
		case from != "":
			nodes = append(nodes, one(local, ir.Def{Module: from, Member: name, Statement: "from " + from + " import " + item.Text}))
		case item.Is("aliased_import"):
			nodes = append(nodes, one(local, ir.Def{Module: name, Statement: "import " + item.Text}))
		default:
			top, _, _ := strings.Cut(name, ".")
			nodes = append(nodes, one(top, ir.Def{Module: top, Statement: "import " + name}))
		}
	}
	return nodes
}
