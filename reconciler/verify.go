package reconciler

import (
	"bytes"
	"context"
	"fmt"
	"math"

	"corpus/spec"
	"corpus/state"
)

// Verify checks all in the store that can be checked against the rest of it, and returns
// the number of receipts.
func (r *Reconciler) Verify(ctx context.Context) (receipts int, err error) {
	err = r.Store.View(ctx, func(tx *state.Tx) (err error) {
		if receipts, err = tx.Verify(); err != nil {
			return err
		}
		if err := checkWitnessed(tx); err != nil {
			return err
		}
		return tx.VerifyDerived(r.Now())
	})
	return receipts, err
}

// checkWitnessed compares the confirmed parts with the last receipt of each. A chain that
// has lost its end is unbroken, so only this shows it.
func checkWitnessed(tx *state.Tx) error {
	last := map[spec.Key]state.Receipt{}
	for _, receipt := range tx.Receipts("", math.MaxInt32) {
		if key, ok := Kind(receipt.Kind).part(receipt.Target); ok {
			last[key] = receipt
		}
	}
	for _, part := range tx.ConfirmedParts() {
		receipt := last[part.Key]
		delete(last, part.Key)
		witnessed := receipt.ID != "" && receipt.Generation+1 == part.Generation && bytes.Equal(receipt.Content, part.Body)
		if !witnessed && part.Kind != spec.KindDemotion { // One may end with no receipt of its own.
			return state.Damaged(fmt.Sprintf("the history does not lead to the confirmed %s %q", part.Kind, part.Name))
		}
	}
	for key := range last {
		return state.Damaged(fmt.Sprintf("the confirmed %s %q is missing", key.Kind, key.Name))
	}
	return nil
}
