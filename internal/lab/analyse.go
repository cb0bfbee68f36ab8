package lab

import (
	"cmp"
	"context"
	"slices"

	"corpus/internal/transcript"
	"corpus/state"
)

const (
	// analysed is how many of a squad's latest turns an analysis reads, and listed how many it shows of a sort.
	analysed = 500
	listed   = 10
)

// Analysis is what a squad's recorded runs say about where it could do better. Trials are no part of it.
type Analysis struct {
	Squad string `json:"squad"`
	// Revisions are those that the turns were taken with, latest first.
	Revisions []Record `json:"revisions"`
	// Failures and Costliest are turns of the installed revision, which may make good cases.
	Failures  []Turn `json:"failures"`
	Costliest []Turn `json:"costliest"`
	// Denied counts the installed revision's refused tool calls, by tool.
	Denied map[string]int `json:"denied"`
	// Feedback is what the operator has asked of the squad, oldest first.
	Feedback []string `json:"feedback"`
}

// Record sums up the turns of one revision.
type Record struct {
	Digest    string      `json:"digest"`
	Installed bool        `json:"installed"`
	Turns     int         `json:"turns"`
	Failed    int         `json:"failed"`
	Seconds   float64     `json:"seconds"`
	Cost      state.Spend `json:"cost"`
}

// Turn is one recorded turn, in brief.
type Turn struct {
	ID     int64       `json:"id"`
	Seat   string      `json:"seat"`
	Prompt string      `json:"prompt"`
	Error  string      `json:"error,omitempty"`
	Cost   state.Spend `json:"cost"`
}

// Analyse reads a squad's recorded runs.
func (l Lab) Analyse(ctx context.Context, name string) (a Analysis, err error) {
	err = l.Store.View(ctx, func(tx *state.Tx) error {
		current, err := installed(tx, name)
		a = analyse(tx, name, current)
		return err
	})
	return a, err
}

func analyse(tx *state.Tx, name, current string) Analysis {
	a := Analysis{Squad: name, Revisions: []Record{}, Failures: []Turn{}, Costliest: []Turn{}, Denied: map[string]int{}, Feedback: []string{}}
	for _, t := range tx.SquadTurns(name, analysed) {
		i := slices.IndexFunc(a.Revisions, func(r Record) bool { return r.Digest == t.Installed })
		if i < 0 {
			i, a.Revisions = len(a.Revisions), append(a.Revisions, Record{Digest: t.Installed, Installed: t.Installed == current})
		}
		record := &a.Revisions[i]
		turn := Turn{t.ID, t.Seat, transcript.Fold(t.Text), transcript.Fold(t.Error), tx.TurnSpend(t.Message)}
		record.Turns, record.Seconds, record.Cost = record.Turns+1, record.Seconds+t.Ended.Sub(t.Began).Seconds(), record.Cost.Plus(turn.Cost)
		if t.Status == state.Failed {
			record.Failed++
		}
		if record.Installed {
			a.note(turn, t.Status, tx.TurnEventsOf(t.ID, state.EventDenied))
		}
	}
	slices.SortStableFunc(a.Costliest, func(x, y Turn) int {
		return cmp.Or(cmp.Compare(y.Cost.USD, x.Cost.USD), cmp.Compare(y.Cost.Tokens, x.Cost.Tokens))
	})
	a.Failures, a.Costliest = a.Failures[:min(len(a.Failures), listed)], a.Costliest[:min(len(a.Costliest), listed)]
	for _, receipt := range receipts(tx, name) {
		if receipt.Feedback != "" {
			a.Feedback = append(a.Feedback, receipt.Feedback)
		}
	}
	return a
}

func (a *Analysis) note(turn Turn, status state.Status, denials []state.Event) {
	if status == state.Failed {
		a.Failures = append(a.Failures, turn)
	}
	if turn.Cost.USD > 0 || turn.Cost.Tokens > 0 {
		a.Costliest = append(a.Costliest, turn)
	}
	for _, denial := range denials {
		a.Denied[denial.Name]++
	}
}
