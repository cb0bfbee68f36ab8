package state

import (
	"errors"
	"io"
	"net"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	testserver "corpus/internal/testkit/postgres"
)

func TestErrorsRepeatNoPartOfTheURL(t *testing.T) {
	t.Parallel()
	server := testserver.New(t)
	good, _ := url.Parse(server.Database(t))
	refused := func(address, want string) {
		t.Helper()
		_, err := Connect(t.Context(), address)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Fatalf("got %v, want %q", err, want)
		}
		for _, part := range []string{server.Password, good.Hostname(), good.Port(), good.Path[1:], "secret"} {
			if strings.Contains(err.Error(), part) {
				t.Errorf("%q shows %q", err, part)
			}
		}
	}
	refused(strings.Replace(good.String(), server.Password, "secret", 1), "user or password")
	refused(strings.Replace(good.String(), good.Path, "/secret", 1), "createdb")
	refused(strings.Replace(good.String(), server.Password, "secret%zz", 1), "not valid")
	if err := server.Crash(); err != nil {
		t.Fatal(err)
	}
	refused(good.String(), "cannot be reached")
}

// relay passes connections on to a server. It breaks the one that next sends a commit
// while cut is set: before the server has that, or after.
func relay(t *testing.T, server string, cut *atomic.Bool, delivered bool) string {
	t.Helper()
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	serve := func(client, upstream net.Conn) {
		go func() { _, _ = io.Copy(client, upstream); _ = upstream.Close() }()
		defer func() { _, _ = upstream.(*net.TCPConn).CloseWrite(), client.Close() }()
		for buffer := make([]byte, 1<<16); ; {
			n, err := client.Read(buffer)
			if strings.Contains(string(buffer[:n]), "commit\x00") && cut.CompareAndSwap(true, false) {
				if _ = client.Close(); !delivered {
					return
				}
			}
			if _, failed := upstream.Write(buffer[:n]); err != nil || failed != nil {
				return
			}
		}
	}
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			if upstream, err := new(net.Dialer).DialContext(t.Context(), "tcp", server); err == nil {
				go serve(client, upstream)
			}
		}
	}()
	return listener.Addr().String()
}

func TestACommitThatLosesItsAnswerHasAKnownOutcome(t *testing.T) {
	t.Parallel()
	server := testserver.New(t)
	for _, delivered := range []bool{true, false} {
		var cut atomic.Bool
		address, _ := url.Parse(server.Database(t))
		address.Host = relay(t, address.Host, &cut, delivered)
		s := place(address.String()).open(t)
		err := s.Write(t.Context(), func(tx *Tx) {
			tx.AddSeat("a", time.Now())
			cut.Store(true)
		})
		seats := read(t, s, (*Tx).Seats)
		if cut.Load() || delivered != (len(seats) == 1) || delivered != (err == nil) || !delivered && !errors.Is(err, ErrUnreachable) {
			t.Errorf("delivered %t: got %v, with %d seats", delivered, err, len(seats))
		}
	}
}

func TestAStoreOutlastsARestart(t *testing.T) {
	t.Parallel()
	server := testserver.New(t)
	s := place(server.Database(t)).open(t)
	changes, err := s.Changes(t.Context(), Work)
	if err := errors.Join(err, s.Attend(t.Context(), "a", func(err error) { t.Error(err) }), server.Crash()); err != nil {
		t.Fatal(err)
	}
	written := make(chan error)
	go func() { written <- s.Write(t.Context(), func(tx *Tx) { tx.AddSeat("a", time.Now()) }) }()
	if err := errors.Join(server.Start(), <-written); err != nil {
		t.Fatal(err)
	}
	for attended := map[string]bool{}; !attended["a"]; {
		<-changes
		if attended = read(t, s, func(tx *Tx) map[string]bool { return tx.Attended("a", "b") }); attended["b"] {
			t.Error("b has no loop")
		}
	}
}
