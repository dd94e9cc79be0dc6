package train

import (
	"context"
	"math"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"exemplar/internal/diskcache"
	"exemplar/internal/model"
	"exemplar/internal/model/embedded"
	"exemplar/internal/problem"
	"exemplar/internal/prompt"
	"exemplar/internal/testcase"
)

var defaultModel = sync.OnceValues(func() (*embedded.Scorer, error) {
	return embedded.Open(context.Background(), "", nil)
})

// watched is the real model under a description that a test may change.
type watched struct {
	model.Source
	info  model.Info
	calls int
	// during runs inside each call to Logprobs.
	during func()
}

func watch(t *testing.T) *watched {
	t.Helper()
	src, err := defaultModel()
	require.NoError(t, err)
	return &watched{Source: src, info: src.Info(), during: func() {}}
}

func (w *watched) Info() model.Info { return w.info }

func (w *watched) Logprobs(ctx context.Context, seqs []model.Sequence) ([][]float32, error) {
	w.calls++
	w.during()
	return w.Source.Logprobs(ctx, seqs)
}

func secretNumber(cases ...string) problem.Problem {
	p := problem.Problem{ID: "secret", Spec: prompt.Spec{Description: "Return the code.", Signature: "def f(x):"}, Solution: "    return 48213\n"}
	for _, text := range cases {
		p.Pool = append(p.Pool, testcase.Example{Text: text})
	}
	return p
}

func TestLabelScoresTheSolutionAfterEachCase(t *testing.T) {
	src, p := watch(t), secretNumber("f(1) > 0", "f(2) == 48213")
	l, err := Label(t.Context(), src, p)
	require.NoError(t, err)
	require.Len(t, l.Cases, 2)
	assert.Equal(t, src.info.Embedding, l.Embedding)
	assert.Less(t, l.Cases[1].Target+0.5, l.Cases[0].Target, "a case that gives the answer away should help")

	text := "def f(x):\n    \"\"\"Return the code.\n\n    f(1) > 0\n    \"\"\"\n"
	tokens, err := src.Tokenize(t.Context(), []string{text, text + p.Solution, "\n" + p.Solution})
	require.NoError(t, err)
	logprobs, err := src.Logprobs(t.Context(), []model.Sequence{{Tokens: tokens[0], From: 1}, {Tokens: tokens[1], From: 1}})
	require.NoError(t, err)
	states, err := src.Embed(t.Context(), tokens[:1])
	require.NoError(t, err)
	assert.InDelta(t, model.LogPerplexity(logprobs[0]), l.Cases[0].Source, 0.02)
	// The prompt's last newline and the solution's indentation are one token.
	assert.InDelta(t, model.LogPerplexity(logprobs[1][len(logprobs[1])-len(tokens[2]):]), l.Cases[0].Target, 0.02)
	assert.InDeltaSlice(t, states[0], l.Cases[0].State, 0.5)

	src.info.Context = 60
	targets, err := Targets(t.Context(), src, []string{strings.Repeat("1", 60), text}, p.Solution)
	require.NoError(t, err)
	assert.True(t, math.IsNaN(targets[0]))
	assert.InDelta(t, l.Cases[0].Target, targets[1], 0.02)
}

func TestLabelSkipsRepeatsAndWhatDoesNotFit(t *testing.T) {
	src := watch(t)
	src.info.Context = 60
	p := secretNumber("f(1) > 0", "assert f(1)>0", "f("+strings.Repeat("9", 40)+") > 0", "f(3) > 0")
	l, err := Label(t.Context(), src, p)
	require.NoError(t, err)
	assert.Equal(t, []int{0, 3}, column(l, func(c Case) int { return c.Index }))
	assert.Equal(t, 2, l.Skipped)

	src.info.Context, src.calls = 10, 0
	l, err = Label(t.Context(), src, p)
	require.NoError(t, err)
	assert.Equal(t, 4, l.Skipped)
	assert.Zero(t, src.calls)
}

func TestLabelWithDraftsAndNoSolution(t *testing.T) {
	p := secretNumber("f(1) > 0", "f(2) > 0")
	p.Solution, p.Drafts = "", []problem.Draft{{Failed: map[int]string{1: "0"}}, {Failed: map[int]string{0: "0", 1: "0"}}}
	l, err := Label(t.Context(), watch(t), p)
	require.NoError(t, err)
	assert.True(t, l.Unsolved)
	assert.Equal(t, []float64{-0.5, -1}, l.order(Failures))
	assert.Positive(t, l.Cases[1].Source)
}

func TestLabelWithoutEmbeddings(t *testing.T) {
	src := watch(t)
	src.info.Embedding = ""
	l, err := Label(t.Context(), src, secretNumber("f(1) > 0"))
	require.NoError(t, err)
	assert.Nil(t, l.Cases[0].State)
	assert.Positive(t, l.Cases[0].Target)
	_, err = Embedding(t.Context(), src)
	assert.ErrorIs(t, err, ErrNoEmbeddings)
}

func TestLabelRefusesScoresOfTwoModels(t *testing.T) {
	src := watch(t)
	src.during = func() { src.info.ID = "another" }
	_, err := Label(t.Context(), src, secretNumber("f(1) > 0"))
	assert.ErrorIs(t, err, model.ErrNotReady)
}

func TestLabelsComeFromTheDiskCacheForTheSameWorkOnly(t *testing.T) {
	src, p := watch(t), secretNumber("f(1) > 0")
	cached, err := diskcache.OpenScores(t.Context(), src, t.TempDir())
	require.NoError(t, err)
	first, err := Label(t.Context(), cached, p)
	require.NoError(t, err)
	again, err := Label(t.Context(), cached, p)
	require.NoError(t, err)
	assert.Equal(t, first, again)
	assert.Equal(t, 1, src.calls)

	for name, change := range map[string]func(){
		"case":     func() { p.Pool[0].Text += "0" },
		"solution": func() { p.Solution += "\n" },
	} {
		before := src.calls
		change()
		_, err := Label(t.Context(), cached, p)
		require.NoError(t, err)
		assert.Greater(t, src.calls, before, "another %s", name)
	}
}
