package walk

import (
	"slices"
	"strings"

	"exemplar/internal/suite/ir"
)

// Where functions are overloaded, the types of a call's arguments say which is meant,
// and a value that is written in a variable's place must keep that variable's type.

// typeName returns a term's static type as it is spelled, or "" if that is not known.
func (r *run) typeName(t *term) string {
	if t.value.spelled != "" {
		return t.value.spelled
	}
	t = peel(t)
	switch {
	case t.node.Is(ir.Scalar) || t.node.Is(ir.String):
		return r.dialect.Overloads.Of(leafText(t))
	case t.node.Is(ir.List):
		return t.node.Name
	case t.node.Has(ir.Constructs):
		return t.node.LastName()
	case t.node.Is(ir.Operator) && t.size <= maxInlineSize && slices.Contains([]string{"+", "-", "*", "/", "%", "<<", ">>", "&", "|", "^"}, t.node.Name):
		name := "int"
		for _, kid := range t.kids {
			if operand := r.typeName(kid); operand == "String" {
				return operand
			} else if operand != name {
				name = ""
			}
		}
		return name
	}
	return ""
}

// asDeclared gives a term the static type of its variable, and converts a literal to it.
func (r *run) asDeclared(t *term, declared *ir.Node) *term {
	name := spelling(declared)
	if r.dialect.Overloads == nil || name == "" || t.value.spelled == name {
		return t
	}
	typed := &term{node: t.node, scope: t.scope, value: t.value, size: t.size, hit: t.hit}
	if t.node != nil {
		typed.ref = t
	}
	if literal := peel(t); literal.node.Is(ir.Scalar) || literal.node.Is(ir.String) {
		text, certain := r.dialect.Overloads.Convert(leafText(literal), name)
		if certain && text != leafText(literal) {
			converted := &ir.Node{Kind: ir.Scalar, Texts: []string{text}}
			if text == "false" {
				converted.Flags = ir.Falsy
			}
			typed = made(converted, nil)
		} else if !certain {
			typed.vague, typed.value.literal = true, nil
		}
	} else if r.dialect.Overloads.Widens(r.typeName(t), name) && t.node != nil {
		typed.ref = made(&ir.Node{Kind: ir.Wrap, Texts: []string{"(" + name + ") ", ""}}, []*term{{node: t.node, scope: t.scope, ref: t, size: t.size, hit: t.hit}})
	}
	typed.value.spelled = name
	return typed
}

// overload returns the method of a callee's name that suits a call's arguments best,
// and reports whether another may be meant.
func (r *run) overload(callee value, args []*term) (chosen value, ambiguous bool) {
	home := callee.def.scope.class
	if callee.self != nil && callee.self.def != nil && home != nil && r.inherits(callee.self.def, home) {
		home = callee.self.def
	}
	if home == nil || callee.def.name == "" {
		return callee, false
	}
	var best *binding
	bestScore := 0
	for _, class := range r.lineage(home) {
		if !class.node.Is(ir.Class) {
			continue
		}
		for i, b := 0, r.innerScope(class).names[callee.def.name]; b != nil && i < maxOverloads; i, b = i+1, b.earlier {
			switch score := r.suits(b, args); {
			case score > bestScore:
				best, bestScore, ambiguous = b, score, false
			case score > 0 && score == bestScore && b.scope == best.scope:
				ambiguous = ambiguous || r.isTarget(b.node) != r.isTarget(best.node) || b.scope.testCode
				if !r.isTarget(best.node) {
					best = b
				}
			}
		}
	}
	if best != nil {
		callee.def = best
	}
	return callee, ambiguous
}

// suits scores a method for some arguments, with 0 if it cannot take them.
func (r *run) suits(method *binding, args []*term) int {
	if !method.node.Is(ir.Func) {
		return 0
	}
	params := method.node.Def.Params
	variadic := isVariadic(method.node)
	if len(args) != len(params) && (!variadic || len(args) < len(params)-1) {
		return 0
	}
	score := 1
	if !variadic {
		score += len(args)*int(ir.Exact) + 1 // the compiler tries these first
	}
	for i, arg := range args {
		declared := params[min(i, len(params)-1)].Type
		fit := r.fit(arg, declared, method.scope)
		if variadic && i >= len(params)-1 && (len(args) != len(params) || !strings.HasSuffix(r.typeName(arg), "[]")) {
			fit = r.fit(arg, declared.Kid(0), method.scope)
		}
		if fit == ir.Unfit {
			return 0
		}
		score += int(fit)
	}
	return score
}

func isVariadic(function *ir.Node) bool {
	params := function.Def.Params
	return len(params) > 0 && params[len(params)-1].Kid(0).Is(ir.Spread)
}

func (r *run) fit(arg *term, declared *ir.Node, s *scope) ir.Fit {
	name := r.typeName(arg)
	if name == "" && arg.value.sort == instance && arg.value.def != nil {
		name = arg.value.def.name
	}
	fit := r.dialect.Overloads.Fit(name, spelling(declared))
	if fit != ir.Possible || arg.value.sort != instance || arg.value.def == nil || declared.Is(ir.List) {
		return fit
	}
	if wanted := r.typeValue(declared, s).def; wanted != nil && r.inherits(arg.value.def, wanted) {
		return ir.Near
	}
	return fit
}

// castNull writes the type of a variable that is null, where it chooses an overload.
func (w *writer) castNull(variable, parent *term) {
	name := variable.value.spelled
	if name == "" || parent == nil || !parent.node.Is(ir.Call) || w.asWritten {
		return
	}
	callee := parent.kids[0].value
	if callee.sort != function {
		return
	}
	head := callee.def.scope.names[callee.def.name]
	if head != nil && head.earlier != nil || isVariadic(callee.def.node) {
		w.text.WriteString("(" + name + ") ")
	}
}

// changesOverload reports whether a variable's value, in its place, would call another
// method, or be taken for several arguments.
func (w *writer) changesOverload(variable, parent *term) bool {
	if variable.value.spelled == "" || parent == nil || !parent.node.Is(ir.Call) || parent.kids[0].value.sort != function {
		return false
	}
	if w.steps += len(parent.kids); w.exhausted() {
		return true
	}
	callee, args := parent.kids[0].value, slices.Clone(parent.kids[1:])
	at := slices.Index(args, variable)
	if at < 0 {
		return false
	}
	meant, _ := w.overload(callee, args)
	args[at] = resolved(variable)
	chosen, _ := w.overload(callee, args)
	spreads := strings.HasSuffix(w.typeName(args[at]), "[]") && !strings.HasSuffix(variable.value.spelled, "[]") && isVariadic(chosen.def.node)
	return chosen.def != meant.def || spreads
}

// callback follows a lambda that is the argument at an index, with the type that the
// callee declares for its first parameter. It returns nil if that is not known.
func (r *run) callback(n *ir.Node, s *scope, callee value, index int) *term {
	if r.dialect.Overloads == nil || !n.Is(ir.Func) || callee.sort != function || index >= len(callee.def.node.Def.Params) || !r.step() {
		return nil
	}
	declared := r.typeValue(callee.def.node.Def.Params[index].Type, callee.def.scope)
	first := r.element(declared)
	if declared.def != nil {
		for _, method := range declared.def.node.Body {
			if method.Is(ir.Func) && len(method.Body) == 0 && len(method.Def.Params) > 0 {
				first = r.typeValue(method.Def.Params[0].Type, r.innerScope(declared.def))
			}
		}
	}
	if first.def == nil {
		return nil
	}
	t := &term{node: n, scope: s}
	r.lambda(t, first)
	r.finish(t)
	return t
}
