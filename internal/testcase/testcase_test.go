package testcase_test

import (
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"exemplar/internal/lang"
	"exemplar/internal/testcase"
)

func reader(t require.TestingT, language, signature string) *testcase.Reader {
	l := lang.Find(language)
	sig, err := l.ReadSignature(signature)
	require.NoError(t, err)
	return testcase.NewReader(l, sig.Function)
}

func python(t require.TestingT) *testcase.Reader { return reader(t, lang.Python, "def f(*args):") }

func mustCase(t require.TestingT, r *testcase.Reader, e testcase.Example) testcase.Case {
	c, err := r.Read(e)
	require.NoError(t, err)
	return c
}

func text(s string) testcase.Example { return testcase.Example{Text: s} }

func values(args, expected string) testcase.Example {
	return testcase.Example{Args: []byte(args), Expected: []byte(expected)}
}

// awkward draws text that is dense in quotes, escapes and comment marks.
func awkward() *rapid.Generator[string] {
	return rapid.StringOfN(rapid.RuneFrom([]rune("\"'`\\#/*\n\r\t \x00\u2028é😀a0(],=")), 0, 12, -1)
}

func TestCaseText(t *testing.T) {
	b := python(t)
	for _, tt := range []struct {
		example                     testcase.Example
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
		{text(">>> f(5)  # smallest\n7"), "f(5) == 7", "f(5)", "7", ""},
		{text(">>> f(5)\n<Thing>"), ">>> f(5)\n<Thing>", "", "", ""},
		{text(">>> print(f(5))\n7"), ">>> print(f(5))\n7", "", "", ""},
		{text(">>> f(5)  # doctest: +NUMBER\n7.1"), ">>> f(5)  # doctest: +NUMBER\n7.1", "", "", ""},
		{text(">>> f(1)\n1\n>>> f(2)\n2"), ">>> f(1)\n1\n>>> f(2)\n2", "", "", ""},
		{text("assert f(1) == 2, msg"), "f(1) == 2", "f(1)", "2", ""},
		{text("assert f(1) == 2, 'why'\nassert f(2) == 3"), "assert f(1) == 2, 'why'\nassert f(2) == 3", "", "", ""},
		{text("    s = '''a\n  b'''\n    assert f(s)"), "s = '''a\n  b'''\nassert f(s)", "", "", ""},
		{text("f(1) is f(1)"), "f(1) is f(1)", "", "", ""},
		{testcase.Example{Input: "f(5)  # smallest", Output: "7  # so"}, "f(5) == 7", "f(5)", "7", ""},
		{testcase.Example{Input: "f(2) or 3", Output: "4"}, "(f(2) or 3) == 4", "(f(2) or 3)", "4", ""},
		{testcase.Example{Input: "f(2)", Output: "1, 2"}, "f(2) == (1, 2)", "f(2)", "(1, 2)", ""},
		{testcase.Example{Input: "x = [1]\nf(x) or 1", Output: "2"}, "x = [1]\n(f(x) or 1) == 2", "", "", ""},
		{testcase.Example{Input: "f(0)", Raises: "E", Message: "'no'"}, "f(0) raises E matching 'no'", "f(0)", "", "E"},
		{text("asserted(1)"), "asserted(1)", "", "", ""},
		{testcase.Example{Input: "assert f(1)", Output: " 2\n"}, "f(1) == 2", "f(1)", "2", ""},
		{testcase.Example{Args: []byte("[]"), Raises: "TypeError"}, "f() raises TypeError", "f()", "", "TypeError"},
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

func relation(a, b testcase.Case) string {
	switch {
	case a.Key == b.Key:
		return "duplicate"
	case a.Conflicts(&b):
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
		{"python", "f(1) == 2", "f(1) == (2)", "duplicate"},
		{"python", "f(1) == 2", "f(1) == f(2)", "apart"},
		{"python", "f(1) == 'ab'", "f(1) == 'a' 'b'", "apart"},
		{"python", `f(1) == '\x00'`, `f(1) == '\0'`, "duplicate"},
		{"python", "f(1) == 0.5", "f(1) == approx(0.5)", "apart"},
		{"python", "f(2) == 1", "f(2.0) == 0", "apart"},
		{"python", "f('a b') == 1", "f('ab') == 0", "apart"},
		{"python", "f((1,)) == 1", "f((1)) == 0", "apart"},
		{"python", "f({'a': 1, 'b': 2}) == 'a'", "f({'b': 2, 'a': 1}) == 'b'", "apart"},
		{"javascript", `f("a") === {"x": 1, y: 2}`, "expect(f('a')).toEqual({y: 2, x: 1});", "duplicate"},
		{"javascript", "f(1) === null", "assert.equal(f(1), undefined)", "apart"},
		{"go", "f(`a`) == []int{1, 2}", `f("a") == []int{2, 1}`, "conflict"},
		{"go", `f('a') == 1`, `f("a") == 2`, "apart"},
		{"java", "f(1) == List.of(1)", "assertEquals(List.of(2), f(1));", "conflict"},
		{"java", "f(1) == List.of(1)", "f(1) == Arrays.asList(1)", "duplicate"},
		{"python", "for x in xs:\n    f(x)\n    g()", "for x in xs:\n    f(x)\ng()", "apart"},
		{"python", "f(1) raises LookupError", "f(1) raises KeyError", "apart"},
		{"python", "f(1) raises ValueError matching 'a'", "f(1) raises ValueError matching 'b'", "apart"},
		{"python", "f(x[1,]) == 1", "f(x[1]) == 2", "apart"},
		{"python", "f(1) == set()", "f(1) == {}", "conflict"},
		{"python", "f(1) == set([2, 1])", "f(1) == {1, 2}", "duplicate"},
		{"python", `f('\xe9') == 1`, "f('é') == 1", "duplicate"},
		{"javascript", `f(/a\/\/b/) === 1`, `f(/a\/\/c/) === 1`, "apart"},
		{"javascript", `f(/[//]a/) === 1`, `f(/[//]b/) === 1`, "apart"},
		{"javascript", "f(/ /) === 1", "f(/  /) === 2", "apart"},
		{"javascript", "f(`${g(`a `)}`) === 1", "f(`${g(`a  `)}`) === 2", "apart"},
		{"javascript", `f(1) === "\ud83d\ude00"`, `f(1.0) === "\u{1f600}"`, "duplicate"},
		{"go", `f("\xe9") == 1`, `f("é") == 2`, "apart"},
		{"go", `f("\xc3\xa9") == 1`, `f("é") == 1`, "duplicate"},
		{"go", "f(1) == T{A: 1}", "f(1) == T{A: 1, B: 0}", "apart"},
		{"go", "f(1) == 'a'", "f(1) == int32(97)", "duplicate"},
		{"go", "f(1) == 0", "f(1) fails with error", "apart"},
		{"java", "f(1) == 2", "f(1L) == 3", "apart"},
		{"java", "f(1) == 2", "f(1) == 2L", "duplicate"},
		{"java", "f(1) == -1", "f(1) == 0xFFFFFFFF", "apart"},
		{"java", "f(1) == -1", "f(1) == (byte) 255", "apart"},
		{"rust", `f(r#"a"b"#) == "x"`, `f("a\"b") == "x".to_string()`, "duplicate"},
		{"rust", "f(1) == Ok(1)", "f(1) == Err(1)", "conflict"},
		{"rust", "f('a') == vec![Some(1)]", "assert_eq!(f('a'), vec![None]);", "conflict"},
	} {
		b := reader(t, tt[0], "")
		assert.Equal(t, tt[3], relation(mustCase(t, b, text(tt[1])), mustCase(t, b, text(tt[2]))), "%s beside %s", tt[1], tt[2])
	}
}

func jsonValue(depth int) *rapid.Generator[any] {
	kinds := []*rapid.Generator[any]{awkward().AsAny(), rapid.Int32().AsAny(), rapid.Float64Range(-1e9, 1e9).AsAny(), rapid.Just[any](nil)}
	if depth > 0 {
		kinds = append(kinds, rapid.SliceOfN(jsonValue(depth-1), 0, 3).AsAny(), rapid.MapOfN(awkward(), jsonValue(depth-1), 0, 3).AsAny())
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
		c := mustCase(t, b, testcase.Example{Args: args, Expected: expected})
		assert.Equal(t, c, mustCase(t, b, text("assert "+c.Text)))
		assert.Equal(t, c, mustCase(t, b, testcase.Example{Input: c.Input, Output: c.Output}))
		assert.Equal(t, "conflict", relation(c, mustCase(t, b, testcase.Example{Args: args, Output: "[" + c.Output + "]"})))
	})
}

func TestBadExamples(t *testing.T) {
	nest := func(n int) string { return strings.Repeat("[", n) + strings.Repeat("]", n) }
	b := python(t)
	mustCase(t, b, values(nest(65), nest(64)))
	mustCase(t, b, text("f(1) == "+nest(100_000)))
	mustCase(t, b, text(strings.Repeat(")", 100_000)+nest(100_000)))
	assert.Less(t, len(mustCase(t, b, text("f(1) == [1e300, 1e-300]")).Key), 40)
	for want, examples := range map[string][]testcase.Example{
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
			_, err := b.Read(e)
			assert.ErrorContains(t, err, want)
		}
	}
	_, err := reader(t, lang.Python, "").Read(values("[1]", "1"))
	assert.ErrorContains(t, err, "args: needs a signature")
}

