package prompt

import "regexp"

// The languages, by the names that requests use.
const (
	Python     = "python"
	JavaScript = "javascript"
	TypeScript = "typescript"
	Go         = "go"
	Java       = "java"
	Rust       = "rust"
)

// language is what prompts need to know of a programming language.
type language struct {
	name, title string
	// comment is the doc comment above a function. Python has none.
	comment comment
	// escape makes text safe inside the docstring or doc comment.
	escape func(string) string
	// control spells a character as a string literal would.
	control func(rune) string
	// quotes open strings, and lineComment opens a comment.
	quotes, lineComment string
	// raises joins a call to the error that it must end in.
	raises string
	// declares matches a function's declaration up to its name, the first group
	// that is not empty.
	declares *regexp.Regexp
	// sample is a signature for error messages.
	sample string
	// yes, no and null are JSON's three words.
	yes, no, null string
}

type comment struct{ open, margin, close string }

const identifier = `([\pL_$][\pL\pN\pM_$]*)`

var (
	blockComment = comment{open: "/**\n", margin: " * ", close: " */\n"}
	declaresJS   = regexp.MustCompile(`\bfunction[\s*]+` + identifier + `|\b(?:const|let|var)\s+` + identifier +
		`|^\s*(?:\w+\s+)*` + identifier + `\s*[(<]`)
)

var languages = []*language{
	{
		name: Python, title: "Python", escape: escapeDocstring, control: hexEscape,
		quotes: `"'`, lineComment: "#", raises: "raises", yes: "True", no: "False", null: "None",
		declares: regexp.MustCompile(`(?m)^[ \t]*(?:async[ \t]+)?def[ \t]+` + identifier),
		sample:   "def add(a: int, b: int) -> int:",
	},
	{
		name: JavaScript, title: "JavaScript", comment: blockComment, escape: escapeJSDoc, control: hexEscape,
		quotes: "\"'`", lineComment: "//", raises: "throws", yes: "true", no: "false", null: "null",
		declares: declaresJS, sample: "function add(a, b)",
	},
	{
		name: TypeScript, title: "TypeScript", comment: blockComment, escape: escapeJSDoc, control: hexEscape,
		quotes: "\"'`", lineComment: "//", raises: "throws", yes: "true", no: "false", null: "null",
		declares: declaresJS, sample: "function add(a: number, b: number): number",
	},
	{
		name: Go, title: "Go", comment: comment{margin: "// "}, escape: escapeHidden(hexEscape), control: hexEscape,
		quotes: "\"'`", lineComment: "//", raises: "fails with", yes: "true", no: "false", null: "nil",
		declares: regexp.MustCompile(`\bfunc\b\s*(?:\([^)]*\)\s*)?` + identifier + `\s*[(\[]`),
		sample:   "func Add(a, b int) int",
	},
	{
		name: Java, title: "Java", comment: blockComment, escape: escapeJavadoc, control: javaEscape,
		quotes: `"'`, lineComment: "//", raises: "throws", yes: "true", no: "false", null: "null",
		declares: regexp.MustCompile(`[\pL\pN>\]]\s+` + identifier + `\s*\(`),
		sample:   "static int add(int a, int b)",
	},
	{
		name: Rust, title: "Rust", comment: comment{margin: "/// "}, escape: escapeHidden(rustEscape), control: rustEscape,
		quotes: `"'`, lineComment: "//", raises: "fails with", yes: "true", no: "false", null: "None",
		declares: regexp.MustCompile(`\bfn\s+` + identifier),
		sample:   "fn add(a: i32, b: i32) -> i32",
	},
}

// Languages lists every language's name.
func Languages() []string {
	names := make([]string, len(languages))
	for i, l := range languages {
		names[i] = l.name
	}
	return names
}

func findLanguage(name string) *language {
	for _, l := range languages {
		if l.name == name {
			return l
		}
	}
	return nil
}

func (l *language) isScript() bool { return l.name == JavaScript || l.name == TypeScript }

func (l *language) isDynamic() bool { return l.name == Python || l.isScript() }
