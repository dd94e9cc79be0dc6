package lang

import (
	"fmt"
	"slices"
	"strings"
)

func java() *Language {
	constructors := map[string]constructor{"Optional.of": {role: wraps}, "ArrayList": {copies, List}, "HashSet": {copies, Set}, "HashMap": {copies, Map}}
	constructorsOf(constructors, constructor{collects, List}, "List.of", "Arrays.asList", "asList", "ImmutableList.of",
		"Collections.singletonList", "singletonList", "Collections.emptyList", "emptyList")
	constructorsOf(constructors, constructor{collects, Set}, "Set.of", "ImmutableSet.of", "Collections.singleton", "Collections.emptySet")
	constructorsOf(constructors, constructor{collects, Map}, "Map.of", "ImmutableMap.of", "Collections.singletonMap", "Collections.emptyMap")
	return &Language{
		Name: Java, Title: "Java", Extensions: []string{".java"}, LineComment: "//",
		Doc:    DocStyle{Open: "/**", Margin: " * ", Close: " */", Escape: escapeJavadoc},
		Raises: "throws", True: "true", False: "false", Null: "null",
		lexicon: lexicon{quotes: `"'`, tripleQuotes: `"`, characters: true, blockComments: true, generics: true},
		grammar: grammar{
			operatorWords: []string{"instanceof"}, equalities: []string{"=="}, loose: []string{"?", "&", "|", "^"},
			transparent: []string{"new"}, numberSuffixes: []string{"L", "l", "F", "f", "D", "d"},
			constructors: constructors, braces: List, casts: true, wrapsHex: true,
		},
		control: javaEscape, assertion: javaAssertion(),
		signature: braced(javaHead), sampleSignature: "static int add(int a, int b)",
		parameterType: (*Language).javaType, resultType: (*Language).javaType,
		infinity: "Double.POSITIVE_INFINITY", nan: "Double.NaN", AnyError: "Exception",
	}
}

// escapeJavadoc uses HTML's character references, since javac expands \u even
// inside a comment.
func escapeJavadoc(text string) string {
	return rewrite(text, func(at int, r rune) string {
		if hidden(r) ||
			r == '/' && strings.HasSuffix(text[:at], "*") ||
			r == '\\' && strings.HasPrefix(text[at:], `\u`) ||
			r == '&' && strings.HasPrefix(text[at:], "&#") {
			return fmt.Sprintf("&#%d;", r)
		}
		return ""
	})
}

func javaEscape(r rune) string {
	if r <= 0xff {
		return fmt.Sprintf(`\%03o`, r)
	}
	return fmt.Sprintf(`\u%04x`, r)
}

func javaHead(head Code) (Function, bool) {
	head = head.withoutJavaModifiers()
	name := head.Index("(") - 1
	if name < 0 || head.At(name).Kind != TokenWord {
		return Function{}, false
	}
	items, rest, ok := head.From(name + 1).parameterList()
	f := Function{Name: head.At(name).Text, Result: head.Slice(0, name).String()}
	for _, item := range items {
		item = item.withoutJavaModifiers()
		typ, _, variadic := item.Slice(0, item.Len()-1).Cut("...")
		p := Parameter{Name: item.At(-1).Text, Type: typ.String(), Variadic: variadic}
		if p.Name == "]" { // int a[]
			p.Name, p.Type = item.At(-3).Text, item.Slice(0, item.Len()-3).String()+"[]"
		}
		ok = ok && p.Type != "" && item.Index(":", "=") < 0
		f.Parameters = append(f.Parameters, p)
	}
	isOtherLanguage := slices.Contains([]string{"def", "func", "fn", "function"}, f.Result)
	return f, ok && !isOtherLanguage && (rest.Len() == 0 || rest.At(0).Text == "throws" && rest.Index("{") < 0)
}

// withoutJavaModifiers drops the modifiers, annotations and type parameters in front of a type.
func (c Code) withoutJavaModifiers() Code {
	modifiers := []string{"public", "protected", "private", "static", "final", "abstract", "default", "synchronized", "native", "strictfp"}
	for {
		c = c.withoutAnnotations()
		_, afterGroup, isGroup := c.Group(0)
		switch {
		case slices.Contains(modifiers, c.At(0).Text):
			c = c.From(1)
		case isGroup && c.At(0).Text == "<":
			c = afterGroup
		default:
			return c
		}
	}
}
