package verb

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"path"
	"slices"

	"corpus/internal/practice"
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

func confirmed(ctx context.Context, r *reconciler.Reconciler) (spec.Roster, error) {
	return state.Read(ctx, r.Store, func(tx *state.Tx) spec.Roster { return tx.Confirmed().Roster })
}

func proposeSeat(ctx context.Context, r *reconciler.Reconciler, c Caller, in ProposeInput) (Proposed, error) {
	roster, err := confirmed(ctx, r)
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

// PracticeInput is a way of doing recurring work.
type PracticeInput struct {
	Title string   `json:"title" jsonschema:"the work that it is for; an earlier practice of yours with this title is replaced"`
	Text  string   `json:"text" jsonschema:"how to do it"`
	Paths []string `json:"paths,omitempty" jsonschema:"the files, folders or globs that it governs; none means the whole organisation"`
}

// PracticeAdd records a practice in the caller's locker.
func PracticeAdd() Verb[PracticeInput, practice.Practice] {
	return Verb[PracticeInput, practice.Practice]{
		Name: "practice_add", For: Seats,
		Description: "Record how a piece of recurring work is done, for whoever does it next.",
		run: func(ctx context.Context, r *reconciler.Reconciler, c Caller, in PracticeInput) (practice.Practice, error) {
			roster, err := confirmed(ctx, r)
			if err != nil {
				return practice.Practice{}, err
			}
			return practice.Record(r.Project, roster.Org, practice.Practice{Seat: c.Name, Title: in.Title, Text: in.Text, Paths: in.Paths})
		},
	}
}

// PracticesInput narrows a list of practices.
type PracticesInput struct {
	Paths []string `json:"paths,omitempty" jsonschema:"the paths that you are about to work on; none lists every practice"`
}

// Practices is a list of practices.
type Practices struct {
	Practices []practice.Practice `json:"practices"`
}

// practiceBudget is how much text one list holds. Past it, only the files are named.
const practiceBudget = 64 << 10

// PracticeList returns the practices that govern some paths.
func PracticeList() Verb[PracticesInput, Practices] {
	return Verb[PracticesInput, Practices]{
		Name: "practice_list", For: Anyone, ReadOnly: true,
		Description: "Read the recorded practices for the whole organisation and for the given paths. Do this before you start on a task.",
		run: func(ctx context.Context, r *reconciler.Reconciler, _ Caller, in PracticesInput) (Practices, error) {
			roster, err := confirmed(ctx, r)
			found := slices.DeleteFunc(practice.All(r.Project, roster.Org), func(p practice.Practice) bool {
				return len(in.Paths) > 0 && !slices.ContainsFunc(in.Paths, func(target string) bool { return p.Governs(path.Clean(target)) })
			})
			size := 0
			for i := range found {
				if size += len(found[i].Text); size > practiceBudget {
					found[i].Text = "(Read the file.)"
				}
			}
			return Practices{found}, err
		},
	}
}
