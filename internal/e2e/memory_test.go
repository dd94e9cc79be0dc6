//go:build proof

package e2e_test

import (
	"context"
	"crypto/rand"
	"fmt"
	"net"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"exemplar/api"
)

// promisedMiB is what the service stays under with its default limits.
const promisedMiB = 2048

// Besides a status, a case may expect that its caller leaves while it is still at
// work, or any answer that is not the service's fault.
const unfinished, anyAnswer = 0, -1

// peakMiB returns the service's peak resident memory since the last call.
func (s service) peakMiB(t *testing.T) int {
	proc := fmt.Sprintf("/proc/%d/", s.cmd.Process.Pid)
	status, err := os.ReadFile(proc + "status")
	require.NoError(t, err, "the service died")
	kib, err := strconv.Atoi(string(regexp.MustCompile(`VmHWM:\s*(\d+)`).FindSubmatch(status)[1]))
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(proc+"clear_refs", []byte("5"), 0))
	return kib >> 10
}

// repeated joins n items, each made from its number.
func repeated(n int, format string) string {
	items := make([]string, n)
	for i := range items {
		items[i] = fmt.Sprintf(format, i)
	}
	return strings.Join(items, ",")
}

// longCases is a request with so many cases of 1.4 KB, and those fields besides.
func longCases(n int, fields string) string {
	examples := repeated(n, `"f(%d) == [`+strings.Repeat("1,", 700)+`1]"`)
	return `{` + fields + `"signature":"def f(x):","description":"d","examples":[` + examples + `]}`
}

func TestLimitsOfMemory(t *testing.T) {
	s := serve(t, t.TempDir())
	s.rank(t, encode(adding(1, 100, "free"))) // the weights are resident from here on
	const room = 16*mebibyte - 400
	fill := func(unit string) string { return strings.Repeat(unit, room/len(unit)) }
	with := func(fields, description, examples string) string {
		return `{` + fields + `,"description":"` + description + `","examples":[` + examples + `]}`
	}
	const plain = `"signature":"def f(x):"`
	request := func(description, examples string) string { return with(plain, description, examples) }
	large := longCases(10_000, "")
	// files returns so many test files of so many bytes, each unlike any other.
	files := func(count, size int, start, unit string) string {
		content := start + strings.Repeat(unit, (size-200)/len(unit))
		return `{"function":"f","files":[{"path":"m.py","content":"def f(x): pass"},` +
			repeated(count, `{"path":"test_%[1]d.py","content":"# %[1]d\nfrom m import f\ndef test_f():\n  assert f(1) == 2\n`+content+`"}`) + `]}`
	}

	for _, c := range []struct {
		what, path, body string
		callers, status  int
	}{
		{"a body of 64 MiB", "/rank", request(strings.Repeat("a", 64*mebibyte), ""), 8, 413},
		{"millions of examples", "/rank", request("d", fill(`"",`)+`""`), 8, 413},
		{"values nested millions deep", "/rank", request("d", `{"args":`+fill("[")), 8, 400},
		{"an unknown field with a long name", "/rank", `{"` + fill("a") + `":1}`, 8, 400},
		{"a description of 16 MiB", "/rank", request(fill("word "), `"f(1) == 2"`), 8, 400},
		{"a deep method with a long description", "/rank",
			with(`"signature":"class A:\n`+strings.Repeat(" ", 60_000)+`def f(self):"`, strings.Repeat(`a\n`, 100_000), `"A().f() == 1"`), 40, 400},
		{"one case of 16 MiB", "/rank", request("d", `"f(1) == '`+fill("7 ")+`'"`), 8, 200},
		{"one word of 16 MiB", "/rank", request("d", `"f(1) == '`+fill("a")+`'"`), 8, 200},
		{"a pinned case of 16 MiB", "/rank", request("d", `{"pinned":true,"text":"f(1) == '`+fill("7 ")+`'"}`), 8, 422},
		{"one list of millions of values", "/rank", request("d", `{"args":[[`+fill("1,")+`1]],"expected":1}`), 8, 200},
		{"10,000 long cases", "/rank", large, 8, 200},
		{"a megabyte of values", "/rank", longCases(700, ""), 64, 200},
		{"a long type in Java", "/rank", with(`"language":"java","signature":"int f(int n, List<`+strings.Repeat("T", 120)+`[]> x)"`, "d",
			repeated(100, `{"args":[%d,[`+strings.Repeat("[],", 5000)+`[]]],"expected":1}`)), 32, 400},
		{"a million labels", "/rank", request("d", `{"text":"f(1) == 2","covers":[`+repeated(999_000, `"%d"`)+`]}`), 8, 200},
		{"millions of labels", "/rank", request("d", `{"text":"f(1) == 2","covers":[`+fill(`"",`)+`""]}`), 8, 413},
		{"free with a long description", "/rank",
			with(plain+`,"ranker":"free"`, strings.Repeat("word ", 6000), repeated(1024, `"f(%d) == 1"`)), 40, unfinished},
		{"four files of dense values", "/rank", files(4, 4_000_000, "x = ", "1,"), 8, 413},
		{"four files of syntax errors", "/rank", files(4, 4_000_000, "x = ", "1 $"), 8, 413},
		{"a file of assertions", "/rank", files(1, 2_200_000, "", `  assert f(1) == 2\n`), 8, anyAnswer},
		{"64 files of dense values", "/rank", files(64, 250_000, "x = ", "[],"), 8, 413},
		{"those again, on other threads", "/rank", files(60, 250_000, "y = ", "[],"), 8, 413},
		{"a megabyte of files", "/rank", files(2, 500_000, "x = ", "-1,"), 32, 200},
		{"millions of files", "/rank", `{"files":[` + fill("{},") + `{}]}`, 8, anyAnswer},
		{"millions of examples to train on", "/models", `{"problems":[` + request("d", fill(`"",`)+`""`) + `]}`, 8, 400},
		{"a training of 16 MiB", "/models", `{"problems":[` + repeated(500, `{"id":"%d","solution":"return 1",`+
			request("d", strings.Repeat(`"",`, 9999)+`""`)[1:]) + `]}`, 8, 400},
	} {
		t.Run(c.what, func(t *testing.T) {
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			if c.status == unfinished {
				time.AfterFunc(20*time.Second, cancel)
			}
			var replies latencies
			var callers sync.WaitGroup
			body := []byte(c.body)
			for range c.callers {
				callers.Go(func() {
					a := replies.time(func() answer { return s.until(ctx).post(c.path, body) })
					if c.status == anyAnswer {
						assert.True(t, a.status >= 200 && a.status < 500, "%d %.200s", a.status, a.body)
					} else {
						assert.Contains(t, []int{c.status, http.StatusTooManyRequests}, a.status, "%.200s", a.body)
					}
					assert.Less(t, len(a.body), 3*len(body)+mebibyte, "the reply is out of proportion")
				})
			}
			callers.Wait()
			assert.Less(t, len(replies.byStatus[http.StatusTooManyRequests]), c.callers)
			s.requireWithinPromise(t, &replies)
		})
	}

	t.Run("64 slow readers of a large run", func(t *testing.T) {
		id := s.rank(t, []byte(large)).RunID
		for range 64 {
			conn, err := net.Dial("tcp", strings.TrimPrefix(s.url, "http://"))
			require.NoError(t, err)
			defer conn.Close()
			_, err = fmt.Fprintf(conn, "GET /runs/%s HTTP/1.1\r\nHost: localhost\r\n\r\n", id)
			require.NoError(t, err)
			time.Sleep(100 * time.Millisecond)
		}
		s.rank(t, encode(adding(1, 3, "")))
		s.requireWithinPromise(t, &latencies{})
	})
}

