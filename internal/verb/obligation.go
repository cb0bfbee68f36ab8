package verb

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"corpus/internal/orderbook"
	"corpus/internal/transcript"
	"corpus/reconciler"
	"corpus/spec"
	"corpus/state"
)

// ObligationOutput is one obligation as a verb has left it.
type ObligationOutput struct {
	state.Obligation
	// Notice says what could not be done besides.
	Notice string `json:"notice,omitempty"`
}

// changeBook makes a change to one obligation, and renders the order books that it touches.
func changeBook(ctx context.Context, r *reconciler.Reconciler, change func(*state.Tx) (state.Obligation, error)) (out ObligationOutput, err error) {
	var seats []string
	err = r.Store.Update(ctx, func(tx *state.Tx) (err error) {
		out.Obligation, err = change(tx)
		seats = []string{out.Seat}
		for _, carried := range tx.CarriedBy(out.ID) { // These may have opened again.
			seats = append(seats, carried.Seat)
		}
		return err
	})
	if err != nil {
		return ObligationOutput{}, err
	}
	if err := r.RenderBooks(context.WithoutCancel(ctx), slices.Compact(seats)...); err != nil {
		out.Notice = "it is recorded, but: " + err.Error()
	}
	return out, nil
}

// ObligationAddInput is a new obligation.
type ObligationAddInput struct {
	Seat     string   `json:"seat,omitempty" jsonschema:"who owes it; you by default"`
	What     string   `json:"what" jsonschema:"what is owed"`
	DoneWhen string   `json:"doneWhen" jsonschema:"the outcome that shows it is done, not the route to it"`
	Due      string   `json:"due,omitempty" jsonschema:"a date such as 2027-03-01, or a time from now such as 7d"`
	Needs    []string `json:"needs,omitempty" jsonschema:"ids of the obligations or requests that it waits for"`
	Carrier  string   `json:"carrier,omitempty" jsonschema:"id of the open request or obligation that will deliver it"`
}

// ObligationAdd records something that is owed.
func ObligationAdd() Verb[ObligationAddInput, ObligationOutput] {
	return Verb[ObligationAddInput, ObligationOutput]{
		Name: "obligation_add", For: Anyone,
		Description: "Record something that a seat owes. It outlasts every holder until it is closed with evidence. It starts no turn.",
		run: func(ctx context.Context, r *reconciler.Reconciler, c Caller, in ObligationAddInput) (ObligationOutput, error) {
			return changeBook(ctx, r, func(tx *state.Tx) (state.Obligation, error) { return addObligation(tx, c, in, r.Now()) })
		},
	}
}

func addObligation(tx *state.Tx, c Caller, in ObligationAddInput, now time.Time) (o state.Obligation, err error) {
	o = state.Obligation{ID: tx.NewObligationID(), Status: state.ObligationOpen, Asker: c.Name, Protected: c.Is != Seats, Added: now, Handed: now}
	if o.Seat, err = ownSeat(c, in.Seat); err == nil && o.Seat != c.Name {
		err = checkRoute(tx.Confirmed().Roster, c, o.Seat)
	}
	var whatErr, doneErr error
	o.What, whatErr = cleanText("what is owed", in.What, spec.MaxObligationText)
	o.DoneWhen, doneErr = cleanText("the done-when", in.DoneWhen, spec.MaxObligationText)
	if err := errors.Join(err, whatErr, doneErr, setDue(tx, &o, in.Due, now), setNeeds(tx, &o, in.Needs), setCarrier(tx, &o, in.Carrier)); err != nil {
		return o, err
	}
	tx.SaveObligation(o)
	return o, nil
}

func setDue(tx *state.Tx, o *state.Obligation, due string, now time.Time) (err error) {
	if due == "" {
		o.Due, o.Deadline = "", time.Time{}
		return nil
	}
	org := tx.Confirmed().Roster.Org
	if wait := spec.Duration(0); wait.UnmarshalText([]byte(due)) == nil && wait > 0 {
		due = now.Add(wait.Std()).In(org.Location()).Format(time.RFC3339)
	}
	if o.Deadline, err = org.Deadline(due); err != nil {
		return fmt.Errorf("%w: give a date such as 2027-03-01, a time such as 2027-03-01T17:00:00Z, or a time from now such as 7d", err)
	}
	o.Due = due
	return nil
}

