package eval

import (
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"exemplar/internal/rank"
	"exemplar/internal/train"
)

// Interval is a mean over problems with its 95% confidence interval. Under two
// problems, Low and High are the Mean and say nothing.
type Interval struct {
	train.Estimate
	Low  float64 `json:"low"`
	High float64 `json:"high"`
}

// Sign is 1 or -1 where the interval lies wholly above or below zero, and else 0.
func (i Interval) Sign() int {
	switch {
	case i.N > 1 && i.Low > 0:
		return 1
	case i.N > 1 && i.High < 0:
		return -1
	}
	return 0
}

func around(e train.Estimate) Interval {
	return Interval{Estimate: e, Low: e.Mean - e.Margin(), High: e.Mean + e.Margin()}
}

func mean(values []float64) Interval { return around(train.Mean(values)) }

// Cell sums up one arm under one limit. None has a cell under every limit.
type Cell struct {
	Arm   string `json:"arm"`
	Limit Limit  `json:"limit"`
	// Examples, Tokens and PromptTokens are means over all problems.
	Examples     float64           `json:"examples"`
	Tokens       float64           `json:"tokens"`
	PromptTokens float64           `json:"prompt_tokens"`
	Scores       map[Measure]Score `json:"scores"`
}

// Score is one measure, over the problems where every arm has it.
type Score struct {
	Interval
	// Tokens is the mean length of the examples on those problems.
	Tokens float64 `json:"tokens"`
	// Versus holds the paired difference from each other arm.
	Versus map[string]Interval `json:"versus"`
	// Ratio is the wrong programs left standing as a multiple of random's, or the
	// drafts repaired as a multiple of the first failures'. It is nil for the
	// other measures, and where it would divide by zero.
	Ratio *Interval `json:"ratio,omitzero"`
}

// paired is one measure's values by arm, on the problems where no arm lacks one.
type paired struct {
	values, tokens map[string][]float64
	groups         []string
}

func summarise(results []Result, arms []arm, limits []Limit) []Cell {
	var cells []Cell
	for _, limit := range limits {
		byMeasure := map[Measure]paired{}
		for _, m := range allMeasures() {
			byMeasure[m] = pair(results, limit, m)
		}
		for _, a := range arms {
			cell := sizes(results, a.name, limit)
			for m, p := range byMeasure {
				if len(p.groups) > 0 {
					cell.Scores[m] = p.score(m, a.name)
				}
			}
			cells = append(cells, cell)
		}
	}
	return cells
}

// under returns the trials under a limit, which include the one with no examples.
func (r Result) under(limit Limit) []Trial {
	return slices.DeleteFunc(slices.Clone(r.Trials), func(t Trial) bool { return t.Limit != limit && t.Arm != None })
}

func sizes(results []Result, arm string, limit Limit) Cell {
	cell := Cell{Arm: arm, Limit: limit, Scores: map[Measure]Score{}}
	n := float64(len(results))
	for _, r := range results {
		for _, t := range r.under(limit) {
			if t.Arm == arm {
				cell.Examples += float64(len(t.Selected)) / n
				cell.Tokens += float64(t.Tokens) / n
				cell.PromptTokens += float64(t.PromptTokens) / n
			}
		}
	}
	return cell
}

func pair(results []Result, limit Limit, m Measure) paired {
	p := paired{values: map[string][]float64{}, tokens: map[string][]float64{}}
	for _, r := range results {
		trials := r.under(limit)
		if slices.ContainsFunc(trials, func(t Trial) bool { _, has := t.Values[m]; return !has }) {
			continue
		}
		p.groups = append(p.groups, r.Group)
		for _, t := range trials {
			p.values[t.Arm] = append(p.values[t.Arm], t.Values[m])
			p.tokens[t.Arm] = append(p.tokens[t.Arm], float64(t.Tokens))
		}
	}
	return p
}

func (p paired) score(m Measure, arm string) Score {
	ours := p.values[arm]
	s := Score{Interval: around(train.MeanOver(ours, p.groups)), Tokens: stat.Mean(p.tokens[arm], nil), Versus: map[string]Interval{}}
	for other, theirs := range p.values {
		if other != arm {
			differences := floats.SubTo(make([]float64, len(ours)), ours, theirs)
			s.Versus[other] = around(train.MeanOver(differences, p.groups))
		}
	}
	switch {
	case m.RulesOut():
		s.Ratio = ratio(standing(ours), standing(p.values[rank.Random]), p.groups)
	case m == Retry:
		s.Ratio = ratio(ours, p.values[FirstFailures], p.groups)
	}
	return s
}

// standing turns percentages ruled out into those left.
func standing(ruledOut []float64) []float64 {
	left := make([]float64, len(ruledOut))
	for i, percent := range ruledOut {
		left[i] = 100 - percent
	}
	return left
}

// ratio divides one sum by another. Its interval comes from resampling the groups.
func ratio(ours, theirs []float64, groups []string) *Interval {
	const resamples = 2000
	if floats.Sum(theirs) == 0 {
		return nil
	}
	above, below := train.SumOver(ours, groups), train.SumOver(theirs, groups)
	rng := rand.New(rand.NewPCG(0, 0))
	var ratios []float64
	for len(ratios) < resamples {
		var numerator, denominator float64
		for range above {
			i := rng.IntN(len(above))
			numerator, denominator = numerator+above[i], denominator+below[i]
		}
		if denominator > 0 {
			ratios = append(ratios, numerator/denominator)
		}
	}
	slices.Sort(ratios)
	return &Interval{
		Estimate: train.Estimate{Mean: floats.Sum(ours) / floats.Sum(theirs), SE: stat.StdDev(ratios, nil), N: len(ours), Groups: len(above)},
		Low:      stat.Quantile(0.025, stat.Empirical, ratios, nil),
		High:     stat.Quantile(0.975, stat.Empirical, ratios, nil),
	}
}

// Outcomes compares the target log perplexity of prompts whose program passed
// and failed. Each problem counts once on either side.
type Outcomes struct {
	Passing Interval `json:"passing"`
	Failing Interval `json:"failing"`
	// Within is passing less failing, in the problems that have both.
	Within Interval `json:"within"`
}

func outcomes(results []Result) *Outcomes {
	var passing, failing, within []float64
	for _, r := range results {
		targets, seen := map[bool][]float64{}, map[string]bool{}
		for _, t := range r.Trials {
			target, scored := t.Values[Target]
			if pass, judged := t.Values[Pass]; scored && judged && !seen[t.prompt] {
				targets[pass > 0], seen[t.prompt] = append(targets[pass > 0], target), true
			}
		}
		// The mean of no values is NaN, which the estimates leave out.
		good, bad := stat.Mean(targets[true], nil), stat.Mean(targets[false], nil)
		passing, failing, within = append(passing, good), append(failing, bad), append(within, good-bad)
	}
	return &Outcomes{Passing: mean(passing), Failing: mean(failing), Within: mean(within)}
}
