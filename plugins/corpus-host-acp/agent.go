package main

import (
	"context"
	"errors"
	"path/filepath"
	"time"

	"corpus/plugins/host"
	"corpus/plugins/hostpb"
)

// agent is what differs from one program to the next.
type agent interface {
	login() *hostpb.Command
	// prepare returns how to start the program.
	prepare(files *host.Files) (setup, error)
	// checkServers fails if an MCP server cannot attach. It runs while the program starts.
	checkServers(ctx context.Context) error
	// opened is called once the conversation is open.
	opened(ctx context.Context, conversation string) error
	// beginTurn returns where a reason to give the turn up may come.
	beginTurn() <-chan error
	// observe is shown each update in a turn.
	observe(u update)
	// endTurn reports the rest of the turn's spend, and may tell its failure more exactly.
	endTurn(reply promptReply, failure error) error
	// kindOf returns the program's name for a tool, and the roster's kind of it if it has one.
	kindOf(call toolCall) (name, kind string)
}

// setup says how to start a program.
type setup struct {
	args []string
	// env is for the program alone, and keys for nothing that it starts.
	env, keys []string
	// instructions go before the first prompt, for a program that cannot be given them otherwise.
	instructions string
	lane         string
	// grace, if set, shortens the wait for a program that has saved all by the end of each turn.
	grace time.Duration
}

// plain is an agent of which nothing is known but the protocol.
type plain struct {
	run
	// cost is the conversation's so far. That of a resumed one is unknown until the agent says.
	cost *float64
}

// home moves a program's settings and logins into the state folder.
func (p *plain) home() map[string]string {
	state := p.start.GetStateDir()
	return map[string]string{"HOME": state, "XDG_CACHE_HOME": filepath.Join(state, ".cache")}
}

func environ(variables map[string]string) (env []string) {
	for name, value := range variables {
		env = append(env, name+"="+value)
	}
	return env
}

func (p *plain) login() *hostpb.Command { return &hostpb.Command{Env: p.home()} }

func (p *plain) prepare(*host.Files) (setup, error) {
	if len(p.options.Config) > 0 {
		return setup{}, errors.New("options.config is only for opencode and Gemini CLI: remove it")
	}
	if p.start.GetSession() == "" {
		p.cost = new(0.0)
	}
	instructions, err := host.Instructions(p.start)
	return setup{env: environ(p.home()), instructions: instructions, lane: p.start.GetLane()}, err
}

func (p *plain) checkServers(ctx context.Context) error { return tryServers(ctx, p.start) }
func (*plain) opened(context.Context, string) error     { return nil }
func (*plain) beginTurn() <-chan error                  { return nil }

func (p *plain) observe(u update) {
	if u.Cost == nil || u.Cost.Currency != "USD" {
		return
	}
	if p.cost != nil && u.Cost.Amount > *p.cost {
		p.out.Usage(&host.Usage{Usd: new(u.Cost.Amount - *p.cost)})
	}
	p.cost = &u.Cost.Amount
}

func (p *plain) endTurn(reply promptReply, failure error) error {
	p.out.Tokens("", reply.Usage.split())
	return failure
}

func (*plain) kindOf(call toolCall) (name, kind string) {
	switch call.Kind {
	case "read", "search":
		kind = host.Read
	case "edit", "delete", "move":
		kind = host.Edit
	case "execute":
		kind = host.Shell
	case "fetch":
		kind = host.Web
	}
	return call.firstTitle, kind
}
