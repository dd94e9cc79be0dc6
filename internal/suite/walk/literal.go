package walk

import (
	"slices"
	"strconv"
	"strings"

	"exemplar/internal/suite/ir"
)

const (
	// maxRange is the length of the longest range that is read as a table.
	maxRange = 32
	// maxProduct bounds the rows that several tables give in combination.
	maxProduct = 2000
)

// visit calls do for each part of a term as it would be written out, or for a
// term that is too large to write out, for that alone.
func visit(t *term, do func(*term)) {
	do(t)
	if t.ref != nil {
		visit(t.ref, do)
		return
	}
	for _, kid := range t.kids {
		if t.size <= maxInlineSize || kid.ref == nil {
			visit(kid, do)
		}
	}
}

// holdsCall reports whether evaluating a term, as it is written, calls something.
func holdsCall(t *term) bool {
	switch {
	case t.node.Is(ir.Func):
		return false
	case t.node.Is(ir.Call):
		return true
	case t.ref != nil && t.binding == nil && t.kids == nil:
		return holdsCall(t.ref)
	}
	return slices.ContainsFunc(t.kids, holdsCall)
}

// isMutable reports whether a term makes an object that can change.
func isMutable(t *term) bool {
	if t.node == nil || t.ref != nil {
		return false
	}
	kind := t.node.Kind
	return kind == ir.Call || kind == ir.Record || kind == ir.Comprehension || kind == ir.List && !t.node.Has(ir.Frozen) || t.node.Has(ir.Stateful)
}

// intact returns the literal that a term's value was written as, if nothing can
// have changed it since.
func (r *run) intact(t *term) *term {
	if literal := t.value.literal; literal != nil && len(r.users[literal]) == 0 {
		return literal
	}
	return nil
}

// field returns a field of a value that was written out, or nil.
func (w *Walker) field(of value, name string) *term {
	literal := of.literal
	if literal == nil || name == "" || len(literal.kids) == 0 {
		return nil
	}
	given := literal.kids
	w.steps += len(given) / maxRange
	if literal.node.Is(ir.Call) {
		if !w.isPlainRecord(of.def) {
			return nil
		}
		given = given[1:]
	}
	for _, kid := range slices.Backward(given) {
		if kid.node.Is(ir.Spread) {
			return nil
		}
		if kid.node.Is(ir.Pair) && kid.node.Name == name && len(kid.kids) > 0 {
			return kid.kids[len(kid.kids)-1]
		}
	}
	if of.def == nil {
		return nil
	}
	position := 0
	for _, member := range of.def.node.Body {
		if !member.Is(ir.Assign) {
			continue
		}
		if member.Kid(0).LastName() == name && position < len(given) && !given[position].node.Is(ir.Pair) {
			return given[position]
		}
		position++
	}
	return nil
}

// isPlainRecord reports whether a class only keeps its arguments as its fields.
func (w *Walker) isPlainRecord(c *binding) bool {
	inherits := slices.ContainsFunc(w.basesOf(c), func(base value) bool { return base.def != nil })
	return c.node.Is(ir.Class) && !inherits && !slices.ContainsFunc(c.node.Body, func(n *ir.Node) bool { return n.Is(ir.Func) })
}

// readField returns the field that object.name reads, if that is certain.
func (r *run) readField(object *term, name string) *term {
	literal := r.intact(object)
	if literal == nil || literal.node.Is(ir.Record) && r.dialect.Keyword != "" {
		return nil // where arguments have names, a dictionary's keys are not its members
	}
	found := r.field(object.value, name)
	if found == nil {
		found = r.omittedField(literal, object.value.def, name)
	}
	if found == nil {
		return r.absentField(literal, name)
	}
	if object.value.def == nil {
		return found
	}
	if declared := r.classMember(object.value.def, name, use{}); declared != nil && declared.node.Is(ir.Assign) {
		return r.typed(found, declared.node.Type, declared.scope)
	}
	return found
}

