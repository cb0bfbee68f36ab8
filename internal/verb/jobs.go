package verb

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"corpus/internal/plain"
	"corpus/internal/work"
	"corpus/reconciler"
	"corpus/spec"
	"corpus/state"
)

// StartInput says which job to start, and how.
type StartInput struct {
	Request string `json:"request"`
	Hands   string `json:"hands,omitempty" jsonschema:"another seat to make it"`
	Eyes    string `json:"eyes,omitempty" jsonschema:"another seat to review it"`
	Past    bool   `json:"past,omitempty" jsonschema:"for the operator alone: pass leases that are only waiting"`
}

// JobStart starts a job.
func JobStart() Verb[StartInput, work.JobReport] {
	return Verb[StartInput, work.JobReport]{
		Name: "job_start", For: Seats | Operators,
		Description: "Start a request's job, or go on with one that is parked or revised. It returns at once: end your turn, and you will be told when the job passes or needs you.",
		run: func(ctx context.Context, r *reconciler.Reconciler, c Caller, in StartInput) (work.JobReport, error) {
			if in.Past && c.Is != Operators {
				return work.JobReport{}, errors.New("only the operator can start past a lease: ask with a message")
			}
			return startJob(ctx, r, c, work.Order{Request: in.Request, Hands: in.Hands, Eyes: in.Eyes, Past: in.Past})
		},
	}
}

func startJob(ctx context.Context, r *reconciler.Reconciler, c Caller, o work.Order) (work.JobReport, error) {
	if o.By = c.actor(); c.Is == Seats {
		o.MayAssign = func(roster spec.Roster, seat string) error {
			if seat == c.Name {
				return nil
			}
			return checkRoute(roster, c, seat)
		}
	}
	job, err := work.In(r).Start(ctx, o)
	return reportJob(ctx, r, job, err)
}

func reportJob(ctx context.Context, r *reconciler.Reconciler, job state.Job, err error) (work.JobReport, error) {
	if err != nil {
		return work.JobReport{}, err
	}
	return state.Read(ctx, r.Store, func(tx *state.Tx) work.JobReport { return work.In(r).Report(tx, job) })
}

// Do adds a request and starts its job.
func Do() Verb[Terms, work.JobReport] {
	return Verb[Terms, work.JobReport]{
		Name: "do", For: Seats | Operators, run: do,
		Description: "Have a small change made and reviewed: it adds a request and starts its job. Only text is required; with no scope, the job leases what it touches.",
	}
}

func do(ctx context.Context, r *reconciler.Reconciler, c Caller, in Terms) (work.JobReport, error) {
	const subject = 72
	if err := spec.CheckText("the text", in.Text, spec.MaxContract); err != nil {
		return work.JobReport{}, err
	}
	in.Text = plain.Trim(in.Text)
	line, _, _ := strings.Cut(in.Text, "\n")
	if in.Title = cmp.Or(in.Title, plain.Abridge(line, subject)); in.Title == in.Text {
		in.Text = ""
	}
	in.DoneWhen = cmp.Or(in.DoneWhen, "The change does what was asked, and nothing else.")
	return startJob(ctx, r, c, work.Order{New: new(in.request())})
}

// Jobs is a list of jobs.
type Jobs struct {
	Jobs []work.JobReport `json:"jobs"`
}

// JobList lists the jobs.
func JobList() Verb[WorkFilter, Jobs] {
	return readingWork("job_list", "List the jobs, their leases and what each waits for.", func(_ context.Context, tx *state.Tx, s work.Shop, in WorkFilter) (Jobs, error) {
		reports := []work.JobReport{}
		for _, job := range tx.Jobs(in.All) {
			reports = append(reports, s.Report(tx, job))
		}
		return Jobs{reports}, nil
	})
}

// WidenInput adds to a job's scope.
type WidenInput struct {
	WorkID
	Scope []string `json:"scope" jsonschema:"what else may change"`
}

// JobWiden widens a job's scope.
func JobWiden() Verb[WidenInput, work.JobReport] {
	return Verb[WidenInput, work.JobReport]{
		Name: "job_widen", For: Seats | Operators, Description: "Add to the scope and lease of a job that you started. Its tree is kept.",
		run: func(ctx context.Context, r *reconciler.Reconciler, c Caller, in WidenInput) (work.JobReport, error) {
			if len(in.Scope) == 0 {
				return work.JobReport{}, errors.New("say what to add to the scope")
			}
			job, err := work.In(r).Widen(ctx, c.actor(), in.ID, in.Scope)
			return reportJob(ctx, r, job, err)
		},
	}
}

// JobCancel cancels a job.
func JobCancel() Verb[WorkID, work.JobReport] {
	return Verb[WorkID, work.JobReport]{
		Name: "job_cancel", For: Seats | Operators, Description: "End a job that you started, and its lease. Its work is kept, and its request stays open.",
		run: func(ctx context.Context, r *reconciler.Reconciler, c Caller, in WorkID) (work.JobReport, error) {
			job, err := work.In(r).Cancel(ctx, c.actor(), in.ID)
			return reportJob(ctx, r, job, err)
		},
	}
}

// CleanInput names the job to clean up.
type CleanInput struct {
	ID string `json:"id,omitempty" jsonschema:"one job; by default all that have ended"`
}

// Cleaned lists the jobs whose trees were removed.
type Cleaned struct {
	Jobs []string `json:"jobs"`
}

// JobClean removes trees.
func JobClean() Verb[CleanInput, Cleaned] {
	return Verb[CleanInput, Cleaned]{
		Name: "job_clean", For: Seats | Operators, Description: "Remove the trees of jobs that have ended. Their candidates' refs stay.",
		run: func(ctx context.Context, r *reconciler.Reconciler, _ Caller, in CleanInput) (Cleaned, error) {
			jobs, err := work.In(r).Clean(ctx, in.ID)
			return Cleaned{append([]string{}, jobs...)}, err
		},
	}
}

// VerdictInput is a reviewer's judgment.
type VerdictInput struct {
	Verdict state.Verdict `json:"verdict" jsonschema:"pass, amend or fail"`
	Text    string        `json:"text" jsonschema:"what you examined and what you found; for amend, all that the maker must put right"`
}

// Verdict judges the candidate under review.
func Verdict() Verb[VerdictInput, state.Review] {
	verdict := changingWork("verdict", "In a review, give your verdict on the candidate, and then end your turn.",
		func(tx *state.Tx, _ work.Shop, by work.Actor, in VerdictInput) (state.Review, error) {
			return work.Judge(tx, by, in.Verdict, in.Text)
		})
	verdict.For = Seats
	return verdict
}

// LandInput names the request to land.
type LandInput struct {
	WorkID
	Candidate string `json:"candidate,omitempty" jsonschema:"the whole id of the commit that you have read; if another has taken its place, nothing lands"`
}

// Land lands a request.
func Land() Verb[LandInput, state.Landing] {
	return Verb[LandInput, state.Landing]{
		Name: "land", For: Seats | Operators, Description: "Land a request whose candidate has passed, if the roster lets you. The checks run on the merged result.",
		run: func(ctx context.Context, r *reconciler.Reconciler, c Caller, in LandInput) (state.Landing, error) {
			return work.In(r).Land(ctx, c.actor(), in.ID, in.Candidate)
		},
	}
}
