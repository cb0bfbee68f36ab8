package spec

import (
	"fmt"
	"io/fs"
	"strconv"
	"time"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/go-git/go-git/v5/plumbing"
	cron "github.com/netresearch/go-cron"
)

const minEvery = time.Second

func (r Roster) checkResidencies(problems *Diagnostics) {
	for name, seat := range r.Seats {
		at := Path{"seats", name}
		if seat.Residency == Resident && seat.Tier != T4 && seat.Role != Main && seat.Role != Liaison {
			problems.add(at.to("residency"), fmt.Sprintf("a resident seat needs tier T4 unless it is main or liaison, and this one is %s", seat.Tier),
				`set tier: "T4" or residency: "on-wake"`)
		}
		checkCadence(at, seat, problems)
		checkWake(at.to("wake"), seat, problems)
	}
}

func checkCadence(at Path, seat Seat, problems *Diagnostics) {
	switch timed := seat.Every > 0 || seat.Cron != ""; {
	case seat.Residency == Scheduled && !timed:
		problems.add(at.to("every"), "a scheduled seat needs a cadence", `add every: "1d" or cron: "0 7 * * MON"`)
	case seat.Residency != Scheduled && (timed || seat.Precondition != ""):
		problems.add(at.to("residency"), fmt.Sprintf("every, cron and precondition do nothing for a seat that is %s", seat.Residency),
			`set residency: "scheduled" or remove them`)
	case seat.Every > 0 && seat.Cron != "":
		problems.add(at.to("cron"), "every and cron are both set", "keep one")
	case seat.Every > 0 && seat.Every.Std() < minEvery:
		problems.add(at.to("every"), "every is shorter than the limit of "+minEvery.String(), "lengthen it")
	case seat.Cron != "":
		const remedy = `want minute, hour, day, month and weekday, such as "0 7 * * MON"`
		leapYear := time.Date(2024, time.January, 1, 0, 0, 0, 0, time.UTC)
		if _, err := cron.ParseStandard(seat.Cron); err != nil {
			problems.add(at.to("cron"), fmt.Sprintf("cron cannot be %q: %v", seat.Cron, err), remedy)
		} else if seat.NextSlot(leapYear, time.UTC).IsZero() {
			problems.add(at.to("cron"), fmt.Sprintf("cron %q never comes due", seat.Cron), remedy)
		}
	}
}

func checkWake(at Path, seat Seat, problems *Diagnostics) {
	if seat.Wake.Any() && seat.Residency != OnWake && seat.Residency != Resident {
		problems.add(at, fmt.Sprintf("wake does nothing for a seat that is %s", seat.Residency), `set residency: "on-wake" or remove it`)
	}
	for i, pattern := range seat.Wake.Paths {
		if !fs.ValidPath(pattern) || !doublestar.ValidatePattern(pattern) {
			problems.add(at.to("paths", strconv.Itoa(i)), fmt.Sprintf("cannot watch %q", pattern),
				`want a file, folder or glob inside the repository, such as "docs/**/*.md"`)
		}
	}
	for i, branch := range seat.Wake.Branches {
		checkBranch(at.to("branches", strconv.Itoa(i)), branch, problems)
	}
}

func checkBranch(at Path, branch string, problems *Diagnostics) {
	if plumbing.NewBranchReferenceName(branch).Validate() != nil {
		problems.add(at, fmt.Sprintf("%q is not a branch name", branch), `want one such as "main"`)
	}
}
