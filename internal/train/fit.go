package train

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"golang.org/x/sync/errgroup"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"exemplar/internal/mlp"
)

// The labels that a network can be fitted to.
const (
	// Raw is the paper's: the solution's log perplexity.
	Raw = "raw"
	// Centred is Raw less its mean within the pool.
	Centred = "centred"
	// Best fits to both and keeps the better on validation.
	Best = "best"
)

// Options sets up a fit. The zero value is the default.
type Options struct {
	// Label is Raw, Centred or Best. Empty is Best.
	Label string
	Seed  uint64
	// ByCase splits every problem's cases 60:20:20, so that the network is
	// tested on problems that it has met, as in the paper's Figure 7.
	ByCase bool
	// Epoch, unless nil, is called after each epoch, from several goroutines.
	Epoch func()
}

// Report says how a fit went. Each estimate is a mean over problems of the
// rank correlation between a ranker's order and the order by target
// perplexity: 1 is perfect and 0 is chance.
type Report struct {
	// Label is Raw or Centred.
	Label string `json:"label"`
	// Problems and Cases count what the weights were fitted to.
	Problems int `json:"problems"`
	Cases    int `json:"cases"`
	// Validation has an estimate for each label tried. It chose the epoch and
	// the label, so it flatters the network.
	Validation map[string]Estimate `json:"validation"`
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
	t := distuv.StudentsT{Sigma: 1, Nu: float64(r.MLP.N - 1)}.Quantile(0.975)
	switch {
	case r.MLP.Mean <= t*r.MLP.SE:
		return "On the test problems the network is not clearly better than chance."
	case r.Difference.Mean <= t*r.Difference.SE:
		return "On the test problems the network is better than chance, but not clearly better than free."
	}
	return "On the test problems the network is better than chance and than free."
}

// Fit fits a network to the training split, chooses on the validation split
// and reports on the test split. The same labels and options give the same network.
func Fit(ctx context.Context, labelled []Labelled, opts Options) (*mlp.Network, Report, error) {
	labels, err := labelsOf(opts.Label)
	if err != nil {
		return nil, Report{}, err
	}
	p, err := split(labelled, opts)
	if err != nil {
		return nil, Report{}, err
	}
	embedding := labelled[0].Embedding
	if slices.ContainsFunc(labelled, func(l Labelled) bool { return l.Embedding != embedding }) {
		return nil, Report{}, errors.New("the labels come from more than one model")
	}
	if embedding == "" {
		return nil, Report{}, ErrNoEmbeddings
	}
	cfg := mlp.Config{Embedding: embedding, Seed: opts.Seed, Judge: func(n *mlp.Network) float64 {
		if opts.Epoch != nil {
			opts.Epoch()
		}
		return Mean(correlations(p.validation, byNetwork(n))).Mean
	}}
	fitted := make([]*mlp.Network, len(labels))
	group, ctx := errgroup.WithContext(ctx)
	for i, label := range labels {
		group.Go(func() (err error) {
			fitted[i], err = mlp.Fit(ctx, pools(p.train, label), cfg)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, Report{}, fmt.Errorf("fit the network: %w", err)
	}

	report := Report{Problems: len(p.train), Validation: map[string]Estimate{}}
	var best *mlp.Network
	for i, label := range labels {
		report.Validation[label] = Mean(correlations(p.validation, byNetwork(fitted[i])))
		if best == nil || report.Validation[label].Mean > report.Validation[report.Label].Mean {
			best, report.Label = fitted[i], label
		}
	}
	for _, l := range p.train {
		report.Cases += len(l.Cases)
	}
	ours, free := correlations(p.test, byNetwork(best)), correlations(p.test, bySource)
	report.MLP, report.Free = Mean(ours), Mean(free)
	floats.Sub(ours, free)
	report.Difference = Mean(ours)
	return best, report, nil
}

// CheckLabel refuses a name that Options.Label does not take.
func CheckLabel(name string) error {
	_, err := labelsOf(name)
	return err
}

func labelsOf(name string) ([]string, error) {
	switch name {
	case "", Best:
		return []string{Centred, Raw}, nil
	case Centred, Raw:
		return []string{name}, nil
	}
	return nil, fmt.Errorf("unknown label %q; use %s, %s or %s", name, Best, Centred, Raw)
}

func pools(labelled []Labelled, label string) []mlp.Pool {
	all := make([]mlp.Pool, len(labelled))
	for i, l := range labelled {
		all[i] = mlp.Pool{States: l.states(), Labels: l.targets()}
		if label == Centred {
			floats.AddConst(-stat.Mean(all[i].Labels, nil), all[i].Labels)
		}
	}
	return all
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
func correlations(labelled []Labelled, by ranker) []float64 {
	all := make([]float64, len(labelled))
	for i, l := range labelled {
		targets := l.targets()
		all[i] = Spearman(by(l), targets)
		if math.IsNaN(all[i]) && slices.Min(targets) < slices.Max(targets) {
			all[i] = 0
		}
	}
	return all
}

func (l Labelled) states() [][]float32 { return column(l, func(c Case) []float32 { return c.State }) }
func (l Labelled) targets() []float64  { return column(l, func(c Case) float64 { return c.Target }) }

func column[T any](l Labelled, field func(Case) T) []T {
	values := make([]T, len(l.Cases))
	for i, c := range l.Cases {
		values[i] = field(c)
	}
	return values
}
