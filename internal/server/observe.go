package server

import (
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"regexp"
	"runtime/debug"
	"strconv"
	"time"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/trace"

	"exemplar/internal/apijson"
	"exemplar/internal/model/turns"
)

// writeTimeout is how long a caller may take to read a reply.
const writeTimeout = 30 * time.Second

// Label values for a request that has no ranker, and for one that matches no route.
const (
	noRanker   = "none"
	otherRoute = "other"
)

var plainRequestID = regexp.MustCompile(`^[\w.:-]{1,64}$`)

// call is what is known about the request being served. It is also the
// request's ResponseWriter, to learn the status and to follow the reply.
type call struct {
	http.ResponseWriter
	id      string
	arrived time.Time
	// route is the method and pattern, such as "GET /runs/{id}", or otherRoute.
	route          string
	tenant, ranker string
	status         int
	// ticket is nil until the request has been admitted, and on open routes.
	ticket *ticket
	// task is nil until the backend is there, and from then on taskCtx carries it.
	task    *turns.Task
	taskCtx context.Context
	// bodilessTurn may be nil. Unlike a body's turn, it lasts while the database works.
	bodilessTurn *turns.Turn
	// giveUp is when waiting for a turn to compute ends in a refusal.
	giveUp time.Time
	// fault is the cause of a 5xx status.
	fault error
}

type callKey struct{}

func callOf(r *http.Request) *call { return r.Context().Value(callKey{}).(*call) }

func (c *call) WriteHeader(status int) {
	c.status = status
	c.leaveLane()
	c.extendWrite()
	c.ResponseWriter.WriteHeader(status)
}

func (c *call) extendWrite() {
	_ = http.NewResponseController(c.ResponseWriter).SetWriteDeadline(time.Now().Add(writeTimeout))
}

// observe gives each request an id and a span, survives its panic, and counts
// and logs it once. Paths, queries and bodies stay out of all of these.
func (s *Server) observe(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodHead { // some probes send it; net/http drops the reply's body
			r = r.Clone(r.Context())
			r.Method = http.MethodGet
		}
		c := &call{
			ResponseWriter: w, id: r.Header.Get("X-Request-Id"), arrived: time.Now(),
			route: otherRoute, ranker: noRanker, status: http.StatusOK, taskCtx: r.Context(),
		}
		if !plainRequestID.MatchString(c.id) {
			c.id = rand.Text()
		}
		if pattern := s.pattern(r.Method, r); pattern != "" {
			c.route = r.Method + " " + pattern
		}
		w.Header().Set("X-Request-Id", c.id)
		w.Header().Set("X-Content-Type-Options", "nosniff")

		ctx := context.WithValue(r.Context(), callKey{}, c)
		if isOpen(c.route) {
			c.extendWrite() // their handlers may write without a header first
		} else {
			ctx = propagation.TraceContext{}.Extract(ctx, propagation.HeaderCarrier(r.Header))
			ctx, _ = s.opts.Tracer.Start(ctx, c.route, trace.WithSpanKind(trace.SpanKindServer))
		}
		r = r.WithContext(ctx)
		defer func() {
			if cause := recover(); cause != nil {
				s.fail(c, r, fmt.Errorf("panic: %v\n%s", cause, debug.Stack()))
			}
			s.record(ctx, c)
			if c.status >= http.StatusBadRequest {
				s.discardBody(w, r)
			}
		}()
		next.ServeHTTP(c, r)
	})
}

// discardBody lets the caller of a refused request finish sending it. Many
// clients read no reply until then, and would see only a reset connection.
func (s *Server) discardBody(w http.ResponseWriter, r *http.Request) {
	if r.Header.Get("Expect") == "" && http.NewResponseController(w).Flush() == nil {
		_, _ = io.CopyN(io.Discard, r.Body, 8*max(s.opts.Limits.MaxBody, apijson.MaxBody))
	}
}

func (s *Server) record(ctx context.Context, c *call) {
	elapsed := time.Since(c.arrived)
	s.metrics.requests.WithLabelValues(c.route, c.ranker, strconv.Itoa(c.status)).Inc()
	s.metrics.duration.WithLabelValues(c.route).Observe(elapsed.Seconds())

	span := trace.SpanFromContext(ctx)
	span.SetAttributes(
		attribute.Int("http.response.status_code", c.status), attribute.String("exemplar.request_id", c.id),
		attribute.String("exemplar.tenant", c.tenant), attribute.String("exemplar.ranker", c.ranker))
	if c.fault != nil {
		span.SetStatus(codes.Error, http.StatusText(c.status))
	}
	span.End()

	attrs := []slog.Attr{
		slog.String("request_id", c.id), slog.String("route", c.route), slog.Int("status", c.status),
		slog.Float64("ms", apijson.Millis(elapsed)), slog.String("tenant", c.tenant), slog.String("ranker", c.ranker),
	}
	if sc := span.SpanContext(); sc.HasTraceID() {
		attrs = append(attrs, slog.String("trace_id", sc.TraceID().String()))
	}
	level := slog.LevelInfo
	if c.fault != nil {
		level = slog.LevelError
		attrs = append(attrs, slog.String("error", c.fault.Error()))
	}
	if isOpen(c.route) && c.status != http.StatusInternalServerError {
		level = slog.LevelDebug // probes would drown the rest
	}
	s.opts.Logger.LogAttrs(ctx, level, "request", attrs...)
}
