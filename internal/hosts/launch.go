package hosts

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/hashicorp/go-hclog"
	"github.com/hashicorp/go-plugin"
	"google.golang.org/grpc"

	"corpus/internal/proc"
	"corpus/internal/project"
	"corpus/plugins/hostpb"
)

const handshakeTimeout = 15 * time.Second

// Plugin is a running plugin process.
type Plugin struct {
	hostpb.HostClient
	Process proc.ID

	client *plugin.Client
	mark   proc.Mark
	stderr *tail
}

// Launch starts a plugin in the room.
func (r *Room) Launch(binary Binary) (*Plugin, error) {
	// The stamp was taken with the checksum, and cannot be kept across a change.
	if stamp, err := Stamp(binary.Path); err != nil || stamp != binary.Stamp {
		return nil, errors.Join(fmt.Errorf("%s has just changed", binary.Path), err)
	}
	cmd := exec.Command(binary.Path) //nolint:noctx // Kill ends it, with all below it.
	cmd.Env = []string{plugin.EnvUnixSocketDir + "=" + project.RunDir(r.ID, "tmp"), fmt.Sprint(hostpb.ParentVariable, "=", os.Getpid())}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	p := &Plugin{mark: Mark(r.ID), stderr: &tail{limit: 1000}}
	p.client = plugin.NewClient(&plugin.ClientConfig{
		HandshakeConfig:  hostpb.Handshake(),
		Plugins:          plugin.PluginSet{hostpb.PluginName: &hostpb.Plugin{}},
		Cmd:              cmd,
		AllowedProtocols: []plugin.Protocol{plugin.ProtocolGRPC},
		SkipHostEnv:      true,
		StartTimeout:     handshakeTimeout,
		Logger:           hclog.NewNullLogger(),
		Stderr:           p.stderr,
		SyncStderr:       p.stderr,
		GRPCDialOptions:  []grpc.DialOption{grpc.WithIdleTimeout(0), grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(hostpb.MaxMessage))},
	})
	err := r.start(cmd, func() error {
		if _, err := p.client.Start(); err != nil {
			cause, _, _ := strings.Cut(err.Error(), "\n")
			return errors.New("no handshake: " + strings.TrimRight(cause, ": "))
		}
		return nil
	})
	if err == nil {
		err = p.connect(cmd.Process.Pid)
	}
	if err != nil {
		return nil, errors.Join(p.Explain(err), p.Kill())
	}
	return p, nil
}

func (p *Plugin) connect(pid int) (err error) {
	if p.Process, err = proc.Find(pid); err != nil {
		return err
	}
	connection, err := p.client.Client()
	if err != nil {
		return err
	}
	dispensed, err := connection.Dispense(hostpb.PluginName)
	p.HostClient, _ = dispensed.(hostpb.HostClient) // It is nil along with an error.
	return err
}

// Explain adds to an error the last that the plugin wrote to its stderr.
func (p *Plugin) Explain(err error) error {
	if last := p.stderr.String(); last != "" {
		return fmt.Errorf("%w: %s", err, last)
	}
	return err
}

// Kill ends the plugin and all that it started. It does not ask, because go-plugin
// would wait on a plugin that is frozen.
func (p *Plugin) Kill() error {
	err := proc.Tree{Mark: p.mark}.Kill()
	p.Process.Signal(syscall.SIGKILL)
	go p.client.Kill()
	return err
}

// tail keeps the end of what is written to it.
type tail struct {
	mu    sync.Mutex
	limit int
	text  []byte
}

func (t *tail) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.text = append(t.text, p...)
	t.text = t.text[max(0, len(t.text)-t.limit):]
	return len(p), nil
}

func (t *tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return strings.TrimSpace(string(t.text))
}
