package server

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"exemplar/api"
	"exemplar/internal/apijson"
	"exemplar/internal/model"
	"exemplar/internal/model/turns"
	"exemplar/internal/rank"
	"exemplar/internal/registry"
	"exemplar/internal/store"
)

// statusHungUp is nginx's code for a caller that left. Only logs and metrics see it.
const statusHungUp = 499

// refusal is an error that this package raised itself, and so knows the status of.
type refusal struct {
	status int
	detail string
}

func (e *refusal) Error() string { return e.detail }

func refuse(status int, format string, args ...any) error {
	return &refusal{status, fmt.Sprintf(format, args...)}
}

// classify is the one table from errors to statuses and what the caller is told.
func classify(err error) (status int, detail string) {
	if e, ok := errors.AsType[*refusal](err); ok {
		return e.status, e.detail
	}
	switch {
	case is[*rank.InvalidError](err):
		return http.StatusBadRequest, err.Error()
	case errors.Is(err, store.ErrNotFound), errors.Is(err, registry.ErrNotFound):
		return http.StatusNotFound, err.Error()
	case is[*registry.ConflictError](err):
		return http.StatusConflict, err.Error()
	case is[*apijson.TooLargeError](err):
		return http.StatusRequestEntityTooLarge, err.Error()
	case is[*rank.ImpossibleError](err):
		return http.StatusUnprocessableEntity, err.Error()
	case errors.Is(err, model.ErrUpstream):
		return http.StatusBadGateway, err.Error()
	case errors.Is(err, model.ErrNotReady):
		return http.StatusServiceUnavailable, err.Error()
	case errors.Is(err, store.ErrPending):
		return http.StatusServiceUnavailable, err.Error() + "; try again later"
	case errors.Is(err, store.ErrSpoolFull):
		return http.StatusServiceUnavailable, err.Error() + `; try again later, or send "store": false`
	case errors.Is(err, store.ErrUnavailable): // the cause names hosts, so only the log has it
		return http.StatusServiceUnavailable, store.ErrUnavailable.Error() + "; try again later"
	case errors.Is(err, context.DeadlineExceeded):
		return http.StatusGatewayTimeout, "the request ran out of time; allow more, send fewer examples or use a quicker ranker"
	case errors.Is(err, context.Canceled):
		return statusHungUp, "the request was cancelled"
	}
	return http.StatusInternalServerError, "the service failed; its log has the cause, under this request's id"
}

func is[E error](err error) bool {
	_, ok := errors.AsType[E](err)
	return ok
}

// fail sends err as a problem document.
func (s *Server) fail(w http.ResponseWriter, r *http.Request, err error) {
	status, detail := classify(err)
	c := callOf(r)
	if status >= http.StatusInternalServerError {
		c.fault = err // a caller's mistakes can quote their code, so those are never logged
	}
	switch status {
	case http.StatusUnauthorized:
		w.Header().Set("WWW-Authenticate", "Bearer")
	case http.StatusTooManyRequests, http.StatusServiceUnavailable:
		if w.Header().Get("Retry-After") == "" {
			w.Header().Set("Retry-After", "1")
		}
	}
	body, _ := json.Marshal(api.Problem{
		Title: http.StatusText(status), Status: status, Detail: strings.ToValidUTF8(detail, "\uFFFD"), RequestID: c.id,
	})
	send(w, status, "application/problem+json", append(body, '\n'))
}

// reply sends err if there is one, and otherwise value, which is nil for no body.
func (s *Server) reply(w http.ResponseWriter, r *http.Request, status int, value any, err error) {
	if err == nil && value == nil {
		w.WriteHeader(status)
		return
	}
	var body []byte
	if err == nil {
		_ = turns.Yield(r.Context()) // what has been done is answered, even if late
		body, err = json.Marshal(value, jsontext.PreserveRawStrings(true))
	}
	if err != nil {
		s.fail(w, r, err)
		return
	}
	send(w, status, "application/json", append(body, '\n'))
}

func send(w http.ResponseWriter, status int, contentType string, body []byte) {
	h := w.Header()
	h.Set("Content-Type", contentType)
	h.Set("Content-Length", strconv.Itoa(len(body)))
	h.Set("Cache-Control", "no-store")
	w.WriteHeader(status)
	_, _ = w.Write(body) // fails only if the caller has gone
}
