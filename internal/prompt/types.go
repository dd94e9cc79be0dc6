package prompt

import (
	"strconv"
	"strings"
)

type typeKind uint8

const (
	// opaque is a type that we cannot read. It takes any scalar.
	opaque typeKind = iota
	// dynamic takes any value, as in Python and JavaScript.
	dynamic
	boolean
	integer
	float
	character
	str
	list
	tuple
	dictionary
	// wrapper holds one value, as Rust's Some and Ok do.
	wrapper
)

// valueType says how a literal of one type is written.
type valueType struct {
	kind typeKind
	// open and end surround the literal.
	open, end string
	// entry surrounds and parts a dictionary's key and value.
	entry [3]string
	// parts holds the type of the items, of a key and a value, or of each member.
	parts []valueType
	// variadic lets a tuple's last member come any number of times.
	variadic bool
	// most caps the items where it is positive.
	most int
	// bits is the width of a number, and zero where it is not checked.
	bits               int
	unsigned, nullable bool
}

// readTypes returns the types of a call's arguments, as one value, and of its result.
func (l *language) readTypes(f Function) (call, result valueType) {
	call = valueType{kind: tuple, open: f.Name + "(", end: ")"}
	var read func(string) valueType
	switch l.name {
	case Go:
		read = func(name string) valueType { return l.goType(name, false) }
		result = l.goResult(f.Result)
	case Java:
		read = func(name string) valueType { return l.javaType(name, false) }
		result = read(f.Result)
	case Rust:
		read = l.rustType
		if result = read(f.Result); result.kind == str {
			result.end = "" // a String compares with a plain literal
		}
	default:
		call.kind, call.parts = list, anything.parts
		return call, anything.parts[0]
	}
	for _, p := range f.Parameters {
		call.parts, call.variadic = append(call.parts, read(p.Type)), p.Variadic
	}
	return call, result
}

func (l *language) goResult(src string) valueType {
	if !strings.HasPrefix(src, "(") {
		return l.goType(src, false)
	}
	src, _, _ = l.cutGroup(src)
	results := valueType{kind: tuple}
	for _, p := range l.goParameters(src) {
		if p.Type != "error" {
			results.parts = append(results.parts, l.goType(p.Type, false))
		}
	}
	if len(results.parts) == 1 {
		return results.parts[0]
	}
	return results
}

// goType reads a type. The literal of an inner one leaves its name out.
func (l *language) goType(name string, inner bool) valueType {
	composite := valueType{open: name + "{", end: "}", nullable: true}
	if inner {
		composite.open = "{"
	}
	if inside, item, ok := l.cutGroup(strings.TrimPrefix(name, "map")); ok && strings.Count(name, "[") <= MaxDepth {
		if strings.HasPrefix(name, "map") {
			composite.kind, composite.entry = dictionary, [3]string{"", ": ", ""}
			composite.parts = []valueType{l.goType(inside, true), l.goType(item, true)}
		} else {
			composite.kind, composite.parts = list, []valueType{l.goType(item, true)}
			composite.most, _ = strconv.Atoi(inside)
			composite.nullable = inside == ""
		}
		return composite
	}
	switch name {
	case "bool":
		return valueType{kind: boolean}
	case "string":
		return valueType{kind: str}
	case "rune":
		return valueType{kind: character, bits: 32}
	case "byte":
		return valueType{kind: character, bits: 8, unsigned: true}
	case "int", "uint":
		name += "64"
	}
	t := sizedNumber(name, "int", "uint", "float")
	t.nullable = t.kind == opaque
	return t
}

// sizedNumber reads a name such as int32 or f64, given the prefixes of each kind.
func sizedNumber(name, signed, unsigned, floating string) valueType {
	prefix := strings.TrimRight(name, "0123456789")
	bits, _ := strconv.Atoi(name[len(prefix):])
	switch {
	case bits > 0 && (prefix == signed || prefix == unsigned):
		return valueType{kind: integer, bits: bits % 128, unsigned: prefix == unsigned}
	case bits > 0 && prefix == floating:
		return valueType{kind: float, bits: bits}
	}
	return valueType{}
}

// generic cuts Map<K, V> into its name, without a path, and its arguments.
func (l *language) generic(src string, read func(string) valueType) (string, []valueType) {
	name, arguments, _ := strings.Cut(strings.TrimSuffix(src, ">"), "<")
	var parts []valueType
	for _, argument := range l.splitList(arguments, true) {
		parts = append(parts, read(argument))
	}
	return name[strings.LastIndexAny(name, ".:")+1:], parts
}

