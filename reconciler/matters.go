package reconciler

import (
	"context"
	"fmt"

	"corpus/internal/transcript"
	"corpus/spec"
	"corpus/state"
)

// MatterKind is a sort of thing that waits for the operator.
type MatterKind string

// The kinds of matter.
const (
	MatterPlan         MatterKind = "plan"
	MatterSuggestion   MatterKind = "suggestion"
	MatterLanding      MatterKind = "landing"
	MatterCancellation MatterKind = "cancellation"
	MatterLogin        MatterKind = "login"
	MatterParked       MatterKind = "parked"
	MatterBlocked      MatterKind = "blocked"
)

// Matter is one decision that waits for the operator.
type Matter struct {
	Kind MatterKind `json:"kind"`
	// Subject is the plan, action, request, obligation, host or seat that it concerns.
	Subject string `json:"subject"`
	Text    string `json:"text"`

	// actions are those of a plan that wait.
	actions []string
}

// keys tell the decisions in a matter from every other. A plan has one for each action,
// since its own id changes when some of them are applied.
func (m Matter) keys() (keys []string) {
	subjects := m.actions
	if len(subjects) == 0 {
		subjects = []string{m.Subject}
	}
	for _, subject := range subjects {
		keys = append(keys, string(m.Kind)+":"+subject)
	}
	return keys
}

func planMatter(id string, waiting []Action) Matter {
	who := " waits"
	if len(waiting) > 1 {
		who = fmt.Sprintf(" and %d more wait", len(waiting)-1)
	}
	text := fmt.Sprintf("%s %s%s for your confirmation", waiting[0].Kind, waiting[0].Target, who)
	return Matter{Kind: MatterPlan, Subject: id, Text: text, actions: ids(waiting)}
}

// Matters returns all that waits for the operator. The review is nil if there is no plan.
func (r *Reconciler) Matters(ctx context.Context, v *Review) ([]Matter, error) {
	return state.Read(ctx, r.Store, func(tx *state.Tx) (matters []Matter) {
		add := func(kind MatterKind, subject, format string, args ...any) {
			matters = append(matters, Matter{Kind: kind, Subject: subject, Text: fmt.Sprintf(format, args...)})
		}
		if v != nil {
			if waiting := v.Waiting(); len(waiting) > 0 {
				matters = append(matters, planMatter(v.ID, waiting))
			}
			for _, action := range v.Suggestions() {
				add(MatterSuggestion, action.ID, "%s %s waits for your decision", action.Kind, action.Target)
			}
		}
		for _, job := range tx.Jobs(false) {
			if request, _ := tx.Request(job.Request); job.Phase == state.JobPassed {
				add(MatterLanding, job.Request, "%s has passed %s, which waits to be landed: %s", job.Eyes, job.Request, request.Title)
			}
		}
		for _, o := range tx.ProposedCancellations() {
			add(MatterCancellation, o.ID, "%s (%s) waits to be cancelled or kept, as proposed by %s", o.ID, transcript.Fold(o.What), transcript.Fold(o.Proposal))
		}
		waits, parked, seats := tx.HostWaits(), tx.CountOpen(state.Parked), tx.Seats()
		for _, host := range spec.Names(waits) {
			if waits[host].Until.IsZero() {
				add(MatterLogin, host, "%s", waits[host].Reason)
			}
		}
		for _, name := range spec.Names(parked) {
			add(MatterParked, name, "a chain of turns that agents caused has reached its limit, and messages for %s are parked", name)
		}
		for _, name := range spec.Names(seats) {
			if seats[name].Failures >= MaxFailures {
				add(MatterBlocked, name, "%s is blocked after repeated crashes, the last with: %s", name, seats[name].Error)
			}
		}
		return matters
	})
}
