package work

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"

	"corpus/internal/git"
	"corpus/internal/proc"
	"corpus/reconciler"
	"corpus/spec"
	"corpus/state"
)

// bench is one job as a step finds it.
type bench struct {
	Shop
	step      state.Step
	roster    spec.Roster
	job       state.Job
	request   state.Request
	attempt   state.Attempt
	candidate state.Sealed
	placement reconciler.Placement
}

func (s Shop) bench(tx *state.Tx, step state.Step) bench {
	b := bench{Shop: s, step: step, roster: tx.Confirmed().Roster, attempt: state.Attempts.Last(tx, step.Job), candidate: state.Candidates.Last(tx, step.Job)}
	b.placement = s.Placement(tx)
	b.job, _ = tx.Job(step.Job)
	b.request, _ = tx.Request(b.job.Request)
	return b
}

// errOvertaken says that a job was changed under a step, which then looks again.
var errOvertaken = errors.New("the job has been changed meanwhile")

// advance records a step's outcome, unless the job has left the phase that it was found in.
func (b bench) advance(ctx context.Context, change func(tx *state.Tx, job *state.Job) error) error {
	return b.Store.Update(context.WithoutCancel(ctx), func(tx *state.Tx) error {
		job, _ := tx.Job(b.job.ID)
		if job.Phase != b.job.Phase {
			return errOvertaken
		}
		err := change(tx, &job)
		tx.SaveJob(job)
		return err
	})
}

// Step takes over a claimed step, and takes its job as far as code can. A step looks
// before it acts and records its outcome last, so one that is cut off is taken again.
func (s Shop) Step(ctx context.Context, id string) error {
	self, err := proc.Self()
	if err != nil {
		return err
	}
	lasting := context.WithoutCancel(ctx)
	var step state.Step
	var ours bool
	if err := s.Store.Write(lasting, func(tx *state.Tx) { step, ours = tx.PassStep(id, self, true) }); err != nil || !ours {
		return err
	}
	for first := true; ctx.Err() == nil; first = false {
		b, err := state.Read(lasting, s.Store, func(tx *state.Tx) bench { return s.bench(tx, step) })
		if err != nil {
			return err
		}
		if phase := b.job.Phase; phase != state.JobPreparing && phase != state.JobSealing && (!first || phase != step.Phase) || !b.placement.Takes(b.job) {
			break
		}
		if err := b.take(ctx); errors.Is(err, state.ErrUnreachable) {
			break // That is no fault of the job's, whose step is taken again.
		} else if err != nil && ctx.Err() == nil && !errors.Is(err, errOvertaken) {
			if err := b.park(ctx, b.job.Phase, err.Error()); err != nil && !errors.Is(err, errOvertaken) {
				return err
			}
		}
	}
	return s.release(lasting, step)
}

// release ends a step and starts what follows from it.
func (s Shop) release(ctx context.Context, step state.Step) error {
	if err := s.Store.Write(ctx, func(tx *state.Tx) { tx.EndStep(step, false, s.Now()) }); err != nil {
		return err
	}
	return s.Tend(ctx)
}

func (b bench) take(ctx context.Context) error {
	if err := b.gather(ctx); err != nil {
		return err
	}
	if b.job.Phase == state.JobPreparing || b.job.Phase == state.JobSealing {
		if err := b.Store.View(ctx, func(tx *state.Tx) error { return checkSealed(tx, b.job) }); err != nil {
			return err
		}
	}
	switch b.job.Phase {
	case state.JobPreparing:
		return b.prepare(ctx)
	case state.JobMaking:
		return b.advance(ctx, b.afterMaking)
	case state.JobSealing:
		return b.seal(ctx)
	case state.JobReviewing:
		if b.job.Turn == 0 {
			return b.receive(ctx)
		}
		b.spare(b.proof())
		return b.advance(ctx, b.afterReview)
	case state.JobLanding:
		return b.Locked(ctx, "land", func() error { return b.settle(ctx) })
	case state.JobPushed:
		return b.look(ctx)
	default:
		return nil
	}
}

func (b bench) park(ctx context.Context, resume state.Phase, why string) error {
	return b.advance(ctx, func(tx *state.Tx, job *state.Job) error {
		reconciler.Park(tx, job, resume, why, b.Now())
		return nil
	})
}

