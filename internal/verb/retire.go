package verb

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"unicode/utf8"

	"corpus/internal/handoff"
	"corpus/reconciler"
	"corpus/state"
)

// MaxWords is the size past which a file is taken for a mistake, not a baton or a roll.
const MaxWords = 32 << 20

// Words are a baton and a roll as JSON can carry them.
type Words struct {
	Baton  string `json:"baton" jsonschema:"for your successor: what is happening now, what comes next, and what it could not work out alone"`
	Roll   string `json:"roll,omitempty" jsonschema:"an account of your tenure, for the record; the successor is not made to read it"`
	Base64 bool   `json:"base64,omitempty" jsonschema:"both are in base64, because they are not UTF-8"`
}

// EncodeWords returns words in a form that keeps every byte.
func EncodeWords(w state.Words) Words {
	if utf8.Valid(w.Baton) && utf8.Valid(w.Roll) {
		return Words{Baton: string(w.Baton), Roll: string(w.Roll)}
	}
	return Words{base64.StdEncoding.EncodeToString(w.Baton), base64.StdEncoding.EncodeToString(w.Roll), true}
}

// Decode returns the bytes.
func (w Words) Decode() (state.Words, error) {
	if !w.Base64 {
		return state.Words{Baton: []byte(w.Baton), Roll: []byte(w.Roll)}, nil
	}
	baton, batonErr := base64.StdEncoding.DecodeString(w.Baton)
	roll, rollErr := base64.StdEncoding.DecodeString(w.Roll)
	return state.Words{Baton: baton, Roll: roll}, errors.Join(batonErr, rollErr)
}

// RetireInput is a holder's last words.
type RetireInput struct {
	Seat string `json:"seat,omitempty" jsonschema:"yours by default"`
	Words
	EmptyChair bool `json:"emptyChair,omitempty" jsonschema:"leave the seat vacant until its next work"`
}

// Retire ends a holder's tenure.
func Retire() Verb[RetireInput, reconciler.Retired] {
	return Verb[RetireInput, reconciler.Retired]{
		Name: "retire", For: Anyone, run: retire,
		Description: "Hand your seat to a fresh successor, then end your turn. It reports what the previous baton mentioned and yours drops: " +
			"if any of that still matters, pin it or call this again with a fuller baton.",
	}
}

func retire(ctx context.Context, r *reconciler.Reconciler, c Caller, in RetireInput) (reconciler.Retired, error) {
	seat, seatErr := heldSeat(c, in.Seat)
	words, err := in.Decode()
	if err = errors.Join(seatErr, err, CheckWords(words)); err != nil {
		return reconciler.Retired{}, err
	}
	return r.Retire(ctx, reconciler.Retirement{Seat: seat, Author: c.Name, Run: c.Run, Turn: c.Turn, Words: words, EmptyChair: in.EmptyChair})
}

// CheckWords refuses what is too large to be a baton or a roll.
func CheckWords(w state.Words) error {
	if max(len(w.Baton), len(w.Roll)) > MaxWords {
		return fmt.Errorf("a file of over %d MiB is not taken for a baton or a roll: keep it in the locker, and name it in the baton", MaxWords>>20)
	}
	return nil
}

// AskToRetireInput names the seat whose holder should retire.
type AskToRetireInput struct {
	Seat       string `json:"seat"`
	EmptyChair bool   `json:"emptyChair,omitempty" jsonschema:"ask it to leave the seat vacant until its next work"`
}

// AskToRetire asks a holder to retire.
func AskToRetire() Verb[AskToRetireInput, AskToRetireInput] {
	return Verb[AskToRetireInput, AskToRetireInput]{
		Name: "ask_to_retire", For: Operators | Editors, Description: "Ask a seat's holder, ahead of its other messages, to write a baton and retire.",
		run: func(ctx context.Context, r *reconciler.Reconciler, _ Caller, in AskToRetireInput) (AskToRetireInput, error) {
			return in, r.AskToRetire(ctx, in.Seat, in.EmptyChair)
		},
	}
}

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
