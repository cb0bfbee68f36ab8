package ui

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/rogpeppe/go-internal/txtar"
	"github.com/tidwall/gjson"

	"corpus/reconciler"
)

func TestConfirmAndWatch(t *testing.T) {
	o := needBrowser(t)
	b := open(t, o)
	o.Corpus("up")
	b.visit("/decisions")
	b.shows("corpus init")

	o.Write("roster.cue", `org: name: "demo", hosts: local: plugin: "exec"
		seats: a: {host: "local", duty: "<i>Run.</i>", reason: "<script>document.title = 'run'</script>", options: command: ["sh"]}`)
	b.shows("spawn a")
	b.press("#confirm-all")
	b.shows("Nothing is waiting for you")
	if history := o.Corpus("history"); !strings.Contains(history, "spawn") {
		t.Fatal(history)
	}

	b.visit("/seats/a")
	b.keys("#message", `printf '<img src=x onerror=alert(1)>\033[2J fir''st\n'; until test -e "$CORPUS_PROJECT/go"; do sleep 0.02; done; echo sec''ond; sleep 600`+"\r")
	b.shows(`<img src=x onerror=alert(1)>\x1b[2J first`)
	b.shows("working")
	b.keys("#message", "a draft")
	o.Write("go", "")
	b.shows("second")
	b.press(`form[action*="interrupt"] button`)
	b.shows("turn ended: interrupted")
	if !b.holds(`!document.querySelector("main img, main i, main script") && document.getElementById("message").value === "a draft"`) {
		t.Error("an agent's text became markup, or an update took the operator's draft")
	}
	if !b.holds(`performance.getEntriesByType("resource").every((entry) => entry.name.startsWith(location.origin))`) {
		t.Error("the page fetched from outside")
	}
}

func TestEmptyPagesSayWhatToDoNext(t *testing.T) {
	o := needBrowser(t)
	b := open(t, o)
	visit := func(name, path, advice string) {
		t.Helper()
		b.visit(path)
		b.shows(advice)
		b.inspect("empty-" + name)
	}
	visit("chart", "/", "corpus init")
	o.Corpus("init", "--name", "acme", "--host", "exec")
	o.Corpus("apply", "--yes")
	visit("decisions", "/decisions", "Edit roster.cue")
	visit("seat", "/seats/verifier", "corpus obligation add")
	visit("work", "/work", "corpus do")
	visit("spend", "/spend", "corpus ask")
	visit("squads", "/squads", "corpus squad import")
	visit("search", "/search", "Type some words")
	visit("missing", "/seats/verifer", `did you mean "verifier"`)
}

func TestFullPages(t *testing.T) {
	o := needBrowser(t)
	archive, err := txtar.ParseFile("testdata/acme.txtar")
	if err != nil {
		t.Fatal(err)
	}
	for _, file := range archive.Files {
		o.Write(file.Name, string(file.Data))
	}
	o.Run("sh", "-ec", string(archive.Comment))
	o.AwaitStatus("architect", reconciler.Working)
	request := gjson.Get(o.Corpus("job", "list", "--json"), `jobs.#(phase=="passed").request`).String()
	b := open(t, o)
	for _, page := range [][3]string{
		{"chart", "/", "demoted from on-wake"},
		{"decisions", "/decisions", "waits to be landed"},
		{"seat", "/seats/architect", "Never change the wire format"},
		{"file", "/seats/architect/locker/reports/retries.md", "Back off"},
		{"work", "/work", "Uploads survive a flaky network"},
		{"goal", "/work/uploads", "has not accepted"},
		{"story", "/work/" + request, "+const maxRetries"},
		{"spend", "/spend", "Dollars a day"},
		{"squads", "/squads", "feedback_revision"},
		{"campaign", "/campaigns/" + gjson.Get(o.Corpus("campaign", "list", "--json"), "campaigns.0.id").String(), "Baseline"},
		{"search", "/search?q=upload*", "Corrected by"},
	} {
		b.visit(page[1])
		b.shows(page[2])
		b.inspect(page[0])
	}

	b.visit("/work/" + request)
	b.press(`form[action*="land"] button`)
	b.shows("is landed")
	b.visit("/decisions")
	b.keys(`input[name="why"]`, "It is needed for the release.\r")
	b.shows("Kept translator")
	if !strings.Contains(o.Read("upload.go"), "maxRetries") || !strings.Contains(o.Corpus("history"), "needed for the release") {
		t.Error("the page did not land the change or keep the seat")
	}
}

func TestTheLinkToClickOpensThePagesAndHidesTheSecret(t *testing.T) {
	o := needBrowser(t)
	o.Write("roster.cue", `org: name: "demo", hosts: local: plugin: "exec"
		seats: a: {host: "local", duty: "Be seen.", reason: "r", options: command: ["sh"]}`)
	o.Corpus("apply", "--yes")
	b, ui := open(t, o), o.Terminal("ui")
	ui.Expect("http://")
	file := regexp.MustCompile(`file://(/[^\s\x1b]+)`).FindStringSubmatch(ui.Output())[1]
	perform(b, chromedp.Navigate("file://"+file))
	b.shows("Be seen.")
	if read := o.Corpus("ask", "a", "cat "+file+" 2>/dev/null || echo hidden"); read != "hidden\n" {
		t.Errorf("a seat reads %q", read)
	}
	ui.Type("\x03")
	ui.Exits(0)
	if _, err := os.Stat(file); err == nil {
		t.Error("the file stays")
	}
}
