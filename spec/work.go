package spec

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/bmatcuk/doublestar/v4"
)

// Workspace says what a fresh tree needs before it can build.
type Workspace struct {
	// Setup holds shell commands, and Copy globs of the checkout's ignored files.
	Setup []string `json:"setup,omitempty"`
	Copy  []string `json:"copy,omitempty"`
	// Lockfiles are globs of the files that decide what Setup makes.
	Lockfiles []string `json:"lockfiles,omitempty"`
	// Env names the further variables that Setup and the checks are given.
	Env []string `json:"env,omitempty"`
}

// Landing says who may land a candidate, and how.
type Landing struct {
	// Seats may land, besides the operator.
	Seats []string `json:"seats,omitempty"`
	// Remote, if set, is pushed a branch instead, after which Command runs.
	Remote  string `json:"remote,omitempty"`
	Command string `json:"command,omitempty"`
}

// Goal is an outcome.
type Goal struct {
	Title      string               `json:"title"`
	DoneWhen   string               `json:"doneWhen"`
	Blueprints map[string]Blueprint `json:"blueprints,omitempty"`
}

// Blueprint is an approach to a goal.
type Blueprint struct {
	Title string          `json:"title"`
	Parts map[string]Part `json:"parts,omitempty"`
}

// Part is one piece of a blueprint.
type Part struct {
	Title string `json:"title"`
	// Needs names the parts of the same blueprint that must land first.
	Needs   []string `json:"needs,omitempty"`
	Request *Request `json:"request,omitempty"`
}

// Request is a contract, and the seats that are to make and review it.
type Request struct {
	Contract
	Hands string `json:"hands,omitempty"`
	Eyes  string `json:"eyes,omitempty"`
}

// Contract is what a maker is held to.
type Contract struct {
	Title    string   `json:"title,omitempty"`
	Text     string   `json:"text,omitempty"`
	DoneWhen string   `json:"doneWhen"`
	Scope    []string `json:"scope,omitempty"`
	Checks   []string `json:"checks,omitempty"`
}

// The limits on a contract, which must fit in a prompt beside a review's findings.
const (
	MaxTitle    = 200
	MaxContract = 32 << 10
)

// CheckTitle returns an error unless the title can be a commit's subject.
func CheckTitle(title string) error {
	if strings.TrimSpace(title) == "" || utf8.RuneCountInString(title) > MaxTitle || !utf8.ValidString(title) || strings.ContainsFunc(title, unicode.IsControl) {
		return fmt.Errorf("a title must be one line of 1 to %d characters", MaxTitle)
	}
	return nil
}

// CheckText returns an error unless the text, which is called what, can go in a prompt.
func CheckText(what, text string, limit int) error {
	switch {
	case strings.TrimSpace(text) == "":
		return fmt.Errorf("%s is empty", what)
	case len(text) > limit:
		return fmt.Errorf("%s is over the limit of %d KiB: put the detail in a file and name its path", what, limit>>10)
	case !utf8.ValidString(text) || strings.ContainsRune(text, 0):
		return fmt.Errorf("%s is not UTF-8 text", what)
	}
	return nil
}

// Check returns the first thing that is wrong with the contract.
func (c Contract) Check() error {
	if err := CheckTitle(c.Title); err != nil {
		return err
	}
	if err := CheckText("the done-when", c.DoneWhen, MaxContract); err != nil {
		return err
	}
	if _, err := ParseScope(c.Scope); err != nil {
		return err
	}
	for _, command := range c.Checks {
		if err := CheckText("a check", command, MaxContract); err != nil {
			return err
		}
	}
	return CheckText("the request", strings.Join(slices.Concat([]string{c.Text, c.DoneWhen}, c.Scope, c.Checks), "\n"), MaxContract)
}

// Equal reports whether two contracts ask for the same.
func (c Contract) Equal(o Contract) bool {
	return c.Title == o.Title && c.Text == o.Text && c.DoneWhen == o.DoneWhen && slices.Equal(c.Scope, o.Scope) && slices.Equal(c.Checks, o.Checks)
}

// Contract returns what a part that has a request asks for.
func (p Part) Contract() Contract {
	contract := p.Request.Contract
	contract.Title = p.Title
	return contract
}

