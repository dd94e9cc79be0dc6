package kernel

import (
	"math"
	"slices"
	"unsafe"
)

// Rounding to 8 bits loses least when a token's features, and a row's weights,
// are all of one size. Both sides of a product are brought near that in ways that
// cancel: a Smoothing evens out the features that are always large, and a
// Hadamard transform spreads those that are large for one token.

// Weights.Bytes holds a Block of rows at a time, as quads: four bytes for each of
// the rows. Three quads of numbers come first, and then one for every four columns,
// or the groups that groups.go describes.
const (
	quadBytes = 4 * Block

	offsetQuad  = 0 // int32: the start of the sum, which cancels the inputs' zeroByte
	stepQuad    = 1 // float32: the worth of one unit
	biasQuad    = 2 // float32: the row times Smoothing.Mean
	headerQuads = 3
)

const (
	// radix is the size of the hadamard kernel's transform, and maxSpread the most
	// consecutive features that are mixed with it.
	radix, maxSpread = 8, 512
	// rounder, added to a small number, leaves the nearest integer in the low bits.
	rounder = 3 << 22
	// largestByte leaves out -128, which has no opposite.
	largestByte = 127
)

// Smoothing takes each input feature x to (x-Mean)·Gain. Every Gain is positive.
type Smoothing struct{ Mean, Gain []float32 }

// ByteSize is the length that w.Bytes must have.
func (s *Set) ByteSize(w *Weights) int {
	size := w.Rows() / Block * s.blockBytes(w)
	if s.takesWords(w) {
		size += 4 * w.Rows()
	}
	return size
}

func (s *Set) blockBytes(w *Weights) int {
	n, quads := s.byteLoop(w)
	return (headerQuads + n*quads) * quadBytes
}

// byteLoop returns productBytes's n, and the quads that it reads each of n times.
func (s *Set) byteLoop(w *Weights) (n, quads int) {
	if s.narrowGroups != nil {
		return groupsOf(w.Columns), groupQuads + 1
	}
	return w.Columns / 4, 1
}

func (v *Vec) bits() *[Lanes]uint32 { return (*[Lanes]uint32)(unsafe.Pointer(v)) }

// spreadsOf returns how many of some features the transform mixes: in its first
// stage, which takes consecutive ones, and in all. Where the first stage leaves radix
// parts or more, a second mixes those. Neither is normalized, so a product comes out
// total times too large.
func spreadsOf(features int) (first, total int) {
	first = 1
	for first < maxSpread && features%(first*radix) == 0 {
		first *= radix
	}
	if features >= radix*first {
		return first, radix * first
	}
	return first, first
}

// even smooths and transforms x. It returns each lane's largest magnitude, never zero.
func (s *Set) even(x []Vec, smoothing Smoothing) Vec {
	spread, total := spreadsOf(len(x))
	for first := 0; first < len(x); first += spread {
		part, mean, gain := x[first:][:spread], smoothing.Mean[first:][:spread], smoothing.Gain[first:][:spread]
		for lane := 0; lane < Lanes; lane += s.width {
			s.smooth(&part[0][lane], &mean[0], &gain[0], spread)
			for size := radix; size <= spread; size *= radix {
				s.mix(part, size, lane)
			}
		}
	}
	if total > spread {
		for lane := 0; lane < Lanes; lane += s.width {
			s.mix(x, len(x), lane)
		}
	}
	peak := Filled(1e-30)
	s.magnitude(&peak[0], &x[0][0], len(x))
	return peak
}

// round packs x into its own first quarter, with zero added to each byte. It returns
// each lane's step, and the offset with which such weights cancel the inputs' zeroByte.
func (s *Set) round(x []Vec, peak *Vec, zero float32) (step Vec, offsets [Lanes]int32) {
	var by, offset, sum Vec
	for lane := range Lanes {
		by[lane] = largestByte / peak[lane]
		step[lane] = 1 / by[lane]
		offset[lane] = rounder + zero
	}
	for lane := 0; lane < Lanes; lane += s.width {
		s.narrow(&x[0][lane], &x[0][lane], &by[lane], &offset[lane], &sum[lane], len(x)/4)
	}
	for lane, bits := range sum.bits() {
		offsets[lane] = -int32(s.zeroByte) * int32(bits-uint32(len(x))*math.Float32bits(rounder+zero))
	}
	return step, offsets
}

