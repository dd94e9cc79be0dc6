package walk

import (
	"slices"
	"strings"

	"exemplar/internal/suite/ir"
	"exemplar/internal/testcase"
)

// A script is a run of statements with no test around them: a doctest, or what a
// file does as it loads. It may be long and about many things, so what cannot be
// reduced is shown with only the statements that it depends on.

// readLooseStatements reads the assertions at the top level of a file.
func (w *Walker) readLooseStatements(top *scope, hasTests bool) {
	var body []*ir.Node
	checks := false
	for _, n := range top.file.Body {
		if holdsTests(n) || n.Is(ir.Func) || n.Is(ir.Class) || n.Is(ir.Import) || n.Is(ir.Module) {
			continue
		}
		body = append(body, n)
		for inner := range n.Walk() {
			checks = checks || inner.Is(ir.Assert) && !n.Is(ir.Assign)
		}
		checks = checks || n.Is(ir.Call) && top.testCode && !hasTests
	}
	if checks {
		w.readScript(body, top, top.file.Text, "")
	}
}

func (w *Walker) readDoctest(doctest *ir.Doctest, host *scope) {
	own := doctest.Of != nil && w.isTarget(doctest.Of)
	mentions := w.target.Name == "" || HasWord(doctest.Source, w.target.Name) || w.isImplicit() && HasWord(doctest.Source, w.target.Owner)
	if !own && !mentions {
		return
	}
	lowered := w.project.LowerSnippet(doctest.Source)
	if lowered == nil {
		return
	}
	s := &scope{parent: host, file: &file{File: lowered, path: host.file.path, doctest: doctest}, testCode: true, static: true}
	before := len(w.found.Examples)
	if slices.ContainsFunc(lowered.Body, holdsTests) {
		w.readBody(lowered.Body, test{scope: s.declare(lowered.Body), self: value{sort: instance, live: true}, skip: doctest.Skip})
	} else {
		w.readScript(lowered.Body, s, doctest.Shown, doctest.Skip)
	}
	if doctest.Fenced && own && len(w.found.Examples) > before {
		w.markRead(doctest, -1, strings.Count(strings.TrimRight(doctest.Shown, "\n"), "\n")+2)
	}
}

// isImplicit reports whether the target can be called without its name.
func (w *Walker) isImplicit() bool { return IsImplicit(w.dialect, w.target) }

// IsImplicit reports whether a target can be called without its name, as an
// operator or a constructor can.
func IsImplicit(dialect *ir.Dialect, target Target) bool {
	for _, methods := range dialect.Implicit {
		if target.Owner != "" && slices.Contains(methods, target.Name) {
			return true
		}
	}
	return target.Constructor
}

// markRead records that the lines of a doctest from one up to another gave cases.
func (w *Walker) markRead(doctest *ir.Doctest, from, to int) {
	for line := from; line < to; line++ {
		put(&w.found.DocLines, doctest.DocLine+line, true)
	}
}

// script is a script that has been followed.
type script struct {
	*run
	test *test
	body []*ir.Node
	// outcomes has one for each statement, and lines is the text that is shown.
	outcomes []*outcome
	lines    []string
	// partial is true if a statement has a syntax error.
	partial bool
	// bound holds every name that the script binds, and variables those that it assigns.
	bound, variables map[string]bool
}

func (w *Walker) readScript(body []*ir.Node, outer *scope, shown, skip string) {
	if len(body) == 0 {
		return
	}
	f := outer.file
	whole := &ir.Node{Kind: ir.Test, Start: body[0].Start, End: body[len(body)-1].End, Body: body, Def: &ir.Def{}}
	t := &test{node: whole, scope: outer, declaredAt: whole.Start, reportedAt: whole.Start}
	if f.doctest != nil && f.doctest.Of != nil {
		t.title = f.doctest.Of.Name
	}
	sc := script{run: w.newRun(testing), test: t, body: body, lines: strings.Split(shown, "\n")}
	sc.bound = boundNames(whole)
	s := outer.child()
	for i := range body {
		sc.outcomes = append(sc.outcomes, &outcome{})
		sc.within(sc.outcomes[i], func() { sc.block(body[i:i+1], s) })
	}
	if skip != "" {
		if sc.outcome.callsTarget() {
			w.skip(f.path, f.line(whole.Start), skip)
		}
		return
	}
	sc.settle()
}

