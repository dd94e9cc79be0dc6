package local

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
)

// Postgres refuses to run as root, so root runs it under these user ids.
const (
	// serverID belongs to no account by convention, so no other process can
	// read the server's files or memory.
	serverID = 60999
	// setupID is nobody's: initdb insists on an id that has an account.
	setupID = 65534
)

const socketName = ".s.PGSQL.5432"

// majorVersion is that of the cluster, and zero if there is none yet.
func majorVersion(cluster string) int {
	content, _ := os.ReadFile(filepath.Join(cluster, "PG_VERSION"))
	major, _ := strconv.Atoi(strings.TrimSpace(string(content)))
	return major
}

// prepare leaves a whole cluster, private to the user that will run it.
func prepare(ctx context.Context, bin, cluster string) error {
	if err := checkSocketPath(cluster); err != nil {
		return err
	}
	if _, err := os.Stat(cluster); errors.Is(err, fs.ErrNotExist) {
		if err := create(ctx, bin, cluster); err != nil {
			return fmt.Errorf("create the database: %w", err)
		}
	}
	if err := os.Chmod(cluster, 0o700); err != nil {
		return err
	}
	return handOver(cluster, serverID)
}

// create works under another name, so that an interrupted start leaves nothing
// that looks like a cluster.
func create(ctx context.Context, bin, cluster string) error {
	draft := cluster + ".new"
	if err := os.RemoveAll(draft); err != nil {
		return err
	}
	if err := os.Mkdir(draft, 0o700); err != nil {
		return err
	}
	if err := handOver(draft, setupID); err != nil {
		return err
	}
	folder, err := os.Open(draft)
	if err != nil {
		return err
	}
	defer folder.Close()
	cmd := command(ctx, setupID, folder, filepath.Join(bin, "initdb"),
		"--pgdata", childPath(folder), "--username", role, "--auth", "trust", "--encoding", "UTF8", "--locale", "C")
	var complaint strings.Builder
	cmd.Stderr = &complaint
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("initdb: %w: %s", err, oneLine([]byte(complaint.String())))
	}
	return os.Rename(draft, cluster)
}

// handOver gives a tree to a user id, if this process is root.
func handOver(dir string, id int) error {
	if os.Geteuid() != 0 {
		return nil
	}
	return filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
		if err == nil {
			err = os.Lchown(path, id, id)
		}
		if errors.Is(err, fs.ErrNotExist) { // a server that is stopping removes files
			return nil
		}
		return err
	})
}

// command prepares one of Postgres's programs, which inherits folder if there
// is one. It has its own process group, so that Ctrl-C lets the service finish
// its requests first, and none of the service's secrets in its environment.
func command(ctx context.Context, idUnderRoot uint32, folder *os.File, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir = "/"
	cmd.Env = []string{"LC_ALL=C", "TZ=UTC", "LD_LIBRARY_PATH=" + os.Getenv("LD_LIBRARY_PATH")}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	stopWithParent(cmd.SysProcAttr)
	if os.Geteuid() == 0 {
		cmd.SysProcAttr.Credential = &syscall.Credential{Uid: idUnderRoot, Gid: idUnderRoot}
	}
	if folder != nil {
		cmd.ExtraFiles = []*os.File{folder}
	}
	return cmd
}

func oneLine(output []byte) string { return strings.Join(strings.Fields(string(output)), " ") }
