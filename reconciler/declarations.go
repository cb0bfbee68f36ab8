package reconciler

import (
	"context"
	"sync"
	"time"

	"corpus/internal/project"
	"corpus/spec"
)

// A load that fails is made again after a wait, which doubles from the first to the longest.
const (
	firstReload   = time.Second
	longestReload = 15 * time.Minute
)

// Declarations are a project's declarations for a process that stays. They are loaded
// in a child process, and again only when a file that they came from has changed or
// the load has failed, since the cause may lie outside the files and pass.
type Declarations struct {
	Project project.Project

	mu       sync.Mutex
	declared spec.Result
	stamp    string
	backoff  time.Duration
	retry    time.Time
}

// Current returns the declarations. It reports false if the files changed while they
// were being loaded, so that they are worth asking for again.
func (d *Declarations) Current(ctx context.Context) (result spec.Result, settled bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	stamp := d.stampSources()
	// A load may show that the roster refers to further files, which the stamp must cover.
	for range 2 {
		if stamp != d.stamp {
			d.backoff = 0
		} else if d.retry.IsZero() || time.Now().Before(d.retry) {
			break
		}
		loaded := LoadApart(ctx, d.Project)
		if ctx.Err() != nil {
			return loaded, false
		}
		if d.declared, d.stamp, d.retry = loaded, stamp, (time.Time{}); loaded.Err() != nil {
			d.backoff = min(max(2*d.backoff, firstReload), longestReload)
			d.retry = time.Now().Add(d.backoff)
		}
		stamp = d.stampSources()
	}
	return d.declared, stamp == d.stamp
}

// nextLoad returns when a load that failed is to be made again, which is zero for never.
func (d *Declarations) nextLoad() time.Time {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.retry
}

// Stamp returns a value that changes whenever the declarations may have.
func (d *Declarations) Stamp() string {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.stampSources()
}
