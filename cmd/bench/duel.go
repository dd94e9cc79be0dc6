package main

import (
	"context"
	"fmt"
	"slices"
	"time"

	"exemplar/internal/rank"
)

// warmUpCases is the size of the request that each side gets before it is timed.
const warmUpCases = 4

// duel times free on cold pools, in turns with another way to the same scores.
type duel struct {
	Pools int   `default:"10" help:"How many problems to take."`
	Size  int   `default:"100" help:"Cases in a pool. A real suite may have fewer."`
	Only  []int `placeholder:"N" help:"Time just these of the pools, counted from 1, to make a long run in parts."`
}

func (d duel) run(ctx context.Context, b *bench, rival string, ours, theirs timer) error {
	var totals [2]time.Duration
	report := func(name string, cases int, took [2]time.Duration) {
		fmt.Printf("%-40s %5d cases  exemplar %-8s %s %-8s ratio %.3f\n",
			name, cases, show(took[0]), rival, show(took[1]), took[0].Seconds()/took[1].Seconds())
	}
	cases := 0
	// Round zero warms both sides up, and each goes first every other round.
	for round := range d.Pools + 1 {
		size := d.Size
		if round == 0 {
			size = warmUpCases
		} else if len(d.Only) > 0 && !slices.Contains(d.Only, round) {
			continue
		}
		id, req, err := b.pools.own(round, d.Pools+1, size)
		if err != nil {
			return err
		}
		if len(req.Examples) < 2 {
			continue // a pool that fits whole needs no model
		}
		req = cold(req)
		req.Ranker, req.MaxExamples = rank.Free, new(1)
		var took [2]time.Duration
		for _, side := range []int{round % 2, 1 - round%2} {
			if took[side], err = []timer{ours, theirs}[side](ctx, req); err != nil {
				return fmt.Errorf("%s: %w", id, err)
			}
		}
		if round > 0 {
			totals[0], totals[1], cases = totals[0]+took[0], totals[1]+took[1], cases+len(req.Examples)
			report(id, len(req.Examples), took)
		}
	}
	report("total", cases, totals)
	return nil
}
