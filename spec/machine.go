package spec

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/dustin/go-humanize"
)

// KindMachine is the kind of part that a machine is.
const KindMachine Kind = "machine"

// Machine is a computer that seats live on. What it leaves out is not limited, except
// that it has no accelerator.
type Machine struct {
	Hosts []string `json:"hosts,omitempty"`
	Resources
	MaxTurns int `json:"maxTurns,omitempty"`
}

// Resources are what a machine has, or what one run of a seat needs.
type Resources struct {
	// Memory is in bytes.
	Memory      uint64 `json:"memory,omitempty"`
	Accelerator string `json:"accelerator,omitempty"`
}

// DefaultRemote is the git remote of an organisation that names none.
const DefaultRemote = "origin"

// resolveMachines sends work through a remote, if there are machines to share it.
func (d *document) resolveMachines() {
	if len(d.Machines) > 1 {
		d.Org.Remote = cmp.Or(d.Org.Remote, DefaultRemote)
	}
}

func (r Roster) checkMachines(problems *Diagnostics) {
	if len(r.Machines) > 1 && r.Org.Remote == "" {
		problems.add(Path{"org", "remote"}, "several machines need a git remote to share their work", "declare it")
	}
	for name, machine := range r.Machines {
		checkName(Path{"machines", name}, problems)
		for _, host := range machine.Hosts {
			checkKnown(Path{"machines", name, "hosts"}, "host", host, r.Hosts, problems)
		}
	}
	resident := map[string]uint64{}
	for _, name := range Names(r.Seats) {
		seat, at := r.Seats[name], Path{"seats", name, "machine"}
		switch {
		case seat.Machine == "" && len(r.Machines) > 0:
			problems.add(Path{"seats", name}, "it names no machine", fmt.Sprintf("add one, such as machine: %q", Names(r.Machines)[0]))
		case seat.Machine == "":
		case checkKnown(at, "machine", seat.Machine, r.Machines, problems):
			if why := r.Machines[seat.Machine].lacks(seat, resident[seat.Machine]); why != "" {
				problems.add(at, fmt.Sprintf("machine %q cannot run it: %s", seat.Machine, why), "name another machine, or declare more of this one")
			} else if seat.Residency == Resident {
				resident[seat.Machine] += seat.Needs.Memory
			}
		}
	}
}

// lacks says why the machine cannot run a seat, given the memory that other residents hold.
func (m Machine) lacks(seat Seat, held uint64) string {
	switch needs := seat.Needs; {
	case len(m.Hosts) > 0 && !slices.Contains(m.Hosts, seat.Host):
		return fmt.Sprintf("the host %q is not among its hosts", seat.Host)
	case needs.Accelerator != "" && needs.Accelerator != m.Accelerator:
		return fmt.Sprintf("the seat needs the accelerator %q, and the machine has %s", needs.Accelerator, cmp.Or(m.Accelerator, "none"))
	case m.Memory > 0 && needs.Memory > m.Memory:
		return fmt.Sprintf("the seat needs %s of memory, and the machine has %s", humanize.IBytes(needs.Memory), humanize.IBytes(m.Memory))
	case m.Memory > 0 && seat.Residency == Resident && held+needs.Memory > m.Memory:
		return fmt.Sprintf("the seat needs %s of memory, and other residents hold %s of its %s", humanize.IBytes(needs.Memory), humanize.IBytes(held), humanize.IBytes(m.Memory))
	}
	return ""
}
