package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"exemplar/api"
	"exemplar/internal/apijson"
	"exemplar/internal/pool"
	"exemplar/internal/prompt"
	"exemplar/internal/rank"
)

// rankInput is a request, and where each of its examples came from.
type rankInput struct {
	api.RankRequest
	origins []string
}

// gather builds the request from the files and flags, and finds its mistakes
// before the model is loaded.
func (c *rankCmd) gather(ctx context.Context, notes io.Writer) (*rankInput, error) {
	switch {
	case c.File == "" && c.Source == "" && c.Examples == nil:
		return nil, errors.New("give a request file, --examples or --source (see exemplar rank --help)")
	case c.Source != "" && c.Function == "":
		return nil, errors.New("--source needs --function")
	}
	in := &rankInput{}
	if c.File != "" {
		if err := in.readRequest(c.File); err != nil {
			return nil, err
		}
	}
	if c.Source != "" {
		source, err := pool.ReadSource(ctx, c.Source, c.Function)
		if err != nil {
			return nil, err
		}
		in.Signature, in.Description = source.Signature, cmp.Or(source.Description, in.Description)
		in.add(c.Source, source.File, notes)
	}
	c.override(&in.RankRequest)
	if c.File == "" && in.Description == "" {
		return nil, errors.New("say what the function should do, with --description or in its docstring")
	}

	if err := rank.CheckRanker(in.Ranker); err != nil {
		return nil, err
	}
	req, err := apijson.Request(in.RankRequest, time.Now())
	if err != nil {
		return nil, err
	}
	builder, err := prompt.New(req.Spec)
	if err != nil {
		return nil, err
	}
	target := pool.Target{Function: builder.Function(), Language: in.Language}
	if name := c.Function[strings.LastIndexByte(c.Function, '.')+1:]; target.Name == "" {
		target.Name = name
	} else if name != "" && name != target.Name {
		return nil, fmt.Errorf("--function is %s, but the signature is that of %s", name, target.Name)
	}
	for _, path := range c.Examples {
		file, err := pool.Read(ctx, path, target)
		if err != nil {
			return nil, err
		}
		in.add(path, file, notes)
	}
	if c.Examples != nil && len(in.Examples) == 0 {
		return nil, fmt.Errorf("found no cases of %s in %s", cmp.Or(target.Name, "the function"), abridged(c.Examples))
	}
	return in, in.check(builder)
}

func (in *rankInput) readRequest(path string) error {
	body, err := pool.Load(path)
	if err != nil {
		return err
	}
	decoded, err := apijson.Decode(body, apijson.MaxPool)
	if err != nil {
		if start := strings.TrimSpace(string(body)); start != "" && start[0] != '{' {
			return fmt.Errorf("%s is not a request, which is a JSON object; a file of cases goes after --examples", path)
		}
		return fmt.Errorf("%s: %w", path, err)
	}
	in.RankRequest = decoded.RankRequest
	for i := range in.Examples {
		in.origins = append(in.origins, fmt.Sprintf("examples[%d]", i))
	}
	return nil
}

func (c *rankCmd) override(req *api.RankRequest) {
	req.Description, req.Signature = cmp.Or(c.Description, req.Description), cmp.Or(c.Signature, req.Signature)
	req.Language, req.Ranker = cmp.Or(c.Language, req.Language), cmp.Or(c.Ranker, req.Ranker)
	req.TokenBudget, req.MaxExamples = cmp.Or(c.TokenBudget, req.TokenBudget), cmp.Or(c.MaxExamples, req.MaxExamples)
	req.DeadlineMs, req.Seed = cmp.Or(c.DeadlineMs, req.DeadlineMs), *cmp.Or(c.Seed, &req.Seed)
	req.Explain = c.JSON && (c.Explain || req.Explain)
	if c.Before+c.After != "" {
		req.Template = api.Template{Custom: &api.CustomTemplate{Before: c.Before, After: c.After}}
	} else if c.Template != "" {
		req.Template = api.Template{Name: c.Template}
	}
}

// add takes a file's cases, and says what was left out and why.
func (in *rankInput) add(path string, file pool.File, notes io.Writer) {
	for _, c := range file.Cases {
		origin := path + ":" + strconv.Itoa(c.Line)
		c.ID = cmp.Or(c.ID, origin)
		in.Examples, in.origins = append(in.Examples, c.Case), append(in.origins, origin)
	}
	fmt.Fprintf(notes, "%s: read %s, skipped %d.\n", path, counted(len(file.Cases), "case"), len(file.Skipped))

	var reasons []string
	lines := map[string][]string{}
	for _, skip := range file.Skipped {
		if lines[skip.Reason] == nil {
			reasons = append(reasons, skip.Reason)
		}
		lines[skip.Reason] = append(lines[skip.Reason], strconv.Itoa(skip.Line))
	}
	for _, reason := range reasons {
		fmt.Fprintf(notes, "  %d skipped: %s (line %s)\n", len(lines[reason]), reason, abridged(lines[reason]))
	}
	if file.Ignored != nil {
		fmt.Fprintf(notes, "  not used: %s\n", printable(abridged(file.Ignored)))
	}
}

// check names a bad case by its file and line, which the engine does not know.
func (in *rankInput) check(builder *prompt.Builder) error {
	if len(in.Examples) > apijson.MaxPool {
		return fmt.Errorf("there are %d cases, and the most is %d", len(in.Examples), apijson.MaxPool)
	}
	req, err := apijson.Request(in.RankRequest, time.Now())
	if err != nil {
		return err
	}
	for i, e := range req.Examples {
		if _, err := builder.Case(e); err != nil {
			return fmt.Errorf("%s: %w", in.origins[i], err)
		}
	}
	return nil
}

func counted(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

func abridged(items []string) string {
	const most = 6
	if items = slices.Compact(slices.Clone(items)); len(items) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(items[:most], ", "), len(items)-most)
	}
	return strings.Join(items, ", ")
}

// printable keeps a file's text from driving the terminal.
func printable(text string) string {
	if strings.ContainsFunc(text, unicode.IsControl) {
		return strconv.Quote(text)
	}
	return text
}
