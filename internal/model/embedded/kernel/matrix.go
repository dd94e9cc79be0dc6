package kernel

import (
	"math"
	"runtime"
	"slices"
	"unsafe"
)

// Block is the number of outputs that a product computes at a time.
const Block = 8

// Weights is a row-major bfloat16 matrix with an even number of columns.
type Weights struct {
	Data    []uint16
	Columns int
	// Bytes is nil, or the same matrix as Quantize writes it for Smoothing.
	Bytes     []byte
	Smoothing Smoothing
}

// Rows is the number of outputs.
func (w *Weights) Rows() int { return len(w.Data) / w.Columns }

// Row returns the weights of one output.
func (w *Weights) Row(row int) []uint16 { return w.Data[row*w.Columns:][:w.Columns] }

// Float32 converts one bfloat16.
func Float32(bfloat16 uint16) float32 { return math.Float32frombits(uint32(bfloat16) << 16) }

// NewVecs returns n Vecs that start on a cache line, which Go's allocator
// grants to every size that is a power of two or more than 32 KiB. There is
// capacity for a Block more, and to fill the last group.
func NewVecs(n int) []Vec { return make([]Vec, max(n+groupColumns, 257))[:n] }

// Multiplier is one goroutine's way to a Set's matrix products.
type Multiplier struct {
	*Set
	zeros, sums []Vec
	wide, ones  []float32
	rows        []Vec
}

// NewMultiplier returns a Multiplier with scratch space of its own.
func NewMultiplier(set *Set) *Multiplier {
	return &Multiplier{Set: set, zeros: NewVecs(Block), sums: NewVecs(Block)}
}

// Operand is the input of Project, from Prepare.
type Operand struct {
	vecs      []Vec
	precision Precision
	// step is the worth of one unit of each token's bytes or words.
	step Vec
}

// Precision is how a product's inputs are rounded.
type Precision int

const (
	// Full is float32.
	Full Precision = iota
	// Half is bfloat16 where the Set multiplies that, and otherwise Full.
	Half
	// Word is 16-bit integers where the Set and the matrix allow, and otherwise Full.
	// It needs Weights.Bytes.
	Word
	// Byte is 8 bits, for the weights too. It needs Weights.Bytes.
	Byte
)

// Prepare returns x as an Operand, in x's own memory, for w and for any weights
// with the same Smoothing. x comes from NewVecs.
func (m *Multiplier) Prepare(x []Vec, w *Weights, precision Precision) Operand {
	switch {
	case precision == Byte:
		peak := m.even(x, w.Smoothing)
		if m.narrowGroups != nil {
			m.limitGroups(x, &peak)
		}
		step, _ := m.round(x, &peak, m.zeroByte)
		return Operand{vecs: x[:len(x)/4], precision: Byte, step: step}
	case precision == Word && m.takesWords(w):
		return m.prepareWords(x)
	case precision == Half && m.pair != nil:
		m.pair(&x[0][0], &x[0][0], len(x)/2)
		return Operand{vecs: x[:len(x)/2], precision: Half}
	}
	return Operand{vecs: x, precision: Full}
}

// Project sets out[r] to row first+r of w times x, or adds that to it. Both first
// and the length of out are multiples of Block.
func (m *Multiplier) Project(out []Vec, w *Weights, first int, operand *Operand, accumulate bool) {
	if operand.precision == Byte {
		m.projectBytes(out, w, first, operand, accumulate)
		return
	}
	if operand.precision == Word {
		m.projectWords(out, w, first, operand, accumulate)
		return
	}
	x, size := operand.vecs, Block*w.Columns
	for row := 0; row < len(out); row += Block {
		block, outputs := w.Data[(first+row)*w.Columns:][:size], out[row:row+Block]
		ahead := w.blockAfter(first + row)
		if operand.precision == Full {
			m.wide = slices.Grow(m.wide[:0], size)[:size]
			m.widen(&m.wide[0], &block[0], size/m.width)
			m.productWhileFetching(outputs, m.wide, w.Columns, 1, x[:w.Columns], accumulate, ahead)
			continue
		}
		_ = x[w.Columns/2-1]
		m.productPairs(&outputs[0][0], &m.start(outputs, accumulate)[0][0], &x[0][0], &block[0], w.Columns/2, 2*w.Columns, unsafe.Pointer(&ahead[0]))
	}
}

// blockAfter returns the weights to prefetch during the Block that starts at a row.
func (w *Weights) blockAfter(row int) []uint16 {
	size := Block * w.Columns
	next := w.Data[min(row*w.Columns+size, len(w.Data)-size):][:size]
	touch(next)
	return next
}

// takeShare cuts from ahead what one call of a kernel prefetches over some columns, and
// returns its start. With nothing ahead, that is the start of cached.
func (s *Set) takeShare(ahead *[]uint16, columns int, cached []float32) unsafe.Pointer {
	if len(*ahead) == 0 {
		return unsafe.Pointer(&cached[0])
	}
	share := unsafe.Pointer(&(*ahead)[0])
	*ahead = (*ahead)[columns*s.blockRows*s.blockLanes/Lanes:]
	return share
}

// touch has the system map the pages of some weights, if it has not yet. A prefetch
// from any other page does nothing, and takes as long as many products.
func touch(weights []uint16) {
	const step = 1 << 14 // well within what one page fault maps
	for i := len(weights) - 1; i >= 0; i -= step {
		runtime.KeepAlive(weights[i])
	}
}

// Product sets out[r] to Σ a[r·rowStep + k·step]·x[k], or adds that to it, in
// the order of k. The length of out is one that Padded returns.
func (m *Multiplier) Product(out []Vec, a []float32, rowStep, step int, x []Vec, accumulate bool) {
	m.productWhileFetching(out, a, rowStep, step, x, accumulate, nil)
}

// productWhileFetching is Product, which meanwhile brings a block of weights from memory.
func (m *Multiplier) productWhileFetching(out []Vec, a []float32, rowStep, step int, x []Vec, accumulate bool, ahead []uint16) {
	const size = int(unsafe.Sizeof(a[0]))
	_ = a[(len(out)-1)*rowStep+(len(x)-1)*step+1:]
	for row := 0; row < len(out); row += m.blockRows {
		outputs := out[row : row+m.blockRows]
		start := m.start(outputs, accumulate)
		for lane := 0; lane < Lanes; lane += m.blockLanes {
			fetch := m.takeShare(&ahead, len(x), a)
			m.product(&outputs[0][lane], &start[0][lane], &x[0][lane], &a[row*rowStep], len(x), size*rowStep, size*step, fetch)
		}
	}
}

// Padded returns the least length of n or more that Product takes. It is never
// past the next multiple of Block.
func (s *Set) Padded(n int) int { return (n + s.blockRows - 1) / s.blockRows * s.blockRows }

func (m *Multiplier) start(out []Vec, accumulate bool) []Vec {
	if accumulate {
		return out
	}
	return m.zeros
}
