package prompt_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"exemplar/internal/lang"
	"exemplar/internal/model/modeltest"
	"exemplar/internal/prompt"
	"exemplar/internal/testcase"
)

func builder(t require.TestingT, spec prompt.Spec) *prompt.Builder {
	if spec.Description == "" {
		spec.Description = "Do it."
	}
	b, err := prompt.New(spec)
	require.NoError(t, err)
	return b
}

func mustCase(t require.TestingT, b *prompt.Builder, e testcase.Example) testcase.Case {
	c, err := b.Case(e)
	require.NoError(t, err)
	return c
}

func text(s string) testcase.Example { return testcase.Example{Text: s} }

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
			c := mustCase(t, b, testcase.Example{Input: e.Input, Output: e.Output})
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

func TestSpansFindEachCase(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		b := builder(t, prompt.Spec{
			Description: hostile().Draw(t, "description"),
			Language:    rapid.SampledFrom(lang.Names()).Draw(t, "language"),
			Template:    rapid.SampledFrom([]string{prompt.Docstring, prompt.Chat, prompt.Custom}).Draw(t, "template"),
		})
		var cases []testcase.Case
		for _, s := range rapid.SliceOfN(hostile(), 1, 4).Draw(t, "cases") {
			cases = append(cases, mustCase(t, b, text(s)))
		}
		got, spans := b.Scored(cases...)
		for i, span := range spans {
			assert.Equal(t, b.Embed(cases[i].Text), b.Margin()+got[span.Start:span.End+1])
		}
		assert.False(t, strings.ContainsAny(got, "\x00\x1b\r\u202e"))
	})
}

func TestADocstringPromptEndsWhereTheModelContinues(t *testing.T) {
	b := builder(t, prompt.Spec{Signature: "def f(n):"})
	c := mustCase(t, b, text("f(1) == 2"))
	assert.Equal(t, b.Render(c), b.Prompt(c).Text+"\n")
	assert.True(t, strings.HasSuffix(builder(t, prompt.Spec{Template: prompt.Chat}).Prompt(c).Text, "\n"))
}

func TestAMethodWithNoDescription(t *testing.T) {
	for language, tt := range map[string][2]string{
		"python": {"class A:\n    def f(self):", "class A:\n    def f(self):\n        \"\"\"\n        f() == 1\n        \"\"\""},
		"java":   {"class A {\n  int f()", "class A {\n  /**\n   * f() == 1\n   */\n  int f() {"},
		"rust":   {"impl A {\n    fn f(&self)", "impl A {\n    /// f() == 1\n    fn f(&self) {"},
	} {
		b, err := prompt.New(prompt.Spec{Language: language, Signature: tt[0]})
		require.NoError(t, err)
		assert.Equal(t, tt[1], b.Prompt(mustCase(t, b, text("f() == 1"))).Text)
	}
}

func TestSetupIsPrintedOnceUnlessItsNameIsTaken(t *testing.T) {
	b := builder(t, prompt.Spec{Signature: "def f(n):"})
	with := func(source string, setup ...string) testcase.Case {
		return mustCase(t, b, testcase.Example{Text: source, Setup: setup})
	}
	whole := mustCase(t, b, testcase.Example{Text: "x = f(0)\nassert x", Title: "zero is\nfine"})
	got := b.Prompt(with("f(M) == 2", "N = 1", "M = N"), with("f(-N) == 0", "N = 1"), whole, with("f(M) == 6", "N = 5", "M = N")).Block
	assert.Equal(t, "N = 1\nM = N\nf(M) == 2\nf(-N) == 0\n\n# zero is fine\nx = f(0)\nassert x\n\nN = 5\nM = N\nf(M) == 6\n", got)
}

func TestBadSpecs(t *testing.T) {
	for field, specs := range map[string][]prompt.Spec{
		"description": {{Description: strings.Repeat("a\n", 1<<20)}, {Description: "\xff"}},
		"language":    {{Language: "cobol"}},
		"template":    {{Template: "jinja"}, {Before: "text"}},
		"signature":   {{Signature: "def f(x"}, {Language: "go", Signature: "def f(x):"}},
		"layout":      {{Layout: "grid"}},
	} {
		for _, spec := range specs {
			if field != "description" {
				spec.Description = "Do it."
			}
			_, err := prompt.New(spec)
			var e *testcase.Error
			require.ErrorAs(t, err, &e, "%.80v", spec)
			assert.Equal(t, field, e.Field)
		}
	}
}
