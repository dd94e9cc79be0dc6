package store

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"exemplar/internal/store/queries"
)

// Together these notice a hang within 4 s, or within 9 s if only commits hang.
const (
	probeInterval      = 500 * time.Millisecond
	readProbeTimeout   = 3 * time.Second
	writeProbeInterval = 3 * time.Second
	writeProbeTimeout  = 5 * time.Second
)

var errReadOnly = errors.New("it is read-only")

// probe has a connection of its own, so that a busy pool is not taken for a
// sick database. One goroutine uses it at a time.
type probe struct {
	config  *pgx.ConnConfig
	servers *servers
	conn    *pgx.Conn // nil between connections
	// migrated is set once the schema has been found current. It is never
	// migrated again, so that a restore under way is left alone.
	migrated  bool
	lastWrite time.Time
	// logged is the last trouble that was logged, or empty.
	logged string
}

func newProbe(config *pgx.ConnConfig) probe {
	config = config.Copy()
	config.ConnectTimeout = min(config.ConnectTimeout, connectTimeout)
	return probe{config: config, servers: serversOf(config)}
}

// address names the database without its password.
func (p *probe) address() string {
	return fmt.Sprintf("%s:%d/%s", p.config.Host, p.config.Port, p.config.Database)
}

func (p *probe) connect(ctx context.Context) (err error) {
	if p.conn == nil {
		p.conn, err = p.servers.find(ctx, p.config)
	}
	return err
}

func (p *probe) disconnect() {
	if p.conn == nil {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), probeInterval)
	defer cancel()
	_ = p.conn.Close(ctx)
	p.conn = nil
}

// check probes the database, opens or closes the gates to match, and returns what is wrong.
func (s *Store) check(ctx context.Context) error {
	wasConnected := s.probe.conn != nil
	readOnly, err := s.checkReads(ctx)
	if wasConnected && isOutage(err) && !errors.Is(err, context.DeadlineExceeded) {
		// The server may only have dropped its connections, the pool's among them.
		s.probe.disconnect()
		s.pool.Reset()
		readOnly, err = s.checkReads(ctx)
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if err == nil && !s.reads.isOpen() {
		s.pool.Reset()
		s.sockets.closeAll()
	}
	s.reads.set(err == nil)

	if err == nil {
		err = s.checkWrites(ctx, readOnly)
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if err == nil && !s.writes.isOpen() {
		s.pool.Reset() // its connections may lead to a former primary
	}
	s.writes.set(err == nil)
	if err != nil {
		s.probe.disconnect() // the next connection may reach a new primary
	}
	s.logTrouble(err)
	return err
}

func (s *Store) checkReads(ctx context.Context) (readOnly bool, err error) {
	if err := s.probe.connect(ctx); err != nil {
		return false, err
	}
	if !s.probe.migrated {
		if err := s.ensureSchema(ctx); err != nil {
			return false, err
		}
		s.probe.migrated = true
	}
	ctx, cancel := context.WithTimeout(ctx, readProbeTimeout)
	defer cancel()
	found, err := queries.New(s.probe.conn).ProbeRead(ctx)
	if err != nil {
		return false, err
	}
	return found.ReadOnly, s.useSpool(found.ID)
}

func (s *Store) checkWrites(ctx context.Context, readOnly bool) error {
	if readOnly {
		return errReadOnly
	}
	if s.takesRuns() && time.Since(s.probe.lastWrite) < writeProbeInterval {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, writeProbeTimeout)
	defer cancel()
	s.probe.lastWrite = time.Now()
	return queries.New(s.probe.conn).ProbeWrite(ctx)
}

// logTrouble logs each change between health and a kind of trouble.
func (s *Store) logTrouble(cause error) {
	trouble := ""
	switch {
	case cause == nil:
	case s.spool.Load() == nil && !isOutage(cause) && !errors.Is(cause, errNotMigrated):
		return // Open returns it
	case s.reads.isOpen():
		trouble = "the database takes no writes"
	case isOutage(cause):
		trouble = "the database is unavailable"
	default:
		trouble = "the database cannot be used"
	}
	switch trouble {
	case s.probe.logged:
	case "":
		s.log.Info("the database is back")
	default:
		s.log.Warn(trouble, "error", cause)
	}
	s.probe.logged = trouble
}
