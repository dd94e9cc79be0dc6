package walk

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"exemplar/internal/suite/ir"
)

// isUnrepeatable reports whether a name is that of something which depends on the
// clock, on chance or on files.
func isUnrepeatable(name string) bool {
	switch name {
	case "now", "Now", "utcnow", "today", "currentTimeMillis", "nanoTime",
		"rand", "random", "Random", "randint", "randrange", "uuid1", "uuid4", "randomUUID", "urandom",
		"open", "Open", "__file__", "__dirname", "__name__":
		return true
	}
	return false
}

// writer writes a term out on one line, with each name's value in its place.
type writer struct {
	*run
	text strings.Builder
	// asWritten keeps names, for a row of a whole test.
	asWritten bool
	// certain turns false if the text would not say what the test says.
	certain bool
	// incomplete turns true if a part has no text at all.
	incomplete bool
	// usesLocals is true once a variable of the test has been met.
	usesLocals bool
	// calls are those that enclose what is being written.
	calls []*term
	// written holds the parts that were written, and named those that were kept by name.
	written map[*term]bool
	named   []*term
}

func (r *run) newWriter() *writer {
	return &writer{run: r, certain: true, written: map[*term]bool{}}
}

// write writes a term as a part of parent, which is nil for one that stands alone.
func (w *writer) write(t, parent *term) {
	inlined, original := false, t
	var declared *term
	for value := resolved(t); t.ref != nil && !w.keepsName(t, value); {
		w.note(t)
		declared = cmp.Or(t.declared, declared)
		t, inlined = t.ref, true
	}
	if t.node == nil {
		w.certain, w.incomplete = false, true
		return
	}
	w.note(t)
	if inlined && w.becomesExact(t, parent) {
		w.certain = false
	}
	if declared != nil && !w.asWritten && needsType(original, parent) {
		w.writeConverted(t, declared, parent)
		return
	}
	if inlined && w.needsBrackets(t, parent) {
		w.text.WriteByte('(')
		defer w.text.WriteByte(')')
	}
	if t.node.Is(ir.Func) && w.dialect.Overloads != nil && parent != nil && parent.node.Is(ir.Member) {
		w.certain = false // a lambda has methods only as the interface of its variable
	}
	if inlined && isNullValue(t) {
		w.castNull(original, parent)
	} else if inlined && w.changesOverload(original, parent) {
		w.certain = false
	}
	if inlined && t.node.Has(ir.Elided) && !w.asWritten {
		w.writeElidedType(t)
	}
	switch {
	case w.isTargetName(t) && !w.asWritten:
		w.text.WriteString(w.target.Name)
	case t.node.Is(ir.Template):
		w.template(t)
	case t.node.Is(ir.Call) && len(t.kids) > 0:
		w.call(t)
	case t.node.Is(ir.Func) && len(t.node.Body) > 0 || t.node.Kind >= ir.Assign && !t.node.Is(ir.Assert):
		w.named = append(w.named, t)
		w.text.WriteString(show(t.scope.file, t.node, nil))
	default:
		w.check(t, parent)
		w.parts(t)
	}
}

// keepsName reports whether a term is written as it stands, and not as its value. In a row
// only a plain value is safe to put in: an object may be changed later, or be there twice.
func (w *writer) keepsName(t, value *term) bool {
	isStatic := t.binding != nil && t.binding.serial == 0
	isPlain := value.node.Is(ir.String) || value.node.Is(ir.Scalar)
	return w.isTargetName(t) || w.asWritten && (isStatic || !isPlain && t.node != nil && t.node != t.ref.node)
}

func (w *writer) isTargetName(t *term) bool {
	return w.isTargetValue(t.value) && w.target.Owner == "" && t.value.self == nil && !t.node.Is(ir.Call) && !t.node.Is(ir.Pair) && !t.node.Is(ir.Wrap) && !t.node.Is(ir.Index)
}

