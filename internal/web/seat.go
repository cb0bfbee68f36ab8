package web

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"corpus/internal/desk"
	"corpus/internal/verb"
	"corpus/reconciler"
	"corpus/spec"
	"corpus/state"
)

type seatPage struct {
	reconciler.SeatReport
	Declared spec.Seat
	// Left is set for a seat that has been evicted. Its record stays.
	Left   bool
	Events []state.Event
	// Earlier is the id before which there are more events, and Past is set while those are shown.
	Earlier int64
	Past    bool
	Handoff state.Handoff
	Baton   string
	Pins    []state.Pin
	Owed    []state.Obligation
	Holders []state.Holder
	Files   []string
}

func (s *Server) seat(req *http.Request, f *frame) (p seatPage, err error) {
	name := req.PathValue("seat")
	f.Title, f.Section, p.Name = name, "chart", name
	at := slices.IndexFunc(f.Seats, func(seat reconciler.SeatReport) bool { return seat.Name == name })
	if p.Left = at < 0; !p.Left {
		p.SeatReport = f.Seats[at]
	}
	before, _ := strconv.ParseInt(req.FormValue("before"), 10, 64) // Without it, the latest.
	var org spec.Org
	err = s.r.Store.View(req.Context(), func(tx *state.Tx) error {
		confirmed := tx.Confirmed()
		if confirmed.Generations[spec.Key{Kind: spec.KindSeat, Name: name}] == 0 {
			return missing{reconciler.FindSeat(confirmed.Roster, name)}
		}
		org, p.Declared, p.Past = confirmed.Roster.Org, confirmed.Roster.Seats[name], before > 0
		p.Events, p.Pins, p.Owed, p.Holders = tx.SeatEventsBefore(name, before, state.Screenful), tx.Pins(name), tx.OrderBook(name, maxListed), tx.Holders(name, maxListed)
		if len(p.Events) > 0 && len(tx.SeatEventsBefore(name, p.Events[0].ID, 1)) > 0 {
			p.Earlier = p.Events[0].ID
		}
		if handoff, ok := tx.LastHandoff(name); ok {
			p.Handoff, p.Baton = handoff, asText(tx.Words(handoff.ID).Baton)
		}
		return nil
	})
	if err != nil {
		return p, err
	}
	if last := "0"; !p.Past {
		if len(p.Events) > 0 {
			last = fmt.Sprint(p.Events[len(p.Events)-1].ID)
		}
		f.Events = s.url("/events", "seat", name, "after", last)
	}
	files, _ := desk.Of(s.r.Project, org, name).ListLocker(".") // What cannot be read is not listed.
	for _, file := range files {
		if len(p.Files) < maxListed {
			p.Files = append(p.Files, file.Name)
		}
	}
	return p, nil
}

func (s *Server) steer(req *http.Request) (note string, err error) {
	ctx, operator, seat := req.Context(), verb.Operator(), req.PathValue("seat")
	switch req.PathValue("verb") {
	case "send":
		text := strings.ReplaceAll(req.PostFormValue("text"), "\r\n", "\n") // A form ends its lines so.
		var sent verb.SendOutput
		sent, err = verb.Send().Call(ctx, s.r, operator, verb.SendInput{To: seat, Text: text})
		note = sent.Note()
	case "interrupt":
		_, err = verb.Interrupt().Call(ctx, s.r, operator, verb.SeatInput{Seat: seat})
	case "allow":
		_, err = verb.Allow().Call(ctx, s.r, operator, verb.AllowInput{Seat: seat, Tool: req.PostFormValue("tool")})
	case "pause":
		err = s.r.Pause(ctx, seat)
	case "resume":
		err = s.r.Resume(ctx, seat)
	default:
		err = errors.New("there is no such action")
	}
	return note, err
}
