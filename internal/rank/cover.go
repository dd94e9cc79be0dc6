package rank

import (
	"cmp"
	"container/heap"
	"context"
	"math"
	"slices"

	"exemplar/internal/rank/trait"
)

const (
	// decay is what is left of a trait's worth each time that it is shown.
	decay = 0.2
	// It stops at this share, so that gains settle and a choice of thousands of
	// cases does not keep computing them again.
	minWorth = 1e-6
	// A trait's worth goes with the share of the pool that lacks it, to this power.
	rarity = 1.5
	// A case's worth is divided by its tokens to one of these powers. Tokens
	// count for less where only the number of cases is capped.
	budgetPower, countPower = 0.85, 0.4
	// labelWorth puts one new label of the caller's above any sum of traits.
	labelWorth = 1e6
)

// coverage picks the set of cases that shows the most behaviour for its tokens.
type coverage struct{}

func (coverage) Score(_ context.Context, pool *Pool) (Scores, error) {
	return Scores{Picker: newCover(pool)}, nil
}

// cover is a Picker that takes cases greedily by what they add per token.
type cover struct {
	pool *Pool
	// features holds each case's traits and labels, by request index, as
	// indices into worth. The labels come after all the traits.
	features [][]int32
	traits   []trait.Trait
	labels   []string
	worth    []float64
	// boost multiplies the gain from a case's traits, by request index.
	boost []float64
	power float64
}

func newCover(pool *Pool) *cover {
	v := &cover{pool: pool, features: make([][]int32, pool.Size), boost: slices.Repeat([]float64{1}, pool.Size), power: countPower}
	if pool.Budgeted {
		v.power = budgetPower
	}
	index := trait.NewIndex(pool.Description)
	for _, c := range pool.Open {
		v.features[c.Index] = index.Add(&c.Case)
	}
	v.traits = index.Traits
	for i, t := range v.traits {
		share := float64(index.Counts[i]) / float64(len(pool.Open)+1)
		v.worth = append(v.worth, t.Weight()*math.Pow(1-share, rarity))
	}

	ids := map[string]int32{}
	for _, c := range pool.Open {
		for _, label := range slices.Compact(slices.Sorted(slices.Values(c.Covers))) {
			if _, known := ids[label]; !known {
				ids[label] = int32(len(v.worth))
				v.labels, v.worth = append(v.labels, label), append(v.worth, labelWorth)
			}
			v.features[c.Index] = append(v.features[c.Index], ids[label])
		}
	}
	return v
}

// gain is what a case adds per token, given what each feature is still worth.
func (v *cover) gain(c *Candidate, worth []float64, s *Selection) float64 {
	var traits, labels float64
	for _, f := range v.features[c.Index] {
		if int(f) < len(v.traits) {
			traits += worth[f]
		} else {
			labels += worth[f]
		}
	}
	return (labels + traits*v.boost[c.Index]) / math.Pow(float64(s.Tokens(c)), v.power)
}

func (v *cover) show(c *Candidate, worth []float64) {
	for _, f := range v.features[c.Index] {
		if int(f) < len(v.traits) {
			worth[f] = max(worth[f]*decay, v.worth[f]*minWorth)
		} else {
			worth[f] = 0
		}
	}
}

// fill makes the greedy choice. A gain falls unless its case gets cheaper, so its
// last value bounds it, and few are computed again.
func (v *cover) fill(s *Selection) {
	worth := slices.Clone(v.worth)
	for _, c := range s.Chosen {
		v.show(c, worth)
	}
	queue := make(gainHeap, 0, len(v.pool.Open))
	for _, c := range v.pool.Open {
		if s.Fits(c) {
			queue = append(queue, queued{c, v.gain(c, worth, s), len(s.Chosen)})
		}
	}
	heap.Init(&queue)
	for len(queue) > 0 && s.left.examples > 0 {
		top := &queue[0]
		best := top.Candidate
		if !s.Fits(best) {
			heap.Pop(&queue)
			continue
		}
		if top.picks < len(s.Chosen) {
			top.gain, top.picks = v.gain(best, worth, s), len(s.Chosen)
			heap.Fix(&queue, 0)
			continue
		}
		cheaper := s.cheapenedBy(best)
		s.Take(best)
		v.show(best, worth)
		for _, c := range cheaper {
			if s.Fits(c) {
				heap.Push(&queue, queued{c, v.gain(c, worth, s), len(s.Chosen)})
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
		verdicts.Scores[c.Index] = &gains[c.Index]
	}
	return verdicts
}

// reasons names all of a case's labels that no case before it has, and the
// weightiest of its traits.
func (v *cover) reasons(c *Candidate, worth []float64) []string {
	fresh := slices.DeleteFunc(slices.Clone(v.features[c.Index]), func(f int32) bool { return worth[f] < v.worth[f] })
	slices.SortStableFunc(fresh, func(a, b int32) int { return cmp.Compare(v.worth[b], v.worth[a]) })
	var labels []string
	var traits []trait.Trait
	for _, f := range fresh {
		if int(f) < len(v.traits) {
			traits = append(traits, v.traits[f])
		} else {
			labels = append(labels, v.labels[int(f)-len(v.traits)])
		}
	}
	return append(labels, trait.Describe(traits)...)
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

// queued is a case's gain as it was after some number of picks.
type queued struct {
	*Candidate
	gain  float64
	picks int
}

// gainHeap has the highest gain first, and then the lowest index.
type gainHeap []queued

func (h gainHeap) Len() int      { return len(h) }
func (h gainHeap) Swap(i, k int) { h[i], h[k] = h[k], h[i] }
func (h gainHeap) Less(i, k int) bool {
	return h[i].gain > h[k].gain || h[i].gain == h[k].gain && h[i].Index < h[k].Index
}
func (h *gainHeap) Push(x any) { *h = append(*h, x.(queued)) }
func (h *gainHeap) Pop() any {
	*h = (*h)[:len(*h)-1]
	return nil
}
