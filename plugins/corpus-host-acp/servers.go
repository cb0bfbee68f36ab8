package main

import (
	"context"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"golang.org/x/sync/errgroup"

	"corpus/plugins/host"
	"corpus/plugins/hostpb"
)

const serverTimeout = time.Minute

// tryServers has each MCP server list its tools, and ends it again. The protocol has
// no way to learn that an agent failed to attach one.
func tryServers(ctx context.Context, start *host.Start) error {
	ctx, cancel := context.WithTimeout(ctx, serverTimeout)
	defer cancel()
	var tries errgroup.Group
	for _, server := range start.GetMcp() {
		tries.Go(func() error {
			if err := tryServer(ctx, start, server); err != nil {
				return host.NotAttached(server.GetName(), err.Error())
			}
			return nil
		})
	}
	return tries.Wait()
}

func tryServer(ctx context.Context, start *host.Start, server *hostpb.McpServer) error {
	var transport mcp.Transport = &mcp.StreamableClientTransport{Endpoint: server.GetUrl(), MaxRetries: -1, DisableStandaloneSSE: true}
	if argv := server.GetCommand(); len(argv) > 0 {
		cmd, err := host.Command(start, argv...)
		if err != nil {
			return err
		}
		cmd.Env = append(cmd.Env, environ(server.GetEnv())...)
		transport = &mcp.CommandTransport{Command: cmd, TerminateDuration: grace}
	}
	session, err := mcp.NewClient(&mcp.Implementation{Name: "corpus"}, nil).Connect(ctx, transport, nil)
	if err != nil {
		return err
	}
	defer session.Close()
	if session.InitializeResult().Capabilities.Tools != nil {
		_, err = session.ListTools(ctx, nil)
	}
	return err
}

// servers returns the MCP servers as the protocol has them.
func servers(start *host.Start) []host.Object {
	all := []host.Object{}
	for _, s := range start.GetMcp() {
		argv, env := s.GetCommand(), []host.Object{}
		if len(argv) == 0 {
			all = append(all, host.Object{"type": "http", "name": s.GetName(), "url": s.GetUrl(), "headers": env})
			continue
		}
		for name, value := range s.GetEnv() {
			env = append(env, host.Object{"name": name, "value": value})
		}
		all = append(all, host.Object{"name": s.GetName(), "command": argv[0], "args": argv[1:], "env": env})
	}
	return all
}
