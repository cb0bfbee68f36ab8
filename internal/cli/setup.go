package cli

import (
	"os"
	"runtime"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/spf13/cobra"

	"corpus/internal/door"
	"corpus/internal/project"
	"corpus/internal/verb"
	"corpus/spec"
)

func (a *app) mcp() *cobra.Command {
	return &cobra.Command{
		Use: "mcp", Short: "Serve the verbs as MCP tools on stdio", GroupID: groupSetup, Args: cobra.NoArgs,
		Long: "Serve the verbs as MCP tools on stdio. Inside a run they act as its seat.\nOutside, they let your editor's agent read and send, but never confirm.",
		RunE: func(cmd *cobra.Command, _ []string) error {
			if socket := os.Getenv(door.Variable); socket != "" {
				return door.Bridge(cmd.Context(), socket, a.in, os.Stdout)
			}
			r, err := a.operator(cmd.Context())
			if err != nil {
				return err
			}
			editor := func() verb.Caller { return verb.Caller{Is: verb.Editors, Name: spec.Operator} }
			return door.NewServer(r, editor).Run(cmd.Context(), &mcp.StdioTransport{})
		},
	}
}

func (a *app) version() *cobra.Command {
	return a.withJSON(&cobra.Command{
		Use: "version", Short: "Print the version", GroupID: groupSetup, Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			build := struct {
				Version  string `json:"version"`
				Go       string `json:"go"`
				Platform string `json:"platform"`
			}{project.Version(), runtime.Version(), spec.Platform}
			return show(a, build, func() { a.out.Linef("corpus %s, built with %s for %s", build.Version, build.Go, build.Platform) })
		},
	})
}
