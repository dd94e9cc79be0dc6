package python

import (
	"slices"
	"strings"

	"exemplar/internal/suite/ir"
	"exemplar/internal/suite/syntax"
)

// setUpNames are the functions that unittest, pytest and nose call before tests.
const setUpNames = " setUp setUpClass setUpModule asyncSetUp setup setup_method setup_class setup_function setup_module "

// definitions lowers the body of a module or of a class, where tests are collected.
func (l *lowerer) definitions(block *syntax.Node, class *ir.Node) []*ir.Node {
	var body []*ir.Node
	for _, n := range block.All() {
		if !n.Is("function_definition", "class_definition", "decorated_definition") {
			body = append(body, l.statement(n)...)
			continue
		}
		node := l.definition(n, class)
		if n.Broken && !node.Is(ir.Class) {
			node.Flags |= ir.Broken
		}
		body = append(body, node)
	}
	collect(body, class)
	return body
}

// definition lowers a function or a class, with its decorators.
func (l *lowerer) definition(n *syntax.Node, class *ir.Node) *ir.Node {
	declared, decorators := n, []*syntax.Node(nil)
	if n.Is("decorated_definition") && n.Field("definition") != nil {
		declared, decorators = n.Field("definition"), n.Children[:len(n.Children)-1]
	}
	node := ir.At(n, ir.Func).Called(declared.Field("name").Source())
	node.Def = &ir.Def{Line: declared.Start}
	if declared.Is("class_definition") {
		node.Kind = ir.Class
	}
	// The decorator nearest to the definition applies first.
	for _, decorator := range slices.Backward(decorators) {
		if mark := l.expression(decorator.Child(0)); mark != nil {
			decorate(node, mark, ir.At(decorator, ir.Loop))
			if l.skips(mark) {
				node.Def.Skip = markedSkipped
			}
		}
	}
	l.docstring(declared.Field("body"), node)
	if node.Is(ir.Class) {
		l.class(declared, node)
	} else {
		l.function(declared, node, class)
	}
	return node
}

func (l *lowerer) function(n *syntax.Node, node, class *ir.Node) {
	outer := *l
	defer func() { l.receiver, l.inFixture = outer.receiver, outer.inFixture }()
	l.inFixture = node.Has(ir.Fixture)
	parameters := n.Field("parameters").All()
	if class != nil && len(parameters) > 0 && !decoratedWith(node, "staticmethod") && parameterName(parameters[0]).Is("identifier") {
		l.receiver, parameters = parameterName(parameters[0]).Text, parameters[1:]
	}
	node.Def.Params = append(l.parameters(parameters), node.Def.Params...)
	node.Type = l.typeOf(n.Field("return_type"))
	node.Body = l.block(n.Field("body"))
	node.Def.Signature = l.signature(n, node, class)
	if strings.Contains(setUpNames, " "+node.Name+" ") && !node.Has(ir.Fixture) {
		node.Flags |= ir.SetUp
		node.Def.Params = nil
	}
	if class != nil && (node.Name == "__init__" || node.Name == "__new__") {
		node.Flags |= ir.Constructor
	}
	if node.Has(ir.Fixture) && slices.ContainsFunc(node.Def.Params, func(param *ir.Node) bool { return param.Kid(0).LastName() == "doctest_namespace" }) {
		node.Flags &^= ir.SetUp // it prepares doctests, and no test
	}
	// A fixture that only hands on its params is a table of the tests that use it.
	if rows := keyword(findDecorator(node, "fixture"), "params"); rows != nil && len(node.Body) == 1 && node.Body[0].Kid(0).Path() == "request.param" {
		node.Def.Tables = []*ir.Node{{Kind: ir.Loop, Kids: []*ir.Node{{Kind: ir.Name, Name: node.Name}, asSequence(rows)}}}
	}
	// An object that a fixture makes once is shared with other tests, which may change it.
	if decorator := findDecorator(node, "fixture"); keyword(decorator, "scope") != nil && slices.ContainsFunc(node.Body, makesCall) {
		node.Flags |= ir.Altered
	}
}

