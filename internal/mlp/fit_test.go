package mlp

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/stat"
	"pgregory.net/rapid"
)

// synthetic makes pools whose states lie close around a far-off centre, as a
// language model's do. No linear map predicts their labels.
func synthetic(seed uint64, count, size, width int) []Pool {
	rng := rand.New(rand.NewPCG(seed, 0))
	pools := make([]Pool, count)
	for p := range pools {
		offset := 100 * rng.NormFloat64()
		for range size {
			noise, state := make([]float64, width), make([]float32, width)
			for j := range state {
				noise[j] = rng.NormFloat64()
				state[j] = float32(offset + noise[j]/10)
			}
			pools[p].States = append(pools[p].States, state)
			pools[p].Labels = append(pools[p].Labels, 3+noise[0]*noise[1])
		}
	}
	return pools
}

func correlation(p Pool) func(*Network) float64 {
	return func(n *Network) float64 { return stat.Correlation(n.Predict(p.States), p.Labels, nil) }
}

// smallNetwork has had one epoch of one step.
func smallNetwork(t testing.TB, width int) *Network {
	t.Helper()
	l := newLearner(widths(width), rand.New(rand.NewPCG(1, 0)))
	x, labels, err := gather(synthetic(1, 1, 8, width))
	require.NoError(t, err)
	s := standardise(x, labels)
	require.NoError(t, l.epoch(t.Context(), x, labels, rand.New(rand.NewPCG(1, 0))))
	return &Network{embedding: "a model, layer 15", layers: l.fold(s)}
}

func TestFitLearnsWhatIsNotLinear(t *testing.T) {
	t.Parallel()
	judge := correlation(synthetic(2, 1, 32, 3)[0])
	// Capping the score ends the fit soon after it is good enough.
	n, err := Fit(t.Context(), synthetic(1, 4, 32, 3), Config{Embedding: "m", Judge: func(n *Network) float64 { return min(judge(n), 0.85) }})
	require.NoError(t, err)
	assert.Greater(t, correlation(synthetic(3, 1, 200, 3)[0])(n), 0.7)
	assert.Equal(t, "m", n.Embedding())
}

func TestFitStopsEarlyAndKeepsTheBestEpoch(t *testing.T) {
	t.Parallel()
	fit := func(seed uint64) []byte {
		var seen []*Network
		n, err := Fit(t.Context(), synthetic(1, 1, 4, 3), Config{Embedding: "m", Seed: seed, Judge: func(n *Network) float64 {
			seen = append(seen, n)
			return -math.Abs(float64(len(seen) - 3))
		}})
		require.NoError(t, err)
		assert.Same(t, seen[2], n)
		assert.Len(t, seen, 3+patientSteps)
		return n.Bytes()
	}
	first := fit(1)
	assert.True(t, slices.Equal(first, fit(1)), "one seed gave two networks")
	assert.False(t, slices.Equal(first, fit(2)), "the seed changes nothing")
}

func TestFitRefusesWhatItCannotLearnFrom(t *testing.T) {
	good, nan := synthetic(1, 1, 2, 2)[0], float32(math.NaN())
	for want, pools := range map[string][]Pool{
		"two cases":     synthetic(1, 5, 1, 2),
		"one width":     {good, synthetic(1, 1, 2, 3)[0]},
		"width of 0":    {{States: [][]float32{nil, nil}, Labels: good.Labels}},
		"and 1 labels":  {{States: good.States, Labels: []float64{1}}},
		"finite number": {{States: [][]float32{{nan}, {1}}, Labels: good.Labels}},
	} {
		_, err := Fit(t.Context(), pools, Config{Embedding: "m"})
		assert.ErrorContains(t, err, want)
	}
	_, err := Fit(t.Context(), []Pool{good}, Config{})
	assert.ErrorContains(t, err, "embedding source")

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err = Fit(ctx, []Pool{good}, Config{Embedding: "m"})
	assert.ErrorIs(t, err, context.Canceled)
}

func TestPredictOnOddPools(t *testing.T) {
	n := smallNetwork(t, 2)
	assert.Empty(t, n.Predict(nil))
	lone := n.Predict([][]float32{{1, 2}})
	assert.True(t, finite(lone))
	assert.Equal(t, []float64{lone[0], lone[0]}, n.Predict([][]float32{{7, -9}, {7, -9}}))
	for _, v := range n.Predict([][]float32{{1, 2}, {1, 2, 3}}) {
		assert.True(t, math.IsNaN(v))
	}
}

func TestPredictIgnoresOrderAndWhatThePoolShares(t *testing.T) {
	n := smallNetwork(t, 4)
	rapid.Check(t, func(t *rapid.T) {
		number := rapid.Map(rapid.IntRange(-64, 64), func(v int) float32 { return float32(v) / 64 })
		states := rapid.SliceOfN(rapid.SliceOfN(number, 4, 4), 1, 9).Draw(t, "states")
		want, shift := n.Predict(states), 64*number.Draw(t, "shift")
		slices.Reverse(states)
		slices.Reverse(want)
		for _, state := range states {
			state[1] += shift
		}
		assert.InDeltaSlice(t, want, n.Predict(states), 1e-5)
	})
}
