package java

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"exemplar/internal/suite/ir"
	"exemplar/internal/suite/syntax"
)

const primitives = " boolean byte char short int long float double "

// typeOf lowers a type, with its spelling.
func (l *lowerer) typeOf(n *syntax.Node) *ir.Node {
	node := l.shapeOf(n)
	if node != nil {
		node.Texts = []string{n.Text}
	}
	return node
}

// arrayOf returns the type of an array.
func arrayOf(element *ir.Node) *ir.Node {
	array := ir.At(nil, ir.List, element)
	if element != nil && element.Texts != nil {
		array.Texts = []string{element.Texts[0] + "[]"}
	}
	return array
}

func (l *lowerer) shapeOf(n *syntax.Node) *ir.Node {
	switch {
	case n.Is("integral_type", "floating_point_type", "boolean_type", "type_identifier") && n.Text != "var":
		return ir.At(n, ir.Name).Called(n.Text)
	case n.Is("scoped_type_identifier"):
		if qualified := qualifiedName(n); qualified != nil {
			return qualified
		}
		if outer := l.shapeOf(n.Child(0)); outer != nil {
			return ir.At(n, ir.Member, outer).Called(n.Child(-1).Text)
		}
	case n.Is("array_type"):
		array := l.typeOf(n.Field("element"))
		for range min(strings.Count(n.Field("dimensions").Source(), "["), syntax.MaxDepth) {
			array = arrayOf(array)
		}
		return array
	case n.Is("annotated_type", "wildcard"):
		return l.shapeOf(n.Child(-1))
	case n.Is("generic_type"):
		const collections = " List ArrayList LinkedList Set HashSet TreeSet SortedSet Collection Iterable Iterator Stream Queue Deque" +
			" Optional Map HashMap TreeMap LinkedHashMap Supplier Future CompletableFuture "
		if name := n.Child(0).Text; among(collections, name) && l.isJDK(name) {
			return ir.At(n, ir.List, l.typeOf(n.Child(-1).Child(-1)))
		}
		if name := n.Child(0).Text; among(" Consumer Function Predicate UnaryOperator ToIntFunction Comparator ", name) && l.isJDK(name) {
			return ir.At(n, ir.List, l.typeOf(n.Child(-1).Child(0))) // what a lambda in its place is given
		}
		return l.shapeOf(n.Child(0))
	}
	return nil
}

var qualified = regexp.MustCompile(`^(?:javax?|org|com|net|io|dev|edu|[a-z]{2})(?:\.[a-z]\w*)+\.[A-Z]\w*[a-z]\w*$`)

// qualifiedName lowers a type that is spelled with its package, or returns nil.
func qualifiedName(n *syntax.Node) *ir.Node {
	const longest = 256
	if len(n.Text) > longest || !qualified.MatchString(n.Text) {
		return nil
	}
	return importOf(n, n.Text)
}

// types holds Java's rules for choosing an overload and for converting a literal.
type types struct{}

// Of returns the type of a literal.
func (types) Of(literal string) string {
	number := strings.ToLower(strings.TrimLeft(literal, "+-"))
	isHex := strings.HasPrefix(number, "0x") && !strings.Contains(number, "p")
	switch {
	case number == "" || literal == "null":
		return literal
	case literal[0] == '"':
		return "String"
	case literal[0] == '\'':
		return "char"
	case literal == "true" || literal == "false":
		return "boolean"
	case number[0] != '.' && (number[0] < '0' || number[0] > '9'):
		return ""
	case strings.HasSuffix(number, "l"):
		return "long"
	case !isHex && strings.HasSuffix(number, "f"):
		return "float"
	case !isHex && strings.ContainsAny(number, ".edp"):
		return "double"
	}
	return "int"
}