func makesCall(n *ir.Node) bool {
	for inner := range n.Walk() {
		if inner.Is(ir.Call) {
			return true
		}
	}
	return false
}

func parameterName(n *syntax.Node) *syntax.Node {
	if n.Is("default_parameter", "typed_default_parameter", "typed_parameter") {
		return n.Child(0)
	}
	return n
}

func (l *lowerer) parameters(nodes []*syntax.Node) []*ir.Node {
	return ir.Each(nodes, func(n *syntax.Node) *ir.Node {
		if n.Is("keyword_separator", "positional_separator") {
			return nil
		}
		param := ir.At(n, ir.Assign, l.expression(parameterName(n)), l.expression(n.Field("value")))
		if !param.Kid(0).Is(ir.Spread) {
			param.Type = l.typeOf(n.Field("type"))
		}
		return param
	})
}

// signature returns a function's def line, under its class's if it is a method.
func (l *lowerer) signature(n *syntax.Node, node, class *ir.Node) string {
	last := n.Field("return_type")
	if last == nil {
		last = n.Field("parameters")
	}
	if last == nil {
		return ""
	}
	head := l.file.Code(n.Start, last.End()) + ":"
	if !strings.Contains(head, `"""`) {
		head = ir.OneLine(head)
	}
	if class == nil {
		return head
	}
	for _, name := range []string{"property", "cached_property", "staticmethod", "classmethod"} {
		if decoratedWith(node, name) {
			head = "@" + name + "\n    " + head
		}
	}
	return "class " + class.Name + ":\n    " + head
}

func (l *lowerer) class(n *syntax.Node, node *ir.Node) {
	for _, base := range n.Field("superclasses").All() {
		if named := l.typeOf(base); named != nil {
			node.Def.Bases = append(node.Def.Bases, named)
		}
	}
	receiver := l.receiver
	l.receiver = ""
	node.Body = l.definitions(n.Field("body"), node)
	l.receiver = receiver
	node.Body = append(attributes(node), node.Body...)

	// unittest runs what descends from TestCase, whose name may be out of sight.
	isTestName := func(name string) bool { return strings.Contains(name, "Test") || strings.HasSuffix(name, "Case") }
	inherits := slices.ContainsFunc(node.Def.Bases, func(base *ir.Node) bool { return isTestName(base.LastName()) })
	hasTests := slices.ContainsFunc(node.Body, func(member *ir.Node) bool { return member.Is(ir.Test) })
	if strings.HasPrefix(node.Name, "Test") || inherits || len(node.Def.Bases) > 0 && (hasTests || isTestName(node.Name)) {
		node.Flags |= ir.Runs
	}
}

// attributes returns a field for each attribute that __init__ gives a new object of
// a plain class, so that its type is known.
func attributes(class *ir.Node) []*ir.Node {
	var fields []*ir.Node
	for _, member := range class.Body {
		if !member.Has(ir.Constructor) {
			continue
		}
		for _, statement := range member.Body {
			target, value := statement.Kid(0), statement.Kid(1)
			if !statement.Is(ir.Assign) || !target.Is(ir.Member) || !target.Kid(0).Is(ir.Self) {
				continue
			}
			field := &ir.Node{Kind: ir.Assign, Flags: ir.Hidden, Kids: []*ir.Node{{Kind: ir.Name, Name: target.Name}}, Type: statement.Type}
			for _, param := range member.Def.Params {
				if field.Type == nil && value.Is(ir.Name) && param.Kid(0).LastName() == value.Name {
					field.Type = param.Type
				}
			}
			if name := strings.TrimLeft(value.LastName(), "_"); field.Type == nil && value.Is(ir.Call) && name != strings.ToLower(name) && value.Path() != "" {
				field.Type = value.Kid(0)
			}
			if field.Type != nil {
				fields = append(fields, field)
			}
		}
	}
	return fields
}
