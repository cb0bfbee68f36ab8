package reconciler

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"corpus/internal/proc"
	"corpus/spec"
	"corpus/state"
)

// SeatStatus is one word for what a seat is doing.
type SeatStatus string

// The statuses.
const (
	Working    SeatStatus = "working"
	Idle       SeatStatus = "idle" // Its agent is up and has no turn.
	Starting   SeatStatus = "starting"
	Stopping   SeatStatus = "stopping"
	Asleep     SeatStatus = "asleep"  // It has no run and needs none.
	Stopped    SeatStatus = "stopped" // It is resident and has no run.
	Waiting    SeatStatus = "waiting" // It is held back for a time.
	Paused     SeatStatus = "paused"
	Blocked    SeatStatus = "blocked" // It is held back until the operator acts.
	OverBudget SeatStatus = "over-budget"
	Unknown    SeatStatus = "unknown"
)

// Status is the organisation at one moment.
type Status struct {
	Org      string     `json:"org"`
	MaxSeats int        `json:"maxSeats"`
	Paused   bool       `json:"paused"`
	Loop     LoopStatus `json:"loop"`
	// Inbox is the number of unread messages for the operator.
	Inbox int          `json:"inbox"`
	Seats []SeatReport `json:"seats"`
	// Machines is empty for an organisation that is on one, in SQLite.
	Machines []MachineReport `json:"machines,omitempty"`
}

// LoopStatus says whether the loop runs and, if so, what it last found.
type LoopStatus struct {
	Running bool `json:"running"`
	PID     int  `json:"pid"`
	state.Proposal
}

// SeatReport is one seat's part of a [Status].
type SeatReport struct {
	Name      string         `json:"name"`
	Role      spec.Role      `json:"role,omitempty"`
	Host      string         `json:"host"`
	Machine   string         `json:"machine,omitempty"`
	Model     string         `json:"model,omitempty"`
	ReportsTo string         `json:"reportsTo,omitempty"`
	Duty      string         `json:"duty"`
	Links     []string       `json:"links,omitempty"`
	Residency spec.Residency `json:"residency"`
	// DemotedFrom is its declared residency, while a lower one is in force.
	DemotedFrom spec.Residency `json:"demotedFrom,omitempty"`
	Status      SeatStatus     `json:"status"`
	// Detail says why it is held back, or what last went wrong.
	Detail string `json:"detail,omitempty"`
	// Until is when a wait ends or the next scheduled turn is due.
	Until time.Time `json:"until,omitzero"`
	// Denied is the last tool refused to it in its latest turn.
	Denied string `json:"denied,omitempty"`
	Queued int    `json:"queued"`
	Parked int    `json:"parked,omitempty"`
	// Spent is for the current period of its budget, or else of the organisation's.
	Spent state.Spend `json:"spent"`
	Per   spec.Period `json:"per"`
	// Notional is set if a subscription pays, so that nobody is billed the dollars.
	Notional bool `json:"notional,omitempty"`
	// Run and Supervisor are the id of its run and the pid of that run's supervisor.
	Run        string `json:"run,omitempty"`
	Supervisor int    `json:"supervisor,omitempty"`
}

// Status reports on the confirmed organisation. It changes nothing.
func (r *Reconciler) Status(ctx context.Context) (Status, error) {
	return state.Read(ctx, r.Store, func(tx *state.Tx) Status {
		f := r.Floor(tx)
		s := Status{
			Org: f.Roster.Org.Name, MaxSeats: f.Roster.Org.MaxSeats, Paused: f.Paused,
			Inbox: tx.CountWaiting(spec.Operator, state.Posted), Seats: make([]SeatReport, 0, len(f.Roster.Seats)),
		}
		if loop := state.Loop(r.Machine).Get(tx); loop.Presence() == proc.Present {
			s.Loop = LoopStatus{Running: true, PID: loop.PID, Proposal: state.Proposed(r.Machine).Get(tx)}
		}
		s.Machines = f.machineReports(s.Loop.Running)
		queued, parked, zone := tx.CountOpen(state.Queued), tx.CountOpen(state.Parked), f.Roster.Org.Location()
		for _, name := range spec.Names(f.Roster.Seats) {
			report := f.report(name)
			report.Queued, report.Parked = queued[name], parked[name]
			if report.Residency == spec.Scheduled && report.Status == Asleep {
				report.Until = f.Roster.Seats[name].NextSlot(f.Seats[name].Slot, zone)
			}
			s.Seats = append(s.Seats, report)
		}
		return s
	})
}