// unboxed returns a type without its type arguments, and as a primitive if it wraps one.
func unboxed(name string) string {
	if open, end := strings.Index(name, "<"), strings.LastIndex(name, ">"); 0 <= open && open < end {
		name = name[:open] + name[end+1:]
	}
	switch name {
	case "Integer":
		return "int"
	case "Character":
		return "char"
	case "Boolean", "Byte", "Short", "Long", "Float", "Double":
		return strings.ToLower(name)
	}
	return name
}

// Fit says how well an argument of one type suits a parameter of another.
func (t types) Fit(argument, parameter string) ir.Fit {
	from, to := unboxed(argument), unboxed(parameter)
	widening := []string{"byte", "short", "char", "int", "long", "float", "double"}
	isClosed := func(name string) bool { return among(primitives+"String ", name) || strings.HasSuffix(name, "[]") }
	switch {
	case argument == parameter:
		return ir.Exact
	case from == to:
		return ir.Near
	case argument == "null" && among(primitives, parameter):
		return ir.Unfit
	case argument == "null" || argument == "" || to == "Object" || len(to) == 1:
		return ir.Possible
	case strings.HasSuffix(from, "[]") && strings.HasSuffix(to, "[]"):
		if among(primitives, from[:len(from)-2]) || among(primitives, to[:len(to)-2]) {
			return ir.Unfit
		}
		return min(ir.Possible, t.Fit(from[:len(from)-2], to[:len(to)-2]))
	case slices.Contains(widening, from) && slices.Index(widening, from) < slices.Index(widening, parameter) && to != "char",
		from == "String" && to == "CharSequence":
		return ir.Near
	case isClosed(to) && len(from) > 1, isClosed(from) && !among(" Number Comparable Serializable ", to):
		return ir.Unfit
	}
	return ir.Possible
}

// Widens reports whether a number changes its type when a variable takes it.
func (types) Widens(from, declared string) bool {
	return among(primitives, unboxed(from)) && among(primitives, declared) && unboxed(from) != declared
}

var (
	constantName = regexp.MustCompile(`^[A-Z][A-Z\d_]*$`)
	decimal      = regexp.MustCompile(`^-?(0|[1-9]\d*)(\.\d+)?([eE][+-]?\d+)?$`)
)

// Convert returns a literal as a variable of a type holds it. A string becomes what
// JUnit makes of a table's cell. ok is false if that is not certain.
func (t types) Convert(literal, declared string) (converted string, ok bool) {
	from, to := t.Of(literal), unboxed(declared)
	switch {
	case from == to || from == "null" || from == "":
		return literal, true
	case from == "String":
		return t.parse(literal, declared)
	case !among(primitives, to):
		return literal, true
	case from == "int" && to == "long" && decimal.MatchString(literal):
		return literal + "L", true
	case from == "int" && to == "double" && decimal.MatchString(literal):
		return literal + ".0", true
	}
	return "(" + to + ") " + literal, true
}

func (t types) parse(literal, declared string) (string, bool) {
	text, err := strconv.Unquote(literal)
	switch to := unboxed(declared); {
	case among(" Object CharSequence Comparable Serializable java.lang.String ", to) || len(to) == 1:
		return literal, true
	case err != nil:
		return "", false
	case to == "boolean":
		return strings.ToLower(text), t.Of(strings.ToLower(text)) == to
	case to == "char":
		return "'" + strings.ReplaceAll(literal[1:len(literal)-1], "'", `\'`) + "'", len([]rune(text)) == 1
	case to == "float":
		return text + "f", decimal.MatchString(text)
	case among(primitives, to):
		converted, _ := t.Convert(text, declared)
		return converted, decimal.MatchString(text) && (to == "double" || t.Of(text) == "int")
	case to == "BigDecimal" || to == "BigInteger" || to == "File":
		return "new " + to + "(" + literal + ")", true
	}
	// Any other type is made by a factory of its own, unless it is an enum.
	return declared + "." + text, constantName.MatchString(text) && len(text) > 1 && !among(" Charset Currency Duration Locale Path Period URI URL ZoneId ", declared)
}
