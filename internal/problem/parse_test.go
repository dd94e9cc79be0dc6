package problem

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"exemplar/internal/prompt"
	"exemplar/internal/rank"
)

const ownLine = `{"description": "Invert é.", "signature": "def inv(n):", "solution": "return 1 / n", "examples": ["inv(1) == 1.0",` +
	`{"input": "inv(2)", "output": "0.5"}, {"args": [4], "expected": 0.25}, {"args": [0], "raises": "ArithmeticError"}, "inv(9) < 1"]}`

func TestParseReadsFilesAsSavedAndNeedsNoSandbox(t *testing.T) {
	t.Setenv("PATH", "")
	want, err := Parse([]byte(ownLine))
	require.NoError(t, err)
	require.Len(t, want, 1)
	assert.Equal(t, "    return 1 / n\n", want[0].Solution)
	assert.Len(t, want[0].Pool, 5)

	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(ownLine)
	require.NoError(t, err)
	for _, saved := range []string{"\ufeff" + ownLine, "\r\n" + ownLine + "\r\n \r\n", wide} {
		got, err := Parse([]byte(saved))
		require.NoError(t, err)
		assert.Equal(t, want, got)
	}
}

func TestParseNamesTheCause(t *testing.T) {
	benchmark, err := os.ReadFile("testdata/evalplus.jsonl")
	require.NoError(t, err)
	with := func(old, replacement string) string { return strings.Replace(ownLine, old, replacement, 1) }
	for text, want := range map[string]string{
		"\n":                        "no problems",
		ownLine + "\n\n" + ownLine:  "line 3: is the same problem as line 1",
		"[" + ownLine + "]":         "each line is one JSON object",
		with("solution", "answer"):  "line 1: answer: is not a known field",
		with("return 1 / n", " "):   "solution: is empty",
		with("Invert é.", ""):       "description: is empty",
		with(`"inv(9) < 1"`, `" "`): "examples[4]",
		string(benchmark):           "line 1: is an EvalPlus row",
	} {
		_, err := Parse([]byte(text))
		assert.ErrorContains(t, err, want)
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(ownLine))
	f.Fuzz(func(t *testing.T, data []byte) {
		problems, _ := Parse(data)
		for _, p := range problems {
			require.NotEmpty(t, p.ID)
			require.NotEmpty(t, p.Pool)
		}
	})
}

func TestContinuation(t *testing.T) {
	const body = "    if n:\n        return 1\n"
	for solution, want := range map[string]string{
		body:                      body,
		"if n:\n    return 1":     body,
		"\n\tif n:\n\t\treturn 1": body,
		"def f(n):\r\n  '''Doc.\r\n  '''\r\n  if n:\r\n    return 1\r\n": body,
		"def f(n: dict = {1: 2},\n      ) -> int:\n" + body:              body,
		"def f(n): return n": "    return n\n",
		"import os\ndef g():\n  pass\n@cache\ndef f(n):\n" + body + "X = 1": body + "X = 1\n\n\ndef g():\n  pass\nf = cache(f)\n",
	} {
		assert.Equal(t, want, Continuation(prompt.Spec{Description: "d", Signature: "def f(n):"}, solution), solution)
	}
	inGo := prompt.Spec{Description: "d", Signature: "func f() int", Language: prompt.Go}
	assert.Equal(t, "\treturn 1\n}\n", Continuation(inGo, "func f() int {\n\treturn 1\n}"))
}

func FuzzContinuation(f *testing.F) {
	f.Add("import os\n@cache\ndef f(n):\n  '''Doc.'''\n  return n\n")
	f.Fuzz(func(t *testing.T, solution string) {
		text := Continuation(prompt.Spec{Description: "d", Signature: "def f(n):"}, solution)
		require.True(t, text == "" || strings.HasSuffix(text, "\n"))
	})
}

func TestHeldOutInputsNeverReachThePool(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := Problem{ID: rapid.String().Draw(t, "id"), Spec: prompt.Spec{Description: "d"}}
		inputs := append(rapid.SliceOf(rapid.IntRange(0, 9)).Draw(t, "inputs"), 10, 11)
		for _, n := range inputs {
			form := rapid.SampledFrom([]string{"f(%d) == 1", "assert f( %d )==1", "f(%d) == g()"}).Draw(t, "form")
			p.Pool = append(p.Pool, rank.Example{Example: prompt.Example{Text: fmt.Sprintf(form, n)}, ID: fmt.Sprintf("f(%d)", n)})
		}
		p, err := p.holdOut()
		require.NoError(t, err)
		require.NotEmpty(t, p.Pool)
		require.NotEmpty(t, p.Judged)
		require.Len(t, inputs, len(p.Pool)+len(p.Judged))
		for _, judged := range p.Judged {
			for _, shown := range p.Pool {
				require.NotEqual(t, shown.ID, strings.ReplaceAll(judged.Input, " ", ""))
			}
		}
	})
}

func TestSamplesAreNestedAndKeepTheirOrder(t *testing.T) {
	all := []int{0, 1, 2, 3, 4, 5, 6, 7, 8, 9}
	rapid.Check(t, func(t *rapid.T) {
		n, seed := rapid.IntRange(1, 9).Draw(t, "n"), rapid.String().Draw(t, "seed")
		few := sample(all, n, seed)
		require.Len(t, few, n)
		require.IsIncreasing(t, few)
		require.Subset(t, sample(all, n+1, seed), few)
	})
	assert.NotEqual(t, sample(all, 5, "0"), sample(all, 5, "1"))
}

func TestSplitsAreSixtyTwentyTwenty(t *testing.T) {
	counts := map[Split]int{}
	for i := range 5000 {
		counts[SplitOf(fmt.Sprint(i))]++
	}
	assert.InDeltaMapValues(t, map[Split]int{Train: 3000, Validation: 1000, Test: 1000}, counts, 100)
}
