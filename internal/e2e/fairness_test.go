//go:build proof

package e2e_test

import (
	"context"
	"flag"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"exemplar/api"
)

var modelURL = flag.String("model-url", "", "a running model server for the test of fairness, in place of the embedded scorer")

func (s service) as(key string) service {
	s.key = key
	return s
}

// until returns the service as a caller sees it who hangs up when ctx ends.
func (s service) until(ctx context.Context) service {
	s.ctx = ctx
	return s
}

// solved is a training on so many problems.
func solved(problems, cases int) (training api.Training) {
	for n := range problems {
		p := adding(n, cases, "")
		training.Problems = append(training.Problems, api.SolvedProblem{
			Description: p.Description, Signature: p.Signature, Examples: p.Examples, Solution: fmt.Sprintf("return x + %d", n),
		})
	}
	return training
}

func TestFairnessBesideAnotherTenant(t *testing.T) {
	flags := []string{"--api-keys", "light:one,heavy:two"}
	if *modelURL != "" {
		flags = append(flags, "--model-url", *modelURL)
	}
	s := serve(t, t.TempDir(), flags...)
	light, heavy := s.as("one"), s.as("two")
	var serial atomic.Int64 // every request is new to the cache
	next := func() int { return int(serial.Add(1)) }

	kinds := map[string]func() api.RankRequest{
		"hybrid":   func() api.RankRequest { return needingTheModel(next()) },
		"free":     func() api.RankRequest { return adding(next(), 20, "free") },
		"coverage": func() api.RankRequest { return adding(next(), 1000, "coverage") },
	}
	median := func(request func() api.RankRequest) (took time.Duration, incomplete int) {
		var times []time.Duration
		for range 7 {
			body, start := encode(request()), time.Now()
			reply := light.rank(t, body)
			times = append(times, time.Since(start))
			if !reply.Complete {
				incomplete++
			}
			time.Sleep(100 * time.Millisecond)
		}
		slices.Sort(times)
		return times[len(times)/2], incomplete
	}
	alone := map[string]time.Duration{}
	for kind, request := range kinds {
		alone[kind], _ = median(request)
	}

	flood := func(callers int, request func() api.RankRequest) func(context.Context) {
		return func(ctx context.Context) {
			var all sync.WaitGroup
			for range callers {
				all.Go(func() {
					for ctx.Err() == nil {
						if heavy.until(ctx).post("/rank", encode(request())).status == http.StatusTooManyRequests {
							time.Sleep(time.Second)
						}
					}
				})
			}
			all.Wait()
		}
	}
	for _, load := range []struct {
		what string
		run  func(context.Context)
	}{
		{"two long free requests", flood(2, func() api.RankRequest {
			req := adding(next(), 1000, "free")
			req.Description += strings.Repeat(" Mind the sign.", 200)
			return req
		})},
		{"40 callers of hybrid", flood(40, kinds["hybrid"])},
		{"16 callers of coverage on 5,000 cases", flood(16, func() api.RankRequest { return adding(next(), 5000, "coverage") })},
		{"a training", func(context.Context) { decode[api.Model](t, heavy.post("/models", encode(solved(500, 20)))) }},
	} {
		ctx, stop := context.WithCancel(t.Context())
		var running sync.WaitGroup
		running.Go(func() { load.run(ctx) })
		time.Sleep(2 * time.Second)
		for kind, request := range kinds {
			took, incomplete := median(request)
			ratio := float64(took) / float64(alone[kind])
			t.Logf("%s beside %s: median %v, %.1f times as long as alone (%v); %d of 7 incomplete",
				kind, load.what, took.Round(time.Millisecond), ratio, alone[kind].Round(time.Millisecond), incomplete)
			assert.LessOrEqual(t, ratio, 3.0, "%s beside %s", kind, load.what)
		}
		stop()
		running.Wait()
	}
}
