package reconciler

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"time"

	"corpus/internal/project"
	"corpus/internal/squad"
	"corpus/spec"
	"corpus/state"
)

// observeSquads looks at the squads that are edited or have proposals, and at no other.
// It reads their folders again, since corpus itself may have written them after the
// declarations were loaded, and what they held then must not pass for an edit.
func (r *Reconciler) observeSquads(tx *state.Tx, want spec.Roster) (seen ObservedSquads, err error) {
	seen = ObservedSquads{Folders: map[string]string{}, Revisions: map[string]state.Revision{}, Behind: map[string]bool{}}
	if len(want.Squads) == 0 {
		return seen, nil
	}
	if seen.Checkout, err = filepath.Rel(r.Project.Root, r.Project.Checkout); err != nil {
		return seen, err
	}
	seen.Proposals = tx.OpenSquadProposals()
	proposed, intents := map[string]bool{}, tx.Intents()
	for _, proposal := range seen.Proposals {
		proposed[proposal.Squad], seen.Revisions[proposal.Install.Digest] = true, tx.Revision(proposal.Install.Digest)
	}
	confirmed := tx.Confirmed().Roster.Squads
	for name, declared := range want.Squads {
		installed, dir := confirmed[name].Digest, spec.SquadDir(name)
		if declared.Digest == installed && !proposed[name] {
			continue
		}
		seen.Revisions[installed] = tx.Revision(installed)
		if slices.ContainsFunc(intents, func(i state.Intent) bool { return i.Target == dir }) {
			continue
		}
		files, err := squad.Read(r.Project.Checkout, dir)
		folder := files.Digest()
		if err != nil || folder != declared.Digest && folder != installed {
			return seen, errors.Join(fmt.Errorf("%s changed while it was being read: try again", dir), err)
		}
		if seen.Folders[name] = folder; folder != installed {
			seen.Revisions[folder] = state.Revision{Digest: folder, Manifest: declared.Manifest, Files: files}
			seen.Behind[name] = want.Org.Remote != "" && replacedByCorpus(tx.SquadInstalls(name), folder)
		}
	}
	return seen, nil
}

// replacedByCorpus reports whether a revision is one that has been replaced since the
// operator last installed an edit. A folder that holds it has not been pulled.
func replacedByCorpus(installs []state.SquadReceipt, digest string) bool {
	for _, receipt := range slices.Backward(installs) {
		if receipt.Install.Operation == state.EditedFiles {
			break
		}
		if receipt.Install.Before == digest {
			return true
		}
	}
	return false
}

// writeSquad is the intent to bring a squad's folder into line with what was installed.
// Its target is that folder, so it holds back no seat.
const writeSquad = "write-squad"

type squadWrite struct {
	Checkout string `json:"checkout"`
	Before   string `json:"before"`
	After    string `json:"after"`
}

func (e effects) installSquad(a Action) {
	var install state.Install
	_ = json.Unmarshal(a.Content, &install) // The planner has just encoded it.
	if install.Operation == state.EditedFiles {
		e.tx.KeepRevision(e.squads.Revisions[install.Digest])
		return
	}
	write := squadWrite{e.squads.Checkout, install.Before, install.Digest}
	e.tx.AddIntent(state.Intent{Action: a.ID, Kind: writeSquad, Machine: e.machine, Target: spec.SquadDir(a.Target), Body: encode(write)})
}

func (r *Reconciler) writeSquad(ctx context.Context, dir string, w squadWrite) error {
	var before, after spec.Tree
	var roster spec.Roster
	err := r.Store.View(ctx, func(tx *state.Tx) error {
		before, after, roster = tx.Revision(w.Before).Files, tx.Revision(w.After).Files, tx.Confirmed().Roster
		return nil
	})
	// Nobody has signed the intent, and another machine may have installed a later revision.
	if err != nil || roster.Squads[path.Base(dir)].Digest != w.After {
		return err
	}
	org, err := roster.Org, squad.Rewrite(filepath.Join(r.Project.Root, w.Checkout), dir, before, after)
	var trouble string
	switch {
	case errors.Is(err, squad.ErrEdited) || errors.Is(err, fs.ErrNotExist):
		trouble = fmt.Sprintf("was left as it is, because %v; see `corpus plan`", err)
	case err != nil || org.Remote == "":
		return err
	default:
		if err = r.shareSquad(ctx, org, dir, w); err == nil || ctx.Err() != nil {
			return err
		}
		trouble = fmt.Sprintf("may not have reached %s: %v; see that it is committed and pushed from %s", org.Remote, err, r.Machine)
	}
	text := fmt.Sprintf("revision %s is installed, but %s %s", Short(w.After), dir, trouble)
	return r.Store.Write(ctx, func(tx *state.Tx) { Notify(tx, "", text, r.Now()) })
}

