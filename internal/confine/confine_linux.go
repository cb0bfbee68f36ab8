package confine

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	ll "github.com/landlock-lsm/go-landlock/landlock/syscall"
	"golang.org/x/sys/unix"
)

// The versions of Landlock that matter here.
const (
	abiTruncate = 3 // Linux 6.2. Before it, any file could be emptied.
	abiIoctl    = 5
	abiScopes   = 6
	abiSockets  = 9
)

const (
	readAccess  = ll.AccessFSReadFile | ll.AccessFSExecute
	fileAccess  = readAccess | ll.AccessFSWriteFile | ll.AccessFSTruncate | ll.AccessFSIoctlDev | ll.AccessFSResolveUnix
	writeAccess = (ll.AccessFSResolveUnix<<1 - 1) &^ (ll.AccessFSMakeChar | ll.AccessFSMakeBlock)
)

// Describe names the mechanism, and what this system's version of it leaves open.
func Describe() string {
	abi, err := ll.LandlockGetABIVersion()
	switch {
	case err != nil:
		return "no Landlock"
	case abi < abiScopes:
		return fmt.Sprintf("Landlock ABI %d, which does not restrict signals or sockets", abi)
	case abi < abiSockets:
		return fmt.Sprintf("Landlock ABI %d, which does not restrict named sockets", abi)
	}
	return fmt.Sprintf("Landlock ABI %d", abi)
}

// start confines one thread, starts the program from it and lets the thread end.
// The program inherits the confinement, and no helper process is needed.
func (p Policy) start(_ *exec.Cmd, start func() error) error {
	ruleset, err := p.ruleset()
	if err != nil {
		return unavailable(err)
	}
	defer unix.Close(ruleset)
	return onSpareThread(func() error {
		if err := restrictThread(ruleset); err != nil {
			return unavailable(err)
		}
		if err := os.WriteFile(p.canary(), nil, 0o600); !errors.Is(err, fs.ErrPermission) {
			_ = os.Remove(p.canary())
			return unavailable(errors.Join(errors.New("a forbidden write was not refused"), err))
		}
		return start()
	})
}

// onSpareThread runs f on a thread that ends with it. That cannot be the main
// thread, which the runtime would keep.
func onSpareThread(f func() error) error {
	done := make(chan error)
	go func() {
		runtime.LockOSThread()
		if unix.Gettid() != os.Getpid() {
			done <- f()
			return
		}
		defer runtime.UnlockOSThread()
		done <- onSpareThread(f)
	}()
	return <-done
}

func restrictThread(ruleset int) error {
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return os.NewSyscallError("prctl", err)
	}
	// Root keeps what it needs to use files that it does not own, and loses every
	// capability that reaches around Landlock.
	const kept = 1<<unix.CAP_CHOWN | 1<<unix.CAP_DAC_OVERRIDE | 1<<unix.CAP_FOWNER | 1<<unix.CAP_NET_BIND_SERVICE
	header, held := unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, [2]unix.CapUserData{}
	if err := unix.Capget(&header, &held[0]); err != nil {
		return os.NewSyscallError("capget", err)
	}
	held = [2]unix.CapUserData{{Effective: held[0].Effective & kept, Permitted: held[0].Permitted & kept}}
	if err := unix.Capset(&header, &held[0]); err != nil {
		return os.NewSyscallError("capset", err)
	}
	if err := guardLimits(); err != nil {
		return err
	}
	return os.NewSyscallError("landlock_restrict_self", ll.LandlockRestrictSelf(ruleset, 0))
}

// rules builds a Landlock ruleset, keeping the first error.
type rules struct {
	fd      int
	handled uint64
	err     error
}

