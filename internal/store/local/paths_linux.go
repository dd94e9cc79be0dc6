package local

import (
	"fmt"
	"os"
	"syscall"
)

// On Linux the cluster is reached through an open handle. That passes over
// parent folders that Postgres's user cannot enter, such as root's home, and
// keeps the socket's path under the kernel's limit however deep the folder is.

// childPath names the folder that command passes on, as the child sees it.
func childPath(*os.File) string { return "/proc/self/fd/3" }

func socketFolder(cluster *os.File) string {
	return fmt.Sprintf("/proc/%d/fd/%d", os.Getpid(), cluster.Fd())
}

func checkSocketPath(string) error { return nil }

func stopWithParent(attr *syscall.SysProcAttr) { attr.Pdeathsig = syscall.SIGINT }
