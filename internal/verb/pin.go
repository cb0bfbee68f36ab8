package verb

import (
	"context"
	"fmt"
	"strings"

	"corpus/internal/handoff"
	"corpus/reconciler"
	"corpus/spec"
	"corpus/state"
)

// PinAddInput is a line to pin.
type PinAddInput struct {
	Seat string `json:"seat,omitempty" jsonschema:"yours by default"`
	Text string `json:"text" jsonschema:"one short line, such as a recovery instruction"`
}

// PinAdd pins a line. Pinning it again returns the same pin.
func PinAdd() Verb[PinAddInput, state.Pin] {
	return Verb[PinAddInput, state.Pin]{
		Name: "pin_add", For: Anyone, run: addPin,
		Description: "Pin a line that every later holder of your seat is told, until someone unpins it.",
	}
}

func addPin(ctx context.Context, r *reconciler.Reconciler, c Caller, in PinAddInput) (pin state.Pin, err error) {
	pin = state.Pin{Author: c.Name, Pinned: r.Now()}
	if pin.Seat, err = heldSeat(c, in.Seat); err != nil {
		return pin, err
	}
	if pin.Text, err = cleanText("the line", in.Text, reconciler.MaxMessageSize); err != nil {
		return pin, err
	}
	if strings.ContainsAny(pin.Text, "\r\n") || len(pin.Text) > handoff.MaxPin {
		return pin, fmt.Errorf("a pin is one line of at most %d bytes: pin each on its own, or pin the path of a file", handoff.MaxPin)
	}
	err = r.Store.Update(ctx, func(tx *state.Tx) error {
		pins := tx.Pins(pin.Seat)
		for _, pinned := range pins {
			if pinned.Text == pin.Text {
				pin = pinned
				return nil
			}
		}
		if len(pins) >= handoff.MaxPins {
			return fmt.Errorf("%s has %d pinned lines, which is the limit: unpin one first", pin.Seat, handoff.MaxPins)
		}
		pin.ID = tx.AddPin(pin)
		return reconciler.FindSeat(tx.Confirmed().Roster, pin.Seat)
	})
	return pin, err
}

// PinRemoveInput names a pin and says why it goes.
type PinRemoveInput struct {
	ID  string `json:"id"`
	Why string `json:"why" jsonschema:"why later holders no longer need it"`
}

// PinRemove unpins a line.
func PinRemove() Verb[PinRemoveInput, state.Pin] {
	return Verb[PinRemoveInput, state.Pin]{Name: "pin_remove", For: Anyone, run: removePin, Description: "Unpin a line, with a reason."}
}

func removePin(ctx context.Context, r *reconciler.Reconciler, c Caller, in PinRemoveInput) (pin state.Pin, err error) {
	why, err := cleanText("the reason", in.Why, spec.MaxObligationText)
	if err != nil {
		return pin, err
	}
	err = r.Store.Update(ctx, func(tx *state.Tx) error {
		id, err := onlyID("pin", in.ID, tx.PinIDs)
		if err != nil {
			return err
		}
		unpinned := tx.Unpin(id, c.Name, why, r.Now())
		if pin = tx.Pin(id); unpinned && c.Is == Seats && pin.Author == spec.Operator {
			reconciler.Notify(tx, "", fmt.Sprintf("%s has unpinned your line %q, because: %s", c.Name, pin.Text, why), r.Now())
		}
		_, err = heldSeat(c, pin.Seat)
		return err
	})
	return pin, err
}

// PinListInput chooses a seat's pins.
type PinListInput struct {
	Seat string `json:"seat,omitempty" jsonschema:"yours by default"`
	All  bool   `json:"all,omitempty" jsonschema:"also the lines that were last unpinned, with the reasons"`
}

// PinListOutput lists pins.
type PinListOutput struct {
	Pins []state.Pin `json:"pins"`
}

// PinList lists a seat's pinned lines.
func PinList() Verb[PinListInput, PinListOutput] {
	return Verb[PinListInput, PinListOutput]{
		Name: "pin_list", For: Anyone, ReadOnly: true, Description: "List a seat's pinned lines.",
		run: func(ctx context.Context, r *reconciler.Reconciler, c Caller, in PinListInput) (out PinListOutput, err error) {
			seat, err := ownSeat(c, in.Seat)
			if err != nil {
				return out, err
			}
			err = r.Store.View(ctx, func(tx *state.Tx) error {
				if out.Pins = append([]state.Pin{}, tx.Pins(seat)...); in.All {
					out.Pins = append(out.Pins, tx.FormerPins(seat, pageSize(0))...)
				}
				return checkKnown(tx, seat)
			})
			return out, err
		},
	}
}
