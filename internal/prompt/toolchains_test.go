//go:build toolchains

package prompt_test

import (
	"fmt"
	"go/parser"
	"go/token"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"exemplar/internal/prompt"
	"exemplar/internal/testcase"
)

// sample is a hostile text as a description and a case, and as a string literal.
type sample struct{ text, prompt, literal string }

// samples fills the %d of signature with each sample's number.
func samples(t *testing.T, language, signature string) []sample {
	texts := []string{`C:\users\new`, `ends in "`, `"""`, `""""" */ \`, "a\x00b\r c"}
	for seed := range 150 {
		texts = append(texts, hostile().Example(seed))
	}
	out := make([]sample, len(texts))
	for i, s := range texts {
		b := builder(t, prompt.Spec{Language: language, Description: s, Signature: fmt.Sprintf(signature, i)})
		quoted, err := json.Marshal(s)
		require.NoError(t, err)
		literal := mustCase(t, b, testcase.Example{Input: "f()", Expected: quoted}).Output
		out[i] = sample{s, b.Render(mustCase(t, b, text(s))), literal}
	}
	return out
}

// run saves source under name in a new folder and runs a shell command there.
func run(t *testing.T, name, source, command string) []string {
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(source), 0o600))
	cmd := exec.CommandContext(t.Context(), "sh", "-c", command)
	var stderr strings.Builder
	cmd.Dir, cmd.Stderr = dir, &stderr
	out, err := cmd.Output()
	require.NoError(t, err, "%.2000s%.2000s", stderr.String(), out)
	return strings.Fields(string(out))
}

func assertHex(t *testing.T, want, got []string) {
	require.Len(t, got, len(want))
	for i := range want {
		assert.Equal(t, fmt.Sprintf("%x", want[i]), got[i], "%q", want[i])
	}
}

func textsOf(all []sample) (texts []string) {
	for _, s := range all {
		texts = append(texts, s.text)
	}
	return texts
}

// doc is what a sample's comment must hold. Where the language has no escape for
// a hidden character, it holds the spelling of a string literal.
func (s sample) doc(spell func(rune) string) string {
	shown := regexp.MustCompile("[\x00\r\x1b\x7f\u0085\u2028\ufeff\u202e]").ReplaceAllStringFunc(s.text, func(c string) string {
		return spell([]rune(c)[0])
	})
	return shown + "\n\n" + shown
}

func itself(r rune) string { return string(r) }

func hexSpelling(r rune) string {
	if r < 0x80 {
		return fmt.Sprintf(`\x%02x`, r)
	}
	return fmt.Sprintf(`\u%04x`, r)
}

// blockText returns the lines of the /** comment that starts source.
func blockText(source string) string {
	comment, _, _ := strings.Cut(strings.TrimPrefix(source, "/**\n"), "*/")
	return regexp.MustCompile(`(?m)^ \* ?`).ReplaceAllString(strings.TrimSuffix(comment, "\n "), "")
}

// literals are JSON values in every kind of type, which the compilers must accept.
var literals = []struct{ language, signature, args, expected string }{
	{"javascript", "function f(a, b)", `[{"__proto__":null,"k":[1.0]},"it's"]`, "true"},
	{"go", "func f(a, b [][]int, c ...rune) (n float64, err error)", `[[[1],[]],null,"'",7]`, "2"},
	{"go", "func f(m map[int][]string, v any) bool", `[{"1":["a"]},"b"]`, "true"},
	{"java", "static long f(final int[][] a, float b, char... c)", `[[[1]],2,"x","y"]`, "9000000000"},
	{"java", "public static Map<String, List<Double>> f(byte a, String b, Set<int[]> c)", "[1,null,[[2]]]", `{"k":[1]}`},
	{"rust", "fn f<'a>(a: &'a [(u8, f32)], b: &'a str, c: &mut Vec<String>) -> String", `[[[1,2]],"s",["t"]]`, `"u"`},
	{"rust", "fn f(m: HashMap<i64, char>, n: Option<usize>) -> Result<Option<bool>, String>", `[{"-1":"é"},3]`, "null"},
}

func typedCases(t *testing.T, language string, each func(i int, signature string, c testcase.Case)) {
	for i, tt := range literals {
		if tt.language == language {
			b := builder(t, prompt.Spec{Language: language, Signature: tt.signature})
			each(i, tt.signature, mustCase(t, b, testcase.Example{Args: []byte(tt.args), Expected: []byte(tt.expected)}))
		}
	}
}

func TestPythonReadsItBack(t *testing.T) {
	var source strings.Builder
	var want []string
	for _, s := range samples(t, "python", "def f%d():") {
		fmt.Fprintf(&source, "%s    return %s\n", s.prompt, s.literal)
		want = append(want, s.doc(itself)+"\n", s.text)
	}
	// Since 3.13 the compiler trims __doc__, so the text comes from the syntax tree.
	const driver = `import ast
tree = ast.parse(open("prompts.py", encoding="utf-8").read())
for f in tree.body:
    print(ast.get_docstring(f, False).replace("\n    ", "\n").encode().hex(), f.body[1].value.value.encode().hex())`
	assertHex(t, want, run(t, "prompts.py", source.String(), "python3 -W error -c '"+driver+"'"))
}

func TestScriptsReadItBack(t *testing.T) {
	for language, tt := range map[string]struct{ signature, file, command string }{
		"javascript": {"function f%d()", "p.js", "node p.js"},
		"typescript": {"function f%d(): string", "p.ts", "tsc --strict --target es2022 p.ts && node p.js"},
	} {
		source := "const hex = (s = '') => [...new TextEncoder().encode(s)].map(b => b.toString(16).padStart(2, '0')).join('');\n"
		all := samples(t, language, tt.signature)
		for i, s := range all {
			source += fmt.Sprintf("%sreturn %s; }\nconsole.log(hex(f%d()));\n", s.prompt, s.literal, i)
			assert.Equal(t, s.doc(hexSpelling), regexp.MustCompile(`\*\\(\\*)/`).ReplaceAllString(blockText(s.prompt), "*$1/"))
		}
		typedCases(t, language, func(_ int, signature string, c testcase.Case) {
			source += fmt.Sprintf("{ %s {}; %s; }\n", signature, c.Text)
		})
		assertHex(t, textsOf(all), run(t, tt.file, source, tt.command))
	}
}

func TestGoReadsItBack(t *testing.T) {
	source, body := "package main\nimport \"fmt\"\n", ""
	all := samples(t, "go", "func f%d() string")
	for i, s := range all {
		source += fmt.Sprintf("%sreturn %s }\n", s.prompt, s.literal)
		body += fmt.Sprintf("fmt.Printf(\"%%x\\n\", f%d())\n", i)
	}
	file, err := parser.ParseFile(token.NewFileSet(), "", source, parser.ParseComments)
	require.NoError(t, err)
	require.Len(t, file.Comments, len(all))
	for i, group := range file.Comments {
		var lines []string
		for _, c := range group.List {
			lines = append(lines, strings.TrimPrefix(c.Text[2:], " "))
		}
		assert.Equal(t, all[i].doc(hexSpelling), strings.Join(lines, "\n"))
	}
	typedCases(t, "go", func(_ int, signature string, c testcase.Case) {
		body += fmt.Sprintf("_ = func(f func%s) { %s; fmt.Print(%s) }\n", strings.TrimPrefix(signature, "func f"), c.Input, c.Output)
	})
	assertHex(t, textsOf(all), run(t, "p.go", source+"func main() {\n"+body+"}\n", "go run p.go"))
}

func TestJavaReadsItBack(t *testing.T) {
	source, body := "import java.util.*;\nclass P {\n", ""
	all := samples(t, "java", "static String f%d()")
	for i, s := range all {
		source += fmt.Sprintf("%sreturn %s; }\n", s.prompt, s.literal)
		body += fmt.Sprintf("System.out.println(HexFormat.of().formatHex(f%d().getBytes(\"UTF-8\")));\n", i)
		assert.Equal(t, s.doc(itself), regexp.MustCompile(`&#\d+;`).ReplaceAllStringFunc(blockText(s.prompt), func(reference string) string {
			r, _ := strconv.Atoi(reference[2 : len(reference)-1])
			return string(rune(r))
		}))
	}
	typedCases(t, "java", func(i int, signature string, c testcase.Case) {
		source += fmt.Sprintf("static class C%d { %s { %s; return %s; } }\n", i, signature, c.Input, c.Output)
	})
	source += "public static void main(String[] a) throws Exception {\n" + body + "}}\n"
	assertHex(t, textsOf(all), run(t, "P.java", source, "javac -encoding UTF-8 P.java && java P"))
}

func TestRustReadsItBack(t *testing.T) {
	source := `use std::collections::*;
fn hex(s: &str) { println!("{}", s.bytes().map(|b| format!("{b:02x}")).collect::<String>()) }
macro_rules! show { ($(#[doc = $line:expr])* fn $name:ident() -> &'static str { $value:expr }) => {
	hex(&[$($line.strip_prefix(" ").unwrap_or("")),*].join("\n")); hex($value);
} }
fn main() {
`
	var want []string
	for _, s := range samples(t, "rust", "fn f%d() -> &'static str") {
		source += fmt.Sprintf("show! {\n%s%s } }\n", s.prompt, s.literal)
		want = append(want, s.doc(func(r rune) string { return fmt.Sprintf(`\u{%x}`, r) }), s.text)
	}
	typedCases(t, "rust", func(_ int, signature string, c testcase.Case) {
		source += fmt.Sprintf("{ %s { todo!() } let _ = || %s; }\n", signature, c.Text)
	})
	assertHex(t, want, run(t, "p.rs", source+"}\n", "rustc --edition 2021 -A unused p.rs && ./p"))
}
