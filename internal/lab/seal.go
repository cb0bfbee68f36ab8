package lab

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"corpus/internal/confine"
	"corpus/internal/project"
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

// seal keeps the spec in the private folder, and puts its [Seal] in the store.
func (s Spec) seal(tx *state.Tx) error {
	file, err := sealedFile(s.ID)
	if err != nil {
		return err
	}
	sealed := Seal{Spec: s, Earlier: campaign{Spec: s}.earlier(tx)}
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
	sealed.Order = alternate(sealed.Spec)
	seals.Add(tx, s.ID, "", sealed)
	whole, _ := json.Marshal(s) // It is corpus's own type.
	return project.Keep(file, whole)
}

// unseal gives a campaign its whole spec.
func (c *campaign) unseal() error {
	if c.sealed == nil {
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
	c.Spec, c.sealed = whole, nil
	return nil
}
