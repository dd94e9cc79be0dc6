package rank

import (
	"cmp"
	"container/heap"
	"math"
	"slices"

	"exemplar/internal/rank/trait"
)

const (
	// fade is what is left of a trait's worth each time that it is shown.
	fade = 0.2
	// It stops at this share, so that gains settle and a choice of thousands of
	// cases does not keep computing them again.
	faded = 1e-6
	// A trait's worth goes with the share of the pool that lacks it, to this power.
	rarity = 1.5
	// A case's worth is divided by its tokens to one of these powers. Tokens
	// count for less where only the number of cases is capped.
	budgetPower, countPower = 0.85, 0.4
	// labelWorth puts one new label of the caller's above any sum of traits.
	labelWorth = 1e6
)

// cover picks cases greedily by the behaviour that they add per token.
type cover struct {
	j *job
	// features holds each case's traits and labels, by request index, as
	// indices into worth. The labels come after all the traits.
	features [][]int32
	traits   []trait.Trait
	labels   []string
	worth    []float64
	// price divides a case's gain, and boost multiplies that from its traits.
	price, boost []float64
}

func newCover(j *job) *cover {
	v := &cover{
		j: j, features: make([][]int32, len(j.cases)),
		price: make([]float64, len(j.cases)), boost: slices.Repeat([]float64{1}, len(j.cases)),
	}
	power := budgetPower
	if j.TokenBudget == nil {
		power = countPower
	}
	index := trait.NewIndex(j.Description)
	for _, c := range j.open {
		v.features[c.Index] = index.Add(c.shown)
		v.price[c.Index] = math.Pow(float64(c.Tokens), power)
	}
	v.traits = index.Traits
	for i, t := range v.traits {
		share := float64(index.Counts[i]) / float64(len(j.open)+1)
		v.worth = append(v.worth, t.Weight()*math.Pow(1-share, rarity))
	}

	ids := map[string]int32{}
	for _, c := range j.open {
		for _, label := range slices.Compact(slices.Sorted(slices.Values(c.covers))) {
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
func (v *cover) gain(c *candidate, worth []float64) float64 {
	var traits, labels float64
	for _, f := range v.features[c.Index] {
		if int(f) < len(v.traits) {
			traits += worth[f]
		} else {
			labels += worth[f]
		}
	}
	return (labels + traits*v.boost[c.Index]) / v.price[c.Index]
}

func (v *cover) show(c *candidate, worth []float64) {
	for _, f := range v.features[c.Index] {
		if int(f) < len(v.traits) {
			worth[f] = max(worth[f]*fade, v.worth[f]*faded)
		} else {
			worth[f] = 0
		}
	}
}

// pick returns the pinned cases and then the greedy choice for the room. Gains
// only fall, so a case's last one bounds it, and few are computed again.
func (v *cover) pick(left room) []*candidate {
	worth, chosen := slices.Clone(v.worth), slices.Clone(v.j.pinned)
	for _, c := range chosen {
		v.show(c, worth)
	}
	queue := make(bids, 0, len(v.j.open))
	for _, c := range v.j.open {
		if !c.pinned && left.fits(c) {
			queue = append(queue, bid{c, v.gain(c, worth), len(chosen)})
		}
	}
	heap.Init(&queue)
	for len(queue) > 0 && left.examples > 0 {
		top := &queue[0]
		if top.after < len(chosen) && left.fits(top.candidate) {
			top.gain, top.after = v.gain(top.candidate, worth), len(chosen)
			heap.Fix(&queue, 0)
			continue
		}
		if left.take(top.candidate) {
			chosen = append(chosen, top.candidate)
			v.show(top.candidate, worth)
		}
		heap.Pop(&queue)
	}
	return chosen
}

// choose is a chooser. It scores a chosen case by its gain at its turn, and any
// other by what it would add to the finished prompt.
func (v *cover) choose(left room) []*candidate {
	chosen, worth := v.pick(left), slices.Clone(v.worth)
	for _, c := range v.j.open {
		c.Score, c.Adds = nil, nil
	}
	for _, c := range chosen {
		c.setScore(v.gain(c, worth))
		c.Adds = v.news(c, worth)
		v.show(c, worth)
	}
	for _, c := range v.j.open {
		if c.Score == nil {
			c.setScore(v.gain(c, worth))
		}
	}
	return chosen
}

// news names all of a case's labels that no case before it has, and the
// weightiest of its traits.
func (v *cover) news(c *candidate, worth []float64) []string {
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
// would choose for the room, and then those that it would add with more.
func (v *cover) shortlist(left room, n int) []*candidate {
	pinned := len(v.j.pinned)
	if left.examples == 0 {
		return nil
	}
	list := v.pick(room{left.tokens, min(left.examples, n)})[pinned:]
	for _, c := range v.pick(room{math.MaxInt, n})[pinned:] {
		if len(list) < n && left.fits(c) && !slices.Contains(list, c) {
			list = append(list, c)
		}
	}
	return list
}

// byPromise returns the open cases in the order to score them in when time may
// run out: a varied few first, and the rest by their worth alone.
func (v *cover) byPromise() []*candidate {
	const varied = 32
	promise := make([]float64, len(v.j.cases))
	for _, c := range v.j.open {
		promise[c.Index] = v.gain(c, v.worth)
	}
	first := v.shortlist(v.j.room, varied)
	rest := slices.DeleteFunc(slices.Clone(v.j.open), func(c *candidate) bool { return slices.Contains(first, c) })
	slices.SortStableFunc(rest, func(a, b *candidate) int { return cmp.Compare(promise[b.Index], promise[a.Index]) })
	return append(first, rest...)
}

// bid is a case's gain as it was after some number of picks.
type bid struct {
	*candidate
	gain  float64
	after int
}

// bids is a heap: the highest gain first, and then the lowest index.
type bids []bid

func (b bids) Len() int      { return len(b) }
func (b bids) Swap(i, k int) { b[i], b[k] = b[k], b[i] }
func (b bids) Less(i, k int) bool {
	return b[i].gain > b[k].gain || b[i].gain == b[k].gain && b[i].Index < b[k].Index
}
func (b *bids) Push(x any) { *b = append(*b, x.(bid)) }
func (b *bids) Pop() any {
	*b = (*b)[:len(*b)-1]
	return nil
}