func (sc *script) settle() {
	all := &outcome{}
	for _, o := range sc.outcomes {
		all.cases = append(all.cases, o.cases...)
	}
	stateful := sc.unsound(all)
	var unread []int
	free := map[int]bool{}
	for i, o := range sc.outcomes {
		switch {
		case !o.callsTarget():
		case sc.checks == 0 && sc.test.scope.file.doctest == nil && (!sc.body[i].Is(ir.Call) || sc.body[i].LastName() == sc.target.Name):
			// Nothing looks at the result, as in a file that only the compiler checks.
		case sc.body[i].Has(ir.Broken):
			sc.skip(sc.test.scope.file.path, sc.test.scope.file.line(sc.body[i].Start), "has a syntax error")
			sc.partial = true
		case stateful || sc.failsAnywhere(o):
			unread = append(unread, i)
		default:
			sc.run.settle(sc.test, o)
			free[i] = len(o.cases) > 0 && o.cases[0].free
		}
	}

	doctest := sc.test.scope.file.doctest
	if doctest == nil || doctest.Fenced || !sc.isTarget(doctest.Of) {
		sc.emitSlices(unread)
		return
	}
	// The examples that were not read stay in the target's description.
	other := false
	for i, n := range sc.body {
		other = other || !n.Is(ir.Assign) && !n.Is(ir.Import) && !sc.outcomes[i].callsTarget()
	}
	for i := range sc.body {
		if free[i] || len(unread) == 0 && !other && !sc.partial && sc.outcome.callsTarget() {
			from, to := sc.span(i)
			sc.markRead(doctest, from, to)
		}
	}
}

// span returns the shown lines of a statement, with any reply under it.
func (sc *script) span(i int) (from, to int) {
	f, n := sc.test.scope.file, sc.body[i]
	from, to = f.Line(n.Start)-1, f.Line(n.End-1)
	limit := len(sc.lines)
	if i+1 < len(sc.body) {
		limit = min(limit, f.Line(sc.body[i+1].Start)-1)
	}
	for f.doctest != nil && to < limit && strings.TrimSpace(sc.lines[to]) != "" {
		to++
	}
	return min(from, len(sc.lines)), min(to, len(sc.lines))
}

// maxSliceStatements bounds how far back a slice looks for what it depends on.
const maxSliceStatements = 200

// emitSlices shows each statement that was not reduced, with those before it that
// it depends on. A statement that a later one depends on is shown with that.
func (sc *script) emitSlices(unread []int) {
	shown := map[int]bool{}
	first := len(sc.found.Examples)
	for _, last := range slices.Backward(unread) {
		if !shown[last] {
			kept := sc.slice(last)
			for _, i := range kept {
				shown[i] = true
			}
			sc.emitSlice(kept)
		}
	}
	slices.Reverse(sc.found.Examples[first:])
}

// slice returns a statement and the earlier ones that bind or touch its variables,
// or that are there only for what they do.
func (sc *script) slice(last int) []int {
	wanted := map[string]bool{}
	var kept []int
	for i := last; i >= max(0, last-maxSliceStatements); i-- {
		n := sc.body[i]
		var uses []string
		for inner := range n.Walk() {
			if inner.Is(ir.Name) && sc.bound[inner.Name] {
				uses = append(uses, inner.Name)
			}
		}
		binds := []string{n.Name}
		if n.Is(ir.Assign) {
			binds = patternNames(n.Kid(0), nil)
		}
		isWanted := func(name string) bool { return wanted[name] }
		touches := slices.ContainsFunc(uses, func(name string) bool { return wanted[name] && sc.isVariable(name) })
		acts := !n.Is(ir.Assert) && !n.Is(ir.Assign) && n.Def == nil && !sc.outcomes[i].callsTarget() && !slices.ContainsFunc(uses, sc.isVariable)
		if i != last && !slices.ContainsFunc(binds, isWanted) && !touches && !acts && n.Name != "*" {
			continue
		}
		kept = append(kept, i)
		for _, name := range uses {
			wanted[name] = true
		}
		// What came before a fresh value of a variable does not matter to it.
		for _, name := range binds {
			if n.Is(ir.Assign) && !n.Has(ir.Updates) && len(n.Kids) > 1 && !HasWord(sc.test.scope.file.Source(n.Kids[1]), name) {
				delete(wanted, name)
			}
		}
	}
	slices.Reverse(kept)
	return kept
}

// isVariable reports whether the script assigns a name, rather than importing or defining it.
func (sc *script) isVariable(name string) bool {
	if sc.variables == nil {
		sc.variables = map[string]bool{}
		for n := range sc.test.node.Walk() {
			if n.Is(ir.Assign) {
				for _, name := range patternNames(n.Kid(0), nil) {
					sc.variables[name] = true
				}
			}
		}
	}
	return sc.variables[name]
}

func (sc *script) emitSlice(kept []int) {
	f := sc.test.scope.file
	needs := sc.newNeeds(value{}, nil)
	for _, i := range kept {
		needs.seen[sc.body[i]] = true
	}
	var lines []string
	end := 0
	for _, i := range kept {
		from, to := sc.span(i)
		lines = append(lines, sc.lines[min(max(from, end), to):to]...)
		end = to
		if f.doctest == nil {
			needs.of(sc.body[i], sc.test.scope)
		}
	}
	e := testcase.Example{Text: strings.Join(lines, "\n"), Whole: true, Setup: needs.pieces, Origin: sc.origin(sc.test, &outcome{})}
	e.Origin.Line, e.Origin.EndLine = f.line(sc.body[kept[0]].Start), f.line(sc.body[kept[len(kept)-1]].End-1)
	sc.emit(e)
}
