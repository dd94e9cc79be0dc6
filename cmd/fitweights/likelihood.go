package main

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"exemplar/internal/rank"
	"exemplar/internal/rank/trait"
)

// evidence is a sample as the fit reads it. Cases are by their place in the study.
type evidence struct {
	families         []int
	ofTrait, ofCases []trait.Measures
	traits           [][]int32
	moments          []moment
}

// moment is a point in a selection: some cases are shown, and some programs pass them all.
type moment struct {
	// left is the share of each trait's worth that the shown cases leave.
	left []float64
	// open lists the cases that could come next, and blame how much each one is
	// the case that those programs fail.
	open  []int
	blame []float64
}

// newEvidence stops random selections at several points.
func (o options) newEvidence(s *sample) *evidence {
	e, index := &evidence{}, s.study.Index()
	for n, measures := range index.OfTraits() {
		e.families, e.ofTrait = append(e.families, index.Traits[n].Family()), append(e.ofTrait, *measures)
	}
	for place, c := range s.study.Cases {
		e.ofCases, e.traits = append(e.ofCases, index.OfCase(place, c.Tokens)), append(e.traits, s.study.Traits(c))
	}
	random := s.newRandom()
	for _, tokens := range []int{0, 30, 50, 70, 100, 130, 170, 220} {
		if m := o.momentAfter(s, s.pickAtRandom(random, tokens)); floats.Sum(m.blame) > 0 {
			e.moments = append(e.moments, m)
		}
	}
	return e
}

func (o options) momentAfter(s *sample, shown []*rank.Candidate) moment {
	const longest = 200 // tokens; the weights matter where the budget is small
	m := moment{left: make([]float64, len(s.study.Index().Traits))}
	floats.AddConst(1, m.left)
	isShown := map[*rank.Candidate]bool{}
	for _, c := range shown {
		isShown[c] = true
		for _, t := range s.study.Traits(c) {
			m.left[t] *= o.Decay
		}
	}
	for place, c := range s.study.Cases {
		if !isShown[c] && c.Tokens <= longest {
			m.open = append(m.open, place)
		}
	}
	m.blame = make([]float64, len(m.open))
	for _, failed := range s.failed {
		fails := make([]float64, len(m.open))
		for i, place := range m.open {
			if failed[s.study.Cases[place].Index] {
				fails[i] = 1
			}
		}
		// A program that fails several cases counts for more, until nearly any would rule it out.
		if n := floats.Sum(fails); n > 0 && stands(failed, shown) {
			weight := math.Pow(n, o.Breadth) * math.Sqrt(1-n/float64(len(s.study.Cases)))
			floats.AddScaled(m.blame, weight/n/float64(len(s.failed)), fails)
		}
	}
	return m
}

// terms are the weights of one pool, or the slopes of a loss along them.
type terms struct {
	families, ofTrait, ofCase []float64
	// sharpness is the power that a case's summed worth is raised to, less one.
	sharpness *float64
}

// loss is the cross-entropy of the blame, where each open case is drawn in
// proportion to its worth. It adds its slopes to slope.
func (e *evidence) loss(w, slope terms) (loss float64) {
	worth, byTrait := make([]float64, len(e.ofTrait)), make([]float64, len(e.ofTrait))
	for t := range worth {
		worth[t] = math.Exp(w.families[e.families[t]] + floats.Dot(w.ofTrait, e.ofTrait[t][:len(w.ofTrait)]))
	}
	power, now := 1+*w.sharpness, make([]float64, len(worth))
	for _, m := range e.moments {
		floats.MulTo(now, worth, m.left)
		sums, logits := make([]float64, len(m.open)), make([]float64, len(m.open))
		for i, place := range m.open {
			for _, t := range e.traits[place] {
				sums[i] += now[t]
			}
			logits[i] = power*math.Log(sums[i]) + floats.Dot(w.ofCase, e.ofCases[place][:len(w.ofCase)])
		}
		total, blame := floats.LogSumExp(logits), floats.Sum(m.blame)
		for i, place := range m.open {
			loss += m.blame[i] * (total - logits[i])
			byLogit := blame*math.Exp(logits[i]-total) - m.blame[i]
			*slope.sharpness += byLogit * math.Log(sums[i])
			floats.AddScaled(slope.ofCase, byLogit, e.ofCases[place][:len(w.ofCase)])
			bySum := byLogit * power / sums[i]
			for _, t := range e.traits[place] {
				byTrait[t] += bySum * now[t]
			}
		}
	}
	for t, by := range byTrait {
		slope.families[e.families[t]] += by
		floats.AddScaled(slope.ofTrait, by, e.ofTrait[t][:len(w.ofTrait)])
	}
	return loss
}
