package walk

import (
	"math"
	"slices"

	"exemplar/internal/suite/ir"
)

// row is one row of a table, as a test or a loop is run for it.
type row struct {
	// loop binds the row, and tables are the literals that the rows are written in.
	loop   *ir.Node
	tables []*ir.Node
	term   *term
	// file holds the loop.
	file *file
	// index counts from 0, of count rows.
	index, count int
	// variables are the names that the row gives values to.
	variables []*binding
	// declared is true for a table of a test's or a class's own, such as parametrize.
	declared bool
	// outside is true for that, and for a loop around the test. What made the row is not shown.
	outside bool
}

// table returns the rows of a Loop, or none if they are not plain to see or there
// would be too many in combination with the outer ones.
func (r *run) table(loop *ir.Node, source *term, outer []row) []row {
	elements, tables, known := r.members(source)
	if !known && r.dialect.FunctionScoped {
		// A dictionary stays in the test's text, which may read its values.
		elements, known = r.keysOrCharacters(source)
	}
	combined := combinations(outer, len(elements))
	limit := maxProduct
	if len(tables) == 0 {
		limit = maxRange // ranges within ranges are no table
	}
	if !known || len(outer) > 0 && combined > limit && !source.within(outer) {
		return nil
	}
	single := r.dialect.Absent != "" && loop.Kid(0).Has(ir.Loose) && isMixed(elements)
	rows := make([]row, len(elements))
	for i, element := range elements {
		if single {
			element = collect(ir.List, []*term{element})
		}
		rows[i] = row{loop: loop, tables: tables, term: element, index: i, count: len(elements)}
	}
	return rows
}

// combinations returns how many runs a table of some rows makes within outer ones.
func combinations(outer []row, rows int) int {
	for _, row := range outer {
		rows = min(rows*row.count, math.MaxInt32)
	}
	return rows
}

// within reports whether a table is written inside one of the rows.
func (t *term) within(rows []row) bool {
	literal := t.value.literal
	for literal != nil && literal.node.Is(ir.Sequence) && len(literal.kids) > 0 {
		literal = literal.kids[0].value.literal
	}
	return literal != nil && slices.ContainsFunc(rows, func(outer row) bool {
		at := outer.written()
		return at.scope != nil && literal.scope != nil && at.scope.file == literal.scope.file &&
			at.node.Start <= literal.node.Start && literal.node.End <= at.node.End
	})
}

// written returns the part of a row that is in a file: for a numbered row, not the number.
func (row row) written() *term {
	t := row.term
	for t.scope == nil && len(t.kids) > 0 {
		t = t.kids[len(t.kids)-1]
	}
	return t
}

// skip says why a row does not run, if it does not.
func (row row) skip() string {
	if n := row.term.node; n.Is(ir.Row) && n.Def != nil {
		return n.Def.Skip
	}
	return ""
}

// bindRow gives a loop's pattern the values of a row.
func (r *run) bindRow(row row, s *scope) row {
	pattern, values := row.loop.Kid(0), row.term
	if values.node.Is(ir.Row) && !pattern.Is(ir.List) && len(values.kids) > 0 {
		values = values.kids[0]
	}
	r.bind(pattern, values, s, true)
	row.file = s.file
	for _, name := range patternNames(pattern, nil) {
		if b := s.names[name]; b != nil && (name != "_" || slices.ContainsFunc(row.loop.Body, namesBlank)) {
			row.variables = append(row.variables, &binding{name: name, term: b.term})
		}
	}
	return row
}

// namesBlank reports whether a statement has the name _, which some tests use as any other.
func namesBlank(statement *ir.Node) bool {
	for n := range statement.Walk() {
		if n.Is(ir.Name) && n.Name == "_" {
			return true
		}
	}
	return false
}

// bindUnknownRow gives a loop's pattern the type of the elements, and no value.
func (r *run) bindUnknownRow(loop *ir.Node, source *term, s *scope) {
	element := r.element(source.value)
	if source.node.Is(ir.Sequence) && len(source.kids) > 0 {
		var columns []value
		for _, kid := range source.kids {
			columns = append(columns, r.element(kid.value))
		}
		switch source.node.Name {
		case ir.Entries:
			element = value{sort: foreign, parts: []value{{}, columns[0]}}
		case ir.Values:
			element = columns[0]
		case ir.Zip, ir.Product:
			element = value{sort: foreign, parts: columns}
		default:
			element = value{}
		}
	}
	r.bind(loop.Kid(0), r.typed(&term{value: element, hit: source.hit}, loop.Type, s), s, true)
}

