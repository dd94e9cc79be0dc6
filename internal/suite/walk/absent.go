package walk

import (
	"slices"

	"exemplar/internal/suite/ir"
)

// absent returns the value of what is not given, or nil where that is an error.
func (r *run) absent() *term {
	if r.dialect.Absent == "" {
		return nil
	}
	return made(&ir.Node{Kind: ir.Scalar, Flags: ir.Falsy, Texts: []string{r.dialect.Absent}}, nil)
}

// absentField returns that value if a record is certain to have no field of a name.
func (r *run) absentField(record *term, name string) *term {
	inherited := []string{"", "constructor", "toString", "toLocaleString", "valueOf", "hasOwnProperty", "isPrototypeOf", "propertyIsEnumerable", "__proto__"}
	mayBeIt := func(entry *term) bool {
		return !entry.node.Is(ir.Pair) || entry.node.Name == "" || entry.node.Name == "__proto__"
	}
	// An empty record is there to be filled, perhaps out of sight.
	if !record.node.Is(ir.Record) || len(record.kids) == 0 || slices.Contains(inherited, name) || slices.ContainsFunc(record.kids, mayBeIt) {
		return nil
	}
	return r.absent()
}

func isAbsent(t *term) bool {
	return t != nil && t.node.Is(ir.Scalar) && leafText(t) == "undefined"
}

// orDefault returns the default of a pattern in place of a value that is absent.
func (r *run) orDefault(given *term, pattern *ir.Node, s *scope) *term {
	if len(pattern.Kids) > 1 && isAbsent(given.value.literal) {
		return r.evaluate(pattern.Kids[1], s)
	}
	return given
}

// compareAbsent decides an equality of two literals of which one is absent. Only a
// loose one takes null for the same.
func compareAbsent(operator string, a, b *term) bool {
	loose := operator == "==" || operator == "!="
	return isAbsent(a) == isAbsent(b) || loose && (isNullValue(a) || isNullValue(b))
}

// isMixed reports whether a table has a row that is certainly no list. Its other rows
// are then single values too, and are not spread over the parameters.
func isMixed(rows []*term) bool {
	return slices.ContainsFunc(rows, func(row *term) bool {
		literal := row.value.literal
		return row.node.Has(ir.Constructs) || row.node.Is(ir.Func) || literal != nil && !literal.node.Is(ir.List) && !literal.node.Is(ir.Sequence)
	})
}

// fallback returns the side that a || b or a ?? b stands for where a is a literal, or nil.
func (r *run) fallback(operator string, a, b *term) *term {
	literal := a.value.literal
	switch {
	case r.dialect.Absent == "" || literal == nil || literal.node.Is(ir.Operator) || literal.node.Is(ir.Template) || holdsCall(b):
		return nil
	case operator == "||" && literal.node.Has(ir.Falsy), operator == "??" && (isAbsent(literal) || isNullValue(a)):
		return b
	case operator == "||" || operator == "??":
		return a
	}
	return nil
}
