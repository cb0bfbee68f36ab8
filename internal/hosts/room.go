package hosts

import (
	"crypto/rand"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"corpus/internal/confine"
	"corpus/internal/desk"
	"corpus/internal/proc"
	"corpus/internal/project"
	"corpus/spec"
)

// NewID returns a fresh id for a run.
func NewID() string {
	var id [7]byte
	_, _ = rand.Read(id[:]) // It never fails.
	id[0] |= 0x10           // As a mark, it must be a large number.
	return hex.EncodeToString(id[:])
}

// Mark returns the mark that the processes of a run carry.
func Mark(run string) proc.Mark {
	mark, _ := strconv.ParseUint(run, 16, 64) // A malformed id marks nothing.
	return proc.Mark(mark)
}

// Unavailable reports whether err says that the system cannot confine.
func Unavailable(err error) bool { return errors.Is(err, confine.ErrUnavailable) }

// Room is the setting of one run: its temporary folder, its variables and what it
// may touch. Whatever starts in it carries the run's mark.
type Room struct {
	ID       string
	Dir      string
	Env      []string
	Confined bool
	Policy   confine.Policy
	// StateDir is the host's own lasting folder, once [Room.UseHost] has been called.
	StateDir string

	project project.Project
	granted []string // The folders that are the seat's to work in.
	// found is each of those as it was when it was granted.
	found map[string]os.FileInfo
}

// NewRoom makes a room in which a program can write only its temporary folder.
func NewRoom(p project.Project, id string) (*Room, error) {
	config, configErr := project.ConfigDir()
	home, homeErr := os.UserHomeDir()
	bin, binErr := project.BinDir()
	if err := errors.Join(configErr, homeErr, binErr); err != nil {
		return nil, err
	}
	// Mkdir, unlike MkdirAll, refuses a folder that someone else has put there.
	dir, tmp := project.RunDir(id), project.RunDir(id, "tmp")
	if err := errors.Join(os.Mkdir(dir, 0o700), os.Mkdir(tmp, 0o700)); err != nil {
		return nil, fmt.Errorf("make the run's temporary folder: %w", err)
	}
	r := &Room{ID: id, Dir: tmp, Confined: true, project: p, found: map[string]os.FileInfo{}, Policy: confine.Policy{
		Write:     []string{tmp},
		Hidden:    append(confine.Credentials(home), config),
		Sockets:   []string{dir},
		Protected: []string{p.Root, p.CommonDir, p.State(), p.Control(project.Confirmations), p.Resolve(spec.SquadsDir), bin},
		Canary:    dir,
	}}
	r.Env = append(Mark(id).Environ(), "TMPDIR="+tmp, "PATH="+bin+string(filepath.ListSeparator)+os.Getenv("PATH"))
	r.Pass(strings.Fields(ordinaryVariables)...)
	return r, nil
}

// ordinaryVariables are passed to every run. None of them is a key or names a socket.
const ordinaryVariables = `HOME USER LOGNAME SHELL TERM TZ LANG LANGUAGE LC_ALL LC_CTYPE LC_MESSAGES XDG_CACHE_HOME
	HTTP_PROXY HTTPS_PROXY NO_PROXY http_proxy https_proxy no_proxy SSL_CERT_FILE SSL_CERT_DIR NODE_EXTRA_CA_CERTS
	GOROOT GOPATH GOCACHE GOMODCACHE GOFLAGS GOTOOLCHAIN GOPRIVATE GORACE CARGO_HOME RUSTUP_HOME JAVA_HOME`

// Pass hands on those of the named variables that are set.
func (r *Room) Pass(names ...string) {
	for _, name := range names {
		if value, ok := os.LookupEnv(name); ok && name != project.StateVariable {
			r.Env = append(r.Env, name+"="+value)
		}
	}
}

// Grant makes each folder if it is missing, and lets the run write it.
func (r *Room) Grant(dirs ...string) error {
	for _, dir := range dirs {
		err := os.MkdirAll(dir, 0o755)
		if err == nil {
			r.found[dir], err = os.Stat(dir)
		}
		if err != nil {
			return fmt.Errorf("a run can only be given folders to write: %w", err)
		}
		r.Policy.Write, r.granted = append(r.Policy.Write, dir), append(r.granted, dir)
	}
	return nil
}

// Stale reports whether a granted folder has been removed or replaced, as by `git clean`
// or a change of branch. What has started in the room can never write the new one.
func (r *Room) Stale() bool {
	return slices.ContainsFunc(r.granted, func(dir string) bool {
		now, err := os.Stat(dir)
		return err != nil || !os.SameFile(now, r.found[dir])
	})
}

// UseHost gives the room a host's variables and its state folder, which is per user
// and host, so that one login serves every organisation.
func (r *Room) UseHost(name string, host spec.Host, binary Binary) error {
	config, err := project.ConfigDir()
	if err != nil {
		return err
	}
	r.Pass(slices.Concat(binary.Description.GetEnv(), host.Env)...)
	r.Policy.Protected = append(r.Policy.Protected, binary.Path)
	r.StateDir = filepath.Join(config, "hosts", host.Plugin, name)
	r.Policy.Write = append(r.Policy.Write, r.StateDir)
	return os.MkdirAll(r.StateDir, 0o700)
}

