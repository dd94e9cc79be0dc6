package rank_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"exemplar/internal/prompt"
	"exemplar/internal/rank"
	"exemplar/internal/testcase"
)

// retryRequest has one fault twenty times, two others once, and a case that passed.
func retryRequest(ranker string) rank.Request {
	req := request(ranker)
	for i := 120; i > 100; i-- {
		req.Examples = append(req.Examples, testcase.Example{Text: fmt.Sprintf("f([%d]) == %[1]d", i), Failed: true, Gave: fmt.Sprint(i + 1)})
	}
	req.Examples = append(req.Examples,
		testcase.Example{Text: "f([1]) == 1", Failed: true, Gave: "2"},
		testcase.Example{Text: "f([0, 0]) == 0"},
		testcase.Example{Text: "f([]) == 0", Failed: true, Gave: "raised IndexError"},
		testcase.Example{Text: "f(None) raises TypeError", Failed: true, Gave: "0"})
	return req
}

func TestRetryShowsEachKindFirst(t *testing.T) {
	for layout, want := range map[string]string{
		prompt.Calls: `f([1]) == 1  # attempt gave 2; 20 more fail alike
f(None) raises TypeError  # attempt gave 0
f([]) == 0  # attempt raised IndexError
`,
		prompt.Table: `f: arguments -> result
[1] -> 1  # attempt gave 2; 20 more fail alike
None -> raises TypeError  # attempt gave 0
[] -> 0  # attempt raised IndexError
`,
	} {
		req := retryRequest("")
		req.MaxExamples, req.Layout = new(3), layout
		result := mustRank(t, engineOn(realModel(t)), req)
		assert.Equal(t, want, result.Block)
		assert.Contains(t, result.Prompt, "Repair each fault")
		assert.Equal(t, 20, result.Ranking[0].Index)
		assert.Zero(t, result.ScoredTokens)
	}
	result := mustRank(t, engineOn(realModel(t)), retryRequest(rank.Coverage))
	assert.Equal(t, 21, result.Selected[len(result.Selected)-1], "the other cases fill the budget")
}

func TestATightRetrySpendsItsTokensOnMoreFailures(t *testing.T) {
	req := retryRequest("")
	req.ExampleBudget = new(100)
	result := mustRank(t, engineOn(realModel(t)), req)
	assert.True(t, strings.HasPrefix(result.Block, `f([1]) == 1  # gave 2; 20 more alike
f(None) raises TypeError  # gave 0
f([]) == 0  # raised IndexError
`), result.Block)
	assert.Equal(t, 3, strings.Count(result.Block, "#"), "one remark for each kind")
	assert.Greater(t, len(result.Selected), 6)
	assert.NotContains(t, result.Selected[:len(result.Selected)-1], 21, "failures come first")
}

func TestWithinAKindInputsAreVaried(t *testing.T) {
	req := request("")
	for _, input := range []string{"'1 < 2'", "'11 < 2'", "'12 < 2'", "'13 in [2]'", "'14 < 2'"} {
		req.Examples = append(req.Examples, testcase.Example{Text: "f(" + input + ") == False", Failed: true, Gave: "True"})
	}
	req.MaxExamples = new(2)
	assert.Equal(t, []int{0, 3}, mustRank(t, engineOn(realModel(t)), req).Selected)
}

func TestRowsThatMayHaveFailedComeAfterThoseThatDid(t *testing.T) {
	req := request("", "f(None) raises TypeError", "f([-1.5]) == 0", "f([12]) == 12", "f([13]) == 13", "f([14]) == 14")
	req.Examples[2].Failed, req.Examples[3].Suspect, req.Examples[4].Suspect = true, true, true
	req.MaxExamples = new(3)
	selected := mustRank(t, engineOn(realModel(t)), req).Selected
	assert.Equal(t, 2, selected[0])
	assert.ElementsMatch(t, []int{3, 4}, selected[1:])
}

func TestOtherRankersKeepTheirOrderInARetry(t *testing.T) {
	req := retryRequest(rank.Given)
	req.MaxExamples, req.Template = new(1), prompt.Chat
	result := mustRank(t, engineOn(realModel(t)), req)
	assert.Equal(t, "f: arguments -> result\n[120] -> 120  # attempt gave 121\n", result.Block)
	assert.Contains(t, result.Prompt, "Repair the rule behind each failure")
}

