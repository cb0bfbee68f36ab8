package reconciler

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"corpus/internal/desk"
	"corpus/internal/site"
	"corpus/spec"
	"corpus/state"
)

// The kinds of intent. An intent holds back its target seat, or every seat if it has
// no target, and is carried out once their runs have ended.
const (
	archiveDesk = "archive-desk"
	restoreDesk = "restore-desk"
	moveFolders = "move-folders"
)

type deskArchive struct {
	Dir   string `json:"dir"`
	Label string `json:"label"`
}

type folderMove struct {
	From  string   `json:"from"`
	To    string   `json:"to"`
	Seats []string `json:"seats"`
}

// settleIntents carries out the open intents that can be. Each looks before it acts,
// so one that a crash interrupted is simply carried out again.
func (r *Reconciler) settleIntents(ctx context.Context) error {
	return r.Locked(ctx, "intent", func() error {
		var intents []state.Intent
		var runs map[string]state.Run
		var dirs []string
		err := r.Store.View(ctx, func(tx *state.Tx) error {
			if !r.Placement(tx).gone() {
				intents, runs = intentsOn(tx, r.Machine), r.runsHere(tx)
			}
			if len(intents) == 0 || !r.Store.Shared() {
				return nil
			}
			at, err := site.Load(r.Project)
			dirs = signedDirs(tx, at)
			return err
		})
		if err != nil {
			return err
		}
		var settled []int64
		var refusals []string
		for _, intent := range intents {
			if _, live := runs[intent.Target]; live || intent.Target == "" && len(runs) > 0 {
				if intent.Target == "" {
					break // Later intents expect the folders where this one puts them.
				}
				continue
			}
			if refusal := r.vouchIntent(intent, dirs); refusal != nil {
				refusals = append(refusals, fmt.Sprintf("machine %s has left out the %s that the database asked of it: %v", r.Machine, intent.Kind, refusal))
			} else if failed := r.carryOut(ctx, intent); failed != nil {
				err = errors.Join(err, fmt.Errorf("%s %s: %w", intent.Kind, intent.Target, failed))
				continue
			}
			settled = append(settled, intent.ID)
		}
		return errors.Join(err, r.Store.Write(ctx, func(tx *state.Tx) {
			for _, id := range settled {
				tx.SettleIntent(id)
			}
			for _, refusal := range refusals {
				Notify(tx, "", Clip(refusal), r.Now())
			}
		}))
	})
}

func (r *Reconciler) carryOut(ctx context.Context, intent state.Intent) error {
	folders := func(dir, seat string) desk.Folders { return desk.Of(r.Project, spec.Org{Dir: dir}, seat) }
	switch intent.Kind {
	case archiveDesk:
		return withBody(intent, func(a deskArchive) error { return folders(a.Dir, intent.Target).Archive(a.Label) })
	case writeSquad:
		return withBody(intent, func(w squadWrite) error { return r.writeSquad(ctx, intent.Target, w) })
	case restoreDesk:
		return withBody(intent, func(a deskArchive) error { return folders(a.Dir, intent.Target).Restore(a.Label) })
	case editSources:
		return withBody(intent, func(edit sourceEdit) error { return r.writeSources(ctx, edit) })
	case moveFolders:
		return withBody(intent, func(m folderMove) (err error) {
			for _, seat := range m.Seats {
				err = errors.Join(err, folders(m.From, seat).MoveTo(folders(m.To, seat)))
			}
			return err
		})
	default:
		return errors.New("this version of corpus does not know the intent")
	}
}

func withBody[T any](intent state.Intent, act func(T) error) error {
	var body T
	if err := json.Unmarshal(intent.Body, &body); err != nil {
		return err
	}
	return act(body)
}
