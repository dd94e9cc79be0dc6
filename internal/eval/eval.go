// Package eval measures how much each ranker's examples help, on solved problems.
package eval

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/sync/errgroup"

	"exemplar/internal/diskcache"
	"exemplar/internal/eval/dataset"
	"exemplar/internal/mlp"
	"exemplar/internal/model"
	"exemplar/internal/problem"
	"exemplar/internal/rank"
	"exemplar/internal/registry"
)

// formatVersion changes with the meaning of a Report's JSON.
const formatVersion = 1

// Report is all that a run found.
type Report struct {
	Version int    `json:"version"`
	Scorer  string `json:"scorer"`
	// Generator is empty where pass@1 was not measured.
	Generator string  `json:"generator"`
	Options   Options `json:"options"`
	Sets      []Set   `json:"sets"`
}

// Set is what was found on one data set.
type Set struct {
	Name string `json:"name"`
	// Network says where mlp's network came from, or why mlp was left out.
	Network string `json:"network"`
	// Cells sum up the Problems' trials, by limit and arm.
	Cells []Cell `json:"cells"`
	// Outcomes is nil unless both Target and Pass were measured.
	Outcomes *Outcomes `json:"outcomes,omitzero"`
	Study    *Study    `json:"study,omitzero"`
	Problems []Result  `json:"problems"`
}

// cacheBytes is ample for the few problems that are in work at once.
const cacheBytes = 256 << 20

// run is an evaluation in progress.
type run struct {
	Options
	src  model.Source
	info model.Info
}

// Run evaluates the rankers with src as the scorer. The mlp ranker uses the
// network of nets if that suits src, and else one that the run fits.
func Run(ctx context.Context, src model.Source, nets rank.Networks, opts Options) (*Report, error) {
	opts, err := opts.Resolve()
	if err != nil {
		return nil, err
	}
	info, err := src.Check(ctx)
	if err != nil {
		return nil, err
	}
	r := run{Options: opts, src: diskcache.Scores{Source: src, Dir: opts.CacheDir}, info: info}
	report := &Report{Version: formatVersion, Scorer: info.Name, Options: opts}
	if r.measures(Pass) {
		if report.Generator, err = r.Generator.connect(ctx); err != nil {
			return nil, err
		}
	}

	// A fault in the last data set should not wait for the first to be measured.
	loaded := make([][]problem.Problem, len(r.Data))
	for i, data := range r.Data {
		if loaded[i], err = r.load(ctx, data); err != nil {
			return nil, err
		}
	}
	report.Options.Data = nil
	for i, data := range r.Data {
		set, err := r.evaluate(ctx, data, loaded[i], nets)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", set.Name, err)
		}
		report.Sets = append(report.Sets, set)
		// A report gets passed around, so it names no folders.
		report.Options.Data = append(report.Options.Data, filepath.Base(data))
	}
	return report, nil
}

func setName(data string) string {
	return strings.TrimSuffix(strings.TrimSuffix(filepath.Base(data), ".gz"), ".jsonl")
}

// load returns the problems to measure, once their solutions have passed the
// cases that the measures rely on.
func (r run) load(ctx context.Context, data string) ([]problem.Problem, error) {
	problems, err := r.read(ctx, data, dataset.Options{Splits: r.Splits, MaxProblems: r.Problems, PoolSize: r.PoolSize})
	if err != nil {
		return nil, err
	}
	if len(problems) == 0 {
		return nil, fmt.Errorf("%s has no problem in the split %v; add problems, or use --split all", data, r.Splits)
	}
	if !r.measures(NearMiss) && !r.measures(Pass) {
		return problems, nil
	}
	return problems, r.each(ctx, setName(data)+": checking references", len(problems), runtime.GOMAXPROCS(0), func(ctx context.Context, i int) error {
		p := problems[i]
		if !r.measures(Pass) {
			p.Judged = nil
		}
		return about(p, dataset.Verify(ctx, r.CacheDir, p))
	})
}

func (r run) read(ctx context.Context, data string, opts dataset.Options) ([]problem.Problem, error) {
	bar := r.bar(setName(data)+": reading", 1)
	defer fmt.Fprintln(r.Progress)
	opts.CacheDir, opts.Seed, opts.HoldOut = r.CacheDir, r.Seed, true
	opts.Progress = func(total int) {
		bar.ChangeMax(total)
		_ = bar.Add(1)
	}
	return dataset.Load(ctx, data, opts)
}

func (r run) evaluate(ctx context.Context, data string, problems []problem.Problem, nets rank.Networks) (set Set, err error) {
	set.Name = setName(data)
	var fitted *mlp.Network
	if r.measures(Single) {
		if set.Study, fitted, err = r.study(ctx, data); err != nil {
			return set, err
		}
	}
	if slices.Equal(r.Measures, []Measure{Single}) {
		return set, nil
	}

	arms := slices.Clone(r.Rankers)
	if slices.ContainsFunc(problems, func(p problem.Problem) bool { return len(p.Human) > 0 }) {
		arms = append(arms, Human)
	}
	if slices.Contains(arms, rank.MLP) {
		_, err := nets.Active(ctx, "", r.info.Embedding)
		unsuited, isUnsuited := errors.AsType[*rank.ImpossibleError](err)
		switch {
		case err == nil:
			set.Network = "mlp uses a network that was trained before this run."
		case !isUnsuited:
			return set, err
		case fitted != nil:
			nets, set.Network = registry.Fixed(fitted), "mlp uses the network that this run fitted to the train split."
		default:
			arms = slices.DeleteFunc(arms, func(arm string) bool { return arm == rank.MLP })
			set.Network = "mlp was left out: " + unsuited.Reason + "."
		}
	}

	engine := rank.New(model.NewCache(r.src, cacheBytes, nil), nets)
	set.Problems = make([]Result, len(problems))
	err = r.each(ctx, set.Name+": ranking and scoring", len(problems), scoringWorkers(), func(ctx context.Context, i int) (err error) {
		set.Problems[i], err = r.try(ctx, engine, problems[i], arms)
		return about(problems[i], err)
	})
	if err == nil && r.measures(Pass) {
		err = r.generate(ctx, set.Name, problems, set.Problems)
	}
	if err != nil {
		return set, err
	}
	set.Cells = summarise(set.Problems, append(arms, None), r.Limits)
	if r.measures(Pass) && r.measures(Target) {
		set.Outcomes = outcomes(set.Problems)
	}
	return set, nil
}

// scoringWorkers keeps a model server busy even from a small machine.
func scoringWorkers() int { return max(4, runtime.GOMAXPROCS(0)) }

// each runs n steps, at most workers at a time, and shows their progress.
func (r run) each(ctx context.Context, title string, n, workers int, step func(context.Context, int) error) error {
	bar := r.bar(title, n)
	defer fmt.Fprintln(r.Progress)
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(workers)
	for i := range n {
		group.Go(func() error {
			if err := ctx.Err(); err != nil {
				return err
			}
			if err := step(ctx, i); err != nil {
				return err
			}
			_ = bar.Add(1)
			return nil
		})
	}
	return group.Wait()
}

func (r run) bar(title string, n int) *progressbar.ProgressBar {
	return progressbar.NewOptions(n,
		progressbar.OptionSetWriter(r.Progress), progressbar.OptionSetDescription(title), progressbar.OptionSetWidth(20),
		progressbar.OptionShowCount(), progressbar.OptionThrottle(time.Second))
}

func about(p problem.Problem, err error) error {
	if err != nil {
		return fmt.Errorf("problem %q: %w", p.ID, err)
	}
	return nil
}
