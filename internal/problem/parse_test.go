package problem

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"exemplar/internal/lang"
	"exemplar/internal/prompt"
	"exemplar/internal/testcase"
)

const ownLine = `{"description": "Invert é.", "signature": "def inv(n):", "solution": "return 1 / n", "examples": ["inv(1) == 1.0",` +
	`{"input": "inv(2)", "output": "0.5"}, {"args": [4], "expected": 0.25}, {"args": [0], "raises": "ArithmeticError"}, "inv(9) < 1"]}`

func TestParseNamesTheCause(t *testing.T) {
	with := func(old, replacement string) string { return strings.Replace(ownLine, old, replacement, 1) }
	for text, want := range map[string]string{
		"[" + ownLine + "]":                               "one JSON object",
		with("solution", "answer"):                        "answer: is not a known field",
		with("return 1 / n", " "):                         "solution: is empty",
		with(`"inv(9) < 1"`, `" "`):                       "examples[4]",
		with("{", `{"imports": 1, `):                      "imports: must be text",
		with("{", `{"drafts": [{"failed": {"5": ""}}], `): "drafts[0].failed: has the key 5",
		with("{", `{"drafts": [{"failed": {}}], `):        "drafts[0].failed: is empty",
	} {
		_, err := Parse([]byte(text))
		assert.ErrorContains(t, err, want)
	}
}

const suiteLine = `{"id": "@scope/pkg/inv", "release": "pkg-1.0", "description": "Invert.", "signature": "def inv(n):", "imports": ["import math"],
	"examples": ["inv(1) == 1", "inv(2) == 0.5", "inv(math.inf) == 0"], "drafts": [{"example_tokens": 0, "failed": {"1": "0"}}]}`

func TestParseReadsARealSuite(t *testing.T) {
	p, err := Parse([]byte(suiteLine))
	require.NoError(t, err)
	assert.Equal(t, "@scope/pkg", p.Group())
	assert.Equal(t, "import math\n\n\ndef inv(n):", p.Spec.Signature)
	assert.Empty(t, p.Solution)
	assert.Equal(t, []float64{0, 1, 0}, p.Failures())

	p, err = p.HoldOut()
	require.NoError(t, err)
	assert.Len(t, p.Pool, 3)
	assert.Len(t, p.Judged, 3)
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(ownLine))
	f.Add([]byte(suiteLine))
	f.Fuzz(func(t *testing.T, data []byte) {
		if p, err := Parse(data); err == nil {
			require.NotEmpty(t, p.ID)
			require.NotEmpty(t, p.CutToTrain(2, 0).Pool)
		}
	})
}

func TestCutsKeepFailuresWithTheirCases(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := Problem{Drafts: []Draft{{Failed: map[int]string{}}}}
		for i, failed := range rapid.SliceOfN(rapid.Bool(), 1, 20).Draw(t, "failed") {
			p.Pool = append(p.Pool, testcase.Example{ID: fmt.Sprint(i, failed)})
			if failed {
				p.Drafts[0].Failed[i] = p.Pool[i].ID
			}
		}
		n, seed := rapid.IntRange(2, 9).Draw(t, "n"), rapid.Uint64().Draw(t, "seed")
		for _, cut := range []Problem{p.Cut(n, seed), p.CutToTrain(n, seed)} {
			require.Len(t, cut.Pool, min(n, len(p.Pool)))
			for i, e := range cut.Pool {
				require.Equal(t, strings.HasSuffix(e.ID, "true"), cut.Drafts[0].Failed[i] == e.ID)
			}
		}
		require.GreaterOrEqual(t, len(p.CutToTrain(n, seed).Drafts[0].Failed), min(n/2, len(p.Drafts[0].Failed)))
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
	inGo := prompt.Spec{Description: "d", Signature: "func f() int", Language: lang.Go}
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
			p.Pool = append(p.Pool, testcase.Example{Text: fmt.Sprintf(form, n), ID: fmt.Sprintf("f(%d)", n)})
		}
		p, err := p.HoldOut()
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
		few := Sample(all, n, seed)
		require.Len(t, few, n)
		require.IsIncreasing(t, few)
		require.Subset(t, Sample(all, n+1, seed), few)
	})
	assert.NotEqual(t, Sample(all, 5, "0"), Sample(all, 5, "1"))
}

func TestSplitsAreSixtyTwentyTwenty(t *testing.T) {
	counts := map[Split]int{}
	for i := range 5000 {
		counts[SplitOf(fmt.Sprint(i))]++
	}
	assert.InDeltaMapValues(t, map[Split]int{Train: 3000, Validation: 1000, Test: 1000}, counts, 100)
}
