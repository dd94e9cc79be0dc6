package main

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"github.com/go-json-experiment/json"
	vegeta "github.com/tsenart/vegeta/v12/lib"

	"exemplar/internal/rank"
)

type loadCmd struct {
	Requests int           `default:"1000" help:"Requests of 1,000 cases, one at a time; a tenth as many have 10,000."`
	Rate     int           `default:"500" help:"Requests a second on warm pools of 100."`
	Duration time.Duration `default:"30s" help:"How long to keep that up."`
	Ranker   string        `help:"For the warm pools (default: the service's)."`
}

func (c *loadCmd) Run(ctx context.Context, b *bench) error {
	for _, size := range []int{1000, 10_000} {
		requests, err := b.pools.each(size)
		if err != nil {
			return err
		}
		var times []time.Duration
		for i := range c.Requests * 1000 / size {
			req := requests[i%len(requests)]
			// A pool that the store has seen would be cheaper to keep.
			req.Ranker, req.Examples[0].ID = rank.Coverage, fmt.Sprint(i)
			took, err := b.rank(ctx, cold(req))
			if err != nil {
				return err
			}
			times = append(times, took)
		}
		if len(times) > 0 {
			fmt.Printf("coverage on %d cases, %d requests: median %s, p99 %s\n", size, len(times), show(quantile(times, 0.5)), show(quantile(times, 0.99)))
		}
	}
	return c.sustain(ctx, b)
}

func (c *loadCmd) sustain(ctx context.Context, b *bench) error {
	requests, err := b.pools.each(100)
	if err != nil {
		return err
	}
	var targets []vegeta.Target
	for _, req := range requests {
		req.Ranker = c.Ranker
		if _, err := b.rank(ctx, req); err != nil {
			return err
		}
		body, err := json.Marshal(req)
		if err != nil {
			return err
		}
		targets = append(targets, vegeta.Target{
			Method: http.MethodPost, URL: b.url + "/rank", Body: body, Header: http.Header{"Content-Type": {"application/json"}},
		})
	}

	var m vegeta.Metrics
	attacker := vegeta.NewAttacker(vegeta.MaxBody(0))
	defer context.AfterFunc(ctx, func() { attacker.Stop() })()
	for result := range attacker.Attack(vegeta.NewStaticTargeter(targets...), vegeta.Rate{Freq: c.Rate, Per: time.Second}, c.Duration, "") {
		m.Add(result)
	}
	m.Close()
	fmt.Printf("warm pools of 100 at %d a second: %.0f answered a second, statuses %v, median %s, p99 %s\n",
		c.Rate, m.Throughput, m.StatusCodes, show(m.Latencies.P50), show(m.Latencies.P99))
	return nil
}
