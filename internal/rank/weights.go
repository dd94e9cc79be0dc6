package rank

import (
	_ "embed"
	"sync"

	"github.com/go-json-experiment/json"
	"gonum.org/v1/gonum/floats"

	"exemplar/internal/rank/trait"
)

//go:embed weights.json
var weightsJSON []byte

// Weights are the fitted numbers of coverage and hybrid, which cmd/fitweights writes.
//
// The logarithm of a trait's worth is the term of its family plus a weighted sum of
// its measures. A case's own measures scale the sum of its traits' worth in the same way.
type Weights struct {
	// Terms holds each term's weight by name, in three parts: one for every pool, one
	// that goes with a pool's share of cases without text, and one that goes with its size.
	Terms [3]map[string]float64 `json:"terms"`
	// Decay is what is left of a trait's worth each time that it is shown.
	Decay float64 `json:"decay"`
	// A case's worth is divided by its tokens to the power of Length.
	Length float64 `json:"length"`
	// Surprise is the logarithm of what the case that surprises the model most gains on the middling one.
	Surprise float64 `json:"surprise"`
}

// Terms names the terms of the weights: the families, then the measures of a trait and those of a case.
func Terms() (families, ofTrait, ofCase []string) {
	named := func(kind string, names []string) []string {
		for i := range names {
			names[i] = kind + ": " + names[i]
		}
		return names
	}
	return named("family", trait.Families()), named("trait", trait.NamesForTraits()), named("case", trait.NamesForCases())
}

// scales are Weights in the order of Terms.
type scales struct {
	Weights
	families, ofTrait, ofCase [][3]float64
}

func newScales(w Weights) *scales {
	listed := func(names []string) [][3]float64 {
		list := make([][3]float64, len(names))
		for i, name := range names {
			list[i] = [3]float64{w.Terms[0][name], w.Terms[1][name], w.Terms[2][name]}
		}
		return list
	}
	families, ofTrait, ofCase := Terms()
	return &scales{w, listed(families), listed(ofTrait), listed(ofCase)}
}

// fitted returns the weights that requests are ranked with.
var fitted = sync.OnceValue(func() *scales {
	var w Weights
	if err := json.Unmarshal(weightsJSON, &w); err != nil {
		panic("weights.json: " + err.Error())
	}
	return newScales(w)
})

// profileOf returns what each of a weight's three parts is multiplied by in a pool.
func profileOf(index *trait.Index) [3]float64 {
	numeric, size := index.Profile()
	return [3]float64{1, numeric, size}
}

// weightsIn returns the weights of some terms in a pool.
func weightsIn(profile [3]float64, terms [][3]float64) []float64 {
	weights := make([]float64, len(terms))
	for i := range terms {
		weights[i] = floats.Dot(terms[i][:], profile[:])
	}
	return weights
}
