// Package hostpb is the wire protocol between corpus and its host plugins.
package hostpb

//go:generate go run github.com/bufbuild/buf/cmd/buf@v1.76.0 generate

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/hashicorp/go-plugin"
	"google.golang.org/grpc"
)

// PluginName is the name under which a binary serves [Plugin].
const PluginName = "host"

// ParentVariable holds, for a plugin, the pid of the process that it must not outlive.
const ParentVariable = "CORPUS_PARENT"

// MaxMessage is the size of the largest gRPC message that either side accepts.
const MaxMessage = 16 << 20

// The billing lanes, which say who pays.
const (
	LaneSubscription = "subscription"
	LaneAPI          = "api"
	LaneLocal        = "local"
)

// Handshake returns the go-plugin handshake of this protocol version.
func Handshake() plugin.HandshakeConfig {
	return plugin.HandshakeConfig{ProtocolVersion: 1, MagicCookieKey: "CORPUS_PLUGIN", MagicCookieValue: "host"}
}

// Plugin connects the Host service to go-plugin. A client leaves Host nil.
type Plugin struct {
	plugin.NetRPCUnsupportedPlugin
	Host HostServer
}

// GRPCServer implements [plugin.GRPCPlugin].
func (p *Plugin) GRPCServer(_ *plugin.GRPCBroker, s *grpc.Server) error {
	RegisterHostServer(s, p.Host)
	return nil
}

// GRPCClient implements [plugin.GRPCPlugin]. It returns a [HostClient].
func (*Plugin) GRPCClient(_ context.Context, _ *plugin.GRPCBroker, c *grpc.ClientConn) (any, error) {
	return NewHostClient(c), nil
}

// Failf returns a failure of the given kind.
func Failf(kind Failure_Kind, format string, args ...any) *Failure {
	return &Failure{Kind: kind, Message: strings.ToValidUTF8(fmt.Sprintf(format, args...), "\uFFFD")}
}

// Error makes a failure usable as an error.
func (f *Failure) Error() string { return f.GetMessage() }

// RetryAfter is the wait until a rate limit resets, or zero if it is unknown.
func (f *Failure) RetryAfter() time.Duration {
	return time.Duration(f.GetRetryAfterMs()) * time.Millisecond
}
