package server

import (
	"context"
	"crypto/sha256"
	"errors"
	"net/http"
	"time"

	"github.com/google/uuid"

	"exemplar/api"
	"exemplar/internal/store"
)

const longestIdempotencyKey = 255

// identity is the id that a request's run will have. bodyHash is nil unless the
// request has an Idempotency-Key.
type identity struct {
	id       uuid.UUID
	bodyHash []byte
}

// identify returns the request's identity, and the reply that it was given
// before, if any. A database that is too slow to say does not hold it up: the
// run then gets the same id again, and only the first is kept.
func (s *Server) identify(r *http.Request, body []byte, due time.Time) (identity, *api.RankResponse, error) {
	key := r.Header.Get("Idempotency-Key")
	if len(key) > longestIdempotencyKey {
		return identity{}, nil, refuse(http.StatusBadRequest, "Idempotency-Key: is longer than %d bytes", longestIdempotencyKey)
	}
	run := identity{id: store.NewID(callOf(r).tenant, key)}
	if key == "" {
		return run, nil, nil
	}
	sum := sha256.Sum256(body)
	run.bodyHash = sum[:]

	ctx, cancel := context.WithTimeout(r.Context(), store.Patience(due))
	defer cancel()
	earlier, err := s.replay(r.WithContext(ctx), run)
	if errors.Is(err, store.ErrNotFound) || errors.Is(err, store.ErrUnavailable) || errors.Is(err, context.DeadlineExceeded) {
		err = nil
	}
	return run, earlier, err
}

// replay returns the reply that was stored under a request's Idempotency-Key.
func (s *Server) replay(r *http.Request, run identity) (*api.RankResponse, error) {
	c := callOf(r)
	reply, err := s.backend.Store.Replay(r.Context(), c.tenant, run.id, run.bodyHash, s.runCharge(r))
	switch {
	case errors.Is(err, store.ErrKeyReused):
		return nil, refuse(http.StatusUnprocessableEntity, "Idempotency-Key: %v; send the same bytes again, or use a new key", err)
	case errors.Is(err, store.ErrDeleted):
		return nil, refuse(http.StatusGone, "Idempotency-Key: %v; use a new key", err)
	case err != nil:
		return nil, err
	}
	c.Header().Set("Idempotent-Replayed", "true")
	return &reply, nil
}

// checkRetryOf refuses a last attempt that is not one of the tenant's runs.
func (s *Server) checkRetryOf(r *http.Request, id *uuid.UUID, due time.Time) error {
	if id == nil {
		return nil
	}
	err := s.backend.Store.Confirm(r.Context(), callOf(r).tenant, *id, store.Patience(due))
	if errors.Is(err, store.ErrNotFound) {
		return refuse(http.StatusUnprocessableEntity, "retry_of: %v; send the run_id of the last attempt, or leave it out", err)
	}
	return err
}
