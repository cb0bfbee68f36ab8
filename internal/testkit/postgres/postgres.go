// Package postgres runs a PostgreSQL server for tests: their own, on loopback, in a
// throwaway folder and behind a password.
package postgres

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/jackc/pgx/v5"

	"corpus/internal/proc"
)

// Variable names the folder of PostgreSQL's programs. `make test-cluster` sets it, and
// the tests then keep their stores in PostgreSQL.
const Variable = "CORPUS_TEST_POSTGRES"

// Wanted reports whether the tests are to use PostgreSQL.
func Wanted() bool { return os.Getenv(Variable) != "" }

// Server is one server.
type Server struct {
	// Password is that of its one user.
	Password string

	dir, address string
	owner        *syscall.Credential
}

var shared struct {
	once   sync.Once
	server *Server
	err    error
}

// Database returns the URL of an empty database, on a server that the package's tests
// share. Their TestMain must call [Cleanup].
func Database(tb testing.TB) string {
	tb.Helper()
	shared.once.Do(func() { shared.server, shared.err = launch("fsync = off") })
	if shared.err != nil {
		tb.Fatal(shared.err)
	}
	return shared.server.Database(tb)
}

// Cleanup removes the shared server, if a test has started it.
func Cleanup() {
	if shared.server != nil {
		shared.server.remove()
	}
}

// New starts a durable server for one test, or skips the test if PostgreSQL is not wanted.
func New(tb testing.TB) *Server {
	tb.Helper()
	if !Wanted() {
		tb.Skip("it needs PostgreSQL: run `make test-cluster`")
	}
	s, err := launch("")
	if s != nil {
		tb.Cleanup(s.remove)
	}
	if err != nil {
		tb.Fatal(err)
	}
	return s
}

func launch(setting string) (*Server, error) {
	dir, err := os.MkdirTemp("", "corpus-postgres-")
	if err != nil {
		return nil, err
	}
	s := &Server{dir: dir, Password: rand.Text()}
	if err := errors.Join(s.findOwner(), s.findPort(), os.WriteFile(filepath.Join(dir, "password"), []byte(s.Password), 0o644)); err != nil {
		return s, err
	}
	if err := s.run("initdb", "--pgdata=data", "--username=corpus", "--pwfile=password", "--auth=scram-sha-256", "--encoding=UTF8", "--no-locale", "--no-sync"); err != nil {
		return s, err
	}
	host, port, _ := net.SplitHostPort(s.address)
	settings := fmt.Sprintf("listen_addresses = '%s'\nport = %s\nunix_socket_directories = ''\nmax_connections = 300\n%s\n", host, port, setting)
	if err := os.WriteFile(filepath.Join(dir, "data", "postgresql.auto.conf"), []byte(settings), 0o600); err != nil {
		return s, err
	}
	return s, s.Start()
}

// findOwner gives the folder to nobody if the tests run as root, which PostgreSQL refuses to be.
func (s *Server) findOwner() error {
	if os.Getuid() != 0 {
		return nil
	}
	nobody, err := user.Lookup("nobody")
	if err != nil {
		return err
	}
	uid, uidErr := strconv.ParseUint(nobody.Uid, 10, 32)
	gid, gidErr := strconv.ParseUint(nobody.Gid, 10, 32)
	s.owner = &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}
	return errors.Join(uidErr, gidErr, os.Chown(s.dir, int(s.owner.Uid), int(s.owner.Gid)))
}

func (s *Server) findPort() error {
	listener, err := new(net.ListenConfig).Listen(context.Background(), "tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	s.address = listener.Addr().String()
	return listener.Close()
}

func (s *Server) run(program string, args ...string) error {
	cmd := exec.CommandContext(context.Background(), filepath.Join(os.Getenv(Variable), program), args...)
	cmd.Dir, cmd.Env, cmd.SysProcAttr = s.dir, []string{"LC_ALL=C"}, &syscall.SysProcAttr{Credential: s.owner}
	if output, err := cmd.CombinedOutput(); err != nil {
		log, _ := os.ReadFile(filepath.Join(s.dir, "log"))
		return fmt.Errorf("%s: %w\n%s%s", program, err, output, log)
	}
	return nil
}

// Start starts the server again, and waits until it answers.
func (s *Server) Start() error { return s.run("pg_ctl", "start", "--pgdata=data", "--log=log") }

// Crash ends the server with no warning and no checkpoint.
func (s *Server) Crash() error { return s.run("pg_ctl", "stop", "--pgdata=data", "--mode=immediate") }

// Freeze makes the server answer nothing and refuse nothing, as when the network fails.
func (s *Server) Freeze() (thaw func() error, err error) {
	text, err := os.ReadFile(filepath.Join(s.dir, "data", "postmaster.pid"))
	if err != nil {
		return nil, err
	}
	line, _, _ := strings.Cut(string(text), "\n")
	pid, err := strconv.Atoi(line)
	if err != nil {
		return nil, err
	}
	signal := func(signal syscall.Signal) error {
		err := syscall.Kill(pid, signal)
		sessions, unlisted := proc.Tree{Below: pid}.Members()
		for _, session := range sessions {
			session.Signal(signal)
		}
		return errors.Join(err, unlisted)
	}
	return func() error { return signal(syscall.SIGCONT) }, signal(syscall.SIGSTOP)
}

func (s *Server) remove() {
	_ = s.Crash() // It may not be running.
	_ = os.RemoveAll(s.dir)
}

func (s *Server) url(database string) string {
	return fmt.Sprintf("postgres://corpus:%s@%s/%s?sslmode=disable", s.Password, s.address, database)
}

// Database makes an empty database and returns its URL.
func (s *Server) Database(tb testing.TB) string {
	tb.Helper()
	name := "t" + strings.ToLower(rand.Text())
	Exec(tb, s.url("postgres"), "CREATE DATABASE "+name)
	return s.url(name)
}

// Exec runs a statement that must succeed.
func Exec(tb testing.TB, url, statement string) {
	tb.Helper()
	conn, err := pgx.Connect(tb.Context(), url)
	if err == nil {
		_, err = conn.Exec(tb.Context(), statement)
		err = errors.Join(err, conn.Close(tb.Context()))
	}
	if err != nil {
		tb.Fatal(err)
	}
}