func TestLimitsOfTimeForHugeBodies(t *testing.T) {
	s := serve(t, t.TempDir())
	// Each pool is new to the database.
	for what, body := range map[string]func(serial int) []byte{
		"lists": func(serial int) []byte { return []byte(longCases(8400+serial, `"deadline_ms":500,`)) },
		"text that hardly compresses": func(int) []byte {
			req, noise := adding(0, 8400, ""), make([]byte, 700)
			for i := range req.Examples {
				_, _ = rand.Read(noise)
				req.Examples[i].Text = fmt.Sprintf("f(%d) == '%x'", i, noise)
			}
			req.DeadlineMs = new(500)
			return encode(req)
		},
	} {
		var replies latencies
		for round := range 3 {
			var callers sync.WaitGroup
			var answers [4]answer
			for i, body := range [][]byte{body(4 * round), body(4*round + 1), body(4*round + 2), body(4*round + 3)} {
				callers.Go(func() { answers[i] = replies.time(func() answer { return s.post("/rank", body) }) })
			}
			callers.Wait()
			for _, a := range answers {
				reply := decode[api.RankResponse](t, a)
				assert.NotEmpty(t, reply.Selected)
				s.holds(t, reply)
			}
		}
		replies.report(t, what)
		if what == "lists" {
			assert.Less(t, slices.Max(replies.byStatus[http.StatusOK]), 500*time.Millisecond)
		}
	}
}

func (s service) requireWithinPromise(t *testing.T, replies *latencies) {
	peak := s.peakMiB(t)
	replies.report(t, fmt.Sprintf("peak of %d MiB", peak))
	if len(replies.byStatus) == 0 {
		t.Logf("peak of %d MiB", peak)
	}
	require.Less(t, peak, promisedMiB)
}
