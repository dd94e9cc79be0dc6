package main

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/optimize"

	"exemplar/internal/rank"
)

// layout places the terms in one vector, with the sharpness last. The search moves
// three such vectors end to end, one for each part of a pool's profile.
type layout struct{ families, ofTrait, ofCase []string }

func (l layout) size() int { return len(l.families) + len(l.ofTrait) + len(l.ofCase) + 1 }

func (l layout) terms(v []float64) terms {
	traitAt, caseAt := len(l.families), len(l.families)+len(l.ofTrait)
	return terms{v[:traitAt], v[traitAt:caseAt], v[caseAt : len(v)-1], &v[len(v)-1]}
}

// loss sums the samples' losses, and adds its gradient to another.
func (l layout) loss(data []*sample, shares, x, gradient []float64) (loss float64) {
	n := l.size()
	for k, s := range data {
		w, slope := make([]float64, n), make([]float64, n)
		for part, by := range s.study.Profile {
			floats.AddScaled(w, by, x[part*n:][:n])
		}
		w[n-1] = x[n-1] // every pool has the same sharpness
		loss += shares[k] * s.evidence.loss(l.terms(w), l.terms(slope))
		gradient[n-1] += shares[k] * slope[n-1]
		for part, by := range s.study.Profile {
			floats.AddScaled(gradient[part*n:][:n-1], shares[k]*by, slope[:n-1])
		}
	}
	return loss
}

// fit finds the weights under which the cases that programs fail are likeliest.
func (o options) fit(data []*sample) (rank.Weights, error) {
	var l layout
	l.families, l.ofTrait, l.ofCase = rank.Terms()
	shares, n := o.shares(data), l.size()
	gradient := make([]float64, 3*n)
	problem := optimize.Problem{
		Func: func(x []float64) (loss float64) {
			for i, at := range x {
				shrink := o.Shrink
				if i >= n {
					shrink *= o.ProfileShrink
				}
				loss, gradient[i] = loss+shrink*at*at/2, shrink*at
			}
			return loss + l.loss(data, shares, x, gradient)
		},
		// The search asks for a gradient only where it has just asked for the loss.
		Grad: func(into, _ []float64) { copy(into, gradient) },
	}
	result, err := optimize.Minimize(problem, make([]float64, 3*n), &optimize.Settings{MajorIterations: o.Steps}, &optimize.LBFGS{})
	if err != nil {
		return rank.Weights{}, fmt.Errorf("fit the weights: %w", err)
	}
	return o.weights(l, result.X), nil
}

// weights takes the root of a case's worth that undoes the sharpness, which keeps the cases' order.
func (o options) weights(l layout, x []float64) rank.Weights {
	n := l.size()
	power := 1 + x[n-1]
	w := rank.Weights{Decay: o.Decay, Length: rounded(o.Length / power)}
	for part := range w.Terms {
		numbers := slices.Clone(x[part*n:][:n])
		floats.Scale(1/power, l.terms(numbers).ofCase)
		w.Terms[part] = map[string]float64{}
		for i, name := range slices.Concat(l.families, l.ofTrait, l.ofCase) {
			if weight := rounded(numbers[i]); weight != 0 {
				w.Terms[part][name] = weight
			}
		}
	}
	return w
}

func rounded(n float64) float64 { return math.Round(100*n) / 100 }

// shares gives each sample's share of the objective. A package with many functions
// counts for more than one with few, but not in proportion: its functions are alike.
func (o options) shares(data []*sample) []float64 {
	sizes := map[string]float64{}
	for _, s := range data {
		sizes[s.group]++
	}
	totals, wanted := map[bool]float64{}, map[bool]float64{true: o.PuzzleShare, false: 1 - o.PuzzleShare}
	shares := make([]float64, len(data))
	for i, s := range data {
		shares[i] = 1 / math.Cbrt(sizes[s.group])
		totals[s.puzzle] += shares[i]
	}
	for i, s := range data {
		shares[i] *= wanted[s.puzzle] / totals[s.puzzle]
	}
	return shares
}

func suites(data []*sample) []*sample {
	return filter(data, func(s *sample) bool { return !s.puzzle })
}

// consult has the model read each suite's shortlist.
func consult(ctx context.Context, data []*sample, w rank.Weights) error {
	for _, s := range suites(data) {
		if err := s.study.Consult(ctx, w); err != nil {
			return err
		}
	}
	return nil
}

// surprises lists the weights that are tried for the model.
func surprises() []float64 { return []float64{0, 0.05, 0.1, 0.15, 0.2, 0.3, 0.5} }

func bestSurprise(data []*sample, w rank.Weights) (best float64) {
	lowest := math.Inf(1)
	for _, w.Surprise = range surprises() {
		standing := 0.0
		for _, s := range suites(data) {
			standing += floats.Sum(s.standingUnder(w))
		}
		if standing < lowest {
			best, lowest = w.Surprise, standing
		}
	}
	return best
}
