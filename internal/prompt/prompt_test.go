package prompt_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"exemplar/internal/model/modeltest"
	"exemplar/internal/prompt"
)

func builder(t require.TestingT, spec prompt.Spec) *prompt.Builder {
	if spec.Description == "" {
		spec.Description = "Do it."
	}
	b, err := prompt.New(spec)
	require.NoError(t, err)
	return b
}

func mustCase(t require.TestingT, b *prompt.Builder, e prompt.Example) prompt.Case {
	c, err := b.Case(e)
	require.NoError(t, err)
	return c
}

func text(s string) prompt.Example { return prompt.Example{Text: s} }

func values(args, expected string) prompt.Example {
	return prompt.Example{Args: []byte(args), Expected: []byte(expected)}
}

// hostile draws text that is dense in whatever ends or corrupts a comment.
func hostile() *rapid.Generator[string] {
	pieces := []string{
		`"""`, `"`, `'`, "`", "```", `\`, `\u`, `\u002a/`, `\N`, "*", "/", "*/", "/*", `*\/`, "//", "#", "&#47;", "&",
		"\n", "\n\n", "\r", "\t", " ", "\x00", "\x1b", "\x7f", "\u0085", "\u2028", "\ufeff", "\u202e",
		"é", "漢", "😀", "a", "0", "%s", "{x}", "${y}", "@param", "(", "]", "==", ",", "<|im_end|>",
	}
	return rapid.Map(rapid.SliceOfN(rapid.SampledFrom(pieces), 1, 12), func(parts []string) string {
		return strings.TrimSpace(strings.ReplaceAll("x"+strings.Join(parts, ""), "\r\n", "\r \n"))
	})
}

func TestReferencePrompts(t *testing.T) {
	for _, pool := range modeltest.Reference(t) {
		b := builder(t, prompt.Spec{Description: pool.Request.Description, Signature: pool.Request.Signature})
		for i, e := range pool.Request.Examples {
			c := mustCase(t, b, prompt.Example{Input: e.Input, Output: e.Output})
			assert.Equal(t, pool.Expected[i].Prompt, b.Render(c))
		}
	}
}

func TestLayouts(t *testing.T) {
	const body = "One.\r\n\r\nTwo.\r\n"
	for name, tt := range map[string]struct {
		spec       prompt.Spec
		with, bare string
	}{
		"python": {
			prompt.Spec{Signature: "def f(n):"},
			"def f(n):\n    \"\"\"One.\n\n    Two.\n\n    f(1) == 2\n    \"\"\"\n",
			"def f(n):\n    \"\"\"One.\n\n    Two.\n    \"\"\"\n",
		},
		"no signature": {prompt.Spec{}, "\"\"\"One.\n\nTwo.\n\nf(1) == 2\n\"\"\"\n", "\"\"\"One.\n\nTwo.\n\"\"\"\n"},
		"method": {
			prompt.Spec{Signature: "class A:\n  def f(self)"},
			"class A:\n  def f(self):\n      \"\"\"One.\n\n      Two.\n\n      f(1) == 2\n      \"\"\"\n",
			"class A:\n  def f(self):\n      \"\"\"One.\n\n      Two.\n      \"\"\"\n",
		},
		"javascript": {
			prompt.Spec{Language: "javascript", Signature: "function f(n) {"},
			"/**\n * One.\n *\n * Two.\n *\n * f(1) == 2\n */\nfunction f(n) {\n",
			"/**\n * One.\n *\n * Two.\n */\nfunction f(n) {\n",
		},
		"go": {
			prompt.Spec{Language: "go", Signature: "package p\n\nfunc f(n int) int // note"},
			"package p\n\n// One.\n//\n// Two.\n//\n// f(1) == 2\nfunc f(n int) int {\n",
			"package p\n\n// One.\n//\n// Two.\nfunc f(n int) int {\n",
		},
		"rust": {prompt.Spec{Language: "rust"}, "/// One.\n///\n/// Two.\n///\n/// f(1) == 2\n", "/// One.\n///\n/// Two.\n"},
		"chat": {
			prompt.Spec{Template: "chat", Signature: "f(n)"},
			"Write a Python function.\n\nOne.\n\nTwo.\n\nUse this signature:\n\n    def f(n):\n\nIt must pass these tests:\n\n" +
				"    f(1) == 2\n\nReply with the whole function in one code block.\n",
			"Write a Python function.\n\nOne.\n\nTwo.\n\nUse this signature:\n\n    def f(n):\n\nReply with the whole function in one code block.\n",
		},
		"custom": {prompt.Spec{Template: "custom", Before: "{examples} %s", After: "Go:"}, "{examples} %s\nf(1) == 2\nGo:", "{examples} %s\nGo:"},
	} {
		t.Run(name, func(t *testing.T) {
			tt.spec.Description = body
			b := builder(t, tt.spec)
			assert.Equal(t, tt.with, b.Render(mustCase(t, b, text("f(1) == 2"))))
			assert.Equal(t, tt.bare, b.Render())
		})
	}
}

func TestRenderIsFrameAndLines(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		b := builder(t, prompt.Spec{
			Description: hostile().Draw(t, "description"),
			Language:    rapid.SampledFrom(prompt.Languages()).Draw(t, "language"),
			Template:    rapid.SampledFrom([]string{prompt.Docstring, prompt.Chat, prompt.Custom}).Draw(t, "template"),
		})
		want, tail := b.Frame()
		var cases []prompt.Case
		for _, s := range rapid.SliceOfN(hostile(), 1, 4).Draw(t, "cases") {
			c := mustCase(t, b, text(s))
			cases, want = append(cases, c), want+b.Line(c)
		}
		got := b.Render(cases...)
		assert.Equal(t, want+tail, got)
		assert.False(t, strings.ContainsAny(got, "\x00\x1b\r\u202e"))
	})
}

func TestSignatures(t *testing.T) {
	for language, names := range map[string]map[string]string{
		"python": {
			"async def fetch(url: str = 'a:b') -> dict[str, int]:  # note":       "fetch",
			"import math\n\ndef help(x):\n    return x\n\n\ndef area(r: float):": "area",
			"@cache\ndef first[T](\n    xs: list[T],\n) -> T":                    "first",
			"größe(x)": "größe",
		},
		"javascript": {"export async function* walk(a)": "walk", "const add = (a, b) =>": "add", "static size(a) {": "size"},
		"typescript": {"function pick<T>(a: T[]): { one: T }": "pick"},
		"go":         {"func (s *Set) Has(x int) bool": "Has", "func Map[T any](xs []T) interface{}": "Map"},
		"java":       {"@Override\npublic static <T> List<T> tail(List<T> xs) throws IOException;": "tail"},
		"rust":       {"pub(crate) fn longest<'a>(a: &'a str, b: &'a str) -> &'a str {": "longest"},
	} {
		for signature, name := range names {
			assert.Equal(t, name, builder(t, prompt.Spec{Language: language, Signature: signature}).Function())
		}
	}
}

func TestParameters(t *testing.T) {
	want := prompt.Function{Name: "f", Parameters: []prompt.Parameter{{Name: "a", Type: "A"}, {Name: "b", Type: "B", Variadic: true}}, Result: "R"}
	for language, signature := range map[string]string{
		"python":     "def f(self, a: A = (1, 2), /, *b: B) -> R:  # note",
		"typescript": "const f = (a?: A, ...b: B): R =>",
		"go":         "func (s S) f(a A, b ...B) R",
		"java":       "public R f(final A a, B... b)",
	} {
		want.Parameters[0].Optional = language == "python" || language == "typescript"
		assert.Equal(t, want, builder(t, prompt.Spec{Language: language, Signature: signature}).Declared())
	}
}

func TestBadSpecs(t *testing.T) {
	for field, specs := range map[string][]prompt.Spec{
		"description": {{Description: " \r\n"}, {Description: "\xff"}},
		"language":    {{Language: "cobol"}},
		"template":    {{Template: "jinja"}, {Before: "text"}},
		"signature": {
			{Signature: "def f(x"}, {Signature: "def f(x): return x"}, {Signature: "def f(x):\n    pass"}, {Signature: "factorize"},
			{Signature: "def f(x) ->:"}, {Signature: "def f(x='\x00'):"}, {Signature: "func F(n int) int"}, {Signature: "def f(" + strings.Repeat("x", 1<<16) + "):"},
			{Language: "go", Signature: "def f(x):"}, {Language: "go", Signature: "func F() int { return 1 }"},
			{Language: "rust", Signature: "fn f(x: i32"}, {Language: "javascript", Signature: "function (x)"},
			{Language: "java", Signature: "def f(x):"}, {Language: "javascript", Signature: "def f(x):"},
		},
	} {
		for _, spec := range specs {
			if field != "description" {
				spec.Description = "Do it."
			}
			_, err := prompt.New(spec)
			var e *prompt.Error
			require.ErrorAs(t, err, &e, "%.80v", spec)
			assert.Equal(t, field, e.Field)
		}
	}
}

func FuzzBuilder(f *testing.F) {
	f.Add(uint8(0), "def f(x):", `>>> f({'a': r"\'", 2: (1,)}) == {2, 1e3,}`, `[{"a":[1,null]}]`)
	f.Add(uint8(1), "const f = (x) =>", "expect(f(`a`)).toEqual({a: 1});", `["x"]`)
	f.Add(uint8(3), "func F(a, b map[int][]rune, c ...byte) (x [2]int, err error)", "F(1) fails with E", `[{"1":["a"]},null,1]`)
	f.Add(uint8(4), "Map<String, int[]> f(final List<Long> a, char... b)", "assertEquals(1L, f('a'));", `[[1],"a"]`)
	f.Add(uint8(5), "fn f(a: &'a mut [(u8, f32)]) -> Result<Option<String>, E>", "assert_eq!(f('a'), vec![1])", `[[[1,2]]]`)
	f.Fuzz(func(t *testing.T, language uint8, signature, source, raw string) {
		b, err := prompt.New(prompt.Spec{Description: "d", Signature: signature, Language: prompt.Languages()[language%6]})
		if err != nil {
			return
		}
		for _, e := range []prompt.Example{text(source), {Input: source, Expected: []byte(raw)}, {Args: []byte(raw), Output: source}} {
			c, err := b.Case(e)
			if err != nil {
				require.ErrorAs(t, err, new(*prompt.Error))
				continue
			}
			require.NotEmpty(t, c.Text)
			require.True(t, strings.HasPrefix(c.Key, c.InputKey))
			require.NotContains(t, b.Render(c), "\x00")
		}
	})
}
