package reconciler

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"corpus/internal/git"
	"corpus/internal/project"
	"corpus/spec"
	"corpus/state"
)

// The folders within the control folder that threads work below, and the trees within a job's.
const (
	JobsDir    = "jobs"
	errandsDir = "lab"
	MadeDir    = "made"
	ProofDir   = "proof"
)

// JobTree returns one of a job's trees in a clone.
func JobTree(p project.Project, job, name string) git.Tree {
	return git.Tree{Repo: git.Repo{Project: p.Main()}, Home: p.Control(JobsDir, job, name)}
}

// placeVariables are those that a thread's record may set. None changes what a program does.
const placeVariables = `CORPUS_JOB CORPUS_REQUEST CORPUS_BASE CORPUS_TREE CORPUS_ATTEMPT CORPUS_CANDIDATE
	GIT_AUTHOR_NAME GIT_AUTHOR_EMAIL GIT_COMMITTER_NAME GIT_COMMITTER_EMAIL`

// PlaceOf returns where in this clone a run's thread works. Nobody has signed the thread's
// record, and it may be older than a move of the clone. So the record only chooses among
// the control folder's trees, and a run can write no other folder than the one it starts in.
func (r *Reconciler) PlaceOf(a Assignment) (state.Place, error) {
	place := a.Place
	place.Env = slices.DeleteFunc(slices.Clone(place.Env), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return !slices.Contains(strings.Fields(placeVariables), name)
	})
	if job, review, ok := state.JobOfThread(a.Run.Thread); ok {
		tree := JobTree(r.Project, job, ProofDir)
		place = state.Place{Env: place.Env}
		if review == 0 {
			tree = JobTree(r.Project, job, MadeDir)
			place.Write = []string{tree.Dir()}
		}
		place.Dir, place.Env = tree.Dir(), append(place.Env, "CORPUS_TREE="+tree.Dir())
		return place, tree.Relink()
	}
	bench, name := filepath.Base(filepath.Dir(place.Dir)), filepath.Base(place.Dir)
	if !spec.ValidName(bench) || !spec.ValidName(name) || filepath.Base(filepath.Dir(filepath.Dir(place.Dir))) != errandsDir {
		return place, fmt.Errorf("the store gives the thread %q the folder %q, which is no job's, draft's or trial's", a.Run.Thread, place.Dir)
	}
	if place.Revision != "" && !a.Seat().Confined() {
		return place, fmt.Errorf("%s is not confined, so it gets no revision of its squad but the confirmed one", a.Run.Seat)
	}
	if place.Dir, place.Apart = r.Project.Control(errandsDir, bench, name), true; len(place.Write) > 0 {
		place.Write = []string{place.Dir}
	}
	return place, nil
}
