package starter

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"corpus/internal/practice"
	"corpus/spec"
)

const (
	// leastPerSeat is the dollars a day below which a seat with a model cannot do useful work.
	leastPerSeat = 3
	// ceiling is the schema's default for org.maxSeats.
	ceiling = 12
	// often and sometimes are the counts of recent commits that make work recurring.
	often, sometimes = 20, 5
	// team is the number of seats with a model at which they need a coordinator.
	team = 3

	localHost = "local"
)

// Choices are the operator's answers.
type Choices struct {
	Name  string
	Hosts []Host
	// USD is the budget for a day.
	USD float64
	// Work lists recurring work in the operator's own words.
	Work []string
	// Servers names the servers of .mcp.json that seats with a model get.
	Servers []string
}

// Seat is one seat of a proposal.
type Seat struct {
	Name string `json:"-"`
	spec.Draft
	Wake spec.Wake `json:"wake,omitzero"`
	// Tools is a pointer, because an empty list is not the default.
	Tools *[]string `json:"tools,omitempty"`
}

// Proposal is a first roster.
type Proposal struct {
	Choices
	Seats []Seat
	// LeftOut says what was not proposed, and why.
	LeftOut []string
	// Advice is set when one seat or none would do.
	Advice string

	modelled int
	servers  map[string]spec.Server
}

// Propose returns the seats that have evidence and that the hosts and the budget can
// run. What the operator asked for, and has written already, comes first.
func Propose(s Survey, c Choices) Proposal {
	p := Proposal{Choices: c, LeftOut: slices.Clone(s.Unread), servers: map[string]spec.Server{}}
	p.Hosts = slices.Clone(c.Hosts)
	p.adoptServers(s)
	p.addVerifier(s)
	for _, work := range c.Work {
		words := strings.Fields(work)
		name := cmp.Or(practice.Slug(strings.Join(words[:min(3, len(words))], " ")), "worker")
		p.add(Seat{Name: name, Duty: work, Reason: "The operator named this as recurring work."})
	}
	for _, agent := range s.Agents {
		p.addAgent(agent)
	}
	p.addFromHistory(s)
	for _, cluster := range s.Practices {
		p.add(Seat{Name: cluster.Name, Draft: cluster.Draft("")})
	}
	if p.modelled >= team && p.add(Seat{
		Name: "main", Role: spec.Main, Duty: "Talk with the operator, split the work and hand it out.", Reason: fmt.Sprintf("%d seats with a model need one to coordinate them.", p.modelled),
	}) {
		for i := range len(p.Seats) - 1 {
			p.Seats[i].ReportsTo = p.Seats[len(p.Seats)-1].Name
		}
	}
	if p.modelled <= 1 && len(p.LeftOut) == 0 {
		p.Advice = "Little here recurs, so one seat or none would do: a single agent session may serve you better than a standing team."
	}
	return p
}

func shell(script string) spec.Options {
	argv, _ := json.Marshal([]string{"sh", "-c", script}) // Strings always marshal.
	return spec.Options{"command": argv}
}

// addVerifier adds the one seat that costs nothing.
func (p *Proposal) addVerifier(s Survey) {
	seat := Seat{
		Name: "verifier",
		Role: spec.Verifier, Host: localHost, Duty: "Report uncommitted changes and whitespace errors.",
		Reason:  "A first seat, to show corpus at work. Replace its command with your tests.",
		Options: shell(`cd "$CORPUS_PROJECT" && git status --short --branch && git diff --check`),
	}
	if s.Test != "" && s.Branch != "" {
		seat.Residency, seat.Wake.Branches, seat.Options = spec.OnWake, []string{s.Branch}, shell(`cd "$CORPUS_TREE" && `+s.Test)
		seat.Duty, seat.Reason = fmt.Sprintf("Run the tests whenever %s moves.", s.Branch), "The project has tests, and running them needs no model."
	}
	p.Seats = append(p.Seats, seat)
}

func (p *Proposal) addAgent(agent Agent) {
	seat := Seat{Name: agent.Name, Duty: agent.Duty, Reason: agent.reason(), Charter: agent.File}
	if agent.Tools != nil {
		seat.Tools = &agent.Tools
	}
	if slices.ContainsFunc(p.Hosts, func(h Host) bool { return h.Name == "claude" }) {
		seat.Host, seat.Model = "claude", agent.Model
	}
	p.add(seat)
}

