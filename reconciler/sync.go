package reconciler

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"corpus/internal/confine"
	"corpus/internal/git"
	"corpus/spec"
	"corpus/state"
)

const (
	// maxSynced is the size of the largest file that a sync commits.
	maxSynced = 10 << 20
	// syncRaces is how often a sync begins again because another machine has pushed first.
	syncRaces = 10
	// syncTimeout bounds a sync that the loop makes.
	syncTimeout = 2 * time.Minute
)

// Synced is what a sync did.
type Synced struct {
	// Files are those that it committed.
	Files []string `json:"files"`
	// Remote is set if the branch is now the same here and there.
	Remote  string   `json:"remote,omitempty"`
	Notices []string `json:"notices,omitempty"`
}

// Upstream returns the end of a remote's branch, and fetches it.
func (r *Reconciler) Upstream(ctx context.Context, remote, branch string) (tip string, err error) {
	err = r.Locked(ctx, "fetch", func() (err error) {
		repo := git.Repo{Project: r.Project.Main()}
		if tip, err = repo.Fetch(ctx, remote, "refs/heads/"+branch, "refs/corpus/upstream"); err != nil {
			if there, unasked := repo.RemoteTip(ctx, remote, branch); there == "" && unasked == nil {
				return fmt.Errorf("%s has no branch %s: run `git push %[1]s %[2]s` first", remote, branch)
			}
		}
		return err
	})
	return tip, err
}

// Sync commits what has changed in the lockers, pushes it, and brings in what the remote's
// branch has gained. It commits no other file, and pushes no commit that changes one.
func (r *Reconciler) Sync(ctx context.Context) (Synced, error) {
	org, err := state.Read(ctx, r.Store, func(tx *state.Tx) spec.Org { return tx.Confirmed().Roster.Org })
	if err != nil {
		return Synced{}, err
	}
	s, err := r.newSyncer(ctx, org)
	if err != nil {
		return Synced{}, err
	}
	if err := r.Publish(ctx); err != nil {
		s.Notices = append(s.Notices, err.Error())
	}
	// A landing moves the same branch.
	err = r.Locked(ctx, "land", func() error {
		if err := errors.Join(r.RenderBooks(ctx), s.commit(ctx, org.Dir, s.wanted)); err != nil || org.Remote == "" && !s.repo.HasRemote(ctx, s.remote) {
			return err
		}
		return s.exchange(ctx)
	})
	return s.Synced, err
}

type syncer struct {
	Synced
	r      *Reconciler
	repo   git.Repo
	org    spec.Org
	remote string
	// squad is the folder that it shares besides the lockers, if any.
	squad, message string
}

func (r *Reconciler) newSyncer(ctx context.Context, org spec.Org) (*syncer, error) {
	s := &syncer{
		Files: []string{}, r: r, repo: git.Repo{Project: r.Project.Main()}, org: org,
		remote: cmp.Or(org.Remote, org.Landing.Remote, spec.DefaultRemote), message: "Sync the lockers from " + r.Machine + "\n",
	}
	switch branch, err := git.CurrentBranch(ctx, s.repo.Project); {
	case err != nil:
		return nil, err
	case org.Branch == "":
		return nil, errors.New("there is no branch to commit the lockers to: run `corpus apply` first")
	case branch != org.Branch:
		return nil, fmt.Errorf("corpus commits to %s, so check that branch out first", org.Branch)
	}
	return s, nil
}

func (s *syncer) inLocker(path string) bool {
	rest, below := strings.CutPrefix(path, s.org.Dir+"/")
	seat, _, inside := strings.Cut(rest, "/")
	return below && inside && spec.ValidName(seat) && seat != spec.Desks
}

// wanted lets through a locker's ordinary files, and those that have gone from it.
func (s *syncer) wanted(path string) bool {
	if !s.inLocker(path) {
		return false
	}
	file := filepath.Join(s.repo.Root, path)
	info, err := os.Lstat(file)
	if dir := filepath.Dir(file); confine.Resolve(dir) != dir || err == nil && (!info.Mode().IsRegular() || info.Size() > maxSynced) {
		s.Notices = append(s.Notices, fmt.Sprintf("%s is left out: only ordinary files of up to %d MiB are synced", path, maxSynced>>20))
		return false
	}
	return true
}

func (s *syncer) tip(ctx context.Context) (string, error) {
	return s.repo.Resolve(ctx, "refs/heads/"+s.org.Branch)
}

