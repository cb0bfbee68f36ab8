package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize/english"

	"corpus/internal/hosts"
	"corpus/plugins/hostpb"
	"corpus/reconciler"
	"corpus/spec"
)

const (
	probeTimeout = time.Minute
	liveTimeout  = 3 * time.Minute
)

// Trials returns one for each different way in which seats use a host, or one with the
// host's own options if no seat does.
func Trials(ctx context.Context, r *reconciler.Reconciler, roster spec.Roster, name string) ([]hosts.Trial, error) {
	host, ok := roster.Hosts[name]
	if !ok {
		return nil, fmt.Errorf("the roster has no host %q (%s)", name, spec.Suggest(name, spec.Names(roster.Hosts)))
	}
	binary, err := r.Catalog().Confirmed(ctx, host)
	if err != nil {
		return nil, err
	}
	var trials []hosts.Trial
	tried := map[string]bool{}
	for _, seatName := range spec.Names(roster.Seats) {
		seat := roster.Seats[seatName]
		if use := fmt.Sprintf("%q %q %s %v", seat.Model, seat.Effort, seat.Options, seat.MCP); seat.Host == name && !tried[use] {
			trials, tried[use] = append(trials, hosts.Trial{Project: r.Project, Binary: binary, Host: host, Name: seatName, Seat: seat}), true
		}
	}
	if len(trials) == 0 {
		trials = append(trials, hosts.Trial{Project: r.Project, Binary: binary, Host: host, Seat: spec.Seat{Host: name, Options: host.Options}})
	}
	return trials, nil
}

// Cheapest returns the trial whose seat has the lowest tier.
func Cheapest(trials []hosts.Trial) hosts.Trial {
	return slices.MaxFunc(trials, func(a, b hosts.Trial) int { return strings.Compare(string(a.Seat.Tier), string(b.Seat.Tier)) })
}

// checkHost makes the handshakes and, if live is set, takes a turn.
func checkHost(ctx context.Context, r *reconciler.Reconciler, roster spec.Roster, name string, live bool) (string, error) {
	trials, err := Trials(ctx, r, roster, name)
	if err != nil {
		return "", err
	}
	if len(trials[0].Missing()) > 0 {
		return "its plugin answers, and no seat gives it the options that it needs", nil
	}
	var details []string
	failing := map[string][]string{} // The seats, by what went wrong.
	for _, trial := range trials {
		detail, failed := Handshake(ctx, trial)
		if failed != nil {
			failing[failed.Error()] = append(failing[failed.Error()], trial.Name)
		}
		if !slices.Contains(details, detail) {
			details = append(details, detail)
		}
	}
	for _, cause := range spec.Names(failing) {
		if seats := failing[cause]; seats[0] != "" {
			cause = fmt.Sprintf("%s %s: %s", english.PluralWord(len(seats), "seat", ""), strings.Join(seats, ", "), cause)
		}
		err = errors.Join(err, errors.New(cause))
	}
	if err == nil && live && trials[0].Binary.Description.GetCapabilities().GetModel() {
		var detail string
		detail, err = takeTurn(ctx, Cheapest(trials))
		details = append(details, detail)
	}
	return strings.Join(details, "; "), err
}

// Handshake tries the agent program with no paid call, and says what it is and who would pay.
func Handshake(ctx context.Context, trial hosts.Trial) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	result, err := trial.Probe(ctx)
	detail := cmp.Or(result.GetVersion(), "its program") + " is there"
	if lane := cmp.Or(trial.Host.Lane, result.GetLane()); lane != "" {
		return detail + ", on the " + lane + " lane", err
	}
	return detail + ", and does not say who pays", err
}

// takeTurn proves the login, which only a paid call can.
func takeTurn(ctx context.Context, trial hosts.Trial) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, liveTimeout)
	defer cancel()
	trial.Seat.Tools, trial.Seat.MCP = nil, nil
	var answer hosts.Answer
	err := trial.Stage(func(s hosts.Stage) error {
		const text = "This is a test of the login. Use no tool, and answer with the one word: ready"
		agent, err := s.Open(ctx)
		if err == nil {
			answer, err = agent.Turn(&hostpb.Turn{Text: text, Prompt: text, Sender: spec.Operator}, nil)
		}
		return err
	})
	if failure, ok := errors.AsType[*hostpb.Failure](err); ok && failure.GetKind() == hostpb.Failure_LOGIN_EXPIRED {
		err = fmt.Errorf("%w: run `corpus host login %s`, or fix its key", err, trial.Seat.Host)
	}
	detail := fmt.Sprintf("a turn succeeded, for %d tokens", answer.Tokens)
	if answer.USD != nil {
		detail += fmt.Sprintf(" and $%.4f", *answer.USD)
	}
	return detail, err
}
