package agents

import (
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"corpus/internal/proc"
	"corpus/internal/testkit"
	"corpus/internal/testkit/model"
	"corpus/reconciler"
)

func TestExpiredLogin(t *testing.T) {
	onHosts(t, func(t *testing.T, o trial) {
		o.declare("")
		o.Model.Script(model.Refuse(http.StatusUnauthorized, nil).Forever())
		o.fails("ask", "a", "Hello?")
		o.has("the inbox", o.Corpus("inbox"), "corpus host login "+o.host)
		if n := len(o.Model.Requests()); n > 6 {
			t.Errorf("the program was left to try %d times", n)
		}
	})
}

func TestRateLimit(t *testing.T) {
	onHosts(t, func(t *testing.T, o trial) {
		o.declare("")
		o.Model.Script(model.Refuse(http.StatusTooManyRequests, map[string]string{"Retry-After": "40"}).Forever())
		began := time.Now()
		o.Corpus("send", "a", "Hello?")
		testkit.Await(o.t, "the seat waits", func() bool { return o.Seat("a").Status == reconciler.Waiting })
		seat := o.Seat("a")
		o.has("the reason", seat.Detail, "rate limited")
		// Only two of the programs pass the time on. For the others, corpus waits a minute.
		if told := o.host == "claude" || o.host == "opencode"; seat.Until.Before(began.Add(39*time.Second)) || told && time.Until(seat.Until) > 51*time.Second {
			t.Errorf("the seat waits for %s more", time.Until(seat.Until))
		}
		if seat.Queued != 1 {
			t.Errorf("%d messages are queued", seat.Queued)
		}
	})
}

func TestFailureIsNotSuccess(t *testing.T) {
	onHosts(t, func(_ *testing.T, o trial) {
		o.declare(resident)
		o.Model.Script(model.Shell("true"), model.Refuse(http.StatusBadRequest, nil).Forever())
		o.has("the failure", o.fails("ask", "a", "Hello?"), "Bad Request")
		o.billedExactly()
		o.Model.Script(model.Say("recovered"))
		o.has("the next answer", o.Corpus("ask", "a", "And now?"), "recovered")
	})
}

func TestMissingProgram(t *testing.T) {
	onHosts(t, func(_ *testing.T, o trial) {
		o.Env = append(o.Env, "PATH=/nowhere:"+filepath.Dir(strings.TrimSpace(o.Run("sh", "-c", "command -v git"))))
		o.declare("")
		o.has("the failure", o.fails("ask", "a", "Hello?"), "executable file not found", "install it")
	})
}

func TestLostConversationStartsAfresh(t *testing.T) {
	onHosts(t, func(t *testing.T, o trial) {
		o.declare("")
		o.Corpus("ask", "a", "first-question")
		o.rest()
		if err := os.RemoveAll(filepath.Join(o.Home, ".config", "corpus", "hosts")); err != nil {
			t.Fatal(err)
		}
		o.Model.Script(model.Say("afresh"))
		o.has("the answer", o.Corpus("ask", "a", "second-question"), "afresh")
		o.has("the transcript", o.Corpus("logs", "a"), "session-lost")
	})
}

func TestInterruptWhileTheModelThinks(t *testing.T) {
	onHosts(t, func(_ *testing.T, o trial) {
		o.declare(resident)
		o.Model.Script(model.Shell("true").Reading(50_000), model.Hang())
		ask := o.startAsk()
		testkit.Await(o.t, "the first call is billed, with the turn still going", func() bool { return o.Seat("a").Spent.Tokens == 50_000+model.Output })
		testkit.Await(o.t, "the model is thinking", func() bool { return len(o.Model.Requests()) == 2 })
		o.interrupt(ask)
		o.Corpus("ask", "a", "And now?")
		o.billedExactly()
		o.has("the events", o.Corpus("logs", "a", "--json"), `"kind":"context"`)
	})
}

// TestKill kills the agent program in a turn, and sees that nothing is left running and nothing billed twice.
func TestKill(t *testing.T) {
	onHosts(t, func(t *testing.T, o trial) {
		o.declare("")
		o.Corpus("ask", "a", "first-question")
		o.rest()
		o.Model.Script(model.Shell("true"), model.Hang())
		ask := o.startAsk()
		testkit.Await(o.t, "two calls are billed and a third is made", func() bool {
			return o.Seat("a").Spent.Tokens == 2*model.PerCall && len(o.Model.Requests()) == 3
		})
		supervisor := o.Seat("a").Supervisor
		all, _ := proc.Tree{Below: supervisor}.Members()
		plugin := strings.TrimSpace(o.Run("pgrep", "-P", strconv.Itoa(supervisor), "corpus-host"))
		program, _ := strconv.Atoi(strings.Fields(o.Run("pgrep", "-P", plugin))[0])
		if err := syscall.Kill(program, syscall.SIGKILL); err != nil || ask.Wait() == nil {
			t.Fatalf("the ask did not fail: %v", err)
		}
		for _, process := range all {
			testkit.Await(o.t, "the run's processes have ended", process.Gone)
		}
		o.Corpus("ask", "a", "Are you back?")
		o.has("the resumed request", o.Model.Latest().Text, "first-question")
		o.billedExactly()
	})
}

func TestDollars(t *testing.T) {
	onHosts(t, func(t *testing.T, o trial) {
		o.declare("")
		o.Corpus("ask", "a", "Once.")
		once := o.Seat("a").Spent.USD
		o.rest()
		o.Corpus("ask", "a", "Twice.")
		if twice := o.Seat("a").Spent.USD; once <= 0 || twice != 2*once {
			t.Errorf("one turn cost $%v, and two $%v", once, twice)
		}
	}, "claude", "opencode")
}

func TestProgramsOwnSpendCap(t *testing.T) {
	onHosts(t, func(t *testing.T, o trial) {
		o.declare(`budget: {usd: 0.01, per: "day"}`)
		o.Model.Script(model.Shell("true").Forever())
		o.fails("ask", "a", "Never stop.")
		if n := len(o.Model.Requests()); n != 3 { // Each costs $0.00424.
			t.Errorf("the model was called %d times", n)
		}
		o.billedExactly()
	}, "claude")
}

func TestSubscriptionQuota(t *testing.T) {
	onHosts(t, func(t *testing.T, o trial) {
		o.declare("")
		reset := time.Now().Add(3 * time.Hour).Truncate(time.Second)
		at := strconv.FormatInt(reset.Unix(), 10)
		o.Model.Script(model.Say("Nearly out.").With(map[string]string{
			"X-Codex-Primary-Used-Percent": "95", "X-Codex-Primary-Window-Minutes": "300", "X-Codex-Primary-Reset-At": at,
		}))
		_ = o.Command("corpus", "ask", "a", "Hello.").Run() // Whether the turn ends before the quota stops it is a race.
		testkit.Await(o.t, "the seat waits", func() bool { return o.Seat("a").Status == reconciler.Waiting })
		if until := o.Seat("a").Until; !until.Equal(reset) {
			t.Errorf("the seat waits until %s, not %s", until, reset)
		}
	}, "codex")
}
