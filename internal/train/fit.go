package train

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"golang.org/x/sync/errgroup"
	"gonum.org/v1/gonum/floats"

	"exemplar/internal/mlp"
	"exemplar/internal/model"
)

// Options sets up a fit. The zero value is the default.
type Options struct {
	// Label is Raw, Centred, Failed or Best. Empty is Best.
	Label string
	Seed  uint64
	// ByCase splits every problem's cases 60:20:20, so that the network is
	// tested on problems that it has met, as in the paper's Figure 7.
	ByCase bool
	// Epoch, unless nil, is called after each epoch, from several goroutines.
	Epoch func()
}

// Report says how a fit went. Each estimate is a mean over problems of the
// rank correlation between a ranker's order and the true one: 1 is
// perfect and 0 is chance.
type Report struct {
	// Label is the one that the network was fitted to.
	Label string `json:"label"`
	// Against names the true order: Failures, or else Perplexity.
	Against string `json:"against"`
	// Problems and Cases count what the weights were fitted to.
	Problems int `json:"problems"`
	Cases    int `json:"cases"`
	// Validation has an estimate for each label tried. It chose the epoch and
	// the label, so it flatters the network.
	Validation map[string]Estimate `json:"validation"`
	// Test has an estimate for each label tried, and chose nothing.
	Test map[string]Estimate `json:"test"`
	// MLP, Free and their paired Difference are from the test split.
	MLP        Estimate `json:"mlp"`
	Free       Estimate `json:"free"`
	Difference Estimate `json:"difference"`
}

// Verdict says in a sentence what the test split shows, at 95% confidence.
func (r Report) Verdict() string {
	const fewest = 10
	if r.MLP.N < fewest {
		return fmt.Sprintf("With fewer than %d test problems there is no telling whether the network helps.", fewest)
	}
	switch {
	case r.MLP.Mean <= r.MLP.Margin():
		return "On the test problems the network is not clearly better than chance."
	case r.Difference.Mean <= r.Difference.Margin():
		return "On the test problems the network is better than chance, but not clearly better than free."
	}
	return "On the test problems the network is better than chance and than free."
}

// Fit fits a network to the training split, chooses on the validation split
// and reports on the test split. The same labels and options give the same network.
func Fit(ctx context.Context, labelled []Labelled, opts Options) (*mlp.Network, Report, error) {
	p, err := newPlan(labelled, opts)
	if err != nil {
		return nil, Report{}, err
	}
	embedding := labelled[0].Embedding
	if slices.ContainsFunc(labelled, func(l Labelled) bool { return !model.SameEmbedding(l.Embedding, embedding) }) {
		return nil, Report{}, errors.New("the labels come from more than one model")
	}
	if embedding == "" {
		return nil, Report{}, ErrNoEmbeddings
	}
	cfg := mlp.Config{Embedding: embedding, Seed: opts.Seed, Judge: func(n *mlp.Network) float64 {
		if opts.Epoch != nil {
			opts.Epoch()
		}
		return p.judge(p.validation, byNetwork(n)).Mean
	}}
	fitted := make([]*mlp.Network, len(p.labels))
	group, ctx := errgroup.WithContext(ctx)
	if stateValues(labelled) > manyValues {
		group.SetLimit(1)
	}
	for i, label := range p.labels {
		group.Go(func() (err error) {
			fitted[i], err = mlp.Fit(ctx, p.pools(label), cfg)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, Report{}, fmt.Errorf("fit the network: %w", err)
	}
	best, report := p.choose(fitted)
	return best, report, nil
}

// Each label's fit copies the states, so past manyValues they go one at a time.
const manyValues = 16 << 20

func stateValues(labelled []Labelled) (n int) {
	for _, l := range labelled {
		for _, c := range l.Cases {
			n += len(c.State)
		}
	}
	return n
}

// choose takes a network for each of the plan's labels, and reports on the best.
func (p plan) choose(fitted []*mlp.Network) (best *mlp.Network, report Report) {
	report = Report{Against: p.against, Validation: map[string]Estimate{}, Test: map[string]Estimate{}}
	for i, label := range p.labels {
		report.Validation[label] = p.judge(p.validation, byNetwork(fitted[i]))
		report.Test[label] = p.judge(p.test, byNetwork(fitted[i]))
		if best == nil || report.Validation[label].Mean > report.Validation[report.Label].Mean {
			best, report.Label = fitted[i], label
		}
	}
	for _, l := range p.fitTo[report.Label] {
		report.Problems++
		report.Cases += len(l.Cases)
	}
	report.MLP, report.Free = report.Test[report.Label], p.judge(p.test, bySource)
	differences := correlations(p.test, byNetwork(best), p.against)
	floats.Sub(differences, correlations(p.test, bySource, p.against))
	report.Difference = MeanOver(differences, groupsOf(p.test))
	return best, report
}

func (p plan) judge(labelled []Labelled, by ranker) Estimate {
	return MeanOver(correlations(labelled, by, p.against), groupsOf(labelled))
}

// A ranker gives each case of a problem a number, lowest for its first choice.
type ranker func(Labelled) []float64

func byNetwork(n *mlp.Network) ranker {
	return func(l Labelled) []float64 { return n.Predict(l.states()) }
}

func bySource(l Labelled) []float64 {
	return column(l, func(c Case) float64 { return -c.Source })
}

// correlations is NaN for a problem whose cases are all as good as each other,
// and zero where the ranker cannot tell them apart.
func correlations(labelled []Labelled, by ranker, against string) []float64 {
	all := make([]float64, len(labelled))
	for i, l := range labelled {
		truth := l.order(against)
		all[i] = Spearman(by(l), truth)
		if math.IsNaN(all[i]) && !isFlat(truth) {
			all[i] = 0
		}
	}
	return all
}

func (l Labelled) states() [][]float32 { return column(l, func(c Case) []float32 { return c.State }) }

func column[T any](l Labelled, field func(Case) T) []T {
	values := make([]T, len(l.Cases))
	for i, c := range l.Cases {
		values[i] = field(c)
	}
	return values
}
