package script

import (
	"slices"
	"strings"

	"exemplar/internal/suite/ir"
	"exemplar/internal/suite/syntax"
)

// link is one step of a chain such as expect(a).not.toBe(b).
type link struct {
	// name is empty for a first step that is no name.
	name string
	// node is the chain up to the step's name.
	node *syntax.Node
	// called is true if arguments follow the name.
	called    bool
	arguments []*syntax.Node
}

// chain takes an expression apart at its dots.
func chain(n *syntax.Node) []link {
	var links []link
	for n != nil {
		var step link
		if callee := n.Field("function"); n.Is("call_expression") && callee.Is("identifier", "member_expression") {
			given := n.Field("arguments")
			step.called, step.arguments, n = true, given.All(), callee
			if given.Is("template_string") {
				step.arguments = []*syntax.Node{given}
			}
		}
		step.node = n
		if n.Is("identifier", "this", "member_expression") {
			step.name = keyOf(n)
		}
		links = append(links, step)
		if !n.Is("member_expression") {
			break
		}
		n = n.Field("object")
	}
	slices.Reverse(links)
	return links
}

// isRunner reports whether a name is the object that a runner gives a test.
func (l *lowerer) isRunner(name string) bool {
	return name != "" && (name == "this" && !l.isSource || slices.Contains(l.handles, name))
}

// isSkip reports whether a call skips the test that makes it.
func (l *lowerer) isSkip(n *syntax.Node) bool {
	links := chain(n)
	if !n.Is("call_expression") || slices.ContainsFunc(n.Field("arguments").All(), isFunction) {
		return false
	}
	first := n.Field("arguments").Child(0)
	if first != nil && !first.Is("string", "template_string", "true") {
		return false // it is skipped on a condition
	}
	if len(links) == 1 {
		return among(" pending skip ", links[0].name) && l.imported[links[0].name] == nil && !l.isSource
	}
	return len(links) == 2 && l.isRunner(links[0].name) && among(" skip todo ", links[1].name)
}

// isBookkeeping reports whether a call is only for the runner: it checks nothing,
// and changes nothing that the code under test can see.
func (l *lowerer) isBookkeeping(n *syntax.Node) bool {
	links := chain(n)
	switch {
	case !n.Is("call_expression") || l.isSource:
		return false
	case among(" assertType expectType expectTypeOf ", links[0].name):
		// Only the compiler checks it, but what it is given still runs.
		return !slices.ContainsFunc(links[0].arguments, func(given *syntax.Node) bool { return strings.Contains(given.Text, "(") })
	case len(links) == 1:
		return l.isRunner(links[0].name) && len(links[0].arguments) == 0 || links[0].name == "should"
	case len(links) != 2:
		return false
	case l.isRunner(links[0].name) && isWaived(links):
		return true
	case l.isRunner(links[0].name):
		return among(" plan end pass comment log diagnostic timeout timeoutAfter slow retries expect ", links[1].name) && links[1].called
	}
	const calls = " expect.assertions expect.hasAssertions expect.extend chai.use chai.should jest.setTimeout test.run" +
		" jest.clearAllMocks jest.restoreAllMocks vi.clearAllMocks vi.restoreAllMocks "
	return among(calls, links[0].name+"."+links[1].name)
}

// isWaived reports whether an assertion of tape or tap has an option that lets it fail.
func isWaived(links []link) bool {
	arguments := links[1].arguments
	if len(arguments) == 0 || len(arguments) <= min(2, operandCount(links, 1)) || !arguments[len(arguments)-1].Is("object") {
		return false
	}
	return slices.ContainsFunc(arguments[len(arguments)-1].Children, func(entry *syntax.Node) bool { return among(" skip todo ", keyOf(entry)) })
}

