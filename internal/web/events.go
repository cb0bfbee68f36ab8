package web

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"

	"corpus/internal/hosts"
	"corpus/internal/project"
	"corpus/state"
)

// look is how often the server checks for what does not show in the store: an edit of
// the declarations, a confirmation file, or the loop's end.
const look = time.Second

// news wakes any number of viewers without ever waiting for one.
type news struct {
	mu      sync.Mutex
	next    chan struct{}
	version int // It counts the changes to anything but transcripts.
}

// latest returns the version, and a channel that is closed at the next change of any sort.
func (n *news) latest() (int, <-chan struct{}) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.next == nil {
		n.next = make(chan struct{})
	}
	return n.version, n.next
}

func (n *news) publish(topic state.Topic) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if topic == state.Work {
		n.version++
	}
	if n.next != nil {
		close(n.next)
		n.next = nil
	}
}

func (s *Server) watch(ctx context.Context) error {
	work, err := s.r.Store.Changes(ctx, state.Work)
	if err != nil {
		return err
	}
	transcripts, err := s.r.Store.Changes(ctx, state.Transcripts)
	if err != nil {
		return err
	}
	go func() {
		var outside string
		unseen := false // Whether a transcript has grown since the pages were last told.
		for tick := time.Tick(look); ; {
			select {
			case <-ctx.Done():
				return
			case <-work:
				s.news.publish(state.Work)
			case <-transcripts:
				unseen = true
				s.news.publish(state.Transcripts)
			case <-tick:
				if now := s.outside(ctx); now != outside || unseen {
					outside, unseen = now, false
					s.news.publish(state.Work)
				}
			}
		}
	}()
	return nil
}

// outside returns a value that changes with what the store does not announce. Its
// minute stands for holds and periods that end by the clock.
func (s *Server) outside(ctx context.Context) string {
	_, running, _ := s.r.Loop(ctx)                                              // A page says what is wrong.
	confirmations, _ := hosts.Stamp(s.r.Project.Control(project.Confirmations)) // The folder may not exist yet.
	return fmt.Sprint(s.declarations.Stamp(), running, confirmations, time.Now().Minute())
}

// events streams "changed" whenever a page may be out of date and, for a seat's page,
// each further piece of its transcript.
func (s *Server) events(w http.ResponseWriter, req *http.Request) {
	w.Header().Set("Content-Type", "text/event-stream")
	seat := req.FormValue("seat")
	after, _ := strconv.ParseInt(cmp.Or(req.Header.Get("Last-Event-ID"), req.FormValue("after")), 10, 64) // With neither, from the start.
	for told := -1; ; {
		version, next := s.news.latest()
		var err error
		if seat != "" {
			err = s.r.CatchUp(req.Context(), seat, &after, func(events []state.Event) error {
				html, err := render(s, "seat", "events", events)
				if err != nil {
					return err
				}
				return send(w, fmt.Sprintf("event: transcript\nid: %d\ndata: %s\n\n", after, strings.ReplaceAll(html, "\n", "\ndata: ")))
			})
		}
		if err == nil && version != told {
			told, err = version, send(w, "event: changed\ndata:\n\n")
		}
		if err != nil {
			return
		}
		select {
		case <-req.Context().Done():
			return
		case <-next:
		}
	}
}
