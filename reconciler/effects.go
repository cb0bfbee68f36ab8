package reconciler

import (
	"fmt"
	"reflect"
	"slices"
	"time"

	"corpus/spec"
	"corpus/state"
)

// effects makes the changes that go with an action, in the action's transaction.
// Work outside the store is recorded as an intent.
type effects struct {
	tx            *state.Tx
	now           time.Time
	before, after spec.Roster
	squads        ObservedSquads
	// machine is the one that applies.
	machine string
	fleet   state.Fleet
}

func (e effects) of(a Action) {
	switch a.Kind {
	case OrgCreate:
		state.Swept.Set(e.tx, e.now)
	case OrgUpdate:
		e.updateOrg(a)
	case HostUpdate, HostRemove:
		e.updateHost(a.Target)
	case SquadInstall:
		e.installSquad(a)
	case Spawn, SeatProposal:
		e.spawn(a)
	case Update:
		e.updateSeat(a.Target)
	case Demote, Reinstate:
		e.changeRung(a.Target)
	case Evict, EvictionCandidate:
		e.evict(a)
	case ObligationAdd, ObligationUpdate:
		e.declareObligation(a)
	case GoalAdd, GoalUpdate, GoalWithdraw:
		e.declareGoal(a.Target)
	case ObligationCancel:
		e.cancelObligation(a)
	default:
	}
}

func (e effects) updateOrg(a Action) {
	if e.before.Org.Dir == e.after.Org.Dir {
		return
	}
	seats := map[string][]string{e.machine: nil}
	for _, name := range spec.Names(e.before.Seats) {
		machine := e.fleet.Or(e.before.Seats[name].Machine)
		seats[machine] = append(seats[machine], name)
	}
	for _, machine := range spec.Names(seats) {
		e.tx.AddIntent(state.Intent{Action: a.ID, Kind: moveFolders, Machine: machine, Body: encode(folderMove{e.before.Org.Dir, e.after.Org.Dir, seats[machine]})})
	}
}

func (e effects) updateHost(host string) {
	e.tx.EndHostWait(host)
	for name, seat := range e.after.Seats {
		if seat.Host != host {
			continue
		}
		e.tx.ClearFailures(name)
		if e.before.Hosts[host].Plugin != e.after.Hosts[host].Plugin {
			e.tx.EndHolder(name, "its host changed", e.now)
		}
	}
}

func (e effects) spawn(a Action) {
	if _, moved := e.before.Seats[a.Target]; moved {
		e.updateSeat(a.Target)
		return
	}
	e.tx.AddSeat(a.Target, e.now)
	e.tx.ForgetSeatProposal(a.Target)
	withdrawNomination(e.tx, a.Target)
	if a.Desk != "" {
		machine := e.fleet.Or(e.after.Seats[a.Target].Machine)
		e.tx.AddIntent(state.Intent{Action: a.ID, Kind: restoreDesk, Machine: machine, Target: a.Target, Body: encode(deskArchive{e.after.Org.Dir, a.Desk})})
	}
}

func (e effects) updateSeat(name string) {
	before, after := e.before.Seats[name], e.after.Seats[name]
	e.tx.ClearFailures(name)
	if before.Host != after.Host {
		e.tx.EndHolder(name, "its host changed", e.now)
	}
	if before.Residency != after.Residency {
		e.endDemotion(name)
	}
	if before.Every != after.Every || before.Cron != after.Cron {
		e.tx.SetSlot(name, e.now)
		e.tx.WithdrawQueued(name, state.Schedule, e.now)
	}
	if !reflect.DeepEqual(before.Wake, after.Wake) {
		e.tx.ForgetCursor(name)
	}
}

func (e effects) evict(a Action) {
	if a.leaves() {
		e.leave(a)
		return
	}
	if run, live := e.tx.LiveRuns()[a.Target]; live {
		e.tx.StopRun(run.ID, state.StopEvicted)
	}
	e.tx.EndHolder(a.Target, "its seat was evicted", e.now)
	e.tx.WithdrawQueued(a.Target, state.Schedule, e.now)
	e.tx.WithdrawQueued(a.Target, state.Woken, e.now)
	e.tx.WithdrawQueued(a.Target, state.Errand, e.now)
	e.handOverJobs(a.Target, a.Heir)
	withdrawSuccession(e.tx, a.Target, e.now)
	e.tx.EndDeparture(a.Target)
	e.tx.Forward(a.Target, a.Heir, a.Heir == spec.Operator)
	e.endDemotion(a.Target)
	e.tx.HandOver(a.Target, a.Heir, e.now)
	e.tx.RemoveSeat(a.Target)
	e.tx.ForgetCandidate(a.Target)
	for name := range e.after.Seats {
		if was := e.before.Seats[name]; name == a.Heir || was.ReportsTo == a.Target || slices.Contains(was.Links, a.Target) {
			Inform(e.tx, name, fmt.Sprintf("The seat %s has been evicted, and what it held goes to %s. Its locker stays.", a.Target, a.Heir), e.now)
		}
	}
	e.archive(a)
}

func (e effects) archive(a Action) {
	machine := e.fleet.Or(e.before.Seats[a.Target].Machine)
	label := e.now.UTC().Format("2006-01-02T150405.000Z") + "-" + Short(a.ID)
	e.tx.AddIntent(state.Intent{Action: a.ID, Kind: archiveDesk, Machine: machine, Target: a.Target, Body: encode(deskArchive{e.after.Org.Dir, label})})
}
