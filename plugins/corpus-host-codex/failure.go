package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"net/http"
	"time"

	"corpus/plugins/host"
)

func (e *events) outcome(p params) error {
	if p.Turn.Status == "completed" {
		return nil
	}
	return cmp.Or(e.refused(p.Turn.Error), errors.New(cmp.Or(p.Turn.Error.text(), "the turn was "+p.Turn.Status)))
}

// retrying gives a turn up at its second refusal. The first may only mean that a
// token needs refreshing.
func (e *events) retrying(p params) {
	if refusal := e.refused(p.Error); refusal != nil && p.WillRetry {
		if e.refusals++; e.refusals > 1 {
			host.Offer(e.hopeless, refusal)
		}
	}
}

// refused returns an error if the account cannot be used now, and otherwise nil.
func (e *events) refused(t turnError) error {
	var wait time.Duration
	if e.limit.UsedPercent >= 100 {
		wait = time.Until(time.Unix(e.limit.ResetsAt, 0))
	}
	return host.Refused(t.status(), t.text(), wait)
}

// status returns the HTTP status that an error has or amounts to, or zero.
func (t turnError) status() int {
	switch string(t.Info) {
	case `"unauthorized"`:
		return http.StatusUnauthorized
	case `"usageLimitExceeded"`, `"rateLimitExceeded"`:
		return http.StatusTooManyRequests
	}
	var causes map[string]struct{ HTTPStatusCode int }
	_ = json.Unmarshal(t.Info, &causes) // Any other word has no status.
	for _, cause := range causes {
		return cause.HTTPStatusCode
	}
	return 0
}
