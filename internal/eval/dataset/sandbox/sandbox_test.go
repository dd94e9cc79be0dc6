package sandbox_test

import (
	"context"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"exemplar/internal/eval/dataset/sandbox"
)

func limits() sandbox.Limits {
	return sandbox.Limits{Time: time.Minute, Memory: 256 << 20, Processes: 8, Output: 1 << 10}
}

func run(ctx context.Context, source string, l sandbox.Limits) (string, error) {
	out, err := sandbox.Run(ctx, fstest.MapFS{"__main__.py": {Data: []byte(source)}}, sandbox.Files{}, []byte("é in"), l)
	return strings.TrimSpace(string(out)), err
}

func TestRunsAProgram(t *testing.T) {
	out, err := run(t.Context(), "open('note', 'w').write(input()); print(open('/tmp/note').read().upper())", limits())
	require.NoError(t, err)
	assert.Equal(t, "É IN", out)
}

func TestGuards(t *testing.T) {
	// Anyone may use this folder, so only the sandbox stands in the way.
	dir := t.TempDir()
	require.NoError(t, os.Chmod(filepath.Dir(dir), 0o755))
	require.NoError(t, os.Chmod(dir, 0o777))
	private := filepath.Join(dir, "private")
	require.NoError(t, os.WriteFile(private, []byte("mine"), 0o644))
	t.Setenv("EXEMPLAR_TEST_PRIVATE", "mine")

	tcp, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer tcp.Close()
	abstract := fmt.Sprintf("exemplar-test-%d", os.Getpid())
	local, err := net.Listen("unix", "@"+abstract)
	require.NoError(t, err)
	defer local.Close()

	for name, c := range map[string]struct{ source, want string }{
		"read a file":     {fmt.Sprintf("open(%q)", private), "FileNotFoundError"},
		"write a file":    {fmt.Sprintf("open(%q, 'w')", filepath.Join(dir, "new")), "FileNotFoundError"},
		"environment":     {"os.environ['EXEMPLAR_TEST_PRIVATE']", "KeyError"},
		"TCP":             {fmt.Sprintf("socket.socket().connect(('127.0.0.1', %d))", tcp.Addr().(*net.TCPAddr).Port), "ConnectionRefusedError"},
		"abstract socket": {fmt.Sprintf("socket.socket(socket.AF_UNIX).connect('\\0%s')", abstract), "ConnectionRefusedError"},
		"memory":          {"bytearray(300 << 20)", "MemoryError"},
		"memory in files": {"os.memfd_create('x')", "PermissionError"},
		"raise a limit":   {"resource.setrlimit(resource.RLIMIT_AS, (-1, -1))", "not allowed"},
		"fill /tmp":       {"for i in range(40): open(str(i), 'wb').write(bytes(1 << 20))", "No space left"},
		"fill /":          {"open('/x', 'w')", "Read-only"},
		"fill /dev/shm":   {"open('/dev/shm/x', 'w')", "Read-only"},
		"processes":       {"for _ in range(20):\n if not os.fork(): time.sleep(50); os._exit(0)", "BlockingIOError"},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := run(t.Context(), "import os, resource, socket, time\n"+c.source, limits())
			assert.ErrorContains(t, err, c.want)
		})
	}
}

func TestStopsAtTheTimeLimit(t *testing.T) {
	// The shortest limits land while bubblewrap is still starting.
	for _, limit := range []time.Duration{time.Millisecond, 5 * time.Millisecond, 20 * time.Millisecond, 500 * time.Millisecond} {
		l := limits()
		l.Time = limit
		// Run returns only once the child has let go of standard output.
		_, err := run(t.Context(), "import os, time\nif not os.fork(): os.setsid()\ntime.sleep(3600)", l)
		assert.ErrorIs(t, err, sandbox.ErrTime)
	}
}

func TestStopsAtTheOutputLimit(t *testing.T) {
	_, err := run(t.Context(), "while True: print('x' * 100)", limits())
	assert.ErrorIs(t, err, sandbox.ErrOutput)
}

func TestStopsWithItsCaller(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	time.AfterFunc(200*time.Millisecond, cancel)
	_, err := run(ctx, "import time; time.sleep(3600)", limits())
	assert.ErrorIs(t, err, context.Canceled)
}

func TestRefusesWithoutBubblewrap(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	_, err := run(t.Context(), "print(1)", limits())
	require.ErrorIs(t, err, sandbox.ErrUnavailable)
	assert.ErrorContains(t, err, "install bubblewrap")
}

func TestNamesAppArmorWhereNamespacesAreRefused(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.Chmod(filepath.Dir(dir), 0o755))
	t.Setenv("PATH", dir)
	for _, complaint := range []string{"setting up uid map: Permission denied", "loopback: Failed RTM_NEWADDR: Operation not permitted"} {
		script := "#!/bin/sh\necho 'bwrap: " + complaint + "' >&2\nexit 1\n"
		require.NoError(t, os.WriteFile(filepath.Join(dir, "bwrap"), []byte(script), 0o755))
		_, err := run(t.Context(), "print(1)", limits())
		require.ErrorIs(t, err, sandbox.ErrUnavailable)
		assert.ErrorContains(t, err, "apparmor_restrict_unprivileged_userns")
	}
}
