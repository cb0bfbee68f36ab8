// Package doctor tries, for real, each thing that an organisation depends on.
package doctor

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os/exec"
	"strings"

	"github.com/dustin/go-humanize/english"
	"golang.org/x/crypto/ssh"

	"corpus/internal/confine"
	"corpus/internal/git"
	"corpus/internal/hosts"
	"corpus/internal/project"
	"corpus/reconciler"
	"corpus/spec"
)

// Finding is the result of one check.
type Finding struct {
	Check  string `json:"check"`
	OK     bool   `json:"ok"`
	Detail string `json:"detail"`
	// Skipped is set for a check that was not made. It is then OK.
	Skipped bool `json:"skipped,omitempty"`
}

func finding(check, detail string, err error) Finding {
	if err != nil {
		return Finding{Check: check, Detail: err.Error()}
	}
	return Finding{Check: check, OK: true, Detail: detail}
}

// Examine runs every check and hands each finding to found as it is made. If live is
// set, each host of a model takes one small, paid turn.
func Examine(ctx context.Context, r *reconciler.Reconciler, live bool, found func(Finding)) {
	declared := reconciler.Load(ctx, r.Project)
	for _, check := range []struct {
		name string
		run  func() (string, error)
	}{
		{"binaries", checkBinaries},
		{"git", func() (string, error) { return checkGit(ctx, r.Project) }},
		{"store", func() (string, error) { return checkStore(ctx, r) }},
		{"key", checkKey},
		{"confinement", func() (string, error) { return checkConfinement(ctx, r.Project, declared.Roster) }},
		{"roster", func() (string, error) { return english.Plural(len(declared.Roster.Seats), "seat", ""), declared.Err() }},
	} {
		detail, err := check.run()
		found(finding(check.name, detail, err))
	}
	if declared.Err() == nil {
		for _, name := range spec.Names(declared.Roster.Hosts) {
			detail, err := checkHost(ctx, r, declared.Roster, name, live)
			found(finding("host "+name, detail, err))
		}
	}
}

func checkBinaries() (string, error) {
	if _, err := project.Binary("corpus-reconcile"); err != nil {
		return "", err
	}
	return project.BinDir()
}

func checkGit(ctx context.Context, p project.Project) (string, error) {
	if _, err := git.Run(ctx, p.Checkout, "rev-parse", "--git-dir"); err != nil {
		return "", err
	}
	return git.Version(ctx, p.Checkout)
}

func checkStore(ctx context.Context, r *reconciler.Reconciler) (string, error) {
	receipts, err := r.Verify(ctx)
	return "whole, with an unbroken chain of " + english.Plural(receipts, "receipt", ""), err
}

func checkKey() (string, error) {
	key, err := reconciler.OperatorKey()
	if err != nil {
		return "", err
	}
	public, err := key.Public()
	if errors.Is(err, fs.ErrNotExist) {
		return "none yet; the first confirmation makes one", nil
	} else if err != nil {
		return "", err
	}
	return ssh.FingerprintSHA256(public), nil
}

// checkConfinement has a confined process write where it may and where it may not.
func checkConfinement(ctx context.Context, p project.Project, roster spec.Roster) (string, error) {
	room, err := hosts.NewRoom(p, hosts.NewID())
	if err != nil {
		return "", err
	}
	defer room.Remove()
	cmd := exec.CommandContext(ctx, "sh", "-c", `touch allowed && ! touch ../forbidden`)
	var output strings.Builder
	cmd.Stderr = &output
	if err = room.Start(cmd); err == nil && cmd.Wait() != nil {
		err = fmt.Errorf("a confined process did not behave as it must: %s", output.String())
	}
	needed := len(roster.Seats) == 0
	for _, seat := range roster.Seats {
		needed = needed || seat.Confined()
	}
	if err != nil && !needed {
		return "not available, and every seat has it off", nil
	}
	return confine.Describe() + "; a forbidden write was refused", err
}
