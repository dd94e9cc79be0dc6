package walk

import (
	"slices"
	"strings"

	"exemplar/internal/suite/ir"
)

func (r *run) block(body []*ir.Node, s *scope) flow {
	for i, n := range body {
		if r.frame.depth == 0 && r.mode == testing {
			r.statement = n
		}
		if !r.step() {
			return returns
		}
		r.depth++
		end := r.execute(n, s, body[i+1:])
		r.depth--
		r.doubt = r.doubt || r.pendingDoubt || n.Has(ir.Broken)
		if end != goesOn {
			return end
		}
	}
	return goesOn
}

func (r *run) blockScope(s *scope) *scope {
	if r.dialect.FunctionScoped {
		return s
	}
	return s.child()
}

func (r *run) execute(n *ir.Node, s *scope, after []*ir.Node) flow {
	switch n.Kind {
	case ir.Assign:
		r.assign(n, s)
	case ir.Assert:
		r.assert(n, s)
	case ir.Block:
		return r.block(n.Body, r.blockScope(s))
	case ir.Test, ir.Group:
		r.subtest(n, s)
	case ir.If:
		return r.branch(n, s, after)
	case ir.Loop:
		return r.loop(n, s, len(after) == 0)
	case ir.Control:
		r.control(n, s)
	case ir.Return, ir.Continue, ir.Break:
		return r.jump(n, s)
	case ir.Fail:
		r.fail()
	case ir.Skip:
		if r.uncertain == 0 {
			r.outcome.skip = "is skipped as it runs"
		}
	case ir.Import, ir.Class, ir.Module:
		r.defineLocal(n, s)
	case ir.Func:
		r.defineLocal(n, s)
		r.doubt = r.doubt || n.Has(ir.Altered) // its decorator may register it somewhere
		if !n.Has(ir.Subordinate) {
			r.evaluate(n, s)
		}
	default:
		r.effect(r.evaluateStatement(n, s))
	}
	return goesOn
}

func (r *run) defineLocal(n *ir.Node, s *scope) {
	defined := s.define(n)
	if !n.Is(ir.Class) || !r.dialect.FunctionScoped && !slices.ContainsFunc(n.Body, func(member *ir.Node) bool { return len(member.Kids) != 1 }) {
		return
	}
	// Its methods are part of the test, and its definition may register it somewhere.
	r.doubt = true
	inner := r.innerScope(defined)
	for _, member := range n.Body {
		if member.Is(ir.Func) {
			r.evaluate(member, inner)
		} else if member.Is(ir.Assign) {
			r.assigned(member, inner)
		}
	}
}

// effect notes that an expression was evaluated only for what it does.
func (r *run) effect(t *term) {
	for t.node.Is(ir.Wrap) && len(t.kids) > 0 {
		t = t.kids[0]
	}
	if t.followed || !holdsCall(t) || slices.Contains(r.dialect.Harmless, t.node.Path()) {
		return
	}
	if t.node.Is(ir.Call) && t.kids[0].node.Is(ir.Member) {
		r.change(t.kids[0].kids[0])
		return
	}
	r.doubt = true
}

// change notes that an object has been altered. Only a literal of the test's own
// is sure to be out of the target's sight.
func (r *run) change(object *term) {
	r.use(object, &term{})
	r.changes++
	local := r.noteChanged(object)
	if literal := object.value.literal; !local || literal == nil || literal.node.Is(ir.Call) {
		r.doubt = true
	}
}

func (r *run) branch(n *ir.Node, s *scope, after []*ir.Node) flow {
	condition := r.evaluate(n.Kid(0), s)
	truth, known := r.truth(condition)
	if !known && r.mode != inference && len(n.Kids) > 0 {
		truth, known = r.failingBranch(n, condition, after, s)
	}
	var otherwise []*ir.Node
	if len(n.Kids) > 1 {
		otherwise = n.Kids[1:]
	}
	if known && r.mode != inference {
		r.branched = true
		if truth {
			return r.block(n.Body, r.blockScope(s))
		}
		return r.block(otherwise, s)
	}
	// A skip that depends on the test's own values may be what keeps a wrong row from failing.
	r.doubt = r.doubt || holdsSkip(n) && usesVariables(condition)
	r.maybe(n.Body, r.blockScope(s))
	r.maybe(otherwise, s)
	return goesOn
}

func holdsSkip(n *ir.Node) bool {
	if n == nil {
		return false
	}
	return n.Is(ir.Skip) || slices.ContainsFunc(n.Body, holdsSkip) || n.Is(ir.If) && holdsSkip(n.Kid(1))
}

func usesVariables(t *term) (uses bool) {
	visit(t, func(part *term) {
		uses = uses || part.isLocal() && !part.binding.handle
	})
	return uses
}

func (r *run) control(n *ir.Node, s *scope) {
	s = r.blockScope(s)
	for _, kid := range n.Kids {
		// What a with statement enters, for one, may change anything.
		r.doubt = holdsCall(r.evaluate(kid, s)) || r.doubt
	}
	r.maybe(n.Body, s)
}

// maybe follows statements that may run any number of times.
func (r *run) maybe(body []*ir.Node, s *scope) {
	r.uncertain++
	r.block(body, s)
	r.uncertain--
}

func (r *run) jump(n *ir.Node, s *scope) flow {
	if n.Is(ir.Return) && len(n.Kids) > 0 {
		result := r.evaluate(n.Kids[0], s)
		r.frame.returns++
		if earlier := r.frame.result; earlier != nil && earlier.value.sort == instance && result.value.sort == instance {
			r.frame.mixed = r.frame.mixed || earlier.value.def != nil && result.value.def != nil && earlier.value.def.node != result.value.def.node
		}
		if r.frame.result == nil || r.frame.result.value.def == nil && r.frame.result.value.parts == nil {
			r.frame.result = result
		}
	}
	switch {
	case r.uncertain > r.frame.uncertain || n.Is(ir.Break):
		r.frame.leftEarly = true
		return goesOn
	case n.Is(ir.Continue):
		return continues
	}
	return returns
}

// subtest follows a test inside a test, which names the row that it is run for.
func (r *run) subtest(n *ir.Node, s *scope) {
	title, known := r.title(n, s)
	outerName := r.subtestName
	if known {
		r.subtestName = strings.TrimPrefix(outerName+"/"+title, "/")
		if len(r.outcome.rows) > 0 && r.outcome.name == "" {
			r.outcome.name = r.subtestName
		}
	}
	defer func() { r.subtestName = outerName }()
	inner := s.child()
	r.bindParameters(n.Def.Params, nil, inner)
	outer := r.frame
	r.frame = &frame{depth: outer.depth, uncertain: r.uncertain, leftEarly: outer.leftEarly}
	if n.Def.Skip != "" {
		r.within(&outcome{skip: n.Def.Skip}, func() { r.block(n.Body, inner) })
	} else {
		r.block(n.Body, inner)
	}
	r.frame = outer
}

// title returns the name of a test or a group, and whether it is the one that a
// runner prints rather than the source of an expression.
func (w *Walker) title(n *ir.Node, s *scope) (string, bool) {
	if n.Def.Title == nil {
		return n.Name, true
	}
	if text, known := plainText(w.newRun(inference).evaluate(n.Def.Title, s)); known {
		return text, true
	}
	return s.file.Source(n.Def.Title), false
}
