package verb

import (
	"context"

	"corpus/internal/handoff"
	"corpus/reconciler"
	"corpus/state"
)

// BriefInput names a seat.
type BriefInput struct {
	Seat string `json:"seat,omitempty" jsonschema:"yours by default"`
}

// BriefOutput is a seat's briefing.
type BriefOutput struct {
	Seat     string `json:"seat"`
	Briefing string `json:"briefing"`
}

// Brief returns what a new holder would read first.
func Brief() Verb[BriefInput, BriefOutput] {
	return Verb[BriefInput, BriefOutput]{
		Name: "brief", For: Anyone, ReadOnly: true,
		Description: "Read your seat's briefing: pinned lines, the baton, open obligations and waiting messages.",
		run: func(ctx context.Context, r *reconciler.Reconciler, c Caller, in BriefInput) (out BriefOutput, err error) {
			// A briefing has the seat's mail in it.
			if out.Seat, err = heldSeat(c, in.Seat); err == nil {
				out.Briefing, err = r.Brief(ctx, out.Seat)
			}
			return out, err
		},
	}
}

// HandoffListInput chooses handoffs.
type HandoffListInput struct {
	Seat  string `json:"seat,omitempty" jsonschema:"only this seat's; every seat's by default"`
	Limit int    `json:"limit,omitempty"`
}

// HandoffListOutput lists handoffs, newest first.
type HandoffListOutput struct {
	Handoffs []state.Handoff `json:"handoffs"`
	More     bool            `json:"more,omitempty"`
}

// HandoffList lists retirements and their receipts.
func HandoffList() Verb[HandoffListInput, HandoffListOutput] {
	return Verb[HandoffListInput, HandoffListOutput]{
		Name: "handoff_list", For: Anyone, ReadOnly: true, Description: "List retirements, newest first, and whether each baton was received.",
		run: func(ctx context.Context, r *reconciler.Reconciler, _ Caller, in HandoffListInput) (out HandoffListOutput, err error) {
			err = r.Store.View(ctx, func(tx *state.Tx) error {
				size := pageSize(in.Limit)
				out.Handoffs, out.More = page(tx.Handoffs(in.Seat, size+1), size)
				return checkKnown(tx, in.Seat)
			})
			return out, err
		},
	}
}

// HandoffShowOutput is one handoff with its words.
type HandoffShowOutput struct {
	state.Handoff
	Words
	// File is the baton's copy, relative to the seat's locker.
	File string `json:"file"`
}

// HandoffShow returns a baton and its roll, whole.
func HandoffShow() Verb[IDInput, HandoffShowOutput] {
	return Verb[IDInput, HandoffShowOutput]{
		Name: "handoff_show", For: Anyone, ReadOnly: true, Description: "Read one baton and its roll, whole.",
		run: func(ctx context.Context, r *reconciler.Reconciler, _ Caller, in IDInput) (out HandoffShowOutput, err error) {
			err = r.Store.View(ctx, func(tx *state.Tx) error {
				id, err := onlyID("handoff", in.ID, tx.HandoffIDs)
				out.Handoff, _ = tx.Handoff(id)
				out.Words = EncodeWords(tx.Words(id))
				out.File, _ = handoff.Files(out.Handoff)
				return err
			})
			return out, err
		},
	}
}
