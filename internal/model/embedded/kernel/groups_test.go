package kernel

import (
	"encoding/binary"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

// groupedRow reads one row of the first block: each weight times its multiplier, and the step.
func groupedRow(w *Weights, row int) (weights []int, step float32) {
	quad := func(i int) []byte { return w.Bytes[i*quadBytes+4*row:] }
	for column := range w.Columns {
		first := headerQuads + column/groupColumns*(groupQuads+1)
		weight := int8(quad(first + column%groupColumns/4)[column%4])
		multiplier := quad(first + groupQuads)[column%4/2*2] & maxMultiplier
		weights = append(weights, int(weight)*int(multiplier))
	}
	return weights, math.Float32frombits(binary.LittleEndian.Uint32(quad(stepQuad)))
}

// awkward returns a Block of rows whose transforms are flat, spiked, zero and random.
func (in inputs) awkward(m *Multiplier, columns int) *Weights {
	const one = 0x3f80
	w := in.weights(Block, columns)
	clear(w.Data[:4*columns])
	w.Row(0)[0], w.Row(1)[columns-1] = one, one
	copy(w.Row(2), slices.Repeat([]uint16{one}, columns))
	w.Smoothing = Smoothing{Mean: make([]float32, columns), Gain: slices.Repeat([]float32{1}, columns)}
	w.Bytes = make([]byte, m.ByteSize(w))
	m.Quantize(w, 0, Block)
	return w
}

// Each row meets the two inputs that make its sums largest, and random ones.
func TestGroupsNeverOverflow(t *testing.T) {
	for _, set := range slices.DeleteFunc(native(), func(s Set) bool { return s.narrowGroups == nil }) {
		for _, columns := range []int{8, 72, 512, 576, 8192, 32768} {
			m, in := NewMultiplier(&set), inputs{rand.New(rand.NewPCG(1, 1))}
			w := in.awkward(m, columns)
			var tokens [Lanes][]int
			x := Operand{vecs: NewVecs(columns), precision: Byte, step: Filled(1)}
			for lane := range tokens {
				weights, _ := groupedRow(w, lane%Block)
				for column, weight := range weights {
					along := int(math.Copysign(largestByte, float64(weight)))
					value := []int{along, -along, largestByte, in.IntN(2*largestByte+1) - largestByte}[lane/Block]
					tokens[lane] = append(tokens[lane], value)
					x.vecs[column/4].bits()[lane] |= uint32(value+int(set.zeroByte)) << (8 * (column % 4))
				}
			}
			out := NewVecs(Block)
			m.Project(out, w, 0, &x, false)
			for row := range out {
				weights, step := groupedRow(w, row)
				for lane, token := range tokens {
					sum := 0
					for column, weight := range weights {
						sum += weight * token[column]
					}
					require.Equal(t, float32(sum)*step, out[row][lane], "%d columns, row %d, lane %d", columns, row, lane)
				}
			}
		}
	}
}
