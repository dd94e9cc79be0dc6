package walk

import (
	"regexp"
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
	local := object.binding != nil && object.binding.serial > 0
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
