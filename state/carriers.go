package state

// Progress is how far something that can be a carrier or a dependency has got.
type Progress int

// The degrees of progress.
const (
	// Missing is what does not exist.
	Missing Progress = iota
	Underway
	// Complete is an obligation that is done, or a request that has landed.
	Complete
	Abandoned
)

// CarrierIDs returns a few of the ids that begin with prefix, among all that can be a
// carrier or a dependency. One that equals it is among them.
func (tx *Tx) CarrierIDs(prefix string) []string {
	return append(tx.ObligationIDs(prefix), tx.RequestIDs(prefix)...)
}

// Progress follows a carrier or a dependency through any moves, and returns where it
// ends and how far that has got.
func (tx *Tx) Progress(id string) (end string, progress Progress) {
	o, _ := tx.Obligation(id)
	for ; o.Status == ObligationMoved; o, _ = tx.Obligation(id) { // A move is only ever to what is open, so moves form no ring.
		id = o.Carrier
	}
	var request Request
	if o.ID == "" {
		request, _ = tx.Request(id)
	}
	switch {
	case o.Open(), request.Status == RequestOpen:
		return id, Underway
	case o.Status == ObligationDone, request.Status == RequestLanded:
		return id, Complete
	case o.Status == ObligationCancelled, request.Status == RequestWithdrawn:
		return id, Abandoned
	default:
		return id, Missing
	}
}
