package rust

import (
	"strings"

	"exemplar/internal/suite/ir"
	"exemplar/internal/suite/syntax"
)

const (
	// holders are the types that are read as the first type that they take.
	holders     = " Option Box Rc Arc Cow Pin RefCell Mutex RwLock Ref RefMut "
	collections = " Vec VecDeque HashSet BTreeSet BinaryHeap HashMap BTreeMap Iterator IntoIterator DoubleEndedIterator ExactSizeIterator "
)

// typeOf lowers a type, or returns nil for one that says nothing.
func typeOf(n *syntax.Node) *ir.Node {
	switch {
	case n.Is("reference_type", "pointer_type"):
		return typeOf(n.Field("type"))
	case n.Is("abstract_type", "dynamic_type"):
		return typeOf(n.Field("trait"))
	case n.Is("bounded_type"):
		return typeOf(n.Child(0))
	case n.Is("type_binding"):
		return typeOf(n.Field("type"))
	case n.Is("array_type"):
		return ir.At(n, ir.List, typeOf(n.Field("element")))
	case n.Is("tuple_type"):
		return ir.At(n, ir.List, ir.Each(n.Children, func(part *syntax.Node) *ir.Node {
			if lowered := typeOf(part); lowered != nil {
				return lowered
			}
			return ir.At(part, ir.Other)
		})...).With(ir.Frozen)
	}
	named := typePath(n)
	var arguments []*syntax.Node
	for _, argument := range n.Field("type_arguments").All() {
		if !argument.Is("lifetime") {
			arguments = append(arguments, argument)
		}
	}
	switch name := named.LastName(); {
	case len(arguments) == 0:
	case listed(holders, name) || strings.HasSuffix(name, "Result"):
		return typeOf(arguments[0])
	case listed(collections, name):
		return ir.At(n, ir.List, typeOf(arguments[len(arguments)-1]))
	}
	return named
}

// typePath lowers a path to a type or a value, or returns nil. Its type arguments
// are only part of its text.
func typePath(n *syntax.Node) *ir.Node {
	switch {
	case n.Source() == "Self":
		return ir.At(n, ir.Self)
	case n.Source() == "_":
		return nil
	case n.Is("identifier", "type_identifier", "primitive_type", "crate", "super", "self"):
		return ir.At(n, ir.Name).Called(n.Text)
	case n.Is("generic_type", "generic_type_with_turbofish", "bracketed_type", "qualified_type"):
		return typePath(n.Child(0))
	case n.Is("scoped_identifier", "scoped_type_identifier") && n.Field("path") == nil:
		return typePath(n.Field("name"))
	case n.Is("scoped_identifier", "scoped_type_identifier"):
		within := typePath(n.Field("path"))
		if within == nil {
			within = ir.At(n.Field("path"), ir.Other)
		}
		return ir.At(n, ir.Member, within).Called(n.Field("name").Source())
	}
	return nil
}

// ownerOf returns the name of the type that an impl is for.
func ownerOf(n *syntax.Node) string {
	for n.Is("reference_type", "dynamic_type") {
		n = n.Child(-1)
	}
	if name := typePath(n).LastName(); name != "" {
		return name
	}
	return "Vec" // a slice, an array or a tuple has no name to be asked for by
}

// inferred are the functions whose result has whatever type is asked of it.
const inferred = " parse collect into try_into sum product default unzip from_str from_slice from_value from_iter deserialize "

// typedValue lowers a value whose variable has a declared type, so that it means the
// same when it is written in the variable's place.
func (l *lowerer) typedValue(value, declared *syntax.Node) *ir.Node {
	node := l.expression(value)
	if declared == nil {
		return node
	}
	if value.Is("integer_literal", "float_literal") && listed(primitives, declared.Text) && !strings.ContainsAny(value.Text, "iufx") && !strings.HasSuffix(value.Text, ".") {
		return node.Written(value.Text + declared.Text)
	}
	call, unwrapped := &node, false
	for (*call).Is(ir.Wrap) && len((*call).Kids) > 0 || listed(" unwrap expect ", (*call).LastName()) && (*call).Kid(0).Is(ir.Member) {
		if (*call).Is(ir.Call) {
			call = &(*call).Kids[0]
		}
		call, unwrapped = &(*call).Kids[0], true
	}
	name := (*call).LastName()
	switch {
	case !(*call).Is(ir.Call):
		return node
	case !listed(inferred, name) && (name != "new" || len((*call).Kids) > 1 || !strings.Contains(declared.Text, "<")):
		return node
	case (*call).Kid(0).Is(ir.Member) && (name == "parse" && unwrapped || name == "collect" && !unwrapped) && !strings.Contains(declared.Text, "\n"):
		(*call).Kid(0).Written("", "."+name+"::<"+declared.Text+">")
		*call = converted(*call, name, typeOf(declared))
		return node
	}
	*call = converted(*call, name, typeOf(declared))
	return opaque(node)
}

// converted gives a call such as parse() the type whose trait it goes through.
func converted(call *ir.Node, method string, to *ir.Node) *ir.Node {
	return &ir.Node{Kind: ir.Wrap, Name: "as " + method, Start: call.Start, End: call.End, Kids: []*ir.Node{call}, Type: to}
}

// opaque wraps a value that a short case cannot hold.
func opaque(value *ir.Node) *ir.Node {
	return &ir.Node{Kind: ir.Wrap, Flags: ir.Opaque, Start: value.Start, End: value.End, Kids: []*ir.Node{value}}
}
