package train

import (
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"exemplar/internal/mlp"
)

// The labels that a network can be fitted to.
const (
	// Raw is the paper's: the solution's log perplexity.
	Raw = "raw"
	// Centred is Raw less its mean within the pool.
	Centred = "centred"
	// Failed is the share of a problem's drafts that failed the case.
	Failed = "failed"
	// Best fits to each label that the problems have, and keeps the best on validation.
	Best = "best"
)

// The true orders of a problem's cases, by which a ranker is judged.
const (
	// Perplexity puts first the case after which the solution is most likely.
	Perplexity = "perplexity"
	// Failures puts first the case that most drafts failed.
	Failures = "failures"
)

// enoughDrafted is how many problems with drafts Best takes to judge by their
// failures, where it could judge by perplexity.
const enoughDrafted = 20

// CheckLabel refuses a name that Options.Label does not take.
func CheckLabel(name string) error {
	if !slices.Contains([]string{"", Best, Failed, Centred, Raw}, name) {
		return fmt.Errorf("unknown label %q; use %s, %s, %s or %s", name, Best, Failed, Centred, Raw)
	}
	return nil
}

// plan says what to fit, and how to judge it.
type plan struct {
	// parts holds the problems that have the order named by against.
	parts
	against string
	// labels are in order of preference, and fitTo has the problems for each.
	labels []string
	fitTo  map[string][]Labelled
}

func newPlan(labelled []Labelled, opts Options) (plan, error) {
	if err := CheckLabel(opts.Label); err != nil {
		return plan{}, err
	}
	solved := slices.DeleteFunc(slices.Clone(labelled), func(l Labelled) bool { return l.Unsolved })
	drafted := slices.DeleteFunc(slices.Clone(labelled), func(l Labelled) bool { return isFlat(l.order(Failures)) })
	switch opts.Label {
	case Raw, Centred:
		return planBy(Perplexity, solved, opts, opts.Label)
	case Failed:
		return planBy(Failures, drafted, opts, Failed)
	}

	byPerplexity, unsolvedErr := planBy(Perplexity, solved, opts, Centred, Raw)
	p, err := planBy(Failures, drafted, opts, Failed)
	switch {
	case err != nil && len(drafted) > len(solved):
		return plan{}, err
	case err != nil || unsolvedErr == nil && len(drafted) < enoughDrafted:
		return byPerplexity, unsolvedErr
	}
	if others := p.trainable(solved); len(others) > 0 {
		p.labels = append(p.labels, Centred, Raw)
		p.fitTo[Centred], p.fitTo[Raw] = others, others
	}
	return p, nil
}

func planBy(against string, labelled []Labelled, opts Options, labels ...string) (plan, error) {
	parts, err := split(labelled, opts)
	if err != nil {
		needs := map[string]string{Perplexity: "a solution", Failures: "drafts that fail some cases more than others"}[against]
		return plan{}, fmt.Errorf("%w that have %s", err, needs)
	}
	p := plan{parts: parts, against: against, labels: labels, fitTo: map[string][]Labelled{}}
	for _, label := range labels {
		p.fitTo[label] = parts.train
	}
	return p, nil
}

// order gives each case a number, lowest for the best.
func (l Labelled) order(by string) []float64 {
	if by == Failures {
		return column(l, func(c Case) float64 { return -c.Failed })
	}
	return column(l, func(c Case) float64 { return c.Target })
}

func isFlat(values []float64) bool {
	return len(values) == 0 || slices.Min(values) == slices.Max(values)
}

// pools returns what a network is to predict, where lower is better.
func (p plan) pools(label string) []mlp.Pool {
	var all []mlp.Pool
	for _, l := range p.fitTo[label] {
		values := l.order(Perplexity)
		if label == Failed {
			values = l.order(Failures)
		}
		if label != Raw {
			floats.AddConst(-stat.Mean(values, nil), values)
		}
		all = append(all, mlp.Pool{States: l.states(), Labels: values})
	}
	return all
}
