package lang

import (
	"strconv"
	"strings"
)

func (l *Language) goResult(src string) valueType {
	if !strings.HasPrefix(src, "(") {
		return l.goType(src, false)
	}
	inside, _, _ := l.Lex(src).Group(0)
	results := valueType{kind: tuple, open: "(", end: ")"}
	for _, p := range goParameters(inside.Items()) {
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
func (l *Language) goType(name string, inner bool) valueType {
	composite := valueType{open: name + "{", end: "}", nullable: true}
	if inner {
		composite.open = "{"
	}
	if len(name) > maxName {
		return valueType{nullable: true}
	}
	if key, rest, ok := l.Lex(strings.TrimPrefix(name, "map")).Group(0); ok {
		inside, item := key.String(), rest.String()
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