// overdue is how far past its timeout a turn must be for its supervisor to be in doubt.
const overdue = time.Minute

func (f *Floor) report(name string) SeatReport {
	seat, kept, turn, hold := f.Roster.Seats[name], f.Seats[name], f.Turns[name], f.Hold(name)
	run, live := f.Runs[name]
	report := SeatReport{
		Name: name, Role: seat.Role, Host: seat.Host, Machine: seat.Machine, Model: cmp.Or(run.Model, seat.Model), ReportsTo: seat.ReportsTo,
		Residency: f.Residency(name), Duty: seat.Duty, Links: seat.Links, Denied: kept.Denied, Run: run.ID,
	}
	report.Per, report.Notional = cmp.Or(seat.Budget.Per, f.Roster.Org.Budget.Per), f.Roster.Hosts[seat.Host].Notional()
	if report.Spent = f.Books.Current[report.Per].Spent[name]; report.Residency != seat.Residency {
		report.DemotedFrom = seat.Residency
	}
	if run.Supervised {
		report.Supervisor = run.Process.PID
	}
	if kept.Trouble != "" {
		report.Detail = "its last turn failed: " + kept.Trouble
	} else if kept.Error != "" && !live {
		report.Detail = "its last run failed: " + kept.Error
	}
	switch {
	case live && f.silent(run.Machine):
		report.Status, report.Detail = Unknown, f.silence(run.Machine)
	case live && !f.elsewhere(run) && run.Process.Presence() != proc.Present:
		report.Status, report.Detail = Unknown, "its supervisor cannot be found"
	case turn.Status == state.Running && f.Now.Sub(turn.Began) > seat.Timeout.Std()+overdue:
		report.Status, report.Detail = Unknown, fmt.Sprintf("its turn has outlasted its timeout of %s", seat.Timeout)
	case live && run.Stop != "":
		report.Status, report.Detail = Stopping, string(run.Stop)
	case turn.Status == state.Running:
		report.Status, report.Detail = Working, "for "+turn.Sender
	case hold.Held():
		report.Status, report.Detail, report.Until = hold.Status, hold.Reason, hold.Until
	case live && (run.Ready.IsZero() || turn.Status == state.Assigned):
		report.Status = Starting
	case live:
		report.Status = Idle
	case kept.Unfit != "":
		report.Status, report.Detail = Blocked, kept.Unfit
	case f.Departures[name].EmptyChair:
		report.Status, report.Detail = Asleep, "it is vacant until its next work"
	case report.Residency == spec.Resident:
		report.Status = Stopped
	default:
		report.Status = Asleep
	}
	return report
}

// MachineReport is one machine's part of a [Status].
type MachineReport struct {
	Name string `json:"name"`
	// Status is "up" while its loop can be heard, "silent" while not, and "vacant" if no clone has its name.
	Status string `json:"status"`
	// Here is set for the machine that reports.
	Here  bool `json:"here,omitempty"`
	Seats int  `json:"seats"`
	Turns int  `json:"turns"`
}

func (f *Floor) machineReports(loopHere bool) (reports []MachineReport) {
	for _, name := range f.machines(f.Roster) {
		report := MachineReport{Name: name, Status: "silent", Here: name == f.Machine && !f.Dismissed}
		if f.Attended[name] || report.Here && loopHere {
			report.Status = "up"
		} else if !report.Here && f.Fleet.Clones[name] == "" {
			report.Status = "vacant"
		}
		for seat := range f.Roster.Seats {
			if _, busy := f.Turns[seat]; f.MachineOf(seat) == name {
				if report.Seats++; busy {
					report.Turns++
				}
			}
		}
		reports = append(reports, report)
	}
	return reports
}
