//go:build !linux

package local

import (
	"fmt"
	"os"
	"path/filepath"
	"syscall"
)

func childPath(folder *os.File) string { return folder.Name() }

func socketFolder(cluster *os.File) string { return cluster.Name() }

func checkSocketPath(cluster string) error {
	if len(filepath.Join(cluster, socketName)) >= len(syscall.RawSockaddrUnix{}.Path) {
		return fmt.Errorf("%s is too long a path to hold a socket; choose a shorter --data-dir", cluster)
	}
	return nil
}

// stopWithParent has no way to do so here; the next start stops the orphan.
func stopWithParent(*syscall.SysProcAttr) {}
