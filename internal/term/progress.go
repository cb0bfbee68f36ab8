package term

import (
	"fmt"
	"io"
	"sync"
	"time"
)

// progressAfter is how long a command is silent before it shows that it is working.
const progressAfter = 500 * time.Millisecond

// Progress is a line at the bottom of the terminal that gives way to any other output.
type Progress struct {
	mu       sync.Mutex
	terminal io.Writer
	shown    bool
	midLine  bool
	quiet    time.Time
}

// Share makes a command's two streams give way to each other's progress line.
func Share(out, err *Writer) *Progress {
	p := &Progress{}
	if err.colour {
		p.terminal = err.raw
	}
	for _, w := range []*Writer{out, err} {
		if w.Terminal {
			w.out.Reset(clearing{p, w.raw})
		}
	}
	return p
}

type clearing struct {
	*Progress
	to io.Writer
}

func (c clearing) Write(text []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.clear()
	c.midLine, c.quiet = len(text) > 0 && text[len(text)-1] != '\n', time.Now()
	return c.to.Write(text)
}

func (p *Progress) clear() {
	if p.shown {
		_, _ = io.WriteString(p.terminal, "\r\x1b[K")
		p.shown = false
	}
}

// Show shows the label and the time taken whenever the command is silent, until stop is called.
func (p *Progress) Show(label string) (stop func()) {
	if p.terminal == nil {
		return func() {}
	}
	began, done := time.Now(), make(chan struct{})
	var spinning sync.WaitGroup
	spinning.Go(func() {
		frames := []rune("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏")
		for frame, tick := 0, time.Tick(100*time.Millisecond); ; frame++ {
			select {
			case <-done:
				return
			case <-tick:
			}
			p.mu.Lock()
			if !p.midLine && min(time.Since(p.quiet), time.Since(began)) >= progressAfter {
				_, _ = fmt.Fprintf(p.terminal, "\r%c %s %s\x1b[K", frames[frame%len(frames)], Safe(label), time.Since(began).Truncate(time.Second))
				p.shown = true
			}
			p.mu.Unlock()
		}
	})
	return func() {
		close(done)
		spinning.Wait()
		p.mu.Lock()
		defer p.mu.Unlock()
		p.clear()
	}
}
