package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/go-json-experiment/json"

	"exemplar/api"
)

type versusCmd struct {
	Other string   `arg:"" type:"existingfile" help:"The other binary, such as an earlier release."`
	Env   []string `sep:"none" placeholder:"NAME=VALUE" help:"A variable for the other binary alone. GODEBUG=cpu.avx512vnni=off,cpu.avx512bf16=off makes it compute in float32 with AVX-512."`
	duel
}

func (c *versusCmd) Run(ctx context.Context, b *bench) error {
	other, err := startService(ctx, c.Other, c.Env)
	if err != nil {
		return err
	}
	defer other.stop()
	ours, theirs := perplexities{}, perplexities{}
	if err := c.run(ctx, b, "other", ours.timer(b.service), theirs.timer(other)); err != nil {
		return err
	}

	var gaps []float64
	var squares float64
	for key, our := range ours {
		if their, ok := theirs[key]; ok {
			gap := math.Abs(math.Log(our / their))
			gaps, squares = append(gaps, gap), squares+gap*gap
		}
	}
	if len(gaps) == 0 {
		return errors.New("no case was scored by both")
	}
	slices.Sort(gaps)
	fmt.Printf("log perplexities of %d cases differ by %.4f rms, %.4f at the 99.9th percentile and %.4f at most\n",
		len(gaps), math.Sqrt(squares/float64(len(gaps))), gaps[len(gaps)*999/1000], gaps[len(gaps)-1])
	return nil
}

// perplexities holds free's score of each case that one side was asked about.
type perplexities map[askedCase]float64

// askedCase tells requests apart by their descriptions, which cold makes unique.
type askedCase struct {
	description string
	index       int
}

// timer times the service, and keeps its scores.
func (p perplexities) timer(s *service) timer {
	return func(ctx context.Context, req api.RankRequest) (time.Duration, error) {
		body, took, err := post(ctx, s.url+"/rank", req)
		if err != nil {
			return 0, err
		}
		var reply struct {
			Ranking []struct {
				Index int     `json:"index"`
				Score float64 `json:"score"`
			} `json:"ranking"`
		}
		if err := json.Unmarshal(body, &reply); err != nil {
			return 0, err
		}
		for _, entry := range reply.Ranking {
			if entry.Score > 0 {
				p[askedCase{req.Description, entry.Index}] = entry.Score
			}
		}
		return took, complete(body)
	}
}
