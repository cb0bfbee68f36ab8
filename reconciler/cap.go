package reconciler

import "corpus/state"

// enforceCap interrupts a turn whose thread has spent all that its place allows. The
// run's own supervisor does this, so the cap holds if whoever set it has gone.
func enforceCap(tx *state.Tx, e state.Event) {
	run, _ := tx.Run(e.Run)
	if limit := tx.Thread(run.Thread).Cap; run.Thread != "" && limit != (state.Spend{}) && tx.ThreadSpend(run.Thread).Reaches(limit) {
		tx.CancelTurn(e.Message, "it reached the budget that it was given")
	}
}
