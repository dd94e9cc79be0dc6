// Command fitweights fits the weights of the coverage and hybrid rankers to wrong
// programs: the drafts of real suites, and the near misses of puzzles.
//
//	go run ./cmd/fitweights --puzzles HumanEvalPlus.jsonl.gz suites.jsonl.gz > weights.json
package main

import (
	"context"
	"fmt"
	"hash/crc32"
	"os"

	"github.com/alecthomas/kong"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"exemplar/internal/rank"
)

type options struct {
	Suites  []string `arg:"" help:"Real suites with drafts, as 'exemplar eval' reads them."`
	Puzzles []string `help:"EvalPlus files. Only their training problems are used."`

	PuzzleShare   float64 `default:"0.25" help:"The puzzles' share of the objective."`
	Steps         int     `default:"100" help:"Steps of the search."`
	Shrink        float64 `default:"0.005" help:"The penalty on a weight's square."`
	ProfileShrink float64 `default:"3" help:"How many times that penalty is on the weights that vary with the pool."`
	Breadth       float64 `default:"0.3" help:"A program counts as the number of cases that it fails, to this power."`
	Decay         float64 `default:"0.1" help:"What is left of a trait's worth once it is shown."`
	Length        float64 `default:"0.8" help:"A case's chance of ruling a program out is divided by its tokens to this power."`
	Folds         int     `help:"Report a cross-validation by package, in this many folds, and write no weights."`
	NoModel       bool    `help:"Leave hybrid's weight for the model's surprise at zero."`
}

func main() {
	var o options
	kong.Parse(&o).FatalIfErrorf(o.run(context.Background()))
}

func (o options) run(ctx context.Context) error {
	data, err := o.load(ctx)
	if err != nil {
		return err
	}
	if o.Folds > 0 {
		return o.crossValidate(ctx, data)
	}
	weights, err := o.fit(data)
	if err != nil {
		return err
	}
	if !o.NoModel {
		if err := consult(ctx, data, weights); err != nil {
			return err
		}
		weights.Surprise = bestSurprise(data, weights)
	}
	fmt.Fprintf(os.Stderr, "On the data fitted to: %s\n", summary(data, func(*sample) rank.Weights { return weights }))
	defer fmt.Println()
	return json.MarshalWrite(os.Stdout, weights, jsontext.WithIndent("  "), json.Deterministic(true))
}

// crossValidate judges each package by weights that were fitted without it.
func (o options) crossValidate(ctx context.Context, data []*sample) error {
	foldOf := func(s *sample) int { return int(crc32.ChecksumIEEE([]byte(s.group)) % uint32(o.Folds)) }
	fitted := make([]rank.Weights, o.Folds)
	for fold := range fitted {
		weights, err := o.fit(filter(data, func(s *sample) bool { return foldOf(s) != fold }))
		if err != nil {
			return err
		}
		fitted[fold] = weights
	}
	fmt.Printf("coverage:       %s\n", summary(data, func(s *sample) rank.Weights { return fitted[foldOf(s)] }))
	if o.NoModel {
		return nil
	}
	for fold := range fitted {
		if err := consult(ctx, filter(data, func(s *sample) bool { return foldOf(s) == fold }), fitted[fold]); err != nil {
			return err
		}
	}
	for _, surprise := range surprises() {
		fmt.Printf("surprise %.2f:  %s\n", surprise, summary(data, func(s *sample) rank.Weights {
			w := fitted[foldOf(s)]
			w.Surprise = surprise
			return w
		}))
	}
	return nil
}

func filter(data []*sample, keep func(*sample) bool) (kept []*sample) {
	for _, s := range data {
		if keep(s) {
			kept = append(kept, s)
		}
	}
	return kept
}
