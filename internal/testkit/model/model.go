// Package model is a scripted stand-in for the model APIs that agent programs call:
// Anthropic's Messages, OpenAI's Responses and Chat Completions, and Gemini's. One
// script works for them all, since each dialect puts a [Step] in its program's terms.
package model

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tidwall/gjson"
)

// What each answer reports, unless its step says otherwise.
const (
	Input  = 1000 // It includes Cached.
	Cached = 200
	Output = 50
	// PerCall is what corpus must bill for one answer.
	PerCall = Input + Output
)

// Request is one call of a model.
type Request struct {
	At    time.Time
	Body  gjson.Result
	Model string
	// Text is every string in the request: instructions, tools and history.
	Text string
	// Last is every string in the latest message: a prompt, or a tool's result.
	Last string
}

// API is a running server.
type API struct {
	URL string

	mu       sync.Mutex
	scripts  []*script
	requests []Request
	calls    int
	tokens   int64
	aside    int64
}

type script struct {
	cue   string
	steps []Step
}

// Serve starts a server on loopback for the length of the test.
func Serve(tb testing.TB) *API {
	tb.Helper()
	api := &API{}
	server := httptest.NewServer(api)
	tb.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	api.URL = server.URL
	return api
}

// Script sets the steps that answer the next requests, one each. When they have run
// out, the model says "done".
func (a *API) Script(steps ...Step) { a.When("", steps...) }

// When is [API.Script] for the requests whose text holds the cue. Of the scripts that
// fit a request and have steps left, the one set last answers.
func (a *API) When(cue string, steps ...Step) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.scripts = slices.DeleteFunc(a.scripts, func(s *script) bool { return s.cue == cue })
	a.scripts = append(a.scripts, &script{cue, steps})
}

// Seat is [API.Script] for the requests of one seat, known by its charter.
func (a *API) Seat(name string, steps ...Step) {
	a.When(fmt.Sprintf("Charter of the seat %q", name), steps...)
}

// Requests returns the requests so far, without the side calls. A side call, such as
// for a conversation's title, offers no tools and takes no step.
func (a *API) Requests() []Request {
	a.mu.Lock()
	defer a.mu.Unlock()
	return slices.Clone(a.requests)
}

// Latest returns the last of [API.Requests], or nothing.
func (a *API) Latest() (latest Request) {
	if requests := a.Requests(); len(requests) > 0 {
		latest = requests[len(requests)-1]
	}
	return latest
}

// Tokens returns the tokens that the API has reported in all, and the part of them
// that went to side calls.
func (a *API) Tokens() (all, aside int64) {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.tokens, a.aside
}

func (a *API) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	raw, err := io.ReadAll(r.Body)
	d, known := dialectOf(r.URL.Path)
	if err != nil || !known {
		http.NotFound(w, r)
		return
	}
	body := gjson.ParseBytes(raw)
	request := Request{At: time.Now(), Body: body, Model: body.Get("model").String(), Text: allStrings(body), Last: allStrings(body.Get(d.latest))}
	if _, after, ok := strings.Cut(r.URL.Path, "/models/"); ok {
		request.Model, _, _ = strings.Cut(after, ":")
	}
	step, side := Say("aside"), !body.Get("tools.0").Exists() && !strings.Contains(body.Get("input").Raw, `"additional_tools"`)
	if !side {
		step = a.next(request)
	}
	for step.decide != nil {
		step = step.decide(request)
	}
	for name, value := range step.headers {
		w.Header().Set(name, value)
	}
	switch {
	case step.hang:
		<-r.Context().Done()
	case step.status != 0:
		refuse(w, step)
	default:
		stream(w, d.answer(a.charge(step, side), step, request))
	}
}

func (a *API) next(request Request) Step {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.requests = append(a.requests, request)
	for _, s := range slices.Backward(a.scripts) {
		if len(s.steps) > 0 && strings.Contains(request.Text, s.cue) {
			step := s.steps[0]
			if !step.forever {
				s.steps = s.steps[1:]
			}
			return step
		}
	}
	return Say("done")
}

// charge counts an answer, and returns an id for it.
func (a *API) charge(step Step, side bool) string {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.calls++
	a.tokens += step.input() + Output
	if side {
		a.aside += step.input() + Output
	}
	return strconv.Itoa(a.calls)
}

func allStrings(value gjson.Result) string {
	if !value.IsObject() && !value.IsArray() {
		return value.Str
	}
	var all []string
	value.ForEach(func(_, item gjson.Result) bool {
		all = append(all, allStrings(item))
		return true
	})
	return strings.Join(all, "\n")
}

func refuse(w http.ResponseWriter, step Step) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(step.status)
	kind := map[int]string{http.StatusUnauthorized: "authentication_error", http.StatusTooManyRequests: "rate_limit_error"}[step.status]
	fmt.Fprint(w, encode(Args{"type": "error", "error": Args{"type": kind, "code": step.status, "message": http.StatusText(step.status)}}))
}

func stream(w http.ResponseWriter, events []Args) {
	w.Header().Set("Content-Type", "text/event-stream")
	for _, event := range events {
		if kind, ok := event["type"]; ok {
			fmt.Fprintf(w, "event: %s\n", kind)
		}
		fmt.Fprintf(w, "data: %s\n\n", encode(event))
	}
}

func encode(args Args) string {
	if args == nil {
		return "{}"
	}
	text, err := json.Marshal(args)
	if err != nil {
		panic(err)
	}
	return string(text)
}
