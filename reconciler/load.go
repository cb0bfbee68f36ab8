package reconciler

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"time"

	"corpus/internal/hosts"
	"corpus/internal/project"
	"corpus/spec"
)

// The hidden commands of corpus that print the results of [Load] and [Rewrite] as JSON.
const (
	LoadCommand    = "evaluate"
	RewriteCommand = "evaluate-edit"
)

// Load reads a project's declarations. See [spec.Load] for who must not call it.
func Load(ctx context.Context, p project.Project) spec.Result {
	began := time.Now()
	result := recall(ctx, p)
	result.Roster.Loaded = began
	return result
}

// Rewrite works out an edit of a project's declarations. Who must not call [Load] must not call it.
func Rewrite(ctx context.Context, p project.Project, edit spec.Edit) spec.Rewritten {
	return spec.Rewrite(os.DirFS(p.Checkout), hosts.Catalog{Project: p}.Plugins(ctx), edit)
}

// LoadApart is [Load] in a child process, for a caller that must outlive any roster.
func LoadApart(ctx context.Context, p project.Project) spec.Result {
	began := time.Now()
	result, err := apart[spec.Result](ctx, p, LoadCommand, nil)
	result.Roster.Loaded = began
	if err != nil {
		return spec.Result{Diagnostics: spec.Diagnostics{{Message: err.Error()}}}
	}
	return result
}

func rewriteApart(ctx context.Context, p project.Project, edit spec.Edit) (spec.Rewritten, error) {
	return apart[spec.Rewritten](ctx, p, RewriteCommand, encode(edit))
}

// apart runs one of the hidden commands that evaluate CUE.
func apart[Out any](ctx context.Context, p project.Project, command string, input []byte) (result Out, err error) {
	var stderr bytes.Buffer
	var out []byte
	corpus, err := project.Binary("corpus")
	if err == nil {
		cmd := exec.CommandContext(ctx, corpus, "-C", p.Checkout, command)
		cmd.Stdin, cmd.Stderr = bytes.NewReader(input), &stderr
		out, err = cmd.Output()
	}
	if err == nil {
		err = json.Unmarshal(out, &result)
	}
	if err != nil {
		cause, _, _ := bytes.Cut(stderr.Bytes(), []byte("\n"))
		return result, fmt.Errorf("cannot evaluate the declarations: %w: %s", err, cause)
	}
	return result, nil
}
