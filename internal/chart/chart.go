// Package chart arranges an organisation's seats along their reporting lines.
package chart

import (
	"fmt"
	"strings"

	"corpus/reconciler"
)

// Node is a seat and those that report to it.
type Node struct {
	reconciler.SeatReport
	Reports []Node `json:"reports,omitempty"`
}

// Tree returns the seats that report to the operator.
func Tree(status reconciler.Status) []Node {
	reports := map[string][]reconciler.SeatReport{}
	for _, seat := range status.Seats {
		reports[seat.ReportsTo] = append(reports[seat.ReportsTo], seat)
	}
	var under func(lead string) []Node
	under = func(lead string) []Node {
		nodes := []Node{}
		for _, seat := range reports[lead] {
			nodes = append(nodes, Node{seat, under(seat.Name)})
		}
		return nodes
	}
	return under("")
}

// Walk visits each seat after its lead, with the branches that draw its place in the tree.
func Walk(nodes []Node, indent string, visit func(branch string, seat reconciler.SeatReport)) {
	for i, node := range nodes {
		branch, below := "├── ", "│   "
		if i == len(nodes)-1 {
			branch, below = "└── ", "    "
		}
		visit(indent+branch, node.SeatReport)
		Walk(node.Reports, indent+below, visit)
	}
}

// Mermaid returns the organisation as a flowchart. It holds only names and words
// from closed sets, none of which can be markup.
func Mermaid(status reconciler.Status) string {
	var b strings.Builder
	b.WriteString("flowchart TD\n    s0([operator])\n")
	ids := map[string]int{} // A seat may be called "end", which Mermaid reserves.
	for i, seat := range status.Seats {
		ids[seat.Name] = i + 1
		fmt.Fprintf(&b, "    s%d[\"%s<br>%s, %s\"]\n", i+1, seat.Name, seat.Host, seat.Residency)
	}
	for _, seat := range status.Seats {
		fmt.Fprintf(&b, "    s%d --> s%d\n", ids[seat.ReportsTo], ids[seat.Name])
		for _, peer := range seat.Links {
			if seat.Name < peer {
				fmt.Fprintf(&b, "    s%d -.- s%d\n", ids[seat.Name], ids[peer])
			}
		}
	}
	return b.String()
}