// prepare sees to it that the maker has a tree, and gives it a turn.
func (b bench) prepare(ctx context.Context) error {
	b.tidy(ctx)
	// A tree that is here is out of date if the last maker was on another machine.
	if _, sitting := b.roster.Seats[b.attempt.Seat]; !b.prepared() || sitting && !b.placement.Here(b.attempt.Seat) {
		if err := b.prepareTree(ctx, cmp.Or(b.candidate.Commit, b.job.Base)); err != nil {
			return err
		}
	}
	return b.advance(ctx, func(tx *state.Tx, job *state.Job) (err error) {
		request, _ := tx.Request(job.Request)
		attempt := state.Attempt{N: b.attempt.N + 1, Seat: job.Hands, Revision: request.Revision, At: b.Now().UTC()}
		place := b.place(b.made(), attempt.N, git.Identity("AUTHOR", job.Hands), git.Identity("COMMITTER", job.Hands))
		place.Write = []string{place.Dir}
		if attempt.Turn, err = b.give(tx, *job, 0, place, makerPrompt(*job, request, b.checks(request))); err != nil {
			return err
		}
		state.Attempts.Put(tx, job.ID, attempt.N, attempt)
		job.Phase, job.Turn, job.Revision = state.JobMaking, attempt.Turn, request.Revision
		return nil
	})
}

// place returns the setting of a turn in one of the job's trees.
func (b bench) place(tree git.Tree, attempt int, more ...[]string) state.Place {
	env := []string{
		"CORPUS_JOB=" + b.job.ID, "CORPUS_REQUEST=" + b.job.Request, "CORPUS_BASE=" + b.job.Base,
		"CORPUS_TREE=" + tree.Dir(), "CORPUS_ATTEMPT=" + strconv.Itoa(attempt),
	}
	for _, variables := range more {
		env = append(env, variables...)
	}
	return state.Place{Dir: tree.Dir(), Env: env}
}

// give queues a turn for the maker or, from 1, for the reviewer, and returns its id.
func (b bench) give(tx *state.Tx, job state.Job, review int, place state.Place, prompt string) (int64, error) {
	if err := checkSeats(tx, job); err != nil {
		return 0, fmt.Errorf("%w, with `corpus job start %s --hands SEAT --eyes SEAT`", err, job.Request)
	}
	m := state.Message{
		Seat: job.Hands, Sender: spec.System, Cause: state.JobTurn, Thread: job.Thread(review),
		Text: reconciler.Clip(prompt), Parent: job.Cause, Sent: b.Now(),
	}
	if review > 0 {
		m.Seat = job.Eyes
	}
	if !b.Placement(tx).Here(m.Seat) { // The tree is here, so the seat must have changed.
		return 0, errOvertaken
	}
	tx.SetThread(m.Thread, place)
	m, err := reconciler.Post(tx, m)
	return m.ID, err
}

// cutOff says why a turn ended, if that was no doing of its seat's: the operator, a
// budget or the account stopped it. Such a turn costs no amendment.
func cutOff(tx *state.Tx, turn state.Message) (why string, was bool) {
	run, _ := tx.Run(turn.Run)
	why = fmt.Sprintf("the turn of %s was cut off: %s", turn.Seat, cmp.Or(turn.Cancel, turn.Error, string(turn.Status)))
	switch tx.TurnOutcome(turn.ID) {
	case state.OutcomeRateLimited, state.OutcomeLoginExpired, state.OutcomeSpendCap, state.OutcomeSessionLost, state.OutcomeMissing:
		return why, true
	default:
		return why, turn.Status != state.Done && (turn.Status != state.Failed || turn.Cancel != "" || run.Stop == state.StopOperator)
	}
}

func (b bench) afterMaking(tx *state.Tx, job *state.Job) error {
	turn, _ := tx.Message(job.Turn)
	switch why, was := cutOff(tx, turn); {
	case turn.Status != state.Done && turn.Seat != job.Hands:
		job.Phase = state.JobPreparing
		job.Facts = fmt.Sprintf("You take this job over from %s. The tree holds what it had done.\n\n%s", turn.Seat, job.Facts)
	case was:
		reconciler.Park(tx, job, state.JobPreparing, why, b.Now())
	default:
		job.Phase = state.JobSealing
	}
	return nil
}

// sendBack gives the maker another turn with the facts, if the revision has an amendment left.
func (b bench) sendBack(tx *state.Tx, job *state.Job, why, facts string) {
	contract := state.Contracts.Last(tx, job.Request)
	if contract.Amendments >= MaxAmendments {
		b.giveUp(tx, job, fmt.Sprintf("%s, and its %d amendments are used up", why, MaxAmendments), facts)
		return
	}
	contract.Amendments++
	state.Contracts.Put(tx, job.Request, contract.Revision, contract)
	job.Phase = state.JobPreparing
	job.Facts = fmt.Sprintf("Your work has come back, for amendment %d of %d. Your tree is as you left it.\n\n%s", contract.Amendments, MaxAmendments, facts)
}

// giveUp returns the matter to the coordinator.
func (b bench) giveUp(tx *state.Tx, job *state.Job, why, facts string) {
	job.Phase, job.Note, job.Facts = state.JobReturned, why, facts
	reconciler.Coordinate(tx, *job, fmt.Sprintf("is returned to you. %s\n\n%s\n\n%s", Next(tx, *job), reconciler.Quote(why), facts), b.Now())
}
