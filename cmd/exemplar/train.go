package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"

	"exemplar/internal/app"
	"exemplar/internal/diskcache"
	"exemplar/internal/eval"
	"exemplar/internal/eval/dataset"
	"exemplar/internal/model"
	"exemplar/internal/problem"
	"exemplar/internal/progress"
	"exemplar/internal/train"
)

type trainCmd struct {
	Problems    []string `arg:"" help:"Python repositories, JSON Lines files of test suites or solved problems, EvalPlus files, or the names humaneval+ and mbpp+."`
	Out         string   `short:"o" default:"network.mlp" placeholder:"FILE" help:"Where to write the network (default: ${default})."`
	Force       bool     `help:"Replace that file if it exists."`
	Label       string   `enum:"best,failed,centred,raw" default:"best" help:"What to predict: failed (how many drafts failed the case), raw (the paper's target perplexity), centred (that less its mean in the pool) or best (the best on validation)."`
	PoolSize    uint16   `default:"32" help:"Label a sample of this many cases from each problem; 0 for all."`
	MaxProblems uint32   `placeholder:"N" help:"Take a sample of this many problems from each file."`
	Seed        uint64   `placeholder:"N" help:"Seeds the samples and the fit. Which problems are held out never changes."`

	dataOptions      `embed:""`
	generatorOptions `embed:""`
	app.ModelOptions `embed:""`
}

// labelsAtOnce keeps a model server busy while one problem is being tokenized.
const labelsAtOnce = 4

func (c *trainCmd) Run(ctx context.Context) error {
	return c.run(ctx, os.Stdout, os.Stderr)
}

func (c *trainCmd) run(ctx context.Context, stdout, notes io.Writer) error {
	if err := cmp.Or(checkNewFile("--out", c.Out, c.Force), c.resolve()); err != nil {
		return err
	}
	src, closeModel, err := openModel(ctx, c.ModelOptions, notes)
	if err != nil {
		return err
	}
	defer closeModel()
	problems, err := c.load(ctx, src, notes)
	if err != nil {
		return err
	}
	labelled, err := c.label(ctx, src, problems, notes)
	if err != nil {
		return err
	}
	bar := progress.Bar(notes, "Fitting", -1)
	network, report, err := train.Fit(ctx, labelled, train.Options{Label: c.Label, Seed: c.Seed, Epoch: func() { _ = bar.Add(1) }})
	_ = bar.Exit()
	if err != nil {
		return err
	}
	if err := os.WriteFile(c.Out, network.Bytes(), 0o644); err != nil {
		return err
	}
	printTraining(stdout, labelled, report)
	fmt.Fprintf(stdout, "Wrote %s, for the embeddings of %q.\n", c.Out, network.Embedding())
	return nil
}

// read returns one data set, with drafts if the label can use them.
func (c *trainCmd) read(ctx context.Context, src model.Source, name string, notes io.Writer) (*dataset.Set, error) {
	set, err := dataset.Load(ctx, name, dataset.Options{
		CacheDir: c.CacheDir, PythonPath: c.PythonPath, MaxProblems: int(c.MaxProblems), Seed: c.Seed, Progress: notes,
	})
	if err != nil || c.Label == train.Raw || c.Label == train.Centred {
		return set, err
	}
	return set, eval.AddDrafts(ctx, src, set, eval.Options{Generator: c.server(c.CacheDir), Seed: c.Seed, CacheDir: c.CacheDir, Progress: notes})
}

func (c *trainCmd) load(ctx context.Context, src model.Source, notes io.Writer) ([]problem.Problem, error) {
	var all []problem.Problem
	fileOf := map[string]string{}
	for _, name := range c.Problems {
		set, err := c.read(ctx, src, name, notes)
		if err != nil {
			return nil, err
		}
		for _, warning := range set.Warnings {
			fmt.Fprintln(notes, "Warning:", warning)
		}
		for _, p := range set.Problems {
			if other, taken := fileOf[p.ID]; taken {
				return nil, fmt.Errorf("problem %q is in both %s and %s; remove one, or give each its own id", p.ID, other, name)
			}
			fileOf[p.ID] = name
			if p, teaches := c.cut(p); teaches {
				all = append(all, p)
			}
		}
	}
	return all, train.CheckFor(c.Label, all)
}

// cut keeps what the label needs of a problem, and reports whether it has any of that.
func (c *trainCmd) cut(p problem.Problem) (problem.Problem, bool) {
	switch c.Label {
	case train.Failed:
		p.Solution = ""
	case train.Raw, train.Centred:
		p.Drafts = nil
	}
	return p.CutToTrain(int(c.PoolSize), c.Seed), p.Solution != "" || len(p.Drafts) > 0
}

func (c *trainCmd) label(ctx context.Context, src model.Source, problems []problem.Problem, notes io.Writer) ([]train.Labelled, error) {
	scores, err := diskcache.OpenScores(ctx, src, c.CacheDir)
	if err != nil {
		return nil, err
	}
	if _, err := train.Embedding(ctx, scores); err != nil {
		return nil, err
	}
	labelled := make([]train.Labelled, len(problems))
	return labelled, progress.Each(ctx, notes, "Labelling", len(problems), labelsAtOnce, func(ctx context.Context, i int) (err error) {
		if labelled[i], err = train.Label(ctx, scores, problems[i]); err != nil {
			return fmt.Errorf("problem %q: %w; run the same command again to resume", problems[i].ID, err)
		}
		return nil
	})
}

func printTraining(w io.Writer, labelled []train.Labelled, r train.Report) {
	var cases, skipped int
	for _, l := range labelled {
		cases, skipped = cases+len(l.Cases), skipped+l.Skipped
	}
	fmt.Fprintf(w, "Labelled %d cases of %d problems, and skipped %d as repeats or too long.\n", cases, len(labelled), skipped)
	fmt.Fprintf(w, "Fitted to %d cases of %d problems, with the %s label.\n\n", r.Cases, r.Problems, r.Label)
	truth := map[string]string{train.Perplexity: "target perplexity", train.Failures: "the drafts' failures"}[r.Against]
	fmt.Fprintf(w, "Rank correlation with %s within a problem (1 is perfect, 0 is chance), ± one standard error:\n", truth)
	row := func(name string, e train.Estimate) { fmt.Fprintf(w, "  %-26s %s, problems: %d\n", name, e, e.N) }
	labels := slices.Sorted(maps.Keys(r.Validation))
	for _, label := range labels {
		row("validation, "+label+" label", r.Validation[label])
	}
	for _, label := range slices.DeleteFunc(labels, func(label string) bool { return label == r.Label }) {
		row("test, "+label+" label", r.Test[label])
	}
	row("test, mlp", r.MLP)
	row("test, free", r.Free)
	row("test, mlp less free", r.Difference)
	fmt.Fprintf(w, "\n%s\n", r.Verdict())
}
