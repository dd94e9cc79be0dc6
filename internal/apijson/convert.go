package apijson

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"exemplar/api"
	"exemplar/internal/lang"
	"exemplar/internal/prompt"
	"exemplar/internal/rank"
	"exemplar/internal/testcase"
)

const (
	maxDepth      = 64
	maxDeadlineMs = 24 * 60 * 60 * 1000
)

// Request returns what the engine takes. The deadline counts from arrived.
// Its errors are *rank.InvalidError.
func Request(in api.RankRequest, arrived time.Time) (rank.Request, error) {
	out := rank.Request{
		Spec: prompt.Spec{
			Description: in.Description,
			Signature:   in.Signature,
			Function:    in.Function,
			Language:    in.Language,
			Layout:      in.Layout,
			Template:    in.Template.Name,
		},
		Examples:        make([]testcase.Example, len(in.Examples)),
		Ranker:          in.Ranker,
		TokenBudget:     in.TokenBudget,
		MaxExamples:     in.MaxExamples,
		ExampleBudget:   in.ExampleBudget,
		BudgetTokenizer: in.BudgetTokenizer,
		Seed:            in.Seed,
		Explain:         in.Explain,
	}
	if custom := in.Template.Custom; custom != nil {
		out.Template, out.Before, out.After = "custom", custom.Before, custom.After
	} else if out.Template == "custom" {
		return rank.Request{}, invalid("template", `send your own text as {"before": "…", "after": "…"}`)
	}
	if ms := in.DeadlineMs; ms != nil {
		if *ms < 1 || *ms > maxDeadlineMs {
			return rank.Request{}, invalid("deadline_ms", "must be from 1 to %d", maxDeadlineMs)
		}
		out.Deadline = arrived.Add(time.Duration(*ms) * time.Millisecond)
	}
	for i, e := range in.Examples {
		if string(e.Args) == "null" {
			e.Args = nil
		}
		if field, reason := flaw(e); field != "" {
			return rank.Request{}, invalid(fmt.Sprintf("examples[%d].%s", i, field), "%s", reason)
		}
		out.Examples[i] = example(e)
	}
	if lacksDescription(&in) {
		return rank.Request{}, invalid("description", "is empty; say what the function does, or name it in function")
	}
	return out, nil
}

// lacksDescription reports whether a request has no description, and neither a function nor files in place of one.
func lacksDescription(in *api.RankRequest) bool {
	return strings.TrimSpace(in.Description) == "" && in.Function == "" && in.Files == nil
}

// MarkFromFiles lets Request accept, with no description, a request whose cases come from files that it does not hold.
func MarkFromFiles(in *api.RankRequest) {
	if lacksDescription(in) {
		in.Files = []api.File{}
	}
}

func example(e api.Example) testcase.Example {
	out := testcase.Example{
		Text: e.Text, Input: e.Input, Output: e.Output, Args: e.Args, Expected: e.Expected, Raises: e.Raises,
		Whole: e.Whole, Title: e.Title, Setup: e.Setup,
		ID: e.ID, Pinned: e.Pinned, Covers: e.Covers, Failed: e.Failed.Failed, Gave: e.Failed.Gave,
	}
	if o := e.Origin; o != nil {
		out.Origin = testcase.Origin{Path: o.Path, Line: o.Line, Kind: testcase.OriginKind(o.Kind), Test: o.Test, TestLine: o.TestLine}
	}
	return out
}

// Example returns a case as a request would hold it.
func Example(e testcase.Example) api.Example {
	if e.Message != "" {
		e.Raises += lang.Matching + e.Message
	}
	return api.Example{
		Text: e.Text, Input: e.Input, Output: e.Output, Args: e.Args, Expected: e.Expected, Raises: e.Raises,
		Whole: e.Whole, Title: e.Title, Setup: e.Setup, Origin: origin(e.Origin),
		ID: e.ID, Pinned: e.Pinned, Covers: e.Covers, Failed: api.Outcome{Failed: e.Failed, Gave: e.Gave},
	}
}

func origin(o testcase.Origin) *api.Origin {
	if o.Path == "" {
		return nil
	}
	return &api.Origin{Path: o.Path, Line: o.Line, Kind: string(o.Kind), Test: o.Test, TestLine: o.TestLine}
}

// flaw finds what the schema forbids and decoding lets through.
func flaw(e api.Example) (field, reason string) {
	const tooDeep = "is nested more than 64 deep"
	switch {
	case len(e.Args) > 0 && e.Args[0] != '[':
		return "args", "must be an array"
	case deeper(e.Args, maxDepth+1): // the list of arguments is not itself a value
		return "args", tooDeep
	case deeper(e.Expected, maxDepth):
		return "expected", tooDeep
	case slices.Contains(e.Covers, ""):
		return "covers", "holds an empty label"
	}
	return "", ""
}

func deeper(value []byte, limit int) bool {
	if bytes.Count(value, []byte("["))+bytes.Count(value, []byte("{")) <= limit {
		return false
	}
	dec := jsontext.NewDecoder(bytes.NewBuffer(value))
	for dec.StackDepth() <= limit {
		if _, err := dec.ReadToken(); err != nil {
			return false
		}
	}
	return true
}

// Response returns the reply for a result that took total, with no run id.
func Response(res *rank.Result, total time.Duration) api.RankResponse {
	out := api.RankResponse{
		Ranker:        res.Ranker,
		Model:         res.Model,
		Prompt:        res.Prompt,
		PromptTokens:  res.PromptTokens,
		ExamplesBlock: res.Block,
		ExampleTokens: res.ExampleTokens,
		Skipped:       []api.Skip{},
		Warnings:      append([]string{}, res.Warnings...),
		Selected:      append([]int{}, res.Selected...),
		Complete:      res.Degraded == "",
		Degraded:      api.RankResponseDegraded(res.Degraded),
		Ranking:       make([]api.Entry, len(res.Ranking)),
		Usage:         api.Usage{ScoredTokens: res.ScoredTokens, CachedExamples: res.CachedExamples},
		TimingsMs:     api.Timings{Total: Millis(total), Model: Millis(res.ModelTime)},
	}
	for i, e := range res.Ranking {
		entry := api.Entry{
			Index: e.Index, ID: e.ID, Text: e.Text, Score: e.Score,
			Tokens: e.Tokens, Status: api.EntryStatus(e.Status), Adds: e.Adds,
			Origin: origin(e.Origin), Failed: api.Outcome{Failed: e.Failed, Gave: e.Gave},
		}
		for _, p := range e.Surprise {
			entry.Surprise = append(entry.Surprise, api.Piece{Text: p.Text, Nats: p.Nats})
		}
		out.Ranking[i] = entry
	}
	return out
}

// Millis is a duration as replies show it: milliseconds, to the microsecond.
func Millis(d time.Duration) float64 { return float64(d.Microseconds()) / 1000 }

// Place spells a line of a file as editors do. Line zero is the file as a whole.
func Place(path string, line int) string {
	if line == 0 {
		return path
	}
	return fmt.Sprintf("%s:%d", path, line)
}
