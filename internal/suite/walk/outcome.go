package walk

import (
	"regexp"
	"slices"

	"exemplar/internal/suite/ir"
	"exemplar/internal/testcase"
)

// minFreeCases is how many short cases make it worth taking them out of a test
// that is otherwise kept whole.
const minFreeCases = 3

// outcome is what a run found for one row, or outside all of its loops.
type outcome struct {
	// rows are those that it is for, outermost first, and name is the runner's for them.
	rows     []row
	name     string
	children []*outcome
	// dependent is true if it makes no sense without the other rounds of its loop.
	dependent bool
	skip      string

	// hits are the calls of the target, and related is true if it checks their results.
	hits    []*term
	related bool
	cases   []shortCase
	// unreduced is true if it says something of the target that is in no short case.
	unreduced bool
}

// shortCase is a reduced assertion.
type shortCase struct {
	testcase.Example
	// statement is the one of the test that gave it, and subtest the name of the
	// subtest around that.
	statement *ir.Node
	subtest   string
	// free is true if the statement needs nothing else of the test.
	free bool
	// named are the parts of it that need set-up.
	named []*term
	// written holds its calls, and about is the one of a call's results that it gives, if any.
	written map[*term]bool
	about   *result
}

func (o *outcome) callsTarget() bool {
	return len(o.hits) > 0 || o.related || slices.ContainsFunc(o.children, (*outcome).callsTarget)
}

// assert follows an assertion, and reduces it if it is about the target and certain.
func (r *run) assert(n *ir.Node, s *scope) {
	t := &term{node: n, scope: s}
	for _, kid := range n.Kids {
		t.kids = append(t.kids, r.evaluateAs(kid, s, use{dropped: len(n.Kids) == 1}))
	}
	r.check(t, n)
}

// check follows an assertion that has been evaluated. statement is the one that says
// only this, if there is one.
func (r *run) check(t *term, statement *ir.Node) {
	r.finish(t)
	r.checks++
	if r.mode != testing || len(t.kids) == 1 && t.kids[0].followed {
		return
	}
	o := r.outcome
	if !t.hit && r.target.Name != "" {
		r.assertOther(t)
		return
	}
	o.related = true
	w := r.newWriter()
	w.certain = r.isCertain()
	if w.certain {
		w.write(t, nil)
	}
	var example testcase.Example
	if w.certain {
		example, w.certain = r.reduce(w.text.String())
	}
	if !w.certain || r.mayBeInexact(t, example.Output) {
		o.unreduced = true
		return
	}
	r.keep(example, w, statement)
}

var fraction = regexp.MustCompile(`\d\.|\.\d|\de[-+]?\d`)

// mayBeInexact reports whether an assertion is a doctest's, with a result that may be rounded or be one of many.
func (r *run) mayBeInexact(assertion *term, result string) bool {
	isDoctest := assertion.scope != nil && assertion.scope.file.doctest != nil
	return isDoctest && (r.isUnsteady() || fraction.MatchString(result) && r.roundsDoctests())
}

// isCertain reports whether the statement at hand runs once, after nothing that is in doubt.
func (r *run) isCertain() bool { return !r.doubt && r.uncertain == 0 && !r.frame.leftEarly }

// keep adds a short case, which a writer has written.
func (r *run) keep(e testcase.Example, w *writer, statement *ir.Node) {
	for part := range w.written {
		delete(r.unshown, part)
	}
	r.outcome.cases = append(r.outcome.cases, shortCase{
		Example: e, statement: r.statement, subtest: r.subtestName, free: !w.usesLocals && r.statement == statement, named: w.named, written: w.written,
	})
}

// assertOther follows an assertion in which the target is not called. It is still
// about the target if it looks at something that a call of it may have changed.
func (r *run) assertOther(t *term) {
	called := len(r.outcome.hits) > 0
	visit(t, func(part *term) {
		if !part.hit {
			delete(r.unshown, part)
		}
		changed := slices.ContainsFunc(r.users[part], func(call *term) bool { return call.hit })
		if changed || called && (part.vague || r.doubt) {
			r.outcome.unreduced, r.outcome.related = true, true
		}
	})
}

// failed reports whether an outcome's short cases do not say all that it does.
func (r *run) failed(o *outcome) bool {
	return o.unreduced || slices.ContainsFunc(o.hits, func(hit *term) bool { return r.unshown[hit] }) || r.unsound(o) ||
		slices.ContainsFunc(o.children, func(child *outcome) bool { return child.dependent && child.skip == "" && r.failsAnywhere(child) })
}

func (r *run) failsAnywhere(o *outcome) bool {
	return r.failed(o) || slices.ContainsFunc(o.children, func(child *outcome) bool { return !child.dependent && r.failsAnywhere(child) })
}

// unsound reports whether an outcome's short cases may be false on their own: they
// follow a call that none shows, or they differ on one input, so there is state.
func (r *run) unsound(o *outcome) bool {
	if len(o.cases) == 0 {
		return false
	}
	if r.hidesCalls {
		return true
	}
	results := make(map[string]string, len(o.cases))
	for _, c := range o.cases {
		if result, seen := results[c.Input]; seen && c.Input != "" && result != c.Output+c.Raises {
			return true
		}
		results[c.Input] = c.Output + c.Raises
	}
	return false
}

// finishRun notes whether the run made a call that no assertion accounts for.
func (r *run) finishRun() {
	r.mergeResults(r.outcome)
	for t := range r.unshown {
		r.hidesCalls = r.hidesCalls || !t.hit
	}
}

// settle turns an outcome into cases, and reports whether one of them is whole.
func (r *run) settle(t *test, o *outcome) bool {
	if !o.callsTarget() {
		return false
	}
	if o.skip != "" {
		r.skip(t.scope.file.path, r.origin(t, o).Line, o.skip)
		return false
	}
	failed := r.failed(o)
	if !failed {
		r.emitShort(t, o, o.cases)
	}
	shownByRows := false
	for _, child := range o.children {
		if !failed || !child.dependent {
			shownByRows = r.settle(t, child) || shownByRows
		}
	}
	if failed && !shownByRows {
		r.emitWhole(t, o)
	}
	return failed || shownByRows
}

// freeCases returns the short cases that can be taken out of a whole test.
func (r *run) freeCases(t *test, o *outcome) []shortCase {
	if len(o.rows) > 0 || r.unsound(o) {
		return nil
	}
	topLevel := map[*ir.Node]bool{}
	for _, statement := range t.node.Body {
		topLevel[statement] = true
	}
	free := slices.DeleteFunc(slices.Clone(o.cases), func(c shortCase) bool { return !c.free || !topLevel[c.statement] })
	if len(free) < minFreeCases {
		return nil
	}
	return free
}
