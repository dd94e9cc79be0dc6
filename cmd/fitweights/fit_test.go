package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/diff/fd"

	"exemplar/internal/rank"
)

// planted returns suites whose drafts fail just the cases with a negative argument.
func planted(t *testing.T) (options, []*sample) {
	random := rand.New(rand.NewPCG(1, 2))
	var file strings.Builder
	for p := range 12 {
		var examples, failed []string
		for i := range 60 {
			n := 100 + 10*i + random.IntN(10)
			if i%20 == p {
				n, failed = -n, append(failed, fmt.Sprintf(`"%d": "0"`, i))
			}
			examples = append(examples, fmt.Sprintf(`"f(%d, '%c') == %d"`, n, '('+random.IntN(8), random.IntN(50)))
		}
		fmt.Fprintf(&file, `{"id": "p%d/f", "description": "Do it.", "signature": "def f(n, mark):", "examples": [%s], "drafts": [{"failed": {%s}}]}`+"\n",
			p, strings.Join(examples, ", "), strings.Join(failed, ", "))
	}
	path := filepath.Join(t.TempDir(), "suites.jsonl")
	require.NoError(t, os.WriteFile(path, []byte(file.String()), 0o600))
	o := options{Suites: []string{path}, Steps: 30, Shrink: 0.01, ProfileShrink: 3, Decay: 0.1, Length: 1}
	data, err := o.load(t.Context())
	require.NoError(t, err)
	return o, data
}

func TestTheGradientIsThatOfTheLoss(t *testing.T) {
	o, data := planted(t)
	data = data[:2]
	var l layout
	l.families, l.ofTrait, l.ofCase = rank.Terms()
	random := rand.New(rand.NewPCG(3, 4))
	x, gradient := make([]float64, 3*l.size()), make([]float64, 3*l.size())
	for i := range x {
		x[i] = random.NormFloat64() / 10
	}
	l.loss(data, o.shares(data), x, gradient)
	want := fd.Gradient(nil, func(x []float64) float64 { return l.loss(data, o.shares(data), x, make([]float64, len(x))) }, x, nil)
	assert.InDeltaSlice(t, want, gradient, 1e-4)
}

func TestTheFitFindsAPlantedFault(t *testing.T) {
	o, data := planted(t)
	weights, err := o.fit(data[:8])
	require.NoError(t, err)
	for _, s := range data[8:] {
		first := s.study.Pick(weights, []int{128})[0][0]
		assert.True(t, s.failed[0][first.Index], first.Text)
	}
}
