package report

import (
	"fmt"
	"slices"

	"exemplar/internal/eval"
	"exemplar/internal/rank"
)

// summary has a table for the headline limit, or for every limit of a set that
// is measured by its drafts or its pass rate alone.
func (s set) summary() section {
	out := section{Title: "Summary"}
	var measures []eval.Measure
	for _, m := range []eval.Measure{eval.Drafts, eval.NearMiss, eval.Target, eval.Pass} {
		if s.measured(m) {
			measures = append(measures, m)
			out.Findings = append(out.Findings, s.compare(m, rank.Random))
		}
	}
	if len(measures) == 0 {
		out.Findings = []string{"No ranker was measured on first attempts."}
		return out
	}
	for _, limit := range s.opts.Limits {
		isHeadline := slices.ContainsFunc(measures, func(m eval.Measure) bool { return s.opts.Headline(m) == limit })
		if isHeadline || limit.Tokens > 0 && !s.measured(eval.Target) {
			out.Tables = append(out.Tables, s.table(limit, measures))
		}
	}
	out.Note = "Means over " + problems(len(s.Problems)) + ". In parentheses is the paired difference from random, with its 95% margin. " + s.Network
	return out
}

func (s set) table(limit eval.Limit, measures []eval.Measure) [][]string {
	cells := s.cells(limit)
	measures = slices.DeleteFunc(slices.Clone(measures), func(m eval.Measure) bool { return cells[0].Scores[m].N == 0 })
	headings := []string{"At " + limit.String(), "Examples", "Tokens"}
	for _, m := range measures {
		headings = append(headings, styleOf(m).heading)
		if m.RulesOut() {
			headings = append(headings, "Left standing, ×\u00a0random")
		}
	}
	table := [][]string{headings}
	for _, c := range cells {
		row := []string{label(c.Arm), number(c.Examples, 1), number(c.Tokens, 0)}
		for _, m := range measures {
			row = append(row, versus(c.Scores[m], rank.Random, styleOf(m).digits))
			if m.RulesOut() {
				row = append(row, multiple(c, m, rank.Random))
			}
		}
		table = append(table, row)
	}
	return table
}

// versus writes a mean, and its difference from the baseline with the 95% margin.
func versus(score eval.Score, baseline string, digits int) string {
	difference := score.Versus[baseline]
	if difference.N < 2 {
		return number(score.Mean, digits)
	}
	return fmt.Sprintf("%s (%s ± %s)", number(score.Mean, digits), signed(difference.Mean, digits), number(difference.High-difference.Mean, digits))
}

// multiple writes a score's Ratio to the baseline.
func multiple(c eval.Cell, m eval.Measure, baseline string) string {
	switch {
	case c.Scores[m].Ratio == nil:
		return "–"
	case c.Arm == baseline:
		return "1"
	}
	return value(*c.Scores[m].Ratio, 2)
}

// ruledOut is the section for drafts or for near misses.
func (s set) ruledOut(m eval.Measure) section {
	out := s.measure(styleOf(m).name, m)
	if !s.measured(m) {
		return out
	}
	var drafts, nearMisses int
	for _, p := range s.Problems {
		drafts, nearMisses = drafts+p.Drafts, nearMisses+p.NearMisses
	}
	out.Note = map[eval.Measure]string{
		eval.Drafts:   fmt.Sprintf("A draft is a program that fails some of its function's suite; there were %d. ", drafts),
		eval.NearMiss: fmt.Sprintf("A near miss is a one-edit mutant of the reference that fails some of the pool, and at most half; there were %d. ", nearMisses),
	}[m] + "It is ruled out when a shown case contradicts it. Problems without one are left out, and random is a mean over seeds. The paper has no such measure."
	for _, c := range s.cells(s.opts.Headline(m)) {
		if c.Arm == rank.Default && c.Scores[m].Ratio != nil {
			out.Findings = append(out.Findings, fmt.Sprintf("The default, %s, leaves %s times as many standing as random does.", c.Arm, multiple(c, m, rank.Random)))
		}
	}
	return out
}

func (s set) retries() section {
	out := section{Title: "Drafts repaired by one retry"}
	if len(s.RetryCells) == 0 || s.RetryCells[0].Scores[eval.Retry].N == 0 {
		out.Findings = notMeasured("it takes a chat generator, the measure retry, and drafts with more failures than fit --retry-budget")
		return out
	}
	limit := s.opts.Headline(eval.Retry)
	table := [][]string{{"Retry, at " + limit.String(), "Examples", "Tokens", "Repaired, %", "× first-failures", "Against covered-failures"}}
	for _, c := range s.RetryCells {
		score := c.Scores[eval.Retry]
		table = append(table, []string{
			c.Arm, number(c.Examples, 1), number(c.Tokens, 0), versus(score, eval.FirstFailures, 1),
			multiple(c, eval.Retry, eval.FirstFailures), change(score.Versus[eval.CoveredFailures], 1),
		})
	}
	out.Tables = [][][]string{table}
	out.Note = fmt.Sprintf("Means over the %d drafts whose failures do not all fit. A repair passes the whole suite. "+
		"In parentheses is the paired difference from first-failures, with its 95%% margin.", s.RetryCells[0].Scores[eval.Retry].N)
	return out
}
