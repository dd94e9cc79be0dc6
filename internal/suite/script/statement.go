package script

import (
	"regexp"
	"slices"
	"strings"

	"exemplar/internal/suite/ir"
	"exemplar/internal/suite/syntax"
)

// block lowers the statements of a block, or one statement or expression in its place.
func (l *lowerer) block(n *syntax.Node) []*ir.Node {
	if !n.Is("statement_block", "program", "else_clause", syntax.ErrorKind) {
		return l.statement(n)
	}
	return ir.Flatten(n.Children, l.statement)
}

func (l *lowerer) statement(n *syntax.Node) []*ir.Node {
	if n == nil {
		return nil
	}
	lowered := slices.DeleteFunc(l.soundStatement(n, n), func(node *ir.Node) bool { return node == nil })
	for _, node := range lowered {
		if n.Broken && !n.Is(syntax.ErrorKind) && !node.Is(ir.Class) && !node.Is(ir.Group) {
			node.Flags |= ir.Broken
		}
	}
	return lowered
}

func one(node *ir.Node) []*ir.Node { return []*ir.Node{node} }

// soundStatement lowers a statement n. whole is n with any export before it.
func (l *lowerer) soundStatement(n, whole *syntax.Node) []*ir.Node {
	switch n.Kind {
	case "expression_statement":
		return l.expressionStatement(n.Child(0), whole)
	case "lexical_declaration", "variable_declaration":
		return l.declarations(n, whole)
	case "import_statement":
		return l.imports(n)
	case "export_statement":
		return l.export(n)
	case "function_declaration", "generator_function_declaration", "function_signature":
		return one(l.define(n, whole, n.Field("name").Source(), ""))
	case "class_declaration", "abstract_class_declaration":
		return one(l.documented(l.class(n), whole))
	case "internal_module":
		return one(ir.At(whole, ir.Module).Called(n.Field("name").Source()).Holding(l.block(n.Field("body"))))
	case "interface_declaration", "type_alias_declaration":
		// An object of any class may have such a type, so it says nothing.
		return one(ir.At(whole, ir.Assign, typeOf(n.Field("name"))).With(ir.Hidden))
	case "enum_declaration":
		enum := ir.At(whole, ir.Class).Called(n.Field("name").Source())
		enum.Def = &ir.Def{}
		return one(enum)
	case "empty_statement", "ambient_declaration", "hash_bang_line":
		return nil
	case syntax.ErrorKind:
		return append(one(ir.At(n, ir.Other).With(ir.Broken)), l.block(n)...)
	}
	return l.flow(n)
}

func (l *lowerer) flow(n *syntax.Node) []*ir.Node {
	switch n.Kind {
	case "statement_block":
		return one(ir.At(n, ir.Block).Holding(l.block(n)))
	case "if_statement":
		branch := ir.At(n, ir.If, l.operand(n.Field("condition"))).Holding(l.block(n.Field("consequence")))
		if otherwise := n.Field("alternative"); otherwise != nil {
			branch.Kids = append(branch.Kids, ir.At(otherwise, ir.Block).Holding(l.block(otherwise)))
		}
		return one(branch)
	case "for_in_statement":
		return l.loopOver(n)
	case "for_statement":
		return one(l.countingLoop(n))
	case "try_statement":
		if n.Field("handler") == nil {
			return one(ir.At(n, ir.Block).Holding(append(l.block(n.Field("body")), l.block(n.Field("finalizer").Field("body"))...)))
		}
	case "return_statement":
		return l.leave(n)
	case "continue_statement":
		if len(n.Children) == 0 {
			return one(ir.At(n, ir.Continue))
		}
		return one(ir.At(n, ir.Break))
	case "break_statement":
		return one(ir.At(n, ir.Break))
	case "throw_statement":
		return one(ir.At(n, ir.Control).Holding(append(l.expressions(n.Children), ir.At(n, ir.Break))))
	}
	if !strings.HasSuffix(n.Kind, "_statement") && !strings.HasSuffix(n.Kind, "_clause") && !strings.HasPrefix(n.Kind, "switch_") {
		return l.expressionStatement(n, n)
	}
	return one(l.control(n))
}

