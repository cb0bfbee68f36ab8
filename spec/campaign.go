package spec

import (
	"fmt"
	"io/fs"
	"strconv"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// The limits past which a campaign is refused.
const (
	MaxCases    = 200
	MaxCaseSize = 16 << 10
)

// Campaign is the design of a comparison between two revisions of a squad.
type Campaign struct {
	Squad       string `json:"squad"`
	Seat        string `json:"seat"`
	Opportunity string `json:"opportunity"`
	// Commit is what a trial's tree holds, unless its case names another.
	Commit      string  `json:"commit"`
	Repetitions int     `json:"repetitions"`
	MinEffect   float64 `json:"minEffect"`
	// MayChange holds patterns for the files that a candidate may change.
	MayChange []string          `json:"mayChange"`
	Budget    CampaignBudget    `json:"budget"`
	Cases     map[string]Case   `json:"cases"`
	Scorers   map[string]Scorer `json:"scorers"`
}

// CampaignBudget limits all that a campaign spends. A limit of zero is none.
type CampaignBudget struct {
	USD    float64 `json:"usd,omitempty"`
	Tokens int64   `json:"tokens,omitempty"`
}

// Case is one task that both arms are given.
type Case struct {
	Prompt string `json:"prompt"`
	// Expect is for the scorers, and is not shown in a trial.
	Expect string `json:"expect,omitempty"`
	Commit string `json:"commit,omitempty"`
	// HeldOut cases are kept from the drafting seat, and they alone decide.
	HeldOut bool `json:"heldOut"`
}

// Scorer gives a trial a score from 0 to 1, in one of three ways.
type Scorer struct {
	// Check is a shell command that passes or fails.
	Check string `json:"check,omitempty"`
	// Command is a shell command that prints the score.
	Command string `json:"command,omitempty"`
	// Judge is a seat that scores by the Rubric.
	Judge  string  `json:"judge,omitempty"`
	Rubric string  `json:"rubric,omitempty"`
	Weight float64 `json:"weight"`
}

// LoadCampaign reads a campaign's file. See [Load] for who must not call it.
func LoadCampaign(fsys fs.FS, name string) (Campaign, error) {
	text, err := ReadText(fsys, name)
	if err != nil {
		return Campaign{}, fmt.Errorf("cannot read the campaign's file: %w", err)
	}
	c := new(Campaign)
	problems, refused := limited(name, func() Diagnostics {
		ctx := newContext()
		return decodeFile(ctx, newSchema(ctx, squadSchemaSource, "#Campaign"), name, string(text), c, func() Diagnostics { return c.check() })
	})
	if problems = append(problems, refused...); len(problems) > 0 {
		return Campaign{}, problems
	}
	return *c, nil
}

func (c *Campaign) check() (problems Diagnostics) {
	if c.Budget == (CampaignBudget{}) {
		problems.add(Path{"budget"}, "the budget has no limit", "set usd or tokens above 0")
	}
	if len(c.MayChange) == 0 {
		problems.add(Path{"mayChange"}, "no file may change", `list paths or patterns within the squad, such as "agents/*.md"`)
	}
	for i, pattern := range c.MayChange {
		if !doublestar.ValidatePattern(pattern) || !inProject(pattern) {
			problems.add(Path{"mayChange", strconv.Itoa(i)}, fmt.Sprintf("%q is not a pattern within the squad", pattern), `want one such as "agents/*.md"`)
		}
	}
	c.checkCases(&problems)
	if len(c.Scorers) == 0 {
		problems.add(Path{"scorers"}, "there is no scorer", "add one with a check, a command or a judge")
	}
	for name, s := range c.Scorers {
		at := Path{"scorers", name}
		switch checkName(at, &problems); {
		case min(len(s.Check), 1)+min(len(s.Command), 1)+min(len(s.Judge), 1) != 1:
			problems.add(at, "a scorer needs a check, a command or a judge", "give exactly one")
		case (s.Judge == "") != (s.Rubric == "") || len(s.Rubric) > MaxCaseSize/2:
			problems.add(at, "a judge needs a rubric, and only a judge takes one", fmt.Sprintf("say in up to %d KiB what earns 0 and what earns 1", MaxCaseSize>>11))
		case s.Judge == c.Seat:
			problems.add(at.to("judge"), "the seat that runs the trials cannot judge them", "name another")
		}
	}
	return problems
}

func (c *Campaign) checkCases(problems *Diagnostics) {
	heldOut, first := 0, map[[2]string]string{}
	for _, name := range Names(c.Cases) {
		at, one := Path{"cases", name}, c.Cases[name]
		checkName(at, problems)
		if len(one.Prompt)+len(one.Expect) > MaxCaseSize || strings.ContainsRune(one.Prompt+one.Expect, 0) {
			problems.add(at, fmt.Sprintf("a case is text of up to %d KiB", MaxCaseSize>>10), "commit long input, and name its path")
		}
		task := [2]string{strings.Join(strings.Fields(strings.ToLower(one.Prompt)), " "), one.Commit}
		if twin, repeated := first[task]; repeated && one.Prompt != "" {
			problems.add(at, fmt.Sprintf("it is the same task as %q, and a repeat is no further evidence", twin), "use repetitions")
		}
		if first[task] = name; one.HeldOut {
			heldOut++
		}
	}
	if heldOut == 0 || len(c.Cases) > MaxCases {
		problems.add(Path{"cases"}, fmt.Sprintf("%d of %d cases are held out", heldOut, len(c.Cases)), fmt.Sprintf("want 1 to %d cases, and some held out", MaxCases))
	}
}
