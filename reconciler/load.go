package reconciler

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"

	"corpus/internal/hosts"
	"corpus/internal/project"
	"corpus/spec"
)

// LoadCommand is the hidden command of corpus that prints the result of [Load] as JSON.
const LoadCommand = "evaluate"

// Load reads a project's declarations. See [spec.Load] for who must not call it.
func Load(ctx context.Context, p project.Project) spec.Result {
	return spec.Load(os.DirFS(p.Checkout), hosts.Catalog{Project: p}.Plugins(ctx))
}

// LoadApart is [Load] in a child process, for a caller that must outlive any roster.
func LoadApart(ctx context.Context, p project.Project) (result spec.Result) {
	var stderr bytes.Buffer
	var out []byte
	corpus, err := project.Binary("corpus")
	if err == nil {
		cmd := exec.CommandContext(ctx, corpus, "-C", p.Checkout, LoadCommand)
		cmd.Stderr = &stderr
		out, err = cmd.Output()
	}
	if err == nil {
		err = json.Unmarshal(out, &result)
	}
	if err != nil {
		cause, _, _ := bytes.Cut(stderr.Bytes(), []byte("\n"))
		return spec.Result{Diagnostics: spec.Diagnostics{{Message: fmt.Sprintf("cannot evaluate the declarations: %v: %s", err, cause)}}}
	}
	return result
}
