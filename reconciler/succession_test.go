package reconciler

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"corpus/internal/proc"
	"corpus/spec"
	"corpus/state"
)

// next tends, and begins the turn that the seat a is given, as a model's supervisor would.
func (g *rig) next(blank bool) (prompt string, run state.Run) {
	g.f.Helper()
	g.write(func(tx *state.Tx) {
		f := g.Floor(tx)
		g.claim(tx, f, Decide(f), proc.ID{})
	})
	f := g.floor()
	if turn := f.Turns["a"]; turn.Status == state.Assigned {
		g.write(func(tx *state.Tx) { turn, _ = tx.Message(turn.ID) })
		p, _, err := g.BeginTurn(g.t.Context(), turn, Reader{Model: true, Blank: blank})
		g.must(err)
		prompt = p.Full
	}
	return prompt, f.Runs["a"]
}

func (g *rig) handOn(baton string, emptyChair bool) (retired Retired) {
	g.write(func(tx *state.Tx) {
		retired = g.retire(tx, Retirement{Seat: "a", Author: spec.Operator, Baton: []byte(baton), EmptyChair: emptyChair})
	})
	return retired
}

func succeeded() state.Detail { return state.Detail{Outcome: state.OutcomeOK} }

func TestABatonGoesBeforeAThousandMessages(t *testing.T) {
	g := newRig(t, t)
	g.applyAll(g.roster(`seats: a: {}`))
	g.write(func(tx *state.Tx) {
		for range 1001 {
			tx.AddMessage(state.Message{Seat: "a", Sender: spec.Operator, Cause: state.Sent, Text: "go", Status: state.Queued, Sent: g.now})
		}
	})
	_, old := g.next(true)
	g.handOn("the baton", false)
	if _, run := g.next(false); run.Stop != "" {
		t.Fatalf("the retiring turn was cut short: %s", run.Stop)
	}
	g.emit("a", state.EventTurnEnd, succeeded())
	if prompt, run := g.next(false); prompt != "" || run.ID != old.ID || run.Stop != StopRetired {
		t.Fatalf("before the old run had ended, %+v was told %q", run, prompt)
	}
	g.emit("a", state.EventExit, succeeded())
	if prompt, run := g.next(true); !strings.Contains(prompt, "the baton") || !strings.Contains(prompt, "More are left out") || run.Holder == old.Holder {
		t.Fatalf("holder %d was first told %q", run.Holder, prompt)
	}
	g.write(func(tx *state.Tx) {
		if last, _ := tx.LastHandoff("a"); !last.Received.IsZero() || tx.CountWaiting("a", state.Queued) != 1000 {
			t.Errorf("a successor that has said nothing has the receipt %+v, and %d messages wait", last, tx.CountWaiting("a", state.Queued))
		}
	})
}

func TestAModelIsBriefedOnceForEachConversation(t *testing.T) {
	g := newRig(t, t)
	g.applyAll(g.roster(`seats: a: {}, obligations: x: {seat: "a", what: "Mend the roof.", doneWhen: "It is dry."}`))
	for _, c := range []struct {
		blank bool
		want  string
	}{{true, "Mend the roof"}, {false, "(Open obligations: 1"}, {true, "Mend the roof"}} {
		g.send("a")
		prompt, _ := g.next(c.blank)
		if !strings.Contains(prompt, c.want) || !strings.HasSuffix(prompt, "operator:\n\ngo") || strings.Contains(prompt, "# Briefing") != c.blank {
			t.Errorf("with a blank conversation %t, the prompt is %q", c.blank, prompt)
		}
		g.finish("a", succeeded())
	}
}

func TestAFullContextAsksOnceAndFirst(t *testing.T) {
	g := newRig(t, t)
	g.applyAll(g.roster(`seats: a: {}`))
	for range 5 {
		g.send("a")
	}
	g.next(true)
	for i, c := range []struct {
		use   state.Detail
		asked bool
	}{{state.Detail{Share: 0.5}, false}, {state.Detail{Share: 0.9, Agent: "helper"}, false}, {state.Detail{Share: 0.9}, true}, {state.Detail{Share: 0.95}, false}} {
		g.emit("a", state.EventContext, c.use)
		g.emit("a", state.EventTurnEnd, succeeded())
		if prompt, _ := g.next(false); strings.Contains(prompt, "time to retire") != c.asked || prompt == "" {
			t.Errorf("after turn %d, the prompt is %q", i, prompt)
		}
	}
}

