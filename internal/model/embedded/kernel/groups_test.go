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

// hardInputs gives each row of w four tokens: one along each of its groups, which makes
// their sums largest, the opposite, one that makes a pair's sum largest, and a random one.
func (in inputs) hardInputs(w *Weights) []Vec {
	x := in.vecs(w.Columns, 1)
	groupOf := func(column int) [2]int { return [2]int{column / groupColumns, column % 4 / 2} }
	for row := range Block {
		weights, _ := groupedRow(w, row)
		norms := map[[2]int]float64{}
		for column, weight := range weights {
			norms[groupOf(column)] = math.Hypot(norms[groupOf(column)], float64(weight))
		}
		for column, weight := range weights {
			along := float32(float64(weight) / max(norms[groupOf(column)], 1))
			x[column][row], x[column][Block+row], x[column][2*Block+row] = along, -along, 0
			if column%groupColumns/4 == column/groupColumns%groupQuads {
				x[column][2*Block+row] = 1
			}
		}
	}
	return x
}

func TestGroupsNeverOverflow(t *testing.T) {
	for _, set := range slices.DeleteFunc(native(), func(s Set) bool { return s.narrowGroups == nil }) {
		for _, columns := range []int{8, 72, 512, 576, 8192, 32768} {
			m, in := NewMultiplier(&set), inputs{rand.New(rand.NewPCG(1, 1))}
			w := in.awkward(m, columns)
			x, peak, out := in.hardInputs(w), Filled(1e-30), NewVecs(Block)
			set.magnitude(&peak[0], &x[0][0], len(x))
			set.limitGroups(x, &peak)
			set.round(x, &peak, set.zeroByte)
			m.Project(out, w, 0, &Operand{vecs: x, precision: Byte, step: Filled(1)}, false)
			for row := range out {
				weights, step := groupedRow(w, row)
				for lane := range Lanes {
					sum := 0
					for column, weight := range weights {
						input := byte(x[column/4].bits()[lane] >> (8 * (column % 4)))
						sum += weight * (int(input) - int(set.zeroByte))
					}
					require.Equal(t, float32(sum)*step, out[row][lane], "%d columns, row %d, lane %d", columns, row, lane)
				}
			}
		}
	}
}
