package doctor

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"corpus/internal/hosts"
	"corpus/plugins/hostpb"
	"corpus/reconciler"
	"corpus/spec"
)

const probeTimeout = time.Minute

// checkHost makes a handshake for each different way in which seats use a host.
func checkHost(ctx context.Context, r *reconciler.Reconciler, roster spec.Roster, name string) (string, error) {
	binary, err := r.Catalog().Confirmed(ctx, roster.Hosts[name])
	if err != nil {
		return "", err
	}
	tried := map[string]bool{}
	var details []string
	for _, seatName := range spec.Names(roster.Seats) {
		seat := roster.Seats[seatName]
		use := fmt.Sprintf("%q %q %s %v", seat.Model, seat.Effort, seat.Options, seat.MCP)
		if seat.Host != name || tried[use] {
			continue
		}
		tried[use] = true
		result, failed := probe(ctx, r, roster, seatName, binary)
		if failed != nil {
			err = errors.Join(err, fmt.Errorf("seat %s: %w", seatName, failed))
		} else if detail := describe(result); !slices.Contains(details, detail) {
			details = append(details, detail)
		}
	}
	if len(tried) == 0 {
		return "its plugin answers, and no seat uses it", nil
	}
	return strings.Join(details, "; "), err
}

func describe(result *hostpb.ProbeResult) string {
	detail := strings.TrimSpace(result.GetVersion() + " is there")
	if lane := result.GetLane(); lane != "" {
		detail += ", on the " + lane + " lane"
	}
	return detail
}

func probe(ctx context.Context, r *reconciler.Reconciler, roster spec.Roster, name string, binary hosts.Binary) (*hostpb.ProbeResult, error) {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	seat := roster.Seats[name]
	room, err := hosts.NewRoom(r.Project, hosts.NewID())
	if err != nil {
		return nil, err
	}
	defer room.Remove()
	room.Confined = seat.Confined()
	if err := room.UseHost(seat.Host, roster.Hosts[seat.Host], binary); err != nil {
		return nil, err
	}
	order, err := room.Order(name, seat, roster.Hosts[seat.Host])
	if err != nil {
		return nil, err
	}
	plugin, err := room.Launch(binary)
	if err != nil {
		return nil, err
	}
	result, err := plugin.Probe(ctx, order)
	if err != nil {
		err = plugin.Explain(err)
	} else if failure := result.GetFailure(); failure != nil {
		err = failure
	}
	return result, errors.Join(err, plugin.Kill())
}
