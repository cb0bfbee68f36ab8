// Package site remembers, for one clone, which shared store it has joined and whom it trusts there.
package site

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"corpus/internal/plain"
	"corpus/internal/project"
)

// Site is a clone's place in a shared organisation. It is zero for one that keeps its own
// store. Seats can read it, so it holds no secret.
type Site struct {
	Organisation string `json:"organisation"`
	// Clone tells this clone from the organisation's others.
	Clone string `json:"clone"`
	// Founders are the keys that the store named as the founder's when the clone joined.
	// Every confirmation must lead back to one of them.
	Founders []string `json:"founders,omitempty"`
}

func file(p project.Project) string { return p.State("site.json") }

// Load returns a clone's site.
func Load(p project.Project) (s Site, err error) {
	text, err := os.ReadFile(file(p))
	if errors.Is(err, fs.ErrNotExist) {
		return s, nil
	} else if err == nil {
		err = json.Unmarshal(text, &s)
	}
	if err != nil {
		return s, fmt.Errorf("read %s: %w", file(p), err)
	}
	return s, nil
}

// Save records the site.
func (s Site) Save(p project.Project) error {
	text, err := json.Marshal(s)
	return cmp.Or(err, write(file(p), text))
}

// Leave makes a clone keep its own store again.
func Leave(p project.Project) error { return os.Remove(file(p)) }

func write(path string, text []byte) error { return project.Keep(path, append(text, '\n')) }

// urlFile is in the user's config folder, which no confined run can read.
func (s Site) urlFile() (string, error) {
	dir, err := project.ConfigDir()
	return filepath.Join(dir, "stores", filepath.Base(s.Organisation)), err
}

// URL returns the URL of the clone's database, or "" if it keeps its own store.
func (s Site) URL() (string, error) {
	if url := os.Getenv(project.StateVariable); url != "" || s.Organisation == "" {
		return url, nil
	}
	path, err := s.urlFile()
	if err != nil {
		return "", err
	}
	text, err := os.ReadFile(path)
	if url := plain.Trim(string(text)); url != "" {
		return url, nil
	}
	return "", errors.Join(fmt.Errorf("this organisation's store is in PostgreSQL: set %s to its URL, or run `corpus state join`", project.StateVariable), err)
}

// KeepURL saves the database's URL in the user's config.
func (s Site) KeepURL(url string) error {
	path, err := s.urlFile()
	if err != nil {
		return err
	}
	return write(path, []byte(url))
}
