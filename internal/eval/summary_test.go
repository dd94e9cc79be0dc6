package eval

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"exemplar/internal/rank"
)

func TestDifferencesArePairedByProblem(t *testing.T) {
	limit := Limit{Count: 1}
	result := func(random, free map[Measure]float64) Result {
		return Result{Trials: []Trial{
			{Arm: None, Values: map[Measure]float64{NearMiss: 0}},
			{Arm: rank.Random, Limit: limit, Values: random},
			{Arm: rank.Free, Limit: limit, Values: free},
		}}
	}
	of := func(v float64) map[Measure]float64 { return map[Measure]float64{NearMiss: v} }
	cells := summarise([]Result{
		result(of(10), of(19)), result(of(50), of(60)), result(of(80), of(91)), result(of(0), nil),
	}, []arm{{name: rank.Free}, {name: rank.Random}}, []Limit{limit})

	free := cells[0].Scores[NearMiss]
	assert.Equal(t, 3, cells[1].Scores[NearMiss].N, "a problem that one arm lacks is dropped for all")
	// The differences are 9, 10 and 11, and Student's t for three values is 4.303.
	gain := free.Versus[rank.Random]
	assert.InDeltaSlice(t, []float64{10, 7.516, 12.484}, []float64{gain.Mean, gain.Low, gain.High}, 1e-3)
	assert.Equal(t, []int{1, 0}, []int{gain.Sign(), free.Sign()})
	left := free.Ratio
	assert.InDeltaSlice(t, []float64{130.0 / 160, 9.0 / 20, 81.0 / 90}, []float64{left.Mean, left.Low, left.High}, 1e-9)
	assert.Nil(t, ratio([]float64{50}, []float64{0}, []string{"a"}))
}

func TestTheRatioResamplesPackages(t *testing.T) {
	ours, theirs := slices.Repeat([]float64{10, 30}, 20), slices.Repeat([]float64{40}, 40)
	byPackage := ratio(ours, theirs, slices.Repeat([]string{"a", "b"}, 20))
	assert.InDeltaSlice(t, []float64{0.5, 0.25, 0.75}, []float64{byPackage.Mean, byPackage.Low, byPackage.High}, 1e-9)
	assert.Greater(t, ratio(ours, theirs, make([]string, 40)).Low, 0.4, "one package leaves only its functions to resample")
}

func TestMapsSeparateByWhatTheStatesHold(t *testing.T) {
	// The states hold their problem and its Change, and nothing about Target.
	rng := rand.New(rand.NewPCG(1, 1))
	pools := make([][][]float32, 4)
	var points []Point
	for i := range 120 {
		state := make([]float32, 8)
		for j := range state {
			state[j] = rng.Float32()
		}
		state[i/30] += 10
		pools[i/30], points = append(pools[i/30], state), append(points, Point{Change: float64(i / 30), Target: rng.Float64()})
	}
	maps := draw(pools, points, 0)
	require.Len(t, maps.Raw.Places, 120)
	assert.InDelta(t, 1, maps.Raw.Agreement, 0.01)
	assert.InDelta(t, 1, maps.Raw.OwnProblem, 0.01)
	assert.InDelta(t, 0, maps.Centred.Agreement, 0.3)
}