func (p *Proposal) addFromHistory(s Survey) {
	recent := func(n int, what string) string {
		return fmt.Sprintf("%d commits in the last %s days %s.", n, historyDays, what)
	}
	built := s.Commits >= often && p.add(Seat{Name: "builder", Role: spec.Builder, Duty: "Implement requests.", Reason: recent(s.Commits, "changed the code")})

	var reasons []string
	if s.Fixes >= sometimes {
		reasons = append(reasons, recent(s.Fixes, "were fixes or reverts"))
	}
	if s.Owned > 0 {
		reasons = append(reasons, fmt.Sprintf("CODEOWNERS asks for review in %s.", english.Plural(s.Owned, "place", "")))
	}
	if built {
		reasons = append(reasons, "A builder's work cannot land unreviewed.")
	}
	reviewer := Seat{Name: "reviewer", Role: spec.Reviewer, Duty: "Judge each candidate against its request.", Reason: strings.Join(reasons, " ")}
	other := slices.IndexFunc(p.Hosts, func(h Host) bool { return h.Family != "" && p.Hosts[0].Family != "" && h.Family != p.Hosts[0].Family })
	switch {
	case built && other < 0:
		p.leaveOut(reviewer, "it needs a host of another model family than the builder's")
	case built:
		reviewer.Host = p.Hosts[other].Name
		p.add(reviewer)
	case len(reasons) > 0:
		p.add(reviewer)
	}

	if s.Upgrades >= sometimes {
		p.add(Seat{
			Name: "watch", Tools: &[]string{"read", "edit", "web"},
			Role: spec.Watch, Every: "1w", Duty: "Report new releases of what the project depends on.", Reason: recent(s.Upgrades, "changed its dependencies"),
		})
	}
	if s.Docs >= often {
		p.add(Seat{Name: "librarian", Role: spec.Librarian, Duty: "Find where docs/ and the code disagree, and report it.", Reason: recent(s.Docs, "changed docs/")})
	}
}

// add adds a seat with a model, if it can be run.
func (p *Proposal) add(seat Seat) bool {
	switch {
	case len(p.Hosts) == 0:
		return p.leaveOut(seat, "no host with a model is installed or chosen")
	case float64(p.modelled+1)*leastPerSeat > p.USD:
		return p.leaveOut(seat, fmt.Sprintf("$%g a day pays for %s with a model, at $%d each", p.USD, english.Plural(p.modelled, "seat", ""), leastPerSeat))
	case len(p.Seats) == ceiling:
		return p.leaveOut(seat, fmt.Sprintf("the ceiling of %d seats is reached", ceiling))
	}
	seat.Name = spec.FreeName(seat.Name, func(name string) bool {
		return spec.Reserved(name) || slices.ContainsFunc(p.Seats, func(s Seat) bool { return s.Name == name })
	})
	seat.Host, seat.MCP = cmp.Or(seat.Host, p.Hosts[0].Name), p.servers
	p.Seats, p.modelled = append(p.Seats, seat), p.modelled+1
	return true
}

func (p *Proposal) leaveOut(seat Seat, why string) bool {
	p.LeftOut = append(p.LeftOut, fmt.Sprintf("the seat %s, because %s", seat.Name, why))
	return false
}

// adoptServers copies no value of a variable, since the roster is tracked: the hosts
// name the variables instead, and pass on the operator's.
func (p *Proposal) adoptServers(s Survey) {
	for _, name := range spec.Names(s.Servers) {
		server := s.Servers[name]
		switch {
		case !slices.Contains(p.Servers, name):
			p.LeftOut = append(p.LeftOut, fmt.Sprintf("the MCP server %s, because it was not chosen (--mcp %[1]s)", name))
		case len(server.Headers) > 0 || !spec.ValidName(name) || name == spec.System || (server.Command == "") == (server.URL == ""):
			p.LeftOut = append(p.LeftOut, fmt.Sprintf("the MCP server %s, because a roster cannot hold its name, its headers or its form", name))
		case server.URL != "":
			p.servers[name] = spec.Server{URL: server.URL}
		default:
			p.servers[name] = spec.Server{Command: append([]string{server.Command}, server.Args...)}
			for i := range p.Hosts {
				p.Hosts[i].Env = slices.Concat(p.Hosts[i].Env, spec.Names(server.Env))
			}
		}
	}
}

// tokensPerDollar sets a limit for hosts that report no cost, at a typical blended price.
const tokensPerDollar = 1e6

// Source returns the roster as CUE.
func (p Proposal) Source() (string, error) {
	type budget struct {
		USD    float64     `json:"usd"`
		Tokens int64       `json:"tokens"`
		Per    spec.Period `json:"per"`
	}
	parts := []string{"package roster\n"}
	var failed error
	add := func(part string, err error) { parts, failed = append(parts, part), errors.Join(failed, err) }
	add(spec.Declare(struct {
		Name   string `json:"name"`
		Budget budget `json:"budget"`
	}{p.Name, budget{p.USD, int64(p.USD * tokensPerDollar), spec.Day}}, "org"))
	for _, host := range append(p.Hosts, Host{Name: localHost, Plugin: "exec"}) {
		add(spec.Declare(host, "hosts", host.Name))
	}
	for _, seat := range p.Seats {
		add(spec.Declare(seat, "seats", seat.Name))
	}
	return strings.Join(parts, "\n"), failed
}
