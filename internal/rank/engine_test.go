package rank_test

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"exemplar/internal/model"
	"exemplar/internal/model/embedded"
	"exemplar/internal/model/modeltest"
	"exemplar/internal/prompt"
	"exemplar/internal/rank"
	"exemplar/internal/testcase"
)

var openModel = sync.OnceValues(func() (*embedded.Scorer, error) { return embedded.Open(context.Background(), "", nil) })

func realModel(t *testing.T) model.Source {
	src, err := openModel()
	require.NoError(t, err)
	return src
}

// firstFeature is a network that predicts a state's first element.
type firstFeature struct{}

func (n firstFeature) Active(context.Context, string, string) (rank.Network, error) { return n, nil }

func (firstFeature) Predict(states [][]float32) (out []float64) {
	for _, state := range states {
		out = append(out, float64(state[0]))
	}
	return out
}

func engineOn(src model.Source) *rank.Engine {
	return rank.New(model.NewCache(src, 1<<24, nil), firstFeature{})
}

func request(ranker string, texts ...string) rank.Request {
	req := rank.Request{Spec: prompt.Spec{Description: "Sum the list.", Signature: "def f(xs):"}, Ranker: ranker}
	for _, text := range texts {
		req.Examples = append(req.Examples, testcase.Example{Text: text})
	}
	return req
}

// six is a request for six examples.
func six(ranker string, texts ...string) rank.Request {
	req := request(ranker, texts...)
	req.MaxExamples = new(6)
	return req
}

func numbered(n int) (texts []string) {
	for i := range n {
		texts = append(texts, fmt.Sprintf("f([%d]) == %[1]d", i))
	}
	return texts
}

func mustRank(t *testing.T, e *rank.Engine, req rank.Request) *rank.Result {
	result, err := e.Rank(t.Context(), req)
	require.NoError(t, err)
	return result
}

// statuses are in the request's order.
func statuses(r *rank.Result) []rank.Status {
	out := make([]rank.Status, len(r.Ranking))
	for _, e := range r.Ranking {
		out[e.Index] = e.Status
	}
	return out
}

func TestFreeScoresAreTheReferencePerplexities(t *testing.T) {
	pool, e := modeltest.Reference(t)[0], engineOn(realModel(t))
	req := rank.Request{Spec: prompt.Spec{Description: pool.Request.Description, Signature: pool.Request.Signature}, Ranker: rank.Free}
	for _, example := range pool.Request.Examples {
		req.Examples = append(req.Examples, testcase.Example{Input: example.Input, Output: example.Output})
	}
	all := req.Examples
	req.Examples = all[1:]
	mustRank(t, e, req)

	req.Examples, req.MaxExamples = all, new(6)
	result := mustRank(t, e, req)
	require.Len(t, result.Selected, 6)
	for i, entry := range result.Ranking {
		assert.InDelta(t, math.Log(pool.Expected[entry.Index].Perplexity), math.Log(*entry.Score), modeltest.Tolerance)
		if i < len(result.Selected) {
			assert.Equal(t, entry.Index, result.Selected[i])
		}
	}
	assert.Equal(t, len(pool.Expected[0].Tokens), result.ScoredTokens, "one new case costs one case")
	assert.Equal(t, len(all)-1, result.CachedExamples)
}

func TestMLPPutsTheLowestPredictionFirst(t *testing.T) {
	src, req := realModel(t), request(rank.MLP, numbered(3)...)
	result := mustRank(t, engineOn(src), req)
	req.Ranker, req.Examples = rank.Given, req.Examples[result.Selected[0]:][:1]
	tokens, err := src.Tokenize(t.Context(), []string{mustRank(t, engineOn(src), req).Prompt + "\n"})
	require.NoError(t, err)
	states, err := src.Embed(t.Context(), tokens)
	require.NoError(t, err)
	assert.InDelta(t, -states[0][0], *result.Ranking[0].Score, 1e-6)
	assert.Greater(t, *result.Ranking[0].Score, *result.Ranking[2].Score)

	_, err = rank.New(model.NewCache(src, 1, nil), nil).Rank(t.Context(), request(rank.MLP, "f([]) == 0"))
	assert.ErrorAs(t, err, new(*rank.ImpossibleError))
}

