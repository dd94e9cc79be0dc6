package walk

import (
	"slices"

	"exemplar/internal/suite/ir"
)

// A test passes, so it takes no branch that ends in failure. That makes an
// assertion of the condition in "if got != want { t.Error() }", however it is nested.

// failingBranch decides a condition that is not known, where one way must fail the
// test. after holds the statements that follow the If.
func (r *run) failingBranch(n *ir.Node, condition *term, after []*ir.Node, s *scope) (truth, known bool) {
	switch {
	case r.mustFail(n.Body, s):
	case r.mustFail(n.Kids[1:], s) || len(n.Kids) == 1 && endsInJump(n.Body) && r.mustFail(after, s):
		truth = true
	default:
		return false, false
	}
	if truth || len(n.Kids) > 1 {
		n = nil
	}
	r.assume(condition, truth, n)
	return truth, true
}

func endsInJump(body []*ir.Node) bool {
	return len(body) > 0 && (body[len(body)-1].Is(ir.Return) || body[len(body)-1].Is(ir.Continue))
}

// mustFail reports whether statements are sure to reach a Fail. It follows none of them.
func (r *run) mustFail(body []*ir.Node, s *scope) bool {
	fails, _ := r.lookAhead(body, s)
	return fails
}

// lookAhead is mustFail, and also reports whether what comes next is sure to be reached.
func (r *run) lookAhead(body []*ir.Node, s *scope) (fails, passes bool) {
	for _, n := range body {
		inner := n.Body
		switch {
		case !r.step():
			return false, false
		case n.Is(ir.Fail):
			return true, false
		case n.Is(ir.If) && s != nil:
			mode := r.mode
			r.mode = inference
			truth, known := r.truth(r.evaluate(n.Kid(0), s))
			r.mode = mode
			if !known {
				return false, false
			}
			if !truth {
				inner = n.Kids[1:]
			}
		case n.Is(ir.Assign):
			s = nil // later conditions may use what it binds
		case n.Kind >= ir.Assign && !n.Is(ir.Block):
			return false, false
		}
		if fails, passes = r.lookAhead(inner, s); !passes {
			return fails, false
		}
	}
	return false, true
}

// fail follows a Fail that no condition accounts for.
func (r *run) fail() {
	r.checks++
	if r.mode == testing && len(r.outcome.hits) > 0 {
		r.outcome.unreduced = true
	}
}

// assume takes a condition to have a truth, and makes an assertion of each part of it
// that must then hold. statement is the If that says only this, if there is one.
func (r *run) assume(condition *term, truth bool, statement *ir.Node) {
	t := peel(condition)
	if _, known := r.truth(t); known || !r.step() {
		return
	}
	if condition.ref != nil {
		statement = nil
	}
	if t.node.Is(ir.Not) && len(t.kids) == 1 {
		r.assume(t.kids[0], !truth, statement)
		return
	}
	if !t.node.Is(ir.Operator) || len(t.kids) != 2 {
		r.assumeSimple(condition, truth, statement)
		return
	}
	operator := t.node.Name
	for i, side := range t.kids {
		other, known := r.truth(t.kids[1-i])
		switch {
		case operator == "&&" && truth, operator == "||" && !truth:
			r.assume(side, truth, nil)
		case known && (operator == "&&" || operator == "||"):
			r.assume(side, truth, nil)
			return
		case known && (operator == "==" || operator == "!=") && isCondition(peel(side)):
			r.assume(side, other == (truth == (operator == "==")), statement)
			return
		}
	}
	if operator != "&&" && operator != "||" || truth != (operator == "&&") {
		r.assumeSimple(condition, truth, statement)
	}
}

// peel returns what a term stands for, without its brackets.
func peel(t *term) *term {
	for {
		switch {
		case t.ref != nil:
			t = t.ref
		case t.node.Has(ir.Brackets) && len(t.kids) == 1:
			t = t.kids[0]
		default:
			return t
		}
	}
}

func isCondition(t *term) bool {
	return t.node.Is(ir.Not) || t.node.Is(ir.Operator) && slices.Contains([]string{"==", "!=", "&&", "||", ir.Wraps}, t.node.Name)
}

// assumeSimple asserts a condition that cannot be taken apart.
func (r *run) assumeSimple(condition *term, truth bool, statement *ir.Node) {
	t := peel(condition)
	c := claim{left: condition, holds: truth}
	if t.node.Is(ir.Operator) && len(t.kids) == 2 {
		c = claim{left: t.kids[0], operator: t.node.Name, right: t.kids[1], holds: truth}
	}
	if c.operator == "!=" {
		c.operator, c.holds = "==", !truth
	}
	if c.operator == "==" && (isNullValue(c.left) || isResult(c.right) && !isResult(c.left)) {
		c.left, c.right = c.right, c.left
	}
	switch {
	case r.uncertain > 0:
	case c.operator == "":
		put(&r.facts, t, truth)
	case c.isAboutNull():
		put(&r.facts, peel(c.left), !c.holds)
	}
	if r.claimResult(c) {
		return
	}

	assertion := &term{node: &ir.Node{Kind: ir.Assert}, kids: []*term{condition}}
	switch {
	case c.operator == "==":
		// The sides are those of an operator, which has them bracketed where they need it.
		sides := &ir.Node{Kind: ir.Operator, Name: "==", Texts: []string{"", " != ", ""}}
		if c.holds {
			sides.Texts[1] = " == "
		}
		assertion.kids[0] = &term{node: sides, kids: []*term{c.left, c.right}, hit: t.hit}
		assertion.node.Written("assert (", ")")
		r.finish(assertion.kids[0])
		delete(r.unshown, t)
	case truth:
		assertion.node.Written("assert (", ")")
	case t.node.Is(ir.Operator) && !condition.node.Has(ir.Brackets):
		assertion.node.Written("assert (!(", "))")
	default:
		assertion.node.Written("assert (!", ")")
	}
	r.check(assertion, statement)
	// A call that is only seen not to fail was made for what it does.
	if call := peel(c.left); c.isAboutNull() && c.holds && call.node.Is(ir.Call) && !call.hit && r.mode == testing {
		r.markUnshown(call)
	}
}

// claim is a condition with at most one operator, and whether it holds.
type claim struct {
	left, right *term
	operator    string
	holds       bool
}

func (c claim) isAboutNull() bool {
	return (c.operator == "==" || c.operator == ir.Wraps) && isNullValue(c.right)
}
