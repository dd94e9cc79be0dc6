package walk

import (
	"slices"
	"strings"
	"unicode"

	"exemplar/internal/suite/ir"
)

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
