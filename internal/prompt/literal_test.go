package prompt_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"exemplar/internal/prompt"
)

// literals are also compiled, by the tests under the toolchains tag.
var literals = []struct{ language, signature, args, expected, want string }{
	{"javascript", "function f(a, b)", `[{"__proto__":null,"k":[1.0]},"it's"]`, "true", `f({["__proto__"]: null, "k": [1.0]}, "it's") == true`},
	{"go", "func f(a, b [][]int, c ...rune) (n float64, err error)", `[[[1],[]],null,"'",7]`, "2", `f([][]int{{1}, {}}, nil, '\'', 7) == 2.0`},
	{"go", "func f(m map[int][]string, v any) (int, bool)", `[{"1":["a"]},"b"]`, "[1,true]", `f(map[int][]string{1: {"a"}}, "b") == 1, true`},
	{"java", "static long f(final int[][] a, float b, char... c)", `[[[1]],2,"x","y"]`, "9000000000", `f(new int[][]{{1}}, 2.0f, 'x', 'y') == 9000000000L`},
	{"java", "public static Map<String, List<Double>> f(byte a, String b, Set<int[]> c)", "[1,null,[[2]]]", `{"k":[1]}`, `f((byte) 1, null, Set.of(new int[]{2})) == Map.of("k", List.of(1.0))`},
	{"rust", "fn f<'a>(a: &'a [(u8, f32)], b: &'a str, c: &mut Vec<String>) -> String", `[[[1,2]],"s",["t"]]`, `"u"`, `f(&[(1, 2.0)], "s", &mut vec!["t".to_string()]) == "u"`},
	{"rust", "fn f(m: HashMap<i64, char>, n: Option<usize>) -> Result<Option<bool>, String>", `[{"-1":"é"},3]`, "null", `f(HashMap::from([(-1, 'é')]), Some(3)) == Ok(None)`},
}

func TestLiteralsFollowTheSignature(t *testing.T) {
	for _, tt := range literals {
		b := builder(t, prompt.Spec{Language: tt.language, Signature: tt.signature})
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
		_, err := builder(t, prompt.Spec{Language: tt[0], Signature: tt[1]}).Case(prompt.Example{Args: []byte(tt[2]), Raises: "E"})
		assert.ErrorContains(t, err, tt[3], tt[1])
	}
}
