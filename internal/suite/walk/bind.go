package walk

import (
	"slices"

	"exemplar/internal/suite/ir"
)

// maxInlineSize bounds the nodes of a value that is written in place of its name,
// since a = [a, a] doubles them each time.
const maxInlineSize = 2000

func (r *run) assign(n *ir.Node, s *scope) {
	assigned := r.assigned(n, s)
	if r.mode == testing && holdsCall(assigned) {
		r.markUnshown(assigned)
	}
	if assigned.node.Is(ir.Func) {
		visit(assigned, func(part *term) {
			if part.isLocal() {
				part.binding.captured = true
			}
		})
	}
	if !n.Has(ir.Updates) {
		r.bind(n.Kid(0), assigned, s, n.Has(ir.Declares))
		return
	}
	old := r.evaluate(n.Kid(0), s)
	r.implicit(n.Name, old, old)
	if old.node.Is(ir.Index) && len(old.kids) > 0 {
		r.implicit(n.Name+"[]", old, old.kids[0])
	}
	r.change(old)
	updated := &term{value: value{sort: old.value.sort, def: old.value.def, parts: old.value.parts}, hit: old.hit || assigned.hit}
	switch {
	case n.Kid(0).Is(ir.Name):
		r.bind(n.Kid(0), updated, s, false)
	case (old.node.Is(ir.Member) || old.node.Is(ir.Index)) && len(old.kids) > 0:
		r.setPart(old.kids[0], old.node, updated, s)
	}
}

// assigned evaluates the right side of an Assign.
func (r *run) assigned(n *ir.Node, s *scope) *term {
	t := &term{}
	if right := n.Kid(1); right.Is(ir.Func) && n.Kid(0).Is(ir.Name) && len(right.Body) > 0 && s.testCode && !s.static {
		t = &term{node: right, scope: s, size: 1, vague: true, deferred: true}
		t.value = value{sort: function, def: &binding{name: n.Kid(0).Name, node: right, scope: s}}
	} else if right != nil {
		t = r.evaluate(right, s)
	}
	return r.typed(t, n.Type, s)
}

// typed gives a term a declared type, unless more is known of it already.
func (r *run) typed(t *term, declared *ir.Node, s *scope) *term {
	t = r.asDeclared(r.asConstant(t, declared, s), declared)
	known := t.value.def != nil || t.value.sort == module || len(t.value.parts) > 0 && t.value.parts[0].sort != unknown
	// A lambda is an object of the interface that it is given to.
	known = known && (r.dialect.Overloads == nil || t.value.sort != function)
	if declared == nil || known {
		return t
	}
	v := r.typeValue(declared, s)
	if v.sort == unknown {
		return t
	}
	v.literal, v.spelled = t.value.literal, t.value.spelled
	r.see(v)
	if t.node == nil {
		return &term{value: v, hit: t.hit}
	}
	return &term{node: t.node, scope: t.scope, value: v, ref: t, size: t.size, hit: t.hit}
}

// bind gives the names of a pattern their values.
func (r *run) bind(pattern *ir.Node, t *term, s *scope, declares bool) {
	switch {
	case pattern.Is(ir.Name):
		r.bindName(pattern, t, s, declares)
	case pattern.Is(ir.Member) || pattern.Is(ir.Index):
		r.bindPart(pattern, t, s)
	case pattern.Is(ir.List):
		r.bindElements(pattern, t, s, declares)
	case pattern.Is(ir.Record):
		for _, pair := range pattern.Kids {
			part := r.readField(t, pair.Name)
			if part == nil {
				v, _ := r.member(t.value, pair.Name, use{})
				part = &term{value: v, hit: t.hit}
			}
			r.bind(pair.Kid(-1), part, s, declares)
		}
	case pattern.Is(ir.Assign):
		// A parameter or an element with a default.
		r.bind(pattern.Kid(0), r.typed(r.orDefault(t, pattern, s), pattern.Type, s), s, declares)
	case pattern != nil:
		for _, kid := range pattern.Kids {
			r.bind(kid, &term{hit: t.hit}, s, declares)
		}
	}
}

func (r *run) bindName(name *ir.Node, t *term, s *scope, declares bool) {
	r.serial++
	b := &binding{name: name.Name, scope: s, term: t, serial: r.serial, vague: r.uncertain > r.frame.uncertain}
	var old *binding
	if !declares {
		old = r.lookup(s, name, use{})
	}
	replaced := old
	if old == nil && r.dialect.FunctionScoped {
		replaced = s.names[name.Name]
	}
	// A lambda was written out with the value that the variable had until now.
	if replaced != nil && replaced.captured {
		r.doubt = true
	}
	switch {
	case old == nil || old.scope == nil:
		s.set(b)
	case old.scope.class != nil:
		b.term = r.typed(t, old.node.Type, old.scope)
		put(&r.fields, b.name, b)
	case old.scope.static:
		// The target may read a variable of the project's.
		r.pendingDoubt = r.pendingDoubt || !old.scope.testCode
		put(&r.overlay, old, b)
	default:
		if t.value.sort == unknown || t.value.def == nil && t.node.Has(ir.Opaque) {
			t.value = value{sort: old.term.value.sort, def: old.term.value.def, parts: old.term.value.parts}
		}
		b.scope, b.serial = old.scope, old.serial
		b.vague = b.vague || r.uncertain > 0
		old.scope.set(b)
	}
}

