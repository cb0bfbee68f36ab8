package reconciler

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"

	"corpus/internal/project"
	"corpus/internal/site"
	"corpus/spec"
	"corpus/state"
)

// vouchIntent returns an error unless an intent from a shared store, which nobody has signed,
// keeps to the seats' folders in a signed org.dir and to this clone's declarations.
func (r *Reconciler) vouchIntent(intent state.Intent, signedDirs []string) error {
	if !r.Store.Shared() {
		return nil
	}
	seatsIn := func(dir string, names ...string) error {
		if !slices.Contains(signedDirs, dir) {
			return fmt.Errorf("%q has never been confirmed as org.dir", dir)
		}
		if i := slices.IndexFunc(names, func(name string) bool { return !spec.ValidName(name) || spec.Reserved(name) }); i >= 0 {
			return fmt.Errorf("%q is no seat's name", names[i])
		}
		return nil
	}
	switch intent.Kind {
	case archiveDesk, restoreDesk:
		return withBody(intent, func(a deskArchive) error {
			if !plainName(a.Label) {
				return fmt.Errorf("%q is no archive's name", a.Label)
			}
			return seatsIn(a.Dir, intent.Target)
		})
	case moveFolders:
		return withBody(intent, func(m folderMove) error { return cmp.Or(seatsIn(m.From, m.Seats...), seatsIn(m.To)) })
	case writeSquad:
		if name := path.Base(intent.Target); !spec.ValidName(name) || intent.Target != spec.SquadDir(name) {
			return fmt.Errorf("%q is no squad's folder", intent.Target)
		}
		return withBody(intent, func(w squadWrite) error { return r.checkCheckout(w.Checkout) })
	case editSources:
		return withBody(intent, func(edit sourceEdit) error {
			for _, file := range edit.Files {
				if !plainName(file.Name) || !spec.IsSource(file.Name) {
					return fmt.Errorf("%q holds no declarations", file.Name)
				}
			}
			return r.checkCheckout(edit.Checkout)
		})
	}
	return nil
}

func plainName(name string) bool {
	return filepath.IsLocal(name) && filepath.Base(name) == name && name != "."
}

// checkCheckout returns an error unless a path from the root leads to one of this clone's work trees.
func (r *Reconciler) checkCheckout(relative string) error {
	dir := filepath.Join(r.Project.Root, relative)
	_, err := os.Lstat(filepath.Join(dir, ".git"))
	if p, unfound := project.Find(dir); err != nil || unfound != nil || p.CommonDir != r.Project.CommonDir {
		return fmt.Errorf("%s is not a checkout of this clone", dir)
	}
	return nil
}

// signedDirs returns every org.dir that a key which this clone trusts has confirmed.
func signedDirs(tx *state.Tx, at site.Site) (dirs []string) {
	a := newAudit(tx, at)
	for d := a.last[spec.Key{Kind: spec.KindOrg}]; d != nil; d = d.before {
		var org spec.Org
		if json.Unmarshal(d.Content, &org) == nil && a.check(d) == nil {
			dirs = append(dirs, org.Dir)
		}
	}
	return dirs
}
