package hosts

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"corpus/internal/project"
	"corpus/plugins/hostpb"
	"corpus/spec"
)

// Trial is a use of a host outside any run: to probe it, check it or sign it in. The
// host gets its variables and state folder, and no desk, locker or door.
type Trial struct {
	Project project.Project
	Binary  Binary
	Host    spec.Host
	// Name and Seat say how to use the host. Seat.Host is the host's name.
	Name string
	Seat spec.Seat
	// Dir, if set, is the working folder in place of a temporary one.
	Dir string
}

// Missing returns the required options that the trial lacks.
func (t Trial) Missing() (missing []*hostpb.Option) {
	for _, option := range t.Binary.Description.GetOptions() {
		if option.GetRequired() && t.Seat.Options[option.GetName()] == nil {
			missing = append(missing, option)
		}
	}
	return missing
}

// Stage is a trial's plugin, running in its room.
type Stage struct {
	*Plugin
	Room  *Room
	Start *hostpb.Start
}

// Stage starts the plugin, calls use, and ends all that the two have started.
func (t Trial) Stage(use func(Stage) error) error {
	room, err := NewRoom(t.Project, NewID())
	if err != nil {
		return err
	}
	defer room.Remove()
	room.Confined = t.Seat.Confined()
	if err := room.UseHost(t.Seat.Host, t.Host, t.Binary); err != nil {
		return err
	}
	if t.Dir != "" {
		if err := room.UsePlace(t.Dir, []string{t.Dir}, nil); err != nil {
			return err
		}
	}
	start, err := room.Order(t.Name, t.Seat, t.Host)
	if err != nil {
		return err
	}
	plugin, err := room.Launch(t.Binary)
	if err != nil {
		return err
	}
	if err = use(Stage{plugin, room, start}); err != nil {
		err = plugin.Explain(err)
	}
	return errors.Join(err, plugin.Kill())
}

// Probe makes a handshake with the agent program, and no paid call.
func (t Trial) Probe(ctx context.Context) (result *hostpb.ProbeResult, err error) {
	err = t.Stage(func(s Stage) (err error) {
		if result, err = s.Probe(ctx, s.Start); result.GetFailure() != nil {
			return result.GetFailure()
		}
		return err
	})
	return result, err
}

// Agent is a run that is driven by hand.
type Agent struct {
	// Session is what the host last said would resume the conversation.
	Session string
	stream  hostpb.Host_RunClient
}

// Open starts the agent and waits until it is ready. Ending ctx abandons it.
func (s Stage) Open(ctx context.Context) (*Agent, error) {
	stream, err := s.Run(ctx)
	if err != nil {
		return nil, err
	}
	a := &Agent{stream: stream}
	a.send(&hostpb.Order{Order: &hostpb.Order_Start{Start: s.Start}})
	for {
		if event, err := a.next(); err != nil || event.GetReady() != nil {
			return a, err
		}
	}
}

// send gives an order. If the host has gone, its events end and say so.
func (a *Agent) send(order *hostpb.Order) { _ = a.stream.Send(order) }

func (a *Agent) next() (*hostpb.Event, error) {
	event, err := a.stream.Recv()
	switch {
	case err != nil:
		return nil, fmt.Errorf("the host stopped reporting: %w", err)
	case event.GetExit() != nil:
		return nil, event.GetExit()
	case event.GetReady() != nil:
		a.Session = event.GetReady().GetSession()
	}
	return event, nil
}

// Answer sums up a turn.
type Answer struct {
	Text   string
	Tokens int64
	// USD is nil if the host gave no dollars.
	USD *float64
	// Events holds all that came, in order.
	Events []*hostpb.Event
}

// Turn takes a turn, showing each event to watch if that is set. If the turn fails, the
// error is a [hostpb.Failure].
func (a *Agent) Turn(turn *hostpb.Turn, watch func(*hostpb.Event)) (answer Answer, err error) {
	a.send(&hostpb.Order{Order: &hostpb.Order_Turn{Turn: turn}})
	for {
		event, err := a.next()
		switch {
		case err != nil:
			return answer, err
		case event.GetTurnEnd().GetFailure() != nil:
			return answer, event.GetTurnEnd().GetFailure()
		case event.GetTurnEnd() != nil:
			return answer, nil
		case watch != nil:
			watch(event)
		}
		answer.add(event)
	}
}

func (a *Answer) add(event *hostpb.Event) {
	if a.Events = append(a.Events, event); event.GetAgent() == "" {
		a.Text += event.GetText()
	}
	if u := event.GetUsage(); u != nil {
		a.Tokens += u.GetInput() + u.GetOutput() + u.GetCacheRead() + u.GetCacheWrite()
		if u.Usd != nil {
			a.USD = new(u.GetUsd() + *cmp.Or(a.USD, new(0.0)))
		}
	}
}

// Interrupt ends the turn in progress.
func (a *Agent) Interrupt() {
	a.send(&hostpb.Order{Order: &hostpb.Order_Interrupt{Interrupt: &hostpb.Interrupt{}}})
}

// Close ends the orders, and waits for the host to end its agent.
func (a *Agent) Close() error {
	err := a.stream.CloseSend()
	for err == nil {
		_, err = a.next()
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}
