package main

import (
	"context"
	"math"
	"math/rand/v2"

	"exemplar/internal/rank"
	"exemplar/internal/rank/trait"
)

// start is where the search begins, and what it shrinks towards. It was itself
// chosen on the problems that are fitted to, so only others give a fair figure.
func start() rank.Weights {
	return rank.Weights{
		Groups:        map[string]float64{"types": 1.2, "pairs": -0.7, "shapes": -1.5, "relations": 0.5},
		NumericResult: 1, Rarity: 1.5, Decay: -2.5, Length: 0.85, Place: 0.3,
	}
}

// weightsAt moves each of start's numbers by an offset. Powers are sensitive, so they move less.
func weightsAt(offsets []float64) rank.Weights {
	const powerScale = 0.25
	w := start()
	factors := []*float64{&w.OfResult, &w.NumericResult, &w.Nested, &w.WithOutcome, &w.Rarity, &w.Decay, &w.Place, &w.Error}
	next := func() float64 {
		offset := offsets[0]
		offsets = offsets[1:]
		return offset
	}
	for _, factor := range factors {
		move(factor, next())
	}
	move(&w.Support, powerScale*next())
	move(&w.Length, powerScale*next())
	move(&w.Breadth, powerScale*next())
	for _, name := range trait.Groups() {
		w.Groups[name] = rounded(w.Groups[name] + next())
	}
	return w
}

func move(number *float64, by float64) { *number = rounded(*number + by) }

func rounded(n float64) float64 { return math.Round(100*n) / 100 }

func dimensions() int { return 11 + len(trait.Groups()) }

// loss is the share of programs left standing, averaged over budgets from 64
// tokens to the horizon. One greedy order serves for all of them.
func (s *sample) loss(w rank.Weights) (loss float64) {
	const least = 64
	picked := s.study.Pick(w, horizon)
	for _, failed := range s.failed {
		spent, needed := 0, horizon
		for _, c := range picked {
			spent += c.Tokens
			if failed[c.Index] {
				needed = max(spent, least)
				break
			}
		}
		loss += float64(needed-least) / (horizon - least)
	}
	return loss / float64(len(s.failed))
}

// fit is an evolution strategy: the loss is a staircase, so it follows the slope of
// the loss under random noise, on one sample at a time. It returns the mean of its later half.
func (o options) fit(data []*sample) rank.Weights {
	const noise, rate, momentum = 0.6, 2.0, 0.7
	random := rand.New(rand.NewPCG(1, 2))
	shares := o.shares(data)
	n := dimensions()
	at, velocity, mean := make([]float64, n), make([]float64, n), make([]float64, n)
	direction, plus, minus := make([]float64, n), make([]float64, n), make([]float64, n)
	for step := range o.Steps {
		for i := range velocity {
			velocity[i] = momentum*velocity[i] + 2*o.Shrink*at[i]
		}
		for k, s := range data {
			for i := range direction {
				direction[i] = random.NormFloat64()
				plus[i], minus[i] = at[i]+noise*direction[i], at[i]-noise*direction[i]
			}
			slope := shares[k] * (s.loss(weightsAt(plus)) - s.loss(weightsAt(minus))) / (2 * noise)
			for i := range velocity {
				velocity[i] += slope * direction[i]
			}
		}
		for i := range at {
			at[i] -= rate * velocity[i]
			if step >= o.Steps/2 {
				mean[i] += at[i] / float64(o.Steps-o.Steps/2)
			}
		}
	}
	return weightsAt(mean)
}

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
		shares[i] = 1 / math.Sqrt(sizes[s.group])
		totals[s.puzzle] += shares[i]
	}
	for i, s := range data {
		shares[i] *= wanted[s.puzzle] / totals[s.puzzle]
	}
	return shares
}

func wholeSuites(data []*sample) []*sample {
	return filter(data, func(s *sample) bool { return !s.puzzle && !s.part })
}

// consult has the model read each whole suite's shortlist.
func consult(ctx context.Context, data []*sample, w rank.Weights) error {
	for _, s := range wholeSuites(data) {
		if err := s.study.Consult(ctx, w); err != nil {
			return err
		}
	}
	return nil
}

// surprises lists the weights that are tried for the model.
func surprises() []float64 { return []float64{0, 0.1, 0.2, 0.35, 0.5, 0.75, 1} }

func bestSurprise(data []*sample, w rank.Weights) (best float64) {
	lowest := math.Inf(1)
	for _, w.Surprise = range surprises() {
		loss := 0.0
		for _, s := range wholeSuites(data) {
			loss += s.loss(w)
		}
		if loss < lowest {
			best, lowest = w.Surprise, loss
		}
	}
	return best
}
