package eval

import (
	"context"
	"runtime"
	"slices"

	"exemplar/internal/eval/dataset"
	"exemplar/internal/eval/generator"
	"exemplar/internal/model"
	"exemplar/internal/problem"
	"exemplar/internal/progress"
	"exemplar/internal/rank"
)

// AddDrafts gives the functions of a repository their drafts, and leaves any
// other data set alone. It reads the Generator, Seed, CacheDir and Progress of opts.
func AddDrafts(ctx context.Context, src model.Source, data *dataset.Set, opts Options) error {
	if !data.IsRepository() {
		return nil
	}
	r, _, err := start(ctx, src, opts)
	if err != nil {
		return err
	}
	return r.addDrafts(ctx, data)
}

// addDrafts takes a server's wrong programs. Files would take a round of their
// own, so with them, as with no generator, the drafts are the near misses.
func (r run) addDrafts(ctx context.Context, data *dataset.Set) error {
	if _, live := r.Generator.(*generator.Server); live {
		return r.addGenerated(ctx, data)
	}
	data.Warnings = append(data.Warnings, data.Name+": the drafts are one-edit mutants of the real functions. With --generator-url they are a model's own mistakes, which tell more.")
	return progress.Each(ctx, r.Progress, data.Name+": making mutants", len(data.Problems), runtime.GOMAXPROCS(0), func(ctx context.Context, i int) error {
		p := &data.Problems[i]
		misses, err := data.NearMisses(ctx, *p, r.Seed)
		for _, miss := range misses {
			p.Drafts = append(p.Drafts, problem.Draft{Failed: miss.Pool, Program: miss.Program})
		}
		return about(*p, err)
	})
}

// addGenerated has each function written from random examples, so that no
// ranker shapes the drafts, and keeps the distinct programs that fail.
func (r run) addGenerated(ctx context.Context, data *dataset.Set) error {
	budgets := []int{0, 64, 128, 256, 512}
	engine := r.engine(nil)
	var attempts []attempt
	for _, p := range data.Problems {
		for n, budget := range budgets {
			// A draw that the arm random also makes would show only cases that its draft has been written to pass.
			t, err := r.chooser(engine, p).choose(ctx, arm{name: rank.Random, ranker: rank.Random}, Limit{Tokens: budget}, suiteDraws+n)
			if err != nil {
				return about(p, err)
			}
			attempts = append(attempts, attempt{p: p, trial: t})
		}
	}
	programs, warnings, err := r.write(ctx, attempts)
	if err != nil {
		return err
	}
	data.Warnings = append(data.Warnings, warnings...)

	return progress.Each(ctx, r.Progress, data.Name+": judging drafts", len(data.Problems), runtime.GOMAXPROCS(0), func(ctx context.Context, i int) error {
		p, written := &data.Problems[i], programs[i*len(budgets):][:len(budgets)]
		for n, program := range written {
			if program == "" || slices.Contains(written[:n], program) {
				continue
			}
			failed, err := data.Failures(ctx, *p, program)
			if err != nil {
				return about(*p, err)
			}
			if len(failed) > 0 {
				p.Drafts = append(p.Drafts, problem.Draft{Failed: failed, Program: program, ExampleTokens: budgets[n]})
			}
		}
		return nil
	})
}
