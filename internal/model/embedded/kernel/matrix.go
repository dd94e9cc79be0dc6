package kernel

import (
	"math"
	"slices"
	"unsafe"
)

// Block is the number of outputs that a product computes at a time.
const Block = 8

// Weights is a row-major bfloat16 matrix with an even number of columns.
type Weights struct {
	Data    []uint16
	Columns int
}

// From returns the matrix without the rows before row.
func (w Weights) From(row int) Weights { return Weights{w.Data[row*w.Columns:], w.Columns} }

// Float32 converts one bfloat16.
func Float32(bfloat16 uint16) float32 { return math.Float32frombits(uint32(bfloat16) << 16) }

// NewVecs returns n Vecs that start on a cache line, which Go's allocator
// grants to every size that is a power of two or more than 32 KiB.
func NewVecs(n int) []Vec { return make([]Vec, max(n, 257))[:n] }

// Multiplier is one goroutine's way to a Set's matrix products.
type Multiplier struct {
	*Set
	zeros []Vec
	wide  []float32
}

// NewMultiplier returns a Multiplier with scratch space of its own.
func NewMultiplier(set *Set) *Multiplier { return &Multiplier{Set: set, zeros: NewVecs(Block)} }

// Operand is the input of Project, in the form that its Set multiplies fastest.
type Operand []Vec

// Prepare returns x as an Operand, in x's own memory.
func (s *Set) Prepare(x []Vec) Operand {
	if s.pair == nil {
		return x
	}
	s.pair(&x[0][0], &x[0][0], len(x)/2)
	return x[:len(x)/2]
}

// Project sets out[r] to row r of w times x, or adds that to it. The length of
// out is a multiple of Block.
func (m *Multiplier) Project(out []Vec, w Weights, x Operand, accumulate bool) {
	size := Block * w.Columns
	for row := 0; row < len(out); row += Block {
		block, outputs := w.Data[row*w.Columns:][:size], out[row:row+Block]
		if m.productPairs == nil {
			m.wide = slices.Grow(m.wide[:0], size)[:size]
			m.widen(&m.wide[0], &block[0], size/m.width)
			m.Product(outputs, m.wide, w.Columns, 1, x[:w.Columns], accumulate)
			continue
		}
		_ = x[w.Columns/2-1]
		ahead := &w.Data[min((row+Block)*w.Columns, len(w.Data)-1)]
		m.productPairs(&outputs[0][0], &m.start(outputs, accumulate)[0][0], &x[0][0], &block[0], w.Columns/2, 2*w.Columns, ahead)
	}
}

// Product sets out[r] to Σ a[r·rowStep + k·step]·x[k], or adds that to it, in
// the order of k. The length of out is a multiple of Block.
func (m *Multiplier) Product(out []Vec, a []float32, rowStep, step int, x []Vec, accumulate bool) {
	const size = int(unsafe.Sizeof(a[0]))
	_ = a[(len(out)-1)*rowStep+(len(x)-1)*step]
	for row := 0; row < len(out); row += m.blockRows {
		outputs := out[row : row+m.blockRows]
		start := m.start(outputs, accumulate)
		for lane := 0; lane < Lanes; lane += m.blockLanes {
			m.product(&outputs[0][lane], &start[0][lane], &x[0][lane], &a[row*rowStep], len(x), size*rowStep, size*step)
		}
	}
}

func (m *Multiplier) start(out []Vec, accumulate bool) []Vec {
	if accumulate {
		return out
	}
	return m.zeros
}
