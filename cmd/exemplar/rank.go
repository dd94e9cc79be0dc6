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

	"exemplar/internal/app"
	"exemplar/internal/model"
	"exemplar/internal/model/tokenizer"
	"exemplar/internal/progress"
	"exemplar/internal/rank"
	"exemplar/internal/registry"
)

type rankCmd struct {
	File string `arg:"" optional:"" help:"A request as POST /rank takes it, or - for standard input. Flags override its fields."`

	Source      string   `group:"Function" placeholder:"FILE" help:"The file that defines --function, or is to. It gives the signature and the description, and its project is searched for tests."`
	Function    string   `group:"Function" placeholder:"NAME" help:"The function, as name or Type.method (default: the signature's)."`
	Examples    []string `group:"Function" short:"e" sep:"none" placeholder:"PATH" help:"Read the cases of this file or folder, and search no further: tests, doctests, JSON, CSV or one case a line. Repeatable; - is standard input."`
	Report      string   `group:"Function" placeholder:"FILE" help:"The report of a failed test run, as JUnit XML or from go test -json. The prompt then asks for a repair."`
	Description string   `group:"Function" placeholder:"TEXT" help:"What the function should do."`
	Signature   string   `group:"Function" placeholder:"TEXT" help:"The function's first line."`
	Language    string   `group:"Function" placeholder:"NAME" help:"python, javascript, typescript, go, java or rust (default: that of the files, or python)."`

	Ranker          string `group:"Prompt" placeholder:"NAME" help:"coverage (default), hybrid, free, mlp, random, shortest or given."`
	ExampleBudget   *int   `group:"Prompt" placeholder:"N" help:"Most tokens of examples (default: 2048, unless another limit is given)."`
	TokenBudget     *int   `group:"Prompt" placeholder:"N" help:"Most tokens in the whole prompt."`
	MaxExamples     *int   `group:"Prompt" placeholder:"N" help:"Most examples in the prompt."`
	BudgetTokenizer string `group:"Prompt" placeholder:"NAME" help:"What tokens are counted in: o200k_base, cl100k_base or a name from --budget-tokenizers (default: the scorer's)."`
	Layout          string `group:"Prompt" placeholder:"NAME" help:"calls, or table, which names the function once and groups equal results (default: table for chat, else calls)."`
	Template        string `group:"Prompt" xor:"before,after" placeholder:"NAME" help:"docstring (default) or chat."`
	Before          string `group:"Prompt" xor:"before" placeholder:"TEXT" help:"Your own text before the examples, in place of a template."`
	After           string `group:"Prompt" xor:"after" placeholder:"TEXT" help:"Your own text after them."`
	DeadlineMs      *int   `group:"Prompt" placeholder:"N" help:"Stop scoring this many milliseconds after the model has loaded."`
	Seed            *int64 `group:"Prompt" placeholder:"N" help:"Orders the random ranker."`

	Block   bool `group:"Output" xor:"output" help:"Print the examples alone, for a prompt of your own."`
	JSON    bool `group:"Output" xor:"output" help:"Print the whole reply, and not the prompt alone."`
	Explain bool `group:"Output" help:"Say what each selected case adds; with --json, give each token's surprise."`

	app.ModelOptions `embed:""`
	Tokenizers       tokenizer.Options `embed:""`
	Network          string            `group:"Model" placeholder:"FILE" help:"A network from 'exemplar train' for the mlp ranker (default: the built-in one)."`
}

// rankCacheBytes holds one request's scores, which the rankers read more than once.
const rankCacheBytes = 256 << 20

func (c *rankCmd) Help() string {
	return `Examples:

    exemplar rank --source src/shop.ts --function Cart.total
    exemplar rank --source src/shop.ts --function Cart.total --report junit.xml --template chat
    exemplar rank request.json
    exemplar rank --description "Add two numbers." --signature "def add(a, b):" --examples cases.csv`
}

func (c *rankCmd) Run(ctx context.Context) error {
	if !rank.UsesModel(c.Ranker) {
		collectLessOften()
	}
	return c.run(ctx, os.Stdout, os.Stderr)
}

// run prints the prompt or the reply on stdout, and everything else on notes.
func (c *rankCmd) run(ctx context.Context, stdout, notes io.Writer) error {
	started := time.Now()
	req, err := c.gather(ctx)
	if err != nil {
		return err
	}
	if c.Examples != nil && len(req.Examples) == 0 {
		c.summarize(notes, req.Reply(&rank.Result{}, 0))
		return fmt.Errorf("found no cases of %s in %s", cmp.Or(req.Function, "the function"), abridged(c.Examples))
	}
	result, err := c.rank(ctx, req.Request, started, notes)
	if err != nil {
		return err
	}
	reply := req.Reply(result, time.Since(started))
	switch {
	case c.JSON:
		err = json.MarshalWrite(stdout, reply, jsontext.WithIndent("  "))
		fmt.Fprintln(stdout)
	case c.Block:
		_, err = io.WriteString(stdout, reply.ExamplesBlock)
	default:
		_, err = io.WriteString(stdout, reply.Prompt)
		if progress.IsTerminal(stdout) && !strings.HasSuffix(reply.Prompt, "\n") {
			fmt.Fprintln(stdout)
		}
	}
	c.summarize(notes, reply)
	return err
}

func (c *rankCmd) rank(ctx context.Context, req rank.Request, started time.Time, notes io.Writer) (*rank.Result, error) {
	var networks rank.Networks
	if req.Ranker == rank.MLP || c.Network != "" {
		fixed, err := registry.Open(c.Network)
		if err != nil {
			return nil, fmt.Errorf("--network: %w", err)
		}
		networks = fixed
	}
	tokenizers, err := tokenizer.OpenCatalog(ctx, c.Tokenizers, notes)
	if err != nil {
		return nil, err
	}
	src, closeModel, err := openModel(ctx, c.ModelOptions, notes)
	if err != nil {
		return nil, err
	}
	defer closeModel()
	if c.ModelURL == "" && (req.Explain || rank.UsesModel(req.Ranker)) && !req.Deadline.IsZero() {
		if _, err := src.Check(ctx); err != nil {
			return nil, err
		}
	}
	if !req.Deadline.IsZero() {
		req.Deadline = req.Deadline.Add(time.Since(started)) // it counts from now, with the model loaded
	}
	return rank.New(model.NewCache(src, rankCacheBytes, nil), networks).WithTokenizers(tokenizers).Rank(ctx, req)
}
