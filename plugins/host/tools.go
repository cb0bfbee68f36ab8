package host

import (
	"slices"
	"sync/atomic"
	"time"
)

// The kinds of tool that a roster can name for any host.
const (
	Read  = "read"
	Edit  = "edit"
	Shell = "shell"
	Web   = "web"
)

// Kinds lists a program's own tools of each kind.
type Kinds map[string][]string

// Of returns a tool's kind, or "".
func (k Kinds) Of(tool string) string {
	for kind, tools := range k {
		if slices.Contains(tools, tool) {
			return kind
		}
	}
	return ""
}

// Native returns a roster's list of tools in the program's own names.
func (k Kinds) Native(declared []string) (tools []string) {
	for _, name := range declared {
		if ofKind, ok := k[name]; ok {
			tools = append(tools, ofKind...)
		} else {
			tools = append(tools, name)
		}
	}
	return tools
}

// Lacking returns the program's tools that a roster's list leaves out.
func (k Kinds) Lacking(declared []string) []string {
	has := k.Native(declared)
	return slices.DeleteFunc(k.Native([]string{Read, Edit, Shell, Web}), func(tool string) bool { return slices.Contains(has, tool) })
}

// LongestCall is how long an MCP tool must be given. `ask` lasts as long as another seat's turn.
const LongestCall = 24 * time.Hour

// Refusal is what to tell a model whose tool call was denied.
const Refusal = "This seat's tools do not allow that. Do without it, or say what you need."

// Permit says what a seat may use now. It is safe for concurrent use.
type Permit struct {
	declared []string
	turn     atomic.Pointer[Turn]
}

// NewPermit returns the permit of a run.
func NewPermit(start *Start) *Permit { return &Permit{declared: start.GetTools()} }

// Begin adds what the operator allows for a turn, in place of what they allowed for the last.
func (p *Permit) Begin(turn *Turn) { p.turn.Store(turn) }

// Allows reports whether a tool may be used, given its kind and the program's own names for it.
func (p *Permit) Allows(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		return slices.Contains(p.declared, name) || slices.Contains(p.turn.Load().GetAllow(), name)
	})
}
