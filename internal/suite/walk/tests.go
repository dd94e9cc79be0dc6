package walk

import (
	"cmp"
	"slices"

	"exemplar/internal/suite/ir"
)

// test is a test with all that surrounds it. Before node is set, it is only the
// surroundings.
type test struct {
	node  *ir.Node
	scope *scope
	// title is the name that a runner reports it by, titles those of the groups
	// around it, and subtest its own if it is reported as part of its group.
	title, subtest string
	titles         []string
	// declaredAt is the offset of its declaration, and reportedAt of title's.
	declaredAt, reportedAt int
	// reports is the group that it is reported as part of.
	reports *ir.Node

	// self is the object that it is a method of.
	self   value
	setUps []*binding
	// tables are those of the classes around it, and rows those that it is run for.
	tables  []*ir.Node
	rows    []row
	skip    string
	altered bool
	// alteredBy holds the classes around it that are flagged as Altered.
	alteredBy []*binding
}

// inside returns the surroundings for what is in a class, a group or a module.
func (t test) inside(n *ir.Node, title string, s *scope) test {
	t.scope = s
	t.setUps = slices.Concat(t.setUps, s.setUps)
	t.altered = t.altered || n.Has(ir.Altered)
	if n.Def != nil {
		t.skip = cmp.Or(t.skip, n.Def.Skip)
	}
	switch {
	case t.reports != nil:
		t.subtest += title + "/"
	case n.Has(ir.Reports):
		t.reports = n
	default:
		t.titles = append(slices.Clip(t.titles), title)
	}
	return t
}

func (w *Walker) readFile(top *scope) {
	around := test{scope: top, self: value{sort: instance, live: true}}
	for _, shared := range slices.Backward(w.fixtureScopes(top)) {
		around.setUps = append(around.setUps, shared.setUps...)
	}
	around.setUps = append(around.setUps, top.setUps...)
	hasTests := slices.ContainsFunc(top.file.Body, holdsTests)
	w.readBody(top.file.Body, around)
	w.readLooseStatements(top, hasTests || len(top.file.Damaged) > 0)
	for _, damaged := range top.file.Damaged {
		if w.target.Name == "" || HasWord(damaged.Text, w.target.Name) {
			w.skip(top.file.path, top.file.line(damaged.Start), "has a syntax error")
		}
	}
	for i := range top.file.Doctests {
		w.readDoctest(&top.file.Doctests[i], top)
	}
}

func holdsTests(n *ir.Node) bool {
	if n.Has(ir.Subordinate) {
		return false
	}
	switch n.Kind {
	case ir.Test, ir.Group:
		return true
	case ir.Class, ir.Module, ir.Loop, ir.If, ir.Control, ir.Block, ir.Func:
		return n.Has(ir.Runs) || slices.ContainsFunc(n.Body, holdsTests) || slices.ContainsFunc(n.Kids, holdsTests)
	default:
		return n.Has(ir.MayDeclare)
	}
}

// readBody reads the tests among the statements of a static scope, and reports
// whether any may call the target.
func (w *Walker) readBody(body []*ir.Node, around test) (relevant bool) {
	for _, n := range body {
		if holdsTests(n) && w.stopped() == nil {
			relevant = w.readStatement(n, around) || relevant
		}
	}
	return relevant
}

func (w *Walker) readStatement(n *ir.Node, around test) bool {
	s := around.scope
	switch n.Kind {
	case ir.Test:
		return w.readTest(n, around)
	case ir.Class:
		return w.readClass(definitionOf(n, s), around)
	case ir.Module:
		return w.readBody(n.Body, around.inside(n, n.Name, w.innerScope(definitionOf(n, s))))
	case ir.Group, ir.Loop:
		loops := []*ir.Node{n}
		if n.Is(ir.Group) {
			loops = n.Def.Tables
		}
		return w.eachRow(loops, s, around.rows, false, func(s *scope, rows []row) bool {
			inner := around
			inner.scope = s.child().declare(n.Body)
			if n.Is(ir.Group) {
				inner = around.inside(n, writtenTitle(n, s), inner.scope)
			}
			inner.rows = rows
			return w.readBody(n.Body, inner)
		})
	case ir.Call:
		return w.readMakerCall(n, around)
	case ir.Func:
		if n.Has(ir.SetUp) {
			return w.readBody(n.Body, around)
		}
		if isCalledToDeclare(n, s.file) {
			return false
		}
		// It makes tests for arguments that are out of sight.
		around.scope, around.altered = s.child(), true
		w.newRun(setUp).bindParameters(n.Def.Params, nil, around.scope)
		return w.readMaker(n, around.scope, around)
	default:
		return w.readBody(slices.Concat(n.Body, n.Kids), around)
	}
}

// definitionOf returns the binding that a statement made in a scope.
func definitionOf(n *ir.Node, s *scope) *binding {
	for b := s.names[n.Name]; b != nil; b = b.earlier {
		if b.node == n {
			return b
		}
	}
	return &binding{name: n.Name, node: n, scope: s}
}

