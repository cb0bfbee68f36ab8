package work

import (
	"errors"
	"fmt"
	"slices"

	"corpus/reconciler"
	"corpus/spec"
	"corpus/state"
)

// MaxFindings is the longest text of a verdict.
const MaxFindings = 16 << 10

// Judge records the verdict of the review that the actor's turn is. It takes effect
// when the turn ends. Until then it can be made stricter but not milder, since the
// reviewer may run the maker's code, which could call as the reviewer.
func Judge(tx *state.Tx, by Actor, verdict state.Verdict, text string) (state.Review, error) {
	job, _ := tx.JobOfTurn(by.Turn)
	review := state.Reviews.Last(tx, job.ID)
	turn, _ := tx.Message(by.Turn)
	strictness := []state.Verdict{state.Pass, state.Amend, state.Fail}
	switch {
	case job.Phase == state.JobMaking:
		return review, errors.New("a maker cannot judge its own work: end your turn, and another seat will review it")
	case job.Phase != state.JobReviewing || review.Turn != by.Turn || review.Seat != by.Name || turn.Status != state.Running:
		return review, errors.New("this turn is not a review, so there is nothing to give a verdict on: send your opinion as a message")
	case !slices.Contains(strictness, verdict):
		return review, fmt.Errorf("%q is not a verdict: give pass, amend or fail", verdict)
	case slices.Index(strictness, verdict) < slices.Index(strictness, review.Verdict):
		return review, fmt.Errorf("this review has given the verdict %s, which cannot be softened: end your turn", review.Verdict)
	}
	if err := spec.CheckText("the verdict's text", text, MaxFindings); err != nil {
		return review, err
	}
	review.Verdict, review.Text = verdict, text
	state.Reviews.Put(tx, job.ID, review.N, review)
	return review, nil
}

func (b bench) beginReview(tx *state.Tx, job *state.Job, c state.Sealed) (err error) {
	review := state.Review{N: state.Reviews.Last(tx, job.ID).N + 1, Seat: job.Eyes, Revision: c.Revision, Commit: c.Commit, Candidate: c.N, At: b.Now().UTC()}
	place := b.place(b.proof(), c.Attempt, []string{"CORPUS_CANDIDATE=" + c.Commit})
	if review.Turn, err = b.give(tx, *job, review.N, place, reviewerPrompt(*job, b.request, c)); err != nil {
		return err
	}
	state.Reviews.Put(tx, job.ID, review.N, review)
	job.Phase, job.Turn = state.JobReviewing, review.Turn
	return nil
}

func (b bench) afterReview(tx *state.Tx, job *state.Job) error {
	review := state.Reviews.Last(tx, job.ID)
	turn, _ := tx.Message(review.Turn)
	why, was := cutOff(tx, turn)
	request, _ := tx.Request(job.Request)
	findings := fmt.Sprintf("%s gave %s the verdict %s:\n\n%s", review.Seat, short(review.Commit), review.Verdict, reconciler.Quote(review.Text))
	switch {
	case review.Revision != request.Revision:
		job.Phase, job.Facts = state.JobPreparing, "The request has been revised. Your tree is as you left it."
	case review.Verdict == state.Pass && turn.Status == state.Done: // Until then, it could have been made stricter.
		job.Phase, job.Facts = state.JobPassed, ""
		reconciler.Coordinate(tx, *job, fmt.Sprintf("has passed its review. Nothing lands until `corpus land %s`.\n\n%s", job.Request, findings), b.Now())
	case review.Verdict == state.Amend:
		b.sendBack(tx, job, review.Seat+" asked for an amendment", findings)
	case review.Verdict == state.Fail:
		b.giveUp(tx, job, review.Seat+" failed it", findings)
	case review.Seat != job.Eyes:
		job.Phase = state.JobSealing
	case was:
		reconciler.Park(tx, job, state.JobSealing, why, b.Now())
	case review.Verdict == state.Pass:
		reconciler.Park(tx, job, state.JobSealing, fmt.Sprintf("the turn of %s failed, so its pass does not count. %s", review.Seat, turn.Error), b.Now())
	default:
		reconciler.Park(tx, job, state.JobSealing, fmt.Sprintf("the turn of %s ended with no verdict, which is not a pass. %s", review.Seat, turn.Error), b.Now())
	}
	return nil
}
