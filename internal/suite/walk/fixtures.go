package walk

import (
	"slices"

	"exemplar/internal/suite/ir"
)

// fixtureScopes returns the files whose fixtures a test file sees, nearest first.
func (w *Walker) fixtureScopes(s *scope) []*scope {
	if w.dialect.Fixtures == "" {
		return nil
	}
	var scopes []*scope
	for _, path := range w.locate(s.file.path, w.dialect.Fixtures, "") {
		if shared := w.fileScope(path); shared != nil && path != s.file.path {
			scopes = append(scopes, shared)
		}
	}
	return scopes
}

// fixture returns the fixture that a parameter asks for, or nil. A fixture that asks
// for its own name means the one that it overrides.
func (w *Walker) fixture(param *ir.Node, s *scope, self value, asker *ir.Node) *binding {
	name := param.Kid(0)
	if !name.Is(ir.Name) || len(param.Kids) > 1 {
		return nil
	}
	var candidates []*binding
	if self.def != nil {
		candidates = append(candidates, w.classMember(self.def, name.Name, use{called: true}))
	}
	for _, home := range append([]*scope{s}, w.fixtureScopes(s)...) {
		candidates = append(candidates, w.lookup(home.child(), name, use{called: true}))
	}
	for _, b := range candidates {
		if b == nil || b.node == nil {
			continue
		}
		if b = w.throughImports(b); b.node.Has(ir.Fixture) && b.node != asker {
			return b
		}
	}
	return nil
}

// fixtureTables returns the tables of the fixtures that a test asks for, where they
// are in its own file.
func (w *Walker) fixtureTables(t *test) []*ir.Node {
	var tables []*ir.Node
	for _, param := range t.node.Def.Params {
		overridden := slices.ContainsFunc(t.node.Def.Tables, func(table *ir.Node) bool {
			return slices.Contains(patternNames(table.Kid(0), nil), param.Kid(0).LastName())
		})
		if fixture := w.fixture(param, t.scope, t.self, t.node); fixture != nil && fixture.scope.file == t.scope.file && !overridden {
			tables = append(tables, fixture.node.Def.Tables...)
		}
	}
	return tables
}

// fixtureArguments returns what the runner passes to a test, a fixture or a set-up
// method: the values of a row, and the results of fixtures.
func (r *run) fixtureArguments(t *test, function *ir.Node) *arguments {
	args := &arguments{complete: true}
	for _, param := range function.Def.Params {
		name := param.Kid(0).LastName()
		given := r.rowValue(name)
		if given == nil {
			if fixture := r.fixture(param, t.scope, t.self, function); fixture != nil {
				given = r.fixtureResult(t, fixture)
			}
		}
		if given == nil {
			given = r.unknownArgument(param, t)
		}
		args.positional = append(args.positional, given)
	}
	return args
}

func (r *run) rowValue(name string) *term {
	for _, row := range slices.Backward(r.outcome.rows) {
		for _, variable := range row.variables {
			if variable.name == name && row.declared {
				return variable.term
			}
		}
	}
	return nil
}

// unknownArgument stands for a value of a table that is not plain to see, or for a
// fixture from elsewhere, which may do anything.
func (r *run) unknownArgument(param *ir.Node, t *test) *term {
	name := param.Kid(0)
	for _, table := range slices.Concat(t.node.Def.Tables, t.tables) {
		if slices.Contains(patternNames(table.Kid(0), nil), name.LastName()) {
			if b := r.lookup(r.rowScope, name, use{}); b != nil && b.term != nil {
				return b.term
			}
		}
	}
	if r.dialect.Fixtures != "" && len(param.Kids) == 1 && !slices.Contains(r.dialect.Harmless, name.LastName()) {
		r.doubt = true
	}
	return &term{}
}

// fixtureResult follows a fixture or a set-up method, once in a run.
func (r *run) fixtureResult(t *test, fixture *binding) *term {
	if result := r.fixtures[fixture]; result != nil || r.depth > maxDepth {
		return result
	}
	put(&r.fixtures, fixture, &term{})
	r.depth++
	args := r.fixtureArguments(t, fixture.node)
	r.depth--
	result := r.invoke(value{sort: function, def: fixture, self: &t.self}, args)
	if len(fixture.node.Kids) > 0 && fixture.node.Has(ir.SetUp) {
		r.effect(result)
	}
	r.fixtures[fixture] = r.typed(result, fixture.node.Type, fixture.scope)
	return r.fixtures[fixture]
}
