package host

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"runtime"
	"strconv"
	"sync/atomic"

	"github.com/hashicorp/go-hclog"
	"github.com/hashicorp/go-plugin"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"corpus/internal/proc"
	"corpus/plugins/hostpb"
)

// Serve runs the host as a plugin, and does not return. If corpus's supervisor is
// killed, it kills all that the host started and exits.
func Serve(h Host) {
	runtime.GOMAXPROCS(min(2, runtime.NumCPU())) // There may be a hundred plugins, all mostly waiting.
	go endWithParent()
	plugin.Serve(&plugin.ServeConfig{
		HandshakeConfig: hostpb.Handshake(),
		Plugins:         plugin.PluginSet{hostpb.PluginName: &hostpb.Plugin{Host: &server{host: h}}},
		Logger:          hclog.NewNullLogger(),
		GRPCServer: func(options []grpc.ServerOption) *grpc.Server {
			return grpc.NewServer(append(options, grpc.MaxRecvMsgSize(hostpb.MaxMessage))...)
		},
	})
	exit(0)
}

func endWithParent() {
	// The parent may have gone before this process could look, so it says who it was.
	pid, err := strconv.Atoi(os.Getenv(hostpb.ParentVariable))
	if err != nil {
		pid = os.Getppid()
	}
	if parent, err := proc.Find(pid); errors.Is(err, fs.ErrNotExist) || err == nil && parent.Wait(context.Background()) == nil {
		exit(1)
	}
}

func exit(code int) {
	tree := proc.Tree{Below: os.Getpid()}
	if served.Load() { // Before that, a mark can only be one inherited from another run.
		tree.Mark = proc.MarkOf(os.Getpid())
	}
	_ = tree.Kill() // Corpus kills what remains, at its next pass.
	os.Exit(code)
}

// served is set once corpus has ordered a run, and so has marked this process.
var served atomic.Bool

type server struct {
	hostpb.UnimplementedHostServer
	host Host
}

func (s *server) Describe(context.Context, *hostpb.DescribeRequest) (*Description, error) {
	return s.host.Describe(), nil
}

func (s *server) Probe(ctx context.Context, start *Start) (*ProbeResult, error) {
	if prober, ok := s.host.(Prober); ok {
		result, err := prober.Probe(ctx, start)
		if err != nil {
			result = &ProbeResult{Failure: failure(err)}
		}
		return result, nil
	}
	session, err := s.host.Open(ctx, start, Discard())
	if err == nil {
		err = session.Close()
	}
	return &ProbeResult{Failure: failure(err)}, nil
}

func (s *server) Login(_ context.Context, start *Start) (*hostpb.Command, error) {
	if loginer, ok := s.host.(Loginer); ok {
		return loginer.Login(start)
	}
	return nil, status.Error(codes.Unimplemented, "this host has no login")
}

func (s *server) Run(stream hostpb.Host_RunServer) error {
	first, err := stream.Recv()
	if err != nil {
		return err
	}
	if first.GetStart() == nil || served.Swap(true) {
		return status.Error(codes.FailedPrecondition, "a plugin serves one run, which begins with Start")
	}
	// A failed send means that corpus has gone, which Recv reports too.
	out := NewOutput(func(event *hostpb.Event) { _ = stream.Send(event) })
	ctx, cancel := context.WithCancel(stream.Context())
	defer cancel()
	turns := make(chan order, 1)
	go receive(ctx, stream, turns)

	session, err := s.host.Open(ctx, first.GetStart(), out)
	exit := failure(err)
	if err == nil {
		out.open()
		exit = serveTurns(session, turns, out)
		if err := session.Close(); err != nil {
			out.Log("close: " + err.Error() + "\n")
		}
	}
	if exit != nil {
		out.emit(&hostpb.Event{Event: &hostpb.Event_Exit{Exit: exit}})
	}
	return nil
}

// order is a turn to take, and the context that interrupts it.
type order struct {
	turn *Turn
	ctx  context.Context //nolint:containedctx // It is handed over once, with its turn.
}

func receive(ctx context.Context, stream hostpb.Host_RunServer, turns chan<- order) {
	defer close(turns)
	interrupt := context.CancelFunc(func() {})
	for {
		received, err := stream.Recv()
		interrupt()
		if err != nil {
			return
		}
		if turn := received.GetTurn(); turn != nil {
			next := order{turn: turn}
			next.ctx, interrupt = context.WithCancel(ctx)
			turns <- next
		}
	}
}

// serveTurns returns when the orders end, or with the cause when the agent goes.
func serveTurns(session Session, turns <-chan order, out *Output) *hostpb.Failure {
	gone := hostpb.Failf(hostpb.Failure_FAILED, "the agent has exited")
	for {
		select {
		case cause := <-out.sink.exited:
			return cmp.Or(cause, gone)
		case next, ok := <-turns:
			if !ok {
				return nil
			}
			end := &hostpb.TurnEnd{Failure: failure(session.Turn(next.ctx, next.turn))}
			if end.Failure != nil && next.ctx.Err() != nil {
				end.Failure = hostpb.Failf(hostpb.Failure_INTERRUPTED, "interrupted")
			}
			// An agent that died in its turn is a crash, not a finished turn.
			if len(out.sink.exited) > 0 && end.Failure != nil && end.Failure.GetKind() == hostpb.Failure_FAILED {
				return cmp.Or(<-out.sink.exited, gone)
			}
			out.emit(&hostpb.Event{Event: &hostpb.Event_TurnEnd{TurnEnd: end}})
		}
	}
}
