// Package store keeps runs and feedback in Postgres, and new runs in a spool on
// disk while Postgres is out of reach.
package store

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"path/filepath"
	"strings"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/prometheus/client_golang/prometheus"

	"exemplar/internal/store/internal/db"
)

//go:generate sqlc generate

// The failures that callers tell apart.
var (
	ErrNotFound    = errors.New("there is no such run")
	ErrUnavailable = errors.New("the database is unavailable")
	ErrSpoolFull   = errors.New("the database is unavailable and the spool for new runs is full")
)

const (
	defaultConnections = 16
	connectTimeout     = 5 * time.Second
	queryTimeout       = 10 * time.Second
)

// Connect returns a pool for a URL. It makes no connection yet.
func Connect(ctx context.Context, url string) (*pgxpool.Pool, error) {
	config, err := pgxpool.ParseConfig(url)
	if err != nil {
		// pgx's message repeats the URL, and cannot always find the password in a malformed one.
		return nil, errors.New("the database URL is malformed; write postgres://user:password@host:5432/name")
	}
	if !strings.Contains(url, "pool_max_conns") {
		// Commits wait on the disk, not the CPU, and concurrent ones share a flush.
		config.MaxConns = defaultConnections
	}
	config.MaxConns = max(config.MaxConns, 2) // a migration holds its lock on one and works on another
	if config.ConnConfig.ConnectTimeout == 0 {
		config.ConnConfig.ConnectTimeout = connectTimeout
	}
	return pgxpool.NewWithConfig(ctx, config)
}

// Options configures a Store.
type Options struct {
	// SpoolDir holds at most SpoolBytes of runs while the database is down.
	SpoolDir   string
	SpoolBytes int64
	// Retention is how long runs are kept; zero is until they are deleted.
	Retention  time.Duration
	Logger     *slog.Logger
	Registerer prometheus.Registerer
}

// Store is safe for concurrent use. Every method works within one tenant.
type Store struct {
	pool      *pgxpool.Pool
	queries   *db.Queries
	codec     codec
	spool     *spool
	retention time.Duration
	log       *slog.Logger
	spooled   prometheus.Counter
	pruned    prometheus.Counter
	// down sends new runs straight to the spool, until Maintain reaches the database.
	down atomic.Bool
}

// New returns a store on a migrated database. The caller runs Maintain, and
// after it, Close.
func New(ctx context.Context, pool *pgxpool.Pool, opts Options) (*Store, error) {
	codec, err := newCodec()
	if err != nil {
		return nil, err
	}
	queries := db.New(pool)
	installation, err := queries.Installation(ctx)
	if err != nil {
		return nil, fmt.Errorf("read the database's id: %w", err)
	}
	spool, err := openSpool(filepath.Join(opts.SpoolDir, installation.String()), opts.SpoolBytes)
	if err != nil {
		return nil, fmt.Errorf("open the spool: %w", err)
	}
	s := &Store{pool: pool, queries: queries, codec: codec, spool: spool, retention: opts.Retention, log: opts.Logger}
	s.register(opts.Registerer)
	return s, nil
}

// Close makes a last attempt to empty the spool. What remains is written by the
// next store that opens it.
func (s *Store) Close(ctx context.Context) {
	if runs, _ := s.spool.usage(); runs > 0 && s.drain(ctx) != nil {
		runs, _ = s.spool.usage()
		s.log.Warn("runs remain in the spool until the next start", "runs", runs, "folder", s.spool.dir)
	}
	_ = s.spool.lock.Close()
}

// Health says what is wrong, in sentences that name no host, user or tenant.
// The error is not nil while no new run can be stored.
func (s *Store) Health() (warnings []string, err error) {
	switch {
	case !s.down.Load():
		return nil, nil
	case s.spool.full.Load():
		return nil, ErrSpoolFull
	}
	return []string{ErrUnavailable.Error() + "; new runs wait in the spool"}, nil
}

// Pool returns the store's connections, for the job queue to share.
func (s *Store) Pool() *pgxpool.Pool { return s.pool }

// Transient reports whether a database error may pass by itself: the server was
// not reached, or it is starting, stopping, read-only or out of resources.
func Transient(err error) bool {
	if e, ok := errors.AsType[*pgconn.PgError](err); ok {
		class := e.Code[:min(2, len(e.Code))]
		return class == "08" || class == "53" || class == "57" || class == "58" || e.Code == "25006"
	}
	_, refused := errors.AsType[*pgconn.ConnectError](err)
	_, broken := errors.AsType[*net.OpError](err)
	return refused || broken || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, pgconn.ErrConnClosed)
}

// outage is Transient for calls that wait on nothing but the database, where
// running out of time is its failure too.
func outage(err error) bool { return Transient(err) || errors.Is(err, context.DeadlineExceeded) }

// translate turns the driver's error into the store's.
func translate(err error) error {
	switch {
	case errors.Is(err, pgx.ErrNoRows):
		return ErrNotFound
	case outage(err):
		return fmt.Errorf("%w: %w", ErrUnavailable, err)
	}
	return err
}

func isForeignKeyViolation(err error) bool {
	e, ok := errors.AsType[*pgconn.PgError](err)
	return ok && e.Code == "23503"
}