func setNeeds(tx *state.Tx, o *state.Obligation, needs []string) error {
	if len(needs) > spec.MaxNeeds {
		return fmt.Errorf("an obligation can need at most %d others: split it", spec.MaxNeeds)
	}
	o.Needs = nil
	for _, need := range needs {
		id, err := onlyID("obligation or request", need, tx.CarrierIDs)
		if err != nil {
			return err
		}
		if id == o.ID {
			return fmt.Errorf("%s cannot need itself", id)
		}
		if !slices.Contains(o.Needs, id) {
			o.Needs = append(o.Needs, id)
		}
	}
	return nil
}

func setCarrier(tx *state.Tx, o *state.Obligation, carrier string) (err error) {
	if o.Carrier = ""; carrier == "" {
		return nil
	}
	if o.Carrier, err = onlyID("obligation or request", carrier, tx.CarrierIDs); err != nil {
		return err
	}
	return orderbook.CheckCarrier(tx, o.ID, o.Carrier)
}

// findObligation returns the obligation whose id begins with prefix.
func findObligation(tx *state.Tx, prefix string) (state.Obligation, error) {
	id, err := onlyID("obligation", prefix, tx.ObligationIDs)
	o, _ := tx.Obligation(id)
	return o, err
}

// ownObligation is findObligation for one that the caller may change.
func ownObligation(tx *state.Tx, c Caller, prefix string) (state.Obligation, error) {
	o, err := findObligation(tx, prefix)
	if err == nil && c.Is == Seats && c.Name != o.Seat && c.Name != o.Asker {
		err = fmt.Errorf("%s is owed by %s and was asked for by %s, so it is not yours to change: send one of them your evidence", o.ID, o.Seat, o.Asker)
	}
	return o, err
}

// ObligationAmendInput changes the fields that it has.
type ObligationAmendInput struct {
	ID      string    `json:"id"`
	Due     *string   `json:"due,omitempty" jsonschema:"a new due date, or empty for none"`
	Needs   *[]string `json:"needs,omitempty" jsonschema:"the ids that it waits for, in place of the old ones"`
	Carrier *string   `json:"carrier,omitempty" jsonschema:"a new carrier, or empty for none"`
	Keep    string    `json:"keep,omitempty" jsonschema:"why a proposal to cancel it is declined or withdrawn"`
}

// ObligationAmend changes when an obligation is due and how it will be delivered, but never what is owed.
func ObligationAmend() Verb[ObligationAmendInput, ObligationOutput] {
	return Verb[ObligationAmendInput, ObligationOutput]{
		Name: "obligation_amend", For: Anyone,
		Description: "Change an open obligation's due date, dependencies or carrier.",
		run: func(ctx context.Context, r *reconciler.Reconciler, c Caller, in ObligationAmendInput) (ObligationOutput, error) {
			return changeBook(ctx, r, func(tx *state.Tx) (state.Obligation, error) { return amendObligation(tx, c, in, r.Now()) })
		},
	}
}

func amendObligation(tx *state.Tx, c Caller, in ObligationAmendInput, now time.Time) (state.Obligation, error) {
	o, err := ownObligation(tx, c, in.ID)
	if err = cmp.Or(err, orderbook.StillOpen(o)); err != nil {
		return o, err
	}
	switch {
	case o.Declared && (in.Due != nil || in.Needs != nil):
		return o, fmt.Errorf("%s is declared, so its due date and needs change in the roster", o.ID)
	case o.Protected && c.Is == Seats && in.Due != nil:
		return o, fmt.Errorf("the operator asked for %s, so only the operator can change when it is due: send the reason", o.ID)
	}
	if in.Due != nil {
		err = setDue(tx, &o, *in.Due, now)
	}
	if in.Needs != nil {
		err = errors.Join(err, setNeeds(tx, &o, *in.Needs))
	}
	if in.Carrier != nil {
		err = errors.Join(err, setCarrier(tx, &o, *in.Carrier))
	}
	if in.Keep != "" {
		err = errors.Join(err, keepObligation(tx, c, &o, in.Keep, now))
	}
	tx.SaveObligation(o)
	return o, err
}

