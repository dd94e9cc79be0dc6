//go:build proof

package e2e_test

import (
	"flag"
	"fmt"
	"net/http"
	"os"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"exemplar/api"
	"exemplar/internal/store/storetest"
)

var (
	storedRuns = flag.Int("runs", 1_000_000, "how many runs to store before listing")
	memoryCap  = flag.Int("memory", 2048, "the cap on the service's memory, in MiB")
)

func TestListingManyRuns(t *testing.T) {
	url := storetest.URL(t)
	s := serve(t, t.TempDir(), "--database-url", url)
	s.rank(t, encode(adding(1, 10, "coverage")))

	// Copies of that run, with ids in order; one in ten has feedback.
	conn, err := pgx.Connect(t.Context(), url)
	require.NoError(t, err)
	defer conn.Close(t.Context())
	_, err = conn.Exec(t.Context(), fmt.Sprintf(`
		INSERT INTO runs SELECT tenant, lpad(to_hex(n), 32, '0')::uuid, created_at, ranker, model, title, examples,
			selected, prompt_tokens, complete, pool, pool_offset, request, response FROM runs, generate_series(1, %d) n;
		INSERT INTO feedback SELECT tenant, id, ranker, random() < 0.5, '' FROM runs WHERE random() < 0.1;
		ANALYZE`, *storedRuns))
	require.NoError(t, err)

	id := func(n int) string { return fmt.Sprintf("00000000-0000-0000-0000-%012x", n) }
	for what, path := range map[string]string{
		"the first page":       "/runs",
		"a page in the middle": "/runs?cursor=" + id(*storedRuns/2),
		"the last page":        "/runs?cursor=" + id(51),
	} {
		var replies latencies
		for range 200 {
			require.Len(t, decode[api.RunPage](t, replies.time(func() answer { return s.get(path) })).Runs, 50)
		}
		replies.report(t, fmt.Sprintf("%s of %d runs", what, *storedRuns))
	}
	var stats latencies
	for range 20 {
		require.Len(t, decode[api.Stats](t, stats.time(func() answer { return s.get("/stats") })).Rankers, 1)
	}
	stats.report(t, "/stats")
}

func TestLimitsUnderAMemoryCap(t *testing.T) {
	capped := append([]string{"prlimit", fmt.Sprint("--data=", *memoryCap*mebibyte)}, serveCommand(t.TempDir())...)
	s := listening(t, spawn(t, nil, capped...)).ready(t)

	const room = 16*mebibyte - 200
	request := func(description, examples string) string {
		return `{"description":"` + description + `","signature":"def f(x):","examples":[` + examples + `]}`
	}
	fill := func(unit string) string { return strings.Repeat(unit, room/len(unit)) }
	for _, c := range []struct {
		what, path, body string
		status           int
	}{
		{"a body of 64 MiB", "/rank", request(strings.Repeat("a", 64*mebibyte), ""), 413},
		{"millions of examples", "/rank", request("d", fill(`"",`)+`""`), 413},
		{"values nested 65 deep", "/rank", request("d", `{"expected":`+strings.Repeat("[", 65)+strings.Repeat("]", 65)+`}`), 400},
		{"values nested millions deep", "/rank", request("d", `{"args":`+fill("[")), 400},
		{"an unknown field with a long name", "/rank", `{"` + fill("a") + `":1}`, 400},
		{"a description of 16 MiB", "/rank", request(fill("word "), `"f(1) == 2"`), 200},
		{"one case of 16 MiB", "/rank", request("d", `"f(1) == '`+fill("7 ")+`'"`), 200},
		{"one word of 16 MiB", "/rank", request("d", `"f(1) == '`+fill("a")+`'"`), 200},
		{"one list of millions of values", "/rank", request("d", `{"args":[[`+fill("1,")+`1]],"expected":1}`), 200},
		{"millions of labels", "/rank", request("d", `{"text":"f(1) == 2","covers":[`+fill(`"a",`)+`"a"]}`), 413},
		{"millions of examples to train on", "/models", `{"problems":[` + request("d", fill(`"",`)+`""`) + `]}`, 400},
	} {
		var (
			replies latencies
			callers sync.WaitGroup
		)
		body := []byte(c.body)
		for range 8 {
			callers.Go(func() {
				a := replies.time(func() answer { return s.post(c.path, body) })
				assert.Contains(t, []int{c.status, http.StatusTooManyRequests}, a.status, "%s: %.200s", c.what, a.body)
			})
		}
		callers.Wait()
		replies.report(t, c.what)
		assert.NotEmpty(t, replies.byStatus[c.status], c.what)
		status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", s.cmd.Process.Pid))
		require.NoError(t, err, "the service died")
		t.Logf("    peak resident memory so far: %s", regexp.MustCompile(`VmHWM:\s*(.*)`).FindSubmatch(status)[1])
	}
	s.rank(t, encode(adding(1, 3, "")))
}
