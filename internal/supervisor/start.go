package supervisor

import (
	"context"
	"os"
	"slices"

	"corpus/internal/desk"
	"corpus/internal/door"
	"corpus/internal/hosts"
	"corpus/internal/proc"
	"corpus/internal/project"
	"corpus/internal/verb"
	"corpus/plugins/hostpb"
	"corpus/spec"
	"corpus/state"
)

// start launches the plugin and orders the run. The agent is ready when it says so.
func (s *supervisor) start(ctx context.Context, binary hosts.Binary) (err error) {
	charter := desk.NewCharters(s.Roster).Render(s.Run.Seat)
	if _, err := s.folders.Ensure(charter); err != nil {
		return err
	}
	if err := s.folders.EnsureLockerFolders(); err != nil {
		return err
	}
	if err := s.furnish(binary); err != nil {
		return err
	}
	order, err := s.order(binary, charter)
	if err != nil {
		return err
	}
	if err := s.equip(ctx, order, binary.Description.GetCapabilities()); err != nil {
		return err
	}
	if binary.Description.GetCapabilities().GetSpendCap() {
		if order.MaxUsd, err = s.r.Allowance(ctx, s.Run); err != nil {
			return err
		}
		s.spendCap = order.GetMaxUsd()
	}
	if s.plugin, err = s.room.Launch(binary); err != nil {
		return err
	}
	entrance := door.Door{Reconciler: s.r, Caller: s.caller, Admits: func(pid int) bool { return s.owns(ctx, pid) }}
	if s.closeDoor, err = entrance.Open(ctx, door.Path(s.Run.ID)); err != nil {
		return err
	}
	if s.stream, err = s.plugin.Run(ctx); err != nil {
		return s.plugin.Explain(err)
	}
	s.events = receive(s.stream)
	s.send(&hostpb.Order{Order: &hostpb.Order_Start{Start: order}})
	return nil
}

// furnish sets up the room that the run lives in.
func (s *supervisor) furnish(binary hosts.Binary) (err error) {
	if s.Run.Thread != "" {
		if s.Place, err = s.r.PlaceOf(s.Assignment); err != nil {
			return err
		}
	}
	if s.room, err = hosts.NewRoom(s.r.Project, s.Run.ID); err != nil {
		return err
	}
	s.room.Env = append(s.room.Env, door.Variable+"="+door.Path(s.Run.ID))
	if err := s.room.UseHost(s.Run.Host, s.Roster.Hosts[s.Run.Host], binary); err != nil {
		return err
	}
	if err := s.room.UseSeat(s.Roster, s.Run.Seat); err != nil {
		return err
	}
	if s.Place.Apart {
		s.room.SetApart(s.Place.Hidden)
	}
	if s.Run.Thread != "" {
		return s.room.UsePlace(s.Place.Dir, s.Place.Write, s.Place.Env)
	}
	if err := s.room.UseCheckout(s.Roster, s.Run.Seat); err != nil {
		return err
	}
	return s.offerTree()
}

func (s *supervisor) order(binary hosts.Binary, charter string) (*hostpb.Start, error) {
	order, err := s.room.Order(s.Run.Seat, s.Seat(), s.Roster.Hosts[s.Run.Host])
	if err != nil {
		return nil, err
	}
	order.Charter, order.Resident = charter, s.Residency == spec.Resident
	can := binary.Description.GetCapabilities()
	if can.GetResume() {
		order.Session = s.Session
	}
	s.reader.Model, s.reader.Blank = can.GetModel(), order.GetSession() == ""
	if can.GetMcp() {
		corpus, err := project.Binary("corpus")
		if err != nil {
			return nil, err
		}
		own := &hostpb.McpServer{Name: spec.System, Command: []string{corpus, "mcp"}, Env: map[string]string{door.Variable: door.Path(s.Run.ID)}}
		order.Mcp = append(order.Mcp, own)
	}
	return order, nil
}

func (s *supervisor) caller() verb.Caller {
	if s.Place.Apart {
		return verb.Caller{Name: s.Run.Seat} // No verb is for it.
	}
	return verb.Caller{Is: verb.Seats, Name: s.Run.Seat, Run: s.Run.ID, Turn: s.lastTurn.Load()}
}

// owns reports whether a process belongs to this run. Ancestry decides, since it
// cannot be forged. An orphan, which has lost its line to the plugin, must carry the
// mark and be nearer to no other supervisor.
func (s *supervisor) owns(ctx context.Context, pid int) bool {
	line := proc.Ancestry(pid)
	if slices.Contains(line, s.plugin.Process) {
		return true
	}
	runs, err := state.Read(ctx, s.r.Store, (*state.Tx).LiveRuns)
	if err != nil || proc.MarkOf(pid) != hosts.Mark(s.Run.ID) {
		return false
	}
	for _, ancestor := range line {
		for _, run := range runs {
			if run.Supervised && run.Machine == s.Run.Machine && run.Process == ancestor {
				return ancestor.PID == os.Getpid()
			}
		}
	}
	return !proc.Adopts // Anyone can put on a mark, so it counts alone only where orphans lose their line.
}