// loop follows a loop in a test, once for each row if those are plain to see.
func (r *run) loop(n *ir.Node, s *scope, last bool) flow {
	source := r.evaluate(n.Kid(1), s)
	r.implicit("for", source, source)
	var rows []row
	if r.mode == testing {
		rows = r.table(n, source, r.outcome.rows)
	}
	if len(rows) == 0 {
		inner := r.blockScope(s)
		r.uncertain++
		r.bindUnknownRow(n, source, inner)
		r.block(n.Body, inner)
		r.uncertain--
		return goesOn
	}

	// The calls in a table are those of its rows, and are shown with them.
	for _, table := range append([]*term{source}, source.kids...) {
		if table = peel(table); !table.hit && !table.node.Is(ir.Call) {
			delete(r.unshown, table)
		}
	}
	outer, first := r.outcome, len(r.outcome.children)
	serial, checks, changed := r.serial, r.checks, r.oldestChanged
	leftEarly := r.frame.leftEarly
	r.oldestChanged = math.MaxInt
	end := goesOn
	for _, row := range rows {
		// A round that may be cut short leaves the next as certain as before.
		r.frame.leftEarly = leftEarly || r.frame.leftEarly && leavesLoop(n)
		inner := r.blockScope(s)
		row = r.bindRow(row, inner)
		round := &outcome{rows: append(slices.Clip(outer.rows), row), related: row.term.hit, skip: row.skip()}
		r.within(round, func() { end = r.block(n.Body, inner) })
		if end == returns {
			break
		}
	}
	// A row is a case of its own only if it checks something and changes nothing outside.
	separate := r.oldestChanged > serial && (r.checks > checks || last) && len(rows) > 1 && len(rows[0].tables) > 0 && !source.within(outer.rows)
	// Every combination of a few values is shown more briefly by the loops themselves.
	combines := source.node.Is(ir.Sequence) && source.node.Name == ir.Product || slices.ContainsFunc(outer.rows, func(row row) bool { return !row.declared })
	separate = separate && (!combines || combinations(outer.rows, len(rows)) <= maxRange)
	for _, round := range outer.children[first:] {
		round.dependent = !separate
	}
	r.oldestChanged = min(r.oldestChanged, changed)
	if end == returns {
		return returns
	}
	return goesOn
}

// leavesLoop reports whether a round of a loop may keep later ones from running.
func leavesLoop(loop *ir.Node) bool {
	var leaves func(*ir.Node) bool
	leaves = func(n *ir.Node) bool {
		if n.Is(ir.Func) || n.Is(ir.Test) {
			return false
		}
		return n.Is(ir.Return) || n.Is(ir.Break) || slices.ContainsFunc(n.Kids, leaves) || slices.ContainsFunc(n.Body, leaves)
	}
	return slices.ContainsFunc(loop.Body, leaves)
}

// within gathers what do finds in an outcome of its own, below the present one.
func (r *run) within(inner *outcome, do func()) {
	outer := r.outcome
	if inner.rows == nil {
		inner.rows = outer.rows
	}
	outer.children = append(outer.children, inner)
	r.outcome = inner
	do()
	r.outcome = outer
}

// eachRow calls do for each combination of the rows of tables that are outside any
// test, with a scope that binds them. Both report whether a test may call the target.
func (w *Walker) eachRow(loops []*ir.Node, s *scope, outer []row, declared bool, do func(*scope, []row) bool) bool {
	if len(loops) == 0 {
		return do(s, outer)
	}
	loop := loops[0]
	r := w.newRun(setUp)
	source := r.evaluate(loop.Kid(1), s)
	rows := r.table(loop, source, outer)
	if r.doubt && !loop.Kid(1).Is(ir.List) && !loop.Kid(1).Is(ir.Name) {
		rows = nil // what made them did more than their text says
	}
	rowScope := func() *scope {
		inner := s.child()
		inner.static = true
		return inner
	}
	if len(rows) == 0 {
		inner := rowScope()
		r.bindUnknownRow(loop, source, inner)
		return w.eachRow(loops[1:], inner, outer, declared, do)
	}
	// Rows of plain data cannot decide what a test calls, so one stands for all.
	plain := !slices.ContainsFunc(rows, func(row row) bool { return !isPlainData(row.term) })
	relevant := false
	for _, row := range rows {
		inner := rowScope()
		row.declared, row.outside = declared, true
		row = r.bindRow(row, inner)
		relevant = w.eachRow(loops[1:], inner, append(slices.Clip(outer), row), declared, do) || relevant
		if !relevant && plain || w.steps > walkSteps {
			break
		}
	}
	return relevant
}

func isPlainData(t *term) bool {
	plain := true
	visit(t, func(part *term) { plain = plain && part.value.def == nil && part.value.sort != module })
	return plain
}