// writtenTitle returns the name of a test or a group, with any holes left in.
func writtenTitle(n *ir.Node, s *scope) string {
	switch title := n.Def.Title; {
	case title == nil:
		return n.Name
	case title.Has(ir.Plain):
		return title.Name
	case title.Is(ir.Template) || title.Is(ir.String):
		text := s.file.Source(title)
		return text[min(1, len(text)):max(len(text)-1, min(1, len(text)))]
	default:
		return s.file.Source(title)
	}
}

// readClass reads a class's tests, those that it inherits, and the classes in it.
func (w *Walker) readClass(c *binding, around test) (relevant bool) {
	inner := around.inside(c.node, c.name, w.innerScope(c))
	inner.self = value{sort: instance, def: c, live: true}
	inner.tables = slices.Concat(c.node.Def.Tables, around.tables)
	if c.node.Has(ir.Altered) && c.node.Def.Line > c.node.Start && w.dialect.FunctionScoped {
		inner.alteredBy = append(slices.Clip(around.alteredBy), c)
	}
	lineage := w.lineage(c)
	inner.setUps = slices.Clip(around.setUps)
	for _, base := range slices.Backward(lineage) {
		if base.scope.testCode && base.node.Is(ir.Class) {
			inner.setUps = append(inner.setUps, w.innerScope(base).setUps...)
		}
	}
	overridden := map[string]*binding{}
	for _, base := range lineage {
		if !base.node.Is(ir.Class) {
			continue
		}
		inner.scope = w.innerScope(base)
		for _, member := range base.node.Body {
			name := cmp.Or(member.Name, member.Kid(0).LastName())
			if by := overridden[name]; by != nil && by != base {
				continue
			}
			overridden[name] = base
			if holdsTests(member) && (member.Is(ir.Test) && c.node.Has(ir.Runs) || !member.Is(ir.Test) && base == c) {
				relevant = w.readStatement(member, inner) || relevant
			}
		}
	}
	return relevant
}

func (w *Walker) readTest(n *ir.Node, t test) bool {
	f := t.scope.file
	t.node, t.declaredAt = n, max(n.Def.Line, n.Start)
	t.title, t.reportedAt = writtenTitle(n, t.scope), t.declaredAt
	if t.reports != nil {
		t.subtest += t.title
		t.title, t.reportedAt = t.reports.Name, max(t.reports.Def.Line, t.reports.Start)
	}
	t.skip, t.setUps = cmp.Or(t.skip, n.Def.Skip), w.withoutMakers(t.setUps)
	if n.Def.Owner != "" {
		w.joinSuite(&t)
	}
	mentions := func() bool { return w.target.Name == "" || HasWord(f.Source(n), w.target.Name) }
	if n.Has(ir.Broken) || w.steps > walkSteps {
		if mentions() && n.Has(ir.Broken) {
			w.skip(f.path, f.line(t.declaredAt), "has a syntax error")
		} else if mentions() {
			w.skip(f.path, f.line(t.declaredAt), "was not read: the tests before it took too long to follow")
		}
		return false
	}
	t.tables = slices.Concat(t.tables, w.fixtureTables(&t))
	called, namesake := false, ""
	relevant := w.eachRow(slices.Concat(n.Def.Tables, t.tables), t.scope, t.rows, true, func(s *scope, rows []row) bool {
		r := w.runTest(&t, s, rows)
		called = called || r.outcome.callsTarget()
		namesake = cmp.Or(namesake, r.namesake)
		return called || r.branched
	})
	if !called && namesake != "" {
		w.namesakes = append(w.namesakes, Skip{f.path, f.line(t.declaredAt), namesake})
	}
	return relevant
}

// joinSuite gives a test that is declared apart from its type that type's set-up.
func (w *Walker) joinSuite(t *test) {
	t.self = w.typeValue(&ir.Node{Kind: ir.Name, Name: t.node.Def.Owner, Start: t.node.Start}, t.scope)
	t.self.sort, t.self.live = instance, true
	for _, base := range slices.Backward(w.lineage(t.self.def)) {
		for _, method := range w.methodsApart(base) {
			if method.node.Has(ir.SetUp) {
				t.setUps = append(slices.Clip(t.setUps), method)
			}
		}
	}
}

// runTest follows a test for one row of its tables, and gives its cases.
func (w *Walker) runTest(t *test, s *scope, rows []row) *run {
	r := w.newRun(setUp)
	r.outcome.rows, r.outcome.skip = rows, t.skip
	for _, row := range rows {
		r.outcome.skip = cmp.Or(r.outcome.skip, row.skip())
		r.outcome.related = r.outcome.related || row.term.hit
	}
	r.doubt = t.altered || t.node.Has(ir.Altered)
	r.statement, r.rowScope = t.node, s
	for _, setUp := range t.setUps {
		r.fixtureResult(t, setUp)
	}
	body := s.child()
	body.self = t.self
	r.bindParameters(t.node.Def.Params, r.fixtureArguments(t, t.node), body)

	r.mode = testing
	r.block(t.node.Body, body)
	if w.target.Name == "" && r.checks == 0 || r.exhausted() && r.outcome.callsTarget() {
		r.outcome.related, r.outcome.unreduced = true, true
	}
	r.finishRun()
	r.settle(t, r.outcome)
	return r
}
