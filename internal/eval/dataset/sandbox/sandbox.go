// Package sandbox runs untrusted Python under bubblewrap: with no network, none
// of the user's environment, only the files that it is given, and limits that hold for root too.
package sandbox

import (
	"archive/zip"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"strings"
	"time"
)

// Limits bound one run. Every field must be set.
type Limits struct {
	// Time is by the wall clock.
	Time time.Duration
	// Memory is the address space of each process, in bytes.
	Memory int64
	// Processes counts threads too.
	Processes int
	// Output caps standard output, in bytes.
	Output int
}

// Files are the only ones of the user's that a run sees, and it cannot change them.
type Files struct {
	// Zip is at /files.zip, and /tmp is larger by enough to unpack it if it is not compressed.
	Zip []byte
	// Folders are at /mounts/0 and on.
	Folders []string
}

var (
	// ErrFailed means that the program ended with an error.
	ErrFailed = errors.New("the sandboxed program failed")
	// ErrUnavailable means that nothing ran, because it could not be confined.
	ErrUnavailable = errors.New("code runs only in a sandbox, and there is none")
	// ErrTime means that the run was stopped at Limits.Time.
	ErrTime = errors.New("the sandboxed program ran out of time")
	// ErrOutput means that the run was stopped at Limits.Output.
	ErrOutput = errors.New("the sandboxed program wrote too much")
)

// refusedNamespace matches the ways in which bubblewrap fails where the system
// denies it a user namespace, or the rights inside one.
var refusedNamespace = regexp.MustCompile(`^bwrap: .*(uid map|RTM_NEWADDR|RTM_NEWLINK|new namespace)`)

const namespaceRemedy = "The system refuses unprivileged user namespaces. On Ubuntu 24.04 and later AppArmor does: " +
	"allow them for bwrap with a profile that has the rule `userns,`, or for all programs with " +
	"`sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0`. In a container, run this command on the host"

// stderrBytes is how much of standard error is kept to explain a failure.
const stderrBytes = 16 << 10

// Run executes the __main__.py of program with the system's Python and returns
// its standard output. No process of the run outlives the call.
func Run(ctx context.Context, program fs.FS, files Files, stdin []byte, limits Limits) ([]byte, error) {
	var archive bytes.Buffer
	w := zip.NewWriter(&archive)
	if err := errors.Join(w.AddFS(program), w.Close()); err != nil {
		return nil, fmt.Errorf("pack the program: %w", err)
	}

	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	ctx, cancel := context.WithTimeoutCause(ctx, limits.Time, ErrTime)
	defer cancel()

	cmd, err := command(ctx, archive.Bytes(), files, limits)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrUnavailable, err)
	}
	for _, f := range cmd.ExtraFiles {
		defer f.Close()
	}
	stdout := &capped{room: limits.Output, full: func() { stop(ErrOutput) }}
	stderr := &capped{room: stderrBytes, full: func() {}}
	cmd.Stdin, cmd.Stdout, cmd.Stderr = bytes.NewReader(stdin), stdout, stderr

	err = cmd.Run()
	complaint := strings.TrimSpace(string(stderr.kept))
	switch {
	case ctx.Err() != nil:
		return nil, context.Cause(ctx)
	case err == nil:
		return stdout.kept, nil
	case cmd.Process == nil:
		return nil, fmt.Errorf("%w: %w", ErrUnavailable, err)
	case len(files.Folders) > 0 && strings.HasPrefix(complaint, "bwrap: Can't find source path"):
		return nil, fmt.Errorf("%s; when root starts the sandbox it runs as nobody, who must be able to read the folder", complaint)
	case refusedNamespace.MatchString(complaint):
		return nil, fmt.Errorf("%w: %s. %s", ErrUnavailable, complaint, namespaceRemedy)
	case strings.HasPrefix(complaint, "bwrap:"), strings.HasPrefix(complaint, "prlimit:"):
		return nil, fmt.Errorf("%w: %s (it takes bubblewrap 0.8, unprivileged user namespaces and a python3 under /usr)", ErrUnavailable, complaint)
	default:
		// A traceback ends with its cause.
		return nil, fmt.Errorf("%w: %s", ErrFailed, cmp.Or(complaint[strings.LastIndexByte(complaint, '\n')+1:], err.Error()))
	}
}

// capped keeps the first bytes written to it, and calls full on any more.
type capped struct {
	kept []byte
	room int
	full func()
}

func (c *capped) Write(p []byte) (int, error) {
	n := min(len(p), c.room)
	c.kept = append(c.kept, p[:n]...)
	c.room -= n
	if n < len(p) {
		c.full()
	}
	return len(p), nil
}
