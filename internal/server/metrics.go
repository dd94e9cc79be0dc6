package server

import (
	"net/http"
	"strconv"

	"github.com/go-chi/chi/v5"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"exemplar/internal/rank"
)

const rankRoute = "POST /rank"

// metrics has labels that come from fixed lists, never from a caller.
type metrics struct {
	requests, degraded, feedback *prometheus.CounterVec
	duration, stage              *prometheus.HistogramVec
	poolSize                     prometheus.Histogram
}

func newMetrics(opts Options, routes chi.Routes) *metrics {
	with := promauto.With(opts.Registry)
	counter := func(name, help string, labels ...string) *prometheus.CounterVec {
		return with.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, labels)
	}
	latency := func(name, help string, labels ...string) *prometheus.HistogramVec {
		buckets := []float64{.001, .0025, .005, .01, .025, .05, .1, .25, .5, 1, 2.5, 5, 10, 30, 120}
		return with.NewHistogramVec(prometheus.HistogramOpts{Name: name, Help: help, Buckets: buckets}, labels)
	}
	m := &metrics{
		requests: counter("exemplar_http_requests_total", "Requests answered.", "route", "ranker", "status"),
		degraded: counter("exemplar_rank_degraded_total", "Replies that were not complete.", "reason"),
		feedback: counter("exemplar_feedback_total", "Runs by their first verdict.", "ranker", "attempt", "passed"),
		duration: latency("exemplar_http_request_duration_seconds", "Time to answer a request.", "route"),
		stage: latency("exemplar_rank_stage_seconds",
			"Time that successful rankings spent in each stage. The model's is part of rank's.", "ranker", "stage"),
		poolSize: with.NewHistogram(prometheus.HistogramOpts{
			Name: "exemplar_pool_size", Help: "Examples in a request.",
			Buckets: []float64{0, 3, 10, 30, 100, 300, 1000, 3000, 10000},
		}),
	}
	with.NewGauge(prometheus.GaugeOpts{
		Name: "exemplar_build_info", Help: "The running version.", ConstLabels: prometheus.Labels{"version": opts.Version},
	}).Set(1)
	m.startAtZero(routes)
	return m
}

// startAtZero creates every series, so that rate() sees the first event too.
func (m *metrics) startAtZero(routes chi.Routes) {
	count := func(route, ranker string, statuses ...int) {
		for _, status := range statuses {
			m.requests.WithLabelValues(route, ranker, strconv.Itoa(status))
		}
		m.duration.WithLabelValues(route)
	}
	count(otherRoute, noRanker, 403, 404, 405)
	_ = chi.Walk(routes, func(method, pattern string, _ http.Handler, _ ...func(http.Handler) http.Handler) error {
		if route := method + " " + pattern; isOpen(route) {
			count(route, noRanker, 200, 304, 403, 404, 500, 503)
		} else {
			count(route, noRanker, 200, 201, 202, 204, 400, 401, 403, 404, 408, 409, 413, 422, 429, statusHungUp, 500, 503, 504)
		}
		return nil
	})
	for _, ranker := range rank.Rankers() {
		count(rankRoute, ranker, 200, 400, 410, 422, 429, statusHungUp, 500, 502, 503, 504)
		for _, stage := range []string{"decode", "rank", "model", "store", "total"} {
			m.stage.WithLabelValues(ranker, stage)
		}
		for _, attempt := range []string{firstAttempt, laterAttempt} {
			m.feedback.WithLabelValues(ranker, attempt, "true")
			m.feedback.WithLabelValues(ranker, attempt, "false")
		}
	}
	m.degraded.WithLabelValues(rank.CutByDeadline)
	m.degraded.WithLabelValues(rank.CutByOutage)
}
