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
}

// readTypes returns the types of a call's arguments, as one value, and of its result.
func (l *Language) readTypes(f Function) (call, result valueType) {
	call = valueType{kind: tuple, open: f.Name + "(", end: ")"}
	if l.parameterType == nil {
		call.kind, call.parts = list, anything.parts
		return call, anything.parts[0]
	}
	for _, p := range f.Parameters {
		call.parts, call.variadic = append(call.parts, l.parameterType(l, p.Type)), p.Variadic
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
	return lastName(name), parts
}
