package script

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"exemplar/internal/suite/ir"
	"exemplar/internal/suite/syntax"
)

// The words of test runners.
const (
	groupWords = " describe context suite xdescribe xcontext fdescribe module "
	testWords  = " it test specify xit xtest xspecify fit "
	eachWords  = " beforeEach setup "
	onceWords  = " before beforeAll suiteSetup "
	afterWords = " after afterEach afterAll teardown suiteTeardown "
)

func among(words, word string) bool { return word != "" && strings.Contains(words, " "+word+" ") }

// declaration is a call of a runner, such as test.skip.each(rows)(title, body).
type declaration struct {
	// word is the runner's: describe, it, beforeEach and so on.
	word      string
	modifiers []link
	arguments []*syntax.Node
	// unknown is true if it only looks like a test, so that what it does is not known.
	unknown bool
}

// testLike matches the name of a function that may declare a test: itIf, testProp.
var testLike = regexp.MustCompile(`\bit([A-Z_]|\b)|(?i:test|describe)|It\b`)

// declared reads a call as one of a runner.
func (l *lowerer) declared(n *syntax.Node) (declaration, bool) {
	if !n.Is("call_expression") || !l.mayTest {
		return declaration{}, false
	}
	d := declaration{arguments: n.Field("arguments").All()}
	links := chain(n.Field("function"))
	if len(links) > 0 {
		d.word, d.modifiers = links[0].name, links[1:]
		imported := l.imported[d.word]
		switch {
		case imported != nil && among(" ava tape tap node:test fresh-tape ", imported.Module) && cmp.Or(imported.Member, defaultExport) == defaultExport:
			d.word = "test"
		case imported != nil && isFramework(imported.Module) && imported.Member != "":
			d.word = imported.Member
		case len(links) > 1 && (slices.Contains(l.handles, d.word) || among(" QUnit Deno t tap lab ", d.word)):
			d.word, d.modifiers = links[1].name, links[2:]
		}
	}
	if len(d.modifiers) > 0 && among(groupWords+testWords+eachWords+onceWords+afterWords, d.modifiers[0].name) && among(testWords, d.word) {
		d.word, d.modifiers = d.modifiers[0].name, d.modifiers[1:]
	}
	hasBody := slices.ContainsFunc(d.arguments, isFunction)
	titled := len(d.arguments) > 1 && d.arguments[0].Is("string", "template_string", "binary_expression")
	switch {
	case among(eachWords+onceWords+afterWords, d.word):
		return d, hasBody || !l.running && len(d.arguments) == 1 && !among(" setup teardown ", d.word)
	case among(groupWords, d.word):
		return d, hasBody && len(d.arguments) > 1
	case among(testWords, d.word):
		return d, hasBody || !l.running && l.imported[links[0].name] != nil || !l.running && titled && d.word != "test"
	}
	d.word, d.unknown = "test", true
	callee := n.Field("function").Source()
	return d, hasBody && titled && !l.running && (testLike.MatchString(callee) || strings.Contains(d.arguments[0].Text, " "))
}

// declaresTest reports whether an expression is a call of a runner.
func (l *lowerer) declaresTest(n *syntax.Node) bool {
	_, ok := l.declared(n)
	return ok
}

// runnerCall lowers a test, a group or a hook.
func (l *lowerer) runnerCall(n, whole *syntax.Node) []*ir.Node {
	d, ok := l.declared(n)
	switch {
	case !ok:
		return nil
	case among(afterWords, d.word) || len(d.arguments) == 0:
		return one(nil)
	}
	node := ir.At(whole, ir.Test)
	node.Def = &ir.Def{Line: whole.Start}
	arguments := d.arguments
	if len(arguments) > 1 && !isFunction(arguments[0]) && (!arguments[0].Is("identifier") || slices.ContainsFunc(arguments, isFunction)) {
		node.Def.Title, arguments = l.expression(arguments[0]), arguments[1:]
	}
	at := max(0, slices.IndexFunc(arguments, isFunction))
	if arguments[0].Is("identifier") && at > 0 && l.isAva() {
		at = 0 // a macro, with a function among its arguments
	}
	if isFunction(arguments[at]) {
		node.Def.Params = l.parameters(arguments[at])
	}
	l.modify(node, d)
	inner := place{running: !among(groupWords, d.word), handles: slices.Clip(l.handles)}
	for _, param := range node.Def.Params {
		param.Flags |= ir.Handle
		inner.handles = append(inner.handles, param.Kid(0).LastName())
	}
	if inner.running && isGroup(arguments[at].Field("body"), inner.handles) {
		inner.running, d.word = false, "describe"
	}
	l.within(inner, func() { node.Body = l.testBody(arguments[at:]) })

	switch {
	case among(groupWords, d.word) || d.unknown && slices.ContainsFunc(node.Body, holdsTests):
		node.Kind = ir.Group
		separateChecks(node)
	case among(eachWords+onceWords, d.word):
		node.Kind, node.Flags, node.Def.Title = ir.Func, ir.SetUp, nil
		if among(onceWords, d.word) {
			node.Flags |= ir.Altered // what it makes is shared with other tests, which may change it
		}
	}
	return one(node)
}

