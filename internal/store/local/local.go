// Package local runs a private Postgres server in a folder, for a service that
// was given no database.
//
// The server has no TCP port. Its socket lies in a folder that only its owner
// can enter, which is all the authentication that it needs.
package local

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"syscall"
	"time"

	"github.com/gofrs/flock"
	"github.com/jackc/pgx/v5/pgconn"
)

// ErrInUse means that another process holds the folder.
var ErrInUse = errors.New("another exemplar is using this data folder")

const (
	role         = "exemplar"
	pollInterval = 10 * time.Millisecond
	restartDelay = time.Second
	stopPatience = 20 * time.Second
	largestLog   = 8 << 20 // bytes
)

// Server is a running Postgres. If it dies it is started again.
type Server struct {
	log     *slog.Logger
	bin     string // the folder of Postgres's programs
	cluster string
	logPath string
	owner   *flock.Flock // held for as long as this process runs the folder
	handle  *os.File     // the cluster's folder, for a short path to the socket
	stop    context.CancelFunc
	stopped chan struct{}
}

// Start creates the cluster in dir if need be, and returns once it accepts
// connections. A download of Postgres, if there is one, is shown on progress,
// which may be nil.
func Start(ctx context.Context, dir string, log *slog.Logger, progress io.Writer) (_ *Server, err error) {
	if dir, err = filepath.Abs(dir); err != nil {
		return nil, err
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	s := &Server{
		log:     log,
		cluster: filepath.Join(dir, "cluster"),
		logPath: filepath.Join(dir, "postgres.log"),
		owner:   flock.New(filepath.Join(dir, "lock")),
	}
	if locked, err := s.owner.TryLock(); err != nil {
		return nil, err
	} else if !locked {
		return nil, ErrInUse
	}
	defer func() {
		if err != nil {
			s.release()
		}
	}()

	if s.bin, err = programs(ctx, majorVersion(s.cluster), progress); err != nil {
		return nil, err
	}
	if err := prepare(ctx, s.bin, s.cluster); err != nil {
		return nil, err
	}
	if s.handle, err = os.Open(s.cluster); err != nil {
		return nil, err
	}
	running, err := s.launch(ctx)
	if err != nil {
		return nil, err
	}
	ctx, s.stop = context.WithCancel(context.WithoutCancel(ctx))
	s.stopped = make(chan struct{})
	go s.supervise(ctx, running)
	return s, nil
}

// URL reaches a database of the server, from any process of this user.
func (s *Server) URL(database string) string {
	// The rest is spelled out so that PG variables meant for another server do not apply.
	query := url.Values{
		"host": {socketFolder(s.handle)}, "port": {"5432"}, "user": {role},
		"sslmode": {"disable"}, "options": {""}, "target_session_attrs": {"any"},
	}
	return "postgres:///" + database + "?" + query.Encode()
}

// Close shuts the server down cleanly and frees the folder.
func (s *Server) Close() {
	s.stop()
	<-s.stopped
	s.release()
}

func (s *Server) release() {
	_ = s.handle.Close()
	_ = s.owner.Close()
}

func (s *Server) supervise(ctx context.Context, running *process) {
	defer close(s.stopped)
	for {
		select {
		case <-ctx.Done():
			running.shutDown()
			return
		case <-running.exited:
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(restartDelay):
		}
		s.log.Warn("the local Postgres stopped; starting it again", "log", s.logPath)
		if again, err := s.launch(ctx); err != nil {
			s.log.Error("the local Postgres did not start", "error", err)
		} else {
			running = again
		}
	}
}

// launch starts Postgres and waits until it accepts connections.
func (s *Server) launch(ctx context.Context) (*process, error) {
	folder, err := s.claimCluster(ctx)
	if err != nil {
		return nil, err
	}
	defer folder.Close()
	output, logStart, err := openLog(s.logPath)
	if err != nil {
		return nil, err
	}
	defer output.Close()

	cmd := command(context.WithoutCancel(ctx), serverID, folder, filepath.Join(s.bin, "postgres"),
		"-D", childPath(folder), "-p", "5432", "-c", "listen_addresses=", "-c", "unix_socket_directories=.",
		// Statements and their errors' details can hold users' code.
		"-c", "log_min_error_statement=panic", "-c", "log_error_verbosity=terse", "-c", "log_checkpoints=off")
	cmd.Stdout, cmd.Stderr = output, output
	running := &process{exited: make(chan struct{})}
	started := make(chan error)
	go func() {
		// The signal for a parent's death is tied to the thread that forked.
		runtime.LockOSThread()
		defer close(running.exited)
		started <- cmd.Start()
		_ = cmd.Wait() // its log has the reason
	}()
	if err := <-started; err != nil {
		return nil, fmt.Errorf("start postgres: %w", err)
	}
	running.Process = cmd.Process

	for {
		conn, err := pgconn.Connect(ctx, s.URL("postgres"))
		if err == nil {
			_ = conn.Close(ctx)
			return running, nil
		}
		select {
		case <-ctx.Done():
			running.shutDown()
			return nil, fmt.Errorf("wait for postgres: %w", errors.Join(ctx.Err(), err))
		case <-running.exited:
			logged, _ := os.ReadFile(s.logPath)
			return nil, fmt.Errorf("postgres stopped at once: %s", oneLine(logged[min(logStart, int64(len(logged))):]))
		case <-time.After(pollInterval):
		}
	}
}

// openLog opens the log for appending, and returns its length. Why Postgres last
// died stays in it, or in the one before it once it has grown large.
func openLog(path string) (file *os.File, length int64, err error) {
	if info, err := os.Stat(path); err == nil {
		length = info.Size()
	}
	if length > largestLog && os.Rename(path, path+".1") == nil {
		length = 0
	}
	file, err = os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	return file, length, err
}

// claimCluster opens the cluster's folder under a lock that Postgres and all of
// its children inherit. So a held lock means that a server outlived its service
// and must be stopped, and a free one means that any pid file is stale, whoever
// has that process id now.
func (s *Server) claimCluster(ctx context.Context) (*os.File, error) {
	folder, err := os.Open(s.cluster)
	if err != nil {
		return nil, err
	}
	pidFile := filepath.Join(s.cluster, "postmaster.pid")
	ctx, cancel := context.WithTimeout(ctx, stopPatience)
	defer cancel()
	for asked := false; syscall.Flock(int(folder.Fd()), syscall.LOCK_EX|syscall.LOCK_NB) != nil; asked = true {
		if !asked {
			content, _ := os.ReadFile(pidFile) // gone once the server is nearly down
			line, _, _ := bytes.Cut(content, []byte("\n"))
			if pid, err := strconv.Atoi(string(line)); err == nil && pid > 1 {
				_ = syscall.Kill(pid, syscall.SIGINT)
			}
		}
		select {
		case <-ctx.Done():
			_ = folder.Close()
			return nil, fmt.Errorf("an earlier Postgres is still running in %s: %w", s.cluster, ctx.Err())
		case <-time.After(pollInterval):
		}
	}
	_ = os.Remove(pidFile)
	_ = os.Remove(filepath.Join(s.cluster, socketName+".lock"))
	return folder, nil
}

type process struct {
	*os.Process
	exited chan struct{}
}

// shutDown asks for a fast shutdown, and then for an immediate one, which the
// next start recovers from.
func (p *process) shutDown() {
	_ = p.Signal(syscall.SIGINT)
	select {
	case <-p.exited:
	case <-time.After(stopPatience):
		_ = p.Signal(syscall.SIGQUIT)
		<-p.exited
	}
}
