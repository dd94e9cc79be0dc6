package walk

import (
	"slices"
	"strings"

	"exemplar/internal/suite/ir"
)

// Where constants take the type of the variable that holds them, a value that is
// written in a variable's place may have to say that type itself.

// spelling returns a type as it is written, or "".
func spelling(declared *ir.Node) string {
	if declared == nil || len(declared.Texts) == 0 {
		return ""
	}
	return declared.Texts[0]
}

// asConstant notes the declared type of a term that has none of its own.
func (r *run) asConstant(t *term, declared *ir.Node, s *scope) *term {
	if r.dialect.Convert == nil || spelling(declared) == "" || len(declared.Name) == 1 || t.node == nil {
		return t
	}
	inner := peel(t)
	zero := r.dialect.Zero(spelling(declared))
	isNumber := zero != nil && zero.Texts[0] == "0" && !declared.Is(ir.Member)
	named := isNumber && inner.value.def == nil && (inner.node.Is(ir.Name) || inner.node.Is(ir.Member) && inner.kids[0].value.sort == module)
	if !named && !inner.node.Is(ir.Scalar) && !inner.node.Is(ir.String) && (!inner.node.Is(ir.Operator) || holdsCall(inner)) {
		return t
	}
	typed := &term{node: t.node, scope: t.scope, value: t.value, ref: t, size: t.size, hit: t.hit}
	typed.declared = &term{node: &ir.Node{Type: declared}, scope: s}
	return typed
}

// typeElements gives the constants in a collection the type of its elements.
func (r *run) typeElements(t *term) {
	if r.dialect.Convert == nil || !t.node.Type.Is(ir.List) {
		return
	}
	for i, kid := range t.kids {
		held := &t.kids[i]
		if kid.node.Is(ir.Pair) && len(kid.kids) > 0 {
			held = &kid.kids[len(kid.kids)-1]
		}
		if !(*held).node.Has(ir.Elided) {
			*held = r.typed(*held, t.node.Type.Kid(0), t.scope)
		}
	}
}

// omittedField returns the value of a field that a struct's literal leaves out, or nil.
func (r *run) omittedField(literal *term, class *binding, name string) *term {
	keyed := literal.node.Is(ir.Record) || literal.node.Is(ir.List) && len(literal.kids) == 0
	if r.dialect.Zero == nil || !keyed || class == nil {
		return nil
	}
	at := slices.IndexFunc(class.node.Body, func(n *ir.Node) bool { return n.Is(ir.Assign) && n.Kid(0).LastName() == name })
	if at < 0 {
		return nil
	}
	declared := class.node.Body[at].Type
	if declared == nil {
		return made(r.dialect.Zero("any"), nil)
	}
	under, s := declared, class.scope
	for range maxNesting {
		if zero := r.dialect.Zero(spelling(under)); zero != nil {
			return made(zero, nil)
		}
		named := r.typeValue(under, s).def
		if named == nil {
			break
		}
		if named.node.Type == nil {
			empty := &ir.Node{Kind: ir.Record, Flags: ir.Elided, Type: declared, Texts: []string{"{}"}}
			return r.evaluate(empty, class.scope)
		}
		under, s = named.node.Type, named.scope
	}
	return nil
}

// lend follows the taking of an address. What is done through it to anything but a
// composite literal cannot be seen.
func (r *run) lend(t *term) {
	if object := peel(t.kids[0]).node; object.Is(ir.List) || object.Is(ir.Record) {
		return
	}
	t.vague, t.value.literal = true, nil
	for part := t; len(part.kids) > 0; {
		part = part.kids[0]
		if part.isLocal() {
			part.binding.vague = true
		}
	}
}

// writeElidedType writes the type that a literal left out where it stood.
func (w *writer) writeElidedType(t *term) {
	name := spelling(t.node.Type)
	if name == "" || strings.Contains(name, "\n") {
		w.certain = false
	}
	if pointed, isPointer := strings.CutPrefix(name, "*"); isPointer {
		name = "&" + pointed
	}
	w.text.WriteString(name)
}

// writeConverted writes a constant with its declared type.
func (w *writer) writeConverted(t, declared, parent *term) {
	inner := w.newWriter()
	inner.write(t, nil)
	text := w.dialect.Convert(spelling(declared.node.Type), inner.text.String())
	if text == inner.text.String() && w.needsBrackets(t, parent) {
		text = "(" + text + ")"
	}
	w.certain, w.named = w.certain && inner.certain, slices.Concat(w.named, inner.named, []*term{declared})
	w.text.WriteString(text)
}

// needsType reports whether a constant would lose its type as a part of parent.
func needsType(part, parent *term) bool {
	if parent == nil {
		return false
	}
	at := slices.Index(parent.kids, part)
	switch parent.node.Kind {
	case ir.Member, ir.Spread:
		return true
	case ir.Index:
		return at == 0
	case ir.Operator:
		isEquality := parent.node.Name == "==" || parent.node.Name == "!="
		return !isEquality || len(parent.kids) == 2 && at >= 0 && isOpen(declaredResults(peel(parent.kids[1-at])), peel(parent.kids[1-at]))
	case ir.List:
		return parent.node.Type.Is(ir.List) && len(parent.node.Type.Kids) == 0
	case ir.Call:
		callee := parent.kids[0].value
		if callee.sort != function || callee.def.node.Def == nil || len(callee.def.node.Def.Params) == 0 || at < 1 {
			return callee.sort != class
		}
		params := callee.def.node.Def.Params
		return takesAnyType(params[min(at, len(params))-1].Type, params[min(at, len(params))-1].Kid(0).Is(ir.Spread))
	default:
		return false
	}
}

// isOpen reports whether a term is a call of a function whose first result may be of any type.
func isOpen(results *ir.Node, call *term) bool {
	if !call.node.Is(ir.Call) || len(call.kids) == 0 || call.kids[0].value.sort != function {
		return false
	}
	if results.Has(ir.Frozen) {
		results = results.Kid(0)
	}
	return spelling(results) == ""
}

// takesAnyType reports whether a parameter's type is an empty interface or a type parameter.
func takesAnyType(declared *ir.Node, variadic bool) bool {
	if variadic {
		declared = declared.Kid(0)
	}
	return declared == nil || len(declared.Name) == 1
}

// becomesExact reports whether a number, in a variable's place, would make arithmetic with
// a fraction that of constants, which is exact and drops nothing: for x := 7, x/2.0 is 3.
func (w *writer) becomesExact(number, parent *term) (exact bool) {
	if w.dialect.Convert == nil || !number.node.Is(ir.Scalar) || parent == nil || !parent.node.Is(ir.Operator) {
		return false
	}
	if len(parent.kids) < 2 || !slices.Contains([]string{"+", "-", "*", "/"}, parent.node.Name) {
		return false
	}
	visit(parent, func(part *term) {
		exact = exact || part.ref == nil && part.node.Is(ir.Scalar) && strings.Contains(leafText(part), ".")
	})
	return exact
}