func (l *lowerer) isAva() bool {
	return l.imported["test"] != nil && l.imported["test"].Module == "ava"
}

// manySubtests is how many make a test a group, whatever else it does.
const manySubtests = 3

// isGroup reports whether a test's body is there to declare subtests.
func isGroup(body *syntax.Node, handles []string) bool {
	subtests, others := 0, 0
	for _, statement := range body.All() {
		call := statement.Child(0)
		if call.Is("await_expression") {
			call = call.Child(0)
		}
		links := chain(call)
		ofRunner := len(links) == 2 && slices.Contains(handles, links[0].name)
		switch {
		case statement.Is("lexical_declaration", "variable_declaration", "function_declaration"):
		case ofRunner && links[1].name == "test":
			subtests++
		case !ofRunner || !among(" end plan "+eachWords+afterWords, links[1].name):
			others++
		}
	}
	return subtests >= manySubtests || subtests > 0 && others == 0
}

// separateChecks makes a test of each statement of a group that checks something itself.
func separateChecks(group *ir.Node) {
	for i, statement := range group.Body {
		if statement.Is(ir.Func) || statement.Is(ir.Assign) || holdsTests(statement) {
			continue
		}
		for inner := range statement.Walk() {
			if inner.Is(ir.Assert) {
				def := &ir.Def{Line: statement.Start, Title: group.Def.Title}
				group.Body[i] = &ir.Node{Kind: ir.Test, Start: statement.Start, End: statement.End, Body: one(statement), Def: def}
			}
		}
	}
}

// testBody lowers the function of a test, or a call of the one that it names: with
// ava, that is given the runner's object and the arguments after it.
func (l *lowerer) testBody(arguments []*syntax.Node) []*ir.Node {
	function := arguments[0]
	if isFunction(function) {
		return l.block(function.Field("body"))
	}
	if !function.Is("identifier", "member_expression") {
		return one(l.operand(function))
	}
	handle := (&ir.Node{Kind: ir.Name, Name: "t"}).Written("t")
	return one(ir.At(function, ir.Call, append([]*ir.Node{l.operand(function), handle}, l.expressions(arguments[1:])...)...))
}

// macro returns the function of ava's test.macro(…), or nil.
func (l *lowerer) macro(call *syntax.Node) *syntax.Node {
	given := call.Field("arguments").Child(0)
	if call.Field("function").Source() != "test.macro" {
		return nil
	}
	for _, entry := range given.All() {
		if keyOf(entry) == "exec" && isMethod(entry) {
			return cmp.Or(entry.Field("value"), entry)
		}
	}
	if isFunction(given) {
		return given
	}
	return nil
}

const (
	skipped        = "is marked as skipped"
	expectedToFail = "is expected to fail"
)

// modify applies what is chained to the runner's word, and its options.
func (l *lowerer) modify(node *ir.Node, d declaration) {
	if d.unknown {
		node.Flags |= ir.Altered
	}
	if strings.HasPrefix(d.word, "x") {
		node.Def.Skip = skipped
	}
	settings := slices.Clone(d.modifiers)
	for _, options := range d.arguments[:min(2, len(d.arguments))] {
		for _, entry := range options.All() {
			if options.Is("object") && among(" skip todo fails ignore ", keyOf(entry)) {
				settings = append(settings, link{name: keyOf(entry), arguments: []*syntax.Node{cmp.Or(entry.Field("value"), entry)}})
			}
		}
	}
	for _, setting := range settings {
		condition := "true"
		if len(setting.arguments) > 0 && !setting.arguments[0].Is("string") {
			condition = setting.arguments[0].Text
		}
		switch {
		case among(" each for ", setting.name) && len(setting.arguments) > 0:
			l.each(node, setting)
		case among(" only concurrent serial sequential shuffle cb always ", setting.name):
		case among(" failing fails ", setting.name) && condition != "false":
			node.Def.Skip = expectedToFail
		case among(" skip todo skipIf ignore fixme ", setting.name) && condition == "true", among(" runIf if ", setting.name) && condition == "false":
			node.Def.Skip = skipped
		case condition != "false":
			// Whether it runs, or how, depends on something that only the test shows.
			node.Flags |= ir.Altered
			node.Def.Uses = append(node.Def.Uses, l.expressions(setting.arguments)...)
		}
	}
}
