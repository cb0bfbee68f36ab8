package reconciler

import (
	"context"
	"sync"

	"corpus/internal/project"
	"corpus/spec"
)

// Declarations are a project's declarations for a process that stays. They are loaded
// in a child process, and again only when a file that they came from has changed.
type Declarations struct {
	Project project.Project

	mu       sync.Mutex
	declared spec.Result
	stamp    string
}

// Current returns the declarations. It reports false if the files changed while they
// were being loaded, so that they are worth asking for again.
func (d *Declarations) Current(ctx context.Context) (result spec.Result, settled bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	stamp := d.stampSources()
	// A load may show that the roster refers to further files, which the stamp must cover.
	for range 2 {
		if stamp == d.stamp {
			break
		}
		loaded := LoadApart(ctx, d.Project)
		if ctx.Err() != nil {
			return loaded, false
		}
		d.declared, d.stamp = loaded, stamp
		stamp = d.stampSources()
	}
	return d.declared, stamp == d.stamp
}

// Stamp returns a value that changes whenever the declarations may have.
func (d *Declarations) Stamp() string {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.stampSources()
}
