package web

import (
	"errors"
	"net/http"
	"slices"
	"strings"

	"corpus/internal/git"
	"corpus/internal/verb"
	"corpus/internal/work"
	"corpus/state"
)

type workPage struct {
	Goals       []work.Outline
	Open, Ended []work.JobReport
	Ready       []state.Request
}

func (s *Server) work(req *http.Request, f *frame) (workPage, error) {
	f.Title = "Work"
	return state.Read(req.Context(), s.r.Store, func(tx *state.Tx) workPage {
		p := workPage{Goals: work.Goals(tx, true), Ready: work.In(s.r).Ready(req.Context(), tx)}
		for _, job := range tx.Jobs(false) {
			p.Open = append(p.Open, work.In(s.r).Report(tx, job))
		}
		for _, job := range tx.EndedJobs(maxListed) {
			p.Ended = append(p.Ended, work.In(s.r).Report(tx, job))
		}
		return p
	})
}

type storyPage struct {
	work.Story
	// Diffs holds the lines of each request's latest candidate, by request.
	Diffs map[string][]string
}

func (s *Server) story(req *http.Request, f *frame) (p storyPage, err error) {
	err = s.r.Store.View(req.Context(), func(tx *state.Tx) (err error) {
		if p.Story, err = work.Tell(tx, req.PathValue("id")); err != nil {
			return missing{err}
		}
		return nil
	})
	f.Title, f.Section, p.Diffs = p.ID, "work", map[string][]string{}
	room := maxText
	for _, request := range p.Requests {
		for _, job := range slices.Backward(request.Jobs) {
			if n := len(job.Candidates); n > 0 && room > 0 && p.Diffs[request.ID] == nil {
				patch, failed := git.Run(req.Context(), s.r.Project.Root, "diff", "--no-ext-diff", "--no-textconv", "--no-color", job.Base, job.Candidates[n-1].Commit, "--")
				if failed != nil {
					patch = failed.Error()
				}
				p.Diffs[request.ID], room = diffLines(patch), room-len(patch)
			}
		}
	}
	return p, err
}

// diffLines spells out each NUL, since one in any file would hide the whole diff as not text.
func diffLines(patch string) []string {
	return slices.Collect(strings.Lines(asText([]byte(strings.ReplaceAll(patch, "\x00", `\x00`)))))
}

// land lands a request, provided that its candidate is still the one that was shown.
func (s *Server) land(req *http.Request) (string, error) {
	in := verb.LandInput{ID: req.PostFormValue("id"), Candidate: req.PostFormValue("commit")}
	if in.Candidate == "" {
		return "", errors.New("say which candidate to land")
	}
	landing, err := verb.Land().Call(lasting(req), s.r, verb.Operator(), in)
	return in.ID + " is " + string(landing.Status) + ".", err
}
