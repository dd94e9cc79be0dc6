package rank

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"exemplar/internal/testcase"
)

const (
	// minWorth is the share of its worth at which a trait's decay stops, so that
	// gains settle and a choice of thousands of cases does not keep computing them again.
	minWorth = 1e-6
	// labelWorth puts one new label of the caller's above any sum of traits.
	labelWorth = 1e9
	// suspectWorth puts a case that the last attempt may have failed before those that it did not.
	suspectWorth = 1e3
	// littleWorth puts a case that shows little behind those that give a value.
	littleWorth = 1e-7
	// sameReceiver scales a case whose receiver has been shown, since another may behave
	// in a new way. It is not fitted: the suites with drafts have no methods.
	sameReceiver = 0.1
	// uncappedLength scales Weights.Length where only the number of cases is capped.
	uncappedLength = 0.5
)

// coverage picks the set of cases that shows the most behaviour for its tokens.
type coverage struct{}

func (coverage) Score(_ context.Context, pool *Pool) (Scores, error) {
	return Scores{Picker: newCover(pool)}, nil
}

// cover is a Picker that takes cases greedily by what they add per token.
type cover struct {
	*described
	pool *Pool
	// surprise holds, by request index, how far a case surprised the model more
	// than the others that it read, from -1 to 1.
	surprise []float64

	// The rest follow from the weights. boost multiplies the gain from a case's traits.
	worth, boost []float64
	decay, power float64
	// prices remembers what a gain is divided by, for the usual numbers of tokens.
	prices [128]float64
}

func newCover(pool *Pool) *cover {
	v := &cover{described: pool.described(), pool: pool, surprise: make([]float64, pool.Size), boost: make([]float64, pool.Size)}
	v.weigh(fitted())
	return v
}

func (v *cover) weigh(w *scales) {
	v.decay, v.power = w.Decay, w.Length
	if !v.pool.Budgeted {
		v.power *= uncappedLength
	}
	clear(v.prices[:])

	profile := profileOf(v.index)
	families, ofTrait, ofCase := weightsIn(profile, w.families), weightsIn(profile, w.ofTrait), weightsIn(profile, w.ofCase)
	v.worth = slices.Repeat([]float64{labelWorth}, len(v.index.Traits)+len(v.labels))
	for n, measures := range v.index.OfTraits() {
		v.worth[n] = math.Exp(families[v.index.Traits[n].Family()] + floats.Dot(ofTrait, measures[:len(ofTrait)]))
	}
	for place, c := range v.cases {
		measures := v.index.OfCase(place, c.Tokens)
		v.boost[c.Index] = math.Exp(floats.Dot(ofCase, measures[:len(ofCase)]) + w.Surprise*v.surprise[c.Index])
		if c.Shows == testcase.ShowsLittle {
			v.boost[c.Index] *= littleWorth
		}
		if c.Suspect {
			v.boost[c.Index] *= suspectWorth
		}
	}
}

// gain is what a case adds per token, given what each feature is still worth.
func (v *cover) gain(c *Candidate, worth []float64, s *Selection) float64 {
	var traits, labels float64
	for _, f := range v.features[c.Index] {
		if int(f) < len(v.index.Traits) {
			traits += worth[f]
		} else {
			labels += worth[f]
		}
	}
	if r := v.receivers[c.Index]; r >= 0 && worth[r] < v.worth[r] {
		traits *= sameReceiver
	}
	return (labels + traits*v.boost[c.Index]) / v.price(s.Tokens(c))
}

func (v *cover) price(tokens int) float64 {
	if tokens >= len(v.prices) {
		return math.Pow(float64(tokens), v.power)
	}
	if v.prices[tokens] == 0 {
		v.prices[tokens] = math.Pow(float64(tokens), v.power)
	}
	return v.prices[tokens]
}

func (v *cover) show(c *Candidate, worth []float64) {
	for _, f := range v.features[c.Index] {
		if int(f) < len(v.index.Traits) {
			worth[f] = max(worth[f]*v.decay, v.worth[f]*minWorth)
		} else {
			worth[f] = 0
		}
	}
}

// fill makes the greedy choice. If that has no ordinary case, it starts again
// from the best one that fits: errors alone do not say what a function is for.
func (v *cover) fill(s *Selection) {
	start := s.clone()
	v.takeGreedily(s, isAny)
	if slices.ContainsFunc(s.Chosen, isOrdinary) {
		return
	}
	var best *Candidate
	for _, c := range v.pool.Open {
		if isOrdinary(c) && start.Fits(c) && (best == nil || v.gain(c, v.worth, start) > v.gain(best, v.worth, start)) {
			best = c
		}
	}
	if best != nil {
		*s = *start
		s.Take(best)
		v.takeGreedily(s, isAny)
	}
}

func isOrdinary(c *Candidate) bool { return c.Shows == testcase.ShowsResult }

func isAny(*Candidate) bool { return true }

