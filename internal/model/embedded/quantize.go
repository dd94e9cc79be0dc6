package embedded

import (
	"context"
	_ "embed"
	"math"
	"slices"

	"exemplar/internal/model"
	"exemplar/internal/model/embedded/kernel"
)

const (
	// maxTokenError is the most that 8 bits may move a logprob of the sample, as a
	// root mean square. Independent errors of that size move a log perplexity most at
	// twice shortOpening, where 0.03 is then about five standard deviations.
	maxTokenError = 0.07
	// maxDrift bounds the mean of those errors, which no length of prompt cancels.
	maxDrift = 0.012

	// sampleTokens bounds the time that calibration takes with any tokenizer.
	sampleTokens = 14 * lanes
	// quantizeRows is how many rows of a matrix a worker quantizes at a time.
	quantizeRows = 16 * lanes
)

// sample is text like that of prompts. A model's 8-bit weights are fitted to its
// activations on it, and are kept only if they score it as the full ones do.
//
//go:embed sample.txt
var sample string

// groups returns all the matrices that products use. Those of a group read the
// same input, and the first stands for them.
func (w *weights) groups() [][]*kernel.Weights {
	var groups [][]*kernel.Weights
	for i := range w.layers {
		l := &w.layers[i]
		groups = append(groups, [][]*kernel.Weights{{&l.query, &l.key, &l.value}, {&l.out}, {&l.gate, &l.up}, {&l.down}}...)
	}
	return append(groups, []*kernel.Weights{&w.head})
}

// quantize returns the model's 8-bit weights, laid out for attachBytes, or nothing
// if they would not keep a log perplexity within 0.03.
func (m *machine) quantize(ctx context.Context, tokens []model.Token) ([]byte, error) {
	tokens = tokens[:min(len(tokens), sampleTokens+1, m.c.Context)]
	if len(tokens) < 4*shortOpening {
		return nil, nil
	}
	t := newTree([][]model.Token{tokens[:len(tokens)-1]})
	// A test makes the check for the default model, with each kernel set, so its first
	// start is spared that time.
	needsCheck := m.w.fingerprint != defaultFingerprint
	var queries []query
	if needsCheck {
		queries = t.queries([]model.Sequence{{Tokens: tokens, From: openingFor(m.workers[0].Set).length + 1}})
	}
	seen := inputs{byMatrix: map[*kernel.Weights]*moments{}}
	full, err := m.logprobs(ctx, t, queries, job{layers: m.c.Layers, precision: kernel.Half, observe: seen.observe})
	if err != nil {
		return nil, err
	}

	set := m.workers[0].Set
	data := make([]byte, m.w.byteSize(set))
	m.w.attachBytes(set, data)
	defer m.w.detachBytes()
	if err := m.fillBytes(ctx, &seen); err != nil {
		return nil, err
	}
	if !needsCheck {
		return data, nil
	}
	rounded, err := m.logprobs(ctx, t, queries, job{layers: m.c.Layers, precision: kernel.Byte})
	if err != nil || !closeEnough(full, rounded) {
		return nil, err
	}
	return data, nil
}

func (m *machine) fillBytes(ctx context.Context, seen *inputs) error {
	groups := m.w.groups()
	err := m.workers.each(ctx, len(groups), func(_ *worker, i int) { seen.byMatrix[groups[i][0]].smooth(groups[i]) })
	if err != nil {
		return err
	}
	err = m.workers.each(ctx, len(m.w.layers), func(_ *worker, i int) { m.w.layers[i].fillValueUnits() })
	if err != nil {
		return err
	}
	type part struct {
		matrix     *kernel.Weights
		first, end int
	}
	var parts []part
	for _, matrix := range slices.Concat(groups...) {
		for first := 0; first < matrix.Rows(); first += quantizeRows {
			parts = append(parts, part{matrix, first, min(first+quantizeRows, matrix.Rows())})
		}
	}
	return m.workers.each(ctx, len(parts), func(w *worker, i int) { w.Quantize(parts[i].matrix, parts[i].first, parts[i].end) })
}

// closeEnough is false if either side has a NaN.
func closeEnough(full, rounded []float32) bool {
	var drift, meanSquare float64
	for i := range full {
		difference := float64(rounded[i] - full[i])
		drift += difference / float64(len(full))
		meanSquare += difference * difference / float64(len(full))
	}
	return math.Sqrt(meanSquare) <= maxTokenError && math.Abs(drift) <= maxDrift
}
