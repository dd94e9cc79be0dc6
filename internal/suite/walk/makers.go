package walk

import (
	"slices"

	"exemplar/internal/suite/ir"
)

// A maker is a helper that declares tests for whatever it is given. Each call of it
// is a row, whose values are its arguments.

// maker returns the maker that a statement calls, or nil.
func (w *Walker) maker(call *ir.Node, s *scope) *binding {
	if !call.Has(ir.MayDeclare) {
		return nil
	}
	callee := w.asValue(w.newRun(inference).evaluate(call.Kid(0), s).value)
	if callee.sort != function || !callee.def.scope.testCode || !holdsTests(callee.def.node) {
		return nil
	}
	return callee.def
}

// withoutMakers returns the set-ups that are not calls of a maker after all.
func (w *Walker) withoutMakers(setUps []*binding) []*binding {
	return slices.DeleteFunc(slices.Clone(setUps), func(b *binding) bool {
		return len(b.node.Body) == 1 && w.maker(b.node.Body[0], b.scope) != nil
	})
}

// readMakerCall reads the tests that a call declares.
func (w *Walker) readMakerCall(call *ir.Node, around test) bool {
	maker := w.maker(call, around.scope)
	if maker == nil || maker.busy || len(around.rows) > maxNesting || w.steps > walkSteps {
		return false
	}
	maker.busy = true
	defer func() { maker.busy = false }()

	r := w.newRun(setUp)
	var given []*term
	for _, argument := range call.Kids[1:] {
		given = append(given, r.evaluate(argument, around.scope))
	}
	s := maker.scope.child()
	s.static = true
	r.bindParameters(maker.node.Def.Params, r.argumentsOf(given), s)
	made := row{loop: &ir.Node{Kind: ir.Loop, Kids: []*ir.Node{{Kind: ir.List}}}, term: collect(ir.List, given), file: s.file, count: 1}
	for _, param := range maker.node.Def.Params {
		for _, name := range patternNames(param, nil) {
			if b := s.names[name]; b != nil && b.term.node != nil {
				made.variables = append(made.variables, &binding{name: name, term: b.term})
			}
		}
	}
	if len(made.variables) > 0 {
		around.rows = append(slices.Clip(around.rows), made)
	}
	around.altered = around.altered || r.doubt
	return w.readMaker(maker.node, s, around)
}

// readMaker reads a maker's tests, in a scope that binds its parameters.
func (w *Walker) readMaker(maker *ir.Node, s *scope, around test) bool {
	around.scope = s.child().declare(maker.Body)
	around.setUps = slices.Concat(around.setUps, around.scope.setUps)
	return w.readBody(maker.Body, around)
}

// isCalledToDeclare reports whether a maker's own file calls it where tests are declared.
func isCalledToDeclare(maker *ir.Node, f *file) bool {
	for _, statement := range f.Body {
		for n := range statement.Walk() {
			if n.Has(ir.MayDeclare) && n.Path() == maker.Name {
				return true
			}
		}
	}
	return false
}
