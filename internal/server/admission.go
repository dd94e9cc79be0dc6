package server

import (
	"math"
	"net/http"
	"strconv"
	"sync"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"golang.org/x/time/rate"
)

// resource is something that requests hold while they are in flight.
type resource int

const (
	places resource = iota
	// storePlaces are the places held on routes other than /rank. Those wait for
	// the database, so they may have only half.
	storePlaces
	bodyBytes
	memoryBytes
	resources
)

// load is an amount of each resource.
type load [resources]int64

// The reasons for a 429, as the metrics name them.
const (
	reasonRate     = "rate"
	reasonRequests = "requests"
	reasonBytes    = "bytes"
	reasonMemory   = "memory"
	reasonBusy     = "busy"
)

// A request is small in a resource if it holds at most one part in smallParts of
// it. Small ones may pass a limit by one part in overdraftParts, so that large
// ones cannot shut them out.
const smallParts, overdraftParts = 64, 16

type tenantLoad struct {
	held    load
	limiter *rate.Limiter
	// seen is when its last request came.
	seen time.Time
}

// admission refuses at once whatever is past a limit.
type admission struct {
	maxBody  int64
	limit    load
	rejected *prometheus.CounterVec

	mu      sync.Mutex
	total   load
	tenants map[string]*tenantLoad // the keys are fixed at the start
	tickets map[*ticket]bool
}

