package walk

import (
	"slices"

	"exemplar/internal/suite/ir"
)

// composite follows the expressions that are made of others.
func (r *run) composite(t *term, how use) {
	n := t.node
	if n.Kind >= ir.Assign {
		// A statement that stands as an expression, as Rust's do.
		t.vague = true
		r.maybe([]*ir.Node{n}, t.scope)
		return
	}
	if !n.Is(ir.Wrap) {
		how = use{}
	}
	t.kids = make([]*term, len(n.Kids))
	for i, kid := range n.Kids {
		t.kids[i] = r.evaluateAs(kid, t.scope, how)
	}
	switch n.Kind {
	case ir.Scalar, ir.String, ir.Template, ir.Row, ir.Sequence:
		t.value = value{sort: foreign, literal: t}
	case ir.List, ir.Record:
		r.collection(t)
	case ir.Index:
		r.index(t)
	case ir.Operator:
		r.operator(t)
	case ir.Choice:
		r.choice(t)
	case ir.Wrap, ir.Pair:
		r.wrap(t)
	case ir.Not:
		t.value = value{sort: foreign}
		r.implicitOnEach("not", t, t.kids)
	case ir.Spread:
		r.implicitOnEach("for", t, t.kids)
	default:
		t.vague = len(n.Body) > 0
		r.maybe(n.Body, t.scope)
	}
}

func (r *run) collection(t *term) {
	t.value = value{sort: foreign}
	if declared := r.typeValue(t.node.Type, t.scope); declared.sort != unknown {
		t.value = declared
	}
	t.value.literal = t
	r.typeElements(t)
	// A type that the test declares is seen only in the whole test.
	for name := range t.node.Type.Walk() {
		if name.Is(ir.Name) && !t.node.Type.Is(ir.Class) {
			b := r.lookup(t.scope, name, use{})
			t.vague = t.vague || b != nil && b.node.Is(ir.Class) && !b.scope.static
		}
	}
}

func (r *run) wrap(t *term) {
	if len(t.kids) == 0 {
		return
	}
	inner := t.kids[len(t.kids)-1]
	t.value = inner.value
	if declared := r.typeValue(t.node.Type, t.scope); declared.sort != unknown && (declared.def != nil || t.value.def == nil) {
		declared.literal = t.value.literal
		t.value = declared
	}
	if r.dialect.Overloads != nil && t.node.Type != nil {
		t.value.spelled = spelling(t.node.Type)
	}
	if t.node.Is(ir.Wrap) && t.node.Name != "" {
		if made := r.implicit(t.node.Name, t, t); made.def != nil {
			t.value = made
		}
	}
	if t.node.Has(ir.Lends) {
		r.lend(t)
	}
	// Brackets are put back where they are needed, but a bare tuple's are its own.
	if t.node.Has(ir.Brackets) && !inner.node.Is(ir.Other) && !inner.node.Is(ir.Operator) {
		t.ref = inner
	}
}

func (r *run) index(t *term) {
	if len(t.kids) == 0 {
		return
	}
	object := t.kids[0]
	if r.dialect.Convert != nil && (object.value.sort == function || object.value.sort == class) {
		t.value = object.value // it is given type arguments
		return
	}
	if len(t.kids) == 2 {
		if found := r.readElement(object, t.kids[1]); found != nil {
			t.value, t.ref = found.value, found
			return
		}
		if r.dialect.GetMember == "" && r.dialect.Separator == "" && r.memberByText(t, object, t.kids[1]) {
			return
		}
	}
	t.value = r.implicit("[]", t, object)
	if t.value.sort == unknown {
		t.value = r.element(object.value)
	}
}

func (r *run) operator(t *term) {
	if len(t.kids) == 0 {
		return
	}
	left, right := t.kids[0], t.kids[len(t.kids)-1]
	if chosen := r.fallback(t.node.Name, left, right); chosen != nil {
		t.value, t.ref = chosen.value, chosen
		return
	}
	t.value = r.implicit(t.node.Name, t, left)
	if len(t.kids) == 2 && t.value.sort == unknown && !t.hit {
		t.value = r.implicit("right "+t.node.Name, t, right)
	}
	switch {
	case t.value.sort != unknown:
	case t.node.Name == "+" && left.value.literal != nil && right.value.literal != nil:
		t.value = value{sort: foreign, literal: t}
	case left.value.sort == foreign && right.value.sort == foreign:
		t.value = value{sort: foreign, parts: left.value.parts}
	}
}

func (r *run) choice(t *term) {
	if len(t.kids) != 3 {
		return
	}
	condition, then, otherwise := t.kids[0], t.kids[1], t.kids[2]
	if t.node.Has(ir.Infix) {
		condition, then = then, condition
	}
	truth, known := r.truth(condition)
	if known && !truth || !known && then.value.def == nil {
		then, otherwise = otherwise, then
	}
	t.value = then.value
	if !known {
		t.value.literal = nil
		return
	}
	t.ref = then
	// The other branch did not run.
	visit(otherwise, func(part *term) { delete(r.unshown, part) })
}