func TestBaselines(t *testing.T) {
	e := engineOn(realModel(t))
	texts := []string{"f([1, 2, 3]) == 6", "f([1]) == 1", "f([2]) == 2", "f([]) == 0"}
	assert.Equal(t, []int{0, 1, 2, 3}, mustRank(t, e, request(rank.Given, texts...)).Selected)
	assert.Equal(t, []int{3, 1, 2, 0}, mustRank(t, e, request(rank.Shortest, texts...)).Selected)

	req := request(rank.Random, numbered(50)...)
	first := mustRank(t, e, req).Selected
	assert.Equal(t, first, mustRank(t, e, req).Selected)
	req.Seed = 1
	assert.NotEqual(t, first, mustRank(t, e, req).Selected)
}

func TestPinsDuplicatesAndConflicts(t *testing.T) {
	e := engineOn(realModel(t))
	req := request(rank.Given, "f([1]) == 1", "f([2]) == 2", "f([2]) == 3", "assert f([1])==1", "f([3]) == 3", "f([3]) == 4", "f([4]) == 4")
	req.Examples[3].Pinned, req.Examples[5].Pinned = true, true
	result := mustRank(t, e, req)
	assert.Equal(t, []int{3, 5, 6}, result.Selected)
	assert.Equal(t, []rank.Status{rank.Duplicate, rank.Conflict, rank.Conflict, rank.Selected, rank.Conflict, rank.Selected, rank.Selected}, statuses(result))

	req.MaxExamples = new(0)
	assert.Empty(t, mustRank(t, e, req).Selected)
	req.MaxExamples = new(1)
	_, err := e.Rank(t.Context(), req)
	assert.EqualError(t, err, "max_examples: is 1, but 2 examples are pinned; raise it or pin fewer")
}

func TestSetRankersSpreadTheirPicks(t *testing.T) {
	e := engineOn(realModel(t))
	for _, ranker := range []string{rank.Coverage, rank.Hybrid} {
		req := request(ranker, "f([2, 4]) == 6", "f([2, 6]) == 8", "f([4, 6]) == 10", "f([4, 8]) == 12", "f([6, 8]) == 14", "f([]) == 0", "f([-3, 1]) == -2")
		req.MaxExamples = new(3)
		result := mustRank(t, e, req)
		assert.Subset(t, result.Selected, []int{5, 6}, ranker)
		for _, entry := range result.Ranking {
			assert.True(t, entry.Status == rank.Selected || entry.Adds == nil, ranker)
			assert.True(t, entry.Index != 5 || slices.Contains(entry.Adds, "xs is empty"), ranker)
		}
		assert.Equal(t, ranker == rank.Hybrid, result.ScoredTokens > 0)

		req.Examples[1].Covers, req.Examples[2].Covers, req.Examples[3].Covers = []string{"a"}, []string{"a", "b", "b"}, []string{"c"}
		result = mustRank(t, e, req)
		assert.Equal(t, []int{2, 3}, result.Selected[:2], "the caller's labels come first")
		assert.NotContains(t, result.Selected, 1)
		assert.Equal(t, []string{"a", "b"}, result.Ranking[0].Adds[:2])
	}
}

func TestHybridPaysForAShortlistOnly(t *testing.T) {
	e := engineOn(realModel(t))
	small, large := mustRank(t, e, six(rank.Hybrid, numbered(20)...)), mustRank(t, e, six(rank.Hybrid, numbered(2000)...))
	assert.Zero(t, mustRank(t, e, request(rank.Hybrid, numbered(100)...)).ScoredTokens, "a pool that fits whole needs no model")
	assert.Less(t, large.ScoredTokens, 2*small.ScoredTokens)
}

func TestExplainSpellsEachSelectedCase(t *testing.T) {
	e := engineOn(realModel(t))
	for _, ranker := range []string{rank.Coverage, rank.Free} {
		req := request(ranker, "f(['é漢😀']) == 1", "f([]) == 0")
		req.Explain = true
		for _, entry := range mustRank(t, e, req).Ranking {
			var spelled strings.Builder
			for _, piece := range entry.Surprise {
				spelled.WriteString(piece.Text)
				assert.Positive(t, piece.Nats)
			}
			assert.Equal(t, entry.Text, spelled.String())
		}
	}
}

// recording keeps what the model was last asked to score.
type recording struct {
	model.Source
	asked *[]model.Sequence
}

