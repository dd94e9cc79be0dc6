package train

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
)

// Estimate is a mean of N values with its standard error. SE is zero and means
// nothing when N is under two, as Mean does when N is zero.
type Estimate struct {
	Mean float64 `json:"mean"`
	SE   float64 `json:"se"`
	N    int     `json:"n"`
}

// Mean estimates the mean of the values, leaving out any that is NaN.
func Mean(values []float64) Estimate {
	values = slices.DeleteFunc(slices.Clone(values), math.IsNaN)
	switch len(values) {
	case 0:
		return Estimate{}
	case 1:
		return Estimate{Mean: values[0], N: 1}
	}
	mean, deviation := stat.MeanStdDev(values, nil)
	return Estimate{Mean: mean, SE: stat.StdErr(deviation, float64(len(values))), N: len(values)}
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
