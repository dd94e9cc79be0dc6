package server

import (
	"context"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// connect returns both ends of a new connection on loopback.
func connect(t *testing.T, address string) (client, server *net.TCPConn) {
	listener, err := net.Listen("tcp", address)
	require.NoError(t, err)
	defer listener.Close()
	dialled, err := net.Dial("tcp", listener.Addr().String())
	require.NoError(t, err)
	accepted, err := listener.Accept()
	require.NoError(t, err)
	t.Cleanup(func() { _, _ = dialled.Close(), accepted.Close() })
	return dialled.(*net.TCPConn), accepted.(*net.TCPConn)
}

func TestOnlyASocketThatItsOwnUserHoldsReachesStoredData(t *testing.T) {
	client, server := connect(t, "127.0.0.1:0")
	r := httptest.NewRequestWithContext(context.WithValue(t.Context(), http.LocalAddrContextKey, server.LocalAddr()), http.MethodGet, "/runs", nil)
	r.RemoteAddr = server.RemoteAddr().String()
	listed := func() bool {
		own, err := listedByLsof(t.Context(), server.RemoteAddr().(*net.TCPAddr).AddrPort(), server.LocalAddr().(*net.TCPAddr).AddrPort())
		require.NoError(t, err)
		return own
	}
	assert.NoError(t, checkSameUser(r, "GET /runs"))
	assert.True(t, listed())

	// The kernel says that a closed socket is root's, and its request may still be waiting.
	require.NoError(t, client.Close())
	assert.ErrorContains(t, checkSameUser(r, "DELETE /runs/{id}"), "only to the user who started")
	assert.False(t, listed())
	assert.NoError(t, checkSameUser(r, rankRoute))

	if os.Geteuid() == 0 { // no one else can act as another user
		service := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if checkSameUser(r, "GET /runs") != nil {
				w.WriteHeader(http.StatusForbidden)
			}
		}))
		defer service.Close()
		const nobody = 65534
		curl := exec.CommandContext(t.Context(), "curl", "-s", "-w", "%{http_code}", service.URL)
		curl.Dir, curl.Env = "/", []string{}
		curl.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
		status, err := curl.Output()
		require.NoError(t, err)
		assert.Equal(t, "403", string(status))
	}
}
