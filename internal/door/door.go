// Package door serves the verbs over MCP: on a run's own socket for its seat, and on
// stdio for the operator's editor.
package door

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"corpus/internal/proc"
	"corpus/internal/project"
	"corpus/internal/verb"
	"corpus/reconciler"
)

// Variable names, in a run's environment, the socket of its door.
const Variable = "CORPUS_DOOR"

// Path returns the socket of a run's door.
func Path(run string) string { return project.RunDir(run, "door") }

func implementation() *mcp.Implementation {
	return &mcp.Implementation{Name: "corpus", Version: project.Version()}
}

// transport has room for the largest baton and roll, though JSON may spell a byte with seven.
func transport(conn net.Conn) mcp.Transport {
	return &mcp.IOTransport{Reader: conn, Writer: conn, MaxLineLength: 15 * verb.MaxWords}
}

// NewServer returns a server with the verbs that are for the caller.
func NewServer(r *reconciler.Reconciler, caller func() verb.Caller) *mcp.Server {
	server := mcp.NewServer(implementation(), nil)
	for _, tool := range verb.All() {
		tool.AddTo(server, r, caller)
	}
	return server
}

// Door is one run's way in.
type Door struct {
	Reconciler *reconciler.Reconciler
	// Caller returns the seat that every call on this door is from.
	Caller func() verb.Caller
	// Admits reports whether the process with this pid belongs to the run.
	Admits func(pid int) bool
}

// Open starts to serve on the socket. The function that it returns stops serving,
// and waits for the calls in progress, which it cancels.
func (d Door) Open(ctx context.Context, socket string) (closeDoor func(), err error) {
	listener, err := net.ListenUnix("unix", &net.UnixAddr{Name: socket, Net: "unix"})
	if err != nil {
		return nil, fmt.Errorf("open the run's door: %w", err)
	}
	ctx, cancel := context.WithCancel(ctx)
	// Many runs never call, and should not pay for the tools' schemas.
	server := sync.OnceValue(func() *mcp.Server { return NewServer(d.Reconciler, d.Caller) })
	var serving sync.WaitGroup
	serving.Go(func() {
		for {
			conn, err := listener.AcceptUnix()
			if err != nil {
				return
			}
			serving.Go(func() {
				defer conn.Close()
				defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
				if pid, err := proc.Peer(conn); err == nil && d.Admits(pid) {
					_ = server().Run(ctx, transport(conn)) // A caller may hang up as it likes.
				}
			})
		}
	})
	return func() {
		cancel()
		_ = listener.Close()
		serving.Wait()
	}, nil
}

func dial(ctx context.Context, socket string) (net.Conn, error) {
	conn, err := new(net.Dialer).DialContext(ctx, "unix", socket)
	if err != nil {
		return nil, refused(err)
	}
	return conn, nil
}

func refused(cause error) error {
	return fmt.Errorf("a door opens only to its own run's processes, so leave $%s as corpus set it: %w", Variable, cause)
}

// Bridge joins an MCP client's stdio to a door, until either side ends.
func Bridge(ctx context.Context, socket string, in io.Reader, out io.Writer) error {
	conn, err := dial(ctx, socket)
	if err != nil {
		return err
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	go func() {
		_, _ = io.Copy(conn, in) // However the input ends, the door is told.
		if half, ok := conn.(*net.UnixConn); ok {
			_ = half.CloseWrite()
		}
	}()
	if _, err = io.Copy(out, conn); ctx.Err() != nil {
		return nil
	}
	return err
}

// Call does a verb through a door.
func Call[In, Out any](ctx context.Context, socket string, v verb.Verb[In, Out], in In) (out Out, err error) {
	if v.For&verb.Seats == 0 {
		return out, v.Refusal(verb.Seats)
	}
	conn, err := dial(ctx, socket)
	if err != nil {
		return out, err
	}
	defer conn.Close()
	session, err := mcp.NewClient(implementation(), nil).Connect(ctx, transport(conn), nil)
	if err != nil {
		return out, refused(err)
	}
	result, err := session.CallTool(ctx, &mcp.CallToolParams{Name: v.Name, Arguments: in})
	if err != nil {
		return out, err
	}
	if result.IsError {
		return out, errors.New(Text(result))
	}
	err = json.Unmarshal([]byte(Text(result)), &out)
	return out, err
}

// Text returns what a verb answered.
func Text(result *mcp.CallToolResult) string {
	for _, content := range result.Content {
		if piece, ok := content.(*mcp.TextContent); ok {
			return piece.Text
		}
	}
	return ""
}
