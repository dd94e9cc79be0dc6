package lang

import (
	"slices"
	"strings"
)

// pythonType reads an annotation. One that it does not know takes any value.
func (l *Language) pythonType(src string) valueType {
	src = strings.Trim(src, `"' `)
	code := l.Lex(src)
	if len(src) > maxName {
		return anyValue
	}
	if first, rest, isUnion := code.Cut("|"); isUnion {
		return unionOf(l.pythonType(first.String()), l.pythonType(rest.String()))
	}
	name, arguments, _ := strings.Cut(strings.TrimSuffix(src, "]"), "[")
	var parts []valueType
	for _, argument := range l.Lex(arguments).Items() {
		parts = append(parts, l.pythonType(argument.String()))
	}
	padded := slices.Concat(parts, []valueType{anyValue, anyValue})
	switch name = LastName(name); strings.ToLower(name) {
	case "none":
		return onlyNull
	case "optional":
		return unionOf(padded[0], onlyNull)
	case "union":
		return unionOf(parts...)
	case "annotated":
		return padded[0]
	case "bool":
		return valueType{kind: boolean}
	case "int":
		return valueType{kind: integer}
	case "float":
		return valueType{kind: float}
	case "str", "anystr", "literalstring":
		return valueType{kind: str}
	case "bytes":
		return valueType{kind: str, end: ".encode()"}
	case "decimal", "fraction":
		return valueType{kind: str, open: name + "(", end: ")", quotesNumbers: true}
	case "path", "uuid":
		return valueType{kind: str, open: name + "(", end: ")"}
	case "date", "datetime":
		return valueType{kind: str, open: name + ".fromisoformat(", end: ")"}
	case "list", "mutablesequence":
		return listOf("[", "]", padded[0])
	case "sequence", "iterable", "collection":
		return unionOf(listOf("[", "]", padded[0]), pythonTextAs(padded[0]))
	case "iterator", "generator":
		items := listOf("[", "]", padded[0])
		items.collect = [2]string{"list(", ")"}
		return items
	case "set", "frozenset", "abstractset":
		items := listOf("{", "}", padded[0])
		items.empty = "set()"
		return items
	case "tuple":
		members := valueType{kind: tuple, open: "(", end: ")", parts: parts, lone: ","}
		if len(parts) == 0 || strings.HasSuffix(arguments, "...") {
			members.kind, members.parts = list, padded[:1]
		}
		return members
	case "dict", "mapping", "mutablemapping":
		return dictionaryOf(padded[0], padded[1])
	}
	return anyValue
}

// pythonTextAs returns str where a string is a sequence of the item, and else no type.
func pythonTextAs(item valueType) valueType {
	if item.kind == dynamic {
		return valueType{kind: str}
	}
	return valueType{kind: union}
}
