package eval_test

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"exemplar/internal/eval"
	"exemplar/internal/eval/dataset/sandbox"
	"exemplar/internal/eval/generator"
	"exemplar/internal/eval/report"
	"exemplar/internal/model"
	"exemplar/internal/model/embedded"
	"exemplar/internal/problem"
	"exemplar/internal/rank"
	"exemplar/internal/registry"
)

// problems has one problem to train on, one to validate on and two to test on.
const problems = "testdata/problems.jsonl"

var openScorer = sync.OnceValues(func() (*embedded.Scorer, error) { return embedded.Open(context.Background(), "", nil) })

func scorer(t *testing.T) model.Source {
	src, err := openScorer()
	require.NoError(t, err)
	return src
}

// down is a source that can no longer score.
type down struct{ model.Source }

func (down) Logprobs(context.Context, []model.Sequence) ([][]float32, error) {
	return nil, model.ErrUpstream
}

func (down) Embed(context.Context, [][]model.Token) ([][]float32, error) {
	return nil, model.ErrUpstream
}

// foreign is a source whose embeddings the shipped network does not know.
type foreign struct{ model.Source }

func (f foreign) Info() model.Info {
	info := f.Source.Info()
	info.Embedding = "another model"
	return info
}

func (f foreign) Check(context.Context) (model.Info, error) { return f.Info(), nil }

// generator gets sign right only when shown an example, and nothing else ever.
func fakeServer(t *testing.T) (g *generator.Server, asked func() map[string]int) {
	var mu sync.Mutex
	prompts := map[string]int{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodGet {
			http.NotFound(w, r)
			return
		}
		var req struct {
			Prompt   string `json:"prompt"`
			Messages []struct {
				Content string `json:"content"`
			} `json:"messages"`
		}
		assert.NoError(t, json.UnmarshalRead(r.Body, &req))
		for _, m := range req.Messages {
			req.Prompt += m.Content
		}
		body := `\n    return 7`
		if strings.Contains(req.Prompt, "    sign(") || strings.Contains(req.Prompt, "    sign: ") {
			body = `\n    return max(-1, min(1, n))`
		}
		_, _ = io.WriteString(w, `{"choices": [{"text": "`+body+`", "message": {"content": "def sign(n):`+body+`"}}]}`)
		mu.Lock()
		defer mu.Unlock()
		if strings.Contains(req.Prompt, "(") {
			prompts[req.Prompt]++
		}
	}))
	t.Cleanup(server.Close)
	return &generator.Server{URL: server.URL, Model: "fake", MaxTokens: 64, Parallel: 4, CacheDir: t.TempDir()}, func() map[string]int {
		mu.Lock()
		defer mu.Unlock()
		return prompts
	}
}

func cell(t *testing.T, set eval.Set, arm string, limit eval.Limit) eval.Cell {
	i := slices.IndexFunc(set.Cells, func(c eval.Cell) bool { return c.Arm == arm && c.Limit == limit })
	require.GreaterOrEqual(t, i, 0, arm)
	return set.Cells[i]
}

func TestMeasuresEverythingAndResumes(t *testing.T) {
	g, asked := fakeServer(t)
	one, budget := eval.Limit{Count: 1}, eval.Limit{Tokens: 24}
	opts := eval.Options{Data: []string{problems}, Limits: []eval.Limit{one, budget}, Generator: g, CacheDir: t.TempDir()}
	found, err := eval.Run(t.Context(), foreign{scorer(t)}, registry.Shipped(), opts)
	require.NoError(t, err)

	set := found.Sets[0]
	require.Len(t, set.Problems, 2)
	for _, p := range set.Problems {
		assert.Equal(t, problem.Test, problem.SplitOf(p.ID))
		assert.Equal(t, []int{11, 6}, []int{p.Pool, p.Judged})
		require.Len(t, p.Trials, 1+2*len(rank.Rankers()))
		for _, trial := range p.Trials[1:] {
			assert.Len(t, trial.Values, 3)
			assert.Positive(t, trial.Values[eval.Target])
			if trial.Limit == one {
				assert.Len(t, trial.Selected, 1)
			} else {
				assert.Contains(t, []int{1, 2, 3}, len(trial.Selected))
				assert.LessOrEqual(t, trial.Tokens, budget.Tokens)
			}
		}
	}
	none, shown := cell(t, set, eval.None, budget), cell(t, set, rank.Default, budget)
	assert.Zero(t, none.Scores[eval.NearMiss].Mean)
	assert.Positive(t, shown.Scores[eval.NearMiss].Mean)
	assert.InDelta(t, 50, shown.Scores[eval.Pass].Versus[eval.None].Mean, 1e-9)
	assert.Equal(t, 1, set.Outcomes.Within.N)
	assert.Contains(t, set.Network, "this run fitted")
	assert.Equal(t, 44, set.Study.Cases)
	assert.Less(t, set.Study.Best.Mean, set.Study.Median.Mean)
	assert.Equal(t, []int{2, 4}, []int{set.Study.Unseen.N, set.Study.Shared.N})

	var page bytes.Buffer
	require.NoError(t, report.HTML(&page, found))
	assert.NotContains(t, page.String(), "Not measured")
	assert.NotContains(t, page.String(), "NaN")
	assert.Equal(t, 13, strings.Count(page.String(), "<svg "))

	// With neither model nor sandbox, all must come from the cache.
	t.Setenv("PATH", "")
	again, err := eval.Run(t.Context(), foreign{down{scorer(t)}}, registry.Shipped(), opts)
	require.NoError(t, err)
	want, err := json.Marshal(found, json.Deterministic(true))
	require.NoError(t, err)
	got, err := json.Marshal(again, json.Deterministic(true))
	require.NoError(t, err)
	assert.JSONEq(t, string(want), string(got))
	for prompt, times := range asked() {
		assert.Equal(t, 1, times, prompt)
	}
}