// control lowers any other compound statement: its parts may run any number of times.
func (l *lowerer) control(n *syntax.Node) *ir.Node {
	node := ir.At(n, ir.Control)
	for _, child := range n.Children {
		if child.Role == "parameter" {
			node.Body = append(node.Body, ir.At(child, ir.Assign, l.operand(child)).With(ir.Declares))
		} else {
			node.Body = append(node.Body, l.block(child)...)
		}
	}
	return node
}

// leave lowers a return statement. A test may return an assertion, to have it awaited.
func (l *lowerer) leave(n *syntax.Node) []*ir.Node {
	end := ir.At(n, ir.Return)
	if l.inCallback {
		end.Kind = ir.Continue
	}
	result := n.Child(0)
	if result == nil {
		return one(end)
	}
	if _, isAssertion := l.assertionChain(result); isAssertion || l.inCallback || l.isSkip(result) {
		return append(l.expressionStatement(result, n), end)
	}
	end.Kids = one(l.operand(result))
	return one(end)
}

// expressionStatement lowers an expression n that is there for what it does.
func (l *lowerer) expressionStatement(n, whole *syntax.Node) []*ir.Node {
	awaited := n
	for awaited.Is("await_expression", "parenthesized_expression") || awaited.Is("unary_expression") && awaited.Field("operator").Is("void") {
		awaited = awaited.Child(-1)
	}
	switch {
	case awaited == nil || awaited.Is("string"):
		return nil
	case awaited.Is("internal_module"):
		return l.soundStatement(awaited, whole)
	case l.isSkip(awaited):
		return one(ir.At(whole, ir.Skip))
	case l.isBookkeeping(awaited):
		return nil
	}
	for _, lower := range []func(n, whole *syntax.Node) []*ir.Node{l.runnerCall, l.assertion, l.forEach, l.topLevel} {
		if lowered := lower(awaited, whole); lowered != nil {
			return lowered
		}
	}
	node := l.operand(n)
	if node.Is(ir.Assign) {
		node.Start, node.End = whole.Start, whole.End()
	}
	return one(node)
}

// declarations lowers const, let or var, to a statement for each name.
func (l *lowerer) declarations(n, whole *syntax.Node) []*ir.Node {
	var body []*ir.Node
	for _, declarator := range n.Children {
		if !declarator.Is("variable_declarator") {
			continue
		}
		span := whole
		if n.First("variable_declarator") != n.Child(-1) {
			span = declarator
		}
		lowered := l.declaration(declarator, span)
		if l.running && n.Is("variable_declaration") && len(lowered) == 1 && l.redeclares(declarator.Field("name")) {
			lowered[0].Flags &^= ir.Declares
		}
		body = append(body, lowered...)
	}
	return body
}

// redeclares notes a name that var declares, and reports whether the function has it
// already. It is then the same variable, in whichever block.
func (l *lowerer) redeclares(name *syntax.Node) bool {
	const most = 256 // bounds the search
	known := slices.Contains(l.vars, name.Source())
	if !known && len(l.vars) < most {
		l.vars = append(l.vars, name.Source())
	}
	return known
}

func (l *lowerer) declaration(n, whole *syntax.Node) []*ir.Node {
	name, value := n.Field("name"), n.Field("value")
	if imports := l.requires(name, value); imports != nil {
		return imports
	}
	if !l.running && name.Is("identifier") {
		if definitions := l.named(name.Text, value, whole); definitions != nil {
			return definitions
		}
	}
	node := ir.At(whole, ir.Assign, l.operand(name)).With(ir.Declares)
	if value != nil {
		node.Kids = append(node.Kids, l.table(value))
	}
	node.Type = typeOf(n.Field("type"))
	if l.isSource && !l.running && node.Kid(1).Is(ir.Call) {
		l.describeMade(node, value, whole)
	}
	return one(node)
}

// table lowers what a loop may run over, which may be computed from literals.
func (l *lowerer) table(n *syntax.Node) *ir.Node {
	node := l.operand(n)
	kind := map[string]string{"entries": ir.Entries, "keys": ir.Keys, "values": ir.Values}[node.LastName()]
	if !node.Is(ir.Call) || kind == "" || node.Path() != "Object."+node.LastName() || len(node.Kids) != 2 {
		return node
	}
	return ir.At(n, ir.Sequence, node.Kids[1]).Called(kind)
}

