package eval

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"

	"exemplar/internal/eval/dataset"
	"exemplar/internal/problem"
	"exemplar/internal/progress"
	"exemplar/internal/rank"
)

// load reads every data set, and cuts its pools.
func (r run) load(ctx context.Context) ([]*work, error) {
	var works []*work
	for _, path := range r.Data {
		data, err := r.read(ctx, path, dataset.Options{Splits: r.Splits, PuzzleSplits: []problem.Split{problem.Test}, MaxProblems: r.Problems})
		if err != nil {
			return nil, err
		}
		if len(data.Problems) == 0 {
			return nil, fmt.Errorf("%s has no problem in the split %v; add problems, or use --split all", path, first(r.Splits, []problem.Split{problem.Test}))
		}
		for i, p := range data.Problems {
			data.Problems[i] = p.Cut(r.poolSize(p), r.Seed)
		}
		works = append(works, &work{Set: Set{Name: data.Name}, path: path, data: data})
	}
	return works, nil
}

func (r run) read(ctx context.Context, path string, opts dataset.Options) (*dataset.Set, error) {
	opts.PythonPath = r.PythonPath
	opts.CacheDir, opts.Seed, opts.HoldOut, opts.Progress = r.CacheDir, r.Seed, true, r.Progress
	return dataset.Load(ctx, path, opts)
}

// lacks says why a measure cannot be taken on a problem, and is empty if it can.
func lacks(m Measure, p problem.Problem) string {
	switch {
	case !p.IsPython() && (m == NearMiss || m.needsGenerator()):
		return "are not in Python, and only Python can be run"
	case p.Solution == "" && (m == NearMiss || m == Target || m == Single):
		return "have no solution"
	case len(p.Drafts) == 0 && (m == Drafts || m == Retry):
		return "have no drafts"
	}
	return ""
}

// prepare drafts a repository's functions. It confirms that there is something
// to measure, and that the solutions pass the cases that the measures rely on.
func (r run) prepare(ctx context.Context, w *work) error {
	if w.data.IsRepository() && (r.measures(Drafts) || r.measures(Retry)) {
		if err := r.addDrafts(ctx, w.data); err != nil {
			return err
		}
	}
	problems := w.data.Problems
	measurable := func(m Measure) bool {
		return slices.ContainsFunc(problems, func(p problem.Problem) bool { return lacks(m, p) == "" })
	}
	if !slices.ContainsFunc(r.Measures, measurable) {
		return errors.New("nothing can be measured: the problems " + lacks(r.Measures[0], problems[0]))
	}
	// A whole suite states its own results, so its solution, which may need its package, has no say.
	checked := slices.DeleteFunc(slices.Clone(problems), func(p problem.Problem) bool {
		return lacks(NearMiss, p) != "" || !r.measures(NearMiss) && (p.WholeSuite || !r.measures(Pass))
	})
	return progress.Each(ctx, r.Progress, w.Name+": checking references", len(checked), runtime.GOMAXPROCS(0), func(ctx context.Context, i int) error {
		p := checked[i]
		if !r.measures(Pass) {
			p.Judged = nil
		}
		return about(p, w.data.Verify(ctx, p))
	})
}

// warnings says which problems each measure leaves out, and what may flatter mlp.
func (r run) warnings(w *work) []string {
	warnings := slices.Clone(w.data.Warnings)
	for _, m := range r.Measures {
		var reasons []string
		counts := map[string]int{}
		for _, p := range w.data.Problems {
			reason := lacks(m, p)
			counts[reason]++
			if reason != "" && counts[reason] == 1 {
				reasons = append(reasons, reason)
			}
		}
		for _, reason := range reasons {
			warnings = append(warnings, fmt.Sprintf("%s: the measure %s leaves out %d of %d problems, which %s.", w.Name, m, counts[reason], len(w.data.Problems), reason))
		}
	}
	if slices.Contains(r.Rankers, rank.MLP) && slices.ContainsFunc(w.data.Problems, isTrainedOn) {
		warnings = append(warnings, w.Name+": some problems are in the train split. If the network was fitted to them, they flatter mlp; use --split test.")
	}
	return warnings
}
