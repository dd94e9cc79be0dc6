package sandbox

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

const (
	// nobody stands in for root, whom the kernel exempts from the process limit.
	nobody = 65534
	// scratchBytes is the size of /tmp, the only place that can be written.
	scratchBytes = 16 << 20
)

// confinement is bubblewrap's command line. Python is process 1, so the code
// that it forks cannot kill it, and everything else dies with it. Descriptor 3
// holds the program, 4 the system call filter and 5 the caller's files.
const confinement = `
	--unshare-all --unshare-user --disable-userns --cap-drop ALL --hostname sandbox
	--die-with-parent --new-session --as-pid-1 --seccomp 4
	--clearenv --setenv PATH /usr/bin:/usr/local/bin --setenv PYTHONHASHSEED 0 --setenv PYTHONUTF8 1
	--ro-bind /usr /usr --ro-bind-try /lib /lib --ro-bind-try /lib64 /lib64
	--ro-bind-data 3 /program.zip --ro-bind-data 5 /files.zip --dev /dev --remount-ro /dev
	--size %[1]d --tmpfs /tmp --chdir /tmp --remount-ro /
	prlimit --as=%[2]d --nproc=%[3]d --fsize=%[1]d --nofile=64 --core=0
	python3 -S -B /program.zip`

// command prepares bubblewrap. The caller closes its ExtraFiles.
func command(ctx context.Context, archive []byte, files Files, limits Limits) (*exec.Cmd, error) {
	bwrap, err := exec.LookPath("bwrap")
	if err != nil {
		return nil, errors.New("install bubblewrap: bwrap is not on the PATH")
	}
	filter, err := syscallFilter()
	if err != nil {
		return nil, err
	}
	var extra []*os.File
	for _, data := range [][]byte{archive, filter, files.Zip} {
		f, err := memoryFile(data)
		if err != nil {
			for _, opened := range extra {
				err = errors.Join(err, opened.Close())
			}
			return nil, err
		}
		extra = append(extra, f)
	}

	// Each unpacked file takes whole pages.
	scratch := scratchBytes + 4*len(files.Zip)
	args := strings.Fields(fmt.Sprintf(confinement, scratch, limits.Memory, limits.Processes))
	for i, folder := range files.Folders {
		args = slices.Insert(args, 0, "--ro-bind", folder, fmt.Sprint("/mounts/", i))
	}
	cmd := exec.CommandContext(ctx, bwrap, args...)
	cmd.Dir, cmd.Env = "/", []string{}
	cmd.ExtraFiles = extra
	// Its own group keeps a Ctrl-C from looking like a failure of the program,
	// and lets one signal reach a child that bubblewrap is still setting up.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	if os.Geteuid() == 0 {
		cmd.SysProcAttr.Credential = &syscall.Credential{Uid: nobody, Gid: nobody}
	}
	return cmd, nil
}

func memoryFile(data []byte) (*os.File, error) {
	fd, err := unix.MemfdCreate("sandbox", unix.MFD_CLOEXEC)
	if err != nil {
		return nil, fmt.Errorf("create a file in memory: %w", err)
	}
	f := os.NewFile(uintptr(fd), "sandbox")
	if _, err = f.Write(data); err == nil {
		_, err = f.Seek(0, io.SeekStart)
	}
	if err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return f, nil
}

// syscallFilter is a seccomp program. It refuses the calls that hold memory
// outside the address space, where the limit would miss it; those that reach
// the user's keyring; and prctl, which could undo --die-with-parent.
func syscallFilter() ([]byte, error) {
	arch, ok := map[string]uint32{"amd64": unix.AUDIT_ARCH_X86_64, "arm64": unix.AUDIT_ARCH_AARCH64}[runtime.GOARCH]
	if !ok {
		return nil, fmt.Errorf("no system call filter for %s", runtime.GOARCH)
	}
	const (
		load    = unix.BPF_LD | unix.BPF_W | unix.BPF_ABS
		equal   = unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K
		atLeast = unix.BPF_JMP | unix.BPF_JGE | unix.BPF_K
		// Offsets into struct seccomp_data, and the first call of the x32 ABI.
		callAt, archAt, x32 = 0, 4, 1 << 30
	)
	refuse := unix.SockFilter{Code: unix.BPF_RET, K: unix.SECCOMP_RET_ERRNO | uint32(unix.EPERM)}
	filter := []unix.SockFilter{
		{Code: load, K: archAt}, {Code: equal, K: arch, Jt: 1}, refuse,
		{Code: load, K: callAt}, {Code: atLeast, K: x32, Jf: 1}, refuse,
	}
	for _, call := range []uint32{
		unix.SYS_MEMFD_CREATE, unix.SYS_MEMFD_SECRET, unix.SYS_SHMGET, unix.SYS_MSGGET, unix.SYS_SEMGET, unix.SYS_IO_URING_SETUP,
		unix.SYS_KEYCTL, unix.SYS_ADD_KEY, unix.SYS_REQUEST_KEY, unix.SYS_PRCTL,
	} {
		filter = append(filter, unix.SockFilter{Code: equal, K: call, Jf: 1}, refuse)
	}
	filter = append(filter, unix.SockFilter{Code: unix.BPF_RET, K: unix.SECCOMP_RET_ALLOW})
	return binary.Append(nil, binary.NativeEndian, filter)
}