func (r recording) Logprobs(ctx context.Context, seqs []model.Sequence) ([][]float32, error) {
	*r.asked = seqs
	return r.Source.Logprobs(ctx, seqs)
}

func TestHybridAsksAboutResultsInOnePrompt(t *testing.T) {
	var asked []model.Sequence
	e, req := engineOn(recording{realModel(t), &asked}), request(rank.Hybrid, `f(['\n']) == 'é😀'`, "f([]) == 10", "f([3]) > 0")
	req.MaxExamples = new(2)
	mustRank(t, e, req)
	require.Len(t, asked, 1)
	spelled, err := realModel(t).Spell(t.Context(), asked[0].Tokens)
	require.NoError(t, err)
	var read string
	for i, piece := range spelled {
		if !asked[0].Skips(i) {
			read += piece
		}
	}
	assert.ElementsMatch(t, []string{" == 'é😀'", " == 10", " f([3]) > 0", ""}, strings.Split(read, "\n   "))
	assert.Equal(t, 3, mustRank(t, e, req).CachedExamples)
}

func TestHybridLeansToTheSurprisingResult(t *testing.T) {
	// The two have the same traits and length, and only the first is a sum.
	e, req := engineOn(realModel(t)), request(rank.Coverage, "f([20, 30]) == 50", "f([22, 30]) == 86", "f([]) == 0")
	req.Examples[2].Pinned, req.MaxExamples = true, new(2)
	lead := func() float64 {
		scores := map[int]float64{}
		for _, entry := range mustRank(t, e, req).Ranking {
			scores[entry.Index] = *entry.Score
		}
		return scores[1] / scores[0]
	}
	without := lead()
	req.Ranker = rank.Hybrid
	assert.Greater(t, lead(), without)
}

func TestALongDescriptionIsScoredAsIfTokenizedWhole(t *testing.T) {
	var asked []model.Sequence
	req := request(rank.Free, "f([1]) == 1", "  'é' == f([])")
	req.Description = strings.Repeat("Sum the  list, 12345 times.\n\n", 40)
	mustRank(t, engineOn(recording{instant{realModel(t)}, &asked}), req)
	b, err := prompt.New(req.Spec)
	require.NoError(t, err)
	for i, e := range req.Examples {
		c, err := b.Case(e)
		require.NoError(t, err)
		want, err := realModel(t).Tokenize(t.Context(), []string{b.Render(c)})
		require.NoError(t, err)
		assert.Equal(t, want[0], asked[i].Tokens)
	}
}

func TestBudgetsCountInTheNamedTokenizer(t *testing.T) {
	e, req := engineOn(faulty{instant: instant{realModel(t)}, checkErr: model.ErrNotReady, tokensErr: model.ErrNotReady}), request("", "f([123456]) == 123456")
	req.BudgetTokenizer = "o200k_base"
	result := mustRank(t, e, req)
	assert.Empty(t, result.Degraded)
	assert.Less(t, result.ExampleTokens, 12, "it joins digits, which the scorer's does not")

	req.BudgetTokenizer = "someone/else"
	_, err := e.Rank(t.Context(), req)
	assert.ErrorContains(t, err, "budget_tokenizer: unknown")
}

func TestExplainIsCountedAndItsLossIsSaid(t *testing.T) {
	req := request(rank.Coverage, numbered(2)...)
	req.Explain = true
	assert.Positive(t, mustRank(t, engineOn(realModel(t)), req).ScoredTokens)
	req.Deadline = time.Now()
	assert.Equal(t, rank.CutByDeadline, mustRank(t, engineOn(faulty{instant: instant{realModel(t)}, perToken: time.Hour}), req).Degraded)
}

func BenchmarkCoverage(b *testing.B) {
	src, err := openModel()
	require.NoError(b, err)
	for name, form := range map[string]string{"numbers": "f([%d, 7, -%d, 12], 3) == [%[1]d, 19]", "text": "f('Order #%d, item-%d') == 'order-%[1]d-item'"} {
		req := request(rank.Coverage)
		for i := range 1000 {
			req.Examples = append(req.Examples, testcase.Example{Text: fmt.Sprintf(form, i, i%37)})
		}
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for e := engineOn(src); b.Loop(); {
				_, err := e.Rank(b.Context(), req)
				require.NoError(b, err)
			}
		})
	}
}
