// Package eval measures how much each ranker's examples help: on real test
// suites, on a repository, or on solved problems.
package eval

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"

	"exemplar/internal/diskcache"
	"exemplar/internal/eval/dataset"
	"exemplar/internal/mlp"
	"exemplar/internal/model"
	"exemplar/internal/problem"
	"exemplar/internal/progress"
	"exemplar/internal/rank"
	"exemplar/internal/registry"
)

// formatVersion changes with the meaning of a Report's JSON.
const formatVersion = 2

// Report is all that a run found.
type Report struct {
	Version int    `json:"version"`
	Scorer  string `json:"scorer"`
	// Generator is empty where there was none.
	Generator string  `json:"generator"`
	Options   Options `json:"options"`
	// Warnings say what was left out of the figures, or may bias them.
	Warnings []string `json:"warnings"`
	Sets     []Set    `json:"sets"`
}

// Set is what was found on one data set.
type Set struct {
	Name string `json:"name"`
	// Network says where mlp's network came from, or why mlp was left out.
	Network string `json:"network"`
	// Cells sum up the Problems' trials, by limit and arm, and RetryCells those of the Retries.
	Cells      []Cell `json:"cells"`
	RetryCells []Cell `json:"retry_cells"`
	// Outcomes is nil unless both Target and Pass were measured.
	Outcomes *Outcomes `json:"outcomes,omitzero"`
	Study    *Study    `json:"study,omitzero"`
	Problems []Result  `json:"problems"`
	Retries  []Result  `json:"retries"`
}

// cacheBytes is ample for the few problems that are in work at once.
const cacheBytes = 256 << 20

// run is an evaluation in progress.
type run struct {
	Options
	src model.Source
}

// work is a data set on its way to becoming a Set.
type work struct {
	Set
	path     string
	data     *dataset.Set
	arms     []arm
	attempts []attempt
}

// Run evaluates the rankers with src as the scorer. The mlp ranker uses the
// network of nets if that suits src, and else one that the run fits.
func Run(ctx context.Context, src model.Source, nets rank.Networks, opts Options) (*Report, error) {
	r, generator, err := start(ctx, src, opts)
	if err != nil {
		return nil, err
	}
	// A fault in the last data set should not wait for the first to be measured.
	works, err := r.load(ctx)
	if err != nil {
		return nil, err
	}
	var problems []problem.Problem
	for _, w := range works {
		problems = append(problems, w.data.Problems...)
	}
	r.Options = r.withDefaults(problems)
	report := &Report{Version: formatVersion, Scorer: src.Info().Name, Generator: generator, Options: r.Options}
	for _, w := range works {
		if err := r.prepare(ctx, w); err != nil {
			return nil, fmt.Errorf("%s: %w", w.Name, err)
		}
		report.Warnings = append(report.Warnings, r.warnings(w)...)
	}

	var attempts []attempt
	for _, w := range works {
		if err := r.evaluate(ctx, w, nets); err != nil {
			return nil, fmt.Errorf("%s: %w", w.Name, err)
		}
		attempts = append(attempts, w.attempts...)
	}
	if slices.ContainsFunc(r.Measures, Measure.needsGenerator) {
		warnings, err := r.generate(ctx, attempts)
		if err != nil {
			return nil, err
		}
		report.Warnings = append(report.Warnings, warnings...)
	}

	// A report gets passed around, so it names no folders.
	report.Options.Data = nil
	for _, w := range works {
		report.Options.Data = append(report.Options.Data, w.Name)
		report.Sets = append(report.Sets, r.sumUp(w))
	}
	return report, nil
}

// start also returns the generator's name.
func start(ctx context.Context, src model.Source, opts Options) (r run, generator string, err error) {
	if err := opts.Check(); err != nil {
		return r, "", err
	}
	r.Options = opts.withSizes()
	if r.src, err = diskcache.OpenScores(ctx, src, opts.CacheDir); err != nil {
		return r, "", err
	}
	if r.Generator != nil {
		generator, err = r.Generator.Open(ctx)
	}
	return r, generator, err
}

// evaluate makes a data set's trials, and takes the measures that need no generator.
func (r run) evaluate(ctx context.Context, w *work, nets rank.Networks) (err error) {
	var fitted *mlp.Network
	if r.measures(Single) {
		if w.Study, fitted, err = r.study(ctx, w); err != nil {
			return err
		}
	}
	if slices.Equal(r.Measures, []Measure{Single}) {
		return nil
	}
	if nets, err = r.chooseArms(ctx, w, nets, fitted); err != nil {
		return err
	}
	// A retry has arms of its own.
	if slices.Equal(r.Measures, []Measure{Retry}) {
		w.arms = nil
	}

	engine, problems := r.engine(nets), w.data.Problems
	w.Problems = make([]Result, len(problems))
	retries := make([][]Result, len(problems))
	err = progress.Each(ctx, r.Progress, w.Name+": ranking and scoring", len(problems), scoringWorkers(), func(ctx context.Context, i int) (err error) {
		c := r.chooser(engine, problems[i])
		w.Problems[i], err = r.try(ctx, w, c)
		if err == nil && r.measures(Retry) {
			retries[i], err = r.retries(ctx, c)
		}
		return about(problems[i], err)
	})
	w.Retries = slices.Concat(retries...)
	for i, p := range problems {
		w.attempts = append(w.attempts, r.attempts(w.data, p, w.Problems[i], retries[i])...)
	}
	return err
}

func (r run) engine(nets rank.Networks) *rank.Engine {
	return rank.New(model.NewCache(r.src, cacheBytes, nil), nets)
}

// chooseArms returns the networks for mlp, or leaves it out if none suits the scorer.
func (r run) chooseArms(ctx context.Context, w *work, nets rank.Networks, fitted *mlp.Network) (rank.Networks, error) {
	rankers := slices.Clone(r.Rankers)
	if slices.ContainsFunc(w.data.Problems, func(p problem.Problem) bool { return len(p.Human) > 0 }) {
		rankers = append(rankers, Human)
	}
	if slices.Contains(rankers, rank.MLP) {
		_, err := nets.Active(ctx, "", r.src.Info().Embedding)
		unsuited, isUnsuited := errors.AsType[*rank.ImpossibleError](err)
		switch {
		case err == nil:
			w.Network = "mlp uses a network that was trained before this run."
		case !isUnsuited:
			return nil, err
		case fitted != nil:
			nets, w.Network = registry.Fixed(fitted), "mlp uses the network that this run fitted to the train split."
		default:
			rankers = slices.DeleteFunc(rankers, func(name string) bool { return name == rank.MLP })
			w.Network = "mlp was left out: " + unsuited.Reason + "."
		}
	}
	w.arms = r.armsOf(rankers)
	return nets, nil
}

func (r run) sumUp(w *work) Set {
	if len(w.arms) > 0 {
		w.Cells = summarise(w.Problems, append(w.arms, arm{name: None}), r.Limits)
	}
	if len(w.Retries) > 0 {
		w.RetryCells = summarise(w.Retries, r.retryArms(), []Limit{r.Headline(Retry)})
	}
	if r.measures(Pass) && r.measures(Target) {
		w.Outcomes = outcomes(w.Problems)
	}
	return w.Set
}

// scoringWorkers keeps a model server busy even from a small machine.
func scoringWorkers() int { return max(4, runtime.GOMAXPROCS(0)) }

func about(p problem.Problem, err error) error {
	if err != nil {
		return fmt.Errorf("problem %q: %w", p.ID, err)
	}
	return nil
}
