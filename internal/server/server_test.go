package server_test

import (
	"context"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"exemplar/api"
	"exemplar/internal/model"
	"exemplar/internal/server"
)

func TestARunsLifeThroughTheGoClient(t *testing.T) {
	s, ctx := start(t), t.Context()
	client, err := api.NewClientWithResponses(s.url)
	require.NoError(t, err)
	request := api.RankRequest{Description: "Add one.", Ranker: "given", Examples: []api.Example{{Text: "f(1) == 2"}}}
	var ids []uuid.UUID
	for _, passed := range []bool{true, false} {
		ranked, err := client.RankWithResponse(ctx, request)
		require.NoError(t, err)
		ids = append(ids, ranked.JSON200.RunID)
		for range 2 { // a retry counts once
			sent, err := client.SendFeedbackWithResponse(ctx, ranked.JSON200.RunID, api.Feedback{Passed: passed})
			require.NoError(t, err)
			require.Equal(t, http.StatusNoContent, sent.StatusCode())
		}
	}
	request.Store = new(false)
	unstored, err := client.RankWithResponse(ctx, request)
	require.NoError(t, err)
	assert.NotContains(t, string(unstored.Body), "run_id")

	newer, err := client.ListRunsWithResponse(ctx, &api.ListRunsParams{Limit: new(1)})
	require.NoError(t, err)
	assert.Equal(t, ids[1], newer.JSON200.Runs[0].RunID)
	older, err := client.ListRunsWithResponse(ctx, &api.ListRunsParams{Cursor: newer.JSON200.NextCursor})
	require.NoError(t, err)
	require.Len(t, older.JSON200.Runs, 1)
	assert.Equal(t, new(true), older.JSON200.Runs[0].Passed)
	assert.Nil(t, older.JSON200.NextCursor)

	assert.JSONEq(t, `{"rankers": [{"ranker": "given", "runs": 2, "passed": 1, "pass_rate": 0.5}]}`, s.do(t, "GET /stats", nil).body)
	assert.Contains(t, s.metrics(t), `exemplar_feedback_total{attempt="first",passed="true",ranker="given"} 1`)

	deleted, err := client.DeleteRunWithResponse(ctx, ids[0])
	require.NoError(t, err)
	assert.Equal(t, http.StatusNoContent, deleted.StatusCode())
	gone, err := client.GetRunWithResponse(ctx, ids[0])
	require.NoError(t, err)
	assert.Equal(t, http.StatusNotFound, gone.StatusCode())
}

func TestMistakesAreProblemDocuments(t *testing.T) {
	s := start(t)
	feedback := "POST /runs/" + s.rank(t, quick()).RunID.String() + "/feedback"
	for _, c := range []struct {
		route  string
		body   any
		status int
		detail string
	}{
		{"POST /rank", ask([]string{}, "budget", 1), 400, "budget"},
		{"POST /rank", ask([]string{}, "ranker", "best"), 400, "ranker"},
		{"POST /rank", ask([]string{}, "token_budget", -1), 400, "token_budget"},
		{"GET /rank", nil, 405, "POST"},
		{"GET /models/import", nil, 405, "takes POST"},
		{"GET /nowhere", nil, 404, "openapi.yaml"},
		{"GET /runs/7", nil, 404, "id"},
		{"GET /runs?limit=0", nil, 400, "limit"},
		{"GET /runs?limit=many", nil, 400, "limit"},
		{"GET /runs?cursor=7", nil, 400, "cursor"},
		{feedback, object{"solution": "x"}, 400, "passed"},
		{feedback, object{"passed": "yes"}, 400, "passed"},
	} {
		assert.Contains(t, s.do(t, c.route, c.body).refused(t, c.status), c.detail, c.route)
	}
}

func TestModelFaults(t *testing.T) {
	s := start(t, func(o *server.Options) { o.Limits.Timeout = 3 * time.Second })
	pool := []string{"f(1) == 2", "f(-1) == 0", "f(99) == 100"}
	for status, fault := range map[int]error{502: model.ErrUpstream, 503: model.ErrNotReady} {
		s.model.inject(func(context.Context) error { return fault })
		s.do(t, "POST /rank", ask(pool, "ranker", "free")).refused(t, status)
		reply := s.rank(t, ask(pool, "ranker", "hybrid", "max_examples", 2))
		assert.False(t, reply.Complete)
		assert.Equal(t, api.RankResponseDegradedModelUnavailable, reply.Degraded)
		assert.Len(t, reply.Selected, 2)
	}
	assert.Contains(t, s.metrics(t), `exemplar_rank_degraded_total{reason="model_unavailable"} 2`)

	s.model.inject(hang)
	s.do(t, "POST /rank", ask(pool, "ranker", "free")).refused(t, http.StatusGatewayTimeout)
	late := s.rank(t, ask(pool, "ranker", "free", "deadline_ms", 300))
	assert.Equal(t, api.RankResponseDegradedDeadline, late.Degraded)
	assert.False(t, decode[api.Run](t, s.do(t, "GET /runs/"+late.RunID.String(), nil), http.StatusOK).Response.Complete)
}

