// Package testkit runs the built binaries for tests and benchmarks, in throwaway
// repositories with throwaway homes.
package testkit

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"corpus/internal/project"
	"corpus/internal/testkit/postgres"
	"corpus/reconciler"
	"corpus/state"
)

var built struct {
	once sync.Once
	dir  string
	err  error
}

// Main runs a package's tests and removes the binaries that they built.
func Main(m *testing.M) {
	m.Run()
	postgres.Cleanup()
	if built.dir != "" {
		_ = os.RemoveAll(built.dir)
	}
}

// Bin builds corpus and its hosts, once, and returns their folder.
func Bin(tb testing.TB) string {
	tb.Helper()
	built.once.Do(func() {
		if built.dir, built.err = os.MkdirTemp("", "corpus-bin-"); built.err != nil { //nolint:usetesting // It outlives the test.
			return
		}
		cmd := exec.CommandContext(context.Background(), "go", "build", "-ldflags=-s -w", "-o", built.dir, "corpus/cmd/...", "corpus/plugins/...")
		cmd.Env = append(os.Environ(), "CGO_ENABLED=0")
		if os.Getenv("CORPUS_TEST_RACE") != "" {
			cmd.Args, cmd.Env = slices.Insert(cmd.Args, 2, "-race"), os.Environ()
		}
		if output, err := cmd.CombinedOutput(); err != nil {
			built.err = fmt.Errorf("%w\n%s", err, output)
		}
		built.err = errors.Join(built.err, os.Chmod(built.dir, 0o755))
	})
	if built.err != nil {
		tb.Fatalf("build: %v", built.err)
	}
	return built.dir
}

// goEnv lets a seat's go command use the caches that are warm already.
var goEnv = sync.OnceValue(func() []string {
	names := []string{"GOCACHE", "GOMODCACHE", "GOFLAGS"}
	output, _ := exec.CommandContext(context.Background(), "go", append([]string{"env"}, names...)...).Output()
	for i, value := range strings.SplitN(strings.TrimSuffix(string(output), "\n"), "\n", len(names)) {
		names[i] += "=" + value
	}
	return names
})

// Org is a git repository, and an operator with an otherwise empty environment.
type Org struct {
	Dir, Home string
	Env       []string
	// User, if set, is whom commands run as.
	User *syscall.Credential
	tb   testing.TB
}

// New makes a repository on the branch main, with one commit. When the test ends,
// `corpus down` runs in it.
func New(tb testing.TB) *Org {
	tb.Helper()
	return newIn(tb, TempDir(tb))
}

// Applied is [New] with a roster in force.
func Applied(tb testing.TB, roster string) *Org {
	tb.Helper()
	o := New(tb)
	o.Write("roster.cue", roster)
	o.Corpus("apply", "--yes")
	return o
}

// TempDir is [testing.TB.TempDir] for a folder that runs may leave read-only.
func TempDir(tb testing.TB) string {
	tb.Helper()
	dir, err := os.MkdirTemp("", "corpus-test-") //nolint:usetesting // TempDir cannot remove it.
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() { _ = project.RemoveAll(dir) })
	return dir
}

func newIn(tb testing.TB, dir string) *Org {
	tb.Helper()
	o := &Org{Dir: dir, Home: TempDir(tb), tb: tb}
	o.Env = append([]string{
		"HOME=" + o.Home, "PATH=" + Bin(tb) + string(filepath.ListSeparator) + os.Getenv("PATH"), "TZ=UTC",
		"GORACE=atexit_sleep_ms=0 halt_on_error=1",
		"GIT_CONFIG_NOSYSTEM=1", "GIT_AUTHOR_NAME=test", "GIT_AUTHOR_EMAIL=test@example.com",
		"GIT_COMMITTER_NAME=test", "GIT_COMMITTER_EMAIL=test@example.com",
	}, goEnv()...)
	o.Run("git", "init", "--quiet", "--initial-branch=main")
	o.Run("git", "commit", "--quiet", "--allow-empty", "--message=Start")
	tb.Cleanup(o.down)
	return o
}

func (o *Org) down() {
	if o.Read(".git/corpus/site.json") == "" {
		if _, err := os.Stat(o.State("state.db")); err != nil {
			return
		}
	}
	if output, err := o.Command("corpus", "down").CombinedOutput(); err != nil {
		o.tb.Errorf("corpus down: %v\n%s", err, output)
	}
	if log, _ := os.ReadFile(o.State("supervisors.log")); len(log) > 0 {
		o.tb.Errorf("a supervisor failed:\n%s", log)
	}
	o.verify()
}

// verify checks that nothing a test has had corpus do looks like damage to `corpus doctor`.
func (o *Org) verify() {
	if _, err := os.Stat(o.State(state.File)); err != nil {
		return
	}
	store, err := state.Open(context.Background(), o.State())
	if err == nil {
		_, err = (&reconciler.Reconciler{Store: store, Now: time.Now}).Verify(context.Background())
		err = errors.Join(err, store.Close())
	}
	if err != nil {
		o.tb.Error(err)
	}
}

// Command returns a command to run in the repository, as the operator.
func (o *Org) Command(program string, args ...string) *exec.Cmd {
	if strings.HasPrefix(program, "corpus") {
		program = filepath.Join(Bin(o.tb), program)
	}
	cmd := exec.CommandContext(context.Background(), program, args...)
	cmd.Dir, cmd.Env, cmd.SysProcAttr = o.Dir, o.Env, &syscall.SysProcAttr{Credential: o.User}
	return cmd
}

// Run runs a command that must succeed, and returns its stdout.
func (o *Org) Run(program string, args ...string) string {
	o.tb.Helper()
	cmd := o.Command(program, args...)
	var stderr strings.Builder
	cmd.Stderr = &stderr
	output, err := cmd.Output()
	if err != nil {
		o.tb.Fatalf("%s %q: %v\n%s%s", program, args, err, output, stderr.String())
	}
	return string(output)
}

// Corpus runs a corpus command that must succeed, and returns its stdout.
func (o *Org) Corpus(args ...string) string {
	o.tb.Helper()
	return o.Run("corpus", args...)
}

// Status returns what `corpus status` says.
func (o *Org) Status() (status reconciler.Status) {
	o.tb.Helper()
	if err := json.Unmarshal([]byte(o.Corpus("status", "--json")), &status); err != nil {
		o.tb.Fatal(err)
	}
	return status
}

// Seat returns what `corpus status` says of one seat.
func (o *Org) Seat(name string) reconciler.SeatReport {
	o.tb.Helper()
	for _, seat := range o.Status().Seats {
		if seat.Name == name {
			return seat
		}
	}
	o.tb.Fatalf("there is no seat %s", name)
	return reconciler.SeatReport{}
}

// Request adds a request for one file, with any further flags, and returns its id.
func (o *Org) Request(title, file string, flags ...string) string {
	o.tb.Helper()
	return strings.TrimSpace(o.Corpus(append([]string{"request", "add", title, "--done-when", "It exists.", "--scope", file}, flags...)...))
}

// Write writes a file in the repository.
func (o *Org) Write(name, content string) {
	o.tb.Helper()
	path := filepath.Join(o.Dir, name)
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), 0o644)); err != nil {
		o.tb.Fatal(err)
	}
}

// Read returns a file in the repository, or "" if there is none.
func (o *Org) Read(name string) string {
	content, _ := os.ReadFile(filepath.Join(o.Dir, name))
	return string(content)
}
