package lang_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"exemplar/internal/lang"
)

func TestValues(t *testing.T) {
	for _, tt := range []struct {
		language, source string
		kind             lang.Kind
		number           float64
		items            int
	}{
		{"java", "1.5f", lang.Float, 1.5, 0},
		{"java", "0xFF", lang.Int, 255, 0},
		{"java", "(byte) -3", lang.Int, -3, 0},
		{"java", "new HashMap<String, List<Long>>()", lang.Map, 0, 0},
		{"java", "new int[][]{{1}, {2}}", lang.List, 0, 2},
		{"java", "Collections.<String>emptyList()", lang.List, 0, 0},
		{"rust", "1_000u16", lang.Int, 1000, 0},
		{"rust", "Some(3)", lang.Int, 3, 0},
		{"rust", "&mut vec![1, 2]", lang.List, 0, 2},
		{"rust", "Point { x: 1 }", lang.Map, 0, 2},
		{"rust", "f(|a, b| a, 'x')", lang.Call, 0, 2},
		{"python", "pytest.approx(2.5, abs=1)", lang.Float, 2.5, 0},
		{"python", "f(lambda a, b: a, k=[x for x, y in z])", lang.Call, 0, 2},
		{"python", "1, 2", lang.Tuple, 0, 2},
		{"python", "a.b", lang.Name, 0, 0},
		{"python", "1 + 2", lang.Expression, 0, 2},
		{"go", "map[string][]*T{`a`: nil}", lang.Map, 0, 2},
		{"go", "'a'", lang.Char, 97, 0},
		{"typescript", "f<A, B>(a < b, c > d)", lang.Call, 0, 2},
		{"javascript", "/[,/]/g", lang.Regexp, 0, 0},
		{"javascript", "10n", lang.Int, 10, 0},
	} {
		v := lang.Find(tt.language).ParseValue(tt.source)
		assert.Equal(t, []any{tt.kind, tt.number, tt.items, tt.source}, []any{v.Kind, v.Number, len(v.Items), v.Source}, tt.source)
	}
}

// assertions checks what statements about f claim. An empty claim means that none is certain.
func assertions(t *testing.T, language string, claims map[string]string) {
	l := lang.Find(language)
	for statement, want := range claims {
		got := ""
		if claim, ok := l.ReadAssertion(statement, "f"); ok {
			got = l.Write(claim)
		}
		assert.Equal(t, want, got, statement)
	}
}

func TestSignatures(t *testing.T) {
	for language, names := range map[string]map[string]string{
		"python": {
			"async def fetch(url: str = 'a:b') -> dict[str, int]:  # note":       "fetch",
			"import math\n\ndef help(x):\n    return x\n\n\ndef area(r: float):": "area",
			"@cache\ndef first[T](\n    xs: list[T],\n) -> T":                    "first",
			"größe(x)": "größe",
		},
		"javascript": {
			"export async function* walk(a)": "walk", "const add = (a, b) =>": "add", "static size(a) {": "size",
			"exports.half = function (n)": "half", "const neg = n =>": "neg", "class A {\n  get(key)": "get",
		},
		"typescript": {
			"function pick<T = string>(a: T[]): { one: T }": "pick", "class A<T> {\n  get size(): number": "size",
			"export const f: Fn = async <T,>({ a, b }: O = {}): Promise<T> => {": "f", "constructor(private readonly a: A)": "constructor",
		},
		"go":   {"func (s *Set) Has(x int) bool": "Has", "func Map[T any](xs []T) interface{}": "Map"},
		"java": {"@Override\npublic static <T> List<T> tail(List<T> xs) throws IOException;": "tail", "class A {\n  A(int a[])": "A"},
		"rust": {
			"pub(crate) fn longest<'a>(a: &'a str, b: &'a str) -> &'a str {":             "longest",
			"impl A {\n    #[inline]\n    fn map<F: Fn(u8) -> u8>(&mut self, f: F) -> A": "map",
		},
	} {
		for signature, name := range names {
			sig, err := lang.Find(language).ReadSignature(signature)
			require.NoError(t, err, signature)
			assert.Equal(t, name, sig.Name)
		}
	}
}

