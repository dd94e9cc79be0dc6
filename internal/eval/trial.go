package eval

import (
	"context"
	"fmt"
	"hash/crc32"
	"math"
	"slices"

	"exemplar/internal/eval/dataset"
	"exemplar/internal/problem"
	"exemplar/internal/prompt"
	"exemplar/internal/rank"
	"exemplar/internal/train"
)

// randomDraws is how many seeds random's near misses are averaged over. The
// other measures cost model time, and see the first draw alone.
const randomDraws = 20

// Result is one problem's trials, with the sizes behind them.
type Result struct {
	ID         string  `json:"id"`
	Pool       int     `json:"pool"`
	Judged     int     `json:"judged"`
	NearMisses int     `json:"near_misses"`
	Trials     []Trial `json:"trials"`
}

// Trial is one arm's prompt for one problem under one limit.
type Trial struct {
	Arm   string `json:"arm"`
	Limit Limit  `json:"limit"`
	// Selected indexes the pool as it was cut, or the human examples.
	Selected []int `json:"selected"`
	// Tokens is what the examples add to the prompt, which has PromptTokens in all.
	Tokens       int `json:"tokens"`
	PromptTokens int `json:"prompt_tokens"`
	// Values lacks a measure that was not, or could not be, taken.
	Values map[Measure]float64 `json:"values"`

	prompt string
}

// chooser makes the trials of one problem.
type chooser struct {
	engine *rank.Engine
	p      problem.Problem
	// bare is the length of the prompt with no examples.
	bare int
	seed int64
}

func (c chooser) choose(ctx context.Context, arm string, limit Limit, draw int) (Trial, error) {
	req := rank.Request{Spec: c.p.Spec, Examples: c.p.Pool, Ranker: arm, Seed: c.seed + int64(draw)}
	if arm == None || arm == Human {
		req.Examples, req.Ranker = c.p.Human, rank.Given
	}
	if limit.Tokens > 0 {
		req.TokenBudget = new(c.bare + limit.Tokens)
	} else {
		req.MaxExamples = &limit.Count
	}
	res, err := c.engine.Rank(ctx, req)
	if err != nil {
		return Trial{}, fmt.Errorf("%s: %w", arm, err)
	}
	if res.Degraded != "" {
		return Trial{}, fmt.Errorf("%s could not use the model (%s); run again to resume", arm, res.Degraded)
	}
	return Trial{
		Arm: arm, Limit: limit, Selected: res.Selected, Tokens: res.PromptTokens - c.bare, PromptTokens: res.PromptTokens,
		Values: map[Measure]float64{}, prompt: res.Prompt,
	}, nil
}

// try makes every prompt of a problem, and takes the measures that need no generator.
func (r run) try(ctx context.Context, engine *rank.Engine, p problem.Problem, arms []string) (Result, error) {
	// With one seed for all, random would pick the same places in every pool.
	c := chooser{engine: engine, p: p, seed: int64(crc32.ChecksumIEEE(fmt.Append(nil, r.Seed, " ", p.ID)))}
	none, err := c.choose(ctx, None, Limit{}, 0)
	if err != nil {
		return Result{}, err
	}
	c.bare, none.Tokens = none.PromptTokens, 0
	result := Result{ID: p.ID, Pool: len(p.Pool), Judged: len(p.Judged), Trials: []Trial{none}}
	for _, limit := range r.Limits {
		for _, arm := range arms {
			t, err := c.choose(ctx, arm, limit, 0)
			if err != nil {
				return Result{}, err
			}
			result.Trials = append(result.Trials, t)
		}
	}

	if r.measures(NearMiss) {
		misses, err := dataset.NearMisses(ctx, r.CacheDir, p, r.Seed)
		if err == nil && len(misses) > 0 {
			result.NearMisses, err = len(misses), c.ruleOut(ctx, result.Trials, misses)
		}
		if err != nil {
			return Result{}, err
		}
	}
	if r.measures(Target) {
		err = r.scoreTargets(ctx, result.Trials, p.Solution)
	}
	return result, err
}

func (c chooser) ruleOut(ctx context.Context, trials []Trial, misses []dataset.NearMiss) error {
	for _, t := range trials {
		caught, draws := contradicted(t, misses), 1
		for ; t.Arm == rank.Random && draws < randomDraws; draws++ {
			again, err := c.choose(ctx, t.Arm, t.Limit, draws)
			if err != nil {
				return err
			}
			caught += contradicted(again, misses)
		}
		t.Values[NearMiss] = 100 * float64(caught) / float64(draws*len(misses))
	}
	return nil
}

func contradicted(t Trial, misses []dataset.NearMiss) (n int) {
	for _, miss := range misses {
		fails := miss.Pool
		if t.Arm == Human {
			fails = miss.Human
		}
		if slices.ContainsFunc(t.Selected, func(i int) bool { return slices.Contains(fails, i) }) {
			n++
		}
	}
	return n
}

func (r run) scoreTargets(ctx context.Context, trials []Trial, solution string) error {
	var prompts []string
	for _, t := range trials {
		prompts = append(prompts, t.prompt)
	}
	slices.Sort(prompts)
	prompts = slices.Compact(prompts)
	targets, err := train.Targets(ctx, r.src, prompts, solution)
	if err != nil {
		return err
	}
	for _, t := range trials {
		if i, _ := slices.BinarySearch(prompts, t.prompt); !math.IsNaN(targets[i]) {
			t.Values[Target] = targets[i]
		}
	}
	return nil
}

// shown returns the cases of a trial's prompt.
func shown(p problem.Problem, t Trial) ([]prompt.Case, error) {
	from := p.Pool
	if t.Arm == Human {
		from = p.Human
	}
	var examples []rank.Example
	for _, i := range t.Selected {
		examples = append(examples, from[i])
	}
	return p.Cases(examples)
}