// UseSeat lets the run write a seat's desk and locker and the user's build caches,
// read what the seat's reads name, and know which seat it is.
func (r *Room) UseSeat(roster spec.Roster, name string) error {
	folders := desk.Of(r.project, roster.Org, name)
	if err := r.UseAccess(roster, name); err != nil {
		return err
	}
	r.Dir = folders.Desk
	r.Env = append(r.Env, "CORPUS_SEAT="+name, "CORPUS_DESK="+folders.Desk, "CORPUS_LOCKER="+folders.Locker, "CORPUS_PROJECT="+r.project.Root)
	r.Policy.Protected = append(r.Policy.Protected, filepath.Dir(folders.Desk))
	for _, dir := range []string{folders.Desk, folders.Locker} {
		if info, err := os.Lstat(dir); err == nil && !info.IsDir() {
			return fmt.Errorf("%s must be a folder, not a file or a link", dir)
		}
	}
	return r.Grant(folders.Desk, folders.Locker)
}

// UseAccess confines the room as a seat is, and lets it write the user's build caches
// and read what the seat's reads name.
func (r *Room) UseAccess(roster spec.Roster, name string) error {
	seat := roster.Seats[name]
	home, err := os.UserHomeDir()
	if err != nil {
		return err
	}
	r.Confined, r.Policy.Write = seat.Confined(), append(r.Policy.Write, confine.Caches(home)...)
	for _, path := range seat.Reads {
		r.Policy.Read = append(r.Policy.Read, r.project.Resolve(path))
	}
	config, err := project.ConfigDir()
	if err != nil {
		return err
	}
	for _, path := range r.Policy.Read {
		if link := linkWithin(path, seatsWrite(r.project, roster)); link != "" {
			return fmt.Errorf("cannot let the seat read %s, since a seat may have made the link %s: name the real path", path, link)
		}
		if spec.Overlap(confine.Resolve(path), confine.Resolve(config)) {
			return fmt.Errorf("reads cannot include %s, which would show the operator's key: name a narrower path", path)
		}
	}
	return nil
}

// UseCheckout lets the run write what a seat owns and is granted. The rules have
// checked those paths as written; this checks where they really lead.
func (r *Room) UseCheckout(roster spec.Roster, name string) error {
	seat := roster.Seats[name]
	declared := slices.Concat(seat.Owns, seat.Grants)
	if len(declared) == 0 {
		return nil
	}
	sources, _ := spec.SourceFiles(os.DirFS(r.project.Root)) // A project that cannot be listed has no declarations.
	taken := slices.Concat(roster.Protected(), sources, []string{r.project.CommonDir})
	for other, theirs := range roster.Seats {
		if other != name {
			taken = append(taken, theirs.Owns...)
		}
	}
	untrusted := append(seatsWrite(r.project, roster), confine.Resolve(r.project.Root))
	for _, folder := range declared {
		dir := confine.Resolve(r.project.Resolve(folder))
		if link := linkWithin(r.project.Resolve(folder), untrusted); link != "" {
			return fmt.Errorf("cannot let the seat write %s, which the link %s leads to %s: name that folder itself", folder, link, dir)
		}
		for _, path := range taken {
			if spec.Overlap(dir, confine.Resolve(r.project.Resolve(path))) {
				return fmt.Errorf("cannot let the seat write %s, which overlaps %s", folder, path)
			}
		}
		if err := r.Grant(dir); err != nil {
			return err
		}
	}
	return nil
}

// UsePlace makes dir the working folder, lets the run write the given folders, and
// adds variables. Paths are absolute or relative to the project's root.
func (r *Room) UsePlace(dir string, write, env []string) error {
	r.Dir, r.Env = r.project.Resolve(dir), append(r.Env, env...)
	for _, folder := range write {
		if err := r.Grant(r.project.Resolve(folder)); err != nil {
			return err
		}
	}
	return nil
}

// Start starts a command in the room: confined, marked and with its variables.
func (r *Room) Start(cmd *exec.Cmd) error { return r.start(cmd, cmd.Start) }

func (r *Room) start(cmd *exec.Cmd, start func() error) (err error) {
	proc.KeepFiles()
	cmd.Dir, cmd.Env = r.Dir, slices.Concat(r.Env, cmd.Env)
	if r.Confined {
		err = r.Policy.Start(cmd, start)
	} else {
		err = start()
	}
	if err == nil {
		_ = Mark(r.ID).Put(cmd.Process.Pid) // It fails only for a process that has ended.
	}
	return err
}

// Remove deletes the room's temporary folder.
func (r *Room) Remove() { _ = project.RemoveAll(project.RunDir(r.ID)) }
