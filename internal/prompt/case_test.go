package prompt_test

import (
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"exemplar/internal/prompt"
)

func python(t require.TestingT) *prompt.Builder {
	return builder(t, prompt.Spec{Signature: "def f(*args):"})
}

func TestCaseText(t *testing.T) {
	b := python(t)
	for _, tt := range []struct {
		example                     prompt.Example
		text, input, output, raises string
	}{
		{text(`f({1, 2}) == {'a': '%s {x} ${y}'}`), `f({1, 2}) == {'a': '%s {x} ${y}'}`, "f({1, 2})", `{'a': '%s {x} ${y}'}`, ""},
		{text(`assert f('==') == 2, "why"`), "f('==') == 2", "f('==')", "2", ""},
		{text("assert([1] == f(1))"), "[1] == f(1)", "f(1)", "[1]", ""},
		{text("f(1) is None  # a == b"), "f(1) is None  # a == b", "f(1)", "None", ""},
		{text(">>> f(1,\r\n...   2)\r\n[1]"), "f(1,\n  2) == [1]", "f(1,\n  2)", "[1]", ""},
		{text(">>> f(1) == 2\nTrue"), "f(1) == 2", "f(1)", "2", ""},
		{text(">>> f(1) > 2\nFalse"), "(f(1) > 2) == False", "(f(1) > 2)", "False", ""},
		{text(">>> f(0)\nTraceback (most recent call last):\n  ...\nValueError: no"), "f(0) raises ValueError", "f(0)", "", "ValueError"},
		{text("f(0) raises ValueError"), "f(0) raises ValueError", "f(0)", "", "ValueError"},
		{text("f(1) is not None"), "f(1) is not None", "", "", ""},
		{text("f(1) == 1 and f(2) == 2"), "f(1) == 1 and f(2) == 2", "", "", ""},
		{text("asserted(1)"), "asserted(1)", "", "", ""},
		{prompt.Example{Input: "assert f(1)", Output: " 2\n"}, "f(1) == 2", "f(1)", "2", ""},
		{prompt.Example{Args: []byte("[]"), Raises: "TypeError"}, "f() raises TypeError", "f()", "", "TypeError"},
		{
			values(`[12345678901234567890123, 2.0, 1e-7, true, null]`, `{"z": "it's", "a": ["\u0000\n\\", "'\""]}`),
			`f(12345678901234567890123, 2.0, 1e-7, True, None) == {'z': "it's", 'a': ['\x00\n\\', '\'"']}`,
			"f(12345678901234567890123, 2.0, 1e-7, True, None)", `{'z': "it's", 'a': ['\x00\n\\', '\'"']}`, "",
		},
	} {
		c := mustCase(t, b, tt.example)
		assert.Equal(t, []string{tt.text, tt.input, tt.output, tt.raises}, []string{c.Text, c.Input, c.Output, c.Raises})
	}
}

func relation(a, b prompt.Case) string {
	switch {
	case a.Key == b.Key:
		return "duplicate"
	case a.InputKey != "" && a.InputKey == b.InputKey:
		return "conflict"
	}
	return "apart"
}

func TestDuplicatesAndConflicts(t *testing.T) {
	for _, tt := range [][4]string{
		{"python", "f(1, 2) == [3]", "assert  f( 1,2 )==[3,]  # again", "duplicate"},
		{"python", "f(1) == 2", ">>> f(1) == 2", "duplicate"},
		{"python", "f(1) == 2", ">>> f(1)\n2", "duplicate"},
		{"python", "f(1) == 2", "2 == f(1)", "duplicate"},
		{"python", "f(1) == 2", "self.assertEqual(f(1), 2.0)", "duplicate"},
		{"python", `f('it\'s é') == 'a'`, `f("it's \u00e9") == """a"""`, "duplicate"},
		{"python", `f(r'\d') == 1e-7`, `f('\\d') == 1e-07`, "duplicate"},
		{"python", "f(1_000) == {'a': {1, 2}, 'b': 0}", "f(0x3e8) == {'b': -0.0, 'a': {2, 1},}", "duplicate"},
		{"python", "f(1) is True", "f(1) == 1", "duplicate"},
		{"python", "f(1) > 0", "assert f(1)>0", "duplicate"},
		{"python", "f(1) == 2", "f(1) == 3", "conflict"},
		{"python", "f(1) == 2", "f(1) == -2", "conflict"},
		{"python", "f(1) == [1, 2]", "f(1) == [2, 1]", "conflict"},
		{"python", "f(1) == [1]", "f(1) == (1,)", "conflict"},
		{"python", "f(1) == 'a b'", "f(1) == 'ab'", "conflict"},
		{"python", "f(1) == 'a'", "f(1) == b'a'", "conflict"},
		{"python", "f(1) == 12345678901234567890123", "f(1) == 12345678901234567890124", "conflict"},
		{"python", "f(1) == 2", "f(1) raises ValueError", "conflict"},
		{"python", "f(1) raises Exception", "f(1) raises ValueError", "apart"},
		{"python", "f(1) > 0", "f(1) < 5", "apart"},
		{"python", "f(1) != 2", "f(1) != 3", "apart"},
		{"python", "not f(1) == 2", "not f(1) == 3", "apart"},
		{"python", "f(1) == 2", "f(1) == 1 + 1", "apart"},
		{"python", "f(1) == 2", "f(1) == (2)", "apart"},
		{"python", "f(1) == 2", "f(1) == f(2)", "apart"},
		{"python", "f(1) == 'ab'", "f(1) == 'a' 'b'", "apart"},
		{"python", `f(1) == '\x00'`, `f(1) == '\0'`, "apart"},
		{"python", "f(1) == 0.5", "f(1) == approx(0.5)", "apart"},
		{"python", "f(2) == 1", "f(2.0) == 0", "apart"},
		{"python", "f('a b') == 1", "f('ab') == 0", "apart"},
		{"python", "f((1,)) == 1", "f((1)) == 0", "apart"},
		{"python", "f({'a': 1, 'b': 2}) == 'a'", "f({'b': 2, 'a': 1}) == 'b'", "apart"},
		{"javascript", `f("a") === {"x": 1, y: 2}`, "expect(f('a')).toEqual({y: 2, x: 1});", "duplicate"},
		{"javascript", "f(1) === null", "assert.equal(f(1), undefined)", "conflict"},
		{"go", "f(`a`) == []int{1, 2}", `f("a") == []int{2, 1}`, "conflict"},
		{"go", `f('a') == 1`, `f("a") == 2`, "apart"},
		{"java", "f(1) == List.of(1)", "assertEquals(List.of(2), f(1));", "conflict"},
		{"java", "f(1) == List.of(1)", "f(1) == Arrays.asList(1)", "apart"},
		{"rust", "f('a') == vec![Some(1)]", "assert_eq!(f('a'), vec![None]);", "conflict"},
	} {
		b := builder(t, prompt.Spec{Language: tt[0]})
		assert.Equal(t, tt[3], relation(mustCase(t, b, text(tt[1])), mustCase(t, b, text(tt[2]))), "%s beside %s", tt[1], tt[2])
	}
}

