package reconciler

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"corpus/internal/desk"
	"corpus/internal/handoff"
	"corpus/internal/transcript"
	"corpus/state"
)

// Reader is what a supervisor knows of the agent that will read a prompt.
type Reader struct {
	// Model is set if it reads [Prompt.Full]. A plain command gets only [Prompt.Text].
	Model bool
	// Blank is set for the first turn of a conversation that resumes none.
	Blank bool
}

// Prompt is what a turn says.
type Prompt struct {
	// Text is the message as its sender wrote it, and Full is all that a model is told.
	Text, Full string
	// Remark is for the transcript: what could not be filed for the agent.
	Remark error
}

// compose returns a turn's prompt. It shares the transaction that begins the turn, so
// that a baton can never reach the holder that it retires.
//
// A successor's briefing is a turn of its own, so that an ordinary turn's text is only
// ever its sender's. A model that has had no such turn reads it before the message.
func (r *Reconciler) compose(tx *state.Tx, run state.Run, turn state.Message, reader Reader) (Prompt, papers) {
	p := Prompt{Text: turn.Text, Full: Marked(turn)}
	if run.Thread != "" || turn.Cause != state.Briefing && !reader.Model {
		return p, papers{}
	}
	if _, arrived := tx.Briefed(run.Holder); turn.Cause != state.Briefing && arrived && !reader.Blank {
		p.Full = reminder(tx, run.Seat) + p.Full
		return p, papers{}
	}
	briefing, files := r.gather(tx, run.Seat)
	tx.OfferBriefing(run.Seat, run.Holder, turn.ID)
	switch {
	case turn.Cause == state.Briefing:
		p.Text = briefing.String()
		p.Full = p.Text
	case briefing.Empty():
		p.Full = reminder(tx, run.Seat) + p.Full
	default:
		p.Full = briefing.String() + "\n# Your turn\n\n" + p.Full
	}
	return p, files
}

// reminder tells a model of what waits for it without starting a turn.
func reminder(tx *state.Tx, seat string) string {
	const enough = 1000
	owed, unread := tx.CountOwed(seat, enough), tx.CountWaiting(seat, state.Posted)
	if owed+unread == 0 {
		return ""
	}
	count := fmt.Sprint(owed)
	if owed == enough {
		count += " or more"
	}
	return fmt.Sprintf("(Open obligations: %s, see obligation_list. Unread notices: %d, see inbox.)\n\n", count, unread)
}

// papers are the files that a briefing refers to.
type papers struct {
	folders desk.Folders
	// transcript is the name, in the desk, of the file that has the events.
	transcript string
	events     []state.Event
	// unreceived are filed again, in case a crash came between the store and the locker.
	unreceived map[state.Handoff]state.Words
}

func (r *Reconciler) gather(tx *state.Tx, seat string) (handoff.Briefing, papers) {
	const maxEvents = 2000
	b, p := handoff.Gather(tx, seat, r.Now()), papers{folders: r.folders(tx, seat), unreceived: map[state.Handoff]state.Words{}}
	if b.Lost.ID != 0 {
		p.transcript, p.events = "scratch/predecessor-transcript.txt", tx.TenureEvents(seat, b.LastRetired(), b.Lost.ID, maxEvents)
		b.Transcript = filepath.Join(p.folders.Desk, p.transcript)
	}
	for _, baton := range b.Batons {
		if baton.Received.IsZero() {
			p.unreceived[baton.Handoff] = tx.Words(baton.ID)
		}
	}
	return b, p
}

func (p papers) fileTranscript() (err error) {
	if p.transcript != "" {
		_, err = desk.Write(p.folders.Desk, p.transcript, transcript.File(p.events))
	}
	return err
}

func (p papers) file() error {
	err := p.fileTranscript()
	for h, words := range p.unreceived {
		err = errors.Join(err, fileWords(p.folders, h, words))
	}
	return err
}

// Brief returns the briefing that a new holder of the seat would get now.
func (r *Reconciler) Brief(ctx context.Context, seat string) (string, error) {
	var briefing handoff.Briefing
	var files papers
	err := r.Store.View(ctx, func(tx *state.Tx) error {
		briefing, files = r.gather(tx, seat)
		return FindSeat(tx.Confirmed().Roster, seat)
	})
	if err != nil {
		return "", err
	}
	if files.fileTranscript() != nil {
		briefing.Transcript = fmt.Sprintf("`corpus logs %s`", seat)
	}
	return briefing.String(), nil
}
