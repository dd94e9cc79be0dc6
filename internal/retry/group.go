// Package retry prepares a second attempt at a function. It matches a test
// run's failures to cases, and groups them by kind, so that a small
// budget shows each fault once before it shows any twice.
package retry

import (
	"cmp"
	"slices"
)

// Case is what Group needs to know of a test case.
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

// Kind is some failures that look like one fault.
type Kind struct {
	// First is the position of the smallest clear one in Group's argument.
	First int
	// Alike counts the others, if the failures say how they failed.
	Alike int
}

// Group returns the kinds of failure among some cases, commonest first.
func Group(cases []Case) (kinds []Kind) {
	numbers := map[string]int{}
	for i, c := range cases {
		if !c.Failed {
			continue
		}
		name := kindOf(c)
		number, known := numbers[name]
		if !known {
			numbers[name], kinds = len(kinds), append(kinds, Kind{First: i})
			continue
		}
		kind := &kinds[number]
		if c.Gave != "" {
			kind.Alike++
		}
		if sizeOf(c) < sizeOf(cases[kind.First]) {
			kind.First = i
		}
	}
	slices.SortStableFunc(kinds, func(a, b Kind) int { return cmp.Compare(b.Alike, a.Alike) })
	return kinds
}

// sizeOf estimates what a failure costs to show, in bytes. One that gives no
// result to compare with is less clear, and counts double.
func sizeOf(c Case) int {
	const framing = 24
	size := framing + len(c.Input) + len(c.Expected) + min(len(c.Gave), maxShown)
	if c.Expected == "" || c.Gave == "" {
		return 2 * size
	}
	return size
}
