package store

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"exemplar/internal/model/turns"
	"exemplar/internal/store/queries"
)

const (
	// callTimeout is the last resort. The probe ends a call on a hung database far sooner.
	callTimeout = 30 * time.Second
	// Until the probe has noticed a hang, at most stalledCalls wait on a
	// database that has answered nothing for stalledAfter.
	stalledCalls = 16
	stalledAfter = time.Second
)

// Read calls do unless the database is known to be sick, and ends do's context
// if it falls sick. Both give an error that wraps ErrUnavailable.
func (s *Store) Read(ctx context.Context, do func(context.Context, *queries.Queries) error) error {
	return s.call(ctx, &s.reads, func(ctx context.Context) error { return do(ctx, s.queries) })
}

// Write is Read for changes. They are committed unless do fails.
func (s *Store) Write(ctx context.Context, do func(context.Context, pgx.Tx, *queries.Queries) error) error {
	return s.call(ctx, &s.writes, func(ctx context.Context) error {
		return pgx.BeginFunc(ctx, s.pool, func(tx pgx.Tx) error { return do(ctx, tx, queries.New(tx)) })
	})
}

// Fetch is Read for a query that returns a value.
func Fetch[T any](ctx context.Context, s *Store, query func(context.Context, *queries.Queries) (T, error)) (value T, err error) {
	err = s.Read(ctx, func(ctx context.Context, q *queries.Queries) (err error) {
		value, err = query(ctx, q)
		return err
	})
	return value, err
}

func (s *Store) call(ctx context.Context, through *gate, do func(context.Context) error) error {
	if !s.calls.enter() {
		return fmt.Errorf("%w: it has stopped answering", ErrUnavailable)
	}
	err := through.pass(ctx, callTimeout, do)
	s.calls.leave(!errors.Is(err, ErrUnavailable) && ctx.Err() == nil)
	return err
}

// gate lets calls through to the database while it is open, and ends those
// under way when it closes. The zero value is closed.
type gate struct{ spell atomic.Pointer[openSpell] }

// openSpell is a context that ends when its gate closes.
type openSpell struct {
	context.Context
	end context.CancelFunc
}

func (g *gate) isOpen() bool { return g.spell.Load() != nil }

// set is called by one goroutine at a time.
func (g *gate) set(open bool) {
	switch {
	case open == g.isOpen():
	case open:
		ctx, cancel := context.WithCancel(context.Background())
		g.spell.Store(&openSpell{ctx, cancel})
	default:
		g.spell.Swap(nil).end()
	}
}

// pass is the one place where the driver's failures become ErrUnavailable.
func (g *gate) pass(ctx context.Context, timeout time.Duration, do func(context.Context) error) error {
	spell := g.spell.Load()
	if spell == nil {
		return ErrUnavailable
	}
	attempt, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	defer context.AfterFunc(spell, cancel)()

	defer turns.BeforeShortWait(ctx)()
	err := do(attempt)
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return ctx.Err()
	case attempt.Err() != nil || isOutage(err):
		return fmt.Errorf("%w: %w", ErrUnavailable, err)
	}
	return err
}

// callCount tells a busy database from one that has stopped answering.
type callCount struct {
	mu      sync.Mutex
	waiting int
	// quietSince is the later of the last answer, and the last moment when no call waited.
	quietSince time.Time
}

func (c *callCount) enter() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.waiting == 0 {
		c.quietSince = time.Now()
	}
	if c.waiting >= stalledCalls && time.Since(c.quietSince) > stalledAfter {
		return false
	}
	c.waiting++
	return true
}

func (c *callCount) leave(answered bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.waiting--
	if answered {
		c.quietSince = time.Now()
	}
}

// Codes and classes of Postgres's errors.
const (
	foreignKeyViolation = "23503"
	readOnlyTransaction = "25006"

	classConnection = "08"
	classData       = "22"
	classConstraint = "23"
	classRollback   = "40"
	classResources  = "53"
	classTooLarge   = "54"
	classOperator   = "57"
	classSystem     = "58"
)

// hasCode reports whether err is Postgres's, with one of these codes or classes.
func hasCode(err error, codes ...string) bool {
	e, ok := errors.AsType[*pgconn.PgError](err)
	return ok && (slices.Contains(codes, e.Code) || slices.Contains(codes, e.Code[:min(2, len(e.Code))]))
}

// isOutage reports whether an error may pass by itself: the server was not
// reached, or it is starting, stopping, read-only or out of resources.
func isOutage(err error) bool {
	if _, answered := errors.AsType[*pgconn.PgError](err); answered {
		return hasCode(err, classConnection, classRollback, classResources, classOperator, classSystem, readOnlyTransaction)
	}
	_, refused := errors.AsType[*pgconn.ConnectError](err)
	_, broken := errors.AsType[*net.OpError](err)
	return refused || broken || errors.Is(err, io.ErrUnexpectedEOF) ||
		errors.Is(err, pgconn.ErrConnClosed) || errors.Is(err, context.DeadlineExceeded)
}
