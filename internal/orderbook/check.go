package orderbook

import (
	"fmt"
	"slices"
	"time"

	"gonum.org/v1/gonum/graph/simple"
	"gonum.org/v1/gonum/graph/topo"

	"corpus/internal/plain"
	"corpus/state"
)

// Trouble is a sort of problem.
type Trouble string

// The troubles.
const (
	Overdue        Trouble = "overdue"
	CarrierLanded  Trouble = "carrier-landed"
	CarrierGone    Trouble = "carrier-gone"
	DependencyGone Trouble = "dependency-gone"
	Cycle          Trouble = "cycle"
	Proposed       Trouble = "cancellation-proposed"
)

// Problem is something wrong with one obligation.
type Problem struct {
	Kind   Trouble `json:"kind"`
	ID     string  `json:"id"`
	Seat   string  `json:"seat"`
	Detail string  `json:"detail"`
}

// Check returns the problems of a seat's obligations, or of all if it is "".
func Check(tx *state.Tx, seat string, now time.Time) []Problem {
	c := checker{tx: tx, problems: []Problem{}, waits: simple.NewDirectedGraph(), nodes: map[string]int64{}, obligations: tx.Checkable(now)}
	for i, o := range c.obligations {
		c.nodes[o.ID] = int64(i)
	}
	for _, o := range c.obligations {
		if !o.Open() { // Moving it has not put it off.
			if end, progress := tx.Progress(o.ID); progress == state.Underway {
				c.add(o, Overdue, "it was due %s, and was moved to %s, which is still open", o.Due, end)
			}
			continue
		}
		if o.Overdue(now) {
			c.add(o, Overdue, "it was due %s", o.Due)
		}
		if o.Proposal != "" {
			c.add(o, Proposed, "the operator has not answered %s", o.Proposal)
		}
		c.checkCarrier(o)
		c.checkNeeds(o)
	}
	c.checkCycles()
	return slices.DeleteFunc(c.problems, func(p Problem) bool { return seat != "" && p.Seat != seat })
}

type checker struct {
	tx          *state.Tx
	obligations []state.Obligation
	problems    []Problem
	// waits has an edge from each obligation to those that it waits for. A node is an index in obligations.
	waits *simple.DirectedGraph
	nodes map[string]int64
}

func (c *checker) add(o state.Obligation, kind Trouble, format string, args ...any) {
	c.problems = append(c.problems, Problem{Kind: kind, ID: o.ID, Seat: o.Seat, Detail: fmt.Sprintf(format, args...)})
}

// follow returns how far something that an open obligation waits for has got.
func (c *checker) follow(o state.Obligation, id string) state.Progress {
	end, progress := c.tx.Progress(id)
	if node, waitsToo := c.nodes[end]; end == o.ID {
		c.add(o, Cycle, "it waits for %s, which was moved to it", id)
	} else if waitsToo {
		c.waits.SetEdge(simple.Edge{F: simple.Node(c.nodes[o.ID]), T: simple.Node(node)})
	}
	return progress
}

func (c *checker) checkCarrier(o state.Obligation) {
	if o.Carrier == "" {
		return
	}
	if progress := c.follow(o, o.Carrier); progress == state.Complete {
		c.add(o, CarrierLanded, "its carrier %s is complete: close it if its done-when holds", o.Carrier)
	} else if gone(progress) {
		c.add(o, CarrierGone, "its carrier %s will not deliver it: give it another", o.Carrier)
	}
}

func (c *checker) checkNeeds(o state.Obligation) {
	for _, need := range o.Needs {
		if gone(c.follow(o, need)) {
			c.add(o, DependencyGone, "it needs %s, which was cancelled or does not exist", need)
		}
	}
}

func gone(p state.Progress) bool { return p == state.Missing || p == state.Abandoned }

func (c *checker) checkCycles() {
	const named = 8
	cycles := map[string]string{}
	for _, ring := range topo.TarjanSCC(c.waits) {
		if len(ring) == 1 {
			continue
		}
		ids := make([]string, len(ring))
		for i, node := range ring {
			ids[i] = c.obligations[node.ID()].ID
		}
		slices.Sort(ids)
		list := plain.Few(ids, named)
		for _, id := range ids {
			cycles[id] = list
		}
	}
	for _, o := range c.obligations {
		if list, found := cycles[o.ID]; found {
			c.add(o, Cycle, "these wait for each other: %s", list)
		}
	}
}
