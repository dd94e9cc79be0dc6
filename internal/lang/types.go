package lang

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
	// union takes a value of any of its parts.
	union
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
	// bits is the width of a number or a character, and zero where it is not checked.
	bits               int
	unsigned, nullable bool
	// null and empty replace the usual spelling of nothing, and of no items.
	null, empty string
	// lone follows an only item, as the comma of (1,) does.
	lone string
	// quotesNumbers is set for a class of numbers that is made from their digits as text.
	quotesNumbers bool
	// collect surrounds a call that does not return the value itself; see Type.Collected.
	collect [2]string
}

var (
	anyValue = valueType{kind: dynamic, nullable: true}
	onlyNull = valueType{kind: union, nullable: true}
	// anything is Python's and JavaScript's dictionary.
	anything = dictionaryOf(anyValue, anyValue)
)

func listOf(open, end string, item valueType) valueType {
	return valueType{kind: list, open: open, end: end, parts: []valueType{item}}
}

func dictionaryOf(key, value valueType) valueType {
	return valueType{kind: dictionary, open: "{", end: "}", entry: [3]string{"", ": ", ""}, parts: []valueType{key, value}}
}

func unionOf(parts ...valueType) valueType {
	all := valueType{kind: union, parts: parts}
	for _, part := range parts {
		if part.nullable && (!all.nullable || part.null == "") {
			all.nullable, all.null = true, part.null
		}
	}
	return all
}

// readTypes returns the types of a call's arguments, as one value, and of its result.
func (l *Language) readTypes(f Function) (call, result valueType) {
	call = valueType{kind: tuple, open: f.Name + "(", end: ")"}
	for _, p := range f.Parameters {
		call.parts, call.variadic = append(call.parts, l.ParameterType(p).typ), p.Variadic
	}
	return call, l.resultType(l, f.Result)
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
func (l *Language) generic(src string, read func(string) valueType) (string, []valueType) {
	name, arguments, _ := strings.Cut(strings.TrimSuffix(src, ">"), "<")
	var parts []valueType
	for _, argument := range l.Lex(arguments).Items() {
		parts = append(parts, read(argument.String()))
	}
	return LastName(name), parts
}
