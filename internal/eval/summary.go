package eval

import (
	"maps"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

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

// around gives an estimate its interval by Student's t.
func around(e train.Estimate) Interval {
	var half float64
	if e.N > 1 {
		half = e.SE * distuv.StudentsT{Sigma: 1, Nu: float64(e.N - 1)}.Quantile(0.975)
	}
	return Interval{Estimate: e, Low: e.Mean - half, High: e.Mean + half}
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
	// Standing is the near misses left standing, as a multiple of those that
	// random leaves. It is nil where random leaves none.
	Standing *Interval `json:"standing,omitzero"`
}

// Score is one measure, over the problems where every arm has it.
type Score struct {
	Interval
	// Versus holds the paired differences from none, random, free and coverage.
	Versus map[string]Interval `json:"versus"`
}

func summarise(results []Result, arms []string, limits []Limit) []Cell {
	var cells []Cell
	for _, limit := range limits {
		trials := map[string][]Trial{}
		for _, r := range results {
			for _, t := range r.Trials {
				if t.Limit == limit || t.Arm == None {
					trials[t.Arm] = append(trials[t.Arm], t)
				}
			}
		}
		values := map[Measure]map[string][]float64{}
		for _, m := range []Measure{NearMiss, Target, Pass} {
			values[m] = paired(trials, m)
		}
		for _, arm := range arms {
			cell := Cell{Arm: arm, Limit: limit, Scores: map[Measure]Score{}}
			for _, t := range trials[arm] {
				n := float64(len(results))
				cell.Examples += float64(len(t.Selected)) / n
				cell.Tokens += float64(t.Tokens) / n
				cell.PromptTokens += float64(t.PromptTokens) / n
			}
			for m, byArm := range values {
				if len(byArm[arm]) > 0 {
					cell.Scores[m] = score(byArm, arm)
				}
			}
			cell.Standing = standing(values[NearMiss][arm], values[NearMiss][rank.Random])
			cells = append(cells, cell)
		}
	}
	return cells
}

// paired returns each arm's values on the problems where no arm lacks one.
func paired(trials map[string][]Trial, m Measure) map[string][]float64 {
	values := map[string][]float64{}
	all := slices.Collect(maps.Values(trials))
	for i := range trials[None] {
		if slices.ContainsFunc(all, func(ts []Trial) bool { _, has := ts[i].Values[m]; return !has }) {
			continue
		}
		for arm, ts := range trials {
			values[arm] = append(values[arm], ts[i].Values[m])
		}
	}
	return values
}

func score(values map[string][]float64, arm string) Score {
	s := Score{Interval: mean(values[arm]), Versus: map[string]Interval{}}
	for _, other := range []string{None, rank.Random, rank.Free, rank.Coverage} {
		if other != arm && values[other] != nil {
			s.Versus[other] = mean(floats.SubTo(make([]float64, s.N), values[arm], values[other]))
		}
	}
	return s
}

// standing is the ratio of two arms' near misses left standing, given the
// percentages that they rule out. Its interval comes from resampling problems.
func standing(arm, random []float64) *Interval {
	const resamples = 2000
	n := len(arm)
	left := func(ruledOut float64) float64 { return 100*float64(n) - ruledOut }
	if left(floats.Sum(random)) == 0 {
		return nil
	}
	rng := rand.New(rand.NewPCG(0, 0))
	var ratios []float64
	for len(ratios) < resamples {
		var ours, theirs float64
		for range n {
			i := rng.IntN(n)
			ours, theirs = ours+arm[i], theirs+random[i]
		}
		if left(theirs) > 0 {
			ratios = append(ratios, left(ours)/left(theirs))
		}
	}
	slices.Sort(ratios)
	return &Interval{
		Estimate: train.Estimate{Mean: left(floats.Sum(arm)) / left(floats.Sum(random)), SE: stat.StdDev(ratios, nil), N: n},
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
