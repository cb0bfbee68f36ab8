package host

import (
	"slices"
	"sync/atomic"
)

// The kinds of tool that a roster can name for any host.
const (
	Read  = "read"
	Edit  = "edit"
	Shell = "shell"
	Web   = "web"
)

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
