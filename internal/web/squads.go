package web

import (
	"errors"
	"net/http"

	"corpus/internal/lab"
	"corpus/internal/verb"
)

type squadsPage struct {
	Squads    []squadHistory
	Campaigns []lab.Report
}

type squadHistory struct {
	lab.Summary
	History lab.History
}

func (s *Server) squads(req *http.Request, f *frame) (p squadsPage, err error) {
	f.Title = "Squads"
	l := lab.Lab{Reconciler: s.r}
	installed, err := l.Squads(req.Context())
	for _, squad := range installed {
		history, failed := verb.SquadHistory().Call(req.Context(), s.r, verb.Operator(), verb.SquadInput{Squad: squad.Name})
		p.Squads, err = append(p.Squads, squadHistory{squad, history}), errors.Join(err, failed)
	}
	campaigns, failed := l.Campaigns(req.Context())
	p.Campaigns = campaigns
	return p, errors.Join(err, failed)
}

func (s *Server) campaign(req *http.Request, f *frame) (lab.Report, error) {
	report, err := verb.CampaignReport().Call(req.Context(), s.r, verb.Operator(), verb.CampaignInput{ID: req.PathValue("id")})
	if err != nil {
		return report, missing{err}
	}
	f.Title, f.Section = "Campaign on "+report.Squad, "squads"
	return report, nil
}
