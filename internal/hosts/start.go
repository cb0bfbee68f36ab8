package hosts

import (
	"encoding/json"
	"slices"
	"strings"

	"corpus/plugins/hostpb"
	"corpus/spec"
)

// Order returns what a host is told about a seat that is to run in the room. The
// caller adds what depends on the run, such as the charter and the session.
func (r *Room) Order(name string, seat spec.Seat, host spec.Host) (*hostpb.Start, error) {
	start := &hostpb.Start{
		Seat: name, Dir: r.Dir, Project: r.project.Root, StateDir: r.StateDir,
		Model: seat.Model, Effort: seat.Effort, Tools: seat.Tools, Secrets: host.Env, Host: seat.Host, Lane: host.Lane,
		Writable: slices.Clone(r.granted),
	}
	for _, key := range spec.Names(seat.MCP) {
		server := seat.MCP[key]
		// A relative path is the project's, like every other path in a roster.
		if argv := server.Command; len(argv) > 0 && strings.Contains(argv[0], "/") {
			server.Command = slices.Concat([]string{r.project.Resolve(argv[0])}, argv[1:])
		}
		start.Mcp = append(start.Mcp, &hostpb.McpServer{Name: key, Command: server.Command, Env: server.Env, Url: server.URL})
	}
	var err error
	if len(seat.Options) > 0 {
		start.Options, err = json.Marshal(seat.Options)
	}
	return start, err
}
