package site

import (
	"crypto/rand"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"corpus/internal/census"
	"corpus/internal/project"
)

const homeFile = "home.json"

// home is where a clone's state folder is. The folder keeps a record of it, which a copy
// carries along and which is then untrue.
type home struct {
	// ID stays the same through a move.
	ID    string `json:"id"`
	Host  string `json:"host"`
	Path  string `json:"path"`
	Inode uint64 `json:"inode"`
}

// recorded returns the record in a state folder, which is zero if there is none.
func recorded(dir string) (h home) {
	text, _ := os.ReadFile(filepath.Join(dir, homeFile))
	if json.Unmarshal(text, &h) != nil {
		return home{}
	}
	return h
}

// look returns what a clone's record says, and what it should say. Both are zero until it has a state folder.
func look(p project.Project) (was, now home) {
	info, err := os.Stat(p.State())
	if err != nil {
		return was, now
	}
	was = recorded(p.State())
	now = home{ID: was.ID, Path: p.State()}
	now.Host, _ = os.Hostname() // Without one, the path and the inode decide.
	if stat, ok := info.Sys().(*syscall.Stat_t); ok {
		now.Inode = stat.Ino
	}
	return was, now
}

// AtHome reports whether a clone is where it was when it was last used.
func AtHome(p project.Project) bool {
	was, now := look(p)
	return was == now
}

// Original is the clone that another is a copy of.
type Original struct {
	// Path is its git folder, and Remains is set if it is seen to be there still.
	Path    string
	Remains bool
}

// Rehome records where a clone is now. If it has come there as a copy, that is done only
// once disown has succeeded.
func Rehome(p project.Project, disown func(Original) error) error {
	was, now := look(p)
	if was == now {
		return nil
	}
	original := Original{filepath.Dir(was.Path), was.remainsBeside(now)}
	copied := was.ID != "" && (original.Remains || !was.couldBe(now, p))
	if copied {
		if err := disown(original); err != nil {
			return err
		}
	}
	if copied || now.ID == "" {
		now.ID = rand.Text()
	}
	text, err := json.Marshal(now)
	if err == nil {
		err = write(p.State(homeFile), text)
	}
	if !copied { // A full disk must not stop the command, and the next one comes to the same answer.
		return nil
	}
	return err
}

// remainsBeside reports whether the recorded path holds the same clone, in another folder than now's.
func (h home) remainsBeside(now home) bool {
	there, thereErr := os.Stat(h.Path)
	here, hereErr := os.Stat(now.Path)
	return thereErr == nil && hereErr == nil && !os.SameFile(there, here) && recorded(h.Path).ID == h.ID
}

// couldBe reports whether a folder that has left its place may be the one that is here now.
// No one sign is enough: a host can be renamed, and some disks number their files afresh.
func (h home) couldBe(now home, p project.Project) bool {
	switch {
	case h.Inode == now.Inode:
		return true
	case h.Host != now.Host:
		return false
	case h.Path == now.Path:
		return true
	}
	// It has moved to another disk, unless the original has been renamed and is still at work.
	entries, err := census.List(p)
	return err == nil && !slices.ContainsFunc(entries, func(e census.Entry) bool { return !e.Process.Gone() })
}