func TestABriefingThatKillsItsReaderIsGivenUp(t *testing.T) {
	g := newRig(t, t)
	g.applyAll(g.roster(`seats: a: {role: "main"}`))
	g.handOn("poison", false)
	g.send("a")
	for range MaxAttempts + 1 {
		if prompt, _ := g.next(true); strings.HasSuffix(prompt, "operator:\n\ngo") {
			return
		}
		g.emit("a", state.EventTurnEnd, state.Detail{Outcome: state.OutcomeFailed})
		g.emit("a", state.EventExit, state.Detail{Outcome: state.OutcomeFailed})
	}
	t.Error("the waiting message never got its turn")
}

// Whatever the order of retirements, turns and crashes, a baton is shown only to later
// holders, and in the end every one has a receipt.
func TestEveryBatonReachesALaterHolder(t *testing.T) {
	g := newRig(t, t) // Each case goes on from the last one's history.
	g.applyAll(g.roster(`seats: a: {role: "main"}`))
	batons := 0
	rapid.Check(t, func(rt *rapid.T) {
		g.f = rt
		var handoffs []Retired
		advance := func(crash bool) {
			g.now = g.now.Add(time.Second)
			f := g.floor()
			run, live := f.Runs["a"]
			switch {
			case live && crash:
				g.emit("a", state.EventExit, state.Detail{Outcome: state.OutcomeFailed})
				g.write(func(tx *state.Tx) { Retry(tx, "a") })
			case f.Turns["a"].Status == state.Running:
				g.emit("a", state.EventTurnEnd, succeeded())
			case run.Stop != "":
				g.emit("a", state.EventExit, succeeded())
			default:
				prompt, run := g.next(false)
				for _, h := range handoffs {
					if strings.Contains(prompt, h.ID) && run.Holder <= h.Holder {
						rt.Fatalf("holder %d was shown the baton of holder %d", run.Holder, h.Holder)
					}
				}
			}
		}
		for _, move := range rapid.SliceOfN(rapid.IntRange(0, 6), 1, 12).Draw(rt, "moves") {
			switch move {
			case 0, 1:
				batons++
				handoffs = append(handoffs, g.handOn(fmt.Sprint("baton ", batons), move == 1))
			case 2:
				g.send("a")
			default:
				advance(move == 3)
			}
		}
		g.send("a")
		for range 6 {
			advance(false)
		}
		g.write(func(tx *state.Tx) {
			for _, h := range tx.Handoffs("a", len(handoffs)) {
				if h.Successor <= h.Holder {
					rt.Fatalf("the receipt is %+v", h)
				}
			}
		})
	})
}

func TestDeclaredObligations(t *testing.T) {
	g := newRig(t, t)
	const seats, owed = "seats: {a: {}, b: {}}\n", `obligations: x: {seat: %q, what: "w", doneWhen: "d", due: "2027-03-24"}`
	obligation := func() (o state.Obligation) {
		g.write(func(tx *state.Tx) { o, _ = tx.Obligation("x") })
		return o
	}
	g.applyAll(g.roster(seats + fmt.Sprintf(owed, "a")))
	// The day ends at 23:00 UTC in Berlin.
	if o := obligation(); o.Overdue(g.now.Add(11*time.Hour-1)) || !o.Overdue(g.now.Add(11*time.Hour)) {
		t.Errorf("the deadline is %v", o.Deadline)
	}
	moved := g.roster("seats: b: {}\n" + fmt.Sprintf(owed, "b"))
	if evict := g.review(moved).Actions[0]; evict.Kind != Evict || len(evict.Obligations) > 0 {
		t.Errorf("the plan hands the heir what is declared for another: %+v", evict)
	}
	if g.applyAll(moved); obligation().Seat != "b" {
		t.Errorf("it is owed by %s", obligation().Seat)
	}
	if g.applyAll(g.roster(seats)); obligation().Status != state.ObligationCancelled {
		t.Errorf("undeclared, it is %s", obligation().Status)
	}
	back := g.roster(seats + fmt.Sprintf(owed, "a"))
	if reason := g.review(back).Actions[0].Reason; !strings.Contains(reason, "open again") {
		t.Errorf("declared again, the plan says %q", reason)
	}
	if g.applyAll(back); !obligation().Open() || g.planned(back) != "" {
		t.Errorf("declared again, it is %s and the plan is %q", obligation().Status, g.planned(back))
	}
}
