package main

import (
	"bytes"
	"context"
	"fmt"
	"os/exec"
	"time"

	"github.com/go-json-experiment/json"

	"exemplar/api"
)

// timer times one way of answering a request.
type timer func(context.Context, api.RankRequest) (time.Duration, error)

type tableCmd struct {
	Rankers      []string      `default:"hybrid,coverage,free,mlp,random,shortest,given"`
	Sizes        []int         `default:"10,100,1000,10000"`
	Interfaces   []string      `default:"http,cli" enum:"http,cli"`
	Descriptions []string      `default:"short,long" enum:"short,long"`
	Pools        int           `default:"3" help:"A cell is the mean over this many problems, the same for every cell."`
	Limit        time.Duration `default:"1m" help:"Leave out a cell that, going by the one before it, would take longer than this."`
}

func (c *tableCmd) Run(ctx context.Context, b *bench) error {
	fmt.Println("| Ranker | Interface | Description | Pools of", c.Sizes, "|")
	for _, ranker := range c.Rankers {
		for _, through := range c.Interfaces {
			for _, description := range c.Descriptions {
				fmt.Printf("| `%s` | %s | %s |", ranker, through, description)
				if err := c.row(ctx, b, map[string]timer{"http": b.rank, "cli": b.command}[through], ranker, description == "long"); err != nil {
					return err
				}
				fmt.Println()
			}
		}
	}
	return nil
}

func (c *tableCmd) row(ctx context.Context, b *bench, answer timer, ranker string, long bool) error {
	var last, growth time.Duration // of the time, and of that for each further case
	for i, size := range c.Sizes {
		if i > 0 && (last+growth*time.Duration(size-c.Sizes[i-1]))*time.Duration(c.Pools) > c.Limit {
			fmt.Print(" – |")
			continue
		}
		took, err := b.mean(ctx, answer, ranker, c.Pools, size, long)
		if err != nil {
			return err
		}
		if i > 0 {
			growth = (took - last) / time.Duration(size-c.Sizes[i-1])
		}
		last = took
		fmt.Printf(" %s |", show(took))
	}
	return nil
}

// mean times a ranker on cold pools of the first few problems, with room for
// six examples, so that no pool fits whole.
func (b *bench) mean(ctx context.Context, answer timer, ranker string, pools, size int, long bool) (time.Duration, error) {
	var total time.Duration
	for i := range pools {
		req, err := b.pools.request(i, size, long)
		if err != nil {
			return 0, err
		}
		req.Ranker, req.MaxExamples = ranker, new(6)
		took, err := answer(ctx, cold(req))
		if err != nil {
			return 0, err
		}
		total += took
	}
	return total / time.Duration(pools), nil
}

// command times `exemplar rank`, from its start to its exit.
func (b *bench) command(ctx context.Context, req api.RankRequest) (time.Duration, error) {
	body, err := json.Marshal(req)
	if err != nil {
		return 0, err
	}
	cmd := exec.CommandContext(ctx, b.binary, "rank", "--json", "-")
	var notes bytes.Buffer
	cmd.Stdin, cmd.Stderr = bytes.NewReader(body), &notes
	start := time.Now()
	reply, err := cmd.Output()
	if err != nil {
		return 0, fmt.Errorf("%w: %s", err, &notes)
	}
	return time.Since(start), complete(reply)
}
