package local

import (
	"context"
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
	"slices"
)

const oldestMajor = 14

// programs returns a folder that holds postgres and initdb. They are of the
// given major version, since no other can open a cluster, or of any if it is zero.
func programs(ctx context.Context, major int, progress io.Writer) (string, error) {
	for _, bin := range installations() {
		if v := probe(ctx, bin); v >= oldestMajor && (major == 0 || v == major) {
			return bin, nil
		}
	}
	if major != 0 && major != pinnedMajor {
		return "", fmt.Errorf("the data was written by Postgres %d, which is not installed; install it, or use --database-url", major)
	}
	bin, err := pinned(ctx, progress)
	if err != nil {
		return "", fmt.Errorf("download Postgres (or install it, or use --database-url): %w", err)
	}
	return bin, nil
}

// installations lists the PATH's Postgres, then those that packages keep off
// the PATH, newest first.
func installations() []string {
	var found []string
	if path, err := exec.LookPath("initdb"); err == nil {
		found = append(found, filepath.Dir(path))
	}
	for _, pattern := range []string{
		"/usr/lib/postgresql/*/bin", "/usr/pgsql-*/bin", "/usr/libexec/postgresql*",
		"/opt/homebrew/opt/postgresql*/bin", "/usr/local/opt/postgresql*/bin",
	} {
		matches, _ := filepath.Glob(pattern)
		slices.Reverse(matches)
		found = append(found, matches...)
	}
	return found
}

// probe returns the major version of the server in bin, or zero if the user
// that would run it cannot.
func probe(ctx context.Context, bin string) (major int) {
	output, _ := command(ctx, serverID, nil, filepath.Join(bin, "postgres"), "--version").Output()
	_, _ = fmt.Sscanf(string(output), "postgres (PostgreSQL) %d", &major)
	return major
}
