package server_test

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"exemplar/internal/model"
	"exemplar/internal/server"
)

// begin sends the start of a request, and reads nothing.
func (s service) begin(t *testing.T, route string, length int, sent string) net.Conn {
	conn, err := net.Dial("tcp", strings.TrimPrefix(s.url, "http://"))
	require.NoError(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	require.NoError(t, conn.SetDeadline(time.Now().Add(2*time.Minute)))
	_, err = fmt.Fprintf(conn, "%s HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n%s", route, length, sent)
	require.NoError(t, err)
	return conn
}

func (s service) gauge(t require.TestingT, name string) float64 {
	value, err := strconv.ParseFloat(regexp.MustCompile(`\nexemplar_` + name + ` (\S+)`).FindStringSubmatch(s.metrics(t))[1], 64)
	require.NoError(t, err)
	return value
}

func eventually(t *testing.T, done func() bool) {
	t.Helper()
	require.Eventually(t, done, time.Minute, 20*time.Millisecond)
}

// sized is a request of about that many bytes, which is quick to rank.
func sized(bytes int) object {
	cases := make([]string, bytes/10_000)
	for i := range cases {
		cases[i] = fmt.Sprintf("f(%d) == '%s'", i, strings.Repeat("x", 10_000))
	}
	return ask(cases, "ranker", "given", "example_budget", 10)
}

func TestStalledUploadsShutNobodyOut(t *testing.T) {
	t.Parallel()
	const size = 1 << 20 // a body counts in steps of 64 KiB
	s := start(t, func(o *server.Options) { o.Limits.MaxBody, o.Limits.MaxBytesInFlight = size, 4*size })
	var stalled net.Conn
	for range 4 {
		stalled = s.begin(t, "POST /rank", size, "{")
	}
	eventually(t, func() bool { return s.gauge(t, "requests_in_flight") == 4 })
	s.rank(t, sized(size*9/10)) // what was only announced is not held

	for range 4 {
		s.begin(t, "POST /rank", size, strings.Repeat(" ", size-1))
	}
	eventually(t, func() bool { return s.gauge(t, "request_bytes_in_flight") == 4*(size-64<<10) })
	s.rank(t, quick())
	eventually(t, func() bool { return s.do(t, "POST /rank", sized(size*9/10)).status == http.StatusOK })

	status := make([]byte, len("HTTP/1.1 408"))
	_, err := io.ReadFull(stalled, status)
	require.NoError(t, err)
	assert.Equal(t, "HTTP/1.1 408", string(status))
}

func TestRepliesAreHeldUntilTheyAreRead(t *testing.T) {
	t.Parallel()
	const size, limit = 8 << 20, 32 << 20
	s := start(t, func(o *server.Options) { o.Limits.MaxMemory = limit })
	route := "GET /runs/" + s.rank(t, sized(size)).RunID.String()
	s.begin(t, route, 0, "")
	eventually(t, func() bool {
		held := s.gauge(t, "request_memory_bytes")
		return held > size && held < limit*3/4
	})
	if a := s.do(t, route, nil); a.status != http.StatusOK { // on a slow machine the reader has stalled by now
		assert.Contains(t, a.refused(t, http.StatusTooManyRequests), "memory")
	}
	s.rank(t, quick())

	eventually(t, func() bool { return s.do(t, route, nil).status == http.StatusOK })
	eventually(t, func() bool { return s.gauge(t, "request_memory_bytes") == 0 })
}

func TestASmallBodyIsChargedForThePromptsThatItMakes(t *testing.T) {
	t.Parallel()
	s := start(t, func(o *server.Options) { o.Limits.MaxMemory = 80 << 20 })
	entered, release := make(chan struct{}), make(chan struct{})
	s.model.inject(func(context.Context) error {
		entered <- struct{}{}
		<-release
		return model.ErrUpstream
	})
	cases := make([]string, 1024)
	for i := range cases {
		cases[i] = fmt.Sprintf("f(%d) == 1", i)
	}
	request := ask(cases, "ranker", "free", "description", strings.Repeat("word ", 1000))
	var first sync.WaitGroup
	first.Go(func() { s.do(t, "POST /rank", request) })
	<-entered
	assert.Contains(t, s.do(t, "POST /rank", request).refused(t, http.StatusTooManyRequests), "memory")
	s.rank(t, quick())
	close(release)
	first.Wait()
}

func TestOtherRoutesLeavePlacesForRanking(t *testing.T) {
	t.Parallel()
	s := start(t, func(o *server.Options) { o.Limits.MaxRequests = 4 })
	feedback := "POST /runs/" + s.rank(t, quick()).RunID.String() + "/feedback"
	s.link.Hang()
	for range 8 {
		s.begin(t, feedback, len(`{"passed":true}`), `{"passed":true}`)
	}
	eventually(t, func() bool { return s.gauge(t, `requests_rejected_total{reason="requests"}`) > 0 })
	s.rank(t, ask([]string{"f(1) == 2"}, "store", false))
}

func TestWaitingForTheModelHoldsNoProcessor(t *testing.T) {
	t.Parallel()
	waiting := runtime.GOMAXPROCS(0) + 2
	s := start(t, func(o *server.Options) { o.Limits.MaxRequests = waiting + 1 })
	entered, release := make(chan struct{}), make(chan struct{})
	s.model.inject(func(context.Context) error {
		entered <- struct{}{}
		<-release
		return nil
	})
	var callers sync.WaitGroup
	for n := range waiting {
		callers.Go(func() { s.rank(t, ask([]string{fmt.Sprintf("f(%d) == 1", n)}, "ranker", "free")) })
		<-entered
	}
	s.rank(t, quick())
	close(release)
	callers.Wait()
}

func TestATenantThatTakesEveryProcessorIsRefusedAlone(t *testing.T) {
	t.Parallel()
	processors := runtime.GOMAXPROCS(0)
	s := start(t, withKeys("heavy:one", "light:two"), func(o *server.Options) {
		o.Limits.MaxRequests, o.Limits.MaxWait = 4*processors+4, time.Second
	})
	entered, release := make(chan struct{}), make(chan struct{})
	s.model.counting.Store(new(func(texts []string) {
		if strings.Contains(strings.Join(texts, ""), "heavy") {
			select {
			case entered <- struct{}{}:
				<-release
			case <-release:
			}
		}
	}))
	heavy := ask([]string{"f('heavy') == 1"}, "ranker", "given")
	var callers sync.WaitGroup
	for range processors {
		callers.Go(func() { s.as("one").rank(t, heavy) })
		<-entered
	}
	assert.Contains(t, s.as("one").do(t, "POST /rank", heavy).refused(t, http.StatusTooManyRequests), "too busy")
	s.as("two").rank(t, quick())
	close(release)
	callers.Wait()
}

func TestALargeBodyWithAShortDeadlineIsAnswered(t *testing.T) {
	t.Parallel()
	s := start(t, func(o *server.Options) { o.Limits.MaxBytesInFlight = 64 << 20 })
	request := sized(4 << 20)
	request["deadline_ms"], request["ranker"], request["example_budget"] = 1, "hybrid", 20_000
	request["store"] = false
	var callers sync.WaitGroup
	for range 4 {
		callers.Go(func() { assert.Equal(t, http.StatusOK, s.do(t, "POST /rank", request).status) })
	}
	callers.Wait()
}