func (l *language) javaType(src string, inner bool) valueType {
	if strings.Count(src, "<")+strings.Count(src, "[") > MaxDepth {
		return valueType{}
	}
	if item, ok := strings.CutSuffix(src, "[]"); ok && !strings.Contains(item, "<") {
		array := valueType{kind: list, open: "new " + src + "{", end: "}", nullable: true, parts: []valueType{l.javaType(item, true)}}
		if inner {
			array.open = "{"
		}
		return array
	}
	name, parts := l.generic(src, func(argument string) valueType {
		part := l.javaType(argument, false)
		part.nullable = false // List.of and its like refuse null
		return part
	})
	t := valueType{nullable: strings.ToLower(name) != name}
	switch name = strings.ToLower(name); {
	case len(parts) == 1 && (name == "list" || name == "collection" || name == "iterable"):
		t.kind, t.open, t.end, t.parts = list, "List.of(", ")", parts
	case len(parts) == 1 && name == "set":
		t.kind, t.open, t.end, t.parts = list, "Set.of(", ")", parts
	case len(parts) == 2 && name == "map":
		t.kind, t.open, t.end, t.parts = dictionary, "Map.of(", ")", parts
		t.entry, t.most = [3]string{"", ", ", ""}, 10
	case name == "boolean":
		t.kind = boolean
	case name == "string":
		t.kind = str
	case name == "char" || name == "character":
		t.kind = character
	case name == "byte":
		t.kind, t.bits, t.open = integer, 8, "(byte) "
	case name == "short":
		t.kind, t.bits, t.open = integer, 16, "(short) "
	case name == "int" || name == "integer":
		t.kind, t.bits = integer, 32
	case name == "long":
		t.kind, t.bits, t.end = integer, 64, "L"
	case name == "float":
		t.kind, t.bits, t.end = float, 32, "f"
	case name == "double":
		t.kind, t.bits = float, 64
	}
	return t
}

func (l *language) rustType(src string) valueType {
	src = strings.TrimSpace(src)
	if strings.Count(src, "<")+strings.Count(src, "[")+strings.Count(src, "(")+strings.Count(src, "&") > MaxDepth {
		return valueType{}
	}
	if target, ok := strings.CutPrefix(src, "&"); ok {
		return l.rustReference(target)
	}
	if inside, _, ok := l.cutGroup(src); ok && src[0] == '[' {
		item, _, _ := strings.Cut(inside, ";")
		return valueType{kind: list, open: "[", end: "]", parts: []valueType{l.rustType(item)}}
	} else if ok {
		members := valueType{kind: tuple, open: "(", end: ")"}
		for _, member := range l.splitList(inside, true) {
			members.parts = append(members.parts, l.rustType(member))
		}
		return members
	}
	switch name, parts := l.generic(src, l.rustType); {
	case len(parts) == 1 && name == "Vec":
		return valueType{kind: list, open: "vec![", end: "]", parts: parts}
	case len(parts) == 1 && (name == "HashSet" || name == "BTreeSet" || name == "VecDeque"):
		return valueType{kind: list, open: name + "::from([", end: "])", parts: parts}
	case len(parts) == 2 && (name == "HashMap" || name == "BTreeMap"):
		return valueType{kind: dictionary, open: name + "::from([", end: "])", entry: [3]string{"(", ", ", ")"}, parts: parts}
	case len(parts) == 1 && name == "Option":
		return valueType{kind: wrapper, open: "Some(", end: ")", parts: parts, nullable: true}
	case len(parts) > 0 && name == "Result":
		return valueType{kind: wrapper, open: "Ok(", end: ")", parts: parts[:1]}
	case name == "bool":
		return valueType{kind: boolean}
	case name == "char":
		return valueType{kind: character}
	case name == "String":
		return valueType{kind: str, end: ".to_string()"}
	default:
		return sizedNumber(strings.Replace(name, "size", "64", 1), "i", "u", "f")
	}
}

func (l *language) rustReference(target string) valueType {
	if strings.HasPrefix(target, "'") {
		_, target, _ = strings.Cut(target, " ")
	}
	if target == "str" {
		return valueType{kind: str}
	}
	open := "&"
	if rest, ok := strings.CutPrefix(target, "mut "); ok {
		open, target = "&mut ", rest
	}
	return valueType{kind: wrapper, open: open, parts: []valueType{l.rustType(target)}}
}
