package bench

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"corpus/internal/testkit"
)

// BenchmarkPages times whole pages with 200 seats, one of which has a transcript of 50 MB.
func BenchmarkPages(b *testing.B) {
	source := roster(200, shell)
	o := testkit.Applied(b, source)
	o.Corpus("ask", "s0", "yes 'Some words that an agent might say, <with> markup.' | head -c 50000000")
	o.Write("roster.cue", strings.ReplaceAll(source, "Duty", "New duty")) // So that 200 decisions wait.
	ui := o.UI()
	for name, path := range map[string]string{"chart": "/", "decisions": "/decisions", "seat": "/seats/s0", "work": "/work", "spend": "/spend", "search": "/search?q=locker"} {
		b.Run(name, func(b *testing.B) {
			report(b, median(15, func() time.Duration { return timed(func() { ui.Get(path) }) }), "ms")
		})
	}
}

// BenchmarkLiveOutput times a line from an agent's stdout to the page's event stream, and to attach's terminal.
func BenchmarkLiveOutput(b *testing.B) {
	o := testkit.Applied(b, roster(200, shell))
	o.Env = append(o.Env, "TERM=xterm-256color")
	pipe := filepath.Join(o.Dir, ".agent/s0/say")
	if err := syscall.Mkfifo(pipe, 0o600); err != nil {
		b.Fatal(err)
	}
	o.Corpus("send", "s0", `cat "$CORPUS_LOCKER/say"`)
	agent, err := os.OpenFile(pipe, os.O_WRONLY, 0)
	if err != nil {
		b.Fatal(err)
	}
	defer agent.Close()
	said := 0
	measure := func(await func(word string)) float64 {
		return median(21, func() time.Duration {
			time.Sleep(37 * time.Millisecond)
			said++
			word := fmt.Sprintf("word%dend", said)
			return timed(func() {
				_, _ = io.WriteString(agent, word+"\n")
				await(word)
			})
		})
	}
	ui := o.UI()
	_, body := ui.Open(ui.Request("/events?seat=s0", nil))
	stream := bufio.NewScanner(body)
	report(b, measure(func(word string) {
		for stream.Scan() {
			if strings.Contains(stream.Text(), word) {
				return
			}
		}
		b.Fatal("the stream ended")
	}), "page-ms")
	attach := o.Terminal("attach", "s0")
	report(b, measure(attach.Expect), "attach-ms")
	attach.Type("\x04")
	attach.Exits(0)
}
