package verb

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"corpus/reconciler"
	"corpus/spec"
)

// mayTalk reports whether one seat may address another directly: along its reporting
// line, by a link or in a room.
func mayTalk(roster spec.Roster, from, to string) bool {
	a, b := roster.Seats[from], roster.Seats[to]
	shared := slices.ContainsFunc(a.Rooms, func(room string) bool { return slices.Contains(b.Rooms, room) })
	return a.ReportsTo == to || b.ReportsTo == from || slices.Contains(a.Links, to) || shared
}

// checkRoute returns a refusal unless the caller may address the recipient. Anyone
// may leave a message for the operator, and the operator may address anyone.
func checkRoute(roster spec.Roster, c Caller, to string) error {
	switch to {
	case c.Name:
		return errors.New("that is you: keep notes for yourself in your desk's memory folder")
	case spec.Operator:
		return nil
	}
	if err := reconciler.FindSeat(roster, to); err != nil || c.Is != Seats || mayTalk(roster, c.Name, to) {
		return err
	}
	contacts := slices.DeleteFunc(spec.Names(roster.Seats), func(name string) bool { return name == c.Name || !mayTalk(roster, c.Name, name) })
	return fmt.Errorf("%s may not talk to %s, which is not on its reporting line and shares no link or room with it: send the message to one of these instead: %s",
		c.Name, to, strings.Join(append(contacts, spec.Operator), ", "))
}

// roomMembers returns a room's members, provided that the caller and each addressee belongs to it.
func roomMembers(roster spec.Roster, c Caller, room string, addressed []string) ([]string, error) {
	var members, rooms []string
	for _, name := range spec.Names(roster.Seats) {
		if rooms = append(rooms, roster.Seats[name].Rooms...); slices.Contains(roster.Seats[name].Rooms, room) {
			members = append(members, name)
		}
	}
	if len(members) == 0 {
		slices.Sort(rooms)
		return nil, fmt.Errorf("there is no room %q (%s)", room, spec.Suggest(room, slices.Compact(rooms)))
	}
	if c.Is == Seats && !slices.Contains(members, c.Name) {
		return nil, fmt.Errorf("%s is not in the room %s: send along your reporting line instead", c.Name, room)
	}
	for _, name := range addressed {
		if !slices.Contains(members, name) {
			return nil, fmt.Errorf("%s is not in the room %s, whose members are %s", name, room, strings.Join(members, ", "))
		}
	}
	return members, nil
}
