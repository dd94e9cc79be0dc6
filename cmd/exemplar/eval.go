package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/go-json-experiment/json"

	"exemplar/internal/app"
	"exemplar/internal/diskcache"
	"exemplar/internal/eval"
	"exemplar/internal/eval/report"
	"exemplar/internal/problem"
	"exemplar/internal/registry"
)

type evalCmd struct {
	Problems []string `arg:"" optional:"" help:"JSON Lines files of your own solved problems, EvalPlus files, or the names humaneval+ and mbpp+ (default: those two)."`
	Out      string   `short:"o" default:"eval-report" placeholder:"DIR" help:"Where to write report.html and report.json (default: ${default})."`
	Force    bool     `help:"Replace a report that is there."`
	Quick    bool     `help:"Check the set-up on a few problems. Other flags override its sizes."`
	Seed     uint64   `placeholder:"N" help:"Seeds the samples, the mutants and the random ranker."`
	CacheDir string   `type:"path" placeholder:"DIR" help:"Keeps slow results, so that an interrupted run resumes (default: in your cache folder)."`

	Split          string         `group:"What to measure" default:"test" enum:"test,validation+test,validation,train,all" placeholder:"NAME" help:"test (the default), validation+test, validation, train or all. The last two leave out mlp."`
	Rankers        []string       `group:"What to measure" placeholder:"NAME" help:"Rankers to compare with random (default: all)."`
	Measures       []eval.Measure `group:"What to measure" placeholder:"NAME" help:"Any of near-miss, target, pass and single (default: all, and pass only with a generator)."`
	Counts         []int          `group:"What to measure" placeholder:"N" help:"Numbers of examples (default: 1,2,4,6,10, or none if --budgets is given)."`
	Budgets        []int          `group:"What to measure" placeholder:"N" help:"Budgets of example tokens (default: 64,128,256, or none if --counts is given)."`
	MaxProblems    int            `group:"What to measure" placeholder:"N" help:"Take a sample of this many problems from each data set's split."`
	PoolSize       int            `group:"What to measure" placeholder:"N" help:"Cut each pool to a sample of this many cases (default: 100)."`
	SingleProblems int            `group:"What to measure" placeholder:"N" help:"For the measure single, a sample of this many problems from each data set."`
	SinglePoolSize int            `group:"What to measure" placeholder:"N" help:"For the measure single, this many cases a problem (default: 32)."`
	Network        string         `group:"What to measure" type:"existingfile" placeholder:"FILE" help:"A network from 'exemplar train' for mlp (default: the built-in one, or for another scorer one that the run fits)."`

	GeneratorURL       string `group:"Pass@1" placeholder:"URL" help:"An OpenAI-compatible server that writes the programs. It may hold a larger model than the scorer."`
	GeneratorModel     string `group:"Pass@1" placeholder:"NAME" help:"Its name for the model (default: its only one)."`
	GeneratorKey       string `group:"Pass@1" placeholder:"KEY" help:"Its API key. Prefer the variable: other users can read a command line."`
	GeneratorChat      bool   `group:"Pass@1" help:"Use the chat endpoint and template, in place of completion."`
	GeneratorMaxTokens int    `group:"Pass@1" default:"512" help:"The longest reply."`
	GeneratorParallel  int    `group:"Pass@1" default:"32" help:"Requests in flight. More keeps a GPU busy; fewer stays under a rate limit."`
	PassCounts         []int  `group:"Pass@1" placeholder:"N" help:"Generate only at these counts and at --pass-budgets (default: at all counts and budgets)."`
	PassBudgets        []int  `group:"Pass@1" placeholder:"N" help:"Generate only at these budgets and at --pass-counts."`

	app.ModelOptions `embed:""`
}

func (c *evalCmd) Run(ctx context.Context) error {
	stdout, progress := os.Stdout, os.Stderr
	opts, err := c.options(progress)
	if err != nil {
		return err
	}
	nets, err := registry.Open(c.Network)
	if err != nil {
		return err
	}
	pagePath, dataPath := filepath.Join(c.Out, "report.html"), filepath.Join(c.Out, "report.json")
	for _, path := range []string{pagePath, dataPath} {
		if _, err := os.Stat(path); err == nil && !c.Force {
			return fmt.Errorf("%s exists; give another --out, or --force to replace it", path)
		}
	}
	if err := os.MkdirAll(c.Out, 0o755); err != nil {
		return fmt.Errorf("--out: %w", err)
	}
	src, closeModel, err := openModel(ctx, c.ModelOptions, progress)
	if err != nil {
		return err
	}
	defer closeModel()

	found, err := eval.Run(ctx, src, nets, opts)
	if err != nil {
		return err
	}
	data, err := json.Marshal(found, json.Deterministic(true))
	if err != nil {
		return err
	}
	var page bytes.Buffer
	if err := report.HTML(&page, found); err != nil {
		return err
	}
	if err := errors.Join(os.WriteFile(dataPath, data, 0o644), os.WriteFile(pagePath, page.Bytes(), 0o644), report.Text(stdout, found)); err != nil {
		return err
	}
	fmt.Fprintf(stdout, "\nWrote %s and %s.\n", pagePath, dataPath)
	return nil
}

func (c *evalCmd) options(progress io.Writer) (opts eval.Options, err error) {
	opts = eval.Options{
		Data: c.Problems, Rankers: c.Rankers, Measures: c.Measures,
		Limits: eval.Limits(c.Counts, c.Budgets), PassLimits: eval.Limits(c.PassCounts, c.PassBudgets),
		Problems: c.MaxProblems, PoolSize: c.PoolSize, SingleProblems: c.SingleProblems, SinglePoolSize: c.SinglePoolSize,
		Seed: c.Seed, Quick: c.Quick, CacheDir: c.CacheDir, Progress: progress,
	}
	for name := range strings.SplitSeq(strings.Replace(c.Split, "all", "train+validation+test", 1), "+") {
		opts.Splits = append(opts.Splits, problem.Split(name))
	}
	if c.GeneratorURL != "" {
		opts.Generator = &eval.Generator{
			URL: c.GeneratorURL, Model: c.GeneratorModel, Key: c.GeneratorKey,
			Chat: c.GeneratorChat, MaxTokens: c.GeneratorMaxTokens, Parallel: c.GeneratorParallel,
		}
	}
	if opts.CacheDir == "" {
		if opts.CacheDir, err = diskcache.ResultsDir(); err != nil {
			return opts, fmt.Errorf("%w; give --cache-dir", err)
		}
	}
	return opts.Resolve()
}
