package kernel

import (
	"math"
	"unsafe"
)

// Attention's operands are too sensitive for bytes, and are multiplied as words:
// int16s, two to the place of a float32. Element i of a vector shares its place
// with element i+n/2. Sums of words are exact, so their order does not matter.

// LargestWord is the largest magnitude that Join takes.
const LargestWord = math.MaxInt16

// HasWords reports whether the set has the methods of this file.
func (s *Set) HasWords() bool { return s.productWords != nil }

// Join rounds low and high to the two words of each place of dst. All three have
// room up to a multiple of Lanes places, which it may read and write.
func (s *Set) Join(dst, low, high []float32) {
	n := (len(dst) + s.width - 1) / s.width
	_, _, _ = dst[:n*s.width], low[:n*s.width], high[:n*s.width]
	s.join(&dst[0], &low[0], &high[0], n)
}

// Words packs x, of an even length, into its first half, and returns that.
func (s *Set) Words(x []Vec) []Vec {
	half := len(x) / 2
	s.join(&x[0][0], &x[0][0], &x[half][0], half*Lanes/s.width)
	return x[:half]
}

// Normalize scales each token of x to a norm of LargestWord, and returns the worth
// of one unit. The product of two such vectors fits 32 bits.
func (s *Set) Normalize(x []Vec, ones []float32) Vec {
	unit := s.wordUnits(x)
	var by Vec
	for lane := range by {
		by[lane] = 1 / unit[lane]
	}
	s.Scale(x, x, &by, ones)
	return unit
}

// wordUnits returns each lane's norm over LargestWord, never zero.
func (s *Set) wordUnits(x []Vec) (units Vec) {
	s.sumSquares(&units[0], &x[0][0], len(x))
	for lane, sum := range units {
		units[lane] = float32(math.Sqrt(float64(sum+1e-30))) / LargestWord
	}
	return units
}

// ProductWords is Product for words, with nothing to add to. A row of a is followed
// by the worth of its unit, as one more element, and unit is that of x.
func (s *Set) ProductWords(out []Vec, a []float32, rowStep, step int, x []Vec, unit *Vec) {
	s.productWordsWhileFetching(out, a, rowStep, step, x, unit, nil)
}

func (s *Set) productWordsWhileFetching(out []Vec, a []float32, rowStep, step int, x []Vec, unit *Vec, ahead []uint16) {
	const size = int(unsafe.Sizeof(a[0]))
	_ = a[(len(out)-1)*rowStep+len(x)*step+1:]
	for row := 0; row < len(out); row += s.blockRows {
		outputs := out[row : row+s.blockRows]
		for lane := 0; lane < Lanes; lane += s.blockLanes {
			fetch := s.takeShare(&ahead, 2*len(x), a)
			s.productWords(&outputs[0][lane], &unit[lane], &x[0][lane], &a[row*rowStep], len(x), size*rowStep, size*step, fetch)
		}
	}
}
