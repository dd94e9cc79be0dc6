package report

import (
	"fmt"
	"html/template"
	"slices"

	"exemplar/internal/eval"
	"exemplar/internal/rank"
)

// measure lays out one measure against the count and the budget.
func (s set) measure(title string, m eval.Measure) section {
	out, st := section{Title: title}, styleOf(m)
	if !s.measured(m) {
		out.Findings = notMeasured(st.missing)
		return out
	}
	limit := s.opts.Headline(m)
	out.Findings = []string{s.compare(m, eval.None, rank.Random)}
	if m.RulesOut() {
		out.Findings = []string{s.compare(m, rank.Random)}
	}

	baselines := slices.DeleteFunc([]string{eval.None, rank.Random, rank.Free, rank.Coverage}, func(arm string) bool {
		return arm == eval.None && m.RulesOut() || !slices.ContainsFunc(s.Cells, func(c eval.Cell) bool { return c.Arm == arm })
	})
	table := [][]string{{"At " + limit.String(), st.name}}
	for _, baseline := range baselines {
		table[0] = append(table[0], "Against "+label(baseline))
	}
	for _, c := range s.cells(limit) {
		score := c.Scores[m].Interval
		if m != eval.Target {
			score.Low, score.High = max(score.Low, 0), min(score.High, 100)
		}
		row := []string{label(c.Arm), value(score, st.digits)}
		for _, baseline := range baselines {
			row = append(row, change(c.Scores[m].Versus[baseline], st.digits))
		}
		table = append(table, row)
		if c.Arm != eval.None || !m.RulesOut() {
			out.Legend = append(out.Legend, keyOf(c.Arm))
		}
	}
	out.Tables = [][][]string{table}

	for _, byTokens := range []bool{false, true} {
		lines := s.lines(byTokens, func(c eval.Cell) (eval.Interval, bool) {
			score, has := c.Scores[m]
			if m == eval.Target {
				return score.Versus[eval.None], has
			}
			return score.Interval, has && (c.Arm != eval.None || !m.RulesOut())
		})
		if len(lines) > 0 {
			out.Plots = append(out.Plots, lineChart(map[bool]string{false: "examples", true: "budget of example tokens"}[byTokens], st.axis, lines, false))
		}
	}
	return out
}

// lines returns a line for each arm, over the budgets or over the counts.
func (s set) lines(byTokens bool, y func(eval.Cell) (eval.Interval, bool)) []line {
	var lines []line
	for _, c := range s.Cells {
		v, has := y(c)
		if !has || byTokens != (c.Limit.Tokens > 0) {
			continue
		}
		i := slices.IndexFunc(lines, func(l line) bool { return l.arm == c.Arm })
		if i < 0 {
			i, lines = len(lines), append(lines, line{arm: c.Arm})
		}
		lines[i].x, lines[i].y = append(lines[i].x, c.Limit.Count+c.Limit.Tokens), append(lines[i].y, v)
	}
	return lines
}

func (s set) figure2() section {
	out := section{
		Title: "Figure 2. More random examples",
		Paper: "Gains level off near 6 examples, and 10 examples double the generation time.",
	}
	gains := s.lines(false, func(c eval.Cell) (eval.Interval, bool) {
		score, has := c.Scores[eval.Target]
		return score.Versus[eval.None], has && c.Arm == rank.Random
	})
	if len(gains) == 0 {
		out.Findings = notMeasured("it takes the measure target, by count")
		return out
	}
	lengths := s.lines(false, func(c eval.Cell) (length eval.Interval, has bool) {
		length.Mean = c.PromptTokens / (c.PromptTokens - c.Tokens)
		return length, c.Arm == rank.Random
	})
	gain, length := gains[0], lengths[0]
	last := len(gain.x) - 1
	most := gain.y[last]
	out.Findings = []string{fmt.Sprintf("With %s the solution is %s: its log perplexity changes by %s.", eval.Limit{Count: gain.x[last]},
		bySign(most, "less likely than with none", "more likely than with none", "not clearly more or less likely than with none"), change(most, 3))}
	if most.N >= fewProblems && most.Sign() < 0 {
		enough := slices.IndexFunc(gain.y, func(i eval.Interval) bool { return i.Mean <= 0.9*most.Mean })
		out.Findings = append(out.Findings, fmt.Sprintf("Nine tenths of that gain is reached with %s.", eval.Limit{Count: gain.x[enough]}))
	}
	out.Findings = append(out.Findings, fmt.Sprintf("With %s the prompt is %.1f times as long.",
		eval.Limit{Count: length.x[len(length.x)-1]}, length.y[len(length.y)-1].Mean))
	out.Plots = []template.HTML{
		lineChart("random examples", "change in target log perplexity", gains, true),
		lineChart("random examples", "prompt tokens, × no examples", lengths, false),
	}
	out.Note = "Cost is given in tokens, since generation time depends on the server and its load."
	return out
}

func (s set) figure5() section {
	out := s.measure("Figure 5. Target perplexity by ranker", eval.Target)
	out.Paper = "free beats both the human examples and random ones, and free and mlp both beat no examples."
	out.Note = "The log perplexity of the reference solution after the prompt, in nats a token. Lower is better."
	return out
}

func (s set) figure6() section {
	out := s.measure("Figure 6. Pass@1 by ranker", eval.Pass)
	out.Paper = "free gains 5.70 ± 2.17 points and mlp 5.05 ± 1.70."
	out.Note = "One program for each prompt. It is judged on the whole of a real suite, and otherwise only on cases that no prompt could show."
	if curve := Curve(s.Set); len(curve) > 0 {
		out.Plots = append(out.Plots, svg(curvePlot(curve, plotWidth), "pass rate against example tokens", 240))
	}
	return out
}

func (s set) table2() section {
	out := section{
		Title: "Table 2. Target perplexity of passing and failing prompts",
		Paper: "Target perplexity tracks pass@1: it lists 0.64 ± 0.15 for passing prompts and 0.21 ± 0.19 for failing ones.",
	}
	o := s.Outcomes
	if o == nil {
		out.Findings = notMeasured("it takes --generator-url, and the measures target and pass")
		return out
	}
	out.Tables = [][][]string{{
		{"Prompts", "Target log perplexity", "Problems"},
		{"passing", value(o.Passing, 3), fmt.Sprint(o.Passing.N)},
		{"failing", value(o.Failing, 3), fmt.Sprint(o.Failing.N)},
		{"passing less failing, within a problem", change(o.Within, 3), fmt.Sprint(o.Within.N)},
	}}
	out.Findings = []string{"No problem had both a passing and a failing prompt."}
	if o.Within.N > 0 {
		out.Findings = []string{fmt.Sprintf("In the %s with both outcomes, passing prompts %s.", problems(o.Within.N),
			bySign(o.Within, "make the reference less likely", "make the reference more likely", "cannot be told from failing ones by target perplexity"))}
	}
	out.Note = "The first two rows also differ in which problems they hold. Only the last compares prompts."
	return out
}
