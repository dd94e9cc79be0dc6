package walk

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"exemplar/internal/suite/ir"
	"exemplar/internal/testcase"
)

// origin says where an outcome is: at its innermost row, or at that of the longest
// of a test's own tables, or else at the test.
func (r *run) origin(t *test, o *outcome) testcase.Origin {
	f := t.scope.file
	origin := testcase.Origin{
		Path: f.path, Kind: testcase.Test, Test: t.title, Scope: t.titles, RowName: t.subtest,
		Line: f.line(t.declaredAt), EndLine: f.line(t.node.End - 1), TestLine: f.line(t.reportedAt),
	}
	origin.TestEndLine = origin.EndLine
	var names []string
	position, longest := 0, 0
	for _, row := range o.rows {
		position = position*row.count + row.index
		origin.Kind, origin.Row = testcase.Row, position+1
		if at := row.written(); at.scope != nil && at.scope.file == f && at.node.End > 0 && (row.count >= longest || !row.declared) {
			longest = row.count
			origin.Line, origin.EndLine = f.line(at.node.Start), f.line(at.node.End-1)
		}
		if row.term.node.Is(ir.Row) && row.term.node.Name != "" {
			names = append(names, row.term.node.Name)
		}
	}
	if len(names) > 0 && len(names) == len(o.rows) {
		origin.RowName = strings.Join(names, "-")
	}
	if o.name != "" {
		origin.RowName = strings.TrimPrefix(t.subtest+"/"+o.name, "/")
	}
	if f.doctest != nil || t.node.Has(ir.Documents) {
		origin.Kind = testcase.Doctest
	}
	return origin
}

func (r *run) emit(e testcase.Example) {
	if r.once(append([]string{e.Origin.Path, strconv.Itoa(e.Origin.TestLine), e.Text, e.Input, e.Output, e.Raises, e.Message}, e.Setup...)...) {
		r.found.Examples = append(r.found.Examples, e)
	}
}

func (r *run) emitShort(t *test, o *outcome, cases []shortCase) {
	for _, c := range cases {
		e := c.Example
		e.Origin = r.origin(t, o)
		line, endLine := t.scope.file.line(c.statement.Start), t.scope.file.line(c.statement.End-1)
		if len(o.rows) == 0 || e.Origin.Kind == testcase.Doctest {
			e.Origin.Line, e.Origin.EndLine = line, endLine
		} else {
			e.Origin.CheckLine, e.Origin.CheckEndLine = line, endLine
		}
		if call := c.earlierCall(t); call != nil {
			e.Origin.CallLine, e.Origin.CallEndLine = t.scope.file.line(call.Start), t.scope.file.line(call.End-1)
		}
		if e.Origin.Kind == testcase.Test {
			e.Origin.Kind = testcase.Assertion
		}
		if c.subtest != "" {
			e.Origin.RowName = strings.TrimPrefix(t.subtest+"/"+c.subtest, "/")
		}
		// The assertion's own words, such as pytest in pytest.raises, may be gone.
		text := strings.Join([]string{e.Text, e.Input, e.Output, e.Raises, e.Message}, " ")
		named := slices.DeleteFunc(slices.Clone(c.named), func(part *term) bool {
			name := part.node.LastName()
			return name != "" && !HasWord(text, name)
		})
		if len(named) > 0 {
			needs := r.newNeeds(t.self, nil)
			needs.named(named)
			e.Setup = needs.pieces
		}
		r.emit(e)
	}
}

// earlierCall returns the first call of the target that a case holds, if its test makes that in an earlier statement.
func (c shortCase) earlierCall(t *test) (first *ir.Node) {
	for part := range c.written {
		n := part.node
		isEarlier := part.scope != nil && part.scope.file == t.scope.file && t.node.Start <= n.Start && n.End <= c.statement.Start
		if isEarlier && part.hit && n.Is(ir.Call) && (first == nil || cmp.Or(n.Start-first.Start, n.End-first.End) < 0) {
			first = n
		}
	}
	return first
}

// shownTest is a test's text with the set-up that it needs.
type shownTest struct {
	text  string
	setup []string
}

type shownKey struct {
	test  *ir.Node
	class *binding
	// edits tells apart the ways in which the test is shown.
	edits int
}

// emitWhole keeps a test as it is written. For a row of a table, the test without
// its rows is the last piece of set-up, which all of those cases share.
func (r *run) emitWhole(t *test, o *outcome) {
	e := testcase.Example{Whole: true, Origin: r.origin(t, o)}
	if len(o.rows) == 0 {
		changes := edits{}
		free := r.freeCases(t, o)
		for _, c := range free {
			changes[c.statement] = cut(t.scope.file, c.statement)
		}
		r.emitShort(t, o, free)
		shown := r.showTest(t, changes)
		e.Text, e.Setup = shown.text, shown.setup
		r.emit(e)
		return
	}

	if r.rowEdits == nil {
		r.rowEdits = edits{}
		r.hideRows(t, r.outcome)
	}
	shown := r.showTest(t, r.rowEdits)
	needs := r.newNeeds(t.self, r.rowEdits)
	needs.pieces = slices.Clone(shown.setup)
	e.Text, e.Title = r.showRows(t, o.rows, needs), t.title
	e.Setup = slices.Concat(needs.pieces, []string{shown.text})
	if e.Text == "" {
		r.emitWhole(t, &outcome{})
		return
	}
	r.emit(e)
}

// hideRows adds the edits that take out the tables whose rows are shown one by one.
func (r *run) hideRows(t *test, o *outcome) {
	for _, row := range o.rows {
		if row.declared && r.dialect.CallRow != nil && row.loop.End > 0 {
			r.rowEdits[row.loop] = cut(t.scope.file, row.loop)
			continue
		}
		for _, table := range row.tables {
			if len(table.Kids) > 0 && table.Kid(-1).End > 0 {
				r.rowEdits[table] = elide(table, r.dialect.Elision)
			}
		}
	}
	for _, child := range o.children {
		if !child.dependent && child.callsTarget() {
			r.hideRows(t, child)
		}
	}
}

func (r *run) showTest(t *test, changes edits) *shownTest {
	key := shownKey{test: t.node, class: t.self.def, edits: len(changes)}
	if shown := r.shown[key]; shown != nil {
		return shown
	}
	shown := &shownTest{text: show(t.scope.file, t.node, changes)}
	for _, reach := range []int{maxDepth, 2, 1} {
		if shown.setup = r.setUpOf(t, changes, reach); len(strings.Join(shown.setup, "")) <= usualSetUpBytes {
			break
		}
	}
	r.shown[key] = shown
	return shown
}

func (r *run) setUpOf(t *test, changes edits, reach int) []string {
	needs := r.newNeeds(t.self, changes)
	needs.reach = reach
	for _, class := range t.alteredBy {
		needs.addDecorators(class)
	}
	for _, setUp := range t.setUps {
		// A fixture that is applied to every test and only cleans up after it says nothing.
		if !setUp.node.Has(ir.Fixture) || len(setUp.node.Body) > 0 && !setUp.node.Body[0].Is(ir.Return) {
			needs.add(setUp)
		}
	}
	needs.of(t.node, t.scope)
	return needs.pieces
}
