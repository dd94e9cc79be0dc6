package walk

import (
	"slices"
	"strings"

	"exemplar/internal/suite/ir"
)

// mode is what a run is following.
type mode uint8

const (
	// testing is a test and its helpers.
	testing mode = iota
	// setUp is a fixture, a set-up method or a constant.
	setUp
	// inference is the project's own code, for the type of a result.
	inference
)

// A run may visit runSteps nodes, and all the runs of a walk walkSteps, which is
// some seconds' work. Loops within loops and helpers could otherwise take any time.
const (
	runSteps  = 4_000_000
	walkSteps = 40_000_000
	// stopEvery is how many steps pass between looks at the context.
	stopEvery = 1 << 12
)

// run follows one execution of a test, for one row of its tables.
type run struct {
	*Walker
	mode mode
	// lastStep is the value of steps at which the run gives up.
	lastStep int

	// outcome gathers what is found for the row at hand.
	outcome *outcome
	// statement is the one of the test itself that is being followed.
	statement *ir.Node
	// subtestName names the subtest that is being followed, if any.
	subtestName string
	// frame is the function that is being followed.
	frame *frame
	// doubt is true once something has run that may change what the target does.
	// pendingDoubt becomes doubt when the statement at hand ends.
	doubt, pendingDoubt bool
	// uncertain counts the enclosing statements that may not run exactly once.
	uncertain int
	// branched is true once a condition has been decided by a value.
	branched bool
	// hits counts the calls of the target so far, checks the assertions, and serial
	// the local variables.
	hits, checks, serial int
	// oldestChanged is the least serial of a variable whose object has been changed.
	oldestChanged int

	// users lists the calls that have been given an object, and so may have changed it.
	users map[*term][]*term
	// unshown holds the calls that were assigned and are in no assertion yet, and
	// the calls of the target that are in no short case yet.
	unshown map[*term]bool
	// hidesCalls is true if one of the first kind is left when the run ends.
	hidesCalls bool
	// fields and overlay hold what the run has assigned to the test's own object
	// and to static variables. fixtures holds each fixture's one result.
	fields   map[string]*binding
	overlay  map[*binding]*binding
	fixtures map[*binding]*term

	// facts holds what assertions have shown of values: whether each is true, or not null.
	facts map[*term]bool

	// rowScope binds the variables of the test's tables.
	rowScope *scope
	// rowEdits are how the test is shown for its rows.
	rowEdits edits

	// sawOwner is true once a value of the target's type has come up, and sawRival
	// once one of another type with a member of the target's name has.
	sawOwner, sawRival bool
	// namesake describes something else of the target's name that was called.
	namesake string
}

// frame is a function that is being followed.
type frame struct {
	depth  int
	result *term
	// uncertain is the run's count on entry.
	uncertain int
	// returns counts the return statements met.
	// mixed is true if they return objects of different types.
	returns int
	mixed   bool
	// leftEarly is true once it may have been left, so that what follows may not run.
	leftEarly bool
}

// flow is how a statement ends.
type flow uint8

const (
	goesOn flow = iota
	continues
	returns
)

func (w *Walker) newRun(mode mode) *run {
	return &run{Walker: w, mode: mode, lastStep: min(w.steps+runSteps, walkSteps), outcome: &outcome{}, frame: &frame{}}
}

// step counts a node, and reports whether the run may go on.
func (r *run) step() bool {
	r.steps++
	if r.steps%stopEvery == 0 && r.stopped() != nil {
		r.steps = walkSteps
	}
	if r.exhausted() || r.depth > maxDepth {
		r.doubt = true
		return false
	}
	return true
}

func (r *run) exhausted() bool { return r.steps > r.lastStep }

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
		if !n.Has(ir.Subordinate) {
			r.evaluate(n, s)
		}
	default:
		r.effect(r.evaluateStatement(n, s))
	}
	return goesOn
}

func (r *run) defineLocal(n *ir.Node, s *scope) {
	s.define(n)
	if !n.Is(ir.Class) || !r.dialect.FunctionScoped && !slices.ContainsFunc(n.Body, func(member *ir.Node) bool { return len(member.Kids) != 1 }) {
		return
	}
	// Its methods are part of the test, and its definition may register it somewhere.
	r.doubt = true
	inner := r.innerScope(s.names[n.Name])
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
	r.maybe(n.Body, r.blockScope(s))
	r.maybe(otherwise, s)
	return goesOn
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
