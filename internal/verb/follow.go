package verb

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"corpus/internal/transcript"
	"corpus/internal/work"
	"corpus/reconciler"
	"corpus/state"
)

// Follow waits until a job stops or ends, showing each of its turns to the watcher. It
// is for the operator: a seat that waited would hold a turn slot that the job needs.
func Follow(ctx context.Context, r *reconciler.Reconciler, typed string, watch func(state.Event)) (work.JobReport, error) {
	f := follower{r: r}
	err := r.Store.View(ctx, func(tx *state.Tx) (err error) {
		f.job, err = work.FindJob(tx, typed)
		return err
	})
	if err != nil {
		return work.JobReport{}, err
	}
	err = r.Await(ctx, state.Work|state.Transcripts, func() (over bool, err error) {
		var unsettled error
		if time.Since(f.tended) >= tendEvery {
			f.tended, unsettled = time.Now(), r.Tend(ctx)
		}
		var events []state.Event
		err = r.Store.View(ctx, func(tx *state.Tx) (err error) {
			events = f.news(tx)
			over, err = f.judge(ctx, tx)
			return err
		})
		for _, event := range events {
			watch(event)
		}
		if err != nil {
			return true, errors.Join(err, unsettled)
		}
		return over, nil
	})
	if ctx.Err() != nil {
		err = fmt.Errorf("stopped waiting, and job %s goes on: see `corpus job list`, or end it with `corpus job cancel %[1]s`", f.job.ID)
	}
	return reportJob(ctx, r, f.job, err)
}

type follower struct {
	r      *reconciler.Reconciler
	job    state.Job
	tended time.Time
	// turn is the earliest that may have more to show, and seen the last event shown.
	turn, seen int64
}

// news returns the events of the job's turns that have not been returned yet.
func (f *follower) news(tx *state.Tx) (events []state.Event) {
	f.job, _ = tx.Job(f.job.ID)
	if f.turn == 0 && f.job.Phase != state.JobMaking {
		f.turn = f.job.Turn + 1 // What came before a job was taken up again is not news.
	}
	var turns []int64
	for _, attempt := range state.Attempts.Of(tx, f.job.ID) {
		turns = append(turns, attempt.Turn)
	}
	for _, review := range state.Reviews.Of(tx, f.job.ID) {
		turns = append(turns, review.Turn)
	}
	for _, turn := range slices.Sorted(slices.Values(turns)) {
		if turn < f.turn {
			continue
		}
		f.turn = turn
		for event := range transcript.Turn(tx, turn, f.seen) {
			f.seen, events = event.ID, append(events, event)
		}
	}
	return events
}

func (f *follower) judge(ctx context.Context, tx *state.Tx) (over bool, err error) {
	if f.job.Phase.Waiting() || !f.job.Ended.IsZero() {
		return true, nil
	}
	switch turn, _ := tx.Message(f.job.Turn); {
	case state.Down(f.r.Machine).Get(tx):
		err = errors.New("corpus has been stopped")
	case turn.Status == state.Parked:
		err = fmt.Errorf("its turn is parked: run `corpus resume %s`", turn.Seat)
	case turn.Status == state.Queued:
		err = f.r.CheckHold(ctx, f.r.Floor(tx), turn.Seat)
	}
	if err != nil {
		return true, fmt.Errorf("%w; job %s keeps its place", err, f.job.ID)
	}
	return false, nil
}