// bindPart assigns to a member or an element of an object.
func (r *run) bindPart(pattern *ir.Node, t *term, s *scope) {
	object := r.evaluate(pattern.Kid(0), s)
	if pattern.Is(ir.Index) {
		r.implicit("[]=", object, object)
		r.evaluate(pattern.Kid(1), s)
	} else if !object.value.live {
		if found, _ := r.member(object.value, pattern.Name, use{}); r.isTargetValue(found) && found.def.node.Has(ir.Property) {
			r.hit(object)
		}
	}
	r.setPart(object, pattern, t, s)
}

// setPart notes that the part of an object which a pattern names has a new value.
func (r *run) setPart(object *term, pattern *ir.Node, t *term, s *scope) {
	if object.value.live && pattern.Is(ir.Member) {
		r.serial++
		put(&r.fields, pattern.Name, &binding{name: pattern.Name, scope: s, term: t, serial: r.serial, vague: r.uncertain > 0})
		return
	}
	r.change(object)
	if object.isLocal() {
		// It now holds the value, so its elements are of that type.
		held := *object.binding.term
		held.hit = held.hit || t.hit
		if pattern.Is(ir.Index) && held.value.sort == foreign && t.value.def != nil {
			held.value.parts = []value{{sort: t.value.sort, def: t.value.def}}
		}
		object.binding.term, object.binding.vague = &held, true
	}
}

func (r *run) bindElements(pattern *ir.Node, t *term, s *scope, declares bool) {
	elements, _, known := r.elements(t)
	if pattern.Has(ir.Loose) && !known && t.value.literal != nil {
		elements, known = []*term{t}, true
	}
	if !known && r.dialect.ErrorType != "" && peel(t).node.Is(ir.Call) {
		elements, known = r.splitResults(pattern, t), true
	}
	rest := slices.IndexFunc(pattern.Kids, func(kid *ir.Node) bool { return kid.Is(ir.Spread) })
	for i, kid := range pattern.Kids {
		part := &term{hit: t.hit}
		switch {
		case known && i < len(elements) && (rest < 0 || i < rest):
			part = elements[i]
		case known && i == rest && i == len(pattern.Kids)-1 && r.dialect.Absent != "":
			part, kid = collect(ir.List, elements[min(i, len(elements)):]), kid.Kid(0)
		case known && rest < 0 && r.dialect.Absent != "":
			part = r.absent()
		case len(t.value.parts) > 1 && i < len(t.value.parts):
			part.value = t.value.parts[i]
		case t.value.def != nil && i == 0 && r.dialect.Wildcard == "":
			part.value = t.value // Go's v, ok := m[k]
		case !kid.Is(ir.Spread):
			part.value = r.element(t.value)
		}
		r.bind(kid, part, s, declares)
	}
}

// bindParameters gives a function's parameters a call's arguments. With none, as
// for a function that is not seen to be called, they have only their types.
func (r *run) bindParameters(params []*ir.Node, args *arguments, s *scope) {
	for i, param := range params {
		pattern := param.Kid(0)
		given := args.take(i, pattern)
		switch {
		case given != nil:
			given = r.orDefault(given, param, s)
		case args != nil && args.complete && len(param.Kids) > 1:
			given = r.evaluate(param.Kids[1], s)
		case args != nil && args.complete && r.dialect.Absent != "":
			given = r.absent()
		default:
			given = &term{}
		}
		if pattern.Is(ir.Spread) {
			pattern = pattern.Kid(0)
		}
		r.bind(pattern, r.typed(given, param.Type, s), s, true)
		if b := s.names[pattern.LastName()]; b != nil {
			b.handle = param.Has(ir.Handle) || given.binding != nil && given.binding.handle
		}
	}
}

// arguments are those of a call, with what is spread written out.
type arguments struct {
	positional []*term
	named      []*term
	// complete is false if there may be others.
	complete bool
}

func (r *run) argumentsOf(given []*term) *arguments {
	args := &arguments{complete: true}
	for _, arg := range given {
		parts := []*term{arg}
		if arg.node.Is(ir.Spread) {
			var known bool
			parts, known = r.spread(arg)
			args.complete = args.complete && known
		}
		for _, part := range parts {
			if part.node.Is(ir.Pair) {
				args.named = append(args.named, part)
			} else if args.complete {
				args.positional = append(args.positional, part)
			}
		}
	}
	return args
}

// take returns the argument for the parameter at an index, or nil.
func (a *arguments) take(index int, pattern *ir.Node) *term {
	switch {
	case a == nil:
		return nil
	case pattern.Is(ir.Spread) && !a.complete:
		return nil
	case pattern.Is(ir.Spread) && pattern.Has(ir.Named):
		return collect(ir.Record, a.named)
	case pattern.Is(ir.Spread):
		rest := a.positional[min(index, len(a.positional)):]
		a.positional = nil
		return collect(ir.List, rest)
	case index < len(a.positional):
		return a.positional[index]
	}
	for i, pair := range a.named {
		if pair.node.Name == pattern.LastName() && len(pair.kids) > 0 {
			a.named = slices.Delete(a.named, i, i+1)
			return pair.kids[len(pair.kids)-1]
		}
	}
	return nil
}

// put sets an entry of a map, which it makes on first use: most runs need none.
func put[K comparable, V any](m *map[K]V, key K, v V) {
	if *m == nil {
		*m = map[K]V{}
	}
	(*m)[key] = v
}
