package kernel

// AVX2 without VNNI multiplies bytes into 16-bit sums of two, and widening each
// of those costs as much again. So its weights come in groups of eight, each
// scaled so that its products can be summed in 16 bits, and widened once.
//
// Four quads hold two groups: one in the first two bytes of each, and one in the
// last two. With any input from -127 to 127, written with 128 added:
//
//   - The magnitudes of a pair of weights sum to at most 128, so the instruction
//     does not saturate: 255·128 < 2¹⁵.
//   - Those of a group sum to at most 257. Its sum may wrap on the way, but less its
//     tag it fits again: 127·257 + 127 < 2¹⁵.
//
// A fifth quad holds the two 16-bit tags. A tag is 128 times the sum of the weights,
// which cancels the inputs' 128, plus the group's multiplier: its scale, in steps of
// its row. Widening applies that at no cost. Subtracting the whole tag takes the
// multiplier's square from the result, which the row's offset gives back.
const (
	groupQuads   = 4
	groupColumns = 4 * groupQuads
	// groupReach is the most that a pair, and half a group, sum to before rounding.
	groupReach = 126.5
	// maxMultiplier fills the bits that a multiple of 128 leaves free.
	maxMultiplier = 127
)

// groupsOf returns how many times groupColumns it takes to hold a row.
func groupsOf(columns int) int { return (columns + groupColumns - 1) / groupColumns }

// roundGroups is round for grouped weights. x has room for a whole last group.
func (s *Set) roundGroups(x []Vec, peak *Vec) (step Vec, offsets [Lanes]int32) {
	n := groupsOf(len(x))
	clear(x[len(x) : n*groupColumns])
	// The 2n sums, each below 2¹⁵ times its multiplier, must fit 32 bits together.
	limit := min(maxMultiplier, 1<<15/n)
	var by, squares Vec
	for lane := range Lanes {
		// Half a group sums to at most four peaks, and its multiplier is rounded up.
		by[lane] = float32(limit-1) / (4 * peak[lane])
		step[lane] = 1 / (groupReach * by[lane])
	}
	for lane := 0; lane < Lanes; lane += s.width {
		s.narrowGroups(&x[0][lane], &x[0][lane], &by[lane], &squares[lane], n)
	}
	for lane, sum := range squares {
		offsets[lane] = int32(sum)
	}
	return step, offsets
}
