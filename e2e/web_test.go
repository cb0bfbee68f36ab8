package e2e

import (
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"
)

func TestPagesNeedTheSecretAndTheirOwnAddress(t *testing.T) {
	t.Parallel()
	o := pair(t)
	ui := o.UI()
	if !strings.HasPrefix(ui.URL("/"), "http://127.0.0.1:") {
		t.Fatal(ui.URL("/"))
	}
	for name, alter := range map[string]func(*http.Request){
		"no secret":      func(r *http.Request) { r.URL.RawQuery = "" },
		"a wrong secret": func(r *http.Request) { r.URL.RawQuery = "token=x" },
		"another host":   func(r *http.Request) { r.Host = "rebound.example:" + r.URL.Port() },
		"another origin": func(r *http.Request) { r.Header.Set("Origin", "http://127.0.0.1:1") },
		"a null origin":  func(r *http.Request) { r.Header.Set("Origin", "null") },
	} {
		for path, form := range map[string]url.Values{"/": nil, "/events": nil, "/assets/live.js": nil, "/nothing": nil, "/seats/lead/send": {"text": {"true"}}} {
			request := ui.Request(path, form)
			alter(request)
			if status, body := ui.Do(request); status != http.StatusForbidden || strings.Contains(body, "token=") {
				t.Errorf("%s with %s: %d %s", path, name, status, body)
			}
		}
	}
	secret := regexp.MustCompile(`token=(\w+)`).FindStringSubmatch(ui.URL("/"))[1]
	if logs := o.Corpus("logs", "lead"); logs != "" || o.Command("grep", "-rqF", secret, o.Dir, o.Home).Run() == nil {
		t.Errorf("a refused message was sent, or the secret is on disk: %s", logs)
	}
}

func TestPageConfirmsExactlyWhatItShowed(t *testing.T) {
	t.Parallel()
	o := pair(t)
	ui := o.UI()
	shown := func() url.Values {
		return url.Values{"id": {regexp.MustCompile(`name="id" value="(\w{32})"`).FindStringSubmatch(ui.Get("/decisions"))[1]}}
	}
	o.Write("roster.cue", pairRoster+`seats: lead: timeout: "1h"`)
	first := shown()
	o.Write("roster.cue", pairRoster+`seats: lead: sandbox: "off"`)
	if status, body := ui.Do(ui.Request("/confirm", first)); status != http.StatusConflict || strings.Contains(o.Corpus("plan", "--json"), `"confirmed": true`) {
		t.Fatalf("a changed action was confirmed: %d %s", status, body)
	}
	ui.Do(ui.Request("/confirm", shown()))
	if output := o.Corpus("apply"); !strings.Contains(output, "Applied 1 action") {
		t.Error(output)
	}
}

func TestPageDecidesAProposalToCancel(t *testing.T) {
	t.Parallel()
	o := pair(t)
	ui := o.UI()
	id := regexp.MustCompile(`o-\w+`).FindString(o.Corpus("obligation", "add", "lead", "Ship it.", "--done-when", "It has shipped."))
	for _, answer := range []struct {
		form   url.Values
		status string
	}{{url.Values{"id": {id}, "why": {"It matters."}}, "open"}, {url.Values{"id": {id}, "shown": {"Too hard."}}, "cancelled"}} {
		o.Corpus("ask", "lead", "corpus obligation close "+id+" --cancelled --propose --evidence 'Too hard.'")
		if page := ui.Get("/decisions"); !strings.Contains(page, "as proposed by lead: Too hard.") {
			t.Fatalf("the proposal is not a decision:\n%s", page)
		}
		ui.Do(ui.Request("/cancellation", answer.form))
		if shown := o.Corpus("obligation", "show", id); !strings.Contains(shown, "lead  "+answer.status) || strings.Contains(ui.Get("/decisions"), "as proposed by") {
			t.Errorf("after %v: %s", answer.form, shown)
		}
	}
}

