package spec

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"golang.org/x/crypto/ssh"
)

// Check applies the rules that need nothing but the roster. They hold for what is
// declared, and for what remains when only part of a plan is applied.
func (r Roster) Check() (problems Diagnostics) {
	for _, rule := range []func(*Diagnostics){
		r.checkOrg, r.checkNames, r.checkReferences, r.checkSquads, r.checkReportingLines, r.checkRoles,
		r.checkResidencies, r.checkServers, r.checkPaths, r.checkOperators, r.checkWork, r.checkBudgets, r.checkSweep, r.checkMachines,
	} {
		rule(&problems)
	}
	return problems
}

// WithRole returns the names of the seats that have the role, in order.
func (r Roster) WithRole(role Role) (names []string) {
	for name, seat := range r.Seats {
		if seat.Role == role {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

func (r Roster) checkOrg(problems *Diagnostics) {
	if r.Org.MaxSeats > 0 && len(r.Seats) > r.Org.MaxSeats {
		problems.add(Path{"org", "maxSeats"},
			fmt.Sprintf("%d seats are over the ceiling of %d", len(r.Seats), r.Org.MaxSeats), "remove a seat or raise org.maxSeats")
	}
	if _, err := time.LoadLocation(r.Org.Timezone); err != nil {
		problems.add(Path{"org", "timezone"}, fmt.Sprintf("unknown time zone %q", r.Org.Timezone), `want a name such as "Europe/Berlin" or "UTC"`)
	}
	if r.Org.Branch != "" {
		checkBranch(Path{"org", "branch"}, r.Org.Branch, problems)
	}
}

func (r Roster) checkNames(problems *Diagnostics) {
	for name := range r.Hosts {
		checkName(Path{"hosts", name}, problems)
	}
	folded := map[string]string{}
	for _, name := range Names(r.Seats) {
		at, lower := Path{"seats", name}, strings.ToLower(name)
		checkName(at, problems)
		if Reserved(lower) {
			problems.add(at, "the name is reserved", "choose another")
		}
		if other, taken := folded[lower]; taken {
			problems.add(at, fmt.Sprintf("the name differs from %q only in case, so some disks would give both one folder", other), "rename one")
		}
		folded[lower] = name
	}
}

func (r Roster) checkReferences(problems *Diagnostics) {
	for name, seat := range r.Seats {
		at := Path{"seats", name}
		if seat.Host != "" {
			checkKnown(at.to("host"), "host", seat.Host, r.Hosts, problems)
		}
		if seat.ReportsTo != "" {
			checkKnown(at.to("reportsTo"), "seat", seat.ReportsTo, r.Seats, problems)
		}
		for _, peer := range seat.Links {
			checkKnown(at, "seat", peer, r.Seats, problems)
		}
	}
}

// manyProblems is the count past which suggestions from as many names are no longer worth their time.
const manyProblems = 100

// checkKnown reports whether the name found at the given path is in a collection, such as that of seats.
func checkKnown[V any](at Path, what, name string, among map[string]V, problems *Diagnostics) bool {
	if _, ok := among[name]; ok {
		return true
	}
	remedy := "check the spelling"
	if min(len(*problems), len(among)) < manyProblems {
		remedy = Suggest(name, Names(among))
	}
	problems.add(at, fmt.Sprintf("unknown %s %q", what, name), remedy)
	return false
}

func (r Roster) checkReportingLines(problems *Diagnostics) {
	reachedFrom := map[string]string{}
	for _, start := range Names(r.Seats) {
		var line []string
		name := start
		for ; name != "" && reachedFrom[name] == ""; name = r.Seats[name].ReportsTo {
			reachedFrom[name], line = start, append(line, name)
		}
		if name != "" && reachedFrom[name] == start {
			cycle := line[slices.Index(line, name):]
			problems.add(Path{"seats", name, "reportsTo"}, "reportsTo has a cycle: "+strings.Join(cycle, " -> ")+" -> "+name,
				"let one of them report elsewhere, or to nobody")
		}
	}
}

func (r Roster) checkRoles(problems *Diagnostics) {
	mains := r.WithRole(Main)
	for _, name := range mains[min(1, len(mains)):] {
		problems.add(Path{"seats", name, "role"}, fmt.Sprintf("%q is main already, and there can be only one", mains[0]),
			`give this seat another role, such as "liaison"`)
	}
	builderOf := map[string]string{}
	for _, name := range r.WithRole(Builder) {
		builderOf[strings.ToLower(r.Seats[name].Family)] = name
	}
	reviewers := r.WithRole(Reviewer)
	for _, name := range reviewers {
		seat := r.Seats[name]
		if builder, same := builderOf[strings.ToLower(seat.Family)]; same && seat.Family != "" {
			problems.add(Path{"seats", name, "host"},
				fmt.Sprintf("a reviewer's model family must differ from every builder's, and %q is also %q", builder, seat.Family),
				"move one of them to a host or model of another family")
		}
		if slices.Contains(seat.Tools, "edit") {
			problems.add(Path{"seats", name, "tools"}, "a reviewer cannot edit", `remove "edit" from its tools`)
		}
	}
	if len(r.Seats) > 0 && len(reviewers)+len(r.WithRole(Verifier)) == 0 {
		*problems = append(*problems, Diagnostic{
			Path: Path{"seats"}, Warning: true,
			Message: "no seat checks the others' work", Remedy: `add one with role "reviewer" or "verifier"`,
		})
	}
}

func (r Roster) checkServers(problems *Diagnostics) {
	for name, seat := range r.Seats {
		for key, server := range seat.MCP {
			at := Path{"seats", name, "mcp", key}
			checkName(at, problems)
			if key == System {
				problems.add(at, `the MCP server "corpus" is built in`, "choose another name")
			}
			if (len(server.Command) == 0) == (server.URL == "") {
				problems.add(at, fmt.Sprintf("the MCP server %q needs a command or a url", key), "give exactly one")
			}
		}
	}
}

func (r Roster) checkOperators(problems *Diagnostics) {
	for name, key := range r.Operators {
		at := Path{"operators", name}
		checkName(at, problems)
		if _, _, _, _, err := ssh.ParseAuthorizedKey([]byte(key)); err != nil {
			problems.add(at, "this is not an SSH public key", "paste the line that `corpus key` prints for that operator")
		}
	}
}
