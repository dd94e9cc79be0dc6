package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"exemplar/api"
	"exemplar/internal/apijson"
	"exemplar/internal/intake"
	"exemplar/internal/rank"
	"exemplar/internal/suite"
	"exemplar/internal/suite/project"
)

// standardInput is the name that stands for it in place of a file's.
const standardInput = "-"

// gather builds the request from the files and flags.
func (c *rankCmd) gather(ctx context.Context) (*intake.Request, error) {
	switch {
	case c.File == "" && c.Source == "" && c.Examples == nil:
		return nil, errors.New("give --source and --function, --examples or a request file (see exemplar rank --help)")
	case c.Source != "" && c.Function == "":
		return nil, errors.New("--source needs --function")
	}
	disk, err := project.Open(".")
	if err != nil {
		return nil, err
	}
	in, paths := intake.Input{Arrived: time.Now()}, intake.Paths{Source: c.Source}
	if c.File != "" {
		if in.RankRequest, err = readRequest(disk, c.File); err != nil {
			return nil, err
		}
	}
	c.override(&in.RankRequest)
	if err := rank.CheckRanker(in.Ranker); err != nil {
		return nil, err
	}
	if c.Report != "" {
		report, err := readText(disk, c.Report)
		if err != nil {
			return nil, fmt.Errorf("--report: %w", err)
		}
		in.Report = &report
	}
	for _, path := range c.Examples {
		if path != standardInput {
			paths.Examples = append(paths.Examples, path)
			continue
		}
		text, err := readText(disk, path)
		if err != nil {
			return nil, err
		}
		in.Files = append(in.Files, api.File{Path: "stdin", Content: text})
	}
	if c.Examples != nil && paths.Examples == nil {
		paths.Examples = []string{}
	}

	req, err := intake.NewReader(suite.NewReader(0), apijson.MaxPool).ReadDisk(ctx, in, disk, paths)
	if err != nil {
		return nil, err
	}
	for i := range req.Examples {
		if e := &req.Examples[i]; e.ID == "" && e.Origin.Path != "" {
			e.ID = apijson.Place(e.Origin.Path, e.Origin.Line)
		}
	}
	return req, nil
}

func readText(disk *project.Disk, path string) (text string, err error) {
	if path == standardInput {
		text, err = project.ReadText(os.Stdin)
		path = "standard input"
	} else {
		text, err = disk.File(path).Read()
	}
	if err != nil {
		return "", fmt.Errorf("%s %w", path, err)
	}
	return text, nil
}

func readRequest(disk *project.Disk, path string) (api.RankRequest, error) {
	body, err := readText(disk, path)
	if err != nil {
		return api.RankRequest{}, err
	}
	decoded, err := apijson.Decode([]byte(body), apijson.MaxPool)
	if err != nil {
		if start := strings.TrimSpace(body); start != "" && start[0] != '{' {
			return api.RankRequest{}, fmt.Errorf("%s is not a request, which is a JSON object; a file of cases goes after --examples", path)
		}
		return api.RankRequest{}, fmt.Errorf("%s: %w", path, err)
	}
	return decoded.RankRequest, nil
}

func (c *rankCmd) override(req *api.RankRequest) {
	req.Description, req.Signature = cmp.Or(c.Description, req.Description), cmp.Or(c.Signature, req.Signature)
	req.Function, req.Language = cmp.Or(c.Function, req.Function), cmp.Or(c.Language, req.Language)
	req.Ranker, req.Layout = cmp.Or(c.Ranker, req.Ranker), cmp.Or(c.Layout, req.Layout)
	req.TokenBudget, req.ExampleBudget = cmp.Or(c.TokenBudget, req.TokenBudget), cmp.Or(c.ExampleBudget, req.ExampleBudget)
	req.MaxExamples, req.BudgetTokenizer = cmp.Or(c.MaxExamples, req.MaxExamples), cmp.Or(c.BudgetTokenizer, req.BudgetTokenizer)
	req.DeadlineMs, req.Seed = cmp.Or(c.DeadlineMs, req.DeadlineMs), *cmp.Or(c.Seed, &req.Seed)
	req.Explain = c.JSON && (c.Explain || req.Explain)
	if c.Before+c.After != "" {
		req.Template = api.Template{Custom: &api.CustomTemplate{Before: c.Before, After: c.After}}
	} else if c.Template != "" {
		req.Template = api.Template{Name: c.Template}
	}
}
