package remote

import (
	"net/http"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"exemplar/internal/model/openai"
)

// The operations, as the metrics name them.
const (
	opCheck    = "check"
	opTokenize = "tokenize"
	opLogprobs = "logprobs"
	opEmbed    = "embed"
)

func operation(path string) string {
	switch path {
	case tokenizePath, "/detokenize":
		return opTokenize
	case openai.CompletionsPath:
		return opLogprobs
	case openai.EmbeddingsPath:
		return opEmbed
	}
	return opCheck
}

type metrics struct {
	latency        *prometheus.HistogramVec
	tokens, errors *prometheus.CounterVec
	retries        prometheus.Counter
	queueWait      prometheus.Histogram
	inFlight, up   prometheus.Gauge
}

// newMetrics creates every series at zero. reg may be nil.
func newMetrics(reg prometheus.Registerer) *metrics {
	const prefix = "exemplar_model_server_"
	auto, seconds := promauto.With(reg), prometheus.ExponentialBuckets(0.001, 2, 17)
	m := &metrics{
		latency: auto.NewHistogramVec(prometheus.HistogramOpts{
			Name: prefix + "request_duration_seconds", Help: "Time of one HTTP exchange with a model server.", Buckets: seconds,
		}, []string{"operation"}),
		tokens: auto.NewCounterVec(prometheus.CounterOpts{
			Name: prefix + "tokens_total", Help: "Tokens that a model server has scored or embedded.",
		}, []string{"operation"}),
		errors: auto.NewCounterVec(prometheus.CounterOpts{
			Name: prefix + "errors_total", Help: "Failed exchanges with a model server, retried or not.",
		}, []string{"kind"}),
		retries: auto.NewCounter(prometheus.CounterOpts{
			Name: prefix + "retries_total", Help: "Requests sent to a model server again.",
		}),
		queueWait: auto.NewHistogram(prometheus.HistogramOpts{
			Name: prefix + "queue_wait_seconds", Help: "Time that a request waited under the cap on tokens in flight.", Buckets: seconds,
		}),
		inFlight: auto.NewGauge(prometheus.GaugeOpts{
			Name: prefix + "tokens_in_flight", Help: "The part of the cap on tokens in flight that is taken.",
		}),
		up: auto.NewGauge(prometheus.GaugeOpts{
			Name: prefix + "up", Help: "1 while the model server passes its probes.",
		}),
	}
	for _, op := range []string{opCheck, opTokenize, opLogprobs, opEmbed} {
		m.latency.WithLabelValues(op)
	}
	for _, op := range []string{opLogprobs, opEmbed} {
		m.tokens.WithLabelValues(op)
	}
	for _, kind := range openai.Kinds() {
		m.errors.WithLabelValues(string(kind))
	}
	return m
}

func (m *metrics) observe(e openai.Exchange) {
	m.latency.WithLabelValues(operation(e.Path)).Observe(e.Took.Seconds())
	if e.Retry {
		m.retries.Inc()
	}
	// These two are how a server tells the probes what it lacks.
	if e.Err != nil && e.Err.Status != http.StatusNotFound && e.Err.Status != http.StatusNotImplemented {
		m.errors.WithLabelValues(string(e.Err.Kind)).Inc()
	}
}