func TestLockerPagesStayInTheLocker(t *testing.T) {
	t.Parallel()
	o := pair(t)
	o.Corpus("ask", "lead", `cd "$CORPUS_LOCKER" && ln -s ~/.config/corpus/operator_key key && ln -s ../.. up && mkfifo pipe && echo '<b>' > 'a?#b.md'`)
	ui := o.UI()
	for _, path := range []string{"lead/locker/key", "lead/locker/up/roster.cue", "lead/locker/pipe", "lead/locker/..%2F..%2Froster.cue", "workertables/locker/lead/AGENTS.md", "nobody"} {
		if status, _ := ui.Do(ui.Request("/seats/"+path, nil)); status != http.StatusNotFound {
			t.Errorf("%s: status %d", path, status)
		}
	}
	if !strings.Contains(ui.Get("/seats/lead"), "locker/a%3F%23b.md?") || !strings.Contains(ui.Get("/seats/lead/locker/a%3F%23b.md"), "&lt;b&gt;") {
		t.Error("a file with an odd name is not shown as text")
	}
}

func TestStuckViewerDoesNotHoldUpARun(t *testing.T) {
	t.Parallel()
	o := pair(t)
	ui := o.UI()
	ui.Open(ui.Request("/events?seat=lead", nil)) // Nothing reads it.
	if answer := o.Corpus("ask", "lead", "yes | head -c 12000000; echo end"); !strings.HasSuffix(answer, "end\n") {
		t.Error("the turn did not finish")
	}
	if page := ui.Get("/seats/lead"); !strings.Contains(page, "end\n") || len(page) > 2<<20 {
		t.Errorf("the page has %d bytes", len(page))
	}
}

func TestMetrics(t *testing.T) {
	t.Parallel()
	o := pair(t)
	o.Corpus("ask", "lead", `echo '{"corpus":"usage","usd":1.5}'`)
	o.Corpus("up", "--metrics", "127.0.0.1:0")
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, "http://"+regexp.MustCompile(`address=(\S+)`).FindStringSubmatch(o.Corpus("logs"))[1]+"/metrics", nil)
	if err != nil {
		t.Fatal(err)
	}
	_, body := o.UI().Do(request)
	for _, want := range []string{"corpus_seats 3", `corpus_seat_spent_dollars{seat="lead"} 1.5`, `corpus_budget_limit{measure="usd",per="day",seat=""} 20`} {
		if !strings.Contains(body, want) {
			t.Errorf("no %s in:\n%s", want, body)
		}
	}
}

func TestAttach(t *testing.T) {
	t.Parallel()
	o := pair(t)
	o.Env = append(o.Env, "TERM=xterm-256color")
	o.Corpus("ask", "lead", "echo ear''lier")
	attach := o.Terminal("attach", "lead")
	attach.Expect("earlier")

	attach.Type(`printf '\033]0;title\007%s\n' li''ve; sleep 600` + "\r")
	attach.Expect(`\x1b]0;title\alive`)
	attach.Type("/interrupt\r")
	attach.Expect("interrupted")
	attach.Type("/allow\r")
	attach.Expect("denied")

	attach.Type("echo sec''ond; sleep 600X\x7f\r")
	attach.Expect("second")
	attach.Type("\x04")
	attach.Exits(0)
	if seat := o.Seat("lead"); seat.Status != "working" || strings.Contains(attach.Output(), "\x1b]0;title") {
		t.Errorf("after detaching, the seat is %s; the terminal got %q", seat.Status, attach.Output())
	}
}

func TestWatch(t *testing.T) {
	t.Parallel()
	o := pair(t)
	o.Env = append(o.Env, "TERM=xterm-256color")
	watch := o.Terminal("watch")
	watch.Expect("stranger")
	o.Corpus("send", "helper", "echo Z''QXJ; sleep 600")
	watch.Expect("ZQXJ")
	o.Write("roster.cue", pairRoster+`seats: lead: timeout: "1h"`)
	watch.Expect("confirmation")
	watch.Type("q")
	watch.Exits(0)
}

func TestLongCommandShowsProgress(t *testing.T) {
	t.Parallel()
	o := pair(t)
	ask := o.Terminal("ask", "lead", `until test -e "$CORPUS_PROJECT/go"; do sleep 0.02; done; echo answer`)
	ask.Expect("corpus ask ")
	o.Write("go", "")
	ask.Expect("\r\x1b[Kanswer")
	ask.Exits(0)
}
