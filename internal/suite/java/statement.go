package java

import (
	"slices"
	"strings"

	"exemplar/internal/suite/ir"
	"exemplar/internal/suite/syntax"
)

func one(node *ir.Node) []*ir.Node { return []*ir.Node{node} }

// block lowers the statements of a block, or one statement in its place.
func (l *lowerer) block(n *syntax.Node) []*ir.Node {
	if !n.Is("block", "constructor_body") {
		return l.statement(n)
	}
	return ir.Flatten(n.Children, l.statement)
}

func (l *lowerer) statement(n *syntax.Node) []*ir.Node {
	if n == nil {
		return nil
	}
	lowered := l.soundStatement(n)
	for _, node := range lowered {
		if n.Broken {
			node.Flags |= ir.Broken
		}
	}
	return lowered
}

func (l *lowerer) soundStatement(n *syntax.Node) []*ir.Node {
	switch n.Kind {
	case "expression_statement":
		return l.expressionStatement(n.Child(0), n)
	case "local_variable_declaration", "field_declaration", "constant_declaration":
		return l.variables(n)
	case "block":
		return one(ir.At(n, ir.Block).Holding(l.block(n)))
	case "if_statement":
		branch := ir.At(n, ir.If, l.operand(n.Field("condition"))).Holding(l.block(n.Field("consequence")))
		if otherwise := n.Field("alternative"); otherwise != nil {
			branch.Kids = append(branch.Kids, ir.At(otherwise, ir.Block).Holding(l.block(otherwise)))
		}
		return one(branch)
	case "enhanced_for_statement":
		return one(ir.At(n, ir.Loop, l.variable(n.Field("name"), n.Field("type")), l.operand(n.Field("value"))).Holding(l.block(n.Field("body"))))
	case "try_statement", "try_with_resources_statement":
		return one(l.try(n))
	case "assert_statement":
		return one(ir.At(n, ir.Assert, l.operand(n.Child(0))).Written("assert ", ""))
	case "return_statement":
		return one(ir.At(n, ir.Return, l.expression(n.Child(0))))
	case "continue_statement", "break_statement":
		if n.Is("continue_statement") && len(n.Children) == 0 {
			return one(ir.At(n, ir.Continue))
		}
		return one(ir.At(n, ir.Break))
	case "throw_statement":
		return one(ir.At(n, ir.Control).Holding(append(l.expressions(n.Children), ir.At(n, ir.Break))))
	case "catch_formal_parameter", "resource":
		return l.resource(n)
	case "explicit_constructor_invocation":
		return l.expressions(n.Field("arguments").All())
	}
	switch {
	case isType(n):
		return one(l.typeDeclaration(n))
	case strings.HasSuffix(n.Kind, "_statement") || strings.HasSuffix(n.Kind, "_clause") || strings.HasPrefix(n.Kind, "switch_") || n.Is("resource_specification"):
		return one(l.control(n))
	}
	return l.expressionStatement(n, n)
}

// control lowers any other compound statement: its parts may run any number of times.
func (l *lowerer) control(n *syntax.Node) *ir.Node {
	node := ir.At(n, ir.Control)
	for _, child := range n.Children {
		if child.Is("resource_specification") {
			node.Body = append(node.Body, l.control(child).Body...)
		} else {
			node.Body = append(node.Body, l.block(child)...)
		}
	}
	return node
}

// resource lowers the variable of a try or of a catch.
func (l *lowerer) resource(n *syntax.Node) []*ir.Node {
	if n.Field("name") == nil {
		return nil
	}
	declared := n.Field("type")
	if caught := n.First("catch_type"); caught != nil {
		declared = caught.Child(0)
	}
	variable := l.variable(n.Field("name"), declared)
	variable.Kids = append(variable.Kids, l.expressions(n.Fields("value"))...)
	return one(variable)
}

