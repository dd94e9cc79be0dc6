package walk

import (
	"exemplar/internal/suite/ir"
)

// evaluate follows an expression.
func (r *run) evaluate(n *ir.Node, s *scope) *term { return r.evaluateAs(n, s, use{}) }

// evaluateStatement follows an expression whose result is dropped.
func (r *run) evaluateStatement(n *ir.Node, s *scope) *term {
	return r.evaluateAs(n, s, use{dropped: true})
}

func (r *run) evaluateAs(n *ir.Node, s *scope, how use) *term {
	if n == nil || !r.step() {
		return &term{}
	}
	r.depth++
	t := &term{node: n, scope: s}
	switch n.Kind {
	case ir.Name:
		r.name(t, how)
	case ir.Self:
		t.value = s.self
	case ir.Member:
		r.memberOf(t, how)
	case ir.Call:
		r.call(t, how.dropped)
	case ir.Func:
		r.lambda(t, value{})
	case ir.Comprehension:
		r.comprehension(t)
	case ir.Import:
		t.value = r.importValue(n, s)
	default:
		r.composite(t, how)
	}
	r.depth--
	r.finish(t)
	return t
}

// finish gives a term the size of its parts, and notes whether one is a hit.
func (r *run) finish(t *term) {
	t.size = 1
	for _, kid := range t.kids {
		t.size = min(t.size+kid.size, maxInlineSize+1)
		t.hit = t.hit || kid.hit && t.ref == nil
	}
	if t.ref != nil {
		t.size, t.hit = t.ref.size, t.hit || t.ref.hit
		if t.ref.isLocal() {
			t.size++ // which bounds a chain of variables that only name each other
		}
	}
	if t.node.Has(ir.Opaque) {
		t.vague, t.ref, t.value.literal = true, nil, nil
	}
	r.see(t.value)
}

// see notes the types that come up in a run, for mayBeTarget.
func (r *run) see(v value) {
	if r.owner == nil || v.def == nil || v.live || v.sort == module || r.sawOwner || r.mode == inference {
		return
	}
	r.sawOwner = r.isOfOwner(v)
	if !r.sawOwner && !r.sawRival && v.def.node.Is(ir.Class) {
		r.sawRival = r.classMember(v.def, r.target.Name, use{}) != nil
	}
}

func (r *run) name(t *term, how use) {
	b := r.lookup(t.scope, t.node, how)
	if b == nil {
		if r.dialect.NestsModules && !how.called {
			t.value = r.pathStart(t.node.Name, t.scope)
		}
		if t.value.sort == unknown {
			t.value = r.unresolved(t.node.Name, value{})
		}
		return
	}
	if b.scope != nil && b.scope.class != nil && !how.called && r.fields[b.name] != nil {
		b = r.fields[b.name]
	}
	r.refer(t, b)
	if b.node.Has(ir.Whole) && t.value.sort == module && (how.called || b.name == r.target.Name) && r.isTargetValue(r.asValue(t.value)) {
		t.value = r.asValue(t.value)
	}
	if lambda := t.ref; lambda != nil && lambda.deferred && !how.called {
		// It is handed to something that may call it.
		lambda.deferred = false
		t.ref = r.evaluate(lambda.node, lambda.scope)
		lambda.deferred = true
	}
	if t.value.sort == function && b.scope != nil && b.scope.class != nil {
		t.value.self = &t.scope.self
	}
}

// refer makes a term stand for a binding, and for its value where that is certain.
func (r *run) refer(t *term, b *binding) {
	if assigned := r.overlay[b]; assigned != nil {
		b = assigned
	}
	t.binding = b
	bound := r.termOf(b)
	t.value, t.hit = bound.value, bound.hit
	b = r.throughImports(b)
	if b.vague && (b.serial > 0 || b.node.Has(ir.Varies) || b.changes != nil) {
		t.value.literal = nil
	}
	switch {
	case b.handle || b.ownVariable:
	case b.node == nil && b.serial > 0, b.node.Is(ir.Assign) && b.scope.testCode && !r.isTarget(b.node):
		bound = r.termOf(b)
		if b.vague || bound.node == nil || bound.size > maxInlineSize {
			t.vague = bound.value.sort != module || b.serial > 0
		} else {
			t.ref = bound
		}
	case b.node != nil && !b.scope.static && !b.node.Is(ir.Import):
		t.vague = true
	}
}

// throughImports returns the definition in test code that an import leads to, or
// else the binding itself.
func (w *Walker) throughImports(b *binding) *binding {
	found := b
	for range maxNesting {
		isAlias := found != b && found.node.Is(ir.Assign) && found.node.Has(ir.Hidden) && found.node.Kid(1).Is(ir.Name)
		if !isAlias && (!found.node.Is(ir.Import) || found.node.Def.Member == "" && !found.node.Has(ir.Whole)) {
			break
		}
		switch {
		case found.source != nil:
		case isAlias:
			found.source = found.scope.names[found.node.Kids[1].Name]
		case found.node.Def.Member == "":
			found.source = w.wholeHelper(found.node, found.scope)
		default:
			found.source = w.exported(w.moduleOf(found.node, found.scope), found.node.Def.Member, false)
		}
		if found = found.source; found == nil || found.scope == nil || !found.scope.testCode {
			return b
		}
	}
	return found
}

func (r *run) memberOf(t *term, how use) {
	object := r.evaluate(t.node.Kid(0), t.scope)
	t.kids = []*term{object}
	name := t.node.Name
	if object.value.live && r.fields[name] != nil {
		r.refer(t, r.fields[name])
		return
	}
	if field := r.readField(object, name); field != nil {
		t.value, t.ref = field.value, field
		return
	}
	if !how.called && object.value.literal != nil && changesState.MatchString(name) {
		r.use(object, t) // whoever gets xs.append may call it
	}
	found, b := r.member(object.value, name, how)
	ownConstant := b != nil && b.node.Is(ir.Assign) && b.scope.testCode && (object.value.live || object.value.sort != instance)
	if ownConstant {
		r.refer(t, b)
		return
	}
	t.value = found
	t.value.literal = nil
	switch {
	case found.sort == function && found.def.node.Has(ir.Property):
		if r.isTargetValue(found) {
			r.hit(t)
		}
		t.value = r.result(found)
	case name == r.target.Name && found.def == nil && how.called && r.isExtended(object.value):
		t.value = value{sort: function, def: r.function, self: &object.value}
	case name == r.target.Name && found.sort == unknown && !object.value.live && r.isUntyped(object.value):
		r.guess(t, how)
	}
}

// isUntyped reports whether a value may have members that the walker cannot see.
func (r *run) isUntyped(v value) bool {
	return v.sort == unknown || v.sort == instance && v.def != nil && v.def.scope.testCode
}

// guess decides on a member with the target's name, of an object of unknown type.
func (r *run) guess(t *term, how use) {
	// With only a method's signature to go by, any object may be its receiver.
	sure := r.target.Method && r.owner == nil
	if !sure && !r.mayBeTarget(t.scope) {
		return
	}
	t.vague = !sure
	if r.function.node.Has(ir.Property) && !how.called {
		r.hit(t)
		return
	}
	t.value = value{sort: function, def: r.function, self: &value{sort: instance, def: r.owner}}
}
