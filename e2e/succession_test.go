package e2e

import (
	"bufio"
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/gofrs/flock"

	"corpus/internal/proc"
	"corpus/internal/testkit"
	"corpus/state"
)

var successions = flag.Int("successions", 200, "the number of successions that TestSuccessionsSurviveKills makes")

// heard is a line in the resident's log: a prompt, or with none its start.
type heard struct {
	Holder, Plugin proc.ID
	Prompt         string
	// Company is set if another holder was alive when this one started.
	Company bool
}

// TestResident is the agent of TestSuccessionsSurviveKills. It logs each prompt, and runs all but a briefing.
func TestResident(t *testing.T) {
	locker := os.Getenv("CORPUS_LOCKER")
	if locker == "" || flag.Arg(0) != "resident" {
		t.Skip("it runs only as a seat")
	}
	log, err := os.OpenFile(filepath.Join(locker, "log"), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o644)
	if err != nil {
		t.Fatal(err)
	}
	chair := flock.New(filepath.Join(locker, "chair"))
	defer chair.Close()
	alone, _ := chair.TryLock()
	entry := heard{Company: !alone}
	entry.Holder, _ = proc.Self()
	entry.Plugin, _ = proc.Find(os.Getppid())
	_ = json.NewEncoder(log).Encode(entry)
	for prompts := json.NewDecoder(bufio.NewReader(os.Stdin)); prompts.Decode(&entry) == nil; fmt.Println(`{"corpus":"done"}`) {
		if _ = json.NewEncoder(log).Encode(entry); !strings.HasPrefix(entry.Prompt, "# Briefing") {
			_ = exec.CommandContext(t.Context(), "sh", "-c", entry.Prompt).Run()
		}
	}
}

// relay is a resident seat that is retired again and again.
type relay struct {
	*testkit.Org
	t      *testing.T
	store  *state.Store
	random *rand.Rand
	kills  map[string]int
}

func read[T any](r relay, query func(*state.Tx) T) T {
	r.t.Helper()
	result, err := state.Read(r.t.Context(), r.store, query)
	if err != nil {
		r.t.Fatal(err)
	}
	return result
}

func (r relay) log() (log []heard) {
	for line := range strings.Lines(r.Read(".agent/seat/log")) {
		if entry := (heard{}); json.Unmarshal([]byte(line), &entry) == nil {
			log = append(log, entry)
		}
	}
	return log
}

// kill kills one of the processes that a succession passes through, at a random moment.
func (r relay) kill(within time.Duration) {
	time.Sleep(time.Duration(r.random.Int64N(int64(within))))
	log := r.log()
	victims := map[string]proc.ID{
		"agent": log[len(log)-1].Holder, "plugin": log[len(log)-1].Plugin,
		"supervisor": read(r, (*state.Tx).LiveRuns)["seat"].Process, "loop": read(r, state.Loop(state.LocalMachine).Get),
	}
	name := []string{"agent", "plugin", "supervisor", "supervisor", "loop"}[r.random.IntN(5)]
	if victim := victims[name]; victim.Presence() == proc.Present {
		r.kills[name]++
		victim.Signal(syscall.SIGKILL)
		// Until it has been supervised, a run's process is whoever claimed it.
		if victim == victims["loop"] && victim.Wait(r.t.Context()) == nil {
			r.Corpus("up")
		}
	}
}

// succeed makes the nth succession: by the holder's own command or, every third time, the operator's.
func (r relay) succeed(n int, kill func()) {
	r.t.Helper()
	retire := fmt.Sprintf("echo '<baton %d>' | corpus retire seat --baton -", n)
	order := func() { r.Corpus("send", "seat", retire) }
	if n%3 == 0 {
		order = func() { r.Run("sh", "-c", retire) }
	}
	order()
	kill()
	if !testkit.Eventually(func() bool {
		var handoffs []state.Handoff
		if pending := read(r, func(tx *state.Tx) bool {
			handoffs = tx.Handoffs("seat", n)
			return tx.HasOpen("seat", state.Sent)
		}); len(handoffs) < n && !pending {
			order() // The kill came before the holder could retire.
		}
		return len(handoffs) == n && !handoffs[0].Received.IsZero()
	}) {
		r.t.Fatalf("baton %d never arrived: %+v\n%s", n, r.Seat("seat"), r.Corpus("logs", "seat", "-n", "30"))
	}
}

func TestSuccessionsSurviveKills(t *testing.T) {
	t.Parallel()
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	r := relay{Org: testkit.New(t), t: t, random: rand.New(rand.NewPCG(6, 200)), kills: map[string]int{}}
	r.Write("roster.cue", fmt.Sprintf(`org: name: "demo"
		hosts: local: {plugin: "exec", options: command: [%q, "-test.run=^TestResident$", "resident"]}
		seats: seat: {role: "main", duty: "Hand on.", reason: "A test.", host: "local"}`, self))
	r.Corpus("apply", "--yes")
	r.Corpus("up")
	if r.store, err = state.Open(t.Context(), r.State()); err != nil {
		t.Fatal(err)
	}
	defer r.store.Close()

	// owed[n] is what had been acknowledged before baton n was written.
	owed, took := make([][]string, *successions+1), time.Duration(0)
	for n := 1; n <= *successions; n++ {
		if owed[n] = slices.Clone(owed[n-1]); n%(*successions/10+1) == 1 {
			pin, what := fmt.Sprintf("<pin %d>", n), fmt.Sprintf("<owed %d>", n)
			r.Corpus("pin", "add", "seat", pin)
			r.Corpus("obligation", "add", "seat", what, "--done-when", "never")
			owed[n] = append(owed[n], pin, what)
		}
		// The kills are spread over the time that a succession takes here and now.
		if start := time.Now(); n%20 == 1 {
			r.succeed(n, func() {})
			took = min(time.Since(start), time.Second)
		} else {
			r.succeed(n, func() { r.kill(took) })
		}
	}
	t.Logf("%d successions, with these kills: %v", *successions, r.kills)
	r.verify(owed)
}

// verify checks, from what the agents themselves heard, that each baton was the first
// prompt of a holder that began after its author.
func (r relay) verify(owed [][]string) {
	delivered, prompts, retired := map[int]bool{}, map[proc.ID]int{}, 0
	for _, entry := range r.log() {
		if entry.Company {
			r.t.Errorf("process %d was a second holder", entry.Holder.PID)
		}
		if entry.Prompt == "" {
			continue
		}
		prompts[entry.Holder]++
		_, baton, _ := strings.Cut(entry.Prompt, "=====\n<baton ")
		if _, err := fmt.Sscanf(baton, "%d>", &retired); err != nil {
			continue
		}
		if delivered[retired] = true; prompts[entry.Holder] > 1 {
			r.t.Errorf("baton %d went to a holder that had had a turn already", retired)
		}
		for _, line := range owed[retired] {
			if !strings.Contains(entry.Prompt, line) {
				r.t.Errorf("the briefing with baton %d lacks %s", retired, line)
			}
		}
	}
	for _, h := range read(r, func(tx *state.Tx) []state.Handoff { return tx.Handoffs("seat", len(owed)) }) {
		if h.Successor <= h.Holder {
			r.t.Errorf("the receipt is %+v", h)
		}
	}
	if len(delivered) != len(owed)-1 {
		r.t.Errorf("%d batons of %d were heard", len(delivered), len(owed)-1)
	}
}
