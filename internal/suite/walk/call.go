package walk

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"exemplar/internal/suite/ir"
)

// changesState matches the names of functions that are called for what they do.
// After a call of one, a later call of the target may depend on it.
var changesState = regexp.MustCompile(`^_?(?i:set|add|put|push|pop|append|insert|remove|delete|clear|reset|(un|de)?register|install|` +
	`enable|disable|configure|init|activate|seed|patch|mock|stub|spy|write|save|store|update)([A-Z_]|$)`)

// hit records a call of the target.
func (r *run) hit(t *term) {
	if r.mode == inference {
		return
	}
	if r.mode == setUp && !r.countsSetUp {
		r.sawSetUpCall = true
		return
	}
	t.hit = true
	r.hits++
	r.outcome.hits = append(r.outcome.hits, t)
	r.markUnshown(t)
}

func (r *run) markUnshown(t *term) { put(&r.unshown, t, true) }

func (r *run) call(t *term, dropped bool) {
	n := t.node
	if len(n.Kids) == 0 {
		return
	}
	callee := r.evaluateAs(n.Kids[0], t.scope, use{called: true, arguments: len(n.Kids) - 1})
	t.kids = append(make([]*term, 0, len(n.Kids)), callee)
	var receiver *term
	if callee.node.Is(ir.Member) && callee.ref == nil && len(callee.kids) > 0 {
		receiver = callee.kids[0]
	}
	for i, kid := range n.Kids[1:] {
		given := r.callback(kid, t.scope, callee.value, i)
		if given == nil {
			given = r.argument(kid, t.scope, receiver)
		}
		t.kids = append(t.kids, given)
	}

	called := r.asValue(callee.value)
	if called.sort == module {
		called = r.unresolved(n.LastName(), called)
	}
	if called.sort == function && r.dialect.Overloads != nil {
		called, t.vague = r.overload(called, t.kids[1:])
		r.doubt = r.doubt || t.vague
	}
	switch {
	case r.isHelper(called) && !n.Has(ir.Constructs):
		r.callHelper(t, called, dropped)
		return
	case called.sort == class || n.Has(ir.Constructs) && called.def != nil:
		r.construct(t, called)
	case called.sort == function:
		r.callFunction(t, called)
	case called.sort == instance && receiver != nil && receiver.value.sort == class && receiver.value.def == called.def:
		t.value = called // a variant of an enum
	case called.sort == instance:
		t.value = r.implicit("()", t, &term{value: called})
	default:
		r.callUnknown(t, called, receiver)
	}
	r.noteNamesake(t, called)
	r.pass(t, receiver)
}

// argument follows an argument. A callback of a collection's method gets its elements.
func (r *run) argument(n *ir.Node, s *scope, receiver *term) *term {
	if !n.Is(ir.Func) || receiver == nil || !r.step() {
		return r.evaluate(n, s)
	}
	t := &term{node: n, scope: s}
	r.lambda(t, r.element(receiver.value))
	r.finish(t)
	return t
}

func (r *run) isHelper(v value) bool {
	return v.sort == function && v.def.node.Is(ir.Func) && v.def.isTestCode() && !r.isTargetValue(v) && r.mode != inference
}

func (r *run) callFunction(t *term, f value) {
	if r.isTargetValue(f) {
		r.hit(t)
		put(&r.found.Calls, f.def.node, r.found.Calls[f.def.node]+1)
	}
	t.value = r.result(f)
}

func (r *run) construct(t *term, class value) {
	t.value = value{sort: instance, def: class.def}
	if class.def.scope.testCode {
		t.value.literal = t
	}
	if r.isTargetValue(class) {
		r.hit(t)
		return
	}
	if !r.target.Constructor || !r.isOfOwner(class) {
		return
	}
	// A subclass with a constructor of its own calls that, and not the target.
	found := r.classMember(class.def, r.target.Name, use{called: true})
	if class.def.node == r.owner.node || !r.dialect.ImplicitSelf && found != nil && r.isTarget(found.node) {
		r.hit(t)
	}
}

// callUnknown follows a call of something that the project does not define.
func (r *run) callUnknown(t *term, called value, receiver *term) {
	name := t.node.LastName()
	args := t.kids[1:]
	r.implicitOnEach(name, t, args)
	if receiver != nil {
		r.implicitOnEach("."+name, t, []*term{receiver})
	}
	subject := receiver
	if (receiver == nil || receiver.value.sort == module || receiver.value.sort == missing || receiver.value.name != "") && len(args) > 0 {
		subject = args[0]
	}
	switch {
	case name == r.dialect.GetMember && name != "" && len(args) > 1:
		r.memberByText(t, args[0], args[1])
	case subject != nil && slices.Contains(r.dialect.Same, name):
		t.value = value{sort: subject.value.sort, def: subject.value.def, parts: subject.value.parts}
		if element := r.element(subject.value); element.sort != unknown {
			t.value.parts = []value{element}
		}
	case subject != nil && slices.Contains(r.dialect.Element, name):
		t.value = r.element(subject.value)
	case called.sort == missing && r.target.Method && r.owner == nil:
	case called.sort != unknown && (t.node.Has(ir.Constructs) || startsUpper(name) && r.dialect.Wildcard != ""):
		t.value = value{sort: foreign}
	case called.sort == foreign && !slices.ContainsFunc(t.kids, mayHoldProjectValue) && (receiver == nil || !mayHoldProjectValue(receiver)):
		t.value = value{sort: foreign}
	}
}

