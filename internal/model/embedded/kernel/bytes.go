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
// the rows. Three quads of numbers come first, and then one for every four columns.
const (
	quadBytes = 4 * Block

	offsetQuad  = 0 // int32: cancels the 128 that makes inputs unsigned
	stepQuad    = 1 // float32: the worth of one unit
	biasQuad    = 2 // float32: the row times Smoothing.Mean
	headerQuads = 3
)

const (
	// radix is the size of the hadamard kernel's transform, and maxSpread that of
	// the largest that is built from it.
	radix, maxSpread = 8, 512
	// rounder, added to a small number, leaves the nearest integer in the low bits.
	rounder = 3 << 22
	// largestByte leaves out -128, which has no opposite.
	largestByte = 127
)

// Smoothing takes each input feature x to (x-Mean)·Gain. Every Gain is positive.
type Smoothing struct{ Mean, Gain []float32 }

// ByteSize is the length that Bytes must have.
func (w *Weights) ByteSize() int { return w.Rows() / Block * w.blockBytes() }

func (w *Weights) blockBytes() int { return (headerQuads + w.Columns/4) * quadBytes }

func (v *Vec) bits() *[Lanes]uint32 { return (*[Lanes]uint32)(unsafe.Pointer(v)) }

// round smooths and transforms x, and packs it into its own first quarter. It
// returns each lane's step, and the sum of its bytes without zero.
func (s *Set) round(x []Vec, smoothing Smoothing, zero float32) (step Vec, sums [Lanes]int32) {
	spread := 1
	for spread < maxSpread && len(x)%(spread*radix) == 0 {
		spread *= radix
	}
	var peak, by, offset, sum Vec
	for first := 0; first < len(x); first += spread {
		mean, gain := smoothing.Mean[first:][:spread], smoothing.Gain[first:][:spread]
		for lane := 0; lane < Lanes; lane += s.width {
			s.smooth(&x[first][lane], &mean[0], &gain[0], spread)
			s.transform(x[first:][:spread], lane)
			s.magnitude(&peak[lane], &x[first][lane], spread)
		}
	}
	// The transform is not normalized until here.
	norm := float32(math.Sqrt(float64(spread)))
	for lane := range Lanes {
		by[lane] = largestByte / max(peak[lane], 1e-30)
		step[lane] = 1 / (by[lane] * norm)
		offset[lane] = rounder + zero
	}
	for lane := 0; lane < Lanes; lane += s.width {
		s.narrow(&x[0][lane], &x[0][lane], &by[lane], &offset[lane], &sum[lane], len(x)/4)
	}
	for lane, bits := range sum.bits() {
		sums[lane] = int32(bits - uint32(len(x))*math.Float32bits(rounder+zero))
	}
	return step, sums
}

// transform applies the Hadamard transform of x's length, a power of radix, to
// one register's lanes.
func (s *Set) transform(x []Vec, lane int) {
	for n := 1; n < len(x); n *= radix {
		for first := 0; first < len(x); first += radix * n {
			s.hadamard(&x[first][lane], n, n*int(unsafe.Sizeof(x[0])))
		}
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
	for ; first < end; first += Lanes {
		count := min(Lanes, end-first)
		for lane := 0; lane < count; lane += 4 {
			widenFour(x, lane, w, first+lane)
		}
		m.Product(biases, w.Smoothing.Mean, 0, 1, x, false)
		var header [headerQuads]Vec
		steps, sums := m.round(x, inverse, 0)
		header[stepQuad], header[biasQuad] = steps, biases[0]
		for lane, sum := range sums {
			header[offsetQuad].bits()[lane] = uint32(-128 * sum)
		}
		for lane := 0; lane < count; lane += Block {
			block := w.Bytes[(first+lane)/Block*w.blockBytes():][:w.blockBytes()]
			quads := unsafe.Slice((*[Block]float32)(unsafe.Pointer(&block[0])), len(block)/quadBytes)
			copyLanes(quads[:headerQuads], header[:], lane)
			copyLanes(quads[headerQuads:], x, lane)
		}
	}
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
	size := w.blockBytes()
	blocks, inputs := w.Bytes[first/Block*size:], x.vecs[:w.Columns/4]
	for outputs := range slices.Chunk(out, Block) {
		block, start := blocks[:size], m.start(outputs, accumulate)
		blocks = blocks[size:]
		for row := 0; row < Block; row += m.blockRows {
			for lane := 0; lane < Lanes; lane += m.blockLanes {
				m.productBytes(&outputs[row][lane], &start[row][lane], &inputs[0][lane], &block[4*row], len(inputs), &x.step[lane])
			}
		}
	}
}
