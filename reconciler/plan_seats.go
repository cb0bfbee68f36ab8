package reconciler

import (
	"slices"

	"corpus/spec"
	"corpus/state"
)

func planSeats(want spec.Roster, have Observed) []Action {
	actions := compare(have, spec.KindSeat, kinds{Spawn, Update, Evict}, want.Seats, have.Roster.Seats)
	for i := range actions {
		action := &actions[i]
		seat, declared := want.Seats[action.Target]
		if !declared {
			action.Heir = heir(action.Target, want, have.Roster)
			action.Reason += bequest(have.Roster.Seats[action.Target], action.Heir)
			continue
		}
		if action.Kind == Spawn {
			action.Reason = seat.Reason
			action.Changes = slices.DeleteFunc(action.Changes, func(c state.Change) bool { return c.Field == "reason" })
		}
		if label := have.Archives[action.Target]; action.Kind == Spawn && label != "" && seat.Desk != "fresh" {
			action.Desk = label
			action.Reason += "\nIt gets back its desk, archived as " + label + `; declare desk: "fresh" to decline that.`
		}
		action.Warnings = append(action.Warnings, seatWarnings(seat)...)
	}
	return splitMoves(actions, want, have)
}

func seatWarnings(seat spec.Seat) []string {
	if seat.Confined() {
		return nil
	}
	return []string{`sandbox: "off" lets this seat do all that you can, including read your key`}
}

// bequest says what becomes of an evicted seat's things.
func bequest(seat spec.Seat, heir string) string {
	text := "; its desk is archived, its locker stays, and what it holds, with its mail, goes to " + heir
	if seat.Residency == spec.Scheduled {
		text += "\nits schedule ends with it: declare one on another seat if the duty is to go on"
	}
	return text
}

// heir returns the nearest seat up the reporting line that stays, or the operator.
func heir(name string, want, confirmed spec.Roster) string {
	for lead := confirmed.Seats[name].ReportsTo; lead != ""; lead = confirmed.Seats[lead].ReportsTo {
		if _, stays := want.Seats[lead]; stays {
			return lead
		}
	}
	return spec.Operator
}
