package verb

import (
	"context"
	"path"
	"slices"

	"corpus/internal/practice"
	"corpus/reconciler"
)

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
			roster, err := r.Roster(ctx)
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
			roster, err := r.Roster(ctx)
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
