package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"exemplar/internal/apijson"
	"exemplar/internal/app"
	"exemplar/internal/model"
	"exemplar/internal/rank"
	"exemplar/internal/registry"
)

type rankCmd struct {
	File string `arg:"" optional:"" help:"A request as POST /rank takes it, or - for standard input. Flags override its fields."`

	Examples    []string `group:"Function" short:"e" sep:"none" placeholder:"FILE" help:"A file of cases: pytest, unittest, doctests, JSON, JSON Lines, CSV, TSV or one case a line. Repeatable."`
	Source      string   `group:"Function" placeholder:"FILE" help:"A Python module that gives the signature, description and doctests of --function."`
	Function    string   `group:"Function" placeholder:"NAME" help:"The function whose cases to keep (default: the signature's)."`
	Description string   `group:"Function" placeholder:"TEXT" help:"What the function should do."`
	Signature   string   `group:"Function" placeholder:"TEXT" help:"The function's first line."`
	Language    string   `group:"Function" placeholder:"NAME" help:"python (default), javascript, typescript, go, java or rust."`

	Ranker      string `group:"Prompt" placeholder:"NAME" help:"hybrid (default), coverage, free, mlp, random, shortest or given."`
	TokenBudget *int   `group:"Prompt" placeholder:"N" help:"Most tokens in the whole prompt."`
	MaxExamples *int   `group:"Prompt" placeholder:"N" help:"Most examples in the prompt (default: 6, unless there is a token budget)."`
	Template    string `group:"Prompt" xor:"before,after" placeholder:"NAME" help:"docstring (default) or chat."`
	Before      string `group:"Prompt" xor:"before" placeholder:"TEXT" help:"Your own text before the examples, in place of a template."`
	After       string `group:"Prompt" xor:"after" placeholder:"TEXT" help:"Your own text after them."`
	DeadlineMs  *int   `group:"Prompt" placeholder:"N" help:"Stop scoring this many milliseconds after the model has loaded."`
	Seed        *int64 `group:"Prompt" placeholder:"N" help:"Orders the random ranker."`

	JSON    bool `group:"Output" help:"Print the whole reply, and not the prompt alone."`
	Explain bool `group:"Output" help:"Say what each selected case adds; with --json, give each token's surprise."`

	app.ModelOptions `embed:""`
	Network          string `group:"Model" placeholder:"FILE" help:"A network from 'exemplar train' for the mlp ranker (default: the built-in one)."`
}

// rankCacheBytes holds one request's scores, which the rankers read more than once.
const rankCacheBytes = 256 << 20

func (c *rankCmd) Help() string {
	return `Examples:

    exemplar rank request.json
    exemplar rank --source durations.py --function parse_duration --examples test_durations.py
    exemplar rank --description "Add two numbers." --signature "def add(a, b):" --examples cases.csv`
}

func (c *rankCmd) Run(ctx context.Context) error {
	return c.run(ctx, os.Stdout, os.Stderr)
}

// run prints the prompt or the reply on stdout, and everything else on notes.
func (c *rankCmd) run(ctx context.Context, stdout, notes io.Writer) error {
	in, err := c.gather(ctx, notes)
	if err != nil {
		return err
	}
	nets, err := registry.Open(c.Network)
	if err != nil {
		return fmt.Errorf("--network: %w", err)
	}
	src, closeModel, err := openModel(ctx, c.ModelOptions, notes)
	if err != nil {
		return err
	}
	defer closeModel()

	started := time.Now()
	req, err := apijson.Request(in.RankRequest, started)
	if err != nil {
		return err
	}
	result, err := rank.New(model.NewCache(src, rankCacheBytes, nil), nets).Rank(ctx, req)
	if err != nil {
		return err
	}
	if c.JSON {
		err = json.MarshalWrite(stdout, apijson.Response(result, time.Since(started)), jsontext.WithIndent("  "))
		fmt.Fprintln(stdout)
	} else {
		_, err = io.WriteString(stdout, result.Prompt)
	}
	c.summarize(notes, result, in.origins)
	return err
}

func (c *rankCmd) summarize(notes io.Writer, result *rank.Result, origins []string) {
	entries := make([]rank.Entry, len(origins))
	for _, e := range result.Ranking {
		entries[e.Index] = e
	}
	left := map[rank.Status][]string{}
	for i, e := range entries {
		left[e.Status] = append(left[e.Status], origins[i])
	}
	fmt.Fprintf(notes, "%s chose %d of %s: %d tokens.\n", result.Ranker, len(result.Selected), counted(len(entries), "case"), result.PromptTokens)
	if c.Explain {
		for _, i := range result.Selected {
			fmt.Fprintf(notes, "  %s: %s\n", origins[i], printable(cmp.Or(strings.Join(entries[i].Adds, "; "), "in order of rank")))
		}
	}
	if at := left[rank.Conflict]; at != nil {
		fmt.Fprintf(notes, "Left out, since they give one input different results: %s\n", abridged(at))
	}
	if at := left[rank.TooLong]; at != nil {
		fmt.Fprintf(notes, "Too long to fit: %s\n", abridged(at))
	}
	switch result.Degraded {
	case rank.CutByDeadline:
		fmt.Fprintln(notes, "The deadline cut scoring short.")
	case rank.CutByOutage:
		fmt.Fprintln(notes, "The model could not be reached, so this choice was made without it. Check --model-url.")
	}
}
