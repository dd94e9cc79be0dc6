package mlp

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/stat"

	"exemplar/internal/model/turns"
)

const (
	batchSize = 64
	// A fit makes the paper's 1,000 epochs at most. A large set gets fewer, so
	// that about maxCasesSeen pass through the network, but never under minEpochs.
	maxEpochs    = 1000
	minEpochs    = 10
	maxCasesSeen = 200_000
	// A fit ends once the judge has seen nothing better for this many epochs
	// and this many steps. An epoch of a small set is only a step or two.
	patientEpochs = 10
	patientSteps  = 200
)

// Pool is the cases of one problem: a state and a label for each.
type Pool struct {
	States [][]float32
	Labels []float64
}

// Config sets up a fit.
type Config struct {
	// Embedding names the source of the states.
	Embedding string
	// Seed fixes the first weights and the order of batches, and so the result.
	Seed uint64
	// Judge scores the network after each epoch, on problems that the fit does
	// not see. Higher is better.
	Judge func(*Network) float64
}

// Fit minimises squared error with Adam, stops when the judge's score has
// ceased to rise, and returns the network that scored best.
func Fit(ctx context.Context, pools []Pool, cfg Config) (*Network, error) {
	if err := checkEmbedding(cfg.Embedding); err != nil {
		return nil, err
	}
	x, labels, err := gather(pools)
	if err != nil {
		return nil, err
	}
	scaling := standardise(x, labels)
	rng := rand.New(rand.NewPCG(cfg.Seed, 0))
	l := newLearner(widths(x.Cols), rng)

	var best *Network
	var bestScore float64
	var bestEpoch, bestStep int
	for epoch := range min(max(maxCasesSeen/x.Rows, minEpochs), maxEpochs) {
		if err := l.epoch(ctx, x, labels, rng); err != nil {
			return nil, err
		}
		n := &Network{embedding: cfg.Embedding, layers: l.fold(scaling)}
		if score := cfg.Judge(n); best == nil || score > bestScore {
			best, bestScore, bestEpoch, bestStep = n, score, epoch, l.steps
		}
		if epoch-bestEpoch >= patientEpochs && l.steps-bestStep >= patientSteps {
			break
		}
	}
	return best, nil
}

// epoch passes once over the cases, in batches of even size: a last batch of
// one case would have no variance to normalise by.
func (l *learner) epoch(ctx context.Context, x matrix, labels []float64, rng *rand.Rand) error {
	order := rng.Perm(x.Rows)
	batches := (x.Rows + batchSize - 1) / batchSize
	for b := range batches {
		if err := turns.Yield(ctx); err != nil {
			return err
		}
		picks := order[b*x.Rows/batches : (b+1)*x.Rows/batches]
		batch, want := newMatrix(len(picks), x.Cols), make([]float32, len(picks))
		for i, pick := range picks {
			copy(row(batch, i), row(x, pick))
			want[i] = float32(labels[pick])
		}
		l.gradients(batch, want)
		l.step()
	}
	return nil
}

// gather stacks the centred states of all pools. It leaves out a pool of one
// case, of which centring keeps nothing.
func gather(pools []Pool) (matrix, []float64, error) {
	var labels []float64
	var width int
	for _, p := range pools {
		if len(p.States) != len(p.Labels) {
			return matrix{}, nil, fmt.Errorf("a pool has %d states and %d labels", len(p.States), len(p.Labels))
		}
		if len(p.States) > 1 {
			labels, width = append(labels, p.Labels...), len(p.States[0])
		}
	}
	if len(labels) == 0 {
		return matrix{}, nil, errors.New("no pool has two cases to compare")
	}
	if err := checkWidth(width); err != nil {
		return matrix{}, nil, err
	}
	x := newMatrix(len(labels), width)
	rest := x.Data
	for _, p := range pools {
		if len(p.States) < 2 {
			continue
		}
		if !allOfWidth(p.States, width) {
			return matrix{}, nil, errors.New("the states are not all of one width")
		}
		centre(rest, p.States)
		rest = rest[len(p.States)*width:]
	}
	if !finite(x.Data) || !finite(labels) {
		return matrix{}, nil, errors.New("a state or label is not a finite number")
	}
	return x, labels, nil
}

// scaling is what standardise did, for fold to undo.
type scaling struct {
	features                  []float32
	labelMean, labelDeviation float32
}

// standardise brings every feature and the labels to unit variance, in place.
// A few features of a transformer's state are far larger than the others.
func standardise(x matrix, labels []float64) scaling {
	mean, deviation := stat.PopMeanStdDev(labels, nil)
	if deviation == 0 {
		deviation = 1
	}
	for i := range labels {
		labels[i] = (labels[i] - mean) / deviation
	}
	s := scaling{make([]float32, x.Cols), float32(mean), float32(deviation)}
	squares := make([]float64, x.Cols)
	for i := range x.Rows {
		for j, v := range row(x, i) {
			squares[j] += float64(v) * float64(v)
		}
	}
	for j, sum := range squares {
		// A feature that never varied keeps a factor of zero, so it is ignored.
		if sum > 0 {
			s.features[j] = float32(math.Sqrt(float64(x.Rows) / sum))
		}
	}
	for i := range x.Rows {
		values := row(x, i)
		for j, factor := range s.features {
			values[j] *= factor
		}
	}
	return s
}

func finite[T float32 | float64](values []T) bool {
	for _, v := range values {
		if math.IsNaN(float64(v)) || math.IsInf(float64(v), 0) {
			return false
		}
	}
	return true
}
