package storetest

import (
	"fmt"
	"net"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// Bouncer starts PgBouncer in transaction mode before a database from URL, and
// returns the URL that goes through it.
func Bouncer(t testing.TB, database string) string {
	t.Helper()
	target, err := url.Parse(NewLink(t, database).URL)
	require.NoError(t, err)
	free, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	address := free.Addr().(*net.TCPAddr)
	require.NoError(t, free.Close())

	// Taking its few servers in turn, it gives most transactions another session than the last.
	config := fmt.Sprintf(`[databases]
bounced = host=127.0.0.1 port=%s dbname=%s user=%s
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = %d
unix_socket_dir =
auth_type = any
pool_mode = transaction
default_pool_size = 4
min_pool_size = 4
server_round_robin = 1
`, target.Port(), target.Path[1:], target.Query().Get("user"), address.Port)
	if os.Geteuid() == 0 {
		config += "user = nobody\n"
	}
	path := filepath.Join(t.TempDir(), "pgbouncer.ini")
	require.NoError(t, os.WriteFile(path, []byte(config), 0o600))

	program, err := exec.LookPath("pgbouncer")
	if err != nil {
		program = "/usr/sbin/pgbouncer" // which is not on an ordinary user's PATH
	}
	bouncer := exec.Command(program, "--quiet", path)
	require.NoError(t, bouncer.Start())
	t.Cleanup(func() {
		_ = bouncer.Process.Kill()
		_ = bouncer.Wait()
	})
	require.Eventually(t, func() bool {
		conn, err := net.Dial("tcp", address.String())
		return err == nil && conn.Close() == nil
	}, time.Minute, 10*time.Millisecond)
	return fmt.Sprintf("postgres://anyone@%s/bounced?sslmode=disable", address)
}