func TestRankingOutlivesTheDatabaseUntilTheSpoolIsFull(t *testing.T) {
	s := start(t)
	s.link.Cut()
	run := "GET /runs/" + s.rank(t, quick()).RunID.String()
	assert.Contains(t, s.do(t, "POST /rank", quick()).refused(t, http.StatusServiceUnavailable), "spool")
	s.rank(t, ask([]string{}, "store", false))
	for _, route := range []string{run, "GET /runs", "GET /stats", "GET /models"} {
		assert.Equal(t, "the database is unavailable; try again later", s.do(t, route, nil).refused(t, http.StatusServiceUnavailable))
	}
	s.link.Restore()
	assert.Eventually(t, func() bool { return s.do(t, run, nil).status == http.StatusOK }, time.Minute, 10*time.Millisecond)
}

func TestSplitAppliesOnlyWhereNoRankerIsNamed(t *testing.T) {
	s := start(t, func(o *server.Options) {
		require.NoError(t, o.Split.UnmarshalText([]byte("free=0,shortest=1, random=1,mlp=0")))
	})
	seen := map[string]bool{}
	for range 60 {
		seen[s.rank(t, ask([]string{}, "store", false)).Ranker] = true
	}
	assert.Equal(t, map[string]bool{"shortest": true, "random": true}, seen)
	assert.Equal(t, "given", s.rank(t, quick()).Ranker)

	for _, bad := range []string{"best=1", "free", "free=-1", "free=0"} {
		assert.Error(t, new(server.Split).UnmarshalText([]byte(bad)), bad)
	}
}

func TestSeriesStartAtZeroAndCallersAddNone(t *testing.T) {
	s := start(t)
	series := func() []string { return regexp.MustCompile(`(?m)^exemplar_.* `).FindAllString(s.metrics(t), -1) }
	fresh := s.metrics(t)
	for line := range strings.Lines(fresh) {
		if regexp.MustCompile(`^exemplar_\w+_(total|count)\b`).MatchString(line) && !strings.Contains(line, "db_wait") {
			assert.True(t, strings.HasSuffix(line, " 0\n"), line)
		}
	}
	before := series()
	s.rank(t, quick())
	s.do(t, "POST /rank", ask([]string{}, "ranker", "mine"))
	s.do(t, "GET /runs/"+uuid.NewString(), nil)
	s.do(t, "GET /mine", nil)
	s.do(t, "BREW /rank", nil)
	assert.Equal(t, before, series())
	assert.Contains(t, s.metrics(t), `exemplar_http_requests_total{ranker="given",route="POST /rank",status="200"} 1`)
}

func TestLogsHoldRequestIDsAndNoCode(t *testing.T) {
	s := start(t, withKeys("acme:secret-key")).as("secret-key")
	s.rank(t, ask([]string{"secret(1) == 2"}, "description", "secret", "ranker", "given"))
	s.do(t, "POST /rank", `{"secret": 1}`).refused(t, http.StatusBadRequest)
	s.do(t, "GET /runs/secret?secret", nil).refused(t, http.StatusNotFound)
	s.model.inject(func(context.Context) error { return fmt.Errorf("the disk is on fire") })
	s.headers["X-Request-Id"] = "caller-7"
	a := s.do(t, "POST /rank", ask([]string{"secret(1) == 2"}, "ranker", "free"))
	assert.NotContains(t, a.refused(t, http.StatusInternalServerError), "fire")
	assert.Equal(t, "caller-7", a.header.Get("X-Request-Id"))

	assert.EventuallyWithT(t, func(t *assert.CollectT) {
		assert.Regexp(t, `"request_id":"caller-7","route":"POST /rank","status":500,.*"tenant":"acme".*on fire`, s.log.String())
	}, time.Minute, 10*time.Millisecond)
	assert.NotContains(t, s.log.String()+s.metrics(t), "secret")
}