// mix applies one stage of the transform to one register's lanes. It cuts each run
// of size Vecs into radix parts, and mixes those.
func (s *Set) mix(x []Vec, size, lane int) {
	n := size / radix
	for first := 0; first < len(x); first += size {
		s.hadamard(&x[first][lane], n, n*int(unsafe.Sizeof(x[0])))
	}
}

// Quantize writes the rows from first up to end, both multiples of Block, into
// w.Bytes. It lays them across the lanes, and rounds them as it would tokens.
func (m *Multiplier) Quantize(w *Weights, first, end int) {
	inverse := Smoothing{Mean: make([]float32, w.Columns), Gain: make([]float32, w.Columns)}
	for i, gain := range w.Smoothing.Gain {
		inverse.Gain[i] = 1 / gain
	}
	if len(m.rows) < w.Columns+Block {
		m.rows = NewVecs(w.Columns + Block)
	}
	x, biases := m.rows[:w.Columns], m.rows[w.Columns:][:m.Padded(1)]
	_, spread := spreadsOf(w.Columns)
	for ; first < end; first += Lanes {
		count := min(Lanes, end-first)
		for lane := 0; lane < count; lane += 4 {
			widenFour(x, lane, w, first+lane)
		}
		if m.takesWords(w) {
			units := m.wordUnits(x)
			copy(w.rowUnits()[first:], units[:count])
		}
		m.Product(biases, w.Smoothing.Mean, 0, 1, x, false)
		header := [headerQuads]Vec{biasQuad: biases[0]}
		steps, offsets := m.roundWeights(x, inverse)
		for lane, step := range steps {
			header[stepQuad][lane] = step / float32(spread)
			header[offsetQuad].bits()[lane] = uint32(offsets[lane])
		}
		for lane := 0; lane < count; lane += Block {
			block := w.Bytes[(first+lane)/Block*m.blockBytes(w):][:m.blockBytes(w)]
			quads := unsafe.Slice((*[Block]float32)(unsafe.Pointer(&block[0])), len(block)/quadBytes)
			copyLanes(quads[:headerQuads], header[:], lane)
			copyLanes(quads[headerQuads:], x[:len(quads)-headerQuads], lane)
		}
	}
}

func (s *Set) roundWeights(x []Vec, smoothing Smoothing) (step Vec, offsets [Lanes]int32) {
	peak := s.even(x, smoothing)
	if s.narrowGroups != nil {
		return s.roundGroups(x, &peak)
	}
	return s.round(x, &peak, 0)
}

// widenFour lays four rows of w along x, from one lane on.
func widenFour(x []Vec, lane int, w *Weights, row int) {
	a, b, c, d := w.Row(row)[:len(x)], w.Row(row + 1)[:len(x)], w.Row(row + 2)[:len(x)], w.Row(row + 3)[:len(x)]
	for i := range x {
		to := (*[4]uint32)(x[i].bits()[lane:])
		to[0], to[1], to[2], to[3] = uint32(a[i])<<16, uint32(b[i])<<16, uint32(c[i])<<16, uint32(d[i])<<16
	}
}

func copyLanes(quads [][Block]float32, from []Vec, lane int) {
	for i := range quads {
		quads[i] = [Block]float32(from[i][lane:])
	}
}

func (m *Multiplier) projectBytes(out []Vec, w *Weights, first int, x *Operand, accumulate bool) {
	size := m.blockBytes(w)
	share := size * m.blockRows * m.blockLanes / (Block * Lanes)
	n, _ := m.byteLoop(w)
	blocks, inputs := w.Bytes[first/Block*size:], x.vecs[:w.Columns/4]
	for outputs := range slices.Chunk(out, Block) {
		block, start := blocks[:size], m.start(outputs, accumulate)
		blocks = blocks[size:]
		lead := size
		for row := 0; row < Block; row += m.blockRows {
			for lane := 0; lane < Lanes; lane += m.blockLanes {
				m.productBytes(&outputs[row][lane], &start[row][lane], &inputs[0][lane], &block[4*row], n, &x.step[lane], lead)
				lead += share
			}
		}
	}
}
