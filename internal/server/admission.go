package server

import (
	"bytes"
	"errors"
	"io"
	"math"
	"net/http"
	"os"
	"strconv"
	"sync"

	"github.com/dustin/go-humanize"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"golang.org/x/time/rate"
)

// load is an amount of work in flight.
type load struct{ requests, bytes int64 }

type tenantLoad struct {
	load
	limiter *rate.Limiter
}

// admission refuses at once whatever is past a limit; nothing ever queues.
type admission struct {
	maxBody int64
	// limit bounds all tenants together, and share bounds each.
	limit, share load
	rejected     *prometheus.CounterVec

	mu      sync.Mutex
	total   load
	tenants map[string]*tenantLoad // the keys are fixed at the start
}

func newAdmission(l Limits, tenants []string, reg prometheus.Registerer) *admission {
	a := &admission{maxBody: l.MaxBody, limit: load{int64(l.MaxRequests), l.MaxBytesInFlight}, tenants: map[string]*tenantLoad{}}
	a.share = a.limit
	if len(tenants) > 1 { // a quarter stays free for the others
		a.share = load{a.limit.requests - a.limit.requests/4, max(a.limit.bytes-a.limit.bytes/4, l.MaxBody)}
	}
	for _, name := range tenants {
		limiter := rate.NewLimiter(rate.Inf, 0)
		if l.Rate > 0 {
			limiter = rate.NewLimiter(rate.Limit(l.Rate), int(math.Ceil(l.Rate)))
		}
		a.tenants[name] = &tenantLoad{limiter: limiter}
	}

	with := promauto.With(reg)
	a.rejected = with.NewCounterVec(prometheus.CounterOpts{
		Name: "exemplar_requests_rejected_total", Help: "Requests refused with 429, by the limit that they met.",
	}, []string{"reason"})
	for _, reason := range []string{"rate", "requests", "bytes"} {
		a.rejected.WithLabelValues(reason)
	}
	gauge := func(name, help string, value *int64) {
		with.NewGaugeFunc(prometheus.GaugeOpts{Name: name, Help: help}, func() float64 {
			a.mu.Lock()
			defer a.mu.Unlock()
			return float64(*value)
		})
	}
	gauge("exemplar_requests_in_flight", "Requests being served.", &a.total.requests)
	gauge("exemplar_request_bytes_in_flight", "The size of their bodies.", &a.total.bytes)
	return a
}

// ticket is a request's place in flight. It stands in for the request's body,
// to charge for one of unknown length as it arrives.
type ticket struct {
	io.ReadCloser
	admission *admission
	tenant    *tenantLoad
	held      load
	read      int64
}

func (a *admission) admit(w http.ResponseWriter, r *http.Request, tenant string) (*ticket, error) {
	if r.ContentLength > a.maxBody {
		return nil, a.tooLarge()
	}
	t := &ticket{ReadCloser: r.Body, admission: a, tenant: a.tenants[tenant]}
	if limiter := t.tenant.limiter; !limiter.Allow() {
		wait := (1 - limiter.Tokens()) / float64(limiter.Limit())
		w.Header().Set("Retry-After", strconv.Itoa(max(1, int(math.Ceil(wait)))))
		return nil, a.reject("rate", "this tenant is past its rate limit")
	}
	return t, t.take(load{1, max(r.ContentLength, 0)})
}

func (a *admission) reject(reason, detail string) error {
	a.rejected.WithLabelValues(reason).Inc()
	return refuse(http.StatusTooManyRequests, "%s; try again after Retry-After seconds", detail)
}

func (a *admission) tooLarge() error {
	return refuse(http.StatusRequestEntityTooLarge, "body: is larger than %s; send fewer or shorter examples",
		humanize.IBytes(uint64(a.maxBody)))
}

func (t *ticket) take(more load) error {
	a := t.admission
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.total.requests+more.requests > a.limit.requests || t.tenant.requests+more.requests > a.share.requests {
		return a.reject("requests", "too many requests are in flight")
	}
	if a.total.bytes+more.bytes > a.limit.bytes || t.tenant.bytes+more.bytes > a.share.bytes {
		return a.reject("bytes", "too many bytes are in flight")
	}
	t.add(more)
	return nil
}

// charge holds more bytes for a request until its reply is written. It asks for
// no more than a tenant's share, so whatever was stored can be read.
func (s *Server) charge(r *http.Request, bytes int64) error {
	t := r.Body.(*ticket)
	return t.take(load{0, min(bytes, s.admission.share.bytes-t.held.bytes)})
}

func (t *ticket) release() {
	t.admission.mu.Lock()
	defer t.admission.mu.Unlock()
	t.add(load{-t.held.requests, -t.held.bytes})
}

func (t *ticket) add(change load) {
	for _, l := range []*load{&t.held, &t.tenant.load, &t.admission.total} {
		l.requests += change.requests
		l.bytes += change.bytes
	}
}

func (t *ticket) Read(p []byte) (int, error) {
	n, err := t.ReadCloser.Read(p)
	if t.read += int64(n); t.read > t.admission.maxBody {
		return 0, t.admission.tooLarge()
	}
	if unpaid := t.read - t.held.bytes; unpaid > 0 {
		if err := t.take(load{0, unpaid}); err != nil {
			return 0, err
		}
	}
	return n, err
}

// readBody returns the body of an admitted request, less any byte-order mark,
// which a file sent with curl may have.
func readBody(r *http.Request) ([]byte, error) {
	var body bytes.Buffer
	body.Grow(int(max(r.ContentLength, 0)) + bytes.MinRead)
	switch _, err := body.ReadFrom(r.Body); {
	case err == nil:
		return bytes.TrimPrefix(body.Bytes(), []byte("\uFEFF")), nil
	case is[*refusal](err):
		return nil, err
	case errors.Is(err, os.ErrDeadlineExceeded):
		return nil, refuse(http.StatusRequestTimeout, "body: arrived too slowly")
	}
	return nil, refuse(http.StatusBadRequest, "body: was cut short")
}