func TestFailureTooLongToShowIsNamed(t *testing.T) {
	req := request("", "f([1]) == 1")
	long := "def test_long():\n" + strings.Repeat("    assert f([1, 2, 3])\n", 50)
	req.Examples = append(req.Examples, testcase.Example{Text: long, Whole: true, Title: "test_long", Failed: true, Gave: "raised KeyError"})
	req.ExampleBudget = new(60)
	assert.Equal(t, "# test_long: attempt raised KeyError\nf([1]) == 1\n", mustRank(t, engineOn(realModel(t)), req).Block)
}

func TestFailureTooLongToShowSaysWhatWasExpected(t *testing.T) {
	same := strings.Repeat("1, ", 100)
	req := request("")
	req.Examples = []testcase.Example{
		{Text: "f([2]) == [" + same + "7, " + same + "0]", ID: "long", Failed: true, Gave: "[" + same + "8, " + same + "0]"},
		{Text: "f([" + same + "3]) raises ValueError", ID: "bad", Failed: true, Gave: "3"},
	}
	req.ExampleBudget = new(128)
	assert.Equal(t, "# long: expected …1, 1, 7, 1, 1…; gave …1, 1, 8, 1, 1…\n# bad: expected the error ValueError; gave 3\n",
		mustRank(t, engineOn(realModel(t)), req).Block)
}

func TestRowTooLongToShowComesWithItsValuesBeforeOtherNotes(t *testing.T) {
	req := request("")
	req.Examples = []testcase.Example{{
		Text: "test_f(x=1)", Whole: true, Setup: []string{"def test_f(x):\n" + strings.Repeat("    assert f([x, 2, 3])\n", 50)},
		Origin: testcase.Origin{Test: "test_f", Row: 1}, Failed: true, Gave: "raised KeyError",
	}}
	req.ExampleBudget, req.Notes = new(100), []string{"test_other raised OSError"}
	assert.Equal(t, "# test_f [x=1]: attempt raised KeyError\n# test_other raised OSError\n", mustRank(t, engineOn(realModel(t)), req).Block)
}

func TestNotesLeaveRoomForAFailedCase(t *testing.T) {
	req := request("", "f(["+strings.Repeat("1, ", 30)+"2]) == 32")
	req.Examples[0].Failed, req.Notes = true, []string{"test_other: " + strings.Repeat("word ", 40)}
	req.ExampleBudget = new(125)
	result := mustRank(t, engineOn(realModel(t)), req)
	assert.Equal(t, []int{0}, result.Selected)
	assert.Contains(t, result.Block, "# test_other: ")
}

func TestRetryKeepsItsBudgetAndItsTextStaysText(t *testing.T) {
	engine := engineOn(realModel(t))
	hostile := rapid.StringOfN(rapid.RuneFrom([]rune("a \"\\\n\r#é\u2028")), 0, 300, -1)
	rapid.Check(t, func(t *rapid.T) {
		req := request("", "f([1]) == 1", "f([2]) == 2")
		req.Examples[0].Failed, req.Examples[0].Gave = true, `"""`+hostile.Draw(t, "gave")
		req.Notes = []string{"did not build:\n" + strings.Repeat(`""" more`+"\n", rapid.IntRange(0, 40).Draw(t, "lines"))}
		req.ExampleBudget, req.TokenBudget = new(rapid.IntRange(0, 200).Draw(t, "block")), new(rapid.IntRange(20, 300).Draw(t, "prompt"))
		result, err := engine.Rank(t.Context(), req)
		require.NoError(t, err)
		assert.LessOrEqual(t, result.ExampleTokens, *req.ExampleBudget)
		assert.LessOrEqual(t, result.PromptTokens, *req.TokenBudget)
		assert.Equal(t, 2, strings.Count(result.Prompt, `"""`)-strings.Count(result.Prompt, `\"""`))
		for line := range strings.Lines(result.Block) {
			assert.Regexp(t, `^(?:#|f\(\[)[^\r\x{2028}]*$`, line)
		}
		if min(*req.ExampleBudget, *req.TokenBudget-50) > 100 {
			assert.Contains(t, result.Block, "# did not build:")
		}
	})
}
