package prompt

import (
	"strconv"
	"strings"
)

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
	if inside, item, ok := l.cutGroup(strings.TrimPrefix(name, "map")); ok && len(name) <= maxName {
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
