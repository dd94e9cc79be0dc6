package lang

import "strings"

// scriptType reads a type of TypeScript. One that it does not know takes any value.
func (l *Language) scriptType(src string) valueType {
	if len(src) > maxName {
		return anyValue
	}
	code := l.Lex(strings.TrimPrefix(src, "readonly ")).unwrapped()
	src = code.String()
	if first, rest, isUnion := code.Cut("|"); isUnion {
		return unionOf(l.scriptType(first.String()), l.scriptType(rest.String()))
	}
	if item, isArray := strings.CutSuffix(src, "[]"); isArray && item != "" {
		return listOf("[", "]", l.scriptType(item))
	}
	switch first := code.At(0); {
	case first.Text == "[":
		return listOf("[", "]", anyValue)
	case first.Text == "{":
		return anything
	case first.Kind == TokenString:
		return valueType{kind: str}
	case code.At(1).Text == "is":
		return valueType{kind: boolean}
	}
	name, parts := l.generic(src, l.scriptType)
	parts = append(parts, anyValue, anyValue)
	switch name {
	case "null":
		return onlyNull
	case "undefined", "void":
		return valueType{kind: union, nullable: true, null: "undefined"}
	case "boolean":
		return valueType{kind: boolean}
	case "number":
		return valueType{kind: float}
	case "bigint":
		return valueType{kind: integer, end: "n"}
	case "string":
		return valueType{kind: str}
	case "Date":
		return valueType{kind: str, open: "new Date(", end: ")"}
	case "Array", "ReadonlyArray":
		return listOf("[", "]", parts[0])
	case "Set", "ReadonlySet":
		return listOf("new Set([", "])", parts[0])
	case "Record":
		return dictionaryOf(anyValue, parts[1])
	case "Map", "ReadonlyMap":
		return valueType{kind: dictionary, open: "new Map([", end: "])", entry: [3]string{"[", ", ", "]"}, parts: parts[:2]}
	case "Promise":
		parts[0].collect = [2]string{"await ", ""}
		return parts[0]
	case "Generator", "IterableIterator":
		items := listOf("[", "]", parts[0])
		items.collect = [2]string{"[...", "]"}
		return items
	}
	return anyValue
}
