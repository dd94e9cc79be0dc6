//go:build proof

package e2e_test

import (
	"flag"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

var (
	soakTime   = flag.Duration("soak", 10*time.Minute, "how long the overload lasts")
	soakPool   = flag.Int("pool", 1000, "the cases in each request of the overload")
	soakRanker = flag.String("ranker", "", "their ranker")
)

const mebibyte = 1 << 20

// latencies is safe to add to from several goroutines.
type latencies struct {
	mu       sync.Mutex
	byStatus map[int][]time.Duration
}

func (l *latencies) time(call func() answer) answer {
	start := time.Now()
	a := call()
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.byStatus == nil {
		l.byStatus = map[int][]time.Duration{}
	}
	l.byStatus[a.status] = append(l.byStatus[a.status], time.Since(start))
	return a
}

func (l *latencies) report(t *testing.T, what string) {
	t.Helper()
	for status, all := range l.byStatus {
		slices.Sort(all)
		at := func(percent int) time.Duration { return all[(len(all)-1)*percent/100].Round(10 * time.Microsecond) }
		t.Logf("%s: %d replies of status %d: median %v, p99 %v, longest %v", what, len(all), status, at(50), at(99), at(100))
	}
}

func TestSoakAtTwiceCapacity(t *testing.T) {
	// Every request is new, so the model works and the cache fills and evicts.
	s := serve(t, t.TempDir(), "--cache-size", "1MiB")
	var serial atomic.Int64
	call := func() answer {
		req := adding(int(serial.Add(1)), *soakPool, *soakRanker)
		req.MaxExamples = new(6)
		return s.post("/rank", encode(req))
	}
	idle := func() float64 {
		s.await(t, "nothing is in flight", func() bool { return s.metric("exemplar_requests_in_flight") == 0 })
		client.CloseIdleConnections()
		time.Sleep(2 * time.Second)
		return s.metric("go_goroutines")
	}

	var callers sync.WaitGroup
	start := time.Now()
	for range 8 {
		callers.Go(func() {
			for time.Since(start) < max(*soakTime/20, 5*time.Second) {
				assert.Equal(t, http.StatusOK, call().status)
			}
		})
	}
	callers.Wait()
	capacity := float64(serial.Load()) / time.Since(start).Seconds()
	before := idle()

	// Requests leave on a schedule, however slowly the earlier ones are answered.
	var (
		replies latencies
		peaks   [5]float64 // resident memory in each fifth of the time
		sampled time.Time
	)
	start = time.Now()
	for n := 0; time.Since(start) < *soakTime; n++ {
		callers.Go(func() { replies.time(call) })
		if time.Since(sampled) > time.Second {
			fifth := min(4, 5*time.Since(start) / *soakTime)
			peaks[fifth], sampled = max(peaks[fifth], s.metric("process_resident_memory_bytes")/mebibyte), time.Now()
		}
		time.Sleep(time.Until(start.Add(time.Duration(float64(n+1) / (2 * capacity) * float64(time.Second)))))
	}
	callers.Wait()
	after := idle()

	t.Logf("capacity %.1f requests a second; offered twice that for %v", capacity, *soakTime)
	replies.report(t, "overload")
	t.Logf("peak resident MiB in each fifth: %.0f; goroutines at rest: %v before, %v after", peaks, before, after)
	for status, sorted := range replies.byStatus {
		assert.Less(t, sorted[(len(sorted)-1)*99/100], time.Second, "the 99th percentile of status %d", status)
		assert.Contains(t, []int{http.StatusOK, http.StatusTooManyRequests}, status)
	}
	assert.LessOrEqual(t, peaks[4], 1.15*slices.Max(peaks[:3]), "memory still grows")
	assert.LessOrEqual(t, after, before+5, "goroutines leak")
}