func TestParameters(t *testing.T) {
	want := lang.Function{Name: "f", Parameters: []lang.Parameter{{Name: "a", Type: "A"}, {Name: "b", Type: "B", Variadic: true}}, Result: "R"}
	for language, signature := range map[string]string{
		"python":     "def f(self, a: A = (1, 2), *b: B) -> R:  # note",
		"typescript": "const f = (a?: A, ...b: B): R =>",
		"go":         "func (s S) f(a A, b ...B) R",
		"java":       "public R f(final @NonNull A a, B... b)",
	} {
		want.Parameters[0].Optional = language == "python" || language == "typescript"
		sig, err := lang.Find(language).ReadSignature(signature)
		require.NoError(t, err)
		assert.Equal(t, want, sig.Function)
	}
	sig, err := lang.Find("python").ReadSignature("def f(a, /, b, *, c, **d)")
	require.NoError(t, err)
	assert.Equal(t, []lang.Parameter{
		{Name: "a", PositionalOnly: true}, {Name: "b"}, {Name: "c", KeywordOnly: true}, {Name: "d", KeywordOnly: true, Variadic: true},
	}, sig.Parameters)
}

func TestASignatureIsOfOneLanguage(t *testing.T) {
	heads := map[string]string{
		"python": "def f(n: int) -> int:", "typescript": "function f(n: number): number", "go": "func F(n int) int",
		"java": "static int f(int n)", "rust": "fn f(n: i32) -> i32",
	}
	for language := range heads {
		for owner, head := range heads {
			_, err := lang.Find(language).ReadSignature(head)
			assert.Equal(t, language == owner, err == nil, "%s as %s", head, language)
			_, err = lang.Find(language).ReadSignature(head + " { return 1 }")
			assert.Error(t, err, "%s with a body as %s", head, language)
		}
	}
}

func TestBadSignatures(t *testing.T) {
	for language, signatures := range map[string][]string{
		"python": {
			"def f(x", "def f(x): return x", "def f(x):\n    pass", "factorize", "def f(x) ->:", "def f(x='\x00'):", "'",
			"def f(" + strings.Repeat("x", 1<<16) + "):", "class A:\n" + strings.Repeat(" ", 60_000) + "def f(self):",
		},
		"rust":       {"fn f(x: i32"},
		"javascript": {"function (x)", "def f(x):", "const f = (a) => a + 1", "function f(a) { return a }"},
		"java":       {"def f(x):", "@A("},
	} {
		for _, signature := range signatures {
			_, err := lang.Find(language).ReadSignature(signature)
			assert.Error(t, err, "%.40s", signature)
		}
	}
}

func TestDoctests(t *testing.T) {
	const text = "Prose.\n\n  >>> f(1,  # doctest: +SKIP, +ELLIPSIS\n  ...   2)\n  a\n   b\n  >>> x = 1\n```\nMore."
	found := lang.ReadDoctests(text)
	require.Len(t, found, 2)
	assert.Equal(t, lang.Doctest{
		Source: "f(1,  # doctest: +SKIP, +ELLIPSIS\n  2)", Want: "a\n b", Options: []string{"SKIP", "ELLIPSIS"},
		Line: 2, Start: 8, End: strings.Index(text, "  >>> x"),
	}, found[0])
	assert.Equal(t, "```\nMore.", text[found[1].End:])
}

func TestDefinitionsOfOneNameAreKnown(t *testing.T) {
	for _, tt := range [][3]string{
		{"python", "@pytest.fixture(scope='a')\ndef cart():\n    return 1", "cart"},
		{"python", "from a.b import C", "C"},
		{"python", "N: int = 3", "N"},
		{"javascript", "import { a } from 'b'", "a"},
		{"java", "private static final List<String> NAMES = List.of();", "NAMES"},
		{"rust", "#[derive(Debug)]\nstruct Row { a: u8 }", "Row"},
	} {
		assert.Equal(t, tt[2], lang.Find(tt[0]).Lex(tt[1]).Defines(), tt[1])
	}
}
