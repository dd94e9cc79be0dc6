// Package server is Exemplar's HTTP interface.
package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"github.com/go-chi/chi/v5"
	"github.com/google/uuid"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"go.opentelemetry.io/otel/trace"

	"exemplar/api"
	"exemplar/internal/model/turns"
	"exemplar/internal/rank"
	"exemplar/internal/registry"
	"exemplar/internal/store"
	"exemplar/internal/suite"
)

// startGrace is how long after the start a request waits for the backend
// rather than being refused, so that a script may call straight away.
const startGrace = 5 * time.Second

// Limits bound what callers can make the service hold and do.
type Limits struct {
	MaxBody, MaxBytesInFlight int64
	MaxPool, MaxRequests      int
	// MaxMemory bounds what the requests in flight are reckoned to need, in bytes.
	MaxMemory int64
	// MaxWait is how long a small ranking may wait for a processor.
	MaxWait time.Duration
	// Rate is requests a second for each tenant; zero is no limit.
	Rate    float64
	Timeout time.Duration
}

// Options configures a Server.
type Options struct {
	Keys   Keys
	Limits Limits
	Split  Split
	// Processors is shared with whatever else computes in this process.
	Processors *turns.Processors
	// Readiness returns what /readyz shows, or why the service is not ready.
	Readiness func() (api.Readiness, error)
	// Page serves the web page and its assets.
	Page     http.Handler
	Version  string
	Logger   *slog.Logger
	Registry *prometheus.Registry
	Tracer   trace.Tracer
}

// Backend is what answers requests, once it has started.
type Backend struct {
	Engine   *rank.Engine
	Suites   *suite.Reader
	Store    *store.Store
	Networks *registry.Store
}

// Server is an http.Handler. Probes, metrics and the page work from the start,
// and the rest once Attach has been called.
type Server struct {
	opts      Options
	router    chi.Router
	metrics   *metrics
	scrape    http.Handler
	admission *admission
	lanes     *lanes
	started   time.Time
	attached  chan struct{}
	backend   Backend // set before attached closes
	// storeCost is a moving average of the time that storing a run takes, in nanoseconds.
	storeCost atomic.Int64
}

// New builds the routes and registers their metrics.
func New(opts Options) *Server {
	s := &Server{
		opts:      opts,
		router:    chi.NewRouter(),
		scrape:    promhttp.HandlerFor(opts.Registry, promhttp.HandlerOpts{}),
		admission: newAdmission(opts.Limits, opts.Keys.tenants(), opts.Registry),
		started:   time.Now(),
		attached:  make(chan struct{}),
	}
	s.lanes = newLanes(s.admission, opts.Processors.Count(), opts.Limits.MaxWait)
	s.router.Use(s.observe, s.guard)
	api.HandlerWithOptions(s, api.ChiServerOptions{BaseRouter: s.router, ErrorHandlerFunc: s.badParameter})
	s.router.Method(http.MethodGet, "/", opts.Page)
	s.router.Method(http.MethodGet, "/assets/*", opts.Page)
	s.router.NotFound(func(w http.ResponseWriter, r *http.Request) {
		s.fail(w, r, refuse(http.StatusNotFound, "there is no such route; see /openapi.yaml"))
	})
	s.router.MethodNotAllowed(s.wrongMethod)
	s.metrics = newMetrics(opts, s.router)
	return s
}

// Attach starts answering requests. Call it once.
func (s *Server) Attach(b Backend) {
	s.backend = b
	close(s.attached)
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) { s.router.ServeHTTP(w, r) }

// awaitBackend returns nil once the backend may be used.
func (s *Server) awaitBackend(ctx context.Context) error {
	select {
	case <-s.attached:
		return nil
	default:
	}
	select {
	case <-s.attached:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(time.Until(s.started.Add(startGrace))):
	}
	if _, err := s.opts.Readiness(); err != nil {
		return refuse(http.StatusServiceUnavailable, "%v", err)
	}
	return refuse(http.StatusServiceUnavailable, "the service is starting")
}

func (s *Server) wrongMethod(w http.ResponseWriter, r *http.Request) {
	var literal, matched []string
	for _, method := range []string{http.MethodGet, http.MethodPost, http.MethodDelete} {
		if pattern := s.pattern(method, r); pattern == r.URL.Path {
			literal = append(literal, method)
		} else if pattern != "" {
			matched = append(matched, method)
		}
	}
	allowed := matched
	if literal != nil { // /models/import is not a /models/{version}
		allowed = literal
	}
	w.Header().Set("Allow", strings.Join(allowed, ", "))
	s.fail(w, r, refuse(http.StatusMethodNotAllowed, "this route takes %s", strings.Join(allowed, " or ")))
}

// pattern is the route that the router would take with that method, or empty.
func (s *Server) pattern(method string, r *http.Request) string {
	return s.router.Find(chi.NewRouteContext(), method, cmp.Or(r.URL.RawPath, r.URL.Path))
}

func (s *Server) badParameter(w http.ResponseWriter, r *http.Request, err error) {
	switch e, ok := errors.AsType[*api.InvalidParamFormatError](err); {
	case !ok:
		err = refuse(http.StatusBadRequest, "%v", err)
	case e.ParamName == "id":
		err = refuse(http.StatusNotFound, "id: there is nothing by that id, which should look like %s", uuid.Nil)
	case s.pattern(http.MethodPost, r) == r.URL.Path && r.Method != http.MethodPost: // as in GET /models/import
		s.wrongMethod(w, r)
		return
	case e.ParamName == "version":
		err = registry.ErrNotFound
	case e.ParamName == "function", e.ParamName == "ranker":
		err = refuse(http.StatusBadRequest, "%s: give it once", e.ParamName)
	case e.ParamName == "passed":
		err = refuse(http.StatusBadRequest, "passed: must be true or false")
	case e.ParamName == "cursor":
		err = refuse(http.StatusBadRequest, "cursor: must be the next_cursor of the page before")
	default:
		err = refuse(http.StatusBadRequest, "%s: must be one whole number", e.ParamName)
	}
	s.fail(w, r, err)
}

// GetHealth answers as long as the process serves.
func (s *Server) GetHealth(w http.ResponseWriter, r *http.Request) {
	s.reply(w, r, http.StatusOK, api.Health{Status: "ok", Version: s.opts.Version}, nil)
}

// GetReadiness says whether requests can be answered, and if not, why.
func (s *Server) GetReadiness(w http.ResponseWriter, r *http.Request) {
	state, err := s.opts.Readiness()
	if err != nil {
		err = refuse(http.StatusServiceUnavailable, "%v", err)
	}
	s.reply(w, r, http.StatusOK, state, err)
}

// GetMetrics serves the registry.
func (s *Server) GetMetrics(w http.ResponseWriter, r *http.Request) { s.scrape.ServeHTTP(w, r) }

// GetSpec serves the OpenAPI document.
func (s *Server) GetSpec(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	_, _ = fmt.Fprint(w, api.Spec)
}
