package reconciler

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"corpus/internal/git"
	"corpus/internal/project"
	"corpus/spec"
	"corpus/state"
)

const (
	// MaxWatched is the most files and folders that one seat's wake paths may reach.
	MaxWatched = 50_000
	maxNamed   = 50
	// stampSlack allows for file times, which come from a coarser clock.
	stampSlack = 20 * time.Millisecond
)

// sight is what a seat's wake paths and branches hold now.
type sight struct {
	state.Cursor
	changed map[string]time.Time // When each file last changed.
	moved   map[string]time.Time // When each branch last may have.
	folders []string             // Where a change would show.
	root    string
}

// Wake queues a turn for each seat whose watched paths or branches have changed. It
// compares with a stored cursor, so a change made while no loop ran is found too. It
// returns the folders in which a further change would show.
func (r *Reconciler) Wake(ctx context.Context) (folders []string, err error) {
	f, err := state.Read(ctx, r.Store, r.Floor)
	if err != nil {
		return nil, err
	}
	for name, seat := range f.Roster.Seats {
		if residency := f.Residency(name); !seat.Wake.Any() || !f.Here(name) || residency != spec.OnWake && residency != spec.Resident {
			continue
		}
		s, failed := r.look(ctx, seat.Wake, f.Roster.Org)
		if failed == nil {
			failed = r.Store.Update(ctx, func(tx *state.Tx) error { return s.wake(tx, f.Roster, name) })
		}
		if failed != nil {
			err = errors.Join(err, fmt.Errorf("watch for seat %s: %w", name, failed))
		}
		folders = append(folders, s.folders...)
	}
	return folders, err
}

func (r *Reconciler) look(ctx context.Context, wake spec.Wake, org spec.Org) (sight, error) {
	s := sight{At: r.Now(), Files: map[string]string{}, Branches: map[string]string{}, root: r.Project.Root}
	s.changed, s.moved = map[string]time.Time{}, map[string]time.Time{}
	for _, branch := range wake.Branches {
		tip, err := git.Tip(ctx, r.Project, branch)
		if err != nil {
			return s, err
		}
		s.Branches[branch], s.moved[branch] = tip, lastChange(r.Project.CommonDir, "refs/heads/"+branch, "reftable/tables.list", "packed-refs")
		s.folders = append(s.folders, filepath.Join(r.Project.CommonDir, "reftable"))
		for dir := path.Dir("refs/heads/" + branch); dir != "refs"; dir = path.Dir(dir) {
			s.folders = append(s.folders, filepath.Join(r.Project.CommonDir, dir))
		}
	}
	if len(wake.Paths) == 0 {
		return s, nil
	}
	private := []string{spec.ControlDir, path.Join(org.Dir, spec.Desks)}
	visited := 0
	err := filepath.WalkDir(r.Project.Root, func(file string, entry fs.DirEntry, err error) error {
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		} else if visited++; err != nil || visited > MaxWatched {
			return errors.Join(err, fmt.Errorf("its wake paths must be readable and reach at most %d files", MaxWatched))
		}
		name, _ := filepath.Rel(r.Project.Root, file) // It is below the root.
		if entry.IsDir() {
			if entry.Name() == ".git" || slices.Contains(private, name) || !slices.ContainsFunc(wake.Paths, func(p string) bool { return mayHold(name, p) }) {
				return fs.SkipDir
			}
			s.folders = append(s.folders, file)
		} else if slices.ContainsFunc(wake.Paths, func(p string) bool { return matches(name, p) }) {
			if info, err := entry.Info(); err == nil {
				s.Files[name], s.changed[name] = fmt.Sprintf("%x-%x", info.Size(), info.ModTime().UnixNano()), project.Changed(info)
			}
		}
		return nil
	})
	return s, err
}

// lastChange returns when the first of the names that exists in dir last changed, or zero.
func lastChange(dir string, names ...string) time.Time {
	for _, name := range names {
		if info, err := os.Lstat(filepath.Join(dir, name)); err == nil {
			return project.Changed(info)
		}
	}
	return time.Time{}
}

// when returns the time of a file's change. For one that has gone, its folder tells.
func (s sight) when(file string) time.Time {
	at := s.changed[file]
	for at.IsZero() && file != "." {
		file = path.Dir(file)
		at = lastChange(s.root, file)
	}
	return at
}

