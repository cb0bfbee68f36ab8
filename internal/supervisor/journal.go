package supervisor

import (
	"context"
	"errors"
	"slices"
	"time"

	"corpus/reconciler"
	"corpus/state"
)

const (
	// batchWindow is how long output may wait to be committed with what follows it.
	batchWindow = 15 * time.Millisecond
	// maxOutput is the most that is kept of one turn, or of the time between two.
	maxOutput = 64 << 20
	// eventCost is what an event counts for besides its text.
	eventCost = 128
	// maxJoined is the length up to which pieces of text become one event.
	maxJoined = 32 << 10
	// storePatience is how long a store that fails is tried again.
	storePatience = 2 * time.Minute
	storeRetry    = 250 * time.Millisecond
	// restartPatience is how long a turn goes on while its database may only be restarting.
	restartPatience = 30 * time.Second
)

// journal numbers a run's events and reports them in batches.
type journal struct {
	r       *reconciler.Reconciler
	run     state.Run
	seq     int64
	turn    int64
	output  int
	pending []state.Event
	// tried counts the pending events that a flush has sent, and kept those that are on disk.
	tried, kept int
	// cutOff is set once the store has been given up.
	cutOff bool
	// due fires when the pending events should be flushed. It is nil when there are none.
	due <-chan time.Time
	// failing is told each time that the store does not take them.
	failing func(error)
}

// beginTurn attributes further events to a turn, or with 0 to none.
func (j *journal) beginTurn(turn int64) { j.turn, j.output = turn, 0 }

func (j *journal) overflowed() bool { return j.output > maxOutput }

// add queues an event that can wait a moment.
func (j *journal) add(kind state.EventKind, detail state.Detail) {
	if j.overflowed() {
		return
	}
	j.output += len(detail.Text) + eventCost
	streamed := slices.Contains([]state.EventKind{state.EventText, state.EventThought, state.EventLog}, kind)
	if n := len(j.pending); n > 0 && streamed && j.due != nil {
		if last := &j.pending[n-1]; last.Kind == kind && last.Agent == detail.Agent && len(last.Text) < maxJoined {
			last.Text += detail.Text
			j.output -= eventCost
			return
		}
	}
	j.queue(kind, detail)
	if j.overflowed() {
		j.note("the output is over its limit, and the rest is not kept")
	}
}

// addUsage queues spend that can wait a moment, adding it to any of its sort that waits already.
func (j *journal) addUsage(detail state.Detail) {
	// What a flush has tried may be in the store, and must not change.
	for _, e := range slices.Backward(j.pending[j.tried:]) {
		if e.Kind != state.EventUsage {
			continue
		}
		if e.Message == j.turn && e.Name == detail.Name && e.Agent == detail.Agent && e.Usage.Absorb(*detail.Usage) {
			return
		}
		if e.Usage.Tokens() == 0 || detail.Usage.Tokens() == 0 { // Dollars alone settle the tokens before them, so order counts.
			break
		}
	}
	j.queue(state.EventUsage, detail)
}

// note puts corpus's own remark in the transcript.
func (j *journal) note(text string) {
	j.queue(state.EventLog, state.Detail{Text: "corpus: " + text + "\n"})
}

func (j *journal) queue(kind state.EventKind, detail state.Detail) {
	j.seq++
	j.pending = append(j.pending, state.Event{Run: j.run.ID, Seq: j.seq, Seat: j.run.Seat, Message: j.turn, At: j.r.Now(), Kind: kind, Detail: detail})
	if j.due == nil {
		j.due = time.After(batchWindow)
	}
}

// report makes an event durable, with all before it.
func (j *journal) report(ctx context.Context, kind state.EventKind, detail state.Detail) error {
	j.queue(kind, detail)
	return j.flush(ctx)
}

// flush reports the pending events. A repeat is harmless, so it can try again. Meanwhile
// they are on disk, so that they are counted even if this process does not last.
func (j *journal) flush(ctx context.Context) error {
	j.due, j.tried = nil, len(j.pending)
	if len(j.pending) == 0 {
		return nil
	}
	for began := time.Now(); ; time.Sleep(storeRetry) {
		brief, cancel := context.WithTimeout(ctx, storeRetry)
		err := j.r.Report(brief, j.pending)
		if cancel(); err == nil {
			j.pending, j.tried, j.cutOff = nil, 0, false
			j.keep()
			return nil
		}
		if j.keep(); j.r.Store.Severed() && j.kept == len(j.pending) {
			return nil // The run is being ended, and goes on to collect its last spend.
		}
		if !errors.Is(err, state.ErrUnreachable) || time.Since(began) > restartPatience {
			j.failing(err)
		}
		if j.cutOff || time.Since(began) > storePatience || j.r.Store.Gone() || j.r.Store.Severed() {
			j.cutOff = true
			return err
		}
	}
}

// keep makes the disk hold the pending events. If it cannot, they are still in memory.
func (j *journal) keep() {
	if len(j.pending) != j.kept && j.r.KeepUnreported(j.run.ID, j.pending) == nil {
		j.kept = len(j.pending)
	}
}
