package confine

import (
	"os"
	"runtime"
	"unsafe"

	"golang.org/x/sys/unix"
)

// guardLimits stops the calling thread, and all that it starts, from setting another
// process's resource limits, which Landlock allows. A limit on processor time is as
// good as a signal, and a run's mark is a limit too.
func guardLimits() error {
	const (
		number, arch, pid, newLimit = 0, 4, 16, 32 // Offsets in struct seccomp_data, on a little-endian processor.
		wide                        = 1 << 31      // The flag of a 64-bit architecture.
		x32                         = 1 << 30      // The flag of a call in the x32 convention.

		load, equal, has = unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, unix.BPF_JMP | unix.BPF_JEQ, unix.BPF_JMP | unix.BPF_JSET
	)
	narrow, ok := map[string]uint32{"amd64": 340, "arm64": 369}[runtime.GOARCH] // The call's number for 32-bit programs.
	if !ok {
		narrow = unix.SYS_PRLIMIT64
	}
	filter := []unix.SockFilter{ // A jump skips Jt instructions if its test holds, and otherwise Jf.
		{Code: load, K: arch},
		{Code: has, K: wide, Jf: 3},
		{Code: load, K: number},
		{Code: equal, K: unix.SYS_PRLIMIT64, Jt: 3},
		{Code: equal, K: unix.SYS_PRLIMIT64 | x32, Jt: 2, Jf: 8},
		{Code: load, K: number},
		{Code: equal, K: narrow, Jf: 6},
		{Code: load, K: pid},
		{Code: equal, K: 0, Jt: 4}, // Its own limits are its business.
		{Code: load, K: newLimit},
		{Code: equal, K: 0, Jf: 3},
		{Code: load, K: newLimit + 4},
		{Code: equal, K: 0, Jf: 1}, // With no new limit, the call only reads.
		{Code: unix.BPF_RET, K: unix.SECCOMP_RET_ALLOW},
		{Code: unix.BPF_RET, K: unix.SECCOMP_RET_ERRNO | uint32(unix.EPERM)},
	}
	program := unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	if _, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, 0, uintptr(unsafe.Pointer(&program))); errno != 0 {
		return os.NewSyscallError("seccomp", errno)
	}
	return nil
}
