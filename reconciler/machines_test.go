package reconciler

import (
	"errors"
	"os"
	"strings"
	"testing"
	"time"

	"corpus/internal/git"
	"corpus/internal/proc"
	"corpus/internal/project"
	"corpus/spec"
	"corpus/state"
)

// withRunOnTower returns a machine whose store has a run on "tower", of a process that is not here.
func withRunOnTower(t *testing.T, machine string, fleet state.Fleet) *Reconciler {
	t.Helper()
	p := project.Project{Root: t.TempDir(), CommonDir: t.TempDir()}
	if _, err := git.Run(t.Context(), p.CommonDir, "init", "--bare", "--template="); err != nil {
		t.Fatal(err)
	}
	store, err := state.Open(t.Context(), p.State())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = store.Close() })
	err = store.Write(t.Context(), func(tx *state.Tx) {
		state.Machines.Set(tx, fleet)
		tx.ClaimRun(state.Run{ID: "r", Seat: "a", Machine: "tower", Holder: tx.AddHolder("a", "h", time.Now()), Process: proc.ID{PID: 1 << 30}})
	})
	if err != nil {
		t.Fatal(err)
	}
	return &Reconciler{Project: p, Store: store, Now: time.Now, Machine: machine}
}

func TestAMachineThatHasGoneLeavesItsHeirsRunsAlone(t *testing.T) {
	t.Parallel()
	r := withRunOnTower(t, "tower", state.Fleet{Clones: map[string]string{"tower": "heir"}})
	if err := r.Tend(t.Context()); err != nil {
		t.Fatal(err)
	}
	if run, err := r.Run(t.Context(), "r"); err != nil || !run.Ended.IsZero() || run.Stop != "" {
		t.Errorf("got %+v, %v", run, err)
	}
}

func TestUnreportedEventsDoNotBringBackAProjectThatHasGone(t *testing.T) {
	t.Parallel()
	r := withRunOnTower(t, "tower", state.Fleet{})
	if err := os.RemoveAll(r.Project.CommonDir); err != nil {
		t.Fatal(err)
	}
	kept := r.KeepUnreported("r", []state.Event{{Run: "r"}})
	if _, err := os.Stat(r.Project.CommonDir); kept == nil || err == nil {
		t.Errorf("keeping them gave %v, and looking for the old folder %v", kept, err)
	}
}

func TestAMachineCanGoFromAStoreWithNoClones(t *testing.T) {
	t.Parallel()
	if runs, err := withRunOnTower(t, state.LocalMachine, state.Fleet{}).Dismiss(t.Context(), "tower"); runs != 1 || err != nil {
		t.Errorf("got %d, %v", runs, err)
	}
}

func TestAStoreThatIsOpenAcrossAMoveTakesNoWrite(t *testing.T) {
	t.Parallel()
	store := withRunOnTower(t, state.LocalMachine, state.Fleet{}).Store
	if err := store.Write(t.Context(), func(tx *state.Tx) { state.Moved.Set(tx, true) }); err != nil {
		t.Fatal(err)
	}
	if err := store.Write(t.Context(), func(tx *state.Tx) { state.Paused.Set(tx, true) }); !errors.Is(err, state.ErrMoved) {
		t.Errorf("got %v", err)
	}
}

func TestNoSeatMovesBeforeTheFirstMachineHasAName(t *testing.T) {
	t.Parallel()
	var have Observed
	have.Roster.Seats = map[string]spec.Seat{"a": {}}
	want := spec.Roster{Machines: map[string]spec.Machine{"laptop": {}}, Seats: map[string]spec.Seat{"a": {Machine: "laptop"}}}
	if got := planSeats(want, have); len(got) != 2 || !strings.Contains(got[0].Blocked, "corpus up --machine NAME") || got[1].Blocked == "" {
		t.Errorf("unnamed, got %+v", got)
	}
	have.Fleet.First = "laptop"
	if got := planSeats(want, have); len(got) != 1 || got[0].Kind != Update || got[0].Blocked != "" {
		t.Errorf("named, got %+v", got)
	}
}
