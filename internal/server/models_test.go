package server_test

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"exemplar/api"
)

func adder(n int, fields ...any) object {
	pool := []string{fmt.Sprintf("f(0) == %d", n), fmt.Sprintf("f(-%d) == 0", n)}
	return ask(pool, append(fields, "description", fmt.Sprintf("Add %d.", n))...)
}

func solution(n int) string { return fmt.Sprintf("return x + %d", n) }

func TestTrainingFromFeedbackToActivation(t *testing.T) {
	s := start(t, withKeys("a:one", "b:two"))
	a, b := s.as("one"), s.as("two")
	assert.Contains(t, a.do(t, "POST /models", object{"from_runs": true}).refused(t, 422), "too few")
	const problems = 5
	for n := 1; n <= problems; n++ {
		id := a.rank(t, adder(n, "ranker", "given")).RunID
		a.do(t, fmt.Sprintf("POST /runs/%s/feedback", id), object{"passed": true, "solution": solution(n)})
	}
	b.do(t, "POST /models", object{"from_runs": true}).refused(t, 422)

	trained := decode[api.Model](t, a.do(t, "POST /models", object{"from_runs": true, "label": "raw"}), http.StatusAccepted)
	require.Eventually(t, func() bool {
		trained = decode[api.Model](t, a.do(t, "GET /models/1", nil), http.StatusOK)
		return trained.FinishedAt != nil
	}, 5*time.Minute, 50*time.Millisecond)
	require.Equal(t, api.ModelStatusReady, trained.Status, trained.Failure)
	assert.Equal(t, problems, trained.Labelled)
	assert.Equal(t, "raw", trained.Report.Label)

	score := func(s service) float64 { return *entries(s.rank(t, adder(9, "ranker", "mlp")))[0].Score }
	shipped := score(a)
	assert.True(t, decode[api.Model](t, a.do(t, "POST /models/1/activate", nil), http.StatusOK).Active)
	assert.NotEqual(t, shipped, score(a))
	assert.Equal(t, shipped, score(b))
	b.do(t, "GET /models/1/export", nil).refused(t, http.StatusNotFound)

	file := a.do(t, "GET /models/1/export", nil).body
	b.do(t, "POST /models/import", file[:len(file)-1]).refused(t, http.StatusBadRequest)
	decode[api.Model](t, b.do(t, "POST /models/import", file), http.StatusCreated)
	decode[api.Model](t, b.do(t, "POST /models/1/activate", nil), http.StatusOK)
	assert.Equal(t, score(a), score(b))

	a.do(t, "DELETE /models/1", nil).refused(t, http.StatusConflict)
	assert.Equal(t, http.StatusNoContent, a.do(t, "POST /models/deactivate", nil).status)
	assert.Equal(t, http.StatusNoContent, a.do(t, "DELETE /models/1", nil).status)
	assert.Equal(t, shipped, score(a))
	assert.JSONEq(t, `{"models": []}`, a.do(t, "GET /models", nil).body)
}

func TestTrainingFromAnUpload(t *testing.T) {
	s := start(t)
	s.model.inject(hang)
	var problems []object
	for n := 1; n <= 5; n++ {
		problems = append(problems, adder(n, "solution", solution(n)))
	}
	for want, body := range map[string]object{
		"problems: send either":            {},
		"problems: send either an array":   {"problems": problems, "from_runs": true},
		"problems[1]: solution":            {"problems": []object{problems[0], adder(7)}},
		"problems[1]: repeats problems[0]": {"problems": []object{problems[0], problems[0]}},
		"label":                            {"problems": problems, "label": "mine"},
	} {
		assert.Contains(t, s.do(t, "POST /models", body).refused(t, http.StatusBadRequest), want)
	}

	queued := decode[api.Model](t, s.do(t, "POST /models", object{"problems": problems}), http.StatusAccepted)
	assert.Equal(t, len(problems), queued.Problems)
	s.do(t, "POST /models", object{"problems": problems}).refused(t, http.StatusConflict)
	s.do(t, "POST /models/1/activate", nil).refused(t, http.StatusConflict)
	assert.Equal(t, api.ModelStatusCancelled, decode[api.Model](t, s.do(t, "POST /models/1/cancel", nil), http.StatusOK).Status)
	s.do(t, "GET /models/99999999999", nil).refused(t, http.StatusNotFound)
}

func TestFailedCasesTrainANetworkUntilTheirRunsAreDeleted(t *testing.T) {
	s := start(t)
	const functions = 6
	var runs []string
	for n := 1; n <= functions; n++ {
		pool := []object{{"text": fmt.Sprintf("f(0) == %d", n)}, {"text": fmt.Sprintf("f(-%d) == 0", n), "failed": true}}
		runs = append(runs, s.rank(t, ask(pool, "ranker", "given", "description", fmt.Sprintf("Add %d.", n))).RunID.String())
	}
	s.do(t, "DELETE /runs/"+runs[0], nil)

	trained := decode[api.Model](t, s.do(t, "POST /models", object{"from_runs": true}), http.StatusAccepted)
	assert.Equal(t, functions-1, trained.Problems)
	require.Eventually(t, func() bool {
		trained = decode[api.Model](t, s.do(t, "GET /models/1", nil), http.StatusOK)
		return trained.FinishedAt != nil
	}, 5*time.Minute, 50*time.Millisecond)
	require.Equal(t, api.ModelStatusReady, trained.Status, trained.Failure)
	assert.Equal(t, "failed", trained.Report.Label)
	assert.Equal(t, api.ReportAgainstFailures, trained.Report.Against)
}
