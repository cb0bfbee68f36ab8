package lab

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"corpus/spec"
	"corpus/state"
)

const starter = `squad: %q
seat:  %q // It runs the trials.

opportunity: "" // What should get better.
mayChange: ["**/*.md"]
minEffect: 0.1 // The least gain worth having, on the scale of 0 to 1.
budget: {usd: 20, tokens: 20M}

// Hold out about twenty different cases. Fewer than six can never promote.
// cases: retry: {prompt: "Review the last commit.", commit: "v1.4.0", expect: "The retry has no bound."}
// cases: example: {prompt: "Review the change to the parser.", heldOut: false}

// scorers: clean: check: "git diff --quiet"
// scorers: found: {judge: "arbiter", weight: 3, rubric: "1 if it shows the expected fault, else 0."}
`

// NewCampaign starts a campaign's file where no seat can read it, and returns its path.
func (l Lab) NewCampaign(ctx context.Context, name string) (string, error) {
	var seats []string
	err := l.Store.View(ctx, func(tx *state.Tx) error {
		_, err := installed(tx, name)
		seats = leaders(tx.Confirmed().Roster, name)
		return err
	})
	if err != nil {
		return "", err
	}
	if len(seats) == 0 {
		return "", fmt.Errorf("no seat has the squad %s, so none could run its trials: give one `squad: %q`", name, name)
	}
	dir, err := privateDir()
	if err != nil {
		return "", err
	}
	file, err := os.CreateTemp(dir, name+"-*.cue")
	if err != nil {
		return "", err
	}
	_, err = fmt.Fprintf(file, starter, name, seats[0])
	return file.Name(), errors.Join(err, file.Close())
}

// leaders returns the seats that have a squad.
func leaders(roster spec.Roster, squad string) []string {
	return slices.DeleteFunc(spec.Names(roster.Seats), func(seat string) bool { return roster.Seats[seat].Squad != squad })
}
