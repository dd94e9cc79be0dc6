package walk

import (
	"regexp"
	"slices"
	"strings"

	"exemplar/internal/suite/ir"
)

// truth returns how a condition takes a term, and whether that is certain.
func (r *run) truth(condition *term) (truth, known bool) {
	t := peel(condition)
	if truth, known = r.facts[t]; known || !r.step() {
		return truth, known
	}
	switch {
	case t.node.Is(ir.Not) && len(t.kids) == 1:
		truth, known = r.truth(t.kids[0])
		return !truth, known
	case t.node.Is(ir.Operator) && len(t.kids) == 2:
		return r.decide(t.node.Name, t.kids[0], t.kids[1])
	}
	literal := condition.value.literal
	if literal == nil && isType(t) {
		return true, true
	}
	if literal == nil || !literal.node.Is(ir.Scalar) && !literal.node.Is(ir.String) {
		return false, false
	}
	return !literal.node.Has(ir.Falsy), true
}

// decide returns the truth of an operator's result, and whether that is certain.
func (r *run) decide(operator string, a, b *term) (truth, known bool) {
	switch operator {
	case "&&", "and", "||", "or":
		decisive := operator == "||" || operator == "or"
		left, leftKnown := r.truth(a)
		right, rightKnown := r.truth(b)
		if leftKnown && left == decisive || rightKnown && right == decisive {
			return decisive, true
		}
		return !decisive, leftKnown && rightKnown
	case "==", "===", "is", "!=", "!==", "is not":
		truth, known = r.equal(a, b)
		if x, y := a.value.literal, b.value.literal; x != nil && y != nil && (isAbsent(x) || isAbsent(y)) {
			truth, known = compareAbsent(operator, x, y), true
		}
		return truth == (operator[0] == '=' || operator == "is"), known
	case "<", ">", "<=", ">=":
		x, xKnown := r.number(a)
		y, yKnown := r.number(b)
		return operator[0] == '<' && x < y || operator[0] == '>' && x > y || len(operator) == 2 && x == y, xKnown && yKnown
	}
	return false, false
}

// equal decides an equality of plain strings, of integers, of booleans, or with a null.
func (r *run) equal(a, b *term) (truth, known bool) {
	if isNullValue(a) {
		a, b = b, a
	}
	if isNullValue(b) {
		present, known := r.facts[peel(a)]
		if a.value.literal != nil || r.isErrorValue(a) || isType(a) {
			present, known = !isNullValue(a), true
		}
		return !present, known
	}
	if x, y := a.value.literal, b.value.literal; x != nil && y != nil && x.node.Has(ir.Plain) && y.node.Has(ir.Plain) {
		return x.node.Name == y.node.Name, true
	}
	if isBoolean(a) && isBoolean(b) {
		x, xKnown := r.truth(a)
		y, yKnown := r.truth(b)
		return x == y, xKnown && yKnown
	}
	x, xKnown := r.number(a)
	y, yKnown := r.number(b)
	return x == y, xKnown && yKnown
}

// number returns the value of an integer, or of len of an empty or a listed literal.
func (r *run) number(t *term) (int, bool) {
	call := peel(t)
	if !call.node.Is(ir.Call) || call.node.Path() != "len" || len(call.kids) != 2 {
		return integer(t)
	}
	switch literal := r.intact(call.kids[1]); {
	case literal == nil:
		return 0, false
	case literal.node.Has(ir.Plain) && isASCII(literal.node.Name):
		return len(literal.node.Name), true
	default:
		listed := literal.node.Is(ir.List) && !slices.ContainsFunc(literal.kids, isSpread)
		return len(literal.kids), listed || isNullValue(literal)
	}
}

// isType reports whether a term names a class, such as the error that a row expects.
func isType(t *term) bool {
	name := t.value.name
	return t.value.sort == class || t.value.sort == missing && (strings.HasSuffix(name, "Error") || strings.HasSuffix(name, "Exception"))
}

func isASCII(text string) bool { return len(text) == len([]rune(text)) }

func isSpelled(t *term, words ...string) bool {
	literal := t.value.literal
	return literal != nil && literal.node.Is(ir.Scalar) && slices.Contains(words, leafText(literal))
}

func isNullValue(t *term) bool { return isSpelled(t, "None", "null", "nil") }

func isBoolean(t *term) bool {
	operator := peel(t).node
	return isSpelled(t, "true", "false") || operator.Is(ir.Not) || operator.Is(ir.Operator) && (operator.Name == "==" || operator.Name == "!=")
}

// errorValue matches the paths of errors that are declared once, and of what makes new ones.
var errorValue = regexp.MustCompile(`(^|\.)([eE]rr\p{Lu}\w*|EOF|Canceled|DeadlineExceeded|AnError)$|^errors\.New$|^fmt\.Errorf$`)

// isErrorValue reports whether a term is an error, and so not null.
func (r *run) isErrorValue(t *term) bool {
	t = peel(t)
	declaredOnce := !t.vague && !t.isLocal() && (len(t.kids) == 0 || t.node.Is(ir.Call) || t.kids[0].value.sort == module)
	return r.dialect.ErrorType != "" && declaredOnce && !t.hit && errorValue.MatchString(t.node.Path())
}