// note checks that an object is as it was written, and is written only once.
func (w *writer) note(t *term) {
	w.usesLocals = w.usesLocals || t.isLocal()
	if t.vague || t.value.wrapped || isUnrepeatable(t.node.LastName()) && t.ref == nil {
		w.certain = false
	}
	if t.node.Is(ir.Func) {
		// Two copies of a function are not the same function.
		w.certain = w.certain && !w.written[t]
		w.written[t] = true
	}
	if isMutable(t) {
		changed := slices.ContainsFunc(w.users[t], func(call *term) bool { return !slices.Contains(w.calls, call) })
		w.certain = w.certain && !changed && !w.written[t]
	}
	if t.hit || isMutable(t) || w.unshown[t] {
		w.written[t] = true
	}
}

// check looks at a name that is kept.
func (w *writer) check(t, parent *term) {
	switch {
	case t.node.Is(ir.Self):
		// The test's own object is known to a reader only as the home of assertions.
		w.certain = w.certain && parent != nil && parent.node.Is(ir.Member) && isAssertion(parent.node)
	case t.node.Is(ir.Name) && t.node.Name == w.target.Name && !w.isTargetValue(t.value) && w.target.Owner == "":
		w.certain = false
	case t.node.Is(ir.Name) || t.node.Type != nil:
		w.named = append(w.named, t)
	case t.node.Is(ir.Member) && len(t.kids) > 0 && t.kids[0].value.sort == module:
		w.named = append(w.named, t)
	}
}

// parts writes a term's own text, with its kids in their places.
func (w *writer) parts(t *term) {
	n := t.node
	if len(t.kids) != len(n.Kids) && t.scope != nil {
		w.certain, w.incomplete = false, true
		return
	}
	if len(t.kids) == 0 && (n.Texts != nil || !n.Is(ir.List) && !n.Is(ir.Record)) {
		w.text.WriteString(leafText(t))
		return
	}
	for i := range len(t.kids) + 1 {
		w.text.WriteString(gap(t, i))
		if i < len(t.kids) {
			w.write(t.kids[i], t)
		}
	}
}

var (
	lineBreak     = regexp.MustCompile(`[ \t]*\\?\n\s*`)
	looseBracket  = regexp.MustCompile(`([(\[{])\n|,?\n([)\]}.,])`)
	closingTuple  = regexp.MustCompile(`\n(\))`)
	quotedLiteral = regexp.MustCompile("[\"'`]")
)

// gap returns the text before a term's kid at an index, or after the last, without
// comments and line breaks.
func gap(t *term, index int) string {
	n := t.node
	if n.Texts != nil {
		return n.Texts[min(index, len(n.Texts)-1)]
	}
	start, end := n.Start, n.End
	if index > 0 {
		start = n.Kids[index-1].End
	}
	if index < len(n.Kids) {
		end = n.Kids[index].Start
	}
	if start >= end {
		return ""
	}
	text := t.scope.file.Text[start:end]
	if !strings.ContainsAny(text, "\n/") {
		return text
	}
	text = t.scope.file.Code(start, end)
	if quotedLiteral.MatchString(text) {
		return text
	}
	text = lineBreak.ReplaceAllString(text, "\n")
	if n.Has(ir.Frozen) && len(n.Kids) == 1 {
		text = closingTuple.ReplaceAllString(text, "$1") // its comma makes it a tuple
	}
	return strings.ReplaceAll(looseBracket.ReplaceAllString(text, "$1$2"), "\n", " ")
}

func (w *writer) call(t *term) {
	w.calls = append(w.calls, t)
	defer func() { w.calls = w.calls[:len(w.calls)-1] }()
	// Where literals have types, the elements of one cannot stand alone.
	if w.asWritten || t.node.Texts != nil || w.dialect.Convert != nil || !slices.ContainsFunc(t.kids, isSpread) {
		w.parts(t)
		return
	}
	w.text.WriteString(gap(t, 0))
	w.write(t.kids[0], t)
	w.text.WriteString(gap(t, 1))
	separator := ""
	for _, arg := range t.kids[1:] {
		for _, part := range w.spreadOut(arg) {
			w.text.WriteString(separator)
			separator = ", "
			if part != arg && part.node.Is(ir.Pair) {
				w.text.WriteString(part.node.Name + w.dialect.Keyword)
				part = part.kids[len(part.kids)-1]
			}
			w.write(part, t)
		}
	}
	w.text.WriteString(strings.TrimLeft(gap(t, len(t.kids)), ", "))
}

