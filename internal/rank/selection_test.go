package rank

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"exemplar/internal/prompt"
	"exemplar/internal/testcase"
)

// words counts a token for each run of visible characters, so these tests need no model.
type words struct{}

func (words) Count(_ context.Context, texts []string) (counts []int, _ error) {
	for _, text := range texts {
		counts = append(counts, len(strings.Fields(text)))
	}
	return counts, nil
}

func pool(signature string, texts ...string) Request {
	req := Request{Spec: prompt.Spec{Description: "Do it.", Signature: signature}}
	for _, text := range texts {
		req.Examples = append(req.Examples, testcase.Example{Text: text})
	}
	return req
}

func covered(t *testing.T, req Request) *Result {
	s, err := read(t.Context(), req)
	require.NoError(t, err)
	result, err := run(t.Context(), req, s, words{}, coverage{})
	require.NoError(t, err)
	return result
}

func TestEachReceiverIsShown(t *testing.T) {
	req := pool("def allows(self, n):", "Bound('<5').allows(2) == True", "Bound('!=2').allows(2) == False", "Bound('1..9').allows(2) == True")
	for _, n := range []int{0, 2, -3, 7, 100} {
		req.Examples = append(req.Examples, testcase.Example{Input: fmt.Sprintf("Bound('>=1').allows(%d)", n), Output: map[bool]string{true: "True", false: "False"}[n >= 1]})
	}
	req.MaxExamples = new(4)
	block := covered(t, req).Block
	for _, operator := range []string{"<5", "!=2", "1..9", ">=1"} {
		assert.Equal(t, 1, strings.Count(block, operator), block)
	}
}

func TestAnOrdinaryCaseIsAlwaysShown(t *testing.T) {
	req := pool("def kv(s):", "kv('a=1') == ('a', '1')", "kv('') raises ValueError", "kv('a') raises ValueError", "with raises(E):\n    x = kv('=1')")
	for i := 1; i < len(req.Examples); i++ {
		req.Examples[i].Covers = []string{fmt.Sprint("branch ", i)}
	}
	for n := 1; n <= 3; n++ {
		req.MaxExamples = &n
		result := covered(t, req)
		assert.Contains(t, result.Selected, 0)
		assert.Empty(t, result.Warnings)
	}
	req.Examples = req.Examples[1:]
	assert.Contains(t, covered(t, req).Warnings[0], "Only errors are shown")
}

func TestCasesThatGiveAValueComeFirst(t *testing.T) {
	req := pool("def slug(s):", "isinstance(slug('é!?'), Slug)", "slug('') is not None", "str(slug('A B')) == 'a-b'", "str(slug('C D')) == 'c-d'")
	req.MaxExamples = new(2)
	assert.ElementsMatch(t, []int{2, 3}, covered(t, req).Selected)
}

func TestSharedSetupIsPaidForOnce(t *testing.T) {
	req := pool("def f(n):", "f(N) == 1", "f(-N) == 2", "f(N+1) == 3")
	for i := range req.Examples {
		req.Examples[i].Setup = []string{"N = 1 + 2 + 3"}
	}
	req.ExampleBudget = new(7 + 3*3)
	result := covered(t, req)
	assert.Len(t, result.Selected, 3)
	assert.Equal(t, []int{16, 10}, []int{result.ExampleTokens, result.Ranking[0].Tokens})

	req.ExampleBudget = new(9)
	assert.Equal(t, []string{"No case fitted: the shortest takes 10 tokens. Raise the budget."}, covered(t, req).Warnings)
}

func TestTheDefaultBudgetHoldsButPinsMayPassIt(t *testing.T) {
	req := pool("def f(n):")
	for i := range 1000 {
		req.Examples = append(req.Examples, testcase.Example{Text: fmt.Sprintf("f(%d) == 0", i)})
	}
	assert.Len(t, covered(t, req).Selected, DefaultExampleBudget/3)
	for i := range req.Examples {
		req.Examples[i].Pinned = true
	}
	assert.Len(t, covered(t, req).Selected, 1000)
}

func TestAnOversizeCaseIsNeverShown(t *testing.T) {
	req := pool("def f(n):", "f(1) == 1", "f(2) == '"+strings.Repeat("a", testcase.MaxBytes)+"'")
	req.MaxExamples = new(2)
	assert.Equal(t, TooLong, covered(t, req).Ranking[1].Status)

	req.Examples[1].Pinned = true
	s, err := read(t.Context(), req)
	require.NoError(t, err)
	_, err = run(t.Context(), req, s, words{}, coverage{})
	assert.ErrorContains(t, err, "examples[1]: is pinned, but is longer than")
}

func TestConflictsAreNamedByTheirPlace(t *testing.T) {
	req := pool("def f(n):", "f(1) == 1", "f(1) == 2", "f(2) == 2")
	req.Examples[1].Origin = testcase.Origin{Path: "t.py", Line: 7}
	assert.Contains(t, covered(t, req).Warnings[0], "examples[0], t.py:7")
}

func TestADeadlineLeavesMuchOfAHugePoolUnread(t *testing.T) {
	req := pool("def f(n):")
	for i := range 400 {
		req.Examples = append(req.Examples, testcase.Example{Text: fmt.Sprintf("f(%d) == [%s]", i, strings.Repeat("1,", 500))})
	}
	req.Deadline, req.Examples[398].Pinned = time.Now(), true
	result := covered(t, req)
	assert.Equal(t, CutByDeadline, result.Degraded)
	assert.Equal(t, 398, result.Selected[0])
	assert.Greater(t, len(result.Selected), 1)
	assert.Equal(t, Unscored, result.Ranking[399].Status)
}
