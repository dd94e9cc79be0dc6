package dataset

import (
	"bytes"
	"compress/gzip"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"exemplar/internal/eval/dataset/sandbox"
	"exemplar/internal/problem"
	"exemplar/internal/testcase"
)

const samples = "testdata/evalplus.jsonl"

func loadSamples(t *testing.T) (clamp, shared, halve problem.Problem) {
	set, err := Load(t.Context(), samples, Options{})
	require.NoError(t, err)
	problems := set.Problems
	require.Len(t, problems, 3)
	return problems[0], problems[1], problems[2]
}

func texts(examples []testcase.Example) (all []string) {
	for _, e := range examples {
		all = append(all, e.Input+" == "+e.Output)
	}
	return all
}

func TestLoadsEvalPlusRows(t *testing.T) {
	clamp, shared, halve := loadSamples(t)

	assert.Equal(t, "Return n, but no more than limit().\n\nNote: n is whole.", clamp.Spec.Description)
	assert.Equal(t, "import math\n\n\ndef limit() -> int:\n    return 5 + 5\n\n\ndef clamp(n: int) -> int:", clamp.Spec.Signature)
	assert.Equal(t, "    if n > limit():\n        return limit()\n    return n\n", clamp.Solution)
	assert.Equal(t, []string{"clamp(3) == 3", "clamp(11) == 10"}, texts(clamp.Human))
	assert.Contains(t, clamp.Judged, testcase.Case{Input: "clamp(1" + strings.Repeat("0", 500) + ")"}, "too long to show")

	assert.Equal(t, "import operator\n\n\ndef shared(a, b):", shared.Spec.Signature, "helpers stay out of the prompt")
	assert.Equal(t, []string{"shared((1, 2), (2, 3)) == [2]"}, texts(shared.Human))
	assert.Regexp(t, `^shared\(\(1, 2, \d+\), \(\d+, 2\)\)$`, shared.Pool[0].Input, "tuples are restored")

	assert.NotContains(t, strings.Join(texts(halve.Pool), "\n"), "3000", "too slow to show")

	for _, p := range []problem.Problem{clamp, shared, halve} {
		seen := map[string]int{}
		for _, e := range p.Pool {
			seen[e.Input]++
			assert.Equal(t, 1, seen[e.Input], e.Input)
		}
		for _, e := range p.Human {
			seen[e.Input]++
		}
		for _, c := range p.Judged {
			seen[c.Input]++
			assert.Equal(t, 1, seen[c.Input], c.Input)
		}
		assert.NoError(t, new(Set).Verify(t.Context(), p))
	}
}

func TestTakesExamplesOutOfDescriptions(t *testing.T) {
	var file string
	docs := [][2]string{
		{`Do it.\n    f(7) => 7\n    If the input is odd, too.`, "Do it.\nIf the input is odd, too."},
		{`Do it.\n    Examples:\n    For n = 7 the output should be 7.`, "Do it."},
		{`It is defined by:\n    f(0) == 0\n    f(1) == 1\n    >>> f(7)\n    7`, "It is defined by:\nf(0) == 0\nf(1) == 1"},
	}
	for i, doc := range docs {
		file += `{"task_id": "` + strconv.Itoa(i) + `", "entry_point": "f", "atol": 0, "canonical_solution": "    return n\n",` +
			`"prompt": "def f(n):\n    '''` + doc[0] + `\n    '''\n", "base_input": [[1], [Infinity]], "plus_input": []}` + "\n"
	}
	path := filepath.Join(t.TempDir(), "rows.jsonl")
	require.NoError(t, os.WriteFile(path, []byte(file), 0o600))
	set, err := Load(t.Context(), path, Options{})
	require.NoError(t, err)
	for i, doc := range docs {
		assert.Equal(t, doc[1], set.Problems[i].Spec.Description)
		assert.Equal(t, []string{"f(7) == 7"}, texts(set.Problems[i].Human))
	}
}

func TestDownloadsOnceAndThenNeedsNoSandbox(t *testing.T) {
	plain, err := os.ReadFile(samples)
	require.NoError(t, err)
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, _ = w.Write(plain)
	require.NoError(t, w.Close())
	var requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		assert.Equal(t, "/humanevalplus_release/releases/download/v0.1.10/HumanEvalPlus.jsonl.gz", r.URL.Path)
		if requests.Add(1) == 1 {
			_, _ = w.Write(packed.Bytes()[:100])
		} else {
			_, _ = w.Write(packed.Bytes())
		}
	}))
	defer server.Close()
	opts := Options{CacheDir: t.TempDir(), MaxProblems: 2, releases: server.URL}

	_, err = Load(t.Context(), "HumanEval+", opts)
	require.ErrorContains(t, err, "unexpected EOF")
	first, err := Load(t.Context(), "HumanEval+", opts)
	require.NoError(t, err)
	require.Len(t, first.Problems, 2)

	t.Setenv("PATH", "")
	again, err := Load(t.Context(), "humaneval+", opts)
	require.NoError(t, err)
	assert.Equal(t, first.Problems, again.Problems)
	assert.EqualValues(t, 2, requests.Load())

	_, err = Load(t.Context(), samples, Options{})
	assert.ErrorIs(t, err, sandbox.ErrUnavailable)
}
