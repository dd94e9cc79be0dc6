package mlp

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// plainForward is the training pass in float64, one number at a time, so that
// differences of it are exact enough to check gradients by.
func plainForward(l *learner, x matrix) []float64 {
	columns := make([][]float64, x.Cols)
	for j := range columns {
		for i := range x.Rows {
			columns[j] = append(columns[j], float64(row(x, i)[j]))
		}
	}
	linear := func(w matrix, j int) []float64 {
		out := make([]float64, x.Rows)
		for k, column := range columns {
			for i, v := range column {
				out[i] += v * float64(row(w, k)[j])
			}
		}
		return out
	}
	for _, b := range l.blocks {
		next := make([][]float64, len(b.mean))
		for j := range next {
			next[j] = linear(b.weights.value, j)
			var mean, square float64
			for _, v := range next[j] {
				mean += v / float64(x.Rows)
				square += v * v / float64(x.Rows)
			}
			for i, v := range next[j] {
				normed := (v - mean) / math.Sqrt(square-mean*mean+normEpsilon)
				next[j][i] = max(float64(b.gain.value.Data[j])*normed+float64(b.shift.value.Data[j]), 0)
			}
		}
		columns = next
	}
	out := linear(l.head.value, 0)
	for i := range out {
		out[i] += float64(l.bias.value.Data[0])
	}
	return out
}

func randomLearner(sizes []int, rows int, seed uint64) (*learner, matrix, []float32) {
	rng := rand.New(rand.NewPCG(seed, 0))
	l, x, labels := newLearner(sizes, rng), newMatrix(rows, sizes[0]), make([]float32, rows)
	random := [][]float32{x.Data, labels}
	for _, p := range l.parameters() {
		random = append(random, p.value.Data)
	}
	for _, values := range random {
		for i := range values {
			values[i] += float32(rng.NormFloat64() / 2)
		}
	}
	return l, x, labels
}

func TestGradientsMatchFiniteDifferences(t *testing.T) {
	for seed := range uint64(5) {
		l, x, labels := randomLearner([]int{5, 8, 6, 4, 1}, 9, seed)
		l.gradients(x, labels)
		loss := func() (sum float64) {
			for i, v := range plainForward(l, x) {
				sum += math.Pow(v-float64(labels[i]), 2) / float64(len(labels))
			}
			return sum
		}
		for k, p := range l.parameters() {
			var largest float64
			for i, v := range p.value.Data {
				above, below := v+1e-6, v-1e-6
				p.value.Data[i] = above
				rise := loss()
				p.value.Data[i] = below
				want := (rise - loss()) / float64(above-below)
				p.value.Data[i] = v
				require.InDelta(t, want, p.grad.Data[i], 1e-5+1e-3*math.Abs(want), "seed %d, parameter %d, entry %d", seed, k, i)
				largest = max(largest, math.Abs(want))
			}
			assert.Greater(t, largest, 1e-4, "parameter %d has no gradient to check", k)
		}
	}
}

func TestAdamFollowsItsDefinition(t *testing.T) {
	l := newLearner([]int{1, 1, 1}, rand.New(rand.NewPCG(1, 0)))
	var want, mean, square float64
	for i, g := range []float64{3, -0.5, 0.01, 20} {
		l.bias.grad.Data[0] = float32(g)
		l.step()
		mean, square = 0.9*mean+0.1*g, 0.999*square+0.001*g*g
		step := float64(i + 1)
		want -= 1e-4 * mean / (1 - math.Pow(0.9, step)) / (math.Sqrt(square/(1-math.Pow(0.999, step))) + 1e-8)
		assert.InEpsilon(t, want, l.bias.value.Data[0], 1e-4)
	}
}

func TestFoldedNetworkPredictsAsTheLearnerDoes(t *testing.T) {
	l, raw, labels := randomLearner([]int{5, 8, 6, 4, 1}, 9, 1)
	s := scaling{features: []float32{1, 20, 0.1, 0, 3}, labelMean: 2, labelDeviation: 0.5}
	states, x := make([][]float32, raw.Rows), newMatrix(raw.Rows, raw.Cols)
	for i := range states {
		states[i] = row(raw, i)
	}
	centre(x.Data, states)
	for i := range x.Data {
		x.Data[i] *= s.features[i%x.Cols]
	}
	// After one batch the running estimates are that batch's own.
	l.gradients(x, labels)
	want := plainForward(l, x)
	for i := range want {
		want[i] = 2 + 0.5*want[i]
	}
	assert.InDeltaSlice(t, want, (&Network{layers: l.fold(s)}).Predict(states), 1e-4)
}
