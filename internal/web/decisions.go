package web

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"corpus/internal/confirm"
	"corpus/internal/verb"
	"corpus/reconciler"
	"corpus/spec"
	"corpus/state"
)

// maxShown is the most actions on the page. It confirms no others.
const maxShown = 500

type decisionsPage struct {
	Changes, Suggestions []reconciler.Action
	// Waiting are those of Changes that are not confirmed, and Hidden counts the actions that are not shown.
	Waiting   []reconciler.Action
	Hidden    int
	Confirmed bool
	Others    []reconciler.Matter
	Inbox     []state.Message
}

func (s *Server) decisions(req *http.Request, f *frame) (p decisionsPage, err error) {
	f.Title = "Decisions"
	p.Others = slices.DeleteFunc(slices.Clone(f.Matters), func(m reconciler.Matter) bool {
		return m.Kind == reconciler.MatterPlan || m.Kind == reconciler.MatterSuggestion
	})
	var actions []reconciler.Action
	if f.Review != nil {
		actions = f.Review.Actions
	}
	p.Hidden = max(0, len(actions)-maxShown)
	for _, action := range actions[:len(actions)-p.Hidden] {
		if p.Confirmed = p.Confirmed || action.Confirmed; action.Kind.Suggested() {
			p.Suggestions = append(p.Suggestions, action)
		} else if p.Changes = append(p.Changes, action); !action.Confirmed {
			p.Waiting = append(p.Waiting, action)
		}
	}
	p.Inbox, err = state.Read(req.Context(), s.r.Store, func(tx *state.Tx) []state.Message { return tx.Inbox(spec.Operator, state.Posted, maxListed) })
	return p, err
}

// dismiss marks one of the operator's messages as read.
func (s *Server) dismiss(req *http.Request) (string, error) {
	id, err := strconv.ParseInt(req.PostFormValue("id"), 10, 64)
	if err != nil {
		return "", err
	}
	return "", s.r.Store.Write(req.Context(), func(tx *state.Tx) {
		if m, _ := tx.Message(id); m.Seat == spec.Operator {
			tx.EndMessage(id, state.Delivered, "", s.r.Now())
		}
	})
}

// confirm signs for exactly the ids that the form held. Each is a digest of what was
// shown, so if that has changed, none is signed.
func (s *Server) confirm(req *http.Request) (string, error) {
	declared, _ := s.declarations.Current(req.Context())
	if err := declared.Err(); err != nil {
		return "", err
	}
	review, err := s.r.Review(req.Context(), declared.Roster)
	if err != nil {
		return "", err
	}
	actions, err := review.Select(req.PostForm["id"]...)
	if err != nil || len(actions) == 0 {
		return "", errors.New("the plan has changed since it was shown, so nothing was confirmed: read it again")
	}
	if _, err := s.r.Confirm(req.Context(), review, actions, confirm.DefaultLife); err != nil {
		return "", err
	}
	s.news.publish(state.Work)
	if lacks := review.Lacking(actions); len(lacks) > 0 {
		return "Confirmed, but not enough yet: " + strings.Join(lacks, "; "), nil
	}
	return "Confirmed.", nil
}

// lasting returns a context for a change that should finish even if its page is closed.
func lasting(req *http.Request) context.Context { return context.WithoutCancel(req.Context()) }

func (s *Server) apply(req *http.Request) (string, error) {
	declared, _ := s.declarations.Current(req.Context())
	if err := declared.Err(); err != nil {
		return "", err
	}
	applied, err := s.r.Apply(lasting(req), declared.Roster)
	if err == nil {
		_, err = s.r.Enact(lasting(req))
	}
	if err == nil && len(applied.Refused) > 0 {
		err = errors.New("refused: " + strings.Join(applied.Refused, "; "))
	}
	return "Applied.", err
}

func (s *Server) decline(req *http.Request) (string, error) {
	target, why := req.PostFormValue("target"), req.PostFormValue("why")
	if reconciler.Kind(req.PostFormValue("kind")) == reconciler.SeatProposal {
		return "Declined " + target + ".", s.r.Decline(req.Context(), target, why)
	}
	_, err := s.r.Keep(req.Context(), target, why)
	return "Kept " + target + ".", err
}

// cancellation answers a proposal to cancel an obligation: with a reason it is kept, and otherwise cancelled.
func (s *Server) cancellation(req *http.Request) (string, error) {
	id := req.PostFormValue("id")
	if req.PostForm.Has("why") {
		_, err := verb.ObligationAmend().Call(req.Context(), s.r, verb.Operator(), verb.ObligationAmendInput{ID: id, Keep: req.PostFormValue("why")})
		return "Kept " + id + ".", err
	}
	_, err := verb.ObligationClose().Call(req.Context(), s.r, verb.Operator(), verb.ObligationCloseInput{
		ID: id, As: state.ObligationCancelled, Evidence: "the operator agreed: " + req.PostFormValue("shown"),
	})
	return "Cancelled " + id + ".", err
}

func (s *Server) resume(req *http.Request) (string, error) {
	if seat := req.PostFormValue("seat"); seat != "" {
		return "Resumed " + seat + ".", s.r.Resume(req.Context(), seat)
	}
	return "", errors.New("say which seat to resume")
}
