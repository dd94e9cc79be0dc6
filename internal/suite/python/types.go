package python

import (
	"slices"
	"strings"

	"exemplar/internal/suite/ir"
	"exemplar/internal/suite/syntax"
)

// typeOf lowers an annotation.
func (l *lowerer) typeOf(n *syntax.Node) *ir.Node {
	switch {
	case n.Is("type", "parenthesized_expression"):
		return l.typeOf(n.Child(0))
	case n.Is("union_type", "binary_operator"):
		return only(l.typeOf(n.Child(0)), l.typeOf(n.Child(-1)))
	case n.Is("string"):
		return namedType(n, strings.Trim(n.Text, `"'`))
	case n.Is("identifier", "attribute", "member_type"):
		return namedType(n, n.Text)
	case n.Is("generic_type"):
		return l.genericType(n, n.Child(1).All())
	case n.Is("subscript"):
		return l.genericType(n, n.Fields("subscript"))
	}
	return nil
}

func (l *lowerer) genericType(n *syntax.Node, parameters []*syntax.Node) *ir.Node {
	base := l.typeOf(n.Child(0))
	var held []*ir.Node
	for _, parameter := range parameters {
		if parameter.Text != "..." {
			held = append(held, l.typeOf(parameter))
		}
	}
	known := slices.DeleteFunc(slices.Clone(held), func(t *ir.Node) bool { return t == nil })
	name := strings.ToLower(base.LastName())
	switch {
	case name == "union":
		return only(held...)
	case slices.Contains(strings.Fields("optional final classvar annotated awaitable"), name) && len(known) > 0:
		return known[0]
	case name == "tuple" && len(known) == len(held):
		return ir.At(n, ir.List, known...).With(ir.Frozen)
	case slices.Contains(strings.Fields("list set frozenset sequence iterable iterator generator collection deque"), name) && len(held) > 0:
		return ir.At(n, ir.List, held[0])
	case slices.Contains(strings.Fields("dict mapping"), name) && len(held) == 2:
		return ir.At(n, ir.List, held[1])
	case slices.Contains(strings.Fields("type callable optional"), name):
		return nil
	}
	return base
}

// only returns the one type of a union that says anything, or nil if several do.
func only(types ...*ir.Node) *ir.Node {
	types = slices.DeleteFunc(types, func(t *ir.Node) bool { return t == nil || isStandard(t.LastName()) })
	if len(types) != 1 {
		return nil
	}
	return types[0]
}

// namedType lowers a dotted name, which in a string may have more after it.
func namedType(n *syntax.Node, text string) *ir.Node {
	text, _, _ = strings.Cut(strings.TrimPrefix(text, "Optional["), " ")
	var node *ir.Node
	for name := range strings.SplitSeq(strings.TrimSuffix(text, "]"), ".") {
		switch {
		case name == "Self":
			return ir.At(n, ir.Self)
		case name == "Any" || name == "object" || name == "None" || name == "" || strings.Contains(name, "["):
			return nil
		case node == nil:
			node = ir.At(n, ir.Name).Called(name)
		default:
			node = ir.At(n, ir.Member, node).Called(name)
		}
	}
	return node
}
