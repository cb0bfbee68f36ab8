// Package supervisor owns one run: it starts the host plugin confined, gives it its
// turns, writes the transcript, answers the agent's calls, and sees to it that
// nothing the run started outlives it.
package supervisor

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"sync/atomic"
	"syscall"
	"time"

	"corpus/internal/desk"
	"corpus/internal/hosts"
	"corpus/internal/proc"
	"corpus/plugins/hostpb"
	"corpus/reconciler"
	"corpus/spec"
	"corpus/state"
)

const (
	// startTimeout is how long a host has to get its agent ready.
	startTimeout = 90 * time.Second
	// grace is how long a host has to obey an interrupt, or to end.
	grace = 5 * time.Second
	// restAfter is how long a run is idle before its supervisor gives back what it can. Any
	// sooner, and that work would slow the residents that are still starting beside it.
	restAfter = 2 * time.Second
)

type supervisor struct {
	r *reconciler.Reconciler
	reconciler.Assignment
	folders desk.Folders
	journal *journal

	room      *hosts.Room
	plugin    *hosts.Plugin
	stream    hostpb.Host_RunClient
	closeDoor func()

	events   <-chan *hostpb.Event
	pokes    chan os.Signal
	children chan os.Signal
	term     <-chan struct{}

	reader   reconciler.Reader
	lastTurn atomic.Int64
	// spendCap is the cap in dollars that the agent program was started with, if any.
	spendCap float64
	// weighed is when spend was last held against the limits, and unweighed is set if more has come since.
	weighed   time.Time
	unweighed bool
	// inTurn is set while the host has a turn, and interrupted says why it has been told to end that.
	inTurn      bool
	interrupted string
	// gone is set once the agent has, and says how.
	gone *state.Detail
	// terminated is set once the supervisor itself has been told to end.
	terminated bool
}

// Run supervises a claimed run until it ends. Ending ctx ends the run.
func Run(ctx context.Context, r *reconciler.Reconciler, id string) error {
	runtime.GOMAXPROCS(min(2, runtime.NumCPU())) // There may be a hundred supervisors, all mostly waiting.
	s := &supervisor{r: r, pokes: make(chan os.Signal, 1), children: make(chan os.Signal, 1), term: ctx.Done()}
	ctx = context.WithoutCancel(ctx)
	signal.Notify(s.pokes, reconciler.Poke)
	signal.Notify(s.children, syscall.SIGCHLD)
	if err := proc.Adopt(); err != nil {
		return err
	}
	var err error
	if s.Assignment, err = r.TakeOver(ctx, id); errors.Is(err, reconciler.ErrNotWanted) {
		return nil
	} else if err != nil {
		return err
	}
	s.folders = desk.Of(r.Project, s.Roster.Org, s.Run.Seat)
	s.journal = &journal{r: r, run: s.Run, failing: s.unmetered}

	ending := s.live(ctx)
	// If anything survives, the run stays open for a later pass to settle.
	if err := s.clear(ctx); err != nil {
		return errors.Join(err, s.journal.flush(ctx))
	}
	if err := s.journal.report(ctx, state.EventExit, ending); err != nil {
		return err
	}
	if run, err := r.Run(ctx, id); err == nil && (run.Stop == state.StopOutdated || run.Thread != "" && s.Residency == spec.Resident) {
		_, err = r.TendAll(ctx) // A resident comes back to its desk, or under its new declaration, loop or no loop.
		return err
	}
	return r.Tend(ctx)
}

func failed(err error) state.Detail {
	return state.Detail{Outcome: state.OutcomeFailed, Text: err.Error()}
}

// live starts the agent and obeys orders until the run is over. It returns how it ended.
func (s *supervisor) live(ctx context.Context) state.Detail {
	if s.Run.Stop != "" {
		return state.Detail{Outcome: state.OutcomeOK, Text: string(s.Run.Stop)}
	}
	binary, err := s.r.Catalog().Confirmed(ctx, s.Roster.Hosts[s.Seat().Host])
	if err != nil {
		return state.Detail{Outcome: state.OutcomeUnfit, Text: err.Error()}
	}
	err = s.start(ctx, binary)
	if proc.Started(); err != nil {
		return failed(err)
	}
	ready, tooLate := false, time.After(startTimeout)
	for {
		orders, err := s.r.Orders(ctx, s.Run.ID)
		switch {
		case s.gone != nil:
			return *s.gone
		case err != nil:
			return failed(err)
		case orders.Stop != "":
			return state.Detail{Outcome: state.OutcomeOK, Text: string(orders.Stop)}
		case s.terminated:
			return failed(errors.New("its supervisor was told to end"))
		case !ready:
			what := s.await(ctx, tooLate)
			if ready = what.kind == state.EventReady; what.timeout {
				return failed(errors.New("the agent was not ready within " + startTimeout.String()))
			}
		case orders.Turn.Status == state.Assigned && (s.capIsStale(ctx) || s.room.Stale()):
			if err := s.r.Store.Write(ctx, func(tx *state.Tx) { tx.StopRun(s.Run.ID, state.StopOutdated) }); err != nil {
				return failed(err)
			}
		case orders.Turn.Status == state.Assigned:
			if err := s.takeTurn(ctx, orders.Turn); err != nil {
				return failed(err)
			}
		default:
			s.idle(ctx)
		}
	}
}

// capIsStale reports whether a new period or a higher budget allows more than the
// program's own cap would, which only a new process can be told.
func (s *supervisor) capIsStale(ctx context.Context) bool {
	if s.spendCap == 0 {
		return false
	}
	const rounding = 1e-6
	allowed, err := s.r.Allowance(ctx, s.Run)
	return err == nil && (allowed == 0 || allowed > s.spendCap+rounding)
}

// idle waits for a reason to read the orders again, holding as little as it can.
func (s *supervisor) idle(ctx context.Context) {
	if s.await(ctx, time.After(restAfter)).timeout {
		s.r.Store.Rest()
		debug.FreeOSMemory()
		s.await(ctx, nil)
	}
}

// clear ends the agent, gracefully if it will, and then every process of the run.
func (s *supervisor) clear(ctx context.Context) error {
	if s.stream != nil && s.stream.CloseSend() == nil {
		tooLate := time.After(grace)
		for s.events != nil {
			if s.await(ctx, tooLate).timeout {
				break
			}
		}
	}
	if s.closeDoor != nil {
		s.closeDoor()
	}
	if s.room == nil {
		return nil
	}
	// The supervisors that this one has launched are below it too.
	supervisors := func() ([]proc.ID, error) { return s.r.Supervisors(ctx) }
	err := s.r.Untended(proc.Tree{Mark: hosts.Mark(s.Run.ID), Below: os.Getpid(), Spare: supervisors}.Kill)
	proc.ReapAdopted(0)
	s.room.Remove()
	s.saveMemory()
	s.removeTree()
	return err
}

func (s *supervisor) saveMemory() {
	if err := s.folders.SaveMemory(); err != nil {
		s.journal.note(err.Error())
	}
}
