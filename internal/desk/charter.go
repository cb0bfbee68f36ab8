package desk

import (
	"cmp"
	"fmt"
	"path"
	"strings"

	"corpus/internal/frontmatter"
	"corpus/spec"
)

// record tells every holder how to leave the seat fit for the next.
const record = `
## The record

Your conversation will end, and a successor will know only what is recorded.

- Add what stays owed as an obligation, and close it with evidence. Record what you learn as a finding. Search both before you start.
- Pin a line that every later holder must know, such as how to recover.
- When you are asked to retire, write a baton, call retire and end your turn.
`

// Charters renders the seats' instructions from a confirmed roster.
type Charters struct {
	roster  spec.Roster
	reports map[string][]string
}

// NewCharters prepares to render any number of a roster's charters.
func NewCharters(roster spec.Roster) Charters {
	c := Charters{roster: roster, reports: map[string][]string{}}
	for _, name := range spec.Names(roster.Seats) {
		lead := roster.Seats[name].ReportsTo
		c.reports[lead] = append(c.reports[lead], name)
	}
	return c
}

// Render returns one seat's charter. It names no absolute path, so it is the same
// wherever the project is.
func (c Charters) Render(name string) string {
	seat, org := c.roster.Seats[name], c.roster.Org
	var b strings.Builder
	fmt.Fprintf(&b, "# Charter of the seat %q\n\n", name)
	b.WriteString("corpus renders this file from the roster, and will overwrite any edit.\n\n")
	fmt.Fprintf(&b, "You hold the seat %q in the organisation %q. Holders come and go; the seat and its record stay.\n\n", name, org.Name)
	fmt.Fprintf(&b, "## Duty\n\n%s\n\nWhy the seat exists: %s\n\n", seat.Duty, seat.Reason)
	if seat.Role == spec.Main {
		b.WriteString("You talk with the operator and hand work out. Do not take on long work yourself: while you do, nobody can reach you.\n\n")
	}

	b.WriteString("## Folders\n\n")
	b.WriteString("Paths are relative to the project's root, which is $CORPUS_PROJECT.\n\n")
	fmt.Fprintf(&b, "- Your desk, `%s`, is private. Keep what you learn in its `memory/`, and read that first.\n", path.Join(org.Dir, spec.Desks, name))
	fmt.Fprintf(&b, "- Your locker, `%s`, is public and tracked. Put reports and finished work there, and pass on the path, not the content.\n", path.Join(org.Dir, name))
	list(&b, "You alone write", seat.Owns)
	list(&b, "You may also write", seat.Grants)
	b.WriteString("- The rest of the project is yours to read, not to write.\n\n")

	b.WriteString("## Practices\n\n")
	b.WriteString("Before you start on a task, read the practices for the paths that it touches (`corpus practice list PATH...`), and follow them. ")
	b.WriteString("When you work out how to do something that will recur, record it (`corpus practice add`).\n\n")

	b.WriteString("## Colleagues\n\n")
	fmt.Fprintf(&b, "- You report to %s.\n", cmp.Or(seat.ReportsTo, "the operator"))
	for _, report := range c.reports[name] {
		duty, _, _ := strings.Cut(c.roster.Seats[report].Duty, "\n")
		fmt.Fprintf(&b, "- %s reports to you: %s\n", report, duty)
	}
	list(&b, "You may also talk to", seat.Links)
	list(&b, "You are in the rooms", seat.Rooms)
	b.WriteString("\nReach them with the `corpus` tools, or the `corpus` command: `send` leaves a message, `ask` waits for the answer. ")
	b.WriteString("To have the project changed outside your own folders, use `do`, or `request_add` and `job_start`: a maker gets a tree of its own, and another seat reviews. ")
	b.WriteString("Each message that you get begins with its sender. Only the operator can confirm a change to the organisation.\n")

	b.WriteString(record)

	if seat.Charter != "" {
		fmt.Fprintf(&b, "\n## From the operator\n\n%s\n", strings.TrimSpace(frontmatter.Parse(seat.Charter).Body))
	}
	return b.String()
}

func list(b *strings.Builder, lead string, items []string) {
	if len(items) > 0 {
		fmt.Fprintf(b, "- %s: `%s`.\n", lead, strings.Join(items, "`, `"))
	}
}
