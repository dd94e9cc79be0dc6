package kernel

import (
	"slices"
	"unsafe"
)

// A product at Word precision scales each token and each row of weights to a norm of
// LargestWord. It rounds a Block of bfloat16 rows as it comes to them, so all that is
// kept for it is each row's unit, at the end of Weights.Bytes. A place holds two
// neighbouring columns, as the model's file does.

// HasWordWeights reports whether the set has products at Word precision.
func (s *Set) HasWordWeights() bool { return s.weightWords != nil }

// takesWords reports whether the rows of w fill whole registers as words.
func (s *Set) takesWords(w *Weights) bool { return s.HasWordWeights() && w.Columns%(2*s.width) == 0 }

// rowUnits is the worth of one unit of each row's words.
func (w *Weights) rowUnits() []float32 {
	rows := w.Rows()
	return unsafe.Slice((*float32)(unsafe.Pointer(&w.Bytes[len(w.Bytes)-4*rows])), rows)
}

func (m *Multiplier) prepareWords(x []Vec) Operand {
	for len(m.ones) < len(x) {
		m.ones = append(m.ones, 1)
	}
	unit := m.Normalize(x, m.ones)
	words := x[:len(x)/2]
	for i := range words {
		m.Join(words[i][:], x[2*i][:], x[2*i+1][:])
	}
	return Operand{vecs: words, precision: Word, step: unit}
}

func (m *Multiplier) projectWords(out []Vec, w *Weights, first int, x *Operand, accumulate bool) {
	places := w.Columns / 2
	rowStep := places + m.width // with room for the unit
	m.wide = slices.Grow(m.wide[:0], Block*rowStep)[:Block*rowStep]
	units := w.rowUnits()
	for outputs := range slices.Chunk(out, Block) {
		for i, unit := range units[first:][:Block] {
			row := m.wide[i*rowStep:]
			row[places] = 1 / unit
			m.weightWords(&row[0], &w.Row(first + i)[0], &row[places], places/m.width)
			row[places] = unit
		}
		sums := outputs
		if accumulate {
			sums = m.sums
		}
		m.productWordsWhileFetching(sums, m.wide, rowStep, 1, x.vecs[:places], &x.step, w.blockAfter(first))
		if accumulate {
			m.Add(outputs, sums)
		}
		first += Block
	}
}
