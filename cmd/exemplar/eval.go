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
	"exemplar/internal/eval"
	"exemplar/internal/eval/generator"
	"exemplar/internal/eval/report"
	"exemplar/internal/problem"
	"exemplar/internal/registry"
)

type evalCmd struct {
	Problems []string `arg:"" optional:"" help:"Python repositories, JSON Lines files of test suites or solved problems, EvalPlus files, or the names humaneval+ and mbpp+ (default: those two)."`
	Out      string   `short:"o" default:"eval-report" placeholder:"DIR" help:"Where to write the report (default: ${default})."`
	Force    bool     `help:"Replace a report, or a file of prompts, that is there."`
	Quick    bool     `help:"Check the set-up on a few problems. Other flags override its sizes."`
	Seed     uint64   `placeholder:"N" help:"Seeds the samples, the mutants and the random ranker."`

	dataOptions `embed:""`

	Split           string         `group:"What to measure" default:"" enum:",test,validation+test,validation,train,all" placeholder:"NAME" help:"test, validation+test, validation, train or all (default: all for suites and repositories, and else test)."`
	Rankers         []string       `group:"What to measure" placeholder:"NAME" help:"Rankers to compare with random (default: all, and mlp only outside the train split)."`
	Layouts         []string       `group:"What to measure" placeholder:"NAME" help:"Layouts to compare: calls, table or both (default: the template's)."`
	BudgetTokenizer string         `group:"What to measure" placeholder:"NAME" help:"Count tokens in o200k_base or cl100k_base (default: the scorer's)."`
	Measures        []eval.Measure `group:"What to measure" placeholder:"NAME" help:"Any of drafts, near-miss, target, pass, retry and single (default: those that suit the problems and the generator)."`
	Counts          []int          `group:"What to measure" placeholder:"N" help:"Numbers of examples (default: 1,2,4,6,10; none for suites and repositories, or if --budgets is given)."`
	Budgets         []int          `group:"What to measure" placeholder:"N" help:"Budgets of example tokens (default: 128,256 for suites and repositories, and else 64,128,256; none if --counts is given)."`
	MaxProblems     int            `group:"What to measure" placeholder:"N" help:"Take a sample of this many problems from each data set's split."`
	PoolSize        int            `group:"What to measure" placeholder:"N" help:"Cut each pool to a sample of this many cases (default: suites stay whole, and else 100)."`
	SingleProblems  int            `group:"What to measure" placeholder:"N" help:"For the measure single, a sample of this many problems from each data set."`
	SinglePoolSize  int            `group:"What to measure" placeholder:"N" help:"For the measure single, this many cases a problem (default: 32)."`
	PassCounts      []int          `group:"What to measure" placeholder:"N" help:"For the measure pass, only these counts and --pass-budgets (default: all counts and budgets)."`
	PassBudgets     []int          `group:"What to measure" placeholder:"N" help:"For the measure pass, only these budgets and --pass-counts."`
	RetryBudget     int            `group:"What to measure" placeholder:"N" help:"For the measure retry, the budget of example tokens (default: 192)."`
	RetryDrafts     int            `group:"What to measure" placeholder:"N" help:"For the measure retry, a sample of this many drafts of each function (default: all)."`
	Network         string         `group:"What to measure" type:"existingfile" placeholder:"FILE" help:"A network from 'exemplar train' for mlp (default: the built-in one, or for another scorer one that the run fits)."`

	generatorOptions `embed:""`
	Prompts          string   `group:"Generator" xor:"generator" placeholder:"FILE" help:"In place of a server, write the prompts to this file and stop."`
	Programs         []string `group:"Generator" xor:"generator" sep:"none" placeholder:"FILE" help:"Judge the programs that were written for those prompts. Repeatable."`

	app.ModelOptions `embed:""`
}

func (c *evalCmd) Help() string {
	return `Examples:

    exemplar eval .
    exemplar eval suites.jsonl.gz --generator-url http://gpu:8000 --generator-chat
    exemplar eval humaneval+ --measures near-miss --rankers coverage`
}

func (c *evalCmd) Run(ctx context.Context) error {
	return c.run(ctx, os.Stdout, os.Stderr)
}