// keepObligation ends a proposal to cancel, and tells the other party.
func keepObligation(tx *state.Tx, c Caller, o *state.Obligation, why string, now time.Time) error {
	if o.Proposal == "" {
		return fmt.Errorf("nobody proposes to cancel %s", o.ID)
	}
	o.Proposal = ""
	told := spec.Operator
	if c.Is != Seats {
		told = o.Seat
	}
	_, err := reconciler.Post(tx, state.Message{
		Seat: told, Sender: c.Name, Cause: state.Notice, Status: state.Posted, Sent: now, Text: fmt.Sprintf("%s is not to be cancelled, and stays open: %s", o.ID, why),
	})
	return err
}

// ObligationCloseInput says how an obligation ends.
type ObligationCloseInput struct {
	ID       string                 `json:"id"`
	As       state.ObligationStatus `json:"as" jsonschema:"done, cancelled or moved"`
	MovedTo  string                 `json:"movedTo,omitempty" jsonschema:"if moved, the id of the open obligation or request that takes it over"`
	Evidence string                 `json:"evidence" jsonschema:"what a reader can check: a commit, a finding, a path, a result"`
	Propose  bool                   `json:"propose,omitempty" jsonschema:"only propose the cancellation to the operator"`
}

// ObligationClose closes an obligation, or proposes to cancel it.
func ObligationClose() Verb[ObligationCloseInput, ObligationOutput] {
	return Verb[ObligationCloseInput, ObligationOutput]{
		Name: "obligation_close", For: Anyone,
		Description: "Close an obligation, with evidence. You cannot cancel what the operator asked for, but can propose to.",
		run: func(ctx context.Context, r *reconciler.Reconciler, c Caller, in ObligationCloseInput) (ObligationOutput, error) {
			return changeBook(ctx, r, func(tx *state.Tx) (state.Obligation, error) { return closeObligation(tx, c, in, r.Now()) })
		},
	}
}

func closeObligation(tx *state.Tx, c Caller, in ObligationCloseInput, now time.Time) (state.Obligation, error) {
	o, err := ownObligation(tx, c, in.ID)
	evidence, evidenceErr := cleanText("the evidence", in.Evidence, spec.MaxObligationText)
	if err = cmp.Or(err, orderbook.StillOpen(o), evidenceErr); err != nil {
		return o, err
	}
	closing, cancels := orderbook.Closing{Status: in.As, Evidence: evidence, By: c.Name, At: now}, in.As == state.ObligationCancelled
	switch {
	case !cancels && in.As != state.ObligationDone && in.As != state.ObligationMoved:
		return o, fmt.Errorf("an obligation closes as done, cancelled or moved, not as %q", in.As)
	case (in.As == state.ObligationMoved) != (in.MovedTo != ""):
		return o, errors.New("name a carrier if it is moved, and only then")
	case in.Propose && !cancels:
		return o, errors.New("only a cancellation can be proposed")
	case in.Propose:
		return proposeCancellation(tx, o, closing), nil
	case cancels && o.Protected && c.Is != Operators:
		return o, fmt.Errorf("the operator asked for %s, so only the operator can cancel it: repeat this with --propose (propose: true) to put it to them", o.ID)
	case in.MovedTo != "":
		if closing.Carrier, err = onlyID("obligation or request", in.MovedTo, tx.CarrierIDs); err != nil {
			return o, err
		}
	}
	return orderbook.Close(tx, o, closing)
}

func proposeCancellation(tx *state.Tx, o state.Obligation, c orderbook.Closing) state.Obligation {
	if o.Proposal == "" {
		reconciler.Notify(tx, "", fmt.Sprintf("%s proposes to cancel the obligation %s (%s), because: %s\n"+
			"Agree with `corpus obligation close %[2]s --cancelled --evidence TEXT`, or decline with `corpus obligation amend %[2]s --keep WHY`.",
			c.By, o.ID, transcript.Fold(o.What), transcript.Fold(c.Evidence)), c.At)
	}
	o.Proposal = c.By + ": " + c.Evidence
	tx.SaveObligation(o)
	return o
}