func (l *lowerer) try(n *syntax.Node) *ir.Node {
	node := l.control(n)
	catch, body := n.First("catch_clause"), n.Field("body")
	if catch == nil {
		node.Kind = ir.Block
		return node
	}
	// try { f(); fail(); } catch (E expected) {} is how JUnit 3 and 4 expect an error.
	caught := catch.First("catch_formal_parameter").First("catch_type")
	if len(n.Children) == 2 && len(body.All()) == 2 && len(catch.Field("body").All()) == 0 && len(caught.All()) == 1 && len(node.Body) == 3 &&
		node.Body[0].Is(ir.Call) && body.Child(1).Child(0).Field("name").Source() == "fail" && !among(" Throwable Error AssertionError ", caught.Text) {
		throws := throwing(caught.Text+".class", node.Body[0])
		throws.Start, throws.End = node.Start, node.End
		return throws
	}
	return node
}

// throwing returns the assertion that a call ends in an error of a class.
func throwing(class string, call *ir.Node) *ir.Node {
	thunk := &ir.Node{Kind: ir.Func, Start: call.Start, End: call.End, Kids: one(call), Def: &ir.Def{}}
	assertion := &ir.Node{Kind: ir.Assert, Start: call.Start, End: call.End, Kids: one(thunk.Written("() -> ", ""))}
	return assertion.Written("assertThrows("+class+", ", ")")
}

// variable returns the declaration of a name with a type and no value.
func (l *lowerer) variable(name, declared *syntax.Node) *ir.Node {
	node := ir.At(name, ir.Assign, ir.At(name, ir.Name).Called(name.Source())).With(ir.Declares)
	node.Type = l.typeOf(declared)
	return node
}

// variables lowers a declaration of local variables or of fields, to a statement for each.
func (l *lowerer) variables(n *syntax.Node) []*ir.Node {
	var nodes []*ir.Node
	for _, declarator := range n.Fields("declarator") {
		node := l.variable(declarator.Field("name"), n.Field("type"))
		node.Start, node.End = n.Start, n.End()
		dimensions := declarator.Field("dimensions")
		if dimensions != nil {
			node.Type = arrayOf(node.Type)
		}
		if value := declarator.Field("value"); value != nil {
			node.Kids = append(node.Kids, l.value(value, n.Field("type").Source()+dimensions.Source()))
		}
		nodes = append(nodes, node)
	}
	return nodes
}

// expressionStatement lowers an expression n that is there for what it does.
func (l *lowerer) expressionStatement(n, whole *syntax.Node) []*ir.Node {
	name, arguments := n.Field("name").Source(), n.Field("arguments")
	switch {
	case n == nil || n.Field("object").Is("super") && strings.EqualFold(name, "setUp"):
		return nil // the walker runs the set-up of every base class
	case name == "assumeTrue" && arguments.Child(0).Is("false"), name == "assumeFalse" && arguments.Child(0).Is("true"),
		name == "abort" && (n.Field("object").Source() == "Assumptions" || strings.HasSuffix(l.imported[name], "Assumptions")):
		return one(ir.At(whole, ir.Skip))
	case name == "assertAll" && !slices.ContainsFunc(arguments.All(), func(a *syntax.Node) bool { return !a.Is("lambda_expression", "string_literal") }):
		var body []*ir.Node
		for _, lambda := range arguments.All() {
			body = append(body, l.block(lambda.Field("body"))...)
		}
		return one(ir.At(whole, ir.Block).Holding(body))
	}
	if assertion := l.assertion(n, whole); assertion != nil {
		return one(assertion)
	}
	node := l.operand(n)
	if node.Is(ir.Assign) {
		node.Start, node.End = whole.Start, whole.End()
	}
	return one(node)
}

