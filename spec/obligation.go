package spec

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"time"
)

// KindObligation is the part that declares one obligation.
const KindObligation Kind = "obligation"

// The limits on one obligation.
const (
	// MaxObligationText applies to each of what, done-when and the evidence.
	MaxObligationText = 8 << 10
	MaxNeeds          = 64
)

// Obligation is something that the operator declares a seat to owe.
type Obligation struct {
	Seat     string   `json:"seat"`
	What     string   `json:"what"`
	DoneWhen string   `json:"doneWhen"`
	Due      string   `json:"due,omitempty"`
	Needs    []string `json:"needs,omitempty"`
}

// Deadline returns the moment from which something is overdue: the end of a date in
// the organisation's zone, or an exact time. It is zero if nothing is due.
func (o Org) Deadline(due string) (time.Time, error) {
	if due == "" {
		return time.Time{}, nil
	}
	deadline, err := time.Parse(time.RFC3339, due)
	if day, notDate := time.ParseInLocation(time.DateOnly, due, o.Location()); notDate == nil {
		deadline, err = day.AddDate(0, 0, 1), nil
	}
	if err != nil || deadline.Unix() <= 0 {
		return time.Time{}, fmt.Errorf("%q is not a due date", due)
	}
	return deadline, nil
}

// madeID matches the ids that corpus gives to what is added while working.
const madeID = `^[a-z]+-[0-9a-f]{6,}$`

// checkObligations is not among the rules of [Roster.Check]: a confirmed obligation
// that has been closed may outlast its seat and what it needed.
func (r Roster) checkObligations(problems *Diagnostics) {
	if len(r.Obligations) == 0 {
		return
	}
	made := regexp.MustCompile(madeID)
	for id, o := range r.Obligations {
		at := Path{"obligations", id}
		if !ValidName(id) {
			problems.add(at, "the id is not safe as an argument", fmt.Sprintf("use up to %d ASCII letters, digits, - and _, beginning with a letter or digit", maxName))
		}
		if o.Seat != "" && o.Seat != Operator {
			checkKnown(at.to("seat"), "seat", o.Seat, r.Seats, problems)
		}
		if _, err := r.Org.Deadline(o.Due); err != nil {
			problems.add(at.to("due"), err.Error(), `want a date such as "2027-03-01", or a time such as "2027-03-01T17:00:00Z"`)
		}
		if max(len(o.What), len(o.DoneWhen)) > MaxObligationText || len(o.Needs) > MaxNeeds {
			problems.add(at, fmt.Sprintf("it is over the limit of %d KiB for a text or %d needs", MaxObligationText>>10, MaxNeeds), "split it, or name a file that has the detail")
		}
		for i, need := range o.Needs {
			remedy, at := "check the spelling", at.to("needs", strconv.Itoa(i))
			if _, declared := r.Obligations[need]; need == id {
				problems.add(at, "it cannot need itself", "remove it from its needs")
			} else if !declared && !made.MatchString(need) {
				if len(*problems) < manyProblems {
					remedy = Suggest(need, slices.DeleteFunc(Names(r.Obligations), func(other string) bool { return other == id }))
				}
				problems.add(at, fmt.Sprintf("unknown obligation %q", need), remedy)
			}
		}
	}
}
