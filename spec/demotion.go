package spec

// Demotion overlays a seat's declared residency. Corpus proposes it; it is never declared.
type Demotion struct {
	Residency Residency `json:"residency"`
	// Own and Org are the last breaches, of its own budget and of the organisation's, that it stepped down for.
	Own Breach `json:"own,omitzero"`
	Org Breach `json:"org,omitzero"`
}

// Breach is one budget passing its demoteAt in one period.
type Breach struct {
	Budget Budget `json:"budget"`
	Window Window `json:"window"`
}

// Lower returns the next rung down, which for the lowest is itself.
func (r Residency) Lower() Residency {
	if r == Resident {
		return OnWake
	}
	return OnDemand
}

// InForce returns a confirmed seat's residency, after any demotion.
func (r Roster) InForce(name string) Residency {
	if demotion, ok := r.Demotions[name]; ok {
		return demotion.Residency
	}
	return r.Seats[name].Residency
}
