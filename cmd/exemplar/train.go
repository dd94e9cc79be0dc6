package main

import (
	"context"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/sync/errgroup"

	"exemplar/internal/app"
	"exemplar/internal/diskcache"
	"exemplar/internal/eval/dataset"
	"exemplar/internal/model"
	"exemplar/internal/problem"
	"exemplar/internal/train"
)

type trainCmd struct {
	Problems    []string `arg:"" help:"JSON Lines files of your own solved problems, EvalPlus files, or the names humaneval+ and mbpp+."`
	Out         string   `short:"o" default:"network.mlp" placeholder:"FILE" help:"Where to write the network (default: ${default})."`
	Force       bool     `help:"Replace that file if it exists."`
	Label       string   `enum:"best,centred,raw" default:"best" help:"What to predict: raw (the paper's target perplexity), centred (less its mean in the pool) or best (the better on validation)."`
	PoolSize    uint16   `default:"32" help:"Label a sample of this many cases from each problem; 0 for all."`
	MaxProblems uint32   `placeholder:"N" help:"Take a sample of this many problems from each file."`
	Seed        uint64   `placeholder:"N" help:"Seeds the samples and the fit. Which problems are held out never changes."`
	CacheDir    string   `type:"path" placeholder:"DIR" help:"Keeps labels, so that an interrupted run resumes (default: in your cache folder)."`

	app.ModelOptions `embed:""`
}

// labelsAtOnce keeps a model server busy while one problem is being tokenized.
const labelsAtOnce = 4

func (c *trainCmd) Run(ctx context.Context) error {
	return c.run(ctx, os.Stdout, os.Stderr)
}

func (c *trainCmd) run(ctx context.Context, stdout, progress io.Writer) (err error) {
	if err := c.checkOut(); err != nil {
		return err
	}
	if c.CacheDir == "" {
		if c.CacheDir, err = diskcache.ResultsDir(); err != nil {
			return fmt.Errorf("%w; give --cache-dir", err)
		}
	}
	problems, err := c.load(ctx, progress)
	if err != nil {
		return err
	}
	src, closeModel, err := openModel(ctx, c.ModelOptions, progress)
	if err != nil {
		return err
	}
	defer closeModel()
	labelled, err := c.label(ctx, diskcache.Scores{Source: src, Dir: c.CacheDir}, problems, progress)
	if err != nil {
		return err
	}
	bar := trainBar(progress, "fitting, epochs", -1)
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

// checkOut finds a mistake in --out before the long work and not after it.
func (c *trainCmd) checkOut() error {
	if info, err := os.Stat(c.Out); err == nil && info.IsDir() {
		return fmt.Errorf("--out: %s is a folder; name a file", c.Out)
	} else if err == nil && !c.Force {
		return fmt.Errorf("%s exists; give another --out, or --force to replace it", c.Out)
	}
	if _, err := os.Stat(filepath.Dir(c.Out)); err != nil {
		return fmt.Errorf("--out: %w", err)
	}
	return nil
}

func (c *trainCmd) load(ctx context.Context, progress io.Writer) ([]problem.Problem, error) {
	bar := trainBar(progress, "reading problems", -1)
	defer func() { _ = bar.Exit() }()
	var all []problem.Problem
	fileOf := map[string]string{}
	for _, name := range c.Problems {
		problems, err := dataset.Load(ctx, name, dataset.Options{
			CacheDir: c.CacheDir, MaxProblems: int(c.MaxProblems), PoolSize: int(c.PoolSize), Seed: c.Seed,
			Progress: func(int) { _ = bar.Add(1) },
		})
		if err != nil {
			return nil, err
		}
		for _, p := range problems {
			if other, taken := fileOf[p.ID]; taken {
				return nil, fmt.Errorf("problem %q is in both %s and %s; remove one, or give each its own id", p.ID, other, name)
			}
			fileOf[p.ID] = name
		}
		all = append(all, problems...)
	}
	return all, train.Check(all)
}

func (c *trainCmd) label(ctx context.Context, src model.Source, problems []problem.Problem, progress io.Writer) ([]train.Labelled, error) {
	if _, err := train.Embedding(ctx, src); err != nil {
		return nil, err
	}
	bar := trainBar(progress, "labelling", len(problems))
	defer func() { _ = bar.Exit() }()
	labelled := make([]train.Labelled, len(problems))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(labelsAtOnce)
	for i, p := range problems {
		group.Go(func() (err error) {
			if labelled[i], err = train.Label(ctx, src, p); err != nil {
				return fmt.Errorf("problem %q: %w; run the same command again to resume", p.ID, err)
			}
			_ = bar.Add(1)
			return nil
		})
	}
	return labelled, group.Wait()
}

// trainBar counts without an end when total is -1.
func trainBar(w io.Writer, what string, total int) *progressbar.ProgressBar {
	return progressbar.NewOptions(total, progressbar.OptionSetWriter(w), progressbar.OptionSetDescription(what),
		progressbar.OptionShowCount(), progressbar.OptionThrottle(time.Second), progressbar.OptionSetSpinnerChangeInterval(0),
		progressbar.OptionOnCompletion(func() { fmt.Fprintln(w) }))
}

func printTraining(w io.Writer, labelled []train.Labelled, r train.Report) {
	var cases, skipped int
	for _, l := range labelled {
		cases, skipped = cases+len(l.Cases), skipped+l.Skipped
	}
	fmt.Fprintf(w, "Labelled %d cases of %d problems, and skipped %d as repeats or too long.\n", cases, len(labelled), skipped)
	fmt.Fprintf(w, "Fitted to %d cases of %d problems, with the %s label.\n\n", r.Cases, r.Problems, r.Label)
	fmt.Fprintln(w, "Rank correlation with target perplexity within a problem (1 is perfect, 0 is chance), ± one standard error:")
	row := func(name string, e train.Estimate) { fmt.Fprintf(w, "  %-26s %s, problems: %d\n", name, e, e.N) }
	for _, label := range slices.Sorted(maps.Keys(r.Validation)) {
		row("validation, "+label+" label", r.Validation[label])
	}
	row("test, mlp", r.MLP)
	row("test, free", r.Free)
	row("test, mlp less free", r.Difference)
	fmt.Fprintf(w, "\n%s\n", r.Verdict())
}
