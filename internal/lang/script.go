package lang

import (
	"slices"
	"strings"
)

// script declares JavaScript and TypeScript, which differ only in their names.
func script(name string) *Language {
	l := &Language{
		Name: name, Title: "JavaScript", Extensions: []string{".js", ".mjs", ".cjs", ".jsx"}, LineComment: "//",
		Doc:    DocStyle{Open: "/**", Margin: " * ", Close: " */", Escape: escapeJSDoc},
		Raises: "throws", True: "true", False: "false", Null: "null",
		lexicon: lexicon{quotes: "\"'`", templateQuote: '`', blockComments: true, regexps: true, generics: true},
		grammar: grammar{
			operatorWords: []string{"typeof", "instanceof", "in", "as", "satisfies", "void", "delete"},
			equalities:    []string{"==", "==="}, loose: []string{"!==", "?", "??", "&", "|", "^"},
			transparent: []string{"new", "await"}, numberSuffixes: []string{"n"}, looseNull: "undefined",
			constructors: map[string]constructor{"Set": {copies, Set}},
			braces:       Map, bareKeys: true, oneNumberType: true,
		},
		control: hexEscape, assertion: scriptAssertion(),
		signature: braced(scriptHead), sampleSignature: "function add(a, b)",
		parameterType: (*Language).scriptType, resultType: (*Language).scriptType, untyped: true,
		infinity: "Infinity", nan: "NaN", AnyError: "Error",
	}
	if name == TypeScript {
		l.Title, l.Extensions = "TypeScript", []string{".ts", ".mts", ".cts", ".tsx"}
		l.sampleSignature = "function add(a: number, b: number): number"
	}
	return l
}

// escapeJSDoc writes */ as *\/, and gives *\/ one more backslash so that the
// two stay apart.
func escapeJSDoc(text string) string {
	return rewrite(text, func(at int, r rune) string {
		switch {
		case r == '/' && strings.HasSuffix(strings.TrimRight(text[:at], `\`), "*"):
			return `\/`
		case hidden(r):
			return hexEscape(r)
		}
		return ""
	})
}

func isScriptModifier(word string) bool {
	return slices.Contains([]string{
		"export", "default", "declare", "async", "static", "public", "private", "protected", "override", "abstract",
		"readonly", "get", "set", "function", "const", "let", "var", "*", "#",
	}, word)
}

// scriptHead reads a function, a method, or a name that is assigned a function.
func scriptHead(head Code) (Function, bool) {
	var f Function
	target, value, assigned := head.Cut("=")
	if assigned {
		target, _, _ = target.Cut(":")
		f.Name, head = target.At(-1).Text, value
	}
	arrow := assigned && head.Index("function") < 0
	for isScriptModifier(head.At(0).Text) && (assigned || head.At(0).Text == "function" || head.At(1).Kind != TokenOpen) {
		head = head.From(1)
	}
	if arrow && head.Len() == 2 && head.At(1).Text == "=>" {
		f.Parameters = []Parameter{{Name: head.At(0).Text}}
		return f, true
	}
	if head.At(0).Kind == TokenWord {
		if !assigned {
			f.Name = head.At(0).Text
		}
		head = head.From(1)
	}
	items, rest, ok := head.parameterList()
	if arrow {
		ok = ok && rest.At(-1).Text == "=>"
		rest = rest.Slice(0, rest.Len()-1)
	}
	for _, item := range items {
		p, marks := colonParameter(item)
		p.Variadic = marks == "..."
		ok = ok && (p.Variadic || !slices.ContainsFunc(strings.Fields(marks), func(word string) bool { return !isScriptModifier(word) }))
		if p.Name != "this" {
			f.Parameters = append(f.Parameters, p)
		}
	}
	f.Result = rest.From(1).String()
	return f, ok && f.Name != "" && (rest.Len() == 0 || rest.At(0).Text == ":" && rest.From(1).isScriptType())
}

// isScriptType tells a result's type from one that a body follows.
func (c Code) isScriptType() bool {
	for i, t := range c.Outer() {
		if t.Text == "{" && i > 0 && c.At(i-1).Kind != TokenOperator && c.At(i-1).Text != "is" && c.At(i-1).Text != "extends" {
			return false
		}
	}
	return c.Len() > 0
}
