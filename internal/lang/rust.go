package lang

import "fmt"

func rust() *Language {
	constructors := map[string]constructor{"Vec.new": {copies, List}, "HashSet.from": {copies, Set}, "BTreeSet.from": {copies, Set}}
	constructorsOf(constructors, constructor{role: wraps}, "Some", "Ok", "Err")
	constructorsOf(constructors, constructor{role: converts}, "String.from", ".to_string", ".to_owned", ".to_vec")
	return &Language{
		Name: Rust, Title: "Rust", Extensions: []string{".rs"}, LineComment: "//",
		Doc:    DocStyle{Margin: "/// ", Escape: escapeHidden(rustEscape)},
		Raises: "fails with", True: "true", False: "false", Null: "None",
		lexicon: lexicon{
			quotes: `"'`, stringPrefixes: "brc", characters: true, hashedStrings: true, lifetimes: true, blockComments: true, generics: true,
		},
		grammar: grammar{
			operatorWords: []string{"as", "move"}, equalities: []string{"=="}, loose: []string{"|"},
			transparent: []string{"&", "mut"}, binders: map[string]string{"|": "|"},
			numberSuffixes: []string{
				"i8", "i16", "i32", "i64", "i128", "isize", "u8", "u16", "u32", "u64", "u128", "usize", "f32", "f64",
			},
			constructors: constructors, braces: List,
		},
		control: rustEscape, assertion: rustAssertion,
		signature: braced(rustHead), sampleSignature: "fn add(a: i32, b: i32) -> i32",
		parameterType: (*Language).rustType, resultType: (*Language).rustResult,
		infinity: "f64::INFINITY", nan: "f64::NAN", AnyError: "error",
	}
}

func rustEscape(r rune) string { return fmt.Sprintf(`\u{%x}`, r) }

func rustHead(head Code) (Function, bool) {
	_, head, isFunction := head.Cut("fn")
	items, rest, ok := head.From(1).parameterList()
	result, _, _ := rest.Cut("where")
	f := Function{Name: head.At(0).Text, Result: result.From(1).String()}
	for _, item := range items {
		if p, _ := colonParameter(item); p.Name != "self" {
			f.Parameters = append(f.Parameters, p)
		}
	}
	returns := result.Len() == 0 || result.At(0).Text == "->" && result.Len() > 1
	return f, ok && isFunction && head.At(0).Kind == TokenWord && returns && rest.Index("{") < 0
}

// rustAssertion reads the standard macros. Operands past the first two make the message.
func rustAssertion(statement Code, function string) (Claim, bool) {
	_, name, operands := statement.plainCall()
	switch name {
	case "assert_eq!":
		return form("$1 == $2").claim(operands, function)
	case "assert_ne!":
		return form("$1 != $2").claim(operands, function)
	case "assert!":
		return form("$1").claim(operands, function)
	}
	return Claim{}, false
}
