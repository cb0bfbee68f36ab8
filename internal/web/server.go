// Package web serves the operator's window on the organisation: pages rendered on the
// server, from the binary, to whoever holds the secret in the printed address.
package web

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"embed"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"slices"
	"sync"
	"time"

	"corpus/reconciler"
)

//go:embed pages assets
var files embed.FS

// secretParameter carries the secret in every address. A cookie would not do: browsers
// send those to every port of a host, and a seat can listen on one.
const secretParameter = "token"

// writeTimeout is how long a viewer may keep a response waiting.
const writeTimeout = 30 * time.Second

// Server is one `corpus ui`.
type Server struct {
	r            *reconciler.Reconciler
	declarations *reconciler.Declarations
	listener     net.Listener
	secret       string
	hosts        []string
	templates    func() (pageSet, error)
	news         news
}

// Listen opens a port on loopback; with 0, any that is free.
func Listen(ctx context.Context, r *reconciler.Reconciler, port uint16) (*Server, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", fmt.Sprintf("127.0.0.1:%d", port))
	if err != nil {
		return nil, err
	}
	_, bound, _ := net.SplitHostPort(listener.Addr().String()) // A TCP address has a port.
	s := &Server{
		r: r, declarations: &reconciler.Declarations{Project: r.Project}, listener: listener,
		secret: rand.Text(), hosts: []string{"127.0.0.1:" + bound, "localhost:" + bound},
	}
	s.templates = sync.OnceValues(s.parseTemplates)
	return s, nil
}

// Address returns what to open, secret included.
func (s *Server) Address() string { return "http://" + s.hosts[0] + s.url("/") }

// url returns a path with the secret and any further names and values in its query.
func (s *Server) url(path string, pairs ...string) string {
	query := url.Values{secretParameter: {s.secret}}
	for pair := range slices.Chunk(pairs, 2) {
		query.Set(pair[0], pair[1])
	}
	return (&url.URL{Path: path, RawQuery: query.Encode()}).String()
}

// Serve serves until ctx ends.
func (s *Server) Serve(ctx context.Context) error {
	if err := s.watch(ctx); err != nil {
		return errors.Join(err, s.listener.Close())
	}
	go s.declarations.Current(ctx) // So that the first page does not wait for them.
	server := &http.Server{Handler: s.guard(s.routes()), ReadHeaderTimeout: 10 * time.Second, BaseContext: func(net.Listener) context.Context { return ctx }}
	defer context.AfterFunc(ctx, func() { _ = server.Close() })()
	if err := server.Serve(s.listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

func (s *Server) routes() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("GET /assets/", http.FileServerFS(files))
	mux.HandleFunc("GET /events", s.events)

	mux.Handle("GET /{$}", page(s, "chart", s.chart))
	mux.Handle("GET /decisions", page(s, "decisions", s.decisions))
	mux.Handle("GET /seats/{seat}", page(s, "seat", s.seat))
	mux.Handle("GET /seats/{seat}/locker/{file...}", page(s, "file", s.lockerFile))
	mux.Handle("GET /work", page(s, "work", s.work))
	mux.Handle("GET /work/{id...}", page(s, "story", s.story))
	mux.Handle("GET /spend", page(s, "spend", s.spend))
	mux.Handle("GET /squads", page(s, "squads", s.squads))
	mux.Handle("GET /campaigns/{id}", page(s, "campaign", s.campaign))
	mux.Handle("GET /search", page(s, "search", s.search))
	mux.Handle("GET /", page(s, "problem", func(*http.Request, *frame) (string, error) { return "", missing{errors.New("there is no such page")} }))

	mux.Handle("POST /confirm", s.act("/decisions", s.confirm))
	mux.Handle("POST /apply", s.act("/decisions", s.apply))
	mux.Handle("POST /decline", s.act("/decisions", s.decline))
	mux.Handle("POST /cancellation", s.act("/decisions", s.cancellation))
	mux.Handle("POST /resume", s.act("/decisions", s.resume))
	mux.Handle("POST /dismiss", s.act("/decisions", s.dismiss))
	mux.Handle("POST /land", s.act("/work", s.land))
	mux.Handle("POST /seats/{seat}/{verb}", s.act("", s.steer))
	return mux
}

// guard admits only a request that is addressed to this server by name, comes from no
// other site, and carries the secret.
func (s *Server) guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", "default-src 'none'; style-src 'self'; script-src 'self'; connect-src 'self'; img-src data:; "+
			"form-action 'self'; frame-ancestors 'none'; base-uri 'none'")
		header.Set("Referrer-Policy", "same-origin")
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Cache-Control", "no-store")
		switch origin := req.Header.Get("Origin"); {
		case !slices.Contains(s.hosts, req.Host), origin != "" && origin != "http://"+req.Host:
			http.Error(w, "This page answers only to its own address.", http.StatusForbidden)
		case subtle.ConstantTimeCompare([]byte(req.URL.Query().Get(secretParameter)), []byte(s.secret)) != 1:
			http.Error(w, "Open the whole address that `corpus ui` printed. It changes each time.", http.StatusForbidden)
		default:
			req.Body = http.MaxBytesReader(w, req.Body, 1<<20)
			next.ServeHTTP(w, req)
		}
	})
}
