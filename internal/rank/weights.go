package rank

import (
	_ "embed"
	"math"

	"github.com/go-json-experiment/json"

	"exemplar/internal/rank/trait"
)

//go:embed weights.json
var weightsJSON []byte

// Weights are the fitted numbers of coverage and hybrid, which cmd/fitweights
// writes. Each is the logarithm of a factor, unless its comment says otherwise.
type Weights struct {
	// Groups holds the worth of a trait by the name of its group.
	Groups map[string]float64 `json:"groups"`
	// These scale the worth of a trait that is about the result, about an item
	// within a value, or tied to one kind of result.
	OfResult    float64 `json:"of_result"`
	Nested      float64 `json:"nested"`
	WithOutcome float64 `json:"with_outcome"`
	// NumericResult scales that of a numeric trait of the result once more.
	NumericResult float64 `json:"numeric_result"`
	// A trait's worth goes with the share of the pool that lacks it to the power
	// of Rarity, and with the number of cases that have it to the power of Support.
	Rarity  float64 `json:"rarity"`
	Support float64 `json:"support"`
	// Decay is the log odds of what is left of a trait's worth each time that it is shown.
	Decay float64 `json:"decay"`
	// A case's worth is divided by its tokens to the power of Length, and by the
	// number of its traits to the power of Breadth.
	Length  float64 `json:"length"`
	Breadth float64 `json:"breadth"`
	// These scale the worth of the pool's last case against its first, and of a case of an error.
	Place float64 `json:"place"`
	Error float64 `json:"error"`
	// Surprise scales the worth of the case that surprises the model most against the middling one.
	Surprise float64 `json:"surprise"`
}

// FittedWeights returns the weights that requests are ranked with.
func FittedWeights() Weights {
	var w Weights
	if err := json.Unmarshal(weightsJSON, &w); err != nil {
		panic("weights.json: " + err.Error())
	}
	return w
}

// worth returns what showing each of a pool's traits is worth at first.
func (w *Weights) worth(index *trait.Index, cases int) []float64 {
	var groups []float64
	for _, name := range trait.Groups() {
		groups = append(groups, math.Exp(w.Groups[name]))
	}
	ofResult, nested, withOutcome := math.Exp(w.OfResult), math.Exp(w.Nested), math.Exp(w.WithOutcome)
	numericResult := math.Exp(w.NumericResult)
	byCount := make([]float64, cases+1)
	worth := make([]float64, len(index.Traits))
	for i, t := range index.Traits {
		count := index.Counts[i]
		if byCount[count] == 0 {
			byCount[count] = math.Pow(1-float64(count)/float64(cases+1), w.Rarity) * math.Pow(float64(count), w.Support)
		}
		worth[i] = groups[t.Group()] * byCount[count]
		if t.OfResult() {
			worth[i] *= ofResult
		}
		if t.OfResult() && t.IsNumeric() {
			worth[i] *= numericResult
		}
		if t.Nested() {
			worth[i] *= nested
		}
		if t.WithOutcome() {
			worth[i] *= withOutcome
		}
	}
	return worth
}
