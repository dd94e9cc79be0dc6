package report_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"exemplar/internal/eval"
	"exemplar/internal/eval/report"
	"exemplar/internal/rank"
	"exemplar/internal/train"
)

func interval(mean float64, n int) eval.Interval {
	return eval.Interval{Estimate: train.Estimate{Mean: mean, N: n}, Low: mean - 1, High: mean + 1}
}

func reportOf(set eval.Set) *eval.Report {
	return &eval.Report{Options: eval.Options{Measures: []eval.Measure{eval.NearMiss, eval.Target}, Limits: []eval.Limit{{Tokens: 128}}}, Sets: []eval.Set{set}}
}

func TestWordsFollowTheNumbers(t *testing.T) {
	for _, c := range []struct {
		measure eval.Measure
		versus  eval.Interval
		want    string
	}{
		{eval.NearMiss, interval(2, 30), "Better than random: free"},
		{eval.Pass, interval(-2, 30), "Worse than random: free"},
		{eval.Target, interval(-2, 30), "Better than random: free"},
		{eval.Target, interval(2, 30), "Worse than random: free"},
		{eval.NearMiss, interval(0.9, 30), "Nothing differs from random beyond noise"},
		{eval.NearMiss, interval(2, 3), "too few to compare"},
	} {
		score := eval.Score{Interval: interval(50, c.versus.N), Versus: map[string]eval.Interval{rank.Random: c.versus}}
		r := reportOf(eval.Set{Cells: []eval.Cell{{Arm: rank.Free, Limit: eval.Limit{Tokens: 128}, Scores: map[eval.Measure]eval.Score{c.measure: score}}}})
		var text, page strings.Builder
		require.NoError(t, report.Text(&text, r))
		require.NoError(t, report.HTML(&page, r))
		assert.Contains(t, text.String(), c.want)
		assert.Contains(t, page.String(), c.want)
	}
}

func TestPageHasEverySectionAndKeepsTextAsText(t *testing.T) {
	const markup = "<script>alert(1)</script>"
	var page strings.Builder
	require.NoError(t, report.HTML(&page, reportOf(eval.Set{Name: markup, Study: &eval.Study{
		Problems: 30, Source: interval(-2, 30), Points: []eval.Point{{}},
		Extremes: []eval.Extremes{{ID: markup, Cases: []eval.Point{{Text: markup}}}},
	}})))
	for _, title := range []string{"Table 1", "Table 2", "Table 3", "Figure 2", "Figure 3", "Figure 4", "Figure 5", "Figure 6", "Figure 7"} {
		assert.Contains(t, page.String(), "<h3>"+title)
	}
	assert.Contains(t, page.String(), "the opposite of what free assumes")
	assert.Contains(t, page.String(), "Not measured: it takes --generator-url")
	assert.NotContains(t, page.String(), "<script")
	assert.NotContains(t, page.String(), "ZgotmplZ")
}