// memberByText follows the reading of a member whose name is a string, and reports
// whether it is a function of the project.
func (r *run) memberByText(t, object, name *term) bool {
	text, known := plainText(name)
	if !known || object.value.def == nil && object.value.sort != module {
		return false
	}
	r.branched = true
	found, _ := r.member(object.value, text, use{called: true})
	if found.sort != function {
		return false
	}
	t.value, t.vague = found, true
	if r.isTargetValue(found) && found.def.node.Has(ir.Property) {
		r.hit(t)
	}
	return true
}

func mayHoldProjectValue(t *term) bool {
	return t.value.sort != foreign && t.value.sort != module || len(t.value.parts) > 0 || t.value.literal != nil && len(t.value.literal.kids) > 0
}

func startsUpper(name string) bool {
	return strings.IndexFunc(name, unicode.IsUpper) == 0
}

// noteNamesake remembers a call of something else that has the target's name.
func (r *run) noteNamesake(t *term, called value) {
	if t.hit || t.node.LastName() != r.target.Name || called.sort == foreign || r.mode != testing {
		return
	}
	switch {
	case called.sort == unknown:
		r.namesake = "calls " + r.target.Name + " on something of unknown type"
	case called.def == nil || called.def.scope.file.path == "":
		r.namesake = "calls another " + r.target.Name + ", which is not in these files"
	case called.self != nil && called.self.def != nil:
		r.namesake = "calls another " + r.target.Name + ", that of " + called.self.def.name
	default:
		r.namesake = "calls another " + r.target.Name + ", in " + called.def.scope.file.path
	}
}

// pass notes what a call may do with its receiver and its arguments.
func (r *run) pass(t, receiver *term) {
	if r.mode == inference {
		return
	}
	name := t.node.LastName()
	for i, arg := range t.kids[1:] {
		// A function that is handed on is there to be called: raises(E, f, 1), map(f, xs).
		constructs := i > 0 && r.target.Constructor && arg.value.sort == class && r.isOfOwner(arg.value) && strings.Contains(strings.ToLower(name), "raises")
		if r.isTargetValue(arg.value) && !arg.hit || constructs {
			r.hit(arg)
		}
	}
	called := t.kids[0].value
	ownFunction := called.sort == function && called.self == nil
	if !ownFunction && (isAssertion(t.node) || slices.Contains(r.dialect.Pure, name)) {
		return
	}
	if called.sort == function && called.def.node.Has(ir.ReadsOnly) && !changesState.MatchString(name) {
		return
	}
	for _, arg := range t.kids[1:] {
		r.use(arg, t)
	}
	if receiver != nil {
		r.use(receiver, t)
	}
	r.noteEffects(t, receiver)
	if t.hit || !changesState.MatchString(name) || ownFunction && len(called.def.node.Body) > 0 {
		return
	}
	if receiver == nil {
		r.pendingDoubt = r.pendingDoubt || t.kids[0].value.sort != foreign
	} else if receiver.ref == nil && receiver.node.Path() != "" && !isNew(receiver.node) {
		r.pendingDoubt = true
	}
}

// isAssertion reports whether a call is part of an assertion library's chain.
func isAssertion(call *ir.Node) bool {
	for n := call; n.Is(ir.Call) || n.Is(ir.Member) || n.Is(ir.Name); n = n.Kid(0) {
		for _, prefix := range []string{"assert", "expect", "require", "should", "raises"} {
			if len(n.Name) >= len(prefix) && strings.EqualFold(n.Name[:len(prefix)], prefix) {
				return true
			}
		}
	}
	return false
}

// use records that a call was given an object, and all that the object holds.
func (r *run) use(object, by *term) {
	mark := func(part *term) {
		users := r.users[part]
		if isMutable(part) && len(users) < maxNesting && !slices.Contains(users, by) {
			put(&r.users, part, append(users, by))
		}
	}
	// Only what has a name can be met again.
	var named func(*term)
	named = func(part *term) {
		switch {
		case part.ref != nil && part.binding == nil && part.node.Is(ir.Wrap):
			named(part.ref)
		case part.ref != nil:
			visit(part.ref, mark)
		case part.value.literal != nil && part.value.literal != part:
			mark(part.value.literal)
		case !part.node.Is(ir.Call):
			for _, kid := range part.kids {
				named(kid)
			}
		}
	}
	named(object)
}

// callHelper follows a function of the tests as if its body stood in its place.
func (r *run) callHelper(t *term, f value, dropped bool) {
	if f.def.busy || r.frame.depth >= maxNesting {
		t.vague, r.doubt = true, true
		return
	}
	hits, checks := r.hits, r.checks
	before := len(r.unshown)
	result := r.invoke(f, r.argumentsOf(t.kids[1:]))
	t.value = r.typed(result, f.def.node.Type, f.def.scope).value
	t.hit = result.hit || r.hits > hits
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
