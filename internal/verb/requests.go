package verb

import (
	"context"
	"errors"

	"corpus/internal/work"
	"corpus/reconciler"
	"corpus/spec"
	"corpus/state"
)

// workVerbs returns the verbs that take a goal to a landed change.
func workVerbs() []Tool {
	return []Tool{
		GoalAdd(), GoalList(), GoalAccept(), BlueprintAdd(), PartAdd(), RequestAdd(), RequestRevise(), RequestList(), Withdraw(),
		Ready(), When(), Story(), Do(), JobStart(), JobList(), JobWiden(), JobCancel(), JobClean(), Verdict(), Land(),
	}
}

func (c Caller) actor() work.Actor { return work.Actor{Name: c.Name, Turn: c.Turn} }

// changingWork returns a verb that is one change to the store.
func changingWork[In, Out any](name, description string, change func(*state.Tx, work.Shop, work.Actor, In) (Out, error)) Verb[In, Out] {
	run := func(ctx context.Context, r *reconciler.Reconciler, c Caller, in In) (out Out, err error) {
		err = r.Store.Update(ctx, func(tx *state.Tx) (err error) {
			out, err = change(tx, work.In(r), c.actor(), in)
			return err
		})
		if err != nil {
			return out, err
		}
		return out, r.Tend(ctx)
	}
	return Verb[In, Out]{Name: name, Description: description, For: Seats | Operators, run: run}
}

// readingWork returns a verb that reads the store. It first catches up, so as not to
// report a job as busy whose process has gone, or as pushed when it has been merged.
func readingWork[In, Out any](name, description string, read func(context.Context, *state.Tx, work.Shop, In) (Out, error)) Verb[In, Out] {
	run := func(ctx context.Context, r *reconciler.Reconciler, c Caller, in In) (out Out, err error) {
		if c.Is != Editors { // An editor's variables are not the operator's.
			work.In(r).Refresh(ctx)
		}
		err = r.Store.View(ctx, func(tx *state.Tx) (err error) {
			out, err = read(ctx, tx, work.In(r), in)
			return err
		})
		return out, err
	}
	return Verb[In, Out]{Name: name, Description: description, For: Anyone, ReadOnly: true, run: run}
}

// WorkID names a goal, a blueprint, a part, a request or a job.
type WorkID struct {
	ID string `json:"id" jsonschema:"its id, or a unique prefix"`
}

// WorkFilter says what to list.
type WorkFilter struct {
	All bool `json:"all,omitempty" jsonschema:"include what has ended"`
}

// GoalInput is a new goal.
type GoalInput struct {
	Title    string `json:"title" jsonschema:"the outcome, in one line"`
	DoneWhen string `json:"doneWhen" jsonschema:"what the operator will see once it is met"`
}

// GoalAdd adds a goal.
func GoalAdd() Verb[GoalInput, state.Aim] {
	return changingWork("goal_add", "Add a goal: an outcome that blueprints will reach. Only the operator's acceptance closes it.",
		func(tx *state.Tx, _ work.Shop, by work.Actor, in GoalInput) (state.Aim, error) {
			return work.AddAim(tx, by, state.Aim{Kind: state.Goal, Title: in.Title, DoneWhen: in.DoneWhen})
		})
}

// BlueprintInput is a new blueprint.
type BlueprintInput struct {
	Goal  string `json:"goal"`
	Title string `json:"title" jsonschema:"the approach, in one line"`
}

// BlueprintAdd adds a blueprint.
func BlueprintAdd() Verb[BlueprintInput, state.Aim] {
	return changingWork("blueprint_add", "Add an approach to a goal.", func(tx *state.Tx, _ work.Shop, by work.Actor, in BlueprintInput) (state.Aim, error) {
		return work.AddAim(tx, by, state.Aim{Kind: state.Blueprint, Parent: in.Goal, Title: in.Title})
	})
}

// PartInput is a new part.
type PartInput struct {
	Blueprint string   `json:"blueprint"`
	Title     string   `json:"title"`
	Needs     []string `json:"needs,omitempty" jsonschema:"the parts or requests that must land first"`
}

// PartAdd adds a part.
func PartAdd() Verb[PartInput, state.Aim] {
	return changingWork("part_add", "Add one piece of a blueprint. A request delivers it.", func(tx *state.Tx, _ work.Shop, by work.Actor, in PartInput) (state.Aim, error) {
		return work.AddAim(tx, by, state.Aim{Kind: state.Part, Parent: in.Blueprint, Title: in.Title, Needs: in.Needs})
	})
}

// Goals is a list of goals, each with all that is below it.
type Goals struct {
	Goals []work.Outline `json:"goals"`
}

// GoalList lists the goals.
func GoalList() Verb[WorkFilter, Goals] {
	return readingWork("goal_list", "List the goals, with their blueprints, parts and requests.", func(_ context.Context, tx *state.Tx, _ work.Shop, in WorkFilter) (Goals, error) {
		return Goals{append([]work.Outline{}, work.Goals(tx, in.All)...)}, nil
	})
}

// AcceptInput is the operator's acceptance of a goal.
type AcceptInput struct {
	Goal     string `json:"goal"`
	Evidence string `json:"evidence"`
}

// GoalAccept closes a goal.
func GoalAccept() Verb[AcceptInput, state.Acceptance] {
	accept := changingWork("goal_accept", "Close a goal as met.", func(tx *state.Tx, s work.Shop, _ work.Actor, in AcceptInput) (state.Acceptance, error) {
		return work.Accept(tx, in.Goal, in.Evidence, s.Now())
	})
	accept.For = Operators
	return accept
}

