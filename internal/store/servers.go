package store

import (
	"context"
	"errors"
	"sync/atomic"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

// servers are the hosts of a URL. Only the probe looks among them, and the pool
// goes where it last got through. Left to itself, the driver would wait for a host
// that has vanished on every new connection.
type servers struct {
	// ways holds each server's ways to connect, such as with TLS and without.
	ways    [][]*pgconn.FallbackConfig
	reached atomic.Int64
}

func serversOf(config *pgx.ConnConfig) *servers {
	first := &pgconn.FallbackConfig{Host: config.Host, Port: config.Port, TLSConfig: config.TLSConfig}
	s := &servers{ways: [][]*pgconn.FallbackConfig{{first}}}
	for _, way := range config.Fallbacks {
		if last := s.ways[len(s.ways)-1][0]; way.Host != last.Host || way.Port != last.Port {
			s.ways = append(s.ways, nil)
		}
		s.ways[len(s.ways)-1] = append(s.ways[len(s.ways)-1], way)
	}
	return s
}

func (s *servers) aim(config *pgx.ConnConfig, server int) {
	ways := s.ways[server]
	config.Host, config.Port, config.TLSConfig, config.Fallbacks = ways[0].Host, ways[0].Port, ways[0].TLSConfig, ways[1:]
}

// follow is the pool's BeforeConnect.
func (s *servers) follow(_ context.Context, config *pgx.ConnConfig) error {
	s.aim(config, int(s.reached.Load()))
	return nil
}

// find connects to the first server that will do, from the last one on.
func (s *servers) find(ctx context.Context, config *pgx.ConnConfig) (_ *pgx.Conn, failures error) {
	for i := range s.ways {
		server, aimed := (int(s.reached.Load())+i)%len(s.ways), config.Copy()
		s.aim(aimed, server)
		conn, err := pgx.ConnectConfig(ctx, aimed)
		if err == nil {
			s.reached.Store(int64(server))
			return conn, nil
		}
		failures = errors.Join(failures, err)
	}
	return nil, failures
}
