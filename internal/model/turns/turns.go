// Package turns shares something scarce, such as a model or the processors,
// fairly among tenants.
//
// The next turn goes to the waiting tenant that has used least of late. Within
// a tenant the nearest deadline goes first, and the rest go in order of arrival.
// Background work gets what is left.
package turns

import (
	"context"
	"slices"
	"sync"
	"time"
)

const (
	// headStart is how long a tenant that was idle may have everything to itself,
	// so that a short request waits for one turn of a long one, and not for each.
	headStart = 500 * time.Millisecond
	// leisure is the deadline by which work with a later one, or none, is queued.
	leisure = time.Second
	// backgroundPatience keeps steady traffic from stopping background work for good.
	backgroundPatience = 2 * time.Second
	// ofLate is how long a tenant counts as present after it has asked for a turn.
	ofLate = time.Minute
)

// Party is whom work is done for. The zero value is the only tenant of a command.
type Party struct {
	Tenant string
	// Background marks work that nobody is waiting on.
	Background bool
}

type partyKey struct{}

// For returns a context whose work is done for the party.
func For(ctx context.Context, party Party) context.Context {
	return context.WithValue(ctx, partyKey{}, party)
}

// PartyOf returns whom a context's work is done for.
func PartyOf(ctx context.Context) Party {
	party, _ := ctx.Value(partyKey{}).(Party)
	return party
}

// Queue hands out turns, each with a weight, up to a capacity.
type Queue struct {
	capacity int
	share    func(Party) int

	mu       sync.Mutex
	held     int
	accounts map[Party]*account
	// level is the highest usage that a tenant had when it was given a turn.
	level time.Duration
}

// account is one party's standing in a Queue.
type account struct {
	Party
	held int
	// usage is the time of its past turns, each by its part of the capacity.
	usage time.Duration
	// seen is when it last asked for a turn.
	seen time.Time
	// waiting is sorted by due.
	waiting []*Turn
}

// New returns a Queue. share, unless it is nil, gives the most weight that one
// party may hold at the moment; a party that holds none may exceed it.
func New(capacity int, share func(Party) int) *Queue {
	if share == nil {
		share = func(Party) int { return capacity }
	}
	return &Queue{capacity: capacity, share: share, accounts: map[Party]*account{}}
}

// Turn is a part of a Queue's capacity.
type Turn struct {
	queue   *Queue
	account *account
	weight  int

	queued, due time.Time
	// began is zero unless the turn is held.
	began   time.Time
	granted chan struct{}
}

// Take waits for a turn for ctx's party. A weight above the capacity runs alone.
func (q *Queue) Take(ctx context.Context, weight int) (*Turn, error) {
	party := PartyOf(ctx)
	q.mu.Lock()
	if q.accounts[party] == nil {
		q.accounts[party] = &account{Party: party, usage: -headStart}
	}
	q.accounts[party].seen = time.Now()
	t := &Turn{queue: q, account: q.accounts[party], weight: min(weight, q.capacity)}
	q.mu.Unlock()
	if err := t.Renew(ctx); err != nil {
		return nil, err
	}
	return t, nil
}

// HasCompany reports whether the turn should be kept short: it is background work,
// or another tenant has asked for one of late.
func (t *Turn) HasCompany() bool {
	t.queue.mu.Lock()
	defer t.queue.mu.Unlock()
	for _, other := range t.queue.accounts {
		if other != t.account && !other.Background && time.Since(other.seen) < ofLate {
			return true
		}
	}
	return t.account.Background
}

// Held returns the weight of the turns that are held.
func (q *Queue) Held() int {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.held
}

// Renew ends the turn, if it is held, and waits for another. Unlike Release and
// then Take, it keeps the turn while nobody has a better claim. After an error
// the turn is not held.
func (t *Turn) Renew(ctx context.Context) error {
	task := taskOf(ctx)
	if task != nil {
		task.start(queued)
		if task.debtor.heldAtQueue.Load() {
			t.Release()
			task.giveWay(ctx, &task.debtor.heldAtQueue)
		}
	}
	q := t.queue
	q.mu.Lock()
	t.end()
	t.enqueue(ctx)
	q.dispatch()
	q.mu.Unlock()

	select {
	case <-t.granted:
	case <-ctx.Done():
	}
	if err := ctx.Err(); err != nil {
		t.Release()
		return err
	}
	if task != nil {
		task.start(inTurn)
	}
	return nil
}

// Release ends the turn. It does nothing if the turn is not held.
func (t *Turn) Release() {
	t.queue.mu.Lock()
	defer t.queue.mu.Unlock()
	t.account.waiting = slices.DeleteFunc(t.account.waiting, func(other *Turn) bool { return other == t })
	t.end()
	t.queue.dispatch()
}

func (t *Turn) enqueue(ctx context.Context) {
	a := t.account
	a.usage = max(a.usage, t.queue.level-headStart)
	t.granted = make(chan struct{})
	t.queued = time.Now()
	t.due = t.queued.Add(leisure)
	if deadline, ok := ctx.Deadline(); ok && deadline.Before(t.due) {
		t.due = deadline
	}
	place := len(a.waiting)
	for place > 0 && a.waiting[place-1].due.After(t.due) {
		place--
	}
	a.waiting = slices.Insert(a.waiting, place, t)
}

func (t *Turn) end() {
	if t.began.IsZero() {
		return
	}
	part := float64(t.weight) / float64(t.queue.capacity)
	t.account.usage += time.Duration(part * float64(time.Since(t.began)))
	t.account.held -= t.weight
	t.queue.held -= t.weight
	t.began = time.Time{}
}

// dispatch grants turns while the best claim fits. A lighter one never passes
// it, or a heavy turn might wait for ever.
func (q *Queue) dispatch() {
	for {
		a := q.next()
		if a == nil || q.held+a.waiting[0].weight > q.capacity {
			return
		}
		t := a.waiting[0]
		a.waiting = slices.Delete(a.waiting, 0, 1)
		a.held += t.weight
		q.held += t.weight
		if !a.Background {
			q.level = max(q.level, a.usage)
		}
		t.began = time.Now()
		close(t.granted)
	}
}

// next returns the account with the best claim to a turn, or nil.
func (q *Queue) next() *account {
	var tenant, background *account
	tenantsAtWork := false
	for _, a := range q.accounts {
		tenantsAtWork = tenantsAtWork || !a.Background && (a.held > 0 || len(a.waiting) > 0)
		if len(a.waiting) == 0 || a.held > 0 && a.held+a.waiting[0].weight > q.share(a.Party) {
			continue
		}
		if a.Background {
			background = a
		} else if tenant == nil || a.usage < tenant.usage {
			tenant = a
		}
	}
	if background != nil && (!tenantsAtWork || time.Since(background.waiting[0].queued) >= backgroundPatience) {
		return background
	}
	return tenant
}
