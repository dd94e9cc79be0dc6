package walk

import (
	"regexp"
	"slices"
	"strings"

	"exemplar/internal/suite/ir"
)

// effects says what a function's body can be seen to change.
type effects struct {
	// module is a variable of its file, self its receiver, and arguments what it is given.
	module, self, arguments bool
}

// effectsOf reads a function's own statements. What it calls is not followed.
func (w *Walker) effectsOf(f *binding) effects {
	found, known := w.effects[f.node]
	if known || !f.node.Is(ir.Func) {
		return found
	}
	own, parameters := boundNames(f.node), map[string]bool{}
	for _, param := range f.node.Def.Params {
		parameters[param.Kid(0).LastName()] = true
	}
	for n := range f.node.Walk() {
		changed := n.Kid(0)
		part := changed.Is(ir.Member) || changed.Is(ir.Index)
		assigns := n.Is(ir.Assign) && (part || !n.Has(ir.Declares))
		if !assigns && (!n.Is(ir.Call) || !changed.Is(ir.Member) || !changesState.MatchString(changed.Name)) {
			continue
		}
		switch root := changed.Root(); {
		case root.Is(ir.Self):
			found.self = true
		case !root.Is(ir.Name) || strings.Contains(strings.ToLower(root.Name), "cache"):
		case own[root.Name]:
			found.arguments = found.arguments || part && parameters[root.Name]
		case f.scope.class != nil && w.dialect.ImplicitSelf:
			found.self = true
		default:
			b := f.scope.names[root.Name]
			found.module = found.module || b != nil && b.node.Is(ir.Assign) && f.scope.class == nil || b == nil && n.Has(ir.Updates) && w.dialect.FunctionScoped
		}
	}
	put(&w.effects, f.node, found)
	return found
}

// noteEffects notes what a call changes that later statements, or later rounds of a
// loop, may depend on.
func (r *run) noteEffects(t, receiver *term) {
	called, name := t.kids[0].value, t.node.LastName()
	byName := changesState.MatchString(name) || name == "next" || strings.HasPrefix(name, "read")
	// A function whose body cannot be seen is judged by its name.
	does := effects{self: byName, arguments: byName}
	if called.sort == function {
		does = r.effectsOf(called.def)
		unwritten := len(called.def.node.Body)+len(called.def.node.Kids) == 0
		does.self, does.arguments = does.self || byName, does.arguments || unwritten
	}
	r.pendingDoubt = r.pendingDoubt || does.module
	if does.self && receiver != nil {
		r.noteChanged(receiver)
	}
	for _, arg := range t.kids[1:] {
		if does.arguments && isMutable(resolved(arg)) {
			r.noteChanged(arg)
		}
	}
}

// noteChanged records the variable that holds a changed object, and reports whether
// it is one of the run's own.
func (r *run) noteChanged(object *term) bool {
	for object.binding == nil && len(object.kids) > 0 {
		object = object.kids[0]
	}
	local := object.isLocal()
	if local {
		r.oldestChanged = min(r.oldestChanged, object.binding.serial)
	}
	return local
}

// sharedObject matches the names of functions that hand out an object which others see.
var sharedObject = regexp.MustCompile(`(?i)^get|instance|default|current|global|shared|singleton|config|settings|registry`)

// isNew reports whether an expression makes an object, as the start of a builder's chain does.
func isNew(n *ir.Node) bool {
	return n.Has(ir.Constructs) || n.Is(ir.Call) && !sharedObject.MatchString(n.LastName())
}

// changesState matches the names of functions that are called for what they do.
// After a call of one, a later call of the target may depend on it.
var changesState = regexp.MustCompile(`^_?(?i:set|add|put|push|pop|append|insert|remove|delete|clear|reset|(un|de)?register|install|` +
	`enable|disable|configure|init|activate|seed|patch|mock|stub|spy|write|save|store|update)([A-Z_]|$)`)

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
		} else if r.mode == testing && r.isHelper(arg.value) && (arg.node.Is(ir.Name) || arg.node.Is(ir.Member)) {
			r.handOn(arg)
		}
	}
	r.useIfStateful(receiver, t)
	for _, arg := range t.kids[1:] {
		r.useIfStateful(arg, t)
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

// useIfStateful is use for an object that even a call which only reads it changes.
func (r *run) useIfStateful(object, by *term) {
	if object != nil && resolved(object).node.Has(ir.Stateful) {
		r.use(object, by)
	}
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
