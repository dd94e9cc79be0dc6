package walk

import "exemplar/internal/suite/ir"

func (r *run) isHelper(v value) bool {
	return v.sort == function && v.def.node.Is(ir.Func) && v.def.isTestCode() && !r.isTargetValue(v) && r.mode != inference
}

// callHelper follows a function of the tests as if its body stood in its place.
func (r *run) callHelper(t *term, f value, dropped bool) {
	if f.def.busy || r.frame.depth >= maxNesting {
		t.vague, r.doubt = true, true
		return
	}
	hits, checks, changes := r.hits, r.checks, r.changes
	before := len(r.unshown)
	result := r.invoke(f, r.argumentsOf(t.kids[1:]))
	t.value = r.typed(result, f.def.node.Type, f.def.scope).value
	t.hit = result.hit || r.hits > hits
	if r.mode == setUp && r.changes > changes {
		// A constant or a table outlives this run, which alone knows what was altered.
		t.value.literal = nil
	}
	switch {
	case dropped && (r.checks > checks || !result.hit):
		t.followed = true
		if result.node != nil && r.checks == checks {
			r.effect(result)
		}
	case t.hit && result.node != nil && !result.vague:
		t.ref = result
	case t.hit:
		t.vague = true
	default:
		// It is shown by name, with its definition as set-up.
		t.vague = f.self != nil && f.self.live && !r.dialect.ImplicitSelf
		if len(r.unshown) > before {
			visit(result, func(part *term) { delete(r.unshown, part) })
		}
		r.pass(t, nil)
	}
}

// handOn follows a helper that is given to something which may call it with anything, as in raises(E, helper, 1).
func (r *run) handOn(helper *term) {
	def := helper.value.def
	if helper.hit || def.busy || r.frame.depth >= maxNesting || !HasWord(def.scope.file.Source(def.node), r.target.Name) {
		return
	}
	hits := r.hits
	r.uncertain++
	r.invoke(helper.value, nil)
	r.uncertain--
	if r.hits > hits {
		helper.hit, helper.vague = true, true
	}
}

// invoke follows a function's body, and returns its result.
func (r *run) invoke(f value, args *arguments) *term {
	node := f.def.node
	s := r.functionScope(f)
	outer := r.frame
	r.frame = &frame{depth: outer.depth + 1, uncertain: r.uncertain, leftEarly: outer.leftEarly}
	f.def.busy = true
	defer func() { r.frame, f.def.busy = outer, false }()
	r.doubt = r.doubt || node.Has(ir.Altered)

	r.bindParameters(node.Def.Params, args, s)
	if len(node.Kids) > 0 {
		return r.evaluate(node.Kids[0], s)
	}
	r.block(node.Body, s)
	result := r.frame.result
	if result == nil {
		return &term{}
	}
	if r.frame.mixed {
		return &term{hit: result.hit}
	}
	if r.frame.returns > 1 || r.frame.leftEarly {
		result = &term{value: result.value, hit: result.hit}
		result.value.literal = nil
	}
	return result
}
