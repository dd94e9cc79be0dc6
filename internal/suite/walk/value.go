package walk

import (
	"exemplar/internal/suite/ir"
)

// sort is what kind of thing a value is.
type sort uint8

const (
	unknown sort = iota
	// foreign is data, or something of the language's own library.
	foreign
	// missing is a name that the project does not define, such as another library's.
	missing
	module
	class
	instance
	function
)

// value is what the walker knows of an expression's result.
type value struct {
	sort sort
	// live is true for the object that the running test is a method of.
	live bool
	// wrapped is true for a function under a decorator, which may change what it does.
	wrapped bool
	// def defines a class, a function, an instance's class or a module inside a file.
	def *binding
	// name spells a module or something missing, and from is where it is spelled.
	name string
	from *scope
	// spelled is its static type, where that chooses among overloads.
	spelled string
	// self is what a method was read from.
	self *value
	// literal is the expression that wrote the value out, if one did.
	literal *term
	// parts are the types in a tuple, or the one type in a collection.
	parts []value
}

// term is an evaluated expression: a node, with what its names stood for then.
type term struct {
	node  *ir.Node
	scope *scope
	kids  []*term
	value value
	// ref is what may be written in its place: a variable's value, a row's field.
	ref *term
	// binding is what a Name or a field of the test's own object refers to.
	binding *binding
	// size is the number of nodes in it, once every ref is written out.
	size int
	// hit is true if its value comes from a call of the target.
	hit bool
	// vague is true if it cannot be part of a short case.
	vague bool
	// result is set for one of a call's several results.
	result *result
	// declared has as its node's Type the type that a constant was given.
	declared *term
	// deferred is true for a lambda that has a name, and is followed where that is used.
	deferred bool
	// followed is true for a call of a helper whose statements were read in its place.
	followed bool
}

// isLocal reports whether a term names a variable that a run has bound.
func (t *term) isLocal() bool { return t.binding != nil && t.binding.serial > 0 }

const (
	// maxNesting bounds chains of base classes, nested classes and helpers.
	maxNesting = 12
	// maxDepth bounds evaluations within evaluations, across definitions.
	maxDepth = 4000
)

// valueOf returns the value of a binding.
func (w *Walker) valueOf(b *binding) value { return w.termOf(b).value }

// termOf returns a binding's term, and evaluates a static one the first time.
func (w *Walker) termOf(b *binding) *term {
	if b.term != nil {
		return b.term
	}
	// A definition that leads back to itself is unknown.
	b.term = &term{}
	switch {
	case b.node.Is(ir.Func) || w.isTarget(b.node):
		b.term.value = value{sort: function, def: b}
	case b.node.Is(ir.Class):
		b.term.value = value{sort: class, def: b}
	case b.node.Is(ir.Module):
		b.term.value = value{sort: module, def: b}
	case b.node.Is(ir.Import) && w.depth < maxDepth:
		w.depth++
		b.busy = true
		b.term = &term{value: w.importValue(b.node, b.scope)}
		b.busy = false
		w.depth--
	case b.node.Is(ir.Assign):
		w.evaluateVariable(b)
	}
	return b.term
}

func (w *Walker) evaluateVariable(b *binding) {
	r := w.newRun(setUp)
	into := b.scope.child()
	r.bind(b.node.Kid(0), r.assigned(b.node, b.scope), into, true)
	if bound := into.names[b.name]; bound != nil {
		b.term = bound.term
	}
	if b.name == w.target.Name && b.term.node.Is(ir.Call) && len(b.term.kids) > 1 && w.isTargetValue(b.term.kids[1].value) {
		// It is the target under a decorator, as in f = deprecated(core.f).
		b.term = &term{value: b.term.kids[1].value}
		b.term.value.wrapped = true
	}
	// Other tests may have changed an object that they share, unless it is a constant.
	shared := !isConstant(b.name) && (holdsCall(b.term) || b.term.value.literal != nil && b.term.size == 1 && isMutable(b.term))
	b.vague = b.vague || shared && !b.node.Has(ir.Fresh) || r.doubt
}

// typeValue returns the value that a variable of a type has.
func (w *Walker) typeValue(n *ir.Node, s *scope) value {
	switch {
	case n == nil:
		return value{}
	case n.Kind == ir.Class:
		return value{sort: instance, def: &binding{node: n, scope: s}}
	case n.Kind == ir.List:
		collection := value{sort: foreign, parts: []value{}}
		for _, kid := range n.Kids {
			collection.parts = append(collection.parts, w.typeValue(kid, s))
		}
		return collection
	}
	named := w.asValue(w.newRun(inference).evaluate(n, s).value)
	switch {
	case named.sort == class || named.sort == function || named.sort == instance:
		return value{sort: instance, def: named.def}
	case named.sort == unknown || len(n.Name) == 1:
		return value{} // a type parameter, by its name
	}
	return value{sort: foreign}
}

// element returns the type of what a collection holds.
func (w *Walker) element(of value) value {
	switch {
	case len(of.parts) > 0:
		return of.parts[0]
	case of.sort == foreign && of.literal != nil && len(of.literal.kids) > 0 && of.literal.node.Kind != ir.Template:
		first := of.literal.kids[0].value
		return value{sort: first.sort, def: first.def, parts: first.parts}
	case of.sort == instance && of.def != nil:
		// A named collection, as in Go's type Versions []*Version.
		for _, base := range w.basesOf(of.def) {
			if len(base.parts) > 0 {
				return base.parts[0]
			}
		}
	}
	return value{}
}

type resultKey struct{ function, receiver *ir.Node }

// result returns what a function of the project returns: the type that it
// declares, or else what its body can be seen to return.
func (w *Walker) result(f value) value {
	key := resultKey{function: f.def.node}
	if f.self != nil && f.self.def != nil {
		key.receiver = f.self.def.node
	}
	found, known := w.results[key]
	if known || !f.def.node.Is(ir.Func) {
		return found
	}
	w.results[key] = value{} // ends a recursion
	found = w.typeValue(f.def.node.Type, w.functionScope(f))
	if found.sort == unknown && w.inferring < maxInference {
		w.inferring++
		found = w.newRun(inference).invoke(f, nil).value
		found.literal, found.live = nil, false
		w.inferring--
	}
	if name := spelling(f.def.node.Type); w.dialect.Overloads != nil && len(name) > 1 {
		found.spelled = name
	}
	w.results[key] = found
	return found
}

// maxInference bounds how many functions deep a result's type is looked for.
const maxInference = 4

// functionScope returns a new scope for the body of a function.
func (w *Walker) functionScope(f value) *scope {
	s := f.def.scope.child()
	node := f.def.node
	switch {
	case f.self != nil && f.self.sort != foreign:
		s.self = *f.self
	case node.Def.Owner != "":
		s.self = w.typeValue(&ir.Node{Kind: ir.Name, Name: node.Def.Owner, Start: node.Start}, f.def.scope)
	}
	if s.self.def != nil && !s.self.live {
		s.self = value{sort: instance, def: s.self.def}
		if node.Has(ir.Static) {
			s.self.sort = class
		}
	}
	return s
}
