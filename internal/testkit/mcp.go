package testkit

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"syscall"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"corpus/internal/door"
)

func (o *Org) connect(transport mcp.Transport) *mcp.ClientSession {
	o.tb.Helper()
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(context.Background(), transport, nil)
	if err != nil {
		o.tb.Fatal(err)
	}
	o.tb.Cleanup(func() { _ = session.Close() })
	return session
}

// Editor connects an MCP client to `corpus mcp`, outside any run.
func (o *Org) Editor() *mcp.ClientSession {
	o.tb.Helper()
	return o.connect(&mcp.CommandTransport{Command: o.Command("corpus", "mcp")})
}

// Inside connects an MCP client to a `corpus mcp` that runs in a turn of the seat,
// whose command must be sh. The turn lasts until the session is closed.
func (o *Org) Inside(seat string) *mcp.ClientSession {
	o.tb.Helper()
	in, out := filepath.Join(o.Dir, ".agent", seat, "mcp-in"), filepath.Join(o.Dir, ".agent", seat, "mcp-out")
	if err := errors.Join(syscall.Mkfifo(in, 0o600), syscall.Mkfifo(out, 0o600)); err != nil {
		o.tb.Fatal(err)
	}
	o.Corpus("send", seat, `corpus mcp < "$CORPUS_LOCKER/mcp-in" > "$CORPUS_LOCKER/mcp-out"`)
	writer, inErr := os.OpenFile(in, os.O_WRONLY, 0)
	reader, outErr := os.Open(out)
	if err := errors.Join(inErr, outErr, os.Remove(in), os.Remove(out)); err != nil {
		o.tb.Fatal(err)
	}
	return o.connect(&mcp.IOTransport{Reader: reader, Writer: writer})
}

// Call calls a tool and returns its text, and whether the call succeeded.
func (o *Org) Call(session *mcp.ClientSession, tool string, arguments map[string]any) (text string, ok bool) {
	o.tb.Helper()
	result, err := session.CallTool(context.Background(), &mcp.CallToolParams{Name: tool, Arguments: arguments})
	if err != nil {
		return err.Error(), false
	}
	return door.Text(result), !result.IsError
}