func jsonValue(depth int) *rapid.Generator[any] {
	kinds := []*rapid.Generator[any]{hostile().AsAny(), rapid.Int32().AsAny(), rapid.Float64Range(-1e9, 1e9).AsAny(), rapid.Just[any](nil)}
	if depth > 0 {
		kinds = append(kinds, rapid.SliceOfN(jsonValue(depth-1), 0, 3).AsAny(), rapid.MapOfN(hostile(), jsonValue(depth-1), 0, 3).AsAny())
	}
	return rapid.OneOf(kinds...)
}

func TestFormsAgree(t *testing.T) {
	b := python(t)
	rapid.Check(t, func(t *rapid.T) {
		args, err := json.Marshal(rapid.SliceOfN(jsonValue(2), 0, 3).Draw(t, "args"))
		require.NoError(t, err)
		expected, err := json.Marshal(jsonValue(2).Draw(t, "expected"))
		require.NoError(t, err)
		c := mustCase(t, b, prompt.Example{Args: args, Expected: expected})
		assert.Equal(t, c, mustCase(t, b, text("assert "+c.Text)))
		assert.Equal(t, c, mustCase(t, b, prompt.Example{Input: c.Input, Output: c.Output}))
		assert.Equal(t, "conflict", relation(c, mustCase(t, b, prompt.Example{Args: args, Output: "[" + c.Output + "]"})))
	})
}

func TestBadExamples(t *testing.T) {
	nest := func(n int) string { return strings.Repeat("[", n) + strings.Repeat("]", n) }
	b := python(t)
	mustCase(t, b, values(nest(65), nest(64)))
	mustCase(t, b, text("f(1) == "+nest(100_000)))
	mustCase(t, b, text(strings.Repeat(")", 100_000)+nest(100_000)))
	assert.Less(t, len(mustCase(t, b, text("f(1) == [1e300, 1e-300]")).Key), 40)
	for want, examples := range map[string][]prompt.Example{
		"is empty":                              {{}, text(" \n"), text("assert "), text(">>> ")},
		"mixes forms":                           {{Text: "f(1)", Output: "2"}, {Input: "f(1)", Args: []byte("[1]"), Output: "2"}},
		"has no result":                         {{Input: "f(1)"}, {Args: []byte("[1]")}},
		"has no input":                          {{Output: "1"}},
		"has two results":                       {{Input: "f(1)", Output: "1", Raises: "E"}},
		"text: is not valid UTF-8":              {text("\xff")},
		"args: must be an array":                {values("1", "1")},
		"args: is not valid JSON":               {values("[1", "1"), values("[1]2", "1"), values(`[{"a":1,"a":2}]`, "1")},
		"expected: is not valid JSON":           {values("[1]", ""), values("[1]", "}")},
		"args: is nested more than 64 deep":     {values(nest(66), "1")},
		"expected: is nested more than 64 deep": {values("[]", nest(65))},
	} {
		for _, e := range examples {
			_, err := b.Case(e)
			assert.ErrorContains(t, err, want)
		}
	}
	_, err := builder(t, prompt.Spec{}).Case(values("[1]", "1"))
	assert.ErrorContains(t, err, "args: needs a signature")
}

func BenchmarkCase(b *testing.B) {
	builder := python(b)
	for name, e := range map[string]prompt.Example{
		"text":   text("assert f([1, 2, 3], 'abc') == [6, 'cba']"),
		"parts":  {Input: "f([1, 2, 3], 'abc')", Output: "[6, 'cba']"},
		"values": values(`[[1,2,3],"abc"]`, `[6,"cba"]`),
	} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if _, err := builder.Case(e); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
