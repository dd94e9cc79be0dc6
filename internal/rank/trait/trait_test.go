package trait_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"exemplar/internal/lang"
	"exemplar/internal/rank/trait"
	"exemplar/internal/testcase"
)

// say returns everything that could be said of a case.
func say(t *testing.T, language, signature, description, text string) (said []string) {
	l := lang.Find(language)
	sig, err := l.ReadSignature(signature)
	require.NoError(t, err)
	c, err := testcase.NewReader(l, sig.Function).Read(testcase.Example{Text: text})
	if err != nil {
		return nil
	}
	x := trait.NewIndex(sig.Function, description, 1)
	for _, n := range x.Add(&c) {
		said = append(said, x.Describe([]int32{n}, c.Direct)...)
	}
	return said
}

func TestReasonsNameWhatACaseShows(t *testing.T) {
	for text, want := range map[string][]string{
		"f([]) == 0":                     {"text is empty", "the result is zero"},
		"f('A-b', '_') == 'a_b'":         {"sep is '_'", "text holds '-'", "text starts with a capital", "the result loses '-'", "the result gains '_'"},
		"f('%2', strict=True) is None":   {"strict is True", "text has a digit after '%'", "the result is null"},
		"f(b'é') raises TypeError":       {"text is bytes", "the result is the error TypeError"},
		"f({'a': -1}) == 41":             {"text has the key 'a'", "an item of text is negative", "the result is at or beside the description's 40"},
		"Bound('<5').f(2) == '2 hours'":  {"the receiver is Bound('<5')", "an argument of the receiver holds '<'", "the result holds 'hours'"},
		"x = f('a..b')\nassert x.ok > 1": {"text has '.' twice in a row"},
	} {
		assert.Subset(t, say(t, lang.Python, "def f(text, sep='-', **more):", "Up to 40.", text), want, text)
	}
}

func TestReasonsDoNotRepeatThemselves(t *testing.T) {
	said := say(t, lang.Python, "def f(text, mode=None):", "", "f('', mode=mode) raises Error")
	assert.Contains(t, said, "the result is an error")
	assert.NotContains(t, said, "mode is mode")
}

func TestOnlyAWholeNumberInTheDescriptionIsABoundary(t *testing.T) {
	said := say(t, lang.Python, "def f(n):", "Shorten to 1.2k, as in RFC3 or '1h30m'.", "f(2) == 30")
	assert.NotContains(t, strings.Join(said, "\n"), "description")
}

func TestLiteralsOfEveryLanguageReadAlike(t *testing.T) {
	want := say(t, lang.Python, "def f(a, b, c):", "", "f([1, -2], 'x-', 0) == True")
	require.NotEmpty(t, want)
	for _, tt := range [][3]string{
		{"javascript", "function f(a, b, c)", "expect(f([1, -2n], `x-`, 0)).toBe(true)"},
		{"go", "func f(a []int, b string, c byte) bool", "assert.Equal(t, true, f([]int{1, -2}, `x-`, byte(0)))"},
		{"java", "boolean f(A a, B b, C c)", `assertEquals(true, f(Arrays.asList(1L, -2L), "x-", (byte) 0x0))`},
		{"rust", "fn f(a: A, b: B, c: C) -> bool", `assert_eq!(f(&[1i8, -2], "x-".to_string(), 0u8), true)`},
	} {
		assert.Equal(t, want, say(t, tt[0], tt[1], "", tt[2]), tt[2])
	}
}

func FuzzAdd(f *testing.F) {
	f.Add(`f([1, -2.5e300, 'a\'', {1: (2,)}], x=None) == [[True], "é"]`)
	f.Add("f(" + strings.Repeat("[", 5000))
	f.Add("f([1e308, 1e308], -1e-308) == 1" + strings.Repeat("0", 400))
	f.Fuzz(func(t *testing.T, text string) {
		for _, words := range say(t, lang.Python, "def f(a, *b, c=1):", text, text) {
			require.True(t, !strings.Contains(words, "%!") || strings.Contains(text, "%"), words)
		}
	})
}
