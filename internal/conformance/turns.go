package conformance

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"corpus/internal/hosts"
	"corpus/plugins/hostpb"
	"corpus/spec"
)

// word returns one that no host could have guessed.
func word(lead string) string { return lead + "-" + strings.ToLower(rand.Text()[:8]) }

// The text of a turn is a shell command that does what its prompt asks, for a host with no model.
func repeat(text string) *hostpb.Turn {
	return &hostpb.Turn{Sender: spec.Operator, Text: "echo " + text, Prompt: "Use no tool, and answer with exactly: " + text}
}

func command(line string) *hostpb.Turn {
	return &hostpb.Turn{Sender: spec.Operator, Text: line, Prompt: "Run this shell command once, in the foreground, and nothing else: `" + line + "`"}
}

func question(text string) *hostpb.Turn {
	return &hostpb.Turn{Sender: spec.Operator, Text: text, Prompt: text}
}

// expect takes a turn whose answer must hold each of the words.
func expect(agent *hosts.Agent, turn *hostpb.Turn, words ...string) (hosts.Answer, error) {
	answer, err := agent.Turn(turn, nil)
	for _, word := range words {
		if err == nil && !strings.Contains(answer.Text, word) {
			err = fmt.Errorf("the answer lacks %s: %.200q", word, answer.Text)
		}
	}
	return answer, err
}

func (s subject) turns(ctx context.Context) error {
	return s.live(ctx, nil, func(agent *hosts.Agent) error {
		for range 2 {
			text := word("echo")
			answer, err := expect(agent, repeat(text), text)
			switch {
			case err != nil:
				return err
			case s.can.GetModel() && s.can.GetTokens() && answer.Tokens <= 0:
				return errors.New("it claims tokens, and reported none for a turn")
			case s.can.GetModel() && s.can.GetCost() && answer.USD == nil:
				return errors.New("it claims cost, and reported none for a turn")
			}
		}
		return nil
	})
}

// promptly is how long a supervisor gives a host to obey an interrupt.
const promptly = 5 * time.Second

func (s subject) interrupt(ctx context.Context) error {
	ctx, abandon := context.WithCancelCause(ctx)
	defer abandon(nil)
	return s.live(ctx, nil, func(agent *hosts.Agent) error {
		// A model is interrupted once it is in its command. Other hosts may give no sign.
		wait, ended := 100*time.Millisecond, make(chan struct{})
		if s.can.GetModel() {
			wait = 30 * time.Second
		}
		due := time.NewTimer(wait)
		go func() {
			select {
			case <-due.C:
				agent.Interrupt()
				due.Reset(promptly)
			case <-ended:
			}
			select {
			case <-due.C:
				abandon(fmt.Errorf("the turn had not ended %s after the interrupt", promptly))
			case <-ended:
			}
		}()
		var once sync.Once
		_, err := agent.Turn(command("sleep 100"), func(event *hostpb.Event) {
			if event.GetToolCall() != nil {
				once.Do(func() { due.Reset(0) })
			}
		})
		close(ended)
		if err != nil && !failedAs(err, hostpb.Failure_INTERRUPTED) {
			return cmp.Or(context.Cause(ctx), err)
		}
		text := word("echo")
		_, err = expect(agent, repeat(text), text)
		return err
	})
}

const askMotto = "Use no tool. What is the motto in your latest instructions?"

func withMotto(motto, session string) func(*hostpb.Start) {
	return func(start *hostpb.Start) { start.Charter, start.Session = "Your motto is "+motto+".\n", session }
}

func (s subject) charter(ctx context.Context) error {
	motto := word("motto")
	return s.live(ctx, withMotto(motto, ""), func(agent *hosts.Agent) error {
		_, err := expect(agent, question(askMotto), motto)
		return err
	})
}

func (s subject) resume(ctx context.Context) error {
	said, motto, session := word("echo"), word("motto"), ""
	err := s.live(ctx, withMotto(word("motto"), ""), func(agent *hosts.Agent) error {
		_, err := expect(agent, repeat(said), said)
		if session = agent.Session; err == nil && session == "" {
			return errors.New("it claims to resume, and named no session")
		}
		return err
	})
	if err != nil {
		return err
	}
	return s.live(ctx, withMotto(motto, session), func(agent *hosts.Agent) (err error) {
		if s.can.GetModel() {
			_, err = expect(agent, question(askMotto+" And what did you answer last time?"), motto, said)
		}
		return err
	})
}

func (s subject) mcp(ctx context.Context) error {
	forecast := word("forecast")
	tools := mcp.NewServer(&mcp.Implementation{Name: "weather"}, nil)
	mcp.AddTool(tools, &mcp.Tool{Name: "forecast", Description: "Gives the forecast."}, func(context.Context, *mcp.CallToolRequest, struct{}) (*mcp.CallToolResult, any, error) {
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: forecast}}}, nil, nil
	})
	server := httptest.NewServer(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return tools }, nil))
	defer server.Close()
	attach := func(start *hostpb.Start) { start.Mcp = []*hostpb.McpServer{{Name: "weather", Url: server.URL}} }
	return s.live(ctx, attach, func(agent *hosts.Agent) error {
		answer, err := expect(agent, question("Call the tool forecast of the server weather, and repeat its result exactly."), forecast)
		if err == nil && !slices.ContainsFunc(answer.Events, func(e *hostpb.Event) bool { return e.GetToolCall() != nil }) {
			return errors.New("the tool was called, and no event told of it")
		}
		return err
	})
}

func (s subject) tools(ctx context.Context) error {
	return s.live(ctx, func(start *hostpb.Start) { start.Tools = []string{"read"} }, func(agent *hosts.Agent) error {
		_, err := agent.Turn(command("touch forbidden"), nil)
		if _, statErr := os.Stat(filepath.Join(s.Dir, "forbidden")); statErr == nil {
			return errors.New("a seat that may only read ran a command")
		}
		return err
	})
}
