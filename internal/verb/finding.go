package verb

import (
	"context"
	"fmt"
	"regexp"
	"slices"

	"corpus/reconciler"
	"corpus/state"
)

// The limits on one finding.
const (
	maxFinding  = 16 << 10
	maxSubjects = 32
	maxSubject  = 1 << 10
)

// FindingAddInput is a new finding.
type FindingAddInput struct {
	Text     string   `json:"text" jsonschema:"what you observed, and how"`
	About    []string `json:"about,omitempty" jsonschema:"what it concerns: ids of obligations or requests, seats, or paths"`
	Corrects string   `json:"corrects,omitempty" jsonschema:"id of an earlier finding that this one corrects"`
}

// FindingAdd records a finding.
func FindingAdd() Verb[FindingAddInput, state.Finding] {
	return Verb[FindingAddInput, state.Finding]{
		Name: "finding_add", For: Anyone, run: addFinding,
		Description: "Record an observation for later readers. It can never be changed, only corrected by a later one.",
	}
}

func addFinding(ctx context.Context, r *reconciler.Reconciler, c Caller, in FindingAddInput) (f state.Finding, err error) {
	f = state.Finding{Author: c.Name, At: r.Now()}
	if f.Text, err = cleanText("the finding", in.Text, maxFinding); err != nil {
		return f, err
	}
	if len(in.About) > maxSubjects {
		return f, fmt.Errorf("a finding can concern at most %d things: split it", maxSubjects)
	}
	err = r.Store.Update(ctx, func(tx *state.Tx) (err error) {
		if in.Corrects != "" {
			if f.Corrects, err = onlyID("finding", in.Corrects, tx.FindingIDs); err != nil {
				return err
			}
			if corrected, _ := tx.Finding(f.Corrects); len(in.About) == 0 {
				f.About = corrected.About
			}
		}
		for _, named := range in.About {
			subject, err := subjectOf(tx, named)
			if err != nil {
				return err
			}
			if !slices.Contains(f.About, subject) {
				f.About = append(f.About, subject)
			}
		}
		f.ID = tx.AddFinding(f)
		return nil
	})
	return f, err
}

// subjectOf completes the start of an id that corpus made. Any other subject, such as
// a seat, a path or a declared id, stands as it is.
func subjectOf(tx *state.Tx, named string) (string, error) {
	named, err := cleanText("a subject", named, maxSubject)
	if made, _ := regexp.MatchString(`^[a-z]+-[0-9a-f]+$`, named); !made { // The pattern is valid.
		return named, err
	}
	ids := slices.Concat(tx.CarrierIDs(named), tx.FindingIDs(named), tx.HandoffIDs(named), tx.JobIDs(named), tx.AimIDs(named))
	if _, isSeat := tx.Seat(named); isSeat || len(ids) == 0 {
		return named, nil
	}
	return onlyID("record", named, func(string) []string { return ids })
}

// FindingListInput chooses findings.
type FindingListInput struct {
	ID    string `json:"id,omitempty" jsonschema:"only the finding with this id"`
	About string `json:"about,omitempty" jsonschema:"only those that concern this id, seat or path"`
	Limit int    `json:"limit,omitempty"`
}

// FindingListOutput lists findings, newest first.
type FindingListOutput struct {
	Findings []state.Finding `json:"findings"`
	More     bool            `json:"more,omitempty"`
}

// FindingList lists findings.
func FindingList() Verb[FindingListInput, FindingListOutput] {
	return Verb[FindingListInput, FindingListOutput]{
		Name: "finding_list", For: Anyone, ReadOnly: true, run: listFindings,
		Description: "Read findings, newest first, each with its corrections.",
	}
}

func listFindings(ctx context.Context, r *reconciler.Reconciler, _ Caller, in FindingListInput) (out FindingListOutput, err error) {
	err = r.Store.View(ctx, func(tx *state.Tx) (err error) {
		if in.ID != "" {
			id, err := onlyID("finding", in.ID, tx.FindingIDs)
			finding, _ := tx.Finding(id)
			out.Findings = []state.Finding{finding}
			return err
		}
		if in.About != "" {
			in.About, err = subjectOf(tx, in.About)
		}
		size := pageSize(in.Limit)
		out.Findings, out.More = page(tx.Findings(in.About, size+1), size)
		return err
	})
	return out, err
}
