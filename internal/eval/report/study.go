package report

import (
	"fmt"
	"html/template"

	"gonum.org/v1/gonum/spatial/r2"

	"exemplar/internal/eval"
)

// studied starts a section that rests on single examples, and says whether they were scored.
func (s set) studied(title, paper string) (section, bool) {
	out := section{Title: title, Paper: paper}
	if s.Study == nil || s.Study.Problems == 0 {
		out.Findings = notMeasured("it takes the measure single")
		return out, false
	}
	return out, true
}

func (s set) table1() section {
	out, ok := s.studied("Table 1. One example", "3.21 with no example, 1.76 with the best, 3.35 on average and 3.15 with the median one.")
	if !ok {
		return out
	}
	st := s.Study
	out.Tables = [][][]string{{
		{"", "No example", "Best example", "Average example", "Median example"},
		{"Target perplexity", value(st.None, 2), value(st.Best, 2), value(st.Average, 2), value(st.Median, 2)},
	}}
	out.Findings = []string{
		fmt.Sprintf("The median example %s: it changes the solution's perplexity by %s.",
			bySign(st.MedianChange, "hurts", "helps", "has no clear effect"), change(st.MedianChange, 2)),
		fmt.Sprintf("The best one is %.1f%% below the median one.", 100*(1-st.Best.Mean/st.Median.Mean)),
	}
	out.Note = fmt.Sprintf("%d cases of %s, from every split. The best is picked by this same measure, so no ranker can beat it.", st.Cases, problems(st.Problems))
	return out
}

func (s set) figure3() section {
	out, ok := s.studied("Figure 3. Hidden states", "A t-SNE of the middle layer's states separates by the change in target perplexity.")
	if !ok {
		return out
	}
	maps := s.Study.Maps
	if maps == nil {
		out.Findings = notMeasured("it takes a scorer with embeddings, and more than ten cases")
		return out
	}
	var changes, targets []float64
	for _, p := range s.Study.Points {
		changes, targets = append(changes, p.Change), append(targets, p.Target)
	}
	separates := func(m eval.Map) string {
		how := "do not separate"
		if m.Agreement >= 0.6 {
			how = "separate"
		} else if m.Agreement >= 0.3 {
			how = "separate loosely"
		}
		return fmt.Sprintf("%s by their effect on the solution (agreement %s)", how, number(m.Agreement, 2))
	}
	out.Findings = []string{
		"As they are, the states " + separates(maps.Raw) + fmt.Sprintf(". %.0f%% of a case's neighbours are from its own problem.", 100*maps.Raw.OwnProblem),
		"With each problem's mean taken away, which leaves what a ranker must tell apart, they " + separates(maps.Centred) + ".",
	}
	out.Legend = []key{{"helps more", helps, "dot"}, {"helps less, or hurts", hurts, "dot"}}
	out.Plots = []template.HTML{mapChart("as they are", maps.Raw.Places, changes), mapChart("less each problem's mean", maps.Centred.Places, targets)}
	out.Note = fmt.Sprintf("%d cases, coloured by rank. Agreement is the rank correlation of a case's effect with that of its five nearest neighbours on the map.", len(changes))
	return out
}

func (s set) figure4() section {
	out, ok := s.studied("Figure 4. Source against target perplexity", "The two correlate loosely, which is the ground for free.")
	if !ok {
		return out
	}
	out.Findings = []string{fmt.Sprintf("Within a problem, a case that surprises the model more %s: the rank correlation of surprise with help is %s.",
		bySign(s.Study.Source, "helps more, as free assumes", "helps less, the opposite of what free assumes", "does not clearly help more or less"),
		value(s.Study.Source, 2))}
	var points []r2.Vec
	for _, p := range s.Study.Points {
		points = append(points, r2.Vec{X: p.Source, Y: p.Target})
	}
	out.Plots = []template.HTML{scatterChart("source log perplexity", "target log perplexity", points)}
	out.Note = "Both axes are less the problem's mean. If free were right, the cloud would fall to the right."
	return out
}

func (s set) figure7() section {
	out, ok := s.studied("Figure 7. The network on new and on known problems", "The network ranks far better when training and test share problems.")
	if !ok {
		return out
	}
	unseen, shared := s.Study.Unseen, s.Study.Shared
	if unseen.N == 0 || shared.N == 0 {
		out.Findings = notMeasured("it takes a scorer with embeddings, problems in every split, and pools of ten cases")
		return out
	}
	ranks := func(i eval.Interval) string {
		return fmt.Sprintf("%s: %s, on %s", bySign(i, "better than chance", "worse than chance", "not clearly better than chance"), value(i, 2), problems(i.N))
	}
	out.Findings = []string{
		"On problems that it has not met, the network's order is " + ranks(unseen) + ".",
		"On new cases of problems that it has met, it is " + ranks(shared) + ".",
	}
	out.Plots = []template.HTML{intervalChart("rank correlation with the true order", []string{"new problems", "known problems"}, []eval.Interval{unseen, shared})}
	out.Note = "Both networks were fitted in this run. Orders are compared within a problem: 1 is perfect and 0 is chance."
	return out
}

func (s set) table3() section {
	out, ok := s.studied("Table 3. The best and worst cases", "Complex inputs helped, and plain ones did not.")
	if !ok {
		return out
	}
	out.Findings = []string{fmt.Sprintf("Across %s, longer cases %s: the rank correlation of length with help is %s.", problems(s.Study.Length.N),
		bySign(s.Study.Length, "help more", "help less", "do not clearly help more or less"), value(s.Study.Length, 2))}
	places := []string{"best", "2nd best", "3rd best", "3rd worst", "2nd worst", "worst"}
	for _, e := range s.Study.Extremes {
		table := [][]string{{e.ID, "Case", "Change"}}
		for i, c := range e.Cases {
			table = append(table, []string{places[i], c.Text, fmt.Sprintf("%+.3f", c.Change)})
		}
		out.Tables = append(out.Tables, table)
	}
	out.Code = true
	out.Note = "The first problems of the sample, not chosen for what they show. Change is in target log perplexity, from no example."
	return out
}