// lambda follows a function that is written in a test, as if it were called.
// Its first parameter may be known to be of a type.
func (r *run) lambda(t *term, first value) {
	n := t.node
	t.value = value{sort: function, def: &binding{name: n.Name, node: n, scope: t.scope}}
	if r.mode == inference || t.scope.static && len(n.Body) > 0 && t.scope.class == nil {
		return
	}
	inner := t.scope.child()
	r.bindParameters(n.Def.Params, &arguments{positional: []*term{{value: first}}}, inner)
	for _, b := range inner.names {
		b.ownVariable = true
	}
	outer, doubt, hits := r.frame, r.doubt, r.hits
	r.uncertain++
	r.frame = &frame{depth: outer.depth + 1, uncertain: r.uncertain}
	for _, kid := range n.Kids {
		t.kids = append(t.kids, r.evaluate(kid, inner))
	}
	r.block(n.Body, inner)
	r.uncertain--
	r.frame, r.doubt = outer, doubt
	t.hit = r.hits > hits
	// Statements are written as they stand, so they can use no variable of the test.
	t.vague = len(n.Body) > 0 && (t.hit || r.usesLocals(n, t.scope))
	// One that takes arguments may be called many times.
	t.vague = t.vague || len(n.Def.Params) > 0 && slices.ContainsFunc(t.kids, r.wouldRemake)
	t.vague = t.vague || slices.ContainsFunc(t.kids, inner.wouldHide)
}

// wouldHide reports whether a term, with its names written out, would hold a name from
// outside that is also one of the scope's variables.
func (s *scope) wouldHide(t *term) (hides bool) {
	visit(t, func(part *term) {
		isKept := part.node.Is(ir.Name) && part.ref == nil && (part.binding == nil || !part.binding.ownVariable)
		hides = hides || isKept && s.names[part.node.Name] != nil
	})
	return hides
}

// wouldRemake reports whether a term that runs many times would, with its names written
// out, repeat a call that was made once, or make anew an object that its runs share.
func (r *run) wouldRemake(repeated *term) (remakes bool) {
	visit(repeated, func(part *term) {
		remakes = remakes || part.ref != nil && (holdsCall(part.ref) || len(r.users[part.ref]) > 0)
	})
	return remakes
}

func (r *run) usesLocals(n *ir.Node, s *scope) bool {
	own := boundNames(n)
	for inner := range n.Walk() {
		if inner.Is(ir.Self) || inner.Is(ir.Assert) {
			return true
		}
		if inner.Is(ir.Name) && !own[inner.Name] {
			if b := r.lookup(s, inner, use{}); b != nil && (b.serial > 0 || b.scope != nil && !b.scope.static) {
				return true
			}
		}
	}
	return false
}

func (r *run) comprehension(t *term) {
	inner := t.scope.child()
	sources := map[*ir.Node]*term{}
	for _, clause := range t.node.Body {
		source := r.evaluate(clause.Kid(1), inner)
		r.implicit("for", t, source)
		sources[clause.Kid(1)] = source
		r.bind(clause.Kid(0), &term{value: r.element(source.value)}, inner, true)
		for _, b := range inner.names {
			b.ownVariable = true
		}
	}
	for _, kid := range t.node.Kids {
		evaluated := sources[kid]
		if evaluated == nil {
			evaluated = r.evaluate(kid, inner)
			t.vague = t.vague || r.wouldRemake(evaluated) || inner.wouldHide(evaluated)
		}
		t.kids = append(t.kids, evaluated)
	}
	if len(t.kids) > 0 {
		t.value = value{sort: foreign, parts: []value{{sort: t.kids[0].value.sort, def: t.kids[0].value.def}}}
	}
}

// implicit follows syntax that calls a method of an operand, and returns its result.
func (r *run) implicit(key string, t, operand *term) value {
	if operand.value.sort != instance || operand.value.def == nil {
		return value{}
	}
	for _, name := range r.dialect.Implicit[key] {
		method, _ := r.member(operand.value, name, use{called: true})
		if method.sort != function {
			continue
		}
		if r.isTargetValue(method) {
			r.hit(t)
		}
		return r.result(method)
	}
	return value{}
}

// implicitOnEach is implicit for each operand, where only a call of the target matters.
func (r *run) implicitOnEach(key string, t *term, operands []*term) {
	if slices.Contains(r.dialect.Implicit[key], r.target.Name) {
		for _, operand := range operands {
			r.implicit(key, t, operand)
		}
	}
}