func newAdmission(l Limits, tenants []string, reg prometheus.Registerer) *admission {
	a := &admission{
		maxBody: l.MaxBody,
		limit: load{
			places:      int64(l.MaxRequests),
			storePlaces: int64(l.MaxRequests+1) / 2,
			bodyBytes:   l.MaxBytesInFlight,
			memoryBytes: l.MaxMemory,
		},
		tenants: map[string]*tenantLoad{},
		tickets: map[*ticket]bool{},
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
	for _, reason := range []string{reasonRate, reasonRequests, reasonBytes, reasonMemory, reasonBusy} {
		a.rejected.WithLabelValues(reason)
	}
	gauge := func(name, help string, r resource) {
		with.NewGaugeFunc(prometheus.GaugeOpts{Name: name, Help: help}, func() float64 {
			a.mu.Lock()
			defer a.mu.Unlock()
			return float64(a.total[r])
		})
	}
	gauge("exemplar_requests_in_flight", "Requests being served.", places)
	gauge("exemplar_request_bytes_in_flight", "What has arrived of their bodies.", bodyBytes)
	gauge("exemplar_request_memory_bytes", "The memory that they are reckoned to need.", memoryBytes)
	return a
}

// ticket is what one request holds. Its fields are guarded by admission.mu.
type ticket struct {
	admission *admission
	tenant    *tenantLoad
	held      load
	transfer  transfer
}

func (a *admission) admit(w http.ResponseWriter, r *http.Request, c *call) (*ticket, error) {
	if r.ContentLength > a.maxBody {
		return nil, a.tooLarge()
	}
	t := &ticket{admission: a, tenant: a.tenants[c.tenant]}
	if limiter := t.tenant.limiter; !limiter.Allow() {
		wait := (1 - limiter.Tokens()) / float64(limiter.Limit())
		w.Header().Set("Retry-After", strconv.Itoa(max(1, int(math.Ceil(wait)))))
		return nil, a.reject(reasonRate, "this tenant is past its rate limit")
	}
	place := load{places: 1}
	if c.route != rankRoute {
		place[storePlaces] = 1
	}

	a.mu.Lock()
	defer a.mu.Unlock()
	t.tenant.seen = time.Now()
	// A body is held only as it arrives, but one that cannot fit need not be sent.
	announced := place
	announced[bodyBytes] = max(r.ContentLength, 0)
	if err := t.makeRoom(announced); err != nil {
		return nil, err
	}
	t.add(place)
	a.tickets[t] = true
	return t, nil
}

func (a *admission) reject(reason, detail string) error {
	a.rejected.WithLabelValues(reason).Inc()
	return refuse(http.StatusTooManyRequests, "%s; try again after Retry-After seconds", detail)
}

func (a *admission) tooLarge() error {
	return refuse(http.StatusRequestEntityTooLarge, "body: is larger than %s; send fewer or shorter examples",
		humanize.IBytes(uint64(a.maxBody)))
}

// largestCharge is the most memory that one request is charged, so that whatever
// is within the other limits can be served beside small requests, though never
// beside another as large.
func (a *admission) largestCharge() int64 { return a.limit[memoryBytes] / 4 * 3 }

// take holds more, or refuses the request.
func (t *ticket) take(more load) error {
	a := t.admission
	a.mu.Lock()
	defer a.mu.Unlock()
	if !a.tickets[t] {
		return errTooSlow
	}
	more[memoryBytes] = max(min(more[memoryBytes], a.largestCharge()-t.held[memoryBytes]), 0)
	if err := t.makeRoom(more); err != nil {
		return err
	}
	t.add(more)
	return nil
}

// makeRoom returns nil if t may hold more, if need be at the cost of callers who
// have stalled.
func (t *ticket) makeRoom(more load) error {
	a := t.admission
	lack, lacking := t.lacks(more)
	if lacking {
		othersHoldIt := a.total[lack]+more[lack] > a.limit[lack]
		for other := range a.tickets {
			if other != t && other.transfer.stalled() && (other.tenant == t.tenant || othersHoldIt) {
				other.transfer.cut()
				other.drop()
			}
		}
		lack, lacking = t.lacks(more)
	}
	switch {
	case !lacking:
		return nil
	case lack == bodyBytes:
		return a.reject(reasonBytes, "too many bytes are in flight")
	case lack == memoryBytes:
		return a.reject(reasonMemory, "the requests in flight have taken the memory that this one needs")
	}
	return a.reject(reasonRequests, "too many requests are in flight")
}

// lacks returns a resource of which t may not hold that much more.
//
// Where there are several tenants, each may hold three quarters of what the
// others leave, so there is always room for one more. Its only request may take all.
func (t *ticket) lacks(more load) (lack resource, lacking bool) {
	a := t.admission
	for r := range resources {
		allowed := a.limit[r] - (a.total[r] - t.tenant.held[r])
		if len(a.tenants) > 1 && t.tenant.held[r] > t.held[r] {
			allowed -= (allowed + 3) / 4
		}
		isBytes := r == bodyBytes || r == memoryBytes
		if isBytes && t.held[r]+more[r] <= a.limit[r]/smallParts {
			allowed += a.limit[r] / overdraftParts
		}
		if more[r] > 0 && t.tenant.held[r]+more[r] > allowed {
			return r, true
		}
	}
	return 0, false
}

// borrow holds more memory until giveBack is called.
func (t *ticket) borrow(bytes int64) (giveBack func(), err error) {
	a := t.admission
	a.mu.Lock()
	before := t.held[memoryBytes]
	a.mu.Unlock()
	return func() {
		a.mu.Lock()
		defer a.mu.Unlock()
		t.add(load{memoryBytes: min(before-t.held[memoryBytes], 0)})
	}, t.take(load{memoryBytes: bytes})
}

// holdOnly replaces the ticket's bytes by those of a reply. It never refuses,
// since the work is done and the memory already taken.
func (t *ticket) holdOnly(replyBytes int) {
	t.admission.mu.Lock()
	defer t.admission.mu.Unlock()
	if t.admission.tickets[t] {
		t.add(load{bodyBytes: -t.held[bodyBytes], memoryBytes: int64(replyBytes) - t.held[memoryBytes]})
	}
}

func (t *ticket) release() {
	t.admission.mu.Lock()
	defer t.admission.mu.Unlock()
	t.drop()
}

func (t *ticket) drop() {
	var all load
	for r, held := range t.held {
		all[r] = -held
	}
	t.add(all)
	delete(t.admission.tickets, t)
}

func (t *ticket) add(change load) {
	for r, amount := range change {
		t.held[r] += amount
		t.tenant.held[r] += amount
		t.admission.total[r] += amount
	}
}

// tenantsBodyBytes is what has arrived of the bodies of the tenant's requests in flight.
func (t *ticket) tenantsBodyBytes() int64 {
	t.admission.mu.Lock()
	defer t.admission.mu.Unlock()
	return t.tenant.held[bodyBytes]
}

// hasCompany reports whether another tenant has sent a request of late.
func (a *admission) hasCompany(tenant string) bool {
	const ofLate = 10 * time.Second
	a.mu.Lock()
	defer a.mu.Unlock()
	for name, other := range a.tenants {
		if name != tenant && time.Since(other.seen) < ofLate {
			return true
		}
	}
	return false
}
