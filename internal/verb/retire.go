package verb

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"unicode/utf8"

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