// matches reports whether a file, or a folder above it, matches the pattern.
func matches(file, pattern string) bool {
	return pattern == "." || doublestar.MatchUnvalidated(pattern, file) || doublestar.MatchUnvalidated(pattern+"/**", file)
}

// mayHold reports whether a match for the pattern could lie within a folder.
func mayHold(dir, pattern string) bool {
	if base, _ := doublestar.SplitPattern(pattern); dir == "." || pattern == "." || strings.Contains(pattern, "{") {
		return spec.Overlap(dir, base)
	}
	globs := strings.Split(pattern, "/")
	for i, part := range strings.Split(dir, "/") {
		if i == len(globs) || globs[i] == "**" {
			return true
		}
		if !doublestar.MatchUnvalidated(globs[i], part) {
			return false
		}
	}
	return true
}

// wake moves a seat's cursor on, and queues turns for what others have changed.
func (s sight) wake(tx *state.Tx, roster spec.Roster, name string) error {
	old, known := tx.Cursor(name)
	if known && maps.Equal(old.Files, s.Files) && maps.Equal(old.Branches, s.Branches) {
		return nil
	}
	// While a wake is waiting or running, changes gather for the next one.
	if known && tx.HasOpen(name, state.Woken) {
		return nil
	}
	tx.SetCursor(name, s.Cursor)
	if !known {
		return nil
	}
	a := authors{roster: roster, turns: tx.TurnsSince(old.At), watcher: name}
	for _, m := range append(s.movedBranches(old, a), s.changedFiles(old, a)...) {
		m.Seat, m.Sender, m.Cause, m.Sent = name, spec.System, state.Woken, s.At
		if _, err := Post(tx, m); err != nil {
			return err
		}
	}
	return nil
}

func (s sight) movedBranches(old state.Cursor, a authors) (messages []state.Message) {
	for _, branch := range spec.Names(s.Branches) {
		tip := s.Branches[branch]
		if parent, own := a.of(".git", s.moved[branch]); tip != old.Branches[branch] && tip != "" && !own {
			text := fmt.Sprintf("The branch %s has moved to %s. $CORPUS_TREE is a clean checkout of that commit.\n", branch, tip)
			messages = append(messages, state.Message{Text: text, Revision: tip, Parent: parent})
		}
	}
	return messages
}

func (s sight) changedFiles(old state.Cursor, a authors) []state.Message {
	both := maps.Clone(s.Files)
	maps.Copy(both, old.Files)
	var m state.Message
	var lines []string
	for _, file := range spec.Names(both) {
		if old.Files[file] == s.Files[file] {
			continue
		}
		if parent, own := a.of(file, s.when(file)); !own {
			m.Parent, lines = max(m.Parent, parent), append(lines, fmt.Sprintf("%.300q\n", file))
		}
	}
	if len(lines) == 0 {
		return nil
	}
	if more := len(lines) - maxNamed; more > 0 {
		lines = append(lines[:maxNamed], fmt.Sprintf("and %d more\n", more))
	}
	m.Text = "These files that you watch have changed:\n" + strings.Join(lines, "")
	return []state.Message{m}
}

// authors guesses who made a change, from who could have.
type authors struct {
	roster  spec.Roster
	turns   []state.Message
	watcher string
}

// of returns the latest turn that could have changed a path at a time, or at any
// time if that is zero, and whether the watcher's own could have.
func (a authors) of(file string, at time.Time) (turn int64, own bool) {
	for _, t := range a.turns {
		seat := a.roster.Seats[t.Seat]
		during := at.IsZero() || !at.Before(t.Began.Add(-stampSlack)) && (t.Ended.IsZero() || !at.After(t.Ended.Add(time.Millisecond)))
		writable := slices.Concat(seat.Owns, seat.Grants, []string{path.Join(a.roster.Org.Dir, t.Seat)})
		if during && (!seat.Confined() || slices.ContainsFunc(writable, func(dir string) bool { return spec.Within(file, dir) })) {
			turn, own = max(turn, t.ID), own || t.Seat == a.watcher
		}
	}
	return turn, own
}
