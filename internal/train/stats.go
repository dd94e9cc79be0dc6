package train

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

// Estimate is a mean of N values with its standard error. SE is zero and means
// nothing when N is under two, as Mean does when N is zero.
type Estimate struct {
	Mean float64 `json:"mean"`
	SE   float64 `json:"se"`
	N    int     `json:"n"`
	// Groups is how many independent groups the values fall in. Zero means N.
	Groups int `json:"groups,omitzero"`
}

// Mean estimates the mean of independent values, leaving out any that is NaN.
func Mean(values []float64) Estimate { return MeanOver(values, make([]string, len(values))) }

// MeanOver is Mean for values that come in groups, such as the functions of a
// package. Its standard error is cluster-robust: it lets a group's values err together.
func MeanOver(values []float64, groups []string) Estimate {
	var deviations []float64
	var kept []string
	for i, v := range values {
		if !math.IsNaN(v) {
			deviations, kept = append(deviations, v), append(kept, groups[i])
		}
	}
	e := Estimate{N: len(deviations)}
	if e.N == 0 {
		return e
	}
	e.Mean = stat.Mean(deviations, nil)
	if e.N == 1 {
		return e
	}
	floats.AddConst(-e.Mean, deviations)
	sums := SumOver(deviations, kept)
	count := float64(len(sums))
	e.SE = math.Sqrt(floats.Dot(sums, sums)*count/(count-1)) / float64(e.N)
	if len(sums) < e.N {
		e.Groups = len(sums)
	}
	return e
}

// SumOver adds up the values of each group, in the order in which groups first
// appear. One group alone has no spread, so then each value stands for itself.
func SumOver(values []float64, groups []string) []float64 {
	var sums []float64
	placeOf := map[string]int{}
	for i, group := range groups {
		if _, met := placeOf[group]; !met {
			placeOf[group] = len(sums)
			sums = append(sums, 0)
		}
		sums[placeOf[group]] += values[i]
	}
	if len(sums) < 2 {
		return values
	}
	return sums
}

// Margin is half the width of the 95% confidence interval, by Student's t.
func (e Estimate) Margin() float64 {
	if e.N < 2 {
		return 0
	}
	return e.SE * distuv.StudentsT{Sigma: 1, Nu: float64(cmp.Or(e.Groups, e.N) - 1)}.Quantile(0.975)
}

func (e Estimate) String() string {
	switch e.N {
	case 0:
		return "not measured"
	case 1:
		return fmt.Sprintf("%.3f (one value, so no standard error)", e.Mean)
	}
	return fmt.Sprintf("%.3f ± %.3f", e.Mean, e.SE)
}

// Spearman is the rank correlation of two lists of one length. Ties share
// their mean rank. It is NaN where either list is constant.
func Spearman(x, y []float64) float64 {
	if len(x) < 2 {
		return math.NaN()
	}
	return stat.Correlation(ranks(x), ranks(y), nil)
}

func ranks(values []float64) []float64 {
	order := make([]int, len(values))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(values[a], values[b]) })
	ranked := make([]float64, len(values))
	for start, end := 0, 0; start < len(order); start = end {
		for end++; end < len(order) && values[order[end]] == values[order[start]]; {
			end++
		}
		for _, i := range order[start:end] {
			ranked[i] = float64(start+end-1) / 2
		}
	}
	return ranked
}
