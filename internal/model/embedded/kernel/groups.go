package kernel

import "math"

// AVX2 without VNNI multiplies bytes into 16-bit sums of two, and widening each
// of those costs as much again. So its weights come in groups of sixteen, each
// scaled so that its products can be summed in 16 bits, and widened once.
//
// Eight quads hold two groups: one in the first two bytes of each, and one in the
// last two. Inputs are written with 128 added. Rounding adds at most 1 to the sum
// of a pair, and 2 to the norm of a group, and so:
//
//   - No weight, and no sum of a pair, is over 127 before rounding. The instruction
//     does not saturate, as 255·128 < 2¹⁵.
//   - A group's norm is at most weightNorm, and that of its inputs inputNorm. Its sum
//     may wrap on the way, but less its tag it fits again, as 162·201 + 127 < 2¹⁵.
//
// A ninth quad holds the two 16-bit tags. A tag is 128 times the sum of the weights,
// which cancels the inputs' 128, plus the group's multiplier: its scale, in steps of
// its row. Widening applies that at no cost. Subtracting the whole tag takes the
// multiplier's square from the result, which the row's offset gives back.
const (
	groupQuads            = 8
	groupColumns          = 4 * groupQuads
	weightNorm, inputNorm = 160, 199
	// maxMultiplier fills the bits that a multiple of 128 leaves free.
	maxMultiplier = 127
)

// groupsOf returns how many times groupColumns it takes to hold a row.
func groupsOf(columns int) int { return (columns + groupColumns - 1) / groupColumns }

// limitGroups raises the peak of some inputs, if need be, so that round leaves no
// group with a norm over inputNorm.
func (s *Set) limitGroups(x []Vec, peak *Vec) {
	n := padGroups(x)
	var squares Vec
	for lane := 0; lane < Lanes; lane += s.width {
		s.largestGroup(&squares[lane], &x[0][lane], n)
	}
	for lane, sum := range squares {
		peak[lane] = max(peak[lane], float32(math.Sqrt(float64(sum)))*largestByte/inputNorm)
	}
}

// padGroups fills x's last group with zeros, in its spare capacity, and returns groupsOf it.
func padGroups(x []Vec) int {
	n := groupsOf(len(x))
	clear(x[len(x) : n*groupColumns])
	return n
}

// roundGroups is round for grouped weights.
func (s *Set) roundGroups(x []Vec, peak *Vec) (step Vec, offsets [Lanes]int32) {
	n := padGroups(x)
	// The 2n sums, each below 2¹⁵ times its multiplier, must fit 32 bits together.
	limit := min(maxMultiplier, 1<<15/n)
	var by, squares Vec
	for lane := range Lanes {
		// The largest step is that of a group of peaks, and multipliers are rounded up.
		step[lane] = 4 * peak[lane] / weightNorm / float32(limit-1)
		by[lane] = 1 / step[lane]
	}
	for lane := 0; lane < Lanes; lane += s.width {
		s.narrowGroups(&x[0][lane], &x[0][lane], &by[lane], &squares[lane], n)
	}
	for lane, sum := range squares {
		offsets[lane] = int32(sum)
	}
	return step, offsets
}