// Terms are the fields of a request that can be revised.
type Terms struct {
	Title    string   `json:"title,omitempty" jsonschema:"one line, which becomes the commit's subject"`
	Text     string   `json:"text,omitempty" jsonschema:"all else that the maker needs to know"`
	DoneWhen string   `json:"doneWhen,omitempty" jsonschema:"what a reviewer can observe once it is done"`
	Scope    []string `json:"scope,omitempty" jsonschema:"what may change: files, folders, globs, FILE.go#Declaration or FILE.md#Heading"`
	Checks   []string `json:"checks,omitempty" jsonschema:"shell commands that must pass, besides the organisation's; only a seat with a shell can add one"`
	Hands    string   `json:"hands,omitempty" jsonschema:"the seat that makes it; by default the builder"`
	Eyes     string   `json:"eyes,omitempty" jsonschema:"the seat that reviews it; by default the reviewer"`
}

func (t Terms) contract() spec.Contract {
	return spec.Contract{Title: t.Title, Text: t.Text, DoneWhen: t.DoneWhen, Scope: t.Scope, Checks: t.Checks}
}

func (t Terms) request() state.Request {
	return state.Request{Contract: state.Contract{Contract: t.contract()}, Hands: t.Hands, Eyes: t.Eyes}
}

// RequestInput is a new request.
type RequestInput struct {
	Terms
	Part  string   `json:"part,omitempty" jsonschema:"the part that it delivers"`
	Needs []string `json:"needs,omitempty" jsonschema:"the parts or requests that must land first"`
}

// RequestAdd adds a request.
func RequestAdd() Verb[RequestInput, state.Request] {
	return changingWork("request_add", "Write the contract for one change; title, doneWhen and scope are required. It starts nothing: use job_start.",
		func(tx *state.Tx, s work.Shop, by work.Actor, in RequestInput) (state.Request, error) {
			request := in.request()
			if request.Part, request.Needs = in.Part, in.Needs; len(in.Scope) == 0 {
				return request, errors.New(`the request has no scope: list what it may change, or "." for everything`)
			}
			return work.AddRequest(tx, by, request, s.Now())
		})
}

// ReviseInput is a change to a request.
type ReviseInput struct {
	WorkID
	Terms
}

// RequestRevise gives a request a new revision.
func RequestRevise() Verb[ReviseInput, state.Request] {
	return changingWork("request_revise", "Replace the given fields of a request that you added. Earlier verdicts no longer count; job_start goes on with a job that had stopped.",
		func(tx *state.Tx, s work.Shop, by work.Actor, in ReviseInput) (state.Request, error) {
			return work.Revise(tx, by, in.ID, spec.Request{Contract: in.contract(), Hands: in.Hands, Eyes: in.Eyes}, s.Now())
		})
}

// Requests is a list of requests.
type Requests struct {
	Requests []state.Request `json:"requests"`
}

// RequestList lists the requests.
func RequestList() Verb[WorkFilter, Requests] {
	return readingWork("request_list", "List the requests.", func(_ context.Context, tx *state.Tx, _ work.Shop, in WorkFilter) (Requests, error) {
		return Requests{append([]state.Request{}, tx.Requests(in.All)...)}, nil
	})
}

// Ready lists the requests that could start.
func Ready() Verb[None, Requests] {
	return readingWork("ready", "List the requests that could start now. It starts none.", func(ctx context.Context, tx *state.Tx, s work.Shop, _ None) (Requests, error) {
		return Requests{append([]state.Request{}, s.Ready(ctx, tx)...)}, nil
	})
}

// Withdraw withdraws what is no longer wanted.
func Withdraw() Verb[WorkID, WorkID] {
	v := changingWork("withdraw", "Withdraw a request, part or blueprint that you added, cancelling its job.",
		func(tx *state.Tx, s work.Shop, by work.Actor, in WorkID) (WorkID, error) {
			open := tx.Jobs(false)
			id, err := work.Withdraw(tx, by, in.ID, s.Now())
			for _, job := range open {
				if job, _ = tx.Job(job.ID); err == nil && !job.Ended.IsZero() {
					err = s.CheckHeard(tx, job)
				}
			}
			return WorkID{id}, err
		})
	withdraw := v.run
	v.run = func(ctx context.Context, r *reconciler.Reconciler, c Caller, in WorkID) (WorkID, error) {
		out, err := withdraw(ctx, r, c, in)
		return out, errors.Join(err, r.RenderBooks(ctx)) // What was moved to a request is owed again.
	}
	return v
}

// When follows an id to what it waits for.
func When() Verb[WorkID, work.Way] {
	return readingWork("when", "Follow a goal, part, request or obligation through its dependencies and carriers to the first thing that has not landed.",
		func(ctx context.Context, tx *state.Tx, s work.Shop, in WorkID) (work.Way, error) {
			return s.When(ctx, tx, in.ID)
		})
}

// Story gathers the record of a piece of work.
func Story() Verb[WorkID, work.Story] {
	return readingWork("story", "Gather all that is on record about a request or a goal: contract, attempts, checks, reviews, landing, findings, cost and gaps.",
		func(_ context.Context, tx *state.Tx, _ work.Shop, in WorkID) (work.Story, error) {
			return work.Tell(tx, in.ID)
		})
}
