package rank

import (
	"slices"

	"exemplar/internal/lang"
	"exemplar/internal/rank/trait"
)

// described is the traits of a suite's cases. Those too long to show are among them,
// so that what counts as rare does not depend on the budget.
type described struct {
	index *trait.Index
	// cases are in the order that the index has them.
	cases []*Candidate
	// features holds each case's traits and labels by request index. The labels are
	// numbered after all the traits.
	features [][]int32
	labels   []string
	// receivers holds the trait that names each case's receiver, or -1.
	receivers []int32
}

// describe reads nothing that measure writes, so the two can run at once.
func (s *suite) describe(function lang.Function) *described {
	d := &described{features: make([][]int32, len(s.cases)), receivers: slices.Repeat([]int32{-1}, len(s.cases))}
	for i := range s.cases {
		if c := &s.cases[i]; c.standing == "" && !c.Oversize {
			d.cases = append(d.cases, c)
		}
	}
	d.index = trait.NewIndex(function, s.description, len(d.cases))
	for _, c := range d.cases {
		traits := d.index.Add(&c.Case)
		d.features[c.Index] = traits
		if len(c.Calls) > 0 && c.Calls[0].Receiver != nil {
			if i := slices.IndexFunc(traits, func(t int32) bool { return d.index.Traits[t].IsReceiver() }); i >= 0 {
				d.receivers[c.Index] = traits[i]
			}
		}
	}
	d.addLabels()
	return d
}

func (d *described) addLabels() {
	numbers := map[string]int32{}
	for _, c := range d.cases {
		labels := slices.Clone(c.Covers)
		slices.Sort(labels)
		for _, label := range slices.Compact(labels) {
			if _, known := numbers[label]; !known {
				numbers[label] = int32(len(d.index.Traits) + len(d.labels))
				d.labels = append(d.labels, label)
			}
			d.features[c.Index] = append(d.features[c.Index], numbers[label])
		}
	}
}