func BenchmarkCase(b *testing.B) {
	reader := python(b)
	for name, e := range map[string]testcase.Example{
		"text":   text("assert f([1, 2, 3], 'abc') == [6, 'cba']"),
		"parts":  {Input: "f([1, 2, 3], 'abc')", Output: "[6, 'cba']"},
		"values": values(`[[1,2,3],"abc"]`, `[6,"cba"]`),
	} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if _, err := reader.Read(e); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

var literals = []struct{ language, signature, args, expected, want string }{
	{"javascript", "function f(a, b)", `[{"__proto__":null,"k":[1.0]},"it's"]`, "true", `f({["__proto__"]: null, "k": [1.0]}, "it's") == true`},
	{"go", "func f(a, b [][]int, c ...rune) (n float64, err error)", `[[[1],[]],null,"'",7]`, "2", `f([][]int{{1}, {}}, nil, '\'', 7) == 2.0`},
	{"go", "func f(m map[int][]string, v any) (int, bool)", `[{"1":["a"]},"b"]`, "[1,true]", `f(map[int][]string{1: {"a"}}, "b") == (1, true)`},
	{"java", "static long f(final int[][] a, float b, char... c)", `[[[1]],2,"x","y"]`, "9000000000", `f(new int[][]{{1}}, 2.0f, 'x', 'y') == 9000000000L`},
	{"java", "public static Map<String, List<Double>> f(byte a, String b, Set<int[]> c)", "[1,null,[[2]]]", `{"k":[1]}`, `f((byte) 1, null, Set.of(new int[]{2})) == Map.of("k", List.of(1.0))`},
	{"rust", "fn f<'a>(a: &'a [(u8, f32)], b: &'a str, c: &mut Vec<String>) -> String", `[[[1,2]],"s",["t"]]`, `"u"`, `f(&[(1, 2.0)], "s", &mut vec!["t".to_string()]) == "u"`},
	{"rust", "fn f(m: HashMap<i64, char>, n: Option<usize>) -> Result<Option<bool>, String>", `[{"-1":"é"},3]`, "null", `f(HashMap::from([(-1, 'é')]), Some(3)) == Ok(None)`},
}

func TestLiteralsFollowTheSignature(t *testing.T) {
	for _, tt := range literals {
		b := reader(t, tt.language, tt.signature)
		assert.Equal(t, tt.want, mustCase(t, b, values(tt.args, tt.expected)).Text)
	}
}

func TestValuesWithNoLiteral(t *testing.T) {
	for _, tt := range [][4]string{
		{"typescript", "function f(n: number)", "[9007199254740993]", "would round"},
		{"go", "func f(p Point)", `[{"x":1}]`, "an object"},
		{"go", "func f(v any)", "[[1]]", "an array"},
		{"go", "func f(n int)", "[1.5]", "a number"},
		{"go", "func f(n uint8)", "[256]", "a number"},
		{"go", "func f(n int)", "[null]", "a null"},
		{"go", "func f(m map[int]int)", `[{"a":1}]`, "a number"},
		{"go", "func f(a, b int)", "[1]", "fewer values"},
		{"java", "void f()", "[1]", "more values"},
		{"java", "void f(char c)", `["😀"]`, "a string"},
		{"java", "void f(List<Integer> xs)", "[[null]]", "a null"},
		{"java", "void f(Object n)", "[9000000000]", "a number"},
		{"rust", "fn f(s: &str)", "[true]", "a boolean"},
		{"rust", "fn f(s: &str)", "[1]", "a number"},
		{"rust", "fn f(p: Point)", "[null]", "a null"},
	} {
		_, err := reader(t, tt[0], tt[1]).Read(testcase.Example{Args: []byte(tt[2]), Raises: "E"})
		assert.ErrorContains(t, err, tt[3], tt[1])
	}
}

func TestSetupKeepsCasesApart(t *testing.T) {
	a := mustCase(t, python(t), testcase.Example{Text: "f(N) == 1", Setup: []string{"N = 1"}})
	b := mustCase(t, python(t), testcase.Example{Text: "f(N) == 2", Setup: []string{"N = 2"}})
	assert.Equal(t, "apart", relation(a, b))
}

func TestCallsAreTheFunctionsOwn(t *testing.T) {
	c := mustCase(t, reader(t, lang.Rust, "fn sim(a: &str, b: &str) -> f64"), text(`assert_delta!(0.5, sim("ab", "ac"), 0.001);`))
	require.Len(t, c.Calls, 1)
	assert.Equal(t, `sim("ab", "ac")`, c.Calls[0].Source)
	assert.Empty(t, c.Output)

	c = mustCase(t, reader(t, lang.Python, "def allows(self, n):"), text("Bound('>=1').allows(n=0) == False"))
	assert.True(t, c.Direct)
	assert.Equal(t, []string{"Bound('>=1')", "n"}, []string{c.Calls[0].Receiver.Source, c.Calls[0].Items[0].Keyword})
	assert.False(t, mustCase(t, python(t), text("len(f(1)) == 2")).Direct)
}

func TestALongTypeCannotBlowUpALiteral(t *testing.T) {
	r := reader(t, lang.Java, "void f(List<"+strings.Repeat("T", 110)+"[]> xs)")
	_, err := r.Read(values("[["+strings.Repeat("[],", 1000)+"[]]]", "1"))
	assert.ErrorContains(t, err, "far longer")
}

func FuzzRead(f *testing.F) {
	f.Add(uint8(0), "def f(x):", `>>> f({'a': r"\'", 2: (1,)}) == {2, 1e3,}`, `[{"a":[1,null]}]`)
	f.Add(uint8(0), "f(a, /, *, b=1)", "with raises(E, match='a'): f(lambda a, b: 1)", `[1]`)
	f.Add(uint8(1), "const f = (x) =>", "expect(() => f(`a${/x/}`)).toThrow({a: 1});", `["x"]`)
	f.Add(uint8(3), "func F(a, b map[int][]rune, c ...byte) (x [2]int, err error)", "assert.Equal(t, []T{{1}}, F(1))", `[{"1":["a"]},null,1]`)
	f.Add(uint8(4), "@A(1) Map<String, int[]> f(final List<Long> a, char... b)", "assertEquals(\"m\", Map.of(1, (byte) 1), a.<T>f('a'));", `[[1],"a"]`)
	f.Add(uint8(5), "fn f(a: &'a mut [(u8, f32)]) -> Result<Option<String>, E>", `assert_eq!(f::<u8>(r#"a"#), vec![1u8])`, `[[[1,2]]]`)
	f.Fuzz(func(t *testing.T, language uint8, signature, source, raw string) {
		l := lang.Find(lang.Names()[int(language)%len(lang.Names())])
		sig, _ := l.ReadSignature(signature)
		l.ReadAssertion(source, sig.Name)
		l.Lex(source).Defines()
		for _, e := range []testcase.Example{text(source), {Input: source, Expected: []byte(raw)}, {Args: []byte(raw), Output: source}} {
			c, err := testcase.NewReader(l, sig.Function).Read(e)
			if err != nil {
				require.ErrorAs(t, err, new(*testcase.Error))
				continue
			}
			require.NotEmpty(t, c.Text)
			require.True(t, strings.HasPrefix(c.Key, c.InputKey))
		}
	})
}