const (
	// assertionClasses hold the frameworks' assertions, as softly does those of AssertJ.
	assertionClasses = " Assert Assertions MatcherAssert Truth TestCase softly "
	// binaryAssertions take two operands and unaryAssertions one, besides any message.
	binaryAssertions = " assertEquals assertNotEquals assertArrayEquals assertIterableEquals assertSame assertNotSame assertThrows assertThrowsExactly "
	unaryAssertions  = " assertTrue assertFalse assertNull assertNotNull "
)

// assertion lowers a framework's assertion to its operands, or returns nil. The names
// of its chain are only text, so that none is taken for the function that is asked for.
func (l *lowerer) assertion(n, whole *syntax.Node) *ir.Node {
	var calls []*syntax.Node
	for ; n.Is("method_invocation"); n = n.Field("object") {
		calls = append(calls, n)
	}
	if len(calls) == 0 {
		return nil
	}
	slices.Reverse(calls)
	first, class := calls[0].Field("name").Source(), n.Source()[strings.LastIndex(n.Source(), ".")+1:]
	fluent := (strings.HasPrefix(first, "assertThat") || first == "assertWithMessage") && (len(calls) > 1 || first == "assertThat")
	known := among(binaryAssertions+unaryAssertions+"assertInstanceOf assertDoesNotThrow fail ", first) && len(calls) == 1
	if !fluent && !known || n == nil && l.methods[first] || n != nil && !among(assertionClasses, class) {
		return nil
	}
	node, text := ir.At(whole, ir.Assert), ""
	node.Def = &ir.Def{}
	for _, call := range calls {
		name, operands := call.Field("name").Source(), call.Field("arguments").All()
		kept := l.withoutMessage(name, class, operands)
		node.Def.Uses = append(node.Def.Uses, l.expressions(slices.DeleteFunc(slices.Clone(operands), func(o *syntax.Node) bool { return len(kept) == len(operands) || slices.Contains(kept, o) }))...)
		text += "." + name + "("
		for i, operand := range kept {
			node.Texts, node.Kids, text = append(node.Texts, text), append(node.Kids, l.operand(operand)), ""
			if i < len(kept)-1 {
				text = ", "
			}
		}
		text += ")"
	}
	node.Texts = append(node.Texts, text)
	node.Texts[0] = node.Texts[0][1:]
	return node
}

// withoutMessage drops the message for a failure, where the imports tell which operand that is.
func (l *lowerer) withoutMessage(name, class string, operands []*syntax.Node) []*syntax.Node {
	switch {
	case among(" as describedAs withFailMessage overridingErrorMessage ", name):
		return nil
	case name == "assertThat" && len(operands) == 3:
		return operands[1:]
	case among(unaryAssertions, name) && len(operands) == 2, among(binaryAssertions, name) && len(operands) == 3:
	default:
		return operands
	}
	last := operands[len(operands)-1]
	source := l.frameworkOf(name, class)
	switch {
	case strings.Contains(source, "jupiter") || strings.Contains(source, "testng"):
		if !strings.HasSuffix(name, "Equals") || isText(operands[0]) || isText(last) || last.Is("lambda_expression") {
			return operands[:len(operands)-1]
		}
	case source != "" && (!strings.HasSuffix(name, "Equals") || isText(operands[0])):
		return operands[1:]
	}
	return operands
}

// frameworkOf returns the package that an assertion comes from, or "".
func (l *lowerer) frameworkOf(name, class string) string {
	if class != "" {
		name = class
	}
	sources := append([]string{l.imported[name]}, l.wildcards...)
	for _, source := range append(sources, l.imported["TestCase"]) {
		if strings.Contains(source, "junit") && !strings.Contains(source, "params") || strings.Contains(source, "testng") {
			return source
		}
	}
	return ""
}

// isText reports whether an expression is certain to be a string.
func isText(n *syntax.Node) bool {
	if n.Is("binary_expression") && n.Field("operator").Source() == "+" {
		return isText(n.Field("right")) || isText(n.Field("left"))
	}
	return n.Is("string_literal") || n.Is("method_invocation") && among(" format formatted toString ", n.Field("name").Source())
}
