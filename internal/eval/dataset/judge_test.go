package dataset

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"exemplar/internal/problem"
	"exemplar/internal/prompt"
	"exemplar/internal/testcase"
)

func TestJudge(t *testing.T) {
	clamp, shared, halve := loadSamples(t)
	for name, c := range map[string]struct {
		p       problem.Problem
		program string
		want    bool
	}{
		"another solution":     {clamp, "def clamp(n):\n print('noise')\n return min(n, 10)", true},
		"wrong":                {clamp, "def clamp(n): return n", false},
		"not Python":           {clamp, "def clamp(n)", false},
		"never ends":           {clamp, "def clamp(n):\n while True: pass", false},
		"exits quietly":        {clamp, "import os\ndef clamp(n): os._exit(0)", false},
		"leaves a process":     {clamp, "import os, time\nif not os.fork(): time.sleep(3600)", false},
		"forks and is right":   {clamp, "import os\nif os.fork(): os.wait()\ndef clamp(n): return min(n, 10)", true},
		"forks a wrong twin":   {clamp, "import os\nTOP = 10 if os.fork() else 0\ndef clamp(n): return min(n, TOP)", true},
		"forks without end":    {clamp, "import os\ndef clamp(n):\n while True: os.fork()", false},
		"writes to every file": {clamp, "import os\nfor fd in range(9):\n try: os.write(fd, b'x')\n except OSError: pass\ndef clamp(n): return min(n, 10)", true},
		"takes all memory":     {clamp, "bytearray(1 << 32)\ndef clamp(n): return min(n, 10)", false},
		"in another order":     {shared, "def shared(a, b): return b", true},
		"within tolerance":     {halve, "def halve(n): return n / 2 + 0.005", true},
		"outside tolerance":    {halve, "def halve(n): return n / 2 + 0.02", false},
	} {
		got, err := new(Set).Passes(t.Context(), c.p, c.program)
		require.NoError(t, err, name)
		assert.Equal(t, c.want, got, name)
	}
}

func TestVerifiesOwnProblemsInEveryForm(t *testing.T) {
	for solution, complaint := range map[string]string{
		`from fractions import Fraction\ndef inv(n):\n  return float(Fraction(1, n))`: "",
		`return 1 / n if n else 0`:     "inv(0)",
		`return 1 / n if n < 9 else 1`: "inv(9) < 1",
		`return 1 // n`:                "inv(2) == 0.5",
	} {
		p, err := problem.Parse([]byte(strings.Replace(ownLine, "return 1 / n", solution, 1)))
		require.NoError(t, err)
		if err := new(Set).Verify(t.Context(), p); complaint == "" {
			assert.NoError(t, err)
		} else {
			assert.ErrorContains(t, err, complaint)
		}
	}
}

func TestNearMisses(t *testing.T) {
	p := problem.Problem{
		Spec:     prompt.Spec{Description: "Count down to at most 3.", Signature: "LIMIT = 1 + 2\ndef f(n):"},
		Solution: "    while n > LIMIT:\n        n -= 1\n    return abs(n)\n",
		Pool:     examples([][2]string{{"f(-1)", "1"}, {"f(0)", "0"}, {"f(1)", "1"}, {"f(2)", "2"}, {"f(3)", "3"}, {"f(4)", "3"}}),
		Human:    examples([][2]string{{"f(1)", "1"}, {"f(9)", "3"}}),
	}
	misses, err := new(Set).NearMisses(t.Context(), p, 0)
	require.NoError(t, err)
	for i := range misses {
		assert.Contains(t, misses[i].Program, "def f(n):")
		misses[i].Program = ""
	}
	assert.Contains(t, misses, NearMiss{Edit: "n > LIMIT -> n >= LIMIT", Pool: map[int]string{4: "2", 5: "2"}, Human: map[int]string{1: "2"}})
	assert.Contains(t, misses, NearMiss{Edit: "abs(n) -> n", Pool: map[int]string{0: "-1"}, Human: map[int]string{}})
	assert.Contains(t, misses, NearMiss{Edit: "n -= 1 -> pass", Pool: map[int]string{5: "did not finish"}, Human: map[int]string{1: "did not finish"}}, "it loops for ever")
	for _, wrong := range []string{"n > LIMIT -> n < LIMIT", "1 + 2 -> 1 * 2"} {
		assert.False(t, slices.ContainsFunc(misses, func(m NearMiss) bool { return m.Edit == wrong }), wrong)
	}
}

func TestFailuresGoOnPastACaseThatEndsTheProcess(t *testing.T) {
	p, err := problem.Parse([]byte(`{"release": "r", "description": "d", "imports": "import absent\nimport math", "signature": "def f(n: Unknown = absent.X):",
		"examples": ["f(0) == 0", "f(1) == 1", "f(2) == 2", "f(3) == 3", "f(math.pi) > 3", "x = f(5)\nassert x == 5"]}`))
	require.NoError(t, err)
	const program = "import os, time\ndef f(n: Unknown):\n if n == 1:\n  while os.fork(): pass\n  time.sleep(99)\n if n == 2: os._exit(0)\n return n if n != 3 else 'x'"
	failed, err := new(Set).Failures(t.Context(), p, program)
	require.NoError(t, err)
	assert.Equal(t, map[int]string{1: "raised BlockingIOError", 2: "did not finish", 3: "'x'"}, failed)
}

func TestRunsTestsThatAreKeptWholeAndTheirRows(t *testing.T) {
	const loop = "def test_loop():\n    top = 9\n    for n, want in [\n        ...,\n    ]:\n        assert f(n) == want"
	const parameters = "def test_row(n, want: Unknown):\n    assert f(n) == want"
	p := problem.Problem{Spec: prompt.Spec{Description: "d", Signature: "def f(n):"}, Pool: []testcase.Example{
		{Whole: true, Text: "def test_whole():\n    assert f(1) == 1"},
		{Whole: true, Text: "n = top\nwant = 9", Setup: []string{loop}},
		{Whole: true, Text: "test_row(n=2, want=2)", Setup: []string{parameters}},
		{Whole: true, Text: ">>> print(f(3))\n3"},
		{Whole: true, Text: "assert_same(f(4), 4)", Setup: []string{"def assert_same(a, b):\n    assert a == b"}},
		{Input: "f(None)", Raises: "TypeError", Message: "'bad operand'"},
	}}
	for program, want := range map[string]int{"def f(n): return abs(n)": 0, "def f(n): return -1 * n": 6} {
		failed, err := new(Set).Failures(t.Context(), p, program)
		require.NoError(t, err)
		assert.Len(t, failed, want)
	}
}