func TestGeneratesByChatAtThePassLimitsAlone(t *testing.T) {
	g, asked := fakeServer(t)
	g.Chat = true
	one, two := eval.Limit{Count: 1}, eval.Limit{Count: 2}
	found, err := eval.Run(t.Context(), scorer(t), registry.Shipped(), eval.Options{
		Data: []string{problems}, Rankers: []string{rank.Random}, Measures: []eval.Measure{eval.Pass},
		Limits: []eval.Limit{one}, PassLimits: []eval.Limit{two}, Generator: g,
	})
	require.NoError(t, err)
	assert.InDelta(t, 50, cell(t, found.Sets[0], rank.Random, two).Scores[eval.Pass].Mean, 1e-9)
	assert.Empty(t, cell(t, found.Sets[0], rank.Random, one).Scores)
	require.Len(t, asked(), 4)
	for prompt := range asked() {
		assert.Contains(t, prompt, "Write a Python function")
	}
}

func TestShowsTheHumanExamplesAndLeavesOutAnUnsuitedNetwork(t *testing.T) {
	limit := eval.Limit{Count: 6}
	found, err := eval.Run(t.Context(), foreign{scorer(t)}, registry.Shipped(), eval.Options{
		Data: []string{"dataset/testdata/evalplus.jsonl"}, Splits: []problem.Split{problem.SplitOf("Sample/clamp")},
		Rankers: []string{rank.Given}, Measures: []eval.Measure{eval.NearMiss}, Limits: []eval.Limit{limit},
	})
	require.NoError(t, err)
	clamp := found.Sets[0].Problems[0]
	human := clamp.Trials[len(clamp.Trials)-1]
	assert.Equal(t, eval.Human, human.Arm)
	assert.Equal(t, []int{0, 1}, human.Selected)
	assert.InDelta(t, 100, human.Values[eval.NearMiss], 1e-9)

	found, err = eval.Run(t.Context(), foreign{scorer(t)}, registry.Shipped(), eval.Options{
		Data: []string{problems}, Rankers: []string{rank.MLP}, Measures: []eval.Measure{eval.NearMiss}, Limits: []eval.Limit{limit},
	})
	require.NoError(t, err)
	assert.Contains(t, found.Sets[0].Network, "mlp was left out")
	assert.Len(t, found.Sets[0].Cells, 2)
}

func TestRefusesWhatItCannotMeasure(t *testing.T) {
	text, err := os.ReadFile(problems)
	require.NoError(t, err)
	wrong := filepath.Join(t.TempDir(), "wrong.jsonl")
	require.NoError(t, os.WriteFile(wrong, bytes.Replace(text, []byte("abs(n) <= 2"), []byte("True"), 1), 0o600))
	for want, opts := range map[string]eval.Options{
		"unknown ranker":             {Rankers: []string{"best"}},
		"unknown measure":            {Measures: []eval.Measure{"speed"}},
		"--generator-url":            {Measures: []eval.Measure{eval.Pass}},
		"have no drafts":             {Measures: []eval.Measure{eval.Drafts}},
		"--generator-chat":           {Measures: []eval.Measure{eval.Retry}, Generator: &generator.Server{}},
		"at least 1":                 {Limits: eval.Limits([]int{0}, nil)},
		"its solution does not pass": {Data: []string{wrong}},
		"could not use the model":    {Rankers: []string{rank.Hybrid}, Measures: []eval.Measure{eval.NearMiss}},
	} {
		if opts.Data == nil {
			opts.Data = []string{problems}
		}
		_, err := eval.Run(t.Context(), down{scorer(t)}, registry.Shipped(), opts)
		assert.ErrorContains(t, err, want)
	}

	t.Setenv("PATH", "")
	_, err = eval.Run(t.Context(), scorer(t), registry.Shipped(), eval.Options{Data: []string{problems}})
	assert.ErrorIs(t, err, sandbox.ErrUnavailable)
}
