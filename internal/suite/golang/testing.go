package golang

import (
	"slices"
	"strings"

	"exemplar/internal/lang"
	"exemplar/internal/suite/ir"
	"exemplar/internal/suite/syntax"
)

const (
	failures = " Error Errorf Fatal Fatalf Fail FailNow "
	// inertMethods are those of testing.T that have no bearing on any result.
	inertMethods = " Helper Parallel Log Logf "
)

// callStatement lowers a call that stands alone, which may be one to the test runner.
func (l *lowerer) callStatement(n *syntax.Node) *ir.Node {
	object, name, args := n.Field("Fun").Field("X"), calleeName(n), n.Fields("Args")
	onHandle := l.isHandle(object)
	switch {
	case onHandle && listed(failures, name), object == nil && name == "panic", object.Source() == "log" && strings.HasPrefix(name, "Fatal"):
		return ir.At(n, ir.Fail, ir.Each(args, l.expression)...)
	case onHandle && strings.HasPrefix(name, "Skip"):
		return ir.At(n, ir.Skip)
	case onHandle && listed(inertMethods, name):
		if !slices.ContainsFunc(args, holdsCall) {
			return nil
		}
		return ir.At(n, ir.Other, ir.Each(args, l.expression)...)
	case name == "Run" && len(args) == 2 && args[1].Is("FuncLit") && (onHandle || l.isReceiver(object)):
		subtest := l.callable(args[1])
		subtest.Kind, subtest.Start, subtest.End = ir.Test, n.Start, n.End()
		subtest.Def.Line, subtest.Def.Title = n.Start, l.expression(args[0])
		markSkip(subtest)
		return subtest
	case name == "Run" && len(args) == 2 && onHandle && !args[1].Is("CallExpr"):
		subtest := ir.At(n, ir.Test).Holding([]*ir.Node{ir.At(args[1], ir.Call, l.expression(args[1]))})
		subtest.Def = &ir.Def{Line: n.Start, Title: l.expression(args[0])}
		return subtest
	}
	if check := l.testify(n); check != nil {
		return check
	}
	if spec := l.ginkgo(n); spec != nil {
		return spec
	}
	return l.expression(n)
}

func holdsCall(n *syntax.Node) bool { return strings.Contains(n.Text, "(") && !n.Is("BasicLit") }

func (l *lowerer) isReceiver(n *syntax.Node) bool { return n.Is("Ident") && n.Text == l.receiver }

// isHandle reports whether an expression is a *testing.T or the like.
func (l *lowerer) isHandle(n *syntax.Node) bool {
	return n.Is("Ident") && l.handles[n.Text] || calleeName(n) == "T" && l.isReceiver(n.Field("Fun").Field("X"))
}

// isTestify reports whether an expression names one of testify's packages. A pasted
// test may have no imports.
func (l *lowerer) isTestify(n *syntax.Node) bool {
	if !n.Is("Ident") {
		return false
	}
	module, imported := l.imports[n.Text]
	return strings.HasSuffix(module, "testify/assert") || strings.HasSuffix(module, "testify/require") ||
		!imported && listed(" assert require ", n.Text)
}

// isMock reports whether an expression is an object that the test made itself. An
// assertion that reports to one may be meant to fail.
func (l *lowerer) isMock(n *syntax.Node) bool {
	return strings.HasPrefix(n.Source(), "&") || strings.HasPrefix(n.Source(), "new(") || n.Is("Ident") && l.mocks[n.Text]
}

// isChecker reports whether an expression has testify's assertions as its methods.
func (l *lowerer) isChecker(n *syntax.Node) bool {
	object, name := n.Field("Fun").Field("X"), calleeName(n)
	return n.Is("Ident") && l.checkers[n.Text] || name == "New" && l.isTestify(object) && !l.isMock(n.Field("Args")) ||
		listed(" Require Assert ", name) && l.isReceiver(object)
}

// testify lowers an assertion to an If that fails unless it holds. It returns nil
// for any other expression, and for an assertion whose meaning is not known.
func (l *lowerer) testify(call *syntax.Node) *ir.Node {
	object, args := call.Field("Fun").Field("X"), call.Fields("Args")
	switch {
	case l.isChecker(object), l.isReceiver(object) && strings.HasSuffix(l.imports["suite"], "testify/suite"):
	case l.isTestify(object) && len(args) > 0 && !l.isMock(args[0]):
		args = args[1:]
	default:
		return nil
	}
	name := calleeName(call)
	if listed(" Fail Failf FailNow FailNowf ", name) {
		return ir.At(call, ir.Fail, ir.Each(args, l.expression)...)
	}
	form, arity := lang.TestifyForm(name)
	if form == "" || len(args) < arity || strings.Contains(call.Text, "...)") {
		return nil
	}
	failure := ir.At(call, ir.Fail, ir.Each(args[arity:], l.expression)...)
	return ir.At(call, ir.If, ir.At(call, ir.Not, l.fill(form, call, args))).Holding([]*ir.Node{failure})
}

// fill returns the condition that one of package lang's forms makes of a call's arguments.
func (l *lowerer) fill(form string, call *syntax.Node, args []*syntax.Node) *ir.Node {
	for _, operator := range []string{"==", "!=", ">", ">=", "<", "<="} {
		if left, right, found := strings.Cut(form, " "+operator+" "); found {
			return operation(call, l.fill(left, call, args), operator, l.fill(right, call, args))
		}
	}
	if function, inside, found := strings.Cut(strings.TrimSuffix(form, ")"), "("); found && inside != "" {
		left, right, binary := strings.Cut(inside, ", ")
		if !binary {
			return ir.At(call, ir.Call, ir.At(nil, ir.Name).Called(function).Written(function), l.fill(left, call, args)).Written("", "(", ")")
		}
		return ir.At(call, ir.Operator, l.fill(left, call, args), l.fill(right, call, args)).Called(comparison(function)).Written(function+"(", ", ", ")")
	}
	if object, found := strings.CutSuffix(form, ".Error()"); found {
		method := ir.At(call, ir.Member, l.fill(object, call, args)).Called("Error").Written("", ".Error")
		return ir.At(call, ir.Call, method).Written("", "()")
	}
	if form[0] == '$' {
		return l.operand(args[form[1]-'1'])
	}
	return ir.At(nil, ir.Scalar).With(ir.Falsy).Written(form) // nil or false
}
