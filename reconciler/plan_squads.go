package reconciler

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"corpus/internal/squad"
	"corpus/spec"
	"corpus/state"
)

// The kinds of action on a squad.
const (
	SquadInstall Kind = state.InstallKind
	SquadRemove  Kind = "squad-remove"
)

// ObservedSquads is what the planner knows of the squads that may change.
type ObservedSquads struct {
	// Checkout is the work tree that holds their folders, relative to the main one.
	Checkout string
	// Folders holds the digest of each such squad's folder. It is empty while corpus is writing the folder.
	Folders map[string]string
	// Behind marks those whose folder has yet to follow an install on another machine.
	Behind    map[string]bool
	Proposals []state.SquadProposal
	// Revisions holds all that are named here or installed for those squads, by digest.
	Revisions map[string]state.Revision
}

func squadKey(name string) spec.Key { return spec.Key{Kind: spec.KindSquad, Name: name} }

func planSquads(want spec.Roster, have Observed) (actions []Action) {
	for _, name := range spec.Names(want.Squads) {
		folder, installed := have.Squads.Folders[name], have.Roster.Squads[name].Digest
		if folder != "" && folder != installed {
			action := have.install(name, state.Install{Operation: state.EditedFiles, Before: installed, Digest: folder})
			if have.Squads.Behind[name] {
				action.Blocked = have.unwritable(name) + "; to go back, use `corpus squad restore`"
			}
			actions = append(actions, action)
		}
		for _, proposal := range have.Squads.Proposals {
			if proposal.Squad == name {
				action := have.install(name, proposal.Install)
				action.Blocked = have.unwritable(name)
				actions = append(actions, action)
			}
		}
	}
	for _, name := range spec.Names(have.Roster.Squads) {
		if _, kept := want.Squads[name]; !kept {
			removal := have.change(SquadRemove, squadKey(name), encode(have.Roster.Squads[name]), nil)
			actions = append(actions, removal.because("it is no longer declared; its folder, revisions and history stay"))
		}
	}
	return actions
}

// unwritable says why corpus must not rewrite a squad's folder, or is empty if it may.
func (have Observed) unwritable(name string) string {
	switch folder, dir := have.Squads.Folders[name], spec.SquadDir(name); {
	case folder == "":
		return "corpus has not finished writing " + dir + ": run `corpus apply`"
	case have.Squads.Behind[name]:
		return dir + " holds a revision that has been replaced: run `corpus sync` or pull"
	case folder != have.Roster.Squads[name].Digest:
		return dir + " holds edits that are not installed, which this would overwrite: undo them, or install them and make this change again"
	}
	return ""
}

func installTerms(name string, generation int64, install state.Install) Terms {
	return Terms{Kind: SquadInstall, Target: name, Generation: generation, Content: encode(install)}
}

func (have Observed) install(name string, install state.Install) Action {
	before, after := have.Squads.Revisions[install.Before], have.Squads.Revisions[install.Digest]
	action := Action{
		Terms: installTerms(name, have.Generations[squadKey(name)], install), Part: squadKey(name),
		Operation: install.Operation, Capabilities: squad.CapabilityChanges(before, after), Changes: squad.Diff(before.Files, after.Files),
		Reason: fmt.Sprintf("%s, %s -> %s: %s", install.Operation, cmp.Or(Short(install.Before), "nothing"), Short(install.Digest), grounds(install)),
	}
	if install.Hearsay {
		action.Warnings = []string{"these words are in no message from you to " + install.By + ", which reported them"}
	}
	if org := have.Roster.Org; org.Remote != "" && install.Operation != state.EditedFiles {
		action.Warnings = append(action.Warnings, fmt.Sprintf("this commits %s, and pushes it to %s on %s", spec.SquadDir(name), org.Branch, org.Remote))
	}
	return action
}

// grounds says why an install is proposed.
func grounds(install state.Install) string {
	switch install.Operation {
	case state.FeedbackRevision:
		lines := []string{fmt.Sprintf("untested, drafted by %s from this preference:", cmp.Or(install.By, "the operator")), install.Feedback}
		for _, quote := range install.Replaces {
			lines = append(lines, fmt.Sprintf("It replaces %q.", quote))
		}
		return strings.Join(lines, "\n")
	case state.Promotion:
		return fmt.Sprintf("campaign %s recommends it: %s", Short(install.Campaign), install.Evidence)
	case state.Restoration:
		return "back to a revision that the receipt " + Short(install.Cites) + " witnessed"
	default:
		if install.Before == "" {
			return "it is newly declared"
		}
		return "its files were edited"
	}
}

// squadNeeds orders a seat's action with those on its squad, now or before.
func (d dependencies) squadNeeds(part spec.Key, want, confirmed spec.Roster) {
	name := want.Seats[part.Name].Squad
	if _, installed := confirmed.Squads[name]; !installed {
		d.need(part, squadKey(name), SquadInstall)
	}
	if old := squadKey(confirmed.Seats[part.Name].Squad); d.is(old, SquadRemove) {
		d.need(old, part, Update, Evict)
	}
}

// unblocked returns the actions that can be applied together, and why each other one
// cannot. Of several on one part, the first wins.
func unblocked(actions []Action) (ready []Action, refusals []string) {
	taken := map[spec.Key]string{}
	ready = slices.DeleteFunc(actions, func(a Action) bool {
		switch winner := taken[a.Part]; {
		case a.Blocked != "":
			refusals = append(refusals, fmt.Sprintf("%s is blocked: %s", a.label(), a.Blocked))
		case winner != "":
			refusals = append(refusals, fmt.Sprintf("%s was made for the revision that %s replaces: make that change again", a.label(), Short(winner)))
		default:
			if !a.leaves() {
				taken[a.Part] = a.ID
			}
			return false
		}
		return true
	})
	return ready, refusals
}