func (c *evalCmd) run(ctx context.Context, stdout, notes io.Writer) error {
	opts, err := c.options(notes)
	if err != nil {
		return err
	}
	nets, err := registry.Open(c.Network)
	if err != nil {
		return err
	}
	if err := c.checkOut(); err != nil {
		return err
	}
	src, closeModel, err := openModel(ctx, c.ModelOptions, notes)
	if err != nil {
		return err
	}
	defer closeModel()

	found, err := eval.Run(ctx, src, nets, opts)
	if errors.Is(err, generator.ErrPromptsWritten) {
		fmt.Fprintln(stdout, `Write a line {"id": "…", "program": "…"} for each prompt, and run the same command with --programs in place of --prompts.`)
		return nil
	}
	if err != nil {
		return err
	}
	return c.save(stdout, found)
}

func (c *evalCmd) options(notes io.Writer) (eval.Options, error) {
	if err := c.resolve(); err != nil {
		return eval.Options{}, err
	}
	opts := eval.Options{
		Data: c.Problems, Rankers: c.Rankers, Layouts: c.Layouts, Measures: c.Measures,
		Limits: eval.Limits(c.Counts, c.Budgets), PassLimits: eval.Limits(c.PassCounts, c.PassBudgets),
		BudgetTokenizer: c.BudgetTokenizer, PythonPath: c.PythonPath, RetryTokens: c.RetryBudget, RetryDrafts: c.RetryDrafts,
		Problems: c.MaxProblems, PoolSize: c.PoolSize, SingleProblems: c.SingleProblems, SinglePoolSize: c.SinglePoolSize,
		Seed: c.Seed, Quick: c.Quick, CacheDir: c.CacheDir, Progress: notes, Generator: c.server(c.CacheDir),
	}
	splits := strings.Replace(c.Split, "all", "train+validation+test", 1)
	for name := range strings.FieldsFuncSeq(splits, func(r rune) bool { return r == '+' }) {
		opts.Splits = append(opts.Splits, problem.Split(name))
	}
	if c.Prompts != "" || len(c.Programs) > 0 {
		opts.Generator = &generator.Files{Prompts: c.Prompts, Programs: c.Programs}
	}
	return opts, opts.Check()
}

// checkOut finds a mistake in --out or --prompts before the long work and not after it.
func (c *evalCmd) checkOut() error {
	if c.Prompts != "" {
		return checkNewFile("--prompts", c.Prompts, c.Force)
	}
	if err := os.MkdirAll(c.Out, 0o755); err != nil {
		return fmt.Errorf("--out: %w", err)
	}
	for _, name := range []string{"report.html", "report.json", "pass.json", "pass.svg"} {
		if err := checkNewFile("--out", filepath.Join(c.Out, name), c.Force); err != nil {
			return err
		}
	}
	return nil
}

// save writes the report's files, and prints its summary.
func (c *evalCmd) save(stdout io.Writer, found *eval.Report) error {
	asJSON := func(value any) func(io.Writer) error {
		return func(w io.Writer) error { return json.MarshalWrite(w, value, json.Deterministic(true)) }
	}
	type file struct {
		name  string
		write func(io.Writer) error
	}
	files := []file{{"report.html", func(w io.Writer) error { return report.HTML(w, found) }}, {"report.json", asJSON(found)}}
	if curve := report.Curve(found.Sets...); len(curve) > 0 {
		files = append(files, file{"pass.json", asJSON(curve)}, file{"pass.svg", func(w io.Writer) error { return report.Chart(w, curve) }})
	}
	// An earlier run's chart would pass for this one's.
	_, _ = os.Remove(filepath.Join(c.Out, "pass.json")), os.Remove(filepath.Join(c.Out, "pass.svg"))

	var names []string
	for _, f := range files {
		var content bytes.Buffer
		if err := f.write(&content); err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(c.Out, f.name), content.Bytes(), 0o644); err != nil {
			return err
		}
		names = append(names, f.name)
	}
	if err := report.Text(stdout, found); err != nil {
		return err
	}
	fmt.Fprintf(stdout, "\nWrote %s in %s.\n", strings.Join(names, ", "), c.Out)
	return nil
}
