package reconciler

import (
	"context"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"

	"corpus/internal/git"
	"corpus/internal/plain"
	"corpus/state"
)

// announced holds the keys of the waiting matters for which the notify command has run.
const announced state.Setting[[]string] = "announced"

const (
	notifyTimeout = 30 * time.Second
	// maxAnnounced is the longest text that a notify command is given.
	maxAnnounced = 2000
)

// announce runs the confirmed notify command for each matter that has begun to wait. It
// records that first, so that no crash makes it run twice.
func (l *loop) announce(ctx context.Context, v *Review) error {
	command, err := state.Read(ctx, l.Store, func(tx *state.Tx) string {
		if command := tx.Confirmed().Roster.Org.Notify; command != "" && l.Floor(tx).leads() {
			return command
		}
		return ""
	})
	if err != nil || command == "" {
		return err
	}
	matters, err := l.Matters(ctx, v)
	if err != nil {
		return err
	}
	err = l.Store.Write(ctx, func(tx *state.Tx) {
		known := slices.Sorted(slices.Values(announced.Get(tx)))
		var keys []string
		for _, matter := range matters {
			keys = append(keys, matter.keys()...)
		}
		for _, key := range known { // While the roster is broken, its plan is unknown, not gone.
			if kind, _, _ := strings.Cut(key, ":"); v == nil && (MatterKind(kind) == MatterPlan || MatterKind(kind) == MatterSuggestion) {
				keys = append(keys, key)
			}
		}
		slices.Sort(keys)
		announced.Set(tx, keys)
		isNew := func(key string) bool { _, found := slices.BinarySearch(known, key); return !found }
		matters = slices.DeleteFunc(matters, func(m Matter) bool { return !slices.ContainsFunc(m.keys(), isNew) })
	})
	if err == nil && len(matters) > 0 {
		go func() { // A slow command must not hold up the loop.
			for _, matter := range matters {
				l.notify(ctx, command, matter)
			}
		}()
	}
	return err
}

// notify gives the command the matter in variables and on stdin, never in its own text.
func (l *loop) notify(ctx context.Context, command string, matter Matter) {
	ctx, cancel := context.WithTimeout(ctx, notifyTimeout)
	defer cancel()
	text := plain.Head(plain.Text(matter.Text), maxAnnounced)
	cmd := exec.CommandContext(ctx, "sh", "-c", command)
	cmd.Dir, cmd.Stdin, cmd.WaitDelay = l.Project.Root, strings.NewReader(text+"\n"), time.Second
	cmd.Env = append(git.Environ(), "CORPUS_DECISION="+text, "CORPUS_DECISION_KIND="+string(matter.Kind), "CORPUS_DECISION_SUBJECT="+matter.Subject)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	if output, err := cmd.CombinedOutput(); err != nil {
		l.log.Warn("the notify command failed", "error", err, "output", plain.Head(string(output), maxAnnounced))
	}
}