// CheckPair returns an error unless one seat may make a change and the other review it.
func (r Roster) CheckPair(hands, eyes string) error {
	for _, name := range []string{hands, eyes} {
		if seat, ok := r.Seats[name]; !ok {
			return fmt.Errorf("there is no seat %q (%s)", name, Suggest(name, Names(r.Seats)))
		} else if seat.Role == Main {
			return fmt.Errorf("%q is main, which delegates and is never given a job: name another seat", name)
		}
	}
	switch maker := r.Seats[hands]; {
	case hands == eyes:
		return fmt.Errorf("%q cannot review its own work: name another seat as the eyes", hands)
	case maker.Role == Reviewer:
		return fmt.Errorf("%q is a reviewer, which cannot edit: name another seat as the hands", hands)
	case maker.Family != "" && strings.EqualFold(maker.Family, r.Seats[eyes].Family):
		return fmt.Errorf("%q and %q are both of the model family %q: name eyes of another family", hands, eyes, maker.Family)
	}
	return nil
}

func (r Roster) checkWork(problems *Diagnostics) {
	for field, globs := range map[string][]string{"copy": r.Org.Workspace.Copy, "lockfiles": r.Org.Workspace.Lockfiles} {
		for i, glob := range globs {
			if clean := cleanPath(glob); !inProject(clean) || clean == "." || Within(clean, ".git") || Within(clean, ControlDir) || !doublestar.ValidatePattern(clean) {
				problems.add(Path{"org", "workspace", field, strconv.Itoa(i)}, fmt.Sprintf("%s cannot include %q", field, glob), "want a path or glob inside the repository")
			}
		}
	}
	at, landing := Path{"org", "landing"}, r.Org.Landing
	for i, name := range landing.Seats {
		checkKnown(at.to("seats", strconv.Itoa(i)), "seat", name, r.Seats, problems)
	}
	if landing.Command != "" && landing.Remote == "" {
		problems.add(at.to("command"), "the command runs after a push, and no remote is named", `add remote: "origin"`)
	}
	for name, goal := range r.Goals {
		at := Path{"goals", name}
		checkAim(at, goal.Title, problems)
		for name, blueprint := range goal.Blueprints {
			r.checkBlueprint(at.to("blueprints", name), blueprint, problems)
		}
	}
}

func checkAim(at Path, title string, problems *Diagnostics) {
	checkName(at, problems)
	if err := CheckTitle(title); err != nil && title != "" {
		problems.add(at.to("title"), err.Error(), "shorten it")
	}
}

func (r Roster) checkBlueprint(at Path, blueprint Blueprint, problems *Diagnostics) {
	checkAim(at, blueprint.Title, problems)
	for name, part := range blueprint.Parts {
		at := at.to("parts", name)
		checkAim(at, part.Title, problems)
		for i, need := range part.Needs {
			checkKnown(at.to("needs", strconv.Itoa(i)), "part", need, blueprint.Parts, problems)
		}
		if blueprint.needsItself(name) {
			problems.add(at.to("needs"), fmt.Sprintf("the part %q needs itself, so it could never start", name), "remove one of the needs in the cycle")
		}
		if part.Request == nil || CheckTitle(part.Title) != nil || part.Request.DoneWhen == "" {
			continue
		}
		if err := part.Contract().Check(); err != nil {
			problems.add(at.to("request"), err.Error(), "")
		} else if len(part.Request.Scope) == 0 {
			problems.add(at.to("request"), "the request has no scope", `list what it may change, or "." for everything`)
		}
		if part.Request.Hands != "" && part.Request.Eyes != "" {
			if err := r.CheckPair(part.Request.Hands, part.Request.Eyes); err != nil {
				problems.add(at.to("request"), err.Error(), "")
			}
			continue
		}
		if seat := part.Request.Hands + part.Request.Eyes; seat != "" {
			checkKnown(at.to("request"), "seat", seat, r.Seats, problems)
		}
	}
}

func (b Blueprint) needsItself(name string) bool {
	reached := slices.Clone(b.Parts[name].Needs)
	for i := 0; i < len(reached); i++ {
		for _, need := range b.Parts[reached[i]].Needs {
			if !slices.Contains(reached, need) {
				reached = append(reached, need)
			}
		}
	}
	return slices.Contains(reached, name)
}
