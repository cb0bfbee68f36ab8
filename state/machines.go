package state

import (
	"cmp"
	"errors"
)

// Machines says which clone each machine is.
const Machines Setting[Fleet] = "machines"

// Lineage is a first commit of the repository that a shared store belongs to.
const Lineage Setting[string] = "lineage"

// Moved is set in a store that the organisation has left.
const Moved Setting[bool] = "moved"

// ErrMoved refuses the use of such a store.
var ErrMoved = errors.New("the organisation has moved out of this store: use the clone in which `corpus state move` was run, or `corpus state join` its new database")

// Fleet is the machines that have taken their names. A process id means something only
// on its own machine, so a name is one clone's until the operator says that it has gone.
type Fleet struct {
	// First is the name of the machine that the organisation began on, if it has taken one.
	First string `json:"first,omitempty"`
	// Clones holds each machine's clone, in a shared store.
	Clones map[string]string `json:"clones,omitempty"`
}

// Or returns the machine that a seat declares or, if it declares none, the first.
func (f Fleet) Or(declared string) string { return cmp.Or(declared, f.First, LocalMachine) }

// NameOf returns the machine that a clone is, or "" if it is none. The one clone of a
// store that is not shared has no id.
func (f Fleet) NameOf(clone string) string {
	if clone == "" {
		return f.Or("")
	}
	for name, id := range f.Clones {
		if id == clone {
			return name
		}
	}
	return ""
}
