package lang

import (
	"slices"
	"strings"
)

func (l *Language) javaType(src string) valueType { return l.javaPart(src, false) }

// javaPart reads a type. The literal of an array within an array leaves its name out.
func (l *Language) javaPart(src string, inner bool) valueType {
	if len(src) > maxName {
		return valueType{}
	}
	if item, ok := strings.CutSuffix(src, "[]"); ok && !strings.Contains(item, "<") {
		array := valueType{kind: list, open: "new " + src + "{", end: "}", nullable: true, parts: []valueType{l.javaPart(item, true)}}
		if inner {
			array.open = "{"
		}
		return array
	}
	name, parts := l.generic(src, func(argument string) valueType {
		part := l.javaType(argument)
		part.nullable = false // List.of and its like refuse null
		return part
	})
	t := valueType{nullable: strings.ToLower(name) != name}
	class := name
	name = strings.ToLower(name)
	switch {
	case len(parts) == 1 && name == "optional":
		t.kind, t.open, t.end, t.parts, t.null = wrapper, "Optional.of(", ")", parts, "Optional.empty()"
	case name == "optionalint" || name == "optionallong" || name == "optionaldouble":
		t.kind, t.open, t.end, t.null = wrapper, class+".of(", ")", class+".empty()"
		t.parts = []valueType{l.javaType(strings.TrimPrefix(name, "optional"))}
	case len(parts) == 1 && slices.Contains([]string{"arraylist", "linkedlist", "arraydeque", "hashset", "linkedhashset", "treeset"}, name):
		t.kind, t.open, t.end, t.parts = list, "new "+class+"<>(List.of(", "))", parts
	case len(parts) == 2 && (name == "hashmap" || name == "treemap"):
		t.kind, t.open, t.end, t.parts = dictionary, "new "+class+"<>(Map.of(", "))", parts
		t.entry, t.most = [3]string{"", ", ", ""}, 10
	case name == "biginteger" || name == "bigdecimal":
		t.kind, t.open, t.end, t.quotesNumbers = str, "new "+class+"(", ")", true
	case len(parts) == 1 && (name == "list" || name == "collection" || name == "iterable"):
		t.kind, t.open, t.end, t.parts = list, "List.of(", ")", parts
	case len(parts) == 1 && name == "set":
		t.kind, t.open, t.end, t.parts = list, "Set.of(", ")", parts
	case len(parts) == 2 && name == "map":
		t.kind, t.open, t.end, t.parts = dictionary, "Map.of(", ")", parts
		t.entry, t.most = [3]string{"", ", ", ""}, 10
	case name == "boolean":
		t.kind = boolean
	case name == "string" || name == "charsequence":
		t.kind = str
	case name == "char" || name == "character":
		t.kind, t.bits = character, 16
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
	default:
		t.bits = 32 // a longer integer needs a suffix, and so a type
	}
	return t
}
