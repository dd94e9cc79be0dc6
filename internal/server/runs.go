package server

import (
	"net/http"
	"strconv"

	"github.com/google/uuid"

	"exemplar/api"
	"exemplar/internal/apijson"
)

const defaultPage, largestPage = 50, 200

// ListRuns returns one page of the tenant's runs.
func (s *Server) ListRuns(w http.ResponseWriter, r *http.Request, params api.ListRunsParams) {
	limit, before := defaultPage, uuid.Max
	if params.Limit != nil {
		limit = *params.Limit
	}
	if params.Cursor != nil {
		before = *params.Cursor
	}
	if limit < 1 || limit > largestPage {
		s.fail(w, r, refuse(http.StatusBadRequest, "limit: must be from 1 to %d", largestPage))
		return
	}
	page, err := s.backend.Store.List(r.Context(), callOf(r).tenant, before, limit)
	s.reply(w, r, http.StatusOK, page, err)
}

// GetRun returns a run with its feedback.
func (s *Server) GetRun(w http.ResponseWriter, r *http.Request, id api.ID) {
	run, err := s.backend.Store.Get(r.Context(), callOf(r).tenant, id)
	s.reply(w, r, http.StatusOK, run, err)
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
	if err := readJSON(r, &in); err != nil {
		return err
	}
	if in.Passed == nil {
		return refuse(http.StatusBadRequest, "passed: is required; send true or false")
	}
	in.Feedback.Passed = *in.Passed
	ranker, first, err := s.backend.Store.Feedback(r.Context(), callOf(r).tenant, id, in.Feedback)
	if err == nil && first {
		s.metrics.feedback.WithLabelValues(ranker, strconv.FormatBool(*in.Passed)).Inc()
	}
	return err
}

// GetStats returns the tenant's pass rates.
func (s *Server) GetStats(w http.ResponseWriter, r *http.Request) {
	stats, err := s.backend.Store.Stats(r.Context(), callOf(r).tenant)
	s.reply(w, r, http.StatusOK, stats, err)
}

func readJSON(r *http.Request, v any) error {
	body, err := readBody(r)
	if err != nil {
		return err
	}
	return apijson.Unmarshal(body, v)
}