// takeGreedily takes the wanted case with the highest gain until none fits. A gain falls
// unless its case gets cheaper, so its last value bounds it, and few are computed again.
func (v *cover) takeGreedily(s *Selection, wanted func(*Candidate) bool) {
	worth := slices.Clone(v.worth)
	for _, c := range s.Chosen {
		v.show(c, worth)
	}
	queue := make(gainHeap, 0, len(v.pool.Open))
	for _, c := range v.pool.Open {
		if wanted(c) && s.Fits(c) {
			queue = append(queue, queued{c, v.gain(c, worth, s), len(s.Chosen)})
		}
	}
	queue.arrange()
	for len(queue) > 0 && s.left.examples > 0 {
		top := &queue[0]
		best := top.Candidate
		if s.Has(best) {
			queue = queue.withoutTop()
			continue
		}
		if !s.Fits(best) { // and so, near the end, are most others
			queue = slices.DeleteFunc(queue, func(q queued) bool { return !s.Fits(q.Candidate) })
			queue.arrange()
			continue
		}
		if top.picks < len(s.Chosen) {
			top.gain, top.picks = v.gain(best, worth, s), len(s.Chosen)
			queue.sink(0)
			continue
		}
		cheaper := s.cheapenedBy(best)
		s.Take(best)
		v.show(best, worth)
		for _, c := range cheaper {
			if wanted(c) && s.Fits(c) {
				queue = queue.with(queued{c, v.gain(c, worth, s), len(s.Chosen)})
			}
		}
	}
}

// Pick scores a chosen case by its gain at its turn, and any other by what it
// would add to the finished prompt.
func (v *cover) Pick(pool *Pool, s *Selection) Verdicts {
	v.fill(s)
	verdicts := Verdicts{Scores: make([]*float64, pool.Size), Adds: make(map[int][]string, len(s.Chosen))}
	gains, worth, replay := make([]float64, pool.Size), slices.Clone(v.worth), pool.newSelection(room{})
	for _, c := range s.Chosen {
		gains[c.Index], verdicts.Adds[c.Index] = v.gain(c, worth, replay), v.reasons(c, worth)
		v.show(c, worth)
		replay.add(c)
	}
	for _, c := range pool.Open {
		if !s.Has(c) {
			gains[c.Index] = v.gain(c, worth, s)
		}
		gains[c.Index] = rounded(gains[c.Index])
		verdicts.Scores[c.Index] = &gains[c.Index]
	}
	return verdicts
}

// rounded keeps about four figures of a gain. The others mean nothing, and would be
// half of a stored run.
func rounded(gain float64) float64 {
	_, exponent := math.Frexp(gain)
	scale := math.Pow10(max(4-int(float64(exponent)*math.Ln2/math.Ln10), 0))
	return math.Round(gain*scale) / scale
}

// reasons names all of a case's labels that no case before it has, and the
// weightiest of its traits.
func (v *cover) reasons(c *Candidate, worth []float64) []string {
	fresh := slices.DeleteFunc(slices.Clone(v.features[c.Index]), func(f int32) bool { return worth[f] < v.worth[f] })
	slices.SortStableFunc(fresh, func(a, b int32) int { return cmp.Compare(v.worth[b], v.worth[a]) })
	var labels []string
	var traits []int32
	for _, f := range fresh {
		if int(f) < len(v.index.Traits) {
			traits = append(traits, f)
		} else {
			labels = append(labels, v.labels[int(f)-len(v.index.Traits)])
		}
	}
	return append(labels, v.index.Describe(traits, c.Direct)...)
}

// shortlist returns up to n cases that are not pinned: those that coverage
// would choose for the pool's room, and then those that it would add with more.
func (v *cover) shortlist(n int) []*Candidate {
	pool := v.pool
	fitting := pool.withPinned(pool.room)
	s := pool.withPinned(room{pool.room.tokens, min(pool.room.examples, n)})
	v.fill(s)
	s.left = room{cost{math.MaxInt32, math.MaxInt32}, n - len(s.Chosen) + len(pool.pinned)}
	v.fill(s)
	return slices.DeleteFunc(s.Chosen, func(c *Candidate) bool { return !fitting.Fits(c) })
}

// byPromise returns the open cases in the order to score them in when time may
// run out: a varied few first, and the rest by their worth alone.
func (v *cover) byPromise() []*Candidate {
	const varied = 32
	promise, nothing := make([]float64, v.pool.Size), v.pool.newSelection(room{})
	for _, c := range v.pool.Open {
		promise[c.Index] = v.gain(c, v.worth, nothing)
	}
	first := v.shortlist(varied)
	rest := slices.DeleteFunc(slices.Clone(v.pool.Open), func(c *Candidate) bool { return slices.Contains(first, c) })
	slices.SortStableFunc(rest, func(a, b *Candidate) int { return cmp.Compare(promise[b.Index], promise[a.Index]) })
	return append(first, rest...)
}
