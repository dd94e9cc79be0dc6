package lang

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestTypesWriteWhatFitsThem(t *testing.T) {
	const misfit = ""
	for _, tt := range []struct{ language, typ, json, want string }{
		{Python, "tuple[int, str]", `[1, "a"]`, "(1, 'a')"},
		{Python, "Tuple[int, ...]", `[1]`, "(1,)"},
		{Python, "tuple[int, int]", `[1]`, misfit},
		{Python, "list[set[int]]", `[[], [1]]`, "[set(), {1}]"},
		{Python, "'Optional[dict[int, float]]'", `{"1": 2}`, "{1: 2}"},
		{Python, "dict[int, int]", `{"a": 2}`, misfit},
		{Python, "int | list[int] | None", `null`, "None"},
		{Python, "int | list[int]", `"a"`, misfit},
		{Python, "int", `1.5`, misfit},
		{Python, "decimal.Decimal", `1.10`, "Decimal('1.10')"},
		{Python, "Sequence[int]", `"ab"`, misfit},
		{Python, "Shape", `{"a": [-` + JSONInfinity + `]}`, "{'a': [-float('inf')]}"},
		{TypeScript, "readonly (string | number)[]", `["a", 1]`, `["a", 1]`},
		{TypeScript, "Map<number, Set<bigint>>", `{"1": [2]}`, "new Map([[1, new Set([2n])]])"},
		{TypeScript, "string | undefined", `null`, "undefined"},
		{TypeScript, "string", `1`, misfit},
		{Java, "Optional<String>", `null`, "Optional.empty()"},
		{Java, "OptionalLong", `1`, "OptionalLong.of(1L)"},
		{Java, "TreeMap<String, BigInteger>", `{"a": 1}`, `new TreeMap<>(Map.of("a", new BigInteger("1")))`},
		{Go, "float64", JSONNaN, "math.NaN()"},
		{Rust, "i32", JSONInfinity, misfit},
	} {
		got, err := Find(tt.language).ResultType(Function{Result: tt.typ}).Write([]byte(tt.json))
		assert.Equal(t, tt.want, got, tt.typ)
		assert.Equal(t, tt.want == misfit, err != nil, tt.typ)
	}
}

func TestRequestsMayBreakAnnotations(t *testing.T) {
	writer := Find(Python).NewJSONWriter(Function{Name: "f", Parameters: []Parameter{{Name: "pair", Type: "tuple[int, int]"}}})
	for args, want := range map[string]string{`[[1, 2]]`: "f((1, 2))", `["a", 3]`: "f('a', 3)"} {
		call, err := writer.Call([]byte(args))
		assert.NoError(t, err)
		assert.Equal(t, want, call)
	}
}
