package storetest

import (
	"net"
	"net/url"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// Link is a TCP relay to a test database, for staging outages.
type Link struct {
	// URL reaches the database through the relay.
	URL string

	mu          sync.Mutex
	socket      string
	cut, frozen bool
	delay       time.Duration
	dials       int
	// live connections carry data, and dead ones stay open and carry none.
	live, dead map[net.Conn]bool
}

// NewLink relays to a database from URL until the test ends.
func NewLink(t testing.TB, database string) *Link {
	t.Helper()
	target, err := url.Parse(database)
	require.NoError(t, err)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	query := target.Query()
	l := &Link{socket: socketOf(target), live: map[net.Conn]bool{}, dead: map[net.Conn]bool{}}
	query.Del("host")
	query.Del("port")
	target.Host, target.RawQuery = listener.Addr().String(), query.Encode()
	l.URL = target.String()

	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			l.relay(client)
		}
	}()
	t.Cleanup(func() {
		_ = listener.Close()
		l.Cut()
	})
	return l
}

func socketOf(database *url.URL) string {
	return filepath.Join(database.Query().Get("host"), ".s.PGSQL."+database.Query().Get("port"))
}

// MoveTo sends new connections to another server, as when a name or an address moves.
func (l *Link) MoveTo(t testing.TB, database string) {
	t.Helper()
	target, err := url.Parse(database)
	require.NoError(t, err)
	l.change(func() { l.socket, l.cut, l.frozen = socketOf(target), false, false })
}

func (l *Link) relay(client net.Conn) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.dials++
	if l.frozen {
		l.dead[client] = true
		return
	}
	server, err := net.Dial("unix", l.socket)
	if err != nil {
		_ = client.Close()
		return
	}
	l.live[client], l.live[server] = true, true
	if l.cut {
		closeAll(l.live)
	}
	go l.carry(client, server, false)
	go l.carry(server, client, true)
}

func (l *Link) carry(from, to net.Conn, isReply bool) {
	buffer := make([]byte, 1<<20)
	for {
		n, err := from.Read(buffer)
		l.mu.Lock()
		delay, dead := l.delay, l.dead[from]
		l.mu.Unlock()
		if dead {
			return
		}
		if isReply {
			time.Sleep(delay)
		}
		if _, writeErr := to.Write(buffer[:n]); err != nil || writeErr != nil {
			_ = to.Close()
			return
		}
	}
}

// Cut drops every connection, and each new one.
func (l *Link) Cut() {
	l.change(func() {
		l.cut, l.frozen = true, false
		closeAll(l.live)
		closeAll(l.dead)
	})
}

// Freeze drops every connection, and leaves new ones unanswered.
func (l *Link) Freeze() {
	l.change(func() {
		l.cut, l.frozen = false, true
		closeAll(l.live)
	})
}

// Hang leaves every connection open and unanswered for good, as when a server's
// machine vanishes. New ones are unanswered until Restore.
func (l *Link) Hang() {
	l.change(func() {
		l.cut, l.frozen = false, true
		for conn := range l.live {
			l.dead[conn] = true
		}
		clear(l.live)
	})
}

// Delay holds back each of the database's replies.
func (l *Link) Delay(d time.Duration) { l.change(func() { l.delay = d }) }

// Dials is how many connections have been asked for.
func (l *Link) Dials() (n int) {
	l.change(func() { n = l.dials })
	return n
}

// Restore ends the outage or the delay.
func (l *Link) Restore() { l.change(func() { l.cut, l.frozen, l.delay = false, false, 0 }) }

func (l *Link) change(apply func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	apply()
}

func closeAll(conns map[net.Conn]bool) {
	for conn := range conns {
		_ = conn.Close()
	}
	clear(conns)
}
