package eval_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"exemplar/internal/eval"
	"exemplar/internal/eval/dataset"
	"exemplar/internal/eval/generator"
	"exemplar/internal/eval/report"
	"exemplar/internal/rank"
	"exemplar/internal/registry"
)

// suites has size, with two drafts; shout, with none; and a function in JavaScript, with one.
const suites = "testdata/suites.jsonl"

func TestRulesOutDraftsWithNoGeneratorOrSandbox(t *testing.T) {
	t.Setenv("PATH", "")
	found, err := eval.Run(t.Context(), down{scorer(t)}, registry.Shipped(), eval.Options{
		Data: []string{suites}, Rankers: []string{rank.Given}, Limits: eval.Limits([]int{2, 11}, nil),
	})
	require.NoError(t, err)
	assert.Equal(t, []eval.Measure{eval.Drafts}, found.Options.Measures)
	assert.Equal(t, []string{"suites: the measure drafts leaves out 1 of 3 problems, which have no drafts."}, found.Warnings)

	score := func(arm string, count int) eval.Score {
		return cell(t, found.Sets[0], arm, eval.Limit{Count: count}).Scores[eval.Drafts]
	}
	assert.InDelta(t, (0+100)/2.0, score(rank.Given, 2).Mean, 1e-9)
	assert.InDelta(t, (50+100)/2.0, score(rank.Given, 11).Mean, 1e-9)
	// Two of size's 20 cases miss all 10 failures of one draft with a chance of
	// 0.237, and the one failure of the other with 0.9.
	assert.InDelta(t, 1/((0.237+0.9)/2), score(rank.Given, 2).Ratio.Mean, 0.25)
}

// writePrograms gets size right only when shown a negative number, and leaves shout's first prompt empty.
func writePrograms(t *testing.T, prompts string) string {
	data, err := os.ReadFile(prompts)
	require.NoError(t, err)
	negative := regexp.MustCompile(`-\d`)
	var programs strings.Builder
	require.NoError(t, dataset.EachLine(data, func(_ int, line []byte) error {
		var in map[string]any
		require.NoError(t, json.Unmarshal(line, &in))
		text, program := in["prompt"].(string), "def size(n): return n"
		switch {
		case strings.Contains(text, "shout"):
			program = ""
		case negative.MatchString(text):
			program = "```python\ndef size(n: Whole): return abs(n)\n```"
		}
		fmt.Fprintf(&programs, "{\"id\": %q, \"program\": %q}\n", in["id"], program)
		return nil
	}))
	path := filepath.Join(t.TempDir(), "programs.jsonl")
	require.NoError(t, os.WriteFile(path, []byte(programs.String()), 0o600))
	return path
}

func TestAnOutsideGeneratorPassesAndRepairs(t *testing.T) {
	prompts := filepath.Join(t.TempDir(), "prompts.jsonl")
	opts := eval.Options{
		Data: []string{suites}, Rankers: []string{rank.Given}, Limits: eval.Limits([]int{2, 11}, nil), RetryTokens: 64,
		Generator: &generator.Files{Prompts: prompts},
	}
	_, err := eval.Run(t.Context(), scorer(t), registry.Shipped(), opts)
	require.ErrorIs(t, err, generator.ErrPromptsWritten)
	opts.Generator = &generator.Files{Programs: []string{writePrograms(t, prompts)}}
	found, err := eval.Run(t.Context(), scorer(t), registry.Shipped(), opts)
	require.NoError(t, err)

	set := found.Sets[0]
	few, many := cell(t, set, rank.Given, eval.Limit{Count: 2}).Scores[eval.Pass], cell(t, set, rank.Given, eval.Limit{Count: 11}).Scores[eval.Pass]
	assert.Equal(t, 1, many.N, "an empty reply is no wrong program, and JavaScript is not run")
	assert.InDeltaSlice(t, []float64{0, 100}, []float64{few.Mean, many.Mean}, 1e-9)
	assert.Contains(t, strings.Join(found.Warnings, "\n"), "the reply was empty")

	require.Len(t, set.Retries, 1, "the other draft's one failure fits")
	for _, trial := range set.Retries[0].Trials {
		assert.LessOrEqual(t, trial.Tokens, opts.RetryTokens)
	}
	assert.Equal(t, 10, set.Retries[0].Trials[0].Selected[0], "the first failure's place in the pool")
	assert.InDelta(t, 100, set.RetryCells[0].Scores[eval.Retry].Mean, 1e-9)

	var text, chart strings.Builder
	require.NoError(t, report.Text(&text, found))
	assert.Contains(t, text.String(), "Repaired, %")
	curve := report.Curve(set)
	assert.Len(t, curve, 5)
	require.NoError(t, report.Chart(&chart, curve))
	assert.Contains(t, chart.String(), ">given<")
	assert.NotContains(t, chart.String(), "NaN")
}
