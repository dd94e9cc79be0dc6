package embedded

import (
	"math"
	"slices"
	"sync"

	"exemplar/internal/model/embedded/kernel"
)

// inputs gathers what each group of matrices is given.
type inputs struct {
	mu       sync.Mutex
	byMatrix map[*kernel.Weights]*moments
}

// moments sums each feature of an input, and its square, over tokens. A few
// float32s add up exactly in a float64, so the order of the tiles does not matter.
type moments struct {
	mu            sync.Mutex
	tokens        int
	sums, squares []float64
}

func (in *inputs) observe(t *tile, matrix *kernel.Weights, x []kernel.Vec) {
	if t.rows[0] < shortOpening {
		return
	}
	in.mu.Lock()
	if in.byMatrix[matrix] == nil {
		in.byMatrix[matrix] = &moments{sums: make([]float64, len(x)), squares: make([]float64, len(x))}
	}
	m := in.byMatrix[matrix]
	in.mu.Unlock()

	m.mu.Lock()
	defer m.mu.Unlock()
	m.tokens += len(t.rows)
	for i := range x {
		var sum, squares float32
		for _, value := range x[i][:len(t.rows)] {
			sum += value
			squares += value * value
		}
		m.sums[i] += float64(sum)
		m.squares[i] += float64(squares)
	}
}

// smooth sets the smoothing of the group that the moments are the input of. It
// centres each feature, and makes it as large as the weights that read it.
func (m *moments) smooth(group []*kernel.Weights) {
	variances := make([]float64, len(m.sums))
	smoothing := group[0].Smoothing
	for i, sum := range m.sums {
		mean := sum / float64(m.tokens)
		smoothing.Mean[i] = float32(mean)
		variances[i] = max(m.squares[i]/float64(m.tokens)-mean*mean, 0)
	}
	weights := columnSquares(group)
	raise(variances)
	raise(weights)
	for i := range variances {
		smoothing.Gain[i] = float32(math.Sqrt(math.Sqrt(weights[i] / variances[i])))
	}
}

// columnSquares sums the squares of each column, over rows spread through the group.
func columnSquares(group []*kernel.Weights) []float64 {
	const rowStep = 7
	squares := make([]float64, group[0].Columns)
	for _, matrix := range group {
		for row := 0; row < matrix.Rows(); row += rowStep {
			for i, weight := range matrix.Row(row) {
				value := kernel.Float32(weight)
				squares[i] += float64(value * value)
			}
		}
	}
	return squares
}

// raise adds a share of the median to every value. A feature that is quiet in the
// sample may not be in other text, and must not get a huge gain.
func raise(values []float64) {
	const share = 0.25
	median := slices.Sorted(slices.Values(values))[len(values)/2]
	for i := range values {
		values[i] += max(share*median, 1e-20)
	}
}