// readElement returns the element that object[key] reads, if that is certain.
func (r *run) readElement(object, key *term) *term {
	literal, keyLiteral := r.intact(object), key.value.literal
	if literal == nil || keyLiteral == nil {
		return nil
	}
	if literal.node.Is(ir.Record) && keyLiteral.node.Has(ir.Plain) {
		return r.field(object.value, keyLiteral.node.Name)
	}
	index, isIndex := integer(key)
	if isIndex && literal.node.Is(ir.List) && index >= len(literal.kids) && len(literal.kids) > 0 && !slices.ContainsFunc(literal.kids, isSpread) {
		return r.absent()
	}
	if !isIndex || !literal.node.Is(ir.List) || index < 0 || index >= len(literal.kids) || slices.ContainsFunc(literal.kids[:min(index+1, maxRange)], isSpread) {
		return nil
	}
	return literal.kids[index]
}

func isSpread(t *term) bool { return t.node.Is(ir.Spread) }

func integer(t *term) (int, bool) {
	literal := t.value.literal
	if literal == nil || !literal.node.Is(ir.Scalar) {
		return 0, false
	}
	n, err := strconv.Atoi(leafText(literal))
	return n, err == nil
}

func leafText(t *term) string {
	if t.node.Texts != nil {
		return t.node.Texts[0]
	}
	return t.scope.file.Source(t.node)
}

// spread returns what a Spread stands for: elements, or Pairs.
func (r *run) spread(t *term) ([]*term, bool) {
	if len(t.kids) == 0 {
		return nil, false
	}
	if !t.node.Has(ir.Named) {
		elements, _, known := r.elements(t.kids[0])
		return elements, known
	}
	literal := r.intact(t.kids[0])
	if literal == nil || !literal.node.Is(ir.Record) {
		return nil, false
	}
	unnamed := func(pair *term) bool {
		return !pair.node.Is(ir.Pair) || len(words(pair.node.Name)) != 1 || words(pair.node.Name)[0] != pair.node.Name
	}
	return literal.kids, !slices.ContainsFunc(literal.kids, unnamed)
}

// made returns a literal that is not in any file.
func made(n *ir.Node, kids []*term) *term {
	t := &term{node: n, kids: kids, size: 1}
	t.value = value{sort: foreign, literal: t}
	for _, kid := range kids {
		t.size = min(t.size+kid.size, maxInlineSize+1)
		t.hit = t.hit || kid.hit
	}
	return t
}

func madeString(text string) *term {
	return made(&ir.Node{Kind: ir.String, Flags: ir.Plain, Name: text, Texts: []string{strconv.Quote(text)}}, nil)
}

// collect returns a tuple or a record of terms. It can be taken apart, but a short
// case cannot hold it, since languages write such things differently.
func collect(kind ir.Kind, kids []*term) *term {
	texts := slices.Repeat([]string{", "}, len(kids)+1)
	texts[0], texts[len(kids)] = "", ""
	texts[0] = "[" + texts[0]
	texts[len(kids)] += "]"
	t := made(&ir.Node{Kind: kind, Flags: ir.Frozen, Texts: texts}, kids)
	t.vague = true
	return t
}

// plainText returns the text that a term puts into a string, if that is certain.
func plainText(t *term) (string, bool) {
	if n, isInteger := integer(t); isInteger {
		return strconv.Itoa(n), strconv.Itoa(n) == leafText(t.value.literal)
	}
	literal := t.value.literal
	if literal == nil || literal.size > maxInlineSize {
		return "", false
	}
	if literal.node.Has(ir.Plain) {
		return literal.node.Name, true
	}
	if literal.node.Is(ir.Operator) && len(literal.kids) == 2 && literal.kids[0].value.literal.node.Is(ir.String) {
		left, leftKnown := plainText(literal.kids[0])
		right, rightKnown := plainText(literal.kids[1])
		return left + right, leftKnown && rightKnown
	}
	if !literal.node.Is(ir.Template) || len(literal.node.Texts) != len(literal.kids)+1 {
		return "", false
	}
	var text strings.Builder
	for i, kid := range literal.kids {
		part, known := plainText(kid)
		if !known {
			return "", false
		}
		text.WriteString(literal.node.Texts[i] + part)
	}
	return text.String() + literal.node.Texts[len(literal.kids)], true
}
