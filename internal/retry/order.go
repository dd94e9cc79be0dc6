// Package retry prepares a second attempt at a function. It matches a test
// run's failures to cases, groups them by kind, and orders them so that a small
// budget shows each fault once before it shows any twice.
package retry

import (
	"cmp"
	"math"
	"slices"
	"strings"
)

// Case is what Order needs to know of a test case.
type Case struct {
	// Input is the call, or the whole text of a test that was not reduced to one.
	Input string
	// Expected is the result or the error, as source. It is empty for a whole test.
	Expected     string
	ExpectsError bool
	Failed       bool
	// Gave is what the last attempt gave, if that is known.
	Gave string
}

// Pick is a failed case's place in a retry.
type Pick struct {
	// Index is the case's position in Order's argument.
	Index int
	// Kind numbers the kinds of failure from 0, in the order that they are first shown.
	Kind int
	// First is set on the case that stands for its kind, and Alike counts the others of that kind.
	First bool
	Alike int
}

// maxVaried is how many failures are chosen for their variety. It is more than
// fit in a prompt, and keeps the work linear.
const maxVaried = 128

// failure is a failed case, with its features as indexes into a list of weights.
type failure struct {
	index, kind int
	size        float64
	features    []int
}

// Order returns the failed cases in the order that they should be shown: the
// smallest clear case of each kind, commonest kinds first, and then the others
// by how much each adds to those before it.
func Order(cases []Case) []Pick {
	failures, weights := describe(cases)
	slices.SortStableFunc(failures, func(a, b failure) int { return cmp.Compare(a.size, b.size) })

	members := map[int]int{}
	var firsts, others []failure
	for _, f := range failures {
		members[f.kind]++
		if members[f.kind] == 1 {
			firsts = append(firsts, f)
		} else {
			others = append(others, f)
		}
	}
	// A repair has to mend the rare faults too, so a kind's size counts for less than its cost.
	worth := func(f failure) float64 { return math.Sqrt(float64(members[f.kind])) / f.size }
	slices.SortStableFunc(firsts, func(a, b failure) int { return cmp.Compare(worth(b), worth(a)) })

	var picks []Pick
	numbers := map[int]int{}
	for number, f := range firsts {
		numbers[f.kind] = number
		pick := Pick{Index: f.index, Kind: number, First: true}
		if cases[f.index].Gave != "" { // else nothing shows that the others are alike
			pick.Alike = members[f.kind] - 1
		}
		picks = append(picks, pick)
		f.cover(weights)
	}
	sortByGain(others, weights)
	for _, f := range others {
		picks = append(picks, Pick{Index: f.index, Kind: numbers[f.kind]})
	}
	return picks
}

// sortByGain moves to the front, one at a time, the failure whose features are
// worth most for its size.
func sortByGain(failures []failure, weights []float64) {
	for done := range min(len(failures), maxVaried) {
		best, bestGain := done, 0.0
		for i := done; i < len(failures); i++ {
			if gain := failures[i].gain(weights); gain > bestGain {
				best, bestGain = i, gain
			}
		}
		chosen := failures[best]
		copy(failures[done+1:best+1], failures[done:best])
		failures[done] = chosen
		chosen.cover(weights)
	}
}

func (f failure) gain(weights []float64) float64 {
	sum := 0.0
	for _, feature := range f.features {
		sum += weights[feature]
	}
	return sum / f.size
}

// cover makes a shown failure's features worth less. They keep some worth, since
// a rule is often plain only from two cases.
func (f failure) cover(weights []float64) {
	for _, feature := range f.features {
		weights[feature] *= 0.1
	}
}

// describe finds the failures' kinds and features, and weighs each feature by
// how well it tells the cases that failed from the others.
func describe(cases []Case) (failures []failure, weights []float64) {
	kinds, ids := map[string]int{}, map[string]int{}
	for index, c := range cases {
		if !c.Failed {
			continue
		}
		kind := kindOf(c)
		f := failure{index: index, kind: intern(kinds, kind), size: sizeOf(c)}
		for _, feature := range append(inputFeatures(c), outputFeatures(c, kind)...) {
			f.features = append(f.features, intern(ids, feature))
		}
		failures = append(failures, f)
	}
	inFailed, inOthers := make([]float64, len(ids)), make([]float64, len(ids))
	for _, f := range failures {
		for _, id := range f.features {
			inFailed[id]++
		}
	}
	for _, c := range cases {
		if c.Failed {
			continue
		}
		for _, feature := range inputFeatures(c) {
			if id, known := ids[feature]; known {
				inOthers[id]++
			}
		}
	}
	for id, failed := range inFailed {
		share := failed / (failed + inOthers[id])
		weights = append(weights, share*share*math.Sqrt(failed))
	}
	return failures, weights
}

func intern(ids map[string]int, name string) int {
	id, known := ids[name]
	if !known {
		id = len(ids)
		ids[name] = id
	}
	return id
}

// sizeOf estimates what a failure costs to show, in bytes. One that gives no
// result to compare with is less clear, and counts double.
func sizeOf(c Case) float64 {
	const framing = 24
	size := float64(framing + len(c.Input) + len(c.Expected) + min(len(c.Gave), maxShown))
	if c.Expected == "" || c.Gave == "" {
		return 2 * size
	}
	return size
}

// inputFeatures are a call's tokens, and the classes of each two neighbours.
func inputFeatures(c Case) (features []string) {
	previous := ""
	for _, t := range tokensOf(c.Input) {
		class := classOf(t)
		features = append(features, "pair "+previous+class)
		if class != "0" {
			features = append(features, t)
		}
		previous = class
	}
	return distinct(features)
}

// outputFeatures are the kind, and the tokens by which the result was wrong.
func outputFeatures(c Case, kind string) []string {
	features := []string{"kind " + kind}
	if c.ExpectsError || c.Expected == "" || c.Gave == "" || strings.HasPrefix(kind, "error ") {
		return features
	}
	missing, extra := edits(differingParts(unquoted(c.Expected), unquoted(c.Gave)))
	for sign, tokens := range [][]string{missing, extra} {
		for _, t := range tokens {
			if classOf(t) == "0" {
				t = "0"
			}
			features = append(features, "-+"[sign:sign+1]+" "+t)
		}
	}
	return distinct(features)
}

func distinct(features []string) []string {
	slices.Sort(features)
	return slices.Compact(features)
}
