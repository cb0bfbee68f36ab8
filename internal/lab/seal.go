package lab

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/google/renameio/v2"

	"corpus/internal/confine"
	"corpus/internal/project"
	"corpus/internal/squad"
	"corpus/reconciler"
	"corpus/spec"
	"corpus/state"
)

// privateDir returns the folder of campaigns' files, which no confined run can read.
func privateDir(below ...string) (string, error) {
	config, err := project.ConfigDir()
	if err != nil {
		return "", err
	}
	dir := filepath.Join(config, "campaigns", filepath.Join(below...))
	return confine.Resolve(dir), os.MkdirAll(dir, 0o700)
}

func sealedFile(id string) (string, error) {
	dir, err := privateDir("frozen")
	return filepath.Join(dir, id+".json"), err
}

// seal keeps the spec in the private folder, and returns what the store may hold until
// there is a candidate. Seats can read the store, so that has no held-out case, not even
// by name, and no scorer's words. Its id is the digest of the whole, and so binds it.
func (s Spec) seal() (Spec, error) {
	file, err := sealedFile(s.ID)
	if err != nil {
		return s, err
	}
	whole, _ := json.Marshal(s) // It is corpus's own type.
	sealed := s
	sealed.Cases, sealed.Scorers = map[string]spec.Case{}, map[string]spec.Scorer{}
	for _, name := range s.cases(false) {
		sealed.Cases[name] = s.Cases[name]
	}
	for i := range s.cases(true) {
		sealed.Cases[fmt.Sprint("held out ", i+1)] = spec.Case{HeldOut: true}
	}
	for name, scorer := range s.Scorers {
		sealed.Scorers[name] = spec.Scorer{Judge: scorer.Judge, Weight: scorer.Weight}
	}
	sealed.Order = alternate(sealed)
	return sealed, renameio.WriteFile(file, whole, 0o600, renameio.WithTempDir(filepath.Dir(file)))
}

// unseal gives a campaign its whole spec.
func (c *campaign) unseal() error {
	if !c.sealed {
		return nil
	}
	file, err := sealedFile(c.ID)
	if err != nil {
		return err
	}
	text, err := os.ReadFile(file)
	if errors.Is(err, fs.ErrNotExist) {
		return errors.New("the campaign's held-out cases are in the config folder of whoever froze it: prepare it there, or freeze its file again")
	} else if err != nil {
		return err
	}
	var whole Spec
	if json.Unmarshal(text, &whole) != nil || whole.ID != c.ID || whole.digest() != c.ID {
		return fmt.Errorf("%s is not what was frozen: freeze the campaign's file again", file)
	}
	c.Spec, c.sealed = whole, false
	return nil
}

// checkHeldOut returns an error if a seat can have read one of the held-out cases.
func (c campaign) checkHeldOut(tx *state.Tx, seat string) error {
	if !c.Private {
		return fmt.Errorf("%s can read the held-out cases in %s: write them in a file from `corpus campaign new`, and freeze that", seat, c.Source)
	}
	for _, other := range campaigns(tx) {
		for _, name := range c.cases(true) {
			if other.ID != c.ID && slices.ContainsFunc(spec.Names(other.Cases), func(theirs string) bool { return sameCase(c.Cases[name], other.Cases[theirs]) }) {
				return fmt.Errorf("%s can read the case %s in the records of campaign %s: hold out new cases, or write the candidate yourself and use --from",
					seat, name, reconciler.Short(other.ID))
			}
		}
	}
	return nil
}

// sameCase reports whether to know one case is to know the other. A prompt such as
// "Review the last commit" tells nothing by itself.
func sameCase(a, b spec.Case) bool {
	return squad.Fold(a.Prompt) == squad.Fold(b.Prompt) && (a.Commit == b.Commit || squad.Fold(a.Expect) == squad.Fold(b.Expect))
}
