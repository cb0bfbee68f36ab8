package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"time"
	"unicode/utf8"

	"corpus/plugins/host"
	"corpus/plugins/hostpb"
)

// maxControlLine is the length past which a line can only be text.
const maxControlLine = 4 << 10

// control is a line that speaks to corpus rather than to the reader.
type control struct {
	Corpus     string   `json:"corpus"`
	USD        *float64 `json:"usd"`
	Tokens     int64    `json:"tokens"`
	Model      string   `json:"model"`
	RetryAfter string   `json:"retryAfter"`
}

// readOutput sends a command's output as text and usage until it ends, and calls
// end for each line that ends a turn. Text is sent as it arrives: only a line that
// may be a control line waits for its end.
func readOutput(r io.Reader, out *host.Output, end func(error)) {
	s := splitter{out: out, end: end}
	buffer := make([]byte, 16<<10)
	for {
		n, err := r.Read(buffer)
		s.feed(buffer[:n], err != nil)
		if err != nil {
			return
		}
	}
}

type splitter struct {
	out     *host.Output
	end     func(error)
	held    []byte // What cannot be judged or sent yet.
	midLine bool   // Whether held continues a line of text.
}

func (s *splitter) feed(chunk []byte, last bool) {
	s.held = append(s.held, chunk...)
	data := s.held
	sent, at := 0, 0
	for line := range bytes.Lines(data) {
		whole := line[len(line)-1] == '\n'
		trimmed := bytes.TrimSpace(line)
		candidate := !s.midLine && len(line) <= maxControlLine && (len(trimmed) == 0 || trimmed[0] == '{')
		if !whole && !last {
			if !candidate {
				s.midLine, at = true, at+completeRunes(line)
			}
			break
		}
		if candidate && bytes.Contains(line, []byte(`"corpus"`)) {
			s.out.Text(string(data[sent:at]))
			if sent = at; s.obey(trimmed) {
				sent += len(line)
			}
		}
		s.midLine, at = false, at+len(line)
	}
	s.out.Text(string(data[sent:at]))
	s.held = bytes.Clone(data[at:])
}

// completeRunes returns the length of text without a character that is cut short.
func completeRunes(text []byte) int {
	for i := len(text) - 1; i >= max(0, len(text)-utf8.UTFMax); i-- {
		if utf8.RuneStart(text[i]) && !utf8.FullRune(text[i:]) {
			return i
		}
	}
	return len(text)
}

// obey acts on a control line, and reports false if the line is only text.
func (s *splitter) obey(line []byte) bool {
	var kind struct {
		Corpus string `json:"corpus"`
	}
	if json.Unmarshal(line, &kind) != nil || kind.Corpus != "done" && kind.Corpus != "usage" && kind.Corpus != "limited" {
		return false
	}
	var c control
	if err := json.Unmarshal(line, &c); err != nil || c.Tokens < 0 || c.USD != nil && *c.USD < 0 {
		// Spend that cannot be read must not pass for none.
		s.end(fmt.Errorf("the command printed a malformed line: %s", line))
		return true
	}
	switch c.Corpus {
	case "usage":
		s.out.Usage(&host.Usage{Model: c.Model, Input: c.Tokens, Usd: c.USD})
	case "limited":
		limit := hostpb.Failf(hostpb.Failure_RATE_LIMITED, "the command reported a rate limit")
		wait, _ := time.ParseDuration(c.RetryAfter) // Zero lets corpus choose.
		limit.RetryAfterMs = wait.Milliseconds()
		s.end(limit)
	default:
		s.end(nil)
	}
	return true
}
