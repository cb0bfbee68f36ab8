package bench

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"corpus/internal/testkit"
	"corpus/spec"
	"corpus/state"
)

// What a busy organisation does in a day.
const (
	turnsADay   = 100
	recordsADay = 10 // Of each of obligations, findings and landed jobs.
)

// age gives an organisation of n seats a year of history.
func age(b *testing.B, o *testkit.Org, n int) {
	b.Helper()
	store, err := state.Open(b.Context(), o.State())
	if err != nil {
		b.Fatal(err)
	}
	defer store.Close()
	base := strings.TrimSpace(o.Run("git", "rev-parse", "HEAD"))
	err = store.Write(b.Context(), func(tx *state.Tx) {
		holders := make([]int64, n)
		for i := range holders {
			holders[i] = tx.AddHolder(fmt.Sprint("s", i), "local", time.Now())
		}
		const turns = 365 * turnsADay
		for i := range turns {
			at, seat := time.Now().Add(-time.Duration(turns-i)*24*time.Hour/turnsADay), fmt.Sprint("s", i%n)
			pastTurn(tx, state.Run{ID: fmt.Sprintf("%014x", i), Seat: seat, Holder: holders[i%n], Began: at})
			if i%(turnsADay/recordsADay) == 0 {
				pastRecords(tx, seat, base, i, at)
			}
		}
	})
	if err != nil {
		b.Fatal(err)
	}
}

func pastTurn(tx *state.Tx, run state.Run) {
	at := run.Began
	tx.ClaimRun(run)
	id := tx.AddMessage(state.Message{Seat: run.Seat, Sender: spec.Operator, Cause: state.Sent, Text: "Do the next thing.", Status: state.Queued, Sent: at})
	tx.Assign(id, run.ID)
	tx.BeginTurn(id, run.ID, at)
	tx.Charge(state.Entry{Seat: run.Seat, Run: run.ID, Message: id, At: at, Turns: 1, USD: new(0.01), Input: 9000, Output: 500}, time.UTC)
	if retained := 30 * 24 * time.Hour; time.Since(at) < retained {
		for seq := range int64(20) {
			text := state.Detail{Text: strings.Repeat("Some words of an answer. ", 20) + "\n"}
			tx.AddEvent(state.Event{Run: run.ID, Seq: seq, Seat: run.Seat, Message: id, At: at, Kind: state.EventText, Detail: text})
		}
	}
	tx.EndMessage(id, state.Done, "", at)
	tx.EndRun(run.ID, at)
}

func pastRecords(tx *state.Tx, seat, base string, i int, at time.Time) {
	text := fmt.Sprintf("The upload test number %d fails on topic%d.", i, i%997)
	tx.AddFinding(state.Finding{Author: seat, Text: text, At: at})
	tx.SaveObligation(state.Obligation{
		ID: tx.NewObligationID(), Seat: seat, What: text, DoneWhen: "It passes.", Status: state.ObligationDone, Evidence: "It does.", Added: at, Closed: at,
	})
	request := tx.SaveRequest(state.Request{Author: spec.Operator}, spec.Contract{Title: text, DoneWhen: "It passes.", Scope: []string{"src"}}, spec.Operator, at)
	tx.SaveJob(state.Job{Request: request.ID, Hands: seat, Eyes: "s0", Base: base, Lease: `["src"]`, Phase: state.JobLanded, Began: at, Ended: at})
	tx.CloseRequest(request.ID, state.RequestLanded)
}