func (p Policy) ruleset() (int, error) {
	abi, err := ll.LandlockGetABIVersion()
	if err != nil {
		return 0, fmt.Errorf("the kernel offers no Landlock (%w)", err)
	}
	if abi < abiTruncate {
		return 0, fmt.Errorf("the kernel's Landlock ABI is %d, and %d (Linux 6.2) is needed", abi, abiTruncate)
	}
	attr := ll.RulesetAttr{HandledAccessFS: ll.AccessFSTruncate<<1 - 1}
	if abi >= abiIoctl {
		attr.HandledAccessFS |= ll.AccessFSIoctlDev
	}
	if abi >= abiScopes {
		attr.Scoped = ll.ScopeSignal | ll.ScopeAbstractUnixSocket
	}
	if abi >= abiSockets {
		attr.HandledAccessFS |= ll.AccessFSResolveUnix
	}
	r := rules{handled: attr.HandledAccessFS}
	if r.fd, err = ll.LandlockCreateRuleset(&attr, 0); err != nil {
		return 0, os.NewSyscallError("landlock_create_ruleset", err)
	}

	r.allow(ll.AccessFSReadDir, "/")
	r.allowAround("/", append(p.Hidden, rawDisks()...))
	r.allow(readAccess, p.Read...)
	r.allow(writeAccess, p.Write...)
	r.allow(fileAccess, "/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom", "/dev/tty", "/dev/ptmx", "/dev/pts")
	// Programs share memory through this folder, but a project may be kept there too.
	if shm := Resolve("/dev/shm"); !slices.ContainsFunc(p.Protected, func(path string) bool { return within(path, shm) }) {
		r.allow(writeAccess&^ll.AccessFSResolveUnix, shm)
	}
	r.allow(ll.AccessFSResolveUnix, p.Sockets...)
	r.allow(ll.AccessFSResolveUnix, "/run/systemd/resolve", "/run/systemd/userdb", "/var/run/nscd", "/var/lib/sss/pipes")
	if r.err != nil {
		_ = unix.Close(r.fd)
	}
	return r.fd, r.err
}

// rawDisks hides the devices from root, who could read any file through them.
func rawDisks() []string {
	if os.Geteuid() == 0 {
		return []string{"/dev"}
	}
	return nil
}

// allowAround makes all of dir readable but the hidden paths, which are in it. Landlock
// can only allow, so this allows each neighbour on the way down to them.
func (r *rules) allowAround(dir string, hidden []string) {
	below := map[string][]string{} // By the entry that each is in.
	for _, path := range hidden {
		if path == dir {
			return
		}
		name, _, _ := strings.Cut(strings.TrimPrefix(path[len(dir):], "/"), "/")
		below[name] = append(below[name], path)
	}
	folder, err := os.OpenFile(dir, os.O_RDONLY|unix.O_DIRECTORY, 0)
	if err != nil {
		return // What cannot be listed stays unreadable.
	}
	defer folder.Close()
	entries, _ := folder.ReadDir(-1)
	at := int(folder.Fd())
	for _, entry := range entries {
		switch name := entry.Name(); {
		case entry.Type() == fs.ModeSymlink:
		case below[name] != nil:
			r.allowAround(filepath.Join(dir, name), below[name])
		default:
			// It may have become a link since it was listed.
			if fd, err := unix.Openat(at, name, unix.O_PATH|unix.O_CLOEXEC|unix.O_NOFOLLOW, 0); err == nil {
				r.add(readAccess, fd, name)
			}
		}
	}
}

// allow grants access below each path that exists.
func (r *rules) allow(access uint64, paths ...string) {
	for _, path := range paths {
		fd, err := unix.Open(path, unix.O_PATH|unix.O_CLOEXEC, 0)
		if err != nil {
			continue
		}
		var stat unix.Stat_t
		if unix.Fstat(fd, &stat) == nil && stat.Mode&unix.S_IFMT == unix.S_IFDIR {
			r.add(access, fd, path)
		} else {
			r.add(access&fileAccess, fd, path)
		}
	}
}

// add grants access below an open file, and closes it.
func (r *rules) add(access uint64, fd int, name string) {
	defer unix.Close(fd)
	if rule := (ll.PathBeneathAttr{AllowedAccess: access & r.handled, ParentFd: fd}); rule.AllowedAccess != 0 && r.err == nil {
		if err := ll.LandlockAddPathBeneathRule(r.fd, &rule, 0); err != nil {
			r.err = os.NewSyscallError("landlock_add_rule "+name, err)
		}
	}
}
