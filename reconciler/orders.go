package reconciler

import (
	"context"
	"errors"

	"corpus/internal/proc"
	"corpus/spec"
	"corpus/state"
)

// ErrNotWanted tells a supervisor that its run has another, or has been given up.
var ErrNotWanted = errors.New("the run does not need a supervisor")

// Assignment is all that a supervisor needs to start its run.
type Assignment struct {
	Run    state.Run
	Holder state.Holder
	// Place is the record of where the run works, if not at its desk: see [Reconciler.PlaceOf].
	// Session is the conversation that it resumes.
	Place     state.Place
	Session   string
	Roster    spec.Roster
	Residency spec.Residency
}

// Seat returns the declaration of the run's seat.
func (a Assignment) Seat() spec.Seat { return a.Roster.Seats[a.Run.Seat] }

// TakeOver makes the calling process the supervisor of a claimed run.
func (r *Reconciler) TakeOver(ctx context.Context, id string) (a Assignment, err error) {
	self, err := proc.Self()
	if err == nil {
		_, err = state.Read(ctx, r.Store, (*state.Tx).Confirmed) // It is decoded now, while no other supervisor has to wait.
	}
	if err != nil {
		return a, err
	}
	err = r.Store.Update(ctx, func(tx *state.Tx) error {
		if !tx.Supervise(id, self) {
			return ErrNotWanted
		}
		roster := tx.Confirmed().Roster
		run, _ := tx.Run(id)
		if seat, confirmed := roster.Seats[run.Seat]; !confirmed || !r.Placement(tx).Here(run.Seat) || run.Host != seat.Host || run.Config != runConfig(roster, run.Seat) {
			tx.StopRun(id, state.StopOutdated)
			run, _ = tx.Run(id)
		}
		a = Assignment{Run: run, Holder: tx.Holder(run.Holder), Roster: roster, Residency: roster.InForce(run.Seat)}
		if a.Session = tx.Session(run); run.Thread != "" {
			a.Place = tx.Thread(run.Thread).Place
		}
		return nil
	})
	return a, err
}

// Orders are what a supervisor should be doing.
type Orders struct {
	// Stop says why the run must end.
	Stop state.Stop
	// Turn is the message that is assigned to the run or running on it, if its ID is not zero.
	Turn state.Message
}

// Orders returns a run's orders.
func (r *Reconciler) Orders(ctx context.Context, id string) (Orders, error) {
	return state.Read(ctx, r.Store, func(tx *state.Tx) (orders Orders) {
		run, _ := tx.Run(id)
		if orders.Stop = run.Stop; !run.Ended.IsZero() {
			orders.Stop = state.StopOperator
		} else if orders.Stop == "" && r.checkInPlace() != nil {
			orders.Stop = state.StopHomeless
		}
		if turn, ok := tx.Turns()[run.Seat]; ok && turn.Run == id {
			orders.Turn, _ = tx.Message(turn.ID)
			orders.Turn.Allow = tx.Allowed(turn.ID, run.Seat)
		}
		return orders
	})
}

// BeginTurn consumes the message that is assigned to a run, and returns what to tell
// its agent. It reports false if the turn has been taken back or may no longer start.
func (r *Reconciler) BeginTurn(ctx context.Context, turn state.Message, reader Reader) (prompt Prompt, begun bool, err error) {
	var files papers
	err = r.Store.Write(ctx, func(tx *state.Tx) {
		f := r.Floor(tx)
		if f.Down || f.Hold(turn.Seat).Held() || f.Runs[turn.Seat].Stop != "" {
			return
		}
		if begun = tx.BeginTurn(turn.ID, turn.Run, f.Now); begun {
			turn.Began = f.Now
			countTurn(tx, turn, 1)
			prompt, files = r.compose(tx, f.Runs[turn.Seat], turn, reader)
		}
	})
	if err != nil {
		return Prompt{}, false, err
	}
	prompt.Remark = files.file()
	return prompt, begun, nil
}

// Run returns what the store knows of one run.
func (r *Reconciler) Run(ctx context.Context, id string) (state.Run, error) {
	return state.Read(ctx, r.Store, func(tx *state.Tx) state.Run {
		run, _ := tx.Run(id)
		return run
	})
}