// UnpackSquad records which revision of its squad a run has, and returns it with a
// folder that holds its files. The folder is named by the digest, so that a
// conversation's paths and its prompt cache last from run to run.
func (r *Reconciler) UnpackSquad(ctx context.Context, a Assignment) (revision state.Revision, dir string, err error) {
	name := a.Seat().Squad
	err = r.Store.Write(ctx, func(tx *state.Tx) {
		revision = tx.Revision(cmp.Or(a.Place.Revision, a.Roster.Squads[name].Digest))
		if !a.Place.Apart {
			tx.RunBeganWith(a.Run.ID, name, revision.Digest)
		}
	})
	if err == nil && r.Store.Shared() { // The digest that was signed covers only the files.
		var loaded spec.SquadResult
		if loaded, err = r.LoadSquadApart(ctx, Draft{name, revision.Files}); err == nil && loaded.Manifest.Name == "" {
			err = fmt.Errorf("revision %s of %s does not load: %w", Short(revision.Digest), name, loaded.Diagnostics)
		}
		revision.Manifest = loaded.Manifest
	}
	if err != nil {
		return revision, "", err
	}
	parent, err := r.Project.MakeControl(spec.SquadsDir)
	if err != nil {
		return revision, "", err
	}
	dir = filepath.Join(parent, revision.Digest[:2*idBytes])
	return revision, dir, r.Locked(ctx, "unpack", func() error {
		if files, err := squad.Read(parent, filepath.Base(dir)); err == nil && files.Digest() == revision.Digest {
			return nil
		}
		return errors.Join(project.RemoveAll(dir), squad.Write(dir, revision.Files))
	})
}

// LoadSquadCommand is the hidden command of corpus that prints the result of [spec.LoadSquad] for a [Draft].
const LoadSquadCommand = "evaluate-squad"

// Draft is the files of a squad that may not be valid.
type Draft struct {
	Name  string    `json:"name"`
	Files spec.Tree `json:"files"`
}

// LoadSquadApart is [spec.LoadSquad] in a child process, since a seat may have written the CUE.
func (r *Reconciler) LoadSquadApart(ctx context.Context, d Draft) (spec.SquadResult, error) {
	return apart[spec.SquadResult](ctx, r.Project, LoadSquadCommand, encode(d))
}

// maxProposals is the most installs that may wait for one squad.
const maxProposals = 8

// ProposeInstall puts an install in the plan, and returns the id of its action. The
// revision must be in the store. Proposing the same again gives the same id.
func ProposeInstall(tx *state.Tx, name string, install state.Install, now time.Time) (string, error) {
	confirmed := tx.Confirmed()
	if confirmed.Roster.Squads[name].Digest != install.Before {
		return "", fmt.Errorf("this change was made for revision %s of %s, which is no longer the installed one: make it again", Short(install.Before), name)
	}
	generation := confirmed.Generations[squadKey(name)]
	id := installTerms(name, generation, install).id(state.Identity.Get(tx))
	others := slices.DeleteFunc(tx.OpenSquadProposals(), func(p state.SquadProposal) bool { return p.Squad != name || p.Action == id })
	if len(others) >= maxProposals {
		return "", fmt.Errorf("%d changes to %s are waiting, which is the limit: the operator must confirm one, or use `corpus squad withdraw`", len(others), name)
	}
	tx.AddSquadProposal(state.SquadProposal{Action: id, Squad: name, Generation: generation, Install: install, Made: now})
	return id, nil
}
