package main

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"corpus/plugins/host"
)

// record follows the file in which Gemini CLI keeps a conversation. Over ACP the program
// gives its tokens only when a turn ends, and not at all if that fails or is cancelled.
type record struct {
	mu      sync.Mutex
	pattern string
	// read is how much of each file has been, and seen the messages whose tokens are counted.
	read map[string]int64
	seen map[string]bool
	// reported is this turn's tokens, and announced its calls' sizes, as ACP gave them.
	reported  host.Tokens
	announced int64
}

type recorded struct {
	ID, Model string
	Tokens    *struct{ Input, Output, Cached, Thoughts, Tool int64 }
}

func (g *gemini) opened(_ context.Context, conversation string) error {
	g.pattern = "tmp/*/chats/session-*-" + conversation[:min(len(conversation), 8)] + ".jsonl"
	g.read, g.seen = map[string]int64{}, map[string]bool{}
	g.catchUp(host.Discard()) // What is there already has been paid for.
	g.reported = host.Tokens{}
	return nil
}

func (g *gemini) observe(u update) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.announced += u.Used; g.announced > g.reported.Total() {
		g.catchUp(g.out)
	}
}

// endTurn makes sure that no less is reported than ACP told of, whatever the file held.
func (g *gemini) endTurn(reply promptReply, failure error) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.catchUp(g.out)
	rest := reply.Usage.split().Beyond(g.reported)
	rest.Input += max(g.announced-g.reported.Total()-rest.Total(), 0)
	g.out.Tokens("", rest)
	g.reported, g.announced = host.Tokens{}, 0
	return failure
}

// catchUp reports the calls that have been recorded since it last looked.
func (g *gemini) catchUp(out *host.Output) {
	names, _ := fs.Glob(os.DirFS(g.stored("")), g.pattern) // An id that spoils the pattern matches nothing.
	for _, name := range names {
		for line := range bytes.Lines(g.news(g.stored(filepath.FromSlash(name)))) {
			var m recorded
			if json.Unmarshal(line, &m) != nil || m.Tokens == nil || g.seen[m.ID] {
				continue
			}
			t := m.Tokens
			spent := host.Tokens{Input: t.Input - t.Cached + t.Tool, Output: t.Output + t.Thoughts, CacheRead: t.Cached}
			g.seen[m.ID], g.reported = true, g.reported.Plus(spent)
			out.Tokens(m.Model, spent)
		}
	}
}

// news returns the whole lines that a file has gained.
func (r *record) news(path string) []byte {
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	text, _ := io.ReadAll(io.NewSectionReader(file, r.read[path], 1<<40)) // What cannot be read is settled from ACP.
	text = text[:bytes.LastIndexByte(text, '\n')+1]
	r.read[path] += int64(len(text))
	return text
}
