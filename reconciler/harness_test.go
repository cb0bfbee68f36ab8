package reconciler

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"
	"time"

	"corpus/internal/git"
	"corpus/internal/proc"
	"corpus/internal/project"
	"corpus/internal/testkit/postgres"
	"corpus/plugins/hostpb"
	"corpus/spec"
	"corpus/state"
)

func TestMain(m *testing.M) {
	defer postgres.Cleanup()
	m.Run()
}

// failer is what the harness needs of a test, or of one case of a property.
type failer interface {
	Helper()
	Fatal(args ...any)
}

// rig is a real store and key, with a clock that the test moves. It starts no process.
type rig struct {
	*Reconciler
	t   *testing.T
	f   failer
	now time.Time
	seq int64
}

func newRig(t *testing.T, f failer) *rig {
	t.Helper()
	dir := t.TempDir()
	t.Setenv("HOME", dir)
	t.Setenv("XDG_CONFIG_HOME", dir)
	if t.Setenv(project.StateVariable, ""); postgres.Wanted() {
		t.Setenv(project.StateVariable, postgres.Database(t))
	}
	if _, err := git.Run(t.Context(), dir, "init", "--template=", "--initial-branch=main"); err != nil {
		f.Fatal(err)
	}
	gitDir := filepath.Join(dir, ".git")
	r, err := Open(t.Context(), project.Project{Checkout: dir, Root: dir, GitDir: gitDir, CommonDir: gitDir})
	g := &rig{Reconciler: r, t: t, f: f, now: time.Date(2027, time.March, 24, 12, 0, 0, 0, time.UTC)}
	g.must(err)
	t.Cleanup(func() {
		if _, err := r.Verify(context.Background()); errors.Join(err, r.Close()) != nil {
			t.Error("at the end:", err)
		}
	})
	r.Now = func() time.Time { return g.now }
	return g
}

func (g *rig) must(err error) {
	g.f.Helper()
	if err != nil {
		g.f.Fatal(err)
	}
}

const rigHead = `
org: {name: "o", branch: "main", timezone: "Europe/Berlin"}
hosts: [string]: plugin: "fake"
hosts: h: {}
seats: [string]: {duty: *"d" | string, reason: "r", host: *"h" | string}
`

func loadRig(source string) spec.Result {
	can := &hostpb.Capabilities{Tokens: true, Cost: true, LiveUsage: true, Model: true, Quota: true}
	plugins := func(string) (spec.Plugin, error) {
		return spec.Plugin{Description: &hostpb.Description{Capabilities: can}}, nil
	}
	return spec.Load(fstest.MapFS{spec.MainFile: {Data: []byte(rigHead + source)}}, plugins)
}

func (g *rig) roster(source string) spec.Roster {
	g.f.Helper()
	result := loadRig(source)
	g.must(result.Err())
	g.must(os.WriteFile(filepath.Join(g.Project.Checkout, spec.MainFile), []byte(rigHead+source), 0o600))
	return result.Roster
}

func (g *rig) applyAll(want spec.Roster) Applied {
	g.f.Helper()
	applied, err := g.ApplyAll(g.t.Context(), want)
	g.must(err)
	g.must(g.settleIntents(g.t.Context()))
	return applied
}

func (g *rig) review(want spec.Roster) *Review {
	g.f.Helper()
	v, err := g.Review(g.t.Context(), want)
	g.must(err)
	return v
}

// planned returns each action's kind and target.
func (g *rig) planned(want spec.Roster) (summary string) {
	g.f.Helper()
	for _, action := range g.review(want).Actions {
		summary += string(action.Kind) + " " + action.Target + ";"
	}
	return summary
}

func (g *rig) write(change func(*state.Tx)) {
	g.f.Helper()
	g.must(g.Store.Write(g.t.Context(), change))
}

func (g *rig) floor() *Floor {
	g.f.Helper()
	f, err := state.Read(g.t.Context(), g.Store, g.Floor)
	g.must(err)
	return f
}

func (g *rig) send(seat string) {
	g.write(func(tx *state.Tx) {
		_, err := Post(tx, state.Message{Seat: seat, Sender: spec.Operator, Cause: state.Sent, Text: "go", Sent: g.now})
		g.must(err)
	})
}

// step does what tending and the supervisors would: it claims, and begins the turns.
func (g *rig) step() *Floor {
	g.write(func(tx *state.Tx) {
		f := g.Floor(tx)
		g.claim(tx, f, Decide(f), proc.ID{})
	})
	for _, turn := range g.floor().Turns {
		if turn.Status == state.Assigned {
			_, _, err := g.BeginTurn(g.t.Context(), turn, Reader{})
			g.must(err)
		}
	}
	return g.floor()
}

// emit reports an event of the seat's run, twice, as a supervisor may.
func (g *rig) emit(seat string, kind state.EventKind, detail state.Detail) {
	g.f.Helper()
	f := g.floor()
	g.seq++
	event := state.Event{Run: f.Runs[seat].ID, Seq: g.seq, Seat: seat, Message: f.Turns[seat].ID, At: g.now, Kind: kind, Detail: detail}
	g.must(g.Report(g.t.Context(), []state.Event{event, event}))
}

func (g *rig) finish(seat string, end state.Detail) {
	g.emit(seat, state.EventTurnEnd, end)
	g.emit(seat, state.EventExit, state.Detail{Outcome: state.OutcomeOK})
}

// spend has a seat take one turn that costs the dollars.
func (g *rig) spend(seat string, usd float64) {
	g.send(seat)
	g.step()
	g.emit(seat, state.EventUsage, state.Detail{Usage: &state.Usage{USD: &usd, Input: 1}})
	g.finish(seat, state.Detail{Outcome: state.OutcomeOK})
}
