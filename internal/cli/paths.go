package cli

import (
	"context"
	"errors"

	"corpus/internal/hosts"
	"corpus/spec"
	"corpus/state"
)

// checkPaths refuses typed paths that a seat may have led elsewhere. Inside a run there
// is no need: the command can read only what its seat can.
func (a *app) checkPaths(ctx context.Context, paths ...string) error {
	if insideRun() {
		return nil
	}
	r, err := a.open(ctx)
	if err != nil {
		return err
	}
	roster, err := state.Read(ctx, r.Store, func(tx *state.Tx) spec.Roster { return tx.Confirmed().Roster })
	for _, path := range paths {
		if path != "" {
			err = errors.Join(err, hosts.CheckUnplanted(r.Project, roster, path))
		}
	}
	return err
}
