package reconciler

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/fsnotify/fsnotify"

	"corpus/internal/proc"
	"corpus/internal/project"
	"corpus/spec"
	"corpus/state"
)

// reason is a set of causes for a pass. It is only a hint: a pass looks for itself.
type reason uint32

const (
	storeChanged reason = 1 << iota
	confirmationsChanged
	filesChanged
	desksChanged
	everything = storeChanged | confirmationsChanged | filesChanged | desksChanged
)

// A change to files is acted on once they have been quiet for a moment, or have been
// changing for too long to wait.
const (
	quiet       = 30 * time.Millisecond
	maxDebounce = 500 * time.Millisecond
)

// interest says what a change to the named entry of a folder means.
type interest func(name string) reason

// watcher turns changes to files, to the store and to processes into reasons for a pass.
type watcher struct {
	r         *Reconciler
	files     *fsnotify.Watcher
	interests atomic.Pointer[map[string]interest]
	pending   atomic.Uint32
	hinted    chan struct{}
	awaited   sync.Map // The processes whose end is being waited for.
	runs      map[string]state.Run
	thorough  time.Time
}

func newWatcher(ctx context.Context, r *Reconciler) (*watcher, error) {
	changes, err := r.Store.Changes(ctx, state.Work)
	if err != nil {
		return nil, err
	}
	files, err := fsnotify.NewWatcher()
	if err != nil {
		return nil, fmt.Errorf("watch files: %w", err)
	}
	w := &watcher{r: r, files: files, hinted: make(chan struct{}, 1), thorough: time.Now()}
	w.interests.Store(&map[string]interest{})
	go func() {
		defer func() { _ = files.Close() }()
		for {
			select {
			case <-ctx.Done():
				return
			case <-changes:
				w.hint(storeChanged)
			case <-files.Errors: //nolint:errcheck // Events were lost.
				w.hint(everything)
			case event := <-files.Events:
				if matters := (*w.interests.Load())[filepath.Dir(event.Name)]; matters != nil {
					w.hint(matters(filepath.Base(event.Name)))
				}
			}
		}
	}()
	return w, nil
}

func (w *watcher) hint(why reason) {
	if why == 0 {
		return
	}
	w.pending.Or(uint32(why))
	select {
	case w.hinted <- struct{}{}:
	default:
	}
}

// follow watches exactly the given folders, and the processes of the live runs.
func (w *watcher) follow(ctx context.Context, interests map[string]interest) (err error) {
	w.interests.Store(&interests)
	watched := map[string]bool{}
	for _, dir := range w.files.WatchList() {
		if watched[dir] = true; interests[dir] == nil {
			_ = w.files.Remove(dir) // It fails only for a folder that has gone.
		}
	}
	for dir := range interests {
		if watched[dir] {
			continue
		}
		if failed := w.files.Add(dir); failed == nil {
			w.hint(filesChanged) // Something may have changed there before the watch began.
		} else if !errors.Is(failed, fs.ErrNotExist) {
			err = fmt.Errorf("watch %s: %w", dir, failed)
		}
	}
	runs, failed := state.Read(ctx, w.r.Store, (*state.Tx).LiveRuns)
	if failed == nil {
		w.runs = runs
	}
	for _, run := range runs {
		if run.Machine == w.r.Machine && run.Process.PID != 0 {
			w.await(ctx, run.Process)
		}
	}
	return errors.Join(err, failed)
}

func (w *watcher) await(ctx context.Context, process proc.ID) {
	if _, already := w.awaited.LoadOrStore(process, true); already {
		return
	}
	go func() {
		// Where a process cannot be waited for, the periodic pass finds its end.
		if process.Wait(ctx) == nil {
			w.hint(storeChanged)
			time.AfterFunc(retryPass, func() { w.awaited.Delete(process) })
		}
	}()
}

// endRuns tells the processes of the runs that were last seen alive to end.
func (w *watcher) endRuns() {
	for _, run := range w.runs {
		if run.Supervised && run.Machine == w.r.Machine {
			run.Process.Signal(syscall.SIGTERM)
		}
	}
}

// wait blocks until there is reason for a pass, or until the given time.
func (w *watcher) wait(ctx context.Context, until time.Time) reason {
	sleep := period - time.Since(w.thorough)
	if !until.IsZero() {
		sleep = min(sleep, until.Sub(w.r.Now()))
	}
	select {
	case <-ctx.Done():
	case <-w.hinted:
	case <-time.After(sleep):
	}
	var why reason
	for deadline := time.Now().Add(maxDebounce); ; time.Sleep(quiet) {
		latest := reason(w.pending.Swap(0))
		if why |= latest; latest&(filesChanged|desksChanged) == 0 || time.Now().After(deadline) {
			break
		}
	}
	if time.Since(w.thorough) >= period {
		w.thorough, why = time.Now(), everything
	}
	return why
}

// interests returns the folders to watch. Editors save by rename, so a file is
// watched through its folder.
func (l *loop) interests(f *Floor) map[string]interest {
	folders := map[string]interest{}
	add := func(dir string, why reason, matters func(name string) bool) {
		before := folders[dir]
		folders[dir] = func(name string) (found reason) {
			if before != nil {
				found = before(name)
			}
			if matters(name) {
				found |= why
			}
			return found
		}
	}
	always := func(string) bool { return true }
	// within watches for a path, and for each folder on the way to it, to come or go.
	within := func(file string, why reason) {
		for ; file != l.Project.Root && file != filepath.Dir(file); file = filepath.Dir(file) {
			base := filepath.Base(file)
			if add(filepath.Dir(file), why, func(name string) bool { return name == base }); !spec.Within(file, l.Project.Root) {
				return
			}
		}
	}

	add(l.Project.Checkout, filesChanged, spec.IsSource)
	for _, file := range l.files.referred() {
		within(file, filesChanged)
	}
	packages, _ := l.files.squadPaths()
	for _, dir := range packages {
		within(dir, filesChanged)
		add(dir, filesChanged, always)
	}
	confirmations, _ := l.Project.MakeControl(project.Confirmations) // Confirming says what is wrong.
	within(confirmations, confirmationsChanged)
	add(confirmations, confirmationsChanged, func(name string) bool { return path.Ext(name) == ".json" })
	if len(f.Roster.Seats) > 0 {
		desks := l.Project.Resolve(path.Join(f.Roster.Org.Dir, spec.Desks))
		within(desks, desksChanged)
		add(desks, desksChanged, always)
	}
	for _, dir := range slices.Compact(slices.Sorted(slices.Values(l.wakeDirs))) {
		add(dir, filesChanged, always)
	}
	return folders
}