// spreadOut returns the arguments that one stands for. Spreading copies, so the
// call that it is given to does not count as having changed the collection.
func (w *writer) spreadOut(arg *term) []*term {
	if !isSpread(arg) || len(arg.kids) == 0 || arg.kids[0].value.literal == nil {
		return []*term{arg}
	}
	literal := arg.kids[0].value.literal
	users := w.users[literal]
	if slices.ContainsFunc(users, func(call *term) bool { return !slices.Contains(w.calls, call) }) {
		return []*term{arg}
	}
	delete(w.users, literal)
	parts, known := w.spread(arg)
	put(&w.users, literal, users)
	if !known || arg.kids[0].ref == nil && arg.kids[0] != literal {
		return []*term{arg}
	}
	w.usesLocals = true
	return parts
}

// template writes a string with holes as a plain one, or as it stands if no hole
// has a name that would have to be replaced.
func (w *writer) template(t *term) {
	if text, known := plainText(t); known && !strings.ContainsFunc(text, func(r rune) bool { return !strconv.IsPrint(r) && r != '\n' && r != '\t' }) {
		w.text.WriteString(strconv.Quote(text))
		return
	}
	for _, kid := range t.kids {
		visit(kid, func(part *term) {
			w.note(part)
			w.certain = w.certain && part.ref == nil && !part.hit && !part.node.Is(ir.Self)
		})
	}
	w.named = append(w.named, t)
	w.text.WriteString(t.scope.file.Source(t.node))
}

// repeatsSign reports whether a number would follow its own sign, and make a decrement of it.
func (w *writer) repeatsSign(t *term) bool {
	before := strings.TrimRight(w.text.String(), " ")
	return (strings.HasSuffix(before, "-") || strings.HasSuffix(before, "+")) && strings.HasPrefix(leafText(t), before[len(before)-1:])
}

// needsBrackets reports whether a term, put in the place of a name, must be bracketed.
func (w *writer) needsBrackets(t, parent *term) bool {
	if parent == nil {
		return false
	}
	leads := len(parent.kids) > 0 && resolved(parent.kids[0]) == t
	switch parent.node.Kind {
	case ir.List, ir.Record, ir.Pair, ir.Row, ir.Sequence, ir.Assert:
		return false
	case ir.Call, ir.Index:
		if !leads {
			return false
		}
	default:
	}
	tight := parent.node.Is(ir.Member) || parent.node.Is(ir.Call) || parent.node.Is(ir.Index) || parent.node.Name == "**"
	if t.node.Has(ir.Elided) {
		return tight && strings.HasPrefix(spelling(t.node.Type), "*")
	}
	switch t.node.Kind {
	case ir.Scalar:
		return w.repeatsSign(t) || tight && strings.ContainsAny(leafText(t)[:min(1, len(leafText(t)))], "-+0123456789") && (parent.node.Name != "**" || leafText(t)[0] == '-')
	case ir.Other, ir.Operator, ir.Not, ir.Choice, ir.Func:
		return !parent.node.Has(ir.Brackets)
	case ir.Record:
		return parent.node.Is(ir.Func) // or it would read as the function's body
	case ir.Wrap:
		bare := len(t.node.Kids) == 1 && t.node.Kids[0].Start == t.node.Start && t.node.Kids[0].End == t.node.End
		return tight && !bare && !t.node.Has(ir.Brackets|ir.Postfix)
	default:
		return false
	}
}

func resolved(t *term) *term {
	for t.ref != nil {
		t = t.ref
	}
	return t
}
