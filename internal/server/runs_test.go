package server_test

import (
	"fmt"
	"log/slog"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/google/uuid"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"exemplar/api"
	"exemplar/internal/model"
	"exemplar/internal/model/turns"
	"exemplar/internal/registry"
	"exemplar/internal/store"
)

// startStore opens a database with a spool that holds one small run.
func startStore(t *testing.T, url string, src model.Source, log *slog.Logger, reg prometheus.Registerer) (*store.Store, *registry.Store) {
	t.Helper()
	runs, err := store.Open(t.Context(), store.Options{URL: url, Migrate: true, SpoolDir: t.TempDir(), SpoolBytes: 4096, Logger: log, Registerer: reg})
	require.NoError(t, err)
	t.Cleanup(runs.Close)
	nets, err := registry.New(runs, src, turns.NewProcessors(2), log)
	require.NoError(t, err)
	var jobs sync.WaitGroup
	jobs.Go(func() { nets.Run(t.Context()) })
	t.Cleanup(jobs.Wait)
	return runs, nets
}

func (s service) runs(t *testing.T, query string) []api.RunSummary {
	t.Helper()
	return decode[api.RunPage](t, s.do(t, "GET /runs?"+query, nil), http.StatusOK).Runs
}

func (s service) judge(t *testing.T, id uuid.UUID, passed bool) {
	t.Helper()
	require.Equal(t, http.StatusNoContent, s.do(t, fmt.Sprintf("POST /runs/%s/feedback", id), object{"passed": passed}).status)
}

func TestRunsAreFiltered(t *testing.T) {
	s := start(t)
	s.judge(t, s.rank(t, quick()).RunID, false)
	s.judge(t, s.rank(t, object{"function": "Cart.total", "examples": []string{}, "ranker": "shortest"}).RunID, true)
	for query, want := range map[string]string{
		"": "Cart.total f ", "function=f": "f ", "function=Cart.total&passed=true": "Cart.total ", "ranker=given": "f ",
		"passed=false": "f ", "function=total": "", "function=%00%ff'--": "", "ranker=given&passed=true": "",
	} {
		got := ""
		for _, run := range s.runs(t, query) {
			got += run.Function + " "
		}
		assert.Equal(t, want, got, query)
	}
	for query, want := range map[string]string{
		"functoin=f": "functoin: is not a known", "ranker=best": "ranker: must be", "passed=maybe": "passed: must be",
		"function=a;b": "malformed", "function=a&function=b": "function: give it once",
	} {
		assert.Contains(t, s.do(t, "GET /runs?"+query, nil).refused(t, http.StatusBadRequest), want)
	}
}

func TestARunsExamplesComeBackAsWritten(t *testing.T) {
	s := start(t)
	const examples = `[{"args":[12345678901234567890123],"expected":{"2":1.0,"1":2}}]`
	id := s.rank(t, `{"function":"f","ranker":"given","examples":`+examples+`}`).RunID
	assert.Equal(t, examples+"\n", s.do(t, fmt.Sprintf("GET /runs/%s/examples", id), nil).body)
}

func TestAnIdempotencyKeyGivesOneRun(t *testing.T) {
	s := start(t, withKeys("a:one", "b:two"))
	const body = `{"function": "f", "examples": ["f(1) == 2"], "ranker": "given"}`
	a, b := s.as("one"), s.as("two")
	a.headers["Idempotency-Key"], b.headers["Idempotency-Key"] = "key", "key"

	replies := make([]api.RankResponse, 6)
	var callers sync.WaitGroup
	for i := range replies {
		callers.Go(func() { replies[i] = a.rank(t, body) })
	}
	callers.Wait()
	for _, reply := range replies {
		assert.Equal(t, replies[0].RunID, reply.RunID)
		assert.Equal(t, replies[0].Prompt, reply.Prompt)
	}
	assert.Len(t, a.runs(t, ""), 1)
	assert.Equal(t, "true", a.do(t, "POST /rank", body).header.Get("Idempotent-Replayed"))
	assert.Contains(t, a.do(t, "POST /rank", quick()).refused(t, http.StatusUnprocessableEntity), "different body")
	assert.NotEqual(t, replies[0].RunID, b.rank(t, quick()).RunID)

	require.Equal(t, http.StatusNoContent, a.do(t, "DELETE /runs/"+replies[0].RunID.String(), nil).status)
	assert.Contains(t, a.do(t, "POST /rank", body).refused(t, http.StatusGone), "deleted")
	assert.Empty(t, a.runs(t, ""))
	a.headers["Idempotency-Key"] = strings.Repeat("k", 256)
	a.do(t, "POST /rank", body).refused(t, http.StatusBadRequest)

	s.link.Cut()
	b.headers["Idempotency-Key"] = "in an outage"
	assert.Equal(t, b.rank(t, body).RunID, b.rank(t, body).RunID)
}

func TestRetriesAreLinkedAndCountedApart(t *testing.T) {
	s := start(t, withKeys("a:one", "b:two"))
	a, b := s.as("one"), s.as("two")
	retryOf := func(id uuid.UUID) object { return ask([]string{"f(1) == 2"}, "ranker", "given", "retry_of", id) }
	first := a.rank(t, quick()).RunID
	second := a.rank(t, retryOf(first)).RunID
	third := a.rank(t, ask([]object{{"text": "f(1) == 2", "failed": "3"}}, "ranker", "given")).RunID
	a.judge(t, first, false)
	a.judge(t, second, false)
	a.judge(t, third, true)

	runs := a.runs(t, "")
	assert.Equal(t, []bool{true, true, false}, []bool{runs[0].Retry, runs[1].Retry, runs[2].Retry})
	assert.Equal(t, &first, runs[1].RetryOf)
	assert.JSONEq(t, `{"rankers": [{"ranker": "given", "runs": 1, "passed": 0, "pass_rate": 0}],
		"retries": [{"ranker": "given", "runs": 2, "passed": 1, "pass_rate": 0.5}]}`, a.do(t, "GET /stats", nil).body)
	assert.Contains(t, s.metrics(t), `exemplar_feedback_total{attempt="retry",passed="true",ranker="given"} 1`)
	assert.Contains(t, s.metrics(t), `exemplar_feedback_total{attempt="first",passed="true",ranker="given"} 0`)

	assert.Contains(t, b.do(t, "POST /rank", retryOf(first)).refused(t, http.StatusUnprocessableEntity), "retry_of: there is no such run")
	a.do(t, "DELETE /runs/"+first.String(), nil)
	a.do(t, "POST /rank", retryOf(first)).refused(t, http.StatusUnprocessableEntity)
	s.link.Cut()
	a.rank(t, retryOf(second))
}
