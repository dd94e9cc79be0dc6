package eval

import (
	"context"
	"fmt"
	"hash/crc32"
	"strings"

	"exemplar/internal/problem"
	"exemplar/internal/prompt"
	"exemplar/internal/rank"
	"exemplar/internal/testcase"
)

// The arms that are not rankers.
const (
	None  = "none"
	Human = "human"
)

// arm is one way to choose and show examples. Its name is the ranker's, and
// "ranker/layout" in any layout after the first.
type arm struct{ name, ranker, layout string }

// RankerOf returns the arm that has this one's ranker and the first layout.
func RankerOf(arm string) string {
	ranker, _, _ := strings.Cut(arm, "/")
	return ranker
}

// armsOf returns each ranker in each layout.
func (o Options) armsOf(rankers []string) []arm {
	var arms []arm
	for i, layout := range first(o.Layouts, []string{""}) {
		for _, ranker := range rankers {
			a := arm{name: ranker, ranker: ranker, layout: layout}
			if i > 0 {
				a.name += "/" + layout
			}
			arms = append(arms, a)
		}
	}
	return arms
}

// Trial is one arm's prompt for one problem under one limit.
type Trial struct {
	Arm   string `json:"arm"`
	Limit Limit  `json:"limit"`
	// Selected indexes the pool as it was cut, or the human examples.
	Selected []int `json:"selected"`
	// Tokens is the length of the examples, and PromptTokens that of the whole prompt.
	Tokens       int `json:"tokens"`
	PromptTokens int `json:"prompt_tokens"`
	// Values lacks a measure that was not, or could not be, taken.
	Values map[Measure]float64 `json:"values"`

	arm    arm
	prompt string
}

// chooser makes the trials of one problem, through the same code as /rank.
type chooser struct {
	engine    *rank.Engine
	p         problem.Problem
	seed      int64
	tokenizer string
}

// chooser makes prompts in the template that the generator reads.
func (r run) chooser(engine *rank.Engine, p problem.Problem) chooser {
	if r.isChat() {
		p.Spec.Template = prompt.Chat
	}
	// With one seed for all, random would pick the same places in every pool.
	return chooser{engine: engine, p: p, tokenizer: r.BudgetTokenizer, seed: int64(crc32.ChecksumIEEE(fmt.Append(nil, r.Seed, " ", p.ID)))}
}

// choose makes one trial. Each draw gives random another seed.
func (c chooser) choose(ctx context.Context, a arm, limit Limit, draw int) (Trial, error) {
	req := rank.Request{Spec: c.p.Spec, Examples: c.p.Pool, Ranker: a.ranker, BudgetTokenizer: c.tokenizer, Seed: c.seed + int64(draw)}
	if a.ranker == None || a.ranker == Human {
		req.Examples, req.Ranker = c.p.Human, rank.Given
	}
	req.Layout, req.Ungrouped = a.layout, a.name == CoveredFailures
	if limit.Tokens > 0 {
		req.ExampleBudget = &limit.Tokens
	} else {
		req.MaxExamples = &limit.Count
	}
	res, err := c.engine.Rank(ctx, req)
	if err != nil {
		return Trial{}, fmt.Errorf("%s: %w", a.name, err)
	}
	if res.Degraded != "" {
		return Trial{}, fmt.Errorf("%s could not use the model (%s); run again to resume", a.name, res.Degraded)
	}
	return Trial{
		Arm: a.name, Limit: limit, Selected: res.Selected, Tokens: res.ExampleTokens, PromptTokens: res.PromptTokens,
		Values: map[Measure]float64{}, arm: a, prompt: res.Prompt,
	}, nil
}

// scored returns the text that a solution is scored after, with a trial's examples.
func (c chooser) scored(t Trial) (string, error) {
	from := c.p.Pool
	if t.arm.ranker == Human {
		from = c.p.Human
	}
	c.p.Spec.Template = prompt.Docstring
	b, err := prompt.New(c.p.Spec)
	if err != nil {
		return "", err
	}
	cases := make([]testcase.Case, len(t.Selected))
	for n, i := range t.Selected {
		if cases[n], err = b.Case(from[i]); err != nil {
			return "", err
		}
	}
	return b.Render(cases...), nil
}
