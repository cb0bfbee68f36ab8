package reconciler

import (
	"context"
	"errors"

	"corpus/internal/desk"
	"corpus/internal/orderbook"
	"corpus/spec"
	"corpus/state"
)

// RenderBooks brings the order books in the named seats' lockers up to date, or with
// no name all of them. Reading and writing under one lock keeps an older book from
// replacing a newer.
func (r *Reconciler) RenderBooks(ctx context.Context, seats ...string) error {
	return r.Locked(ctx, "render", func() error {
		return r.Store.View(ctx, func(tx *state.Tx) (err error) {
			if len(seats) == 0 {
				seats = tx.OrderBooks()
			}
			placement := r.Placement(tx)
			for _, seat := range seats {
				if seat != spec.Operator && placement.Here(seat) {
					err = errors.Join(err, r.folders(tx, seat).File(desk.OrderBookFile, orderbook.Render(tx, seat)))
				}
			}
			return err
		})
	})
}

// folders returns a seat's folders where they are now, which is not where org.dir says
// until they have been moved.
func (r *Reconciler) folders(tx *state.Tx, seat string) desk.Folders {
	org := tx.Confirmed().Roster.Org
	for _, intent := range intentsOn(tx, r.Machine) {
		if intent.Kind == moveFolders && withBody(intent, func(m folderMove) error { org.Dir = m.From; return nil }) == nil {
			break
		}
	}
	return desk.Of(r.Project, org, seat)
}
