package lang

import "strings"

func (l *Language) rustType(src string) valueType {
	src = strings.TrimSpace(src)
	if len(src) > maxName {
		return valueType{}
	}
	if target, ok := strings.CutPrefix(src, "&"); ok {
		return l.rustReference(target)
	}
	if inside, _, ok := l.Lex(src).Group(0); ok && src[0] == '[' {
		item, _, _ := inside.Cut(";")
		return valueType{kind: list, open: "[", end: "]", parts: []valueType{l.rustType(item.String())}}
	} else if ok {
		members := valueType{kind: tuple, open: "(", end: ")"}
		for _, member := range inside.Items() {
			members.parts = append(members.parts, l.rustType(member.String()))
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

func (l *Language) rustReference(target string) valueType {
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

func (l *Language) rustResult(src string) valueType {
	result := l.rustType(src)
	if result.kind == str {
		result.end = "" // a String compares with a plain literal
	}
	return result
}
