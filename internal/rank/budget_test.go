package rank_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"exemplar/internal/lang"
	"exemplar/internal/model"
	"exemplar/internal/prompt"
	"exemplar/internal/rank"
	"exemplar/internal/testcase"
)

// instant keeps the real tokenizer and makes up scores, so that a property can
// be tried on many pools.
type instant struct{ model.Source }

func (instant) Logprobs(_ context.Context, seqs []model.Sequence) (out [][]float32, _ error) {
	for _, seq := range seqs {
		var logprobs []float32
		for _, token := range seq.Tokens[seq.From:] {
			logprobs = append(logprobs, -float32(token%7))
		}
		out = append(out, logprobs)
	}
	return out, nil
}

func (instant) Embed(_ context.Context, seqs [][]model.Token) (out [][]float32, _ error) {
	for _, tokens := range seqs {
		out = append(out, []float32{float32(len(tokens) % 5)})
	}
	return out, nil
}

// superadditive is a tokenizer under which a text costs more than its parts.
type superadditive struct{ model.Source }

func (s superadditive) Tokenize(ctx context.Context, texts []string) ([][]model.Token, error) {
	tokens, err := s.Source.Tokenize(ctx, texts)
	for i := range tokens {
		tokens[i] = append(tokens[i], make([]model.Token, len(tokens[i])*len(tokens[i])/200)...)
	}
	return tokens, err
}

func drawRequest(t *rapid.T) rank.Request {
	parts := rapid.SampledFrom([]string{"f(", ")", " == ", "1", "23", "[", "]", ", ", " ", "\n", `"`, `"""`, `\`, "'", "é", "😀", "*/", "word", "<|im_end|>"})
	text := rapid.Map(rapid.SliceOfN(parts, 0, 8), func(parts []string) string { return strings.Join(parts, "") })
	req := rank.Request{
		Spec: prompt.Spec{
			Description: "Do" + text.Draw(t, "description"),
			Language:    rapid.SampledFrom(lang.Names()).Draw(t, "language"),
			Template:    rapid.SampledFrom([]string{prompt.Docstring, prompt.Chat, prompt.Custom}).Draw(t, "template"),
			Layout:      rapid.SampledFrom([]string{prompt.Calls, prompt.Table}).Draw(t, "layout"),
		},
		ExampleBudget: rapid.Ptr(rapid.IntRange(80, 160), true).Draw(t, "examples"),
		Ranker:        rapid.SampledFrom(rank.Rankers()).Draw(t, "ranker"),
		TokenBudget:   new(rapid.IntRange(20, 160).Draw(t, "budget")),
		MaxExamples:   rapid.Ptr(rapid.IntRange(2, 20), true).Draw(t, "count"),
	}
	if req.Template == prompt.Custom {
		req.Before, req.After = text.Draw(t, "before"), text.Draw(t, "after")
	}
	for i := range rapid.IntRange(0, 30).Draw(t, "pool") {
		req.Examples = append(req.Examples, testcase.Example{Text: text.Draw(t, "before") + "x" + text.Draw(t, "after"),
			Pinned: i < 2 && req.ExampleBudget == nil && rapid.Bool().Draw(t, "pinned"),
			Setup:  rapid.SliceOfN(rapid.SampledFrom([]string{"a = 1", "a = 2", "b = [a, a]"}), 0, 2).Draw(t, "setup"),
		})
		if last := &req.Examples[i]; rapid.Bool().Draw(t, "plain") {
			last.Text, last.Setup = fmt.Sprintf("f(%d) == %d", i, i%3), nil
		}
	}
	return req
}

func TestBudgetHoldsOnTheFinalPrompt(t *testing.T) {
	for name, src := range map[string]model.Source{"real": instant{realModel(t)}, "superadditive": superadditive{instant{realModel(t)}}} {
		t.Run(name, rapid.MakeCheck(func(t *rapid.T) {
			req, e := drawRequest(t), engineOn(src)
			result, err := e.Rank(t.Context(), req)
			if err != nil {
				var needed int
				require.ErrorAs(t, err, new(*rank.ImpossibleError))
				_, scanErr := fmt.Sscan(err.Error()[strings.IndexAny(err.Error(), "0123456789"):], &needed)
				require.NoError(t, scanErr)
				require.Greater(t, needed, *req.TokenBudget)
				req.TokenBudget = &needed
				result, err = e.Rank(t.Context(), req)
				require.NoError(t, err, "the budget that the error asked for is enough")
			}

			tokens, err := src.Tokenize(t.Context(), []string{result.Prompt, result.Block})
			require.NoError(t, err)
			require.Len(t, tokens[0], result.PromptTokens)
			require.Len(t, tokens[1], result.ExampleTokens)
			require.LessOrEqual(t, result.PromptTokens, *req.TokenBudget)
			if req.ExampleBudget != nil {
				require.LessOrEqual(t, result.ExampleTokens, *req.ExampleBudget)
			}
			if req.MaxExamples != nil {
				require.LessOrEqual(t, len(result.Selected), *req.MaxExamples)
			}
			require.Len(t, result.Ranking, len(req.Examples))
			for i, status := range statuses(result) {
				require.NotEmpty(t, status)
				require.Equal(t, status == rank.Selected, slices.Contains(result.Selected, i))
			}
			for i, entry := range result.Ranking {
				if i > 0 && entry.Score != nil {
					require.GreaterOrEqual(t, *result.Ranking[i-1].Score, *entry.Score)
				}
			}
			again, err := e.Rank(t.Context(), req)
			require.NoError(t, err)
			require.Equal(t, result.Ranking, again.Ranking)
		}))
	}
}

func TestBudgetIsUsedToTheLastToken(t *testing.T) {
	e := engineOn(realModel(t))
	texts := []string{"f([10, 20]) == 30", "1 == f([1])", "f(['a']) == 'a'", "f([]) == 0"}
	for n := 1; n <= len(texts); n++ {
		req := request(rank.Given, texts[:n]...)
		req.TokenBudget = new(mustRank(t, e, req).PromptTokens)
		require.Len(t, mustRank(t, e, req).Selected, n)
		*req.TokenBudget--
		require.Len(t, mustRank(t, e, req).Selected, n-1)
	}
}

func TestSetupThatIsPrintedAgainStillLeavesCases(t *testing.T) {
	for _, ranker := range []string{rank.Coverage, rank.Given} {
		req := request(ranker)
		for i := range 20 {
			setup := []string{fmt.Sprint("n = ", i), "table = [" + strings.Repeat("n, ", 40) + "]"}
			req.Examples = append(req.Examples, testcase.Example{Text: fmt.Sprint("f(table) == ", i), Setup: setup})
		}
		req.ExampleBudget = new(500)
		result := mustRank(t, engineOn(realModel(t)), req)
		require.LessOrEqual(t, result.ExampleTokens, 500)
		require.Greater(t, result.ExampleTokens, 350, ranker)
	}
}
