package reconciler

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"net/url"
	"os"
	"strings"

	"corpus/internal/project"
	"corpus/state"
)

const unreportedDir = "unreported"

func (r *Reconciler) unreported(run string) string {
	return r.Project.State(unreportedDir, url.PathEscape(run)+".json")
}

// KeepUnreported puts the events that a run has not been able to report on this machine's
// disk, or with none forgets them. Whoever settles the run reports them first.
func (r *Reconciler) KeepUnreported(run string, events []state.Event) error {
	path := r.unreported(run)
	if len(events) == 0 {
		return os.RemoveAll(path)
	}
	if err := r.checkInPlace(); err != nil {
		return err
	}
	return project.Keep(path, encode(events))
}

// catchUp reports what a run's supervisor could not. A repeat is harmless.
func (r *Reconciler) catchUp(ctx context.Context, run string) error {
	text, err := os.ReadFile(r.unreported(run))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	var events []state.Event
	if err == nil {
		err = json.Unmarshal(text, &events)
	}
	if err == nil {
		err = r.Report(ctx, events)
	}
	if err != nil {
		return err
	}
	return r.KeepUnreported(run, nil)
}

// catchUpEnded reports what is left of the runs that were ended from another machine, and that
// nobody here will therefore settle. What fails stays on disk for the next time.
func (r *Reconciler) catchUpEnded(ctx context.Context) {
	files, _ := os.ReadDir(r.Project.State(unreportedDir))
	for _, file := range files {
		run, err := r.Run(ctx, strings.TrimSuffix(file.Name(), ".json"))
		if err == nil && !run.Ended.IsZero() && run.Process.Gone() {
			_ = r.catchUp(ctx, run.ID)
		}
	}
}
