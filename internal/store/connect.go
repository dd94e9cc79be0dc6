package store

import (
	"cmp"
	"context"
	"errors"
	"net"
	"strings"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
)

const (
	defaultConnections = 16
	connectTimeout     = 3 * time.Second
	describedQueries   = 512
)

func parseURL(url string) (*pgxpool.Config, error) {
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
	config.AfterRelease = wasWritable

	conn := config.ConnConfig
	conn.ConnectTimeout = cmp.Or(conn.ConnectTimeout, connectTimeout)
	// This mode keeps nothing in the session, so it works through a pooler that
	// changes sessions between transactions, and it has each query planned for its values.
	conn.DefaultQueryExecMode = pgx.QueryExecModeCacheDescribe
	conn.DescriptionCacheCapacity = describedQueries
	if conn.ValidateConnect == nil && len(serversOf(conn).ways) > 1 {
		conn.ValidateConnect = pgconn.ValidateConnectTargetSessionAttrsReadWrite
	}
	return config, nil
}

// wasWritable is false for a connection that is not worth keeping: one that
// began read-only may stay so after the database has recovered or moved.
func wasWritable(conn *pgx.Conn) bool {
	status := conn.PgConn().ParameterStatus
	return status("default_transaction_read_only") != "on" && status("in_hot_standby") != "on"
}

// sockets are the pool's network connections. One whose peer has vanished keeps
// its place in the pool for many seconds, unless it is closed from outside.
type sockets struct {
	mu       sync.Mutex
	open     map[*socket]struct{}
	stopping bool
}

type socket struct {
	net.Conn
	owner *sockets
}

func trackSockets(config *pgx.ConnConfig) *sockets {
	all := &sockets{open: map[*socket]struct{}{}}
	dial := config.DialFunc
	config.DialFunc = func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := dial(ctx, network, address)
		if err != nil {
			return nil, err
		}
		all.mu.Lock()
		defer all.mu.Unlock()
		if all.stopping {
			return nil, errors.Join(net.ErrClosed, conn.Close())
		}
		tracked := &socket{conn, all}
		all.open[tracked] = struct{}{}
		return tracked, nil
	}
	return all
}

func (s *socket) Close() error {
	s.owner.mu.Lock()
	delete(s.owner.open, s)
	s.owner.mu.Unlock()
	return s.Conn.Close()
}

func (s *sockets) closeAll() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for tracked := range s.open {
		_ = tracked.Conn.Close()
	}
	clear(s.open)
}

// shutDown closes every socket, and refuses new ones.
func (s *sockets) shutDown() {
	s.mu.Lock()
	s.stopping = true
	s.mu.Unlock()
	s.closeAll()
}
