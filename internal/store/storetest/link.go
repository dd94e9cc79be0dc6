package storetest

import (
	"io"
	"net"
	"net/url"
	"path/filepath"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
)

// Link is a TCP relay to a test database, for staging outages.
type Link struct {
	// URL reaches the database through the relay.
	URL string

	mu          sync.Mutex
	cut, frozen bool
	conns       []net.Conn
}

// NewLink relays to a database from URL until the test ends.
func NewLink(t testing.TB, database string) *Link {
	t.Helper()
	target, err := url.Parse(database)
	require.NoError(t, err)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	query := target.Query()
	socket := filepath.Join(query.Get("host"), ".s.PGSQL."+query.Get("port"))
	query.Del("host")
	query.Del("port")
	target.Host, target.RawQuery = listener.Addr().String(), query.Encode()

	l := &Link{URL: target.String()}
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			l.relay(client, socket)
		}
	}()
	t.Cleanup(func() {
		_ = listener.Close()
		l.Cut()
	})
	return l
}

func (l *Link) relay(client net.Conn, socket string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.conns = append(l.conns, client)
	if l.frozen {
		return
	}
	server, err := net.Dial("unix", socket)
	if err != nil {
		_ = client.Close()
		return
	}
	l.conns = append(l.conns, server)
	if l.cut {
		l.drop()
	}
	for _, pair := range [][2]net.Conn{{client, server}, {server, client}} {
		go func() {
			_, _ = io.Copy(pair[0], pair[1])
			_ = pair[0].Close()
		}()
	}
}

// Cut drops every connection, and each new one.
func (l *Link) Cut() { l.set(true, false) }

// Freeze drops every connection, and leaves new ones unanswered.
func (l *Link) Freeze() { l.set(false, true) }

// Restore ends the outage.
func (l *Link) Restore() { l.set(false, false) }

func (l *Link) set(cut, frozen bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.cut, l.frozen = cut, frozen
	l.drop()
}

func (l *Link) drop() {
	for _, conn := range l.conns {
		_ = conn.Close()
	}
	l.conns = nil
}
