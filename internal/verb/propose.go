package verb

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"

	"corpus/reconciler"
	"corpus/spec"
	"corpus/state"
)

// ProposeInput is a new seat.
type ProposeInput struct {
	Name      string   `json:"name" jsonschema:"letters, digits, - and _"`
	Duty      string   `json:"duty" jsonschema:"what it would do"`
	Reason    string   `json:"reason" jsonschema:"the recurring work that makes it necessary, with your evidence"`
	Role      string   `json:"role,omitempty" jsonschema:"liaison, scribe, architect, builder, reviewer, verifier, librarian or watch"`
	Host      string   `json:"host,omitempty" jsonschema:"where it would run; your own host by default"`
	Residency string   `json:"residency,omitempty" jsonschema:"on-demand, on-wake or scheduled"`
	Every     string   `json:"every,omitempty" jsonschema:"the cadence of a scheduled seat, such as 1d"`
	Owns      []string `json:"owns,omitempty" jsonschema:"folders that it alone would write"`
	Options   string   `json:"options,omitempty" jsonschema:"its host's options, as a JSON object; your own by default, on your own host"`
	Replaces  string   `json:"replaces,omitempty" jsonschema:"the seat to evict for it, which is needed at the seat ceiling"`
}

// Proposed names a proposal that waits for the operator.
type Proposed struct {
	Name string `json:"name"`
}

// ProposeSeat puts a new seat before the operator.
func ProposeSeat() Verb[ProposeInput, Proposed] {
	return Verb[ProposeInput, Proposed]{
		Name: "propose_seat", For: Anyone, run: proposeSeat,
		Description: "Propose a new seat for work that recurs. The operator decides, and nothing changes until then.",
	}
}

func proposeSeat(ctx context.Context, r *reconciler.Reconciler, c Caller, in ProposeInput) (Proposed, error) {
	roster, err := r.Roster(ctx)
	if err != nil {
		return Proposed{}, err
	}
	own, isSeat := roster.Seats[c.Name]
	draft := spec.Draft{
		Role: spec.Role(in.Role), Host: cmp.Or(in.Host, own.Host), Duty: in.Duty, Reason: in.Reason,
		Residency: spec.Residency(in.Residency), Every: in.Every, Owns: in.Owns,
	}
	if isSeat && in.Replaces != c.Name {
		draft.ReportsTo = c.Name
	}
	if in.Options != "" {
		if err := json.Unmarshal([]byte(in.Options), &draft.Options); err != nil {
			return Proposed{}, fmt.Errorf("the options are not a JSON object: %w", err)
		}
	} else if draft.Host == own.Host {
		draft.Options = own.Options
	}
	return Proposed{in.Name}, r.ProposeSeat(ctx, state.SeatProposal{Name: in.Name, By: c.Name, Draft: draft, Replaces: in.Replaces})
}
