// Package store keeps runs and feedback in Postgres, and new runs in a spool on
// disk while Postgres does not take them.
package store

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/prometheus/client_golang/prometheus"

	"exemplar/internal/store/queries"
)

// The failures that callers tell apart.
var (
	ErrNotFound    = errors.New("there is no such run")
	ErrUnavailable = errors.New("the database is unavailable")
	ErrSpoolFull   = errors.New("the database is unavailable and the spool for new runs is full")
	// ErrPending is for a run that was acknowledged, and is neither stored nor deleted.
	ErrPending = errors.New("the run has not reached the database yet from the replica that answered it")
	// ErrExists refuses a run whose id has been used.
	ErrExists = errors.New("the run's id has been used")
	// ErrDeleted is for an idempotency key whose run is gone.
	ErrDeleted = errors.New("its run has been deleted")
	// ErrKeyReused is for an idempotency key that first came with another body.
	ErrKeyReused = errors.New("it was first sent with a different body")
)

const (
	// lastDrain bounds the attempt to empty the spool on the way out.
	lastDrain = 5 * time.Second
	// refusalMemory is how long a run that had nowhere to go counts against readiness.
	refusalMemory = 30 * time.Second
)

// Options configures a Store.
type Options struct {
	URL string
	// Migrate brings the schema up to date. Without it, Open waits until someone has.
	Migrate bool
	// SpoolDir holds at most SpoolBytes of runs while the database is down.
	SpoolDir   string
	SpoolBytes int64
	// ManyTenants keeps any one tenant from filling the spool.
	ManyTenants bool
	// Retention is how long runs are kept; zero is until they are deleted.
	Retention time.Duration
	// Waiting, unless it is nil, is told why Open has not returned, in words
	// that name no host or user.
	Waiting    func(reason error)
	Logger     *slog.Logger
	Registerer prometheus.Registerer
}

// Store is safe for concurrent use. Every method on runs works within one tenant.
type Store struct {
	opts    Options
	log     *slog.Logger
	pool    *pgxpool.Pool
	sockets *sockets
	queries *queries.Queries
	codec   codec
	metrics metrics
	probe   probe

	// reads and writes are open while the probe finds that they work.
	reads, writes gate
	calls         callCount
	// diverted sends new runs to the spool after one has failed to commit, until
	// the database takes one in good time.
	diverted atomic.Bool
	// lastRefusal is when neither the database nor the spool took a run, in Unix nanoseconds.
	lastRefusal atomic.Int64
	// spool is that of the database that was last reached.
	spool atomic.Pointer[spool]

	stop       context.CancelFunc
	background sync.WaitGroup
}

// Open returns once runs can be stored. It waits for a database that is late,
// unless SpoolDir has served that database before, and gives up on one that refuses.
func Open(ctx context.Context, opts Options) (*Store, error) {
	codec, err := newCodec()
	if err != nil {
		return nil, err
	}
	config, err := parseURL(opts.URL)
	if err != nil {
		return nil, err
	}
	s := &Store{opts: opts, log: opts.Logger, codec: codec, probe: newProbe(config.ConnConfig)}
	config.BeforeConnect = s.probe.servers.follow
	s.sockets = trackSockets(config.ConnConfig)
	if s.pool, err = pgxpool.NewWithConfig(ctx, config); err != nil {
		return nil, err
	}
	s.queries = queries.New(s.pool)
	s.metrics = newMetrics(opts.Registerer)
	if err := s.await(ctx); err != nil {
		s.disconnect()
		return nil, err
	}
	s.registerGauges(opts.Registerer)

	ctx, s.stop = context.WithCancel(context.WithoutCancel(ctx))
	s.maintain(ctx)
	return s, nil
}

// await returns once the store has a spool.
func (s *Store) await(ctx context.Context) error {
	for {
		err := s.check(ctx)
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case s.spool.Load() != nil:
			return nil
		case errors.Is(err, errNotMigrated):
		case !isOutage(err):
			return fmt.Errorf("database: %w", err)
		default:
			if installation, known := recallInstallation(s.opts.SpoolDir, s.probe.address()); known {
				return s.useSpool(installation)
			}
			err = errors.New("it cannot be reached; the log has the cause")
		}
		if s.opts.Waiting != nil {
			s.opts.Waiting(err)
		}
		sleep(ctx, probeInterval)
	}
}

// Close makes a last attempt to empty the spool. What remains is written by the
// next store that opens it.
func (s *Store) Close() {
	s.stop()
	s.background.Wait()
	ctx, cancel := context.WithTimeout(context.Background(), lastDrain)
	defer cancel()
	s.drain(ctx)
	spool := s.spool.Load()
	if runs, _ := spool.usage(); runs > 0 {
		s.log.Warn("runs remain in the spool until the next start", "runs", runs, "folder", spool.dir)
	}
	s.disconnect()
}

func (s *Store) disconnect() {
	if spool := s.spool.Load(); spool != nil {
		spool.close()
	}
	s.probe.disconnect()
	// The pool waits for each connection's farewell, which a hung server never answers.
	impatience := time.AfterFunc(time.Second, s.sockets.shutDown)
	defer impatience.Stop()
	s.pool.Close()
}

// Pool returns the store's connections, for the job queue to share.
func (s *Store) Pool() *pgxpool.Pool { return s.pool }

// Health says what is wrong, in sentences that name no host, user or tenant.
// The error is not nil while no new run can be stored.
func (s *Store) Health() (warnings []string, err error) {
	spool := s.spool.Load()
	// On a full disk the probe's small write can succeed where a run does not.
	justRefused := time.Since(time.Unix(0, s.lastRefusal.Load())) < refusalMemory
	if spool.broken.Load() && (justRefused || !s.takesRuns()) {
		return nil, fmt.Errorf("the database takes no runs, and %w", errSpoolBroken)
	}
	if !s.takesRuns() {
		switch {
		case spool.full.Load():
			return nil, ErrSpoolFull
		case s.reads.isOpen():
			warnings = append(warnings, "the database takes no writes; new runs wait in the spool")
		default:
			warnings = append(warnings, "the database is unavailable; new runs wait in the spool")
		}
	}
	if spool.broken.Load() {
		warnings = append(warnings, errSpoolBroken.Error())
	}
	if spool.stranded.Load() > 0 {
		warnings = append(warnings, "the spool holds runs of another database; the log says where")
	}
	return warnings, nil
}

// takesRuns reports whether new runs go to the database.
func (s *Store) takesRuns() bool { return s.writes.isOpen() && !s.diverted.Load() }