// keysOf returns what for…in runs over.
func keysOf(n *syntax.Node, object *ir.Node) *ir.Node {
	return ir.At(n, ir.Sequence, object).Called(ir.Keys).Written("Object.keys(", ")")
}

// loopOver lowers for…of and for…in. Without let or const, all rounds share their variables. Those
// are unknown after the loop, and in a test that it declares, which runs after its last round.
func (l *lowerer) loopOver(n *syntax.Node) []*ir.Node {
	pattern, source := n.Field("left"), l.table(n.Field("right"))
	if n.Field("operator").Source() == "in" {
		source = keysOf(n.Field("right"), source)
	}
	loop := ir.At(n, ir.Loop, l.operand(pattern), source).Holding(l.block(n.Field("body")))
	kind := n.Field("kind").Source()
	switch {
	case kind == "let" || kind == "const":
	case !l.running && slices.ContainsFunc(loop.Body, func(statement *ir.Node) bool { return statement.Is(ir.Test) }):
		loop.Kids[1] = ir.At(n.Field("right"), ir.Other, source)
	case l.running && (kind == "" || l.redeclares(pattern)):
		return []*ir.Node{ir.At(nil, ir.Assign, loop.Kid(0)), loop}
	}
	return one(loop)
}

// overIndexes matches the head of a loop over all the indexes of an array.
var overIndexes = regexp.MustCompile(`^for\((?:let|var)(\w+)=0;(\w+)<[\w.]+\.length;(?:(\w+)(?:\+\+|\+=1)|\+\+(\w+))\)$`)

func (l *lowerer) countingLoop(n *syntax.Node) *ir.Node {
	body := n.Field("body")
	if body == nil {
		return l.control(n)
	}
	head := overIndexes.FindStringSubmatch(strings.Join(strings.Fields(n.Text[:body.Start-n.Start]), ""))
	var length *syntax.Node
	for part := range n.Field("condition").Walk() {
		if length == nil && part.Is("member_expression") {
			length = part
		}
	}
	if head == nil || length == nil || head[2] != head[1] || head[3]+head[4] != head[1] {
		return l.control(n)
	}
	index, array := &ir.Node{Kind: ir.Name, Name: head[1]}, length.Field("object")
	delete(l.reassigned, index.Name)
	loop := ir.At(n, ir.Loop, index, keysOf(array, l.operand(array))).Holding(l.block(body))
	if l.reassigned[index.Name] {
		loop.Kids[1] = ir.At(array, ir.Other, loop.Kids[1])
	}
	return loop
}

// forEach lowers rows.forEach(callback), and lodash's each(rows, callback), as a loop.
func (l *lowerer) forEach(n, whole *syntax.Node) []*ir.Node {
	callee, arguments := n.Field("function"), n.Field("arguments").All()
	method, rows := callee.Field("property").Source(), callee.Field("object")
	callback := n.Field("arguments").Child(-1)
	if !isFunction(callback) || !slices.Contains([]string{"forEach", "map", "each"}, method) || l.isSource {
		return nil
	}
	switch {
	case len(arguments) == 2 && (rows.Source() == "_" || rows.Source() == "lodash") && !l.running:
		rows = arguments[0]
	case len(arguments) != 1 || l.running && method != "forEach":
		return nil
	}
	params := l.parameters(callback)
	if len(params) > 2 || len(params) > 0 && params[0].Kid(0).Is(ir.Spread) {
		return nil
	}
	loop := ir.At(whole, ir.Loop, &ir.Node{Kind: ir.Name, Name: "_"}, l.table(rows))
	if len(params) > 0 {
		loop.Kids[0] = asPattern(params[0])
	}
	if len(params) == 2 {
		loop.Kids[0] = ir.At(nil, ir.List, asPattern(params[1]), asPattern(params[0]))
		loop.Kids[1] = ir.At(rows, ir.Sequence, loop.Kids[1]).Called(ir.Entries)
	}
	l.within(place{running: l.running, inCallback: true, handles: l.handles}, func() { loop.Body = l.block(callback.Field("body")) })
	return one(loop.Called(method))
}

// asPattern returns a parameter as a pattern, with its default if it has one.
func asPattern(param *ir.Node) *ir.Node {
	if len(param.Kids) > 1 || param.Type != nil {
		return param
	}
	return param.Kid(0)
}