// commit puts the wanted files below dir on the branch, and leaves whatever else is staged as it is.
func (s *syncer) commit(ctx context.Context, dir string, wanted func(path string) bool) error {
	tip, err := s.tip(ctx)
	if err != nil {
		return err
	}
	tree, err := s.repo.Gather(ctx, tip, dir, wanted)
	if err != nil {
		return err
	}
	changes, err := s.repo.Changes(ctx, tip, tree)
	if err != nil || len(changes) == 0 {
		return err
	}
	commit, err := s.repo.Commit(ctx, tree, tip, spec.System, s.message)
	if err == nil {
		err = s.repo.Stage(ctx, tip, commit)
	}
	if err != nil {
		return err
	}
	for _, change := range changes {
		s.Files = append(s.Files, change.Path)
	}
	return s.repo.Swap(ctx, s.org.Branch, tip, commit, "corpus: sync")
}

// exchange makes the branch the same here and on the remote.
func (s *syncer) exchange(ctx context.Context) error {
	ours, err := s.tip(ctx)
	if err != nil {
		return err
	}
	var refused error
	for tried, race := "", 0; race < syncRaces; race++ {
		theirs, err := s.r.Upstream(ctx, s.remote, s.org.Branch)
		if err != nil || theirs == tried { // Then it was no race that was lost.
			return cmp.Or(err, refused)
		}
		unpushed, err := s.repo.Unpushed(ctx, theirs, ours)
		if i := slices.IndexFunc(unpushed, func(path string) bool { return !s.inLocker(path) && !s.inSquad(path) }); err != nil {
			return err
		} else if i >= 0 {
			return fmt.Errorf("the files are committed but not pushed, because %s has commits of yours that %s lacks, such as one to %s: pull and push those yourself",
				s.org.Branch, s.remote, unpushed[i])
		}
		joined, err := s.join(ctx, ours, theirs)
		if err != nil {
			return err
		}
		if tried = theirs; joined != theirs {
			if refused = s.repo.SwapRemote(ctx, s.remote, s.org.Branch, theirs, joined); refused != nil {
				continue
			}
		}
		if err := s.repo.Follow(ctx, s.org.Branch, ours, joined, "corpus: sync"); err != nil {
			return fmt.Errorf("the files are pushed, but this checkout cannot follow %s: commit or stash your changes, and sync again (%w)", s.remote, err)
		}
		s.Remote = s.remote
		return nil
	}
	return refused
}

// join returns a commit that follows theirs and has our changes. Where both have changed
// a file, ours stands and theirs stays in the history.
func (s *syncer) join(ctx context.Context, ours, theirs string) (string, error) {
	base, err := s.repo.MergeBase(ctx, ours, theirs)
	if err != nil || base == theirs {
		return ours, err
	}
	if err := s.checkSquad(ctx, base, theirs, ours); err != nil {
		return "", err
	}
	tree, err := s.repo.Overlay(ctx, theirs, base, ours)
	if err != nil {
		return "", err
	}
	if changes, err := s.repo.Changes(ctx, theirs, tree); err != nil || len(changes) == 0 {
		return theirs, err
	}
	return s.repo.Commit(ctx, tree, theirs, spec.System, s.message)
}

// syncIfDue starts a sync where the roster asks for them, and returns when the next is due.
func (l *loop) syncIfDue(ctx context.Context, org spec.Org) time.Time {
	if org.SyncEvery == 0 {
		return time.Time{}
	}
	if now := l.Now(); !now.Before(l.synced.Add(org.SyncEvery.Std())) {
		l.synced = now
		l.beside(ctx, &l.syncing, "the lockers are not synced", func(ctx context.Context) error {
			_, err := l.Sync(ctx)
			return err
		})
	}
	return l.synced.Add(org.SyncEvery.Std())
}

// beside starts work with the remote, unless the last has not ended. A slow remote must not hold up the loop.
func (l *loop) beside(ctx context.Context, busy *sync.Mutex, failure string, work func(context.Context) error) {
	if !busy.TryLock() {
		return
	}
	go func() {
		defer busy.Unlock()
		limited, cancel := context.WithTimeout(ctx, syncTimeout)
		defer cancel()
		if err := work(limited); err != nil && ctx.Err() == nil {
			l.log.Warn(failure, "error", err)
		}
	}()
}
