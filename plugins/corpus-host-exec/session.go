package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync/atomic"

	"corpus/plugins/host"
)

// oneShot runs one process for each turn.
type oneShot struct{ command }

func (o oneShot) Turn(ctx context.Context, turn *host.Turn) error {
	process, err := o.spawn()
	if err != nil {
		return err
	}
	defer context.AfterFunc(ctx, func() { process.Stop(grace) })()
	go func() {
		_, _ = io.WriteString(process.Stdin, turn.GetText()) // The command need not read it.
		_ = process.Stdin.Close()
	}()
	var limited error
	readOutput(process, o.out, func(end error) { limited = cmp.Or(end, limited) })
	if err := process.Wait(); err != nil {
		return cmp.Or(limited, fmt.Errorf("the command failed: %w", err))
	}
	return cmp.Or(limited, ctx.Err())
}

func (oneShot) Close() error { return nil }

// resident keeps one process for all turns.
type resident struct {
	command
	life *life
}

// life is one process of a resident.
type life struct {
	*host.Process
	ends     chan error    // The outcome of the turn in progress.
	finished chan struct{} // Closed once all its output has been sent.
	stopped  atomic.Bool
}

func (r *resident) start() error {
	process, err := r.spawn()
	if err != nil {
		return err
	}
	l := &life{Process: process, ends: make(chan error, 1), finished: make(chan struct{})}
	r.life = l
	go func() {
		defer close(l.finished)
		readOutput(l, r.out, func(end error) { host.Offer(l.ends, end) })
		if err := l.Wait(); !l.stopped.Load() {
			r.out.Exited(fmt.Errorf("the resident command ended: %w", cmp.Or(err, errors.New("exit status 0"))))
		}
	}()
	return nil
}

func (r *resident) Turn(ctx context.Context, turn *host.Turn) error {
	l := r.life
	select {
	case <-l.ends: //nolint:errcheck // A stray line between turns ends nothing.
	default:
	}
	go func() {
		line := json.NewEncoder(l.Stdin)
		line.SetEscapeHTML(false)
		_ = line.Encode(map[string]string{"prompt": turn.GetText()}) // A command that has gone is reported below.
	}()
	select {
	case end := <-l.ends:
		return end
	case <-l.finished:
		select {
		case end := <-l.ends:
			return end
		default:
			return errors.New("the command ended during its turn")
		}
	case <-ctx.Done():
		// The line protocol has no interrupt, so the process is replaced.
		r.stop()
		if err := r.start(); err != nil {
			r.out.Exited(err)
		}
		return ctx.Err()
	}
}

func (r *resident) stop() {
	r.life.stopped.Store(true)
	r.life.Stop(grace)
	<-r.life.finished
}

func (r *resident) Close() error {
	r.stop()
	return nil
}
