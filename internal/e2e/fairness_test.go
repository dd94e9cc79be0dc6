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

// suiteOf is a request with so many test files, each unlike any other, of so many tests.
func suiteOf(n, files, tests int) api.RankRequest {
	req := api.RankRequest{Function: "f", Source: "m.py", Ranker: "coverage", Files: []api.File{{Path: "m.py", Content: "def f(x): pass"}}}
	for file := range files {
		var text strings.Builder
		text.WriteString("from m import f, g\n")
		for i := range tests {
			called := "g"
			if i%10 == 0 {
				called = "f"
			}
			fmt.Fprintf(&text, "def test_%d():\n    x = [%d, %d]\n    assert %s(x) == %d\n", i, file, i, called, n)
		}
		req.Files = append(req.Files, api.File{Path: fmt.Sprintf("test_%d.py", file), Content: text.String()})
	}
	return req
}

// flood has so many callers repeat a call until ctx ends.
func flood(ctx context.Context, callers int, call func() answer) {
	var all sync.WaitGroup
	for range callers {
		all.Go(func() {
			for ctx.Err() == nil {
				if call().status == http.StatusTooManyRequests {
					time.Sleep(time.Second)
				}
			}
		})
	}
	all.Wait()
}

// median times a call, which prepare returns anew each time.
func median(t *testing.T, prepare func() func() answer) time.Duration {
	var times []time.Duration
	for began := time.Now(); len(times) < 3 || len(times) < 9 && time.Since(began) < 2*time.Second; {
		call, start := prepare(), time.Now()
		a := call()
		times = append(times, time.Since(start))
		assert.Equal(t, http.StatusOK, a.status, "%.200s", a.body)
		assert.False(t, strings.Contains(a.body, `"complete":false`))
		time.Sleep(100 * time.Millisecond)
	}
	slices.Sort(times)
	return times[len(times)/2]
}

func TestFairnessBesideAnotherTenant(t *testing.T) {
	flags := []string{"--api-keys", "light:one,heavy:two"}
	if *modelURL != "" {
		flags = append(flags, "--model-url", *modelURL)
	}
	s := serve(t, t.TempDir(), flags...)
	light, heavy := s.as("one"), s.as("two")
	var serial atomic.Int64 // every request is new to the caches
	next := func() int { return int(serial.Add(1)) }

	posting := func(request func() api.RankRequest) func() func() answer {
		return func() func() answer {
			body := encode(request())
			return func() answer { return light.post("/rank", body) }
		}
	}
	huge := []byte(longCases(8400, ""))
	light.rank(t, huge) // the heap grows now, and not while a request is timed alone
	own := "/runs/" + light.rank(t, encode(adding(0, 5000, "coverage"))).RunID.String()
	kinds := []struct {
		what    string
		prepare func() func() answer
		alone   time.Duration
	}{
		{what: "hybrid", prepare: posting(func() api.RankRequest { return needingTheModel(next()) })},
		{what: "free", prepare: posting(func() api.RankRequest { return adding(next(), 20, "free") })},
		{what: "long free", prepare: posting(func() api.RankRequest { return adding(next(), 100, "free") })},
		{what: "tiny", prepare: posting(func() api.RankRequest { return adding(next(), 10, "coverage") })},
		{what: "coverage", prepare: posting(func() api.RankRequest { return adding(next(), 1000, "coverage") })},
		{what: "files", prepare: posting(func() api.RankRequest { return suiteOf(next(), 4, 500) })},
		{what: "many files", prepare: posting(func() api.RankRequest { return suiteOf(next(), 4, 4000) })},
		{what: "a stored run", prepare: func() func() answer { return func() answer { return light.get(own) } }},
	}
	for i := range kinds { // the first requests meet cold memory, which would flatter the ratios
		kinds[i].alone = min(median(t, kinds[i].prepare), median(t, kinds[i].prepare))
	}

	hugeRun := "/runs/" + heavy.rank(t, huge).RunID.String()
	for range 200 {
		heavy.rank(t, encode(adding(next(), 3, "coverage")))
	}
	ranking := func(request func() api.RankRequest) func(service) answer {
		return func(s service) answer { return s.post("/rank", encode(request())) }
	}
	hybrid := ranking(func() api.RankRequest { return needingTheModel(next()) })
	coverage := ranking(func() api.RankRequest { return adding(next(), 5000, "coverage") })
	for _, load := range []struct {
		what    string
		callers int
		call    func(service) answer
	}{
		{"long free requests", 2, ranking(func() api.RankRequest {
			req := adding(next(), 1000, "free")
			req.Description += strings.Repeat(" Mind the sign.", 200)
			return req
		})},
		{"hybrid", 40, hybrid},
		{"coverage on 5,000 cases", 16, coverage},
		{"hybrid and coverage", 16, func(s service) answer { return []func(service) answer{hybrid, coverage}[next()%2](s) }},
		{"small requests", 64, ranking(func() api.RankRequest { return adding(next(), 10, "coverage") })},
		{"files of 1 MB", 8, ranking(func() api.RankRequest { return suiteOf(next(), 4, 4000) })},
		{"bodies of 12 MB", 4, func(s service) answer { return s.post("/rank", huge) }},
		{"replies of 24 MB", 8, func(s service) answer { return s.get(hugeRun) }},
		{"pages of runs", 32, func(s service) answer { return s.get("/runs?limit=200") }},
		{"training", 1, func(s service) answer {
			defer time.Sleep(time.Second)
			return s.post("/models", encode(solved(500, 20)))
		}},
	} {
		t.Run(load.what, func(t *testing.T) {
			var running sync.WaitGroup
			var served atomic.Int64
			ctx, stop := context.WithCancel(t.Context())
			running.Go(func() {
				flood(ctx, load.callers, func() answer {
					a := load.call(heavy.until(ctx))
					if a.status/100 == 2 {
						served.Add(1)
					}
					return a
				})
			})
			time.Sleep(time.Second)
			var ratios []string
			for _, kind := range kinds {
				ratio := float64(median(t, kind.prepare)) / float64(kind.alone)
				ratios = append(ratios, fmt.Sprintf("%s %.1f (%v)", kind.what, ratio, kind.alone.Round(100*time.Microsecond)))
				assert.LessOrEqual(t, ratio, 3.0, kind.what)
			}
			stop()
			running.Wait()
			t.Logf("times as long as alone, beside %d callers who got %d answers: %s", load.callers, served.Load(), strings.Join(ratios, ", "))
		})
	}
}