// assertionChain returns an assertion's steps under the names that package lang
// knows: it starts with expect, assert or t. With should, that is the first step.
func (l *lowerer) assertionChain(n *syntax.Node) ([]link, bool) {
	if n.Is("await_expression") {
		n = n.Child(0)
	}
	links := chain(n)
	if len(links) == 0 || !l.mayTest {
		return nil, false
	}
	if at := slices.IndexFunc(links, func(step link) bool { return step.name == "should" }); at > 0 && at < len(links)-1 {
		subject := link{name: "expect", called: true, arguments: []*syntax.Node{links[at].node.Field("object")}}
		return append([]link{subject}, links[at+1:]...), true
	}
	if len(links) > 1 && (links[0].name == "chai" || l.isRunner(links[0].name)) && among(" assert expect ", links[1].name) {
		links = links[1:]
	}
	root, imported := links[0].name, l.imported[links[0].name]
	switch {
	case imported != nil && isFramework(imported.Module) && strings.Contains(imported.Module, "assert"):
		links[0].name = "assert"
		if imported.Member != "" && !among(" default strict ", imported.Member) {
			links[0].name = imported.Member
			links = slices.Insert(links, 0, link{name: "assert"})
		}
	case root == "expect" || root == "assert":
	case root != "this" && l.isRunner(root) && len(links) == 2 && links[1].called && !among(" mock teardown after context ", links[1].name):
		links[0].name = "t"
	default:
		return nil, false
	}
	return links, slices.ContainsFunc(links, func(step link) bool { return step.called })
}

// assertion lowers an assertion to its operands. The names of its chain are only
// text, so that none is taken for the function that is asked for.
func (l *lowerer) assertion(n, whole *syntax.Node) []*ir.Node {
	links, ok := l.assertionChain(n)
	if !ok {
		return nil
	}
	throws := slices.ContainsFunc(links, func(step link) bool { return strings.Contains(strings.ToLower(step.name), "throw") })
	throws = throws && !slices.ContainsFunc(links, func(step link) bool { return step.name == "rejects" || step.name == "throwsAsync" })
	node, text := ir.At(whole, ir.Assert), ""
	node.Def = &ir.Def{}
	for i, step := range links {
		if i > 0 {
			text += "."
		}
		text += step.name
		if !step.called {
			continue
		}
		text += "("
		operands := step.arguments[:min(len(step.arguments), operandCount(links, i))]
		node.Def.Uses = append(node.Def.Uses, l.expressions(step.arguments[len(operands):])...)
		for j, operand := range operands {
			lowered := l.operand(operand)
			if throws && len(node.Kids) == 0 {
				lowered = l.thunk(lowered)
			}
			node.Texts, node.Kids, text = append(node.Texts, text), append(node.Kids, lowered), ""
			if j < len(operands)-1 {
				text = ", "
			}
		}
		text += ")"
	}
	node.Texts = append(node.Texts, text)
	return one(node)
}

// operandCount returns how many of a step's arguments are not a message for a failure.
func operandCount(links []link, at int) int {
	switch name := links[at].name; {
	case at == 0 || among(" ok true false notOk truthy falsy isTrue isFalse ", name):
		return 1
	case links[0].name != "expect" && among(" equal strictEqual deepEqual deepStrictEqual is same ", name):
		return 2
	}
	return len(links[at].arguments)
}

// thunk returns what an assertion expects to throw as () => call, where it can be.
func (l *lowerer) thunk(function *ir.Node) *ir.Node {
	if function.Is(ir.Member) || function.Is(ir.Name) && l.imported[function.Name] != nil {
		call := &ir.Node{Kind: ir.Call, Start: function.Start, End: function.End, Kids: one(function)}
		return call.Written("() => ", "()")
	}
	if !function.Is(ir.Func) || len(function.Body) != 1 || len(function.Def.Params) > 0 {
		return function
	}
	only := function.Body[0]
	if only.Is(ir.Return) && len(only.Kids) == 1 {
		only = only.Kids[0]
	}
	if only.Is(ir.Call) {
		function.Kids, function.Body, function.Texts = one(only), nil, []string{"() => ", ""}
	}
	return function
}
