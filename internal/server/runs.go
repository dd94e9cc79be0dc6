package server

import (
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"exemplar/api"
	"exemplar/internal/apijson"
	"exemplar/internal/rank"
	"exemplar/internal/store"
)

const defaultPage, largestPage = 50, 200

// The values of the feedback metric's attempt label.
const firstAttempt, laterAttempt = "first", "retry"

// ListRuns returns one page of the tenant's runs.
func (s *Server) ListRuns(w http.ResponseWriter, r *http.Request, params api.ListRunsParams) {
	page, err := s.listRuns(r, params)
	s.reply(w, r, http.StatusOK, page, err)
}

func (s *Server) listRuns(r *http.Request, params api.ListRunsParams) (api.RunPage, error) {
	if err := checkQuery(r, "function", "ranker", "passed", "limit", "cursor"); err != nil {
		return api.RunPage{}, err
	}
	if err := rank.CheckRanker(params.Ranker); err != nil {
		return api.RunPage{}, err
	}
	limit := defaultPage
	if params.Limit != nil {
		limit = *params.Limit
	}
	if limit < 1 || limit > largestPage {
		return api.RunPage{}, refuse(http.StatusBadRequest, "limit: must be from 1 to %d", largestPage)
	}
	filter := store.Filter{Function: params.Function, Ranker: params.Ranker, Passed: params.Passed}
	if params.Cursor != nil {
		filter.Cursor = *params.Cursor
	}
	return s.backend.Store.List(r.Context(), callOf(r).tenant, filter, limit)
}

// checkQuery refuses what the router would drop, so that a misspelt filter does not match every run.
func checkQuery(r *http.Request, known ...string) error {
	query, err := url.ParseQuery(r.URL.RawQuery)
	if err != nil {
		return refuse(http.StatusBadRequest, "the query is malformed: %v", err)
	}
	for name := range query {
		if !slices.Contains(known, name) {
			return refuse(http.StatusBadRequest, "%.100s: is not a known parameter; use %s", name, strings.Join(known, ", "))
		}
	}
	return nil
}

// GetRun returns a run with its feedback.
func (s *Server) GetRun(w http.ResponseWriter, r *http.Request, id api.ID) {
	run, err := s.backend.Store.Get(r.Context(), callOf(r).tenant, id, s.runCharge(r))
	s.reply(w, r, http.StatusOK, run, err)
}

// GetRunExamples returns the examples of a run's request, as they were written.
func (s *Server) GetRunExamples(w http.ResponseWriter, r *http.Request, id api.ID) {
	var request struct {
		Examples jsontext.Value `json:"examples"`
	}
	run, err := s.backend.Store.Get(r.Context(), callOf(r).tenant, id, s.runCharge(r))
	if err == nil {
		err = json.Unmarshal(run.Request, &request)
	}
	s.reply(w, r, http.StatusOK, request.Examples, err)
}

// runCharge charges a request for the largest of the runs that it reads one after another.
func (s *Server) runCharge(r *http.Request) store.Charge {
	var largest int64
	return func(size int64) error {
		if size <= largest {
			return nil
		}
		more := size - largest
		largest = size
		return s.charge(r, more)
	}
}

// DeleteRun deletes a run.
func (s *Server) DeleteRun(w http.ResponseWriter, r *http.Request, id api.ID) {
	s.reply(w, r, http.StatusNoContent, nil, s.backend.Store.Delete(r.Context(), callOf(r).tenant, id))
}

// SendFeedback records whether a run's code passed.
func (s *Server) SendFeedback(w http.ResponseWriter, r *http.Request, id api.ID) {
	s.reply(w, r, http.StatusNoContent, nil, s.feedback(r, id))
}

func (s *Server) feedback(r *http.Request, id api.ID) error {
	var in struct {
		api.Feedback
		Passed *bool `json:"passed"` // absent must not read as a failure
	}
	if err := s.readJSON(r, &in); err != nil {
		return err
	}
	if in.Passed == nil {
		return refuse(http.StatusBadRequest, "passed: is required; send true or false")
	}
	in.Feedback.Passed = *in.Passed
	run, err := s.backend.Store.Feedback(r.Context(), callOf(r).tenant, id, in.Feedback)
	if err != nil || !run.First {
		return err
	}
	attempt := firstAttempt
	if run.Retry {
		attempt = laterAttempt
	}
	s.metrics.feedback.WithLabelValues(run.Ranker, attempt, strconv.FormatBool(*in.Passed)).Inc()
	return nil
}

// GetStats returns the tenant's pass rates.
func (s *Server) GetStats(w http.ResponseWriter, r *http.Request) {
	stats, err := s.backend.Store.Stats(r.Context(), callOf(r).tenant)
	s.reply(w, r, http.StatusOK, stats, err)
}

func (s *Server) readJSON(r *http.Request, v any) error {
	body, err := s.readBody(r)
	if err != nil {
		return err
	}
	return apijson.Unmarshal(body, v)
}
