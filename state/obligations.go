package state

import (
	"time"
)

// Obligation is something that is owed until it is closed with evidence.
type Obligation struct {
	ID string `json:"id"`
	// Seat owes it. It is the operator if an evicted seat had no other heir.
	Seat     string           `json:"seat"`
	What     string           `json:"what"`
	DoneWhen string           `json:"doneWhen"`
	Status   ObligationStatus `json:"status"`
	// Due is a date or a time as people read it, and Deadline the moment from which it is overdue.
	Due      string    `json:"due,omitempty"`
	Deadline time.Time `json:"-"`
	// Needs are the obligations and requests that it waits for, and Carrier is the one that will deliver it.
	Needs   []string `json:"needs,omitempty"`
	Carrier string   `json:"carrier,omitempty"`

	Asker    string `json:"askedBy"`
	Declared bool   `json:"declared,omitempty"`
	// Protected is set if the operator asked for it, or for one that was moved to it.
	Protected bool `json:"protected,omitempty"`
	// Proposal says who would have it cancelled, and why.
	Proposal string    `json:"proposal,omitempty"`
	Added    time.Time `json:"added"`
	// Handed is when it became its seat's.
	Handed time.Time `json:"-"`

	Evidence string    `json:"evidence,omitempty"`
	Closer   string    `json:"closedBy,omitempty"`
	Closed   time.Time `json:"closed,omitzero"`
}

// ObligationStatus says whether an obligation is open, and if not, how it was closed.
type ObligationStatus string

// The statuses of an obligation.
const (
	ObligationOpen      ObligationStatus = "open"
	ObligationDone      ObligationStatus = "done"
	ObligationCancelled ObligationStatus = "cancelled"
	// ObligationMoved is one that its carrier has taken over.
	ObligationMoved ObligationStatus = "moved"
)

// Open reports whether it is still owed.
func (o Obligation) Open() bool { return o.Status == ObligationOpen }

// Overdue reports whether it is open and past its due date.
func (o Obligation) Overdue(now time.Time) bool {
	return o.Open() && !o.Deadline.IsZero() && !now.Before(o.Deadline)
}

func obligationColumns(o *Obligation) []any {
	return []any{
		&o.ID, &o.Seat, &o.What, &o.DoneWhen, &o.Due, instant{&o.Deadline}, decoded[[]string]{&o.Needs}, &o.Carrier, &o.Asker, &o.Declared,
		&o.Protected, &o.Proposal, instant{&o.Added}, instant{&o.Handed}, &o.Status, &o.Evidence, &o.Closer, instant{&o.Closed},
	}
}

const (
	obligationFields = `id, seat, what, done_when, due, deadline, needs, carrier, asker, declared,
		protected, proposal, added, handed, status, evidence, closer, closed`
	selectObligations = `SELECT ` + obligationFields + ` FROM obligations`
	byUrgency         = ` ORDER BY (deadline = 0), deadline, seq`
)

// NewObligationID returns an id that no obligation has.
func (tx *Tx) NewObligationID() string { return tx.newID("obligations", "o-") }

// ObligationIDs returns the id that equals prefix, or else a few that begin with it.
func (tx *Tx) ObligationIDs(prefix string) []string { return tx.matching("obligations", prefix) }

// Obligation returns one obligation, if it exists.
func (tx *Tx) Obligation(id string) (Obligation, bool) {
	return first(tx, obligationColumns, selectObligations+` WHERE id = $1`, id)
}

// SaveObligation adds an obligation or replaces the one that has its id.
func (tx *Tx) SaveObligation(o Obligation) {
	old, _ := tx.Obligation(o.ID)
	tx.exec(`INSERT INTO obligations (`+obligationFields+`)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17, $18)
		ON CONFLICT (id) DO UPDATE SET seat = $2, what = $3, done_when = $4, due = $5, deadline = $6, needs = $7, carrier = $8, asker = $9,
		declared = $10, protected = $11, proposal = $12, handed = $14, status = $15, evidence = $16, closer = $17, closed = $18`,
		o.ID, o.Seat, o.What, o.DoneWhen, o.Due, millis(o.Deadline), encode(tx, o.Needs), o.Carrier, o.Asker, o.Declared,
		o.Protected, o.Proposal, millis(o.Added), millis(o.Handed), o.Status, o.Evidence, o.Closer, millis(o.Closed))
	for _, need := range old.Needs {
		tx.exec(`DELETE FROM obligation_needs WHERE need = $1 AND obligation = $2`, need, o.ID)
	}
	for _, need := range o.Needs {
		tx.exec(`INSERT INTO obligation_needs (need, obligation) VALUES ($1, $2) ON CONFLICT DO NOTHING`, need, o.ID)
	}
	tx.openOrderBook(o.Seat)
	tx.Index(Document{Kind: DocObligation, Ref: o.ID, Text: o.What + "\n" + o.DoneWhen + "\n" + o.Evidence + "\n" + o.ID})
}

func (tx *Tx) openOrderBook(seat string) {
	tx.exec(`INSERT INTO order_books (seat) VALUES ($1) ON CONFLICT DO NOTHING`, seat)
}

// OrderBooks returns the seats that have ever owed something.
func (tx *Tx) OrderBooks() []string {
	return all(tx, column[string], `SELECT seat FROM order_books ORDER BY seat`)
}

// OrderBook returns the most urgent open obligations of a seat, or of all if it is "":
// by due date, and then oldest first.
func (tx *Tx) OrderBook(seat string, limit int) []Obligation {
	if seat == "" {
		return all(tx, obligationColumns, selectObligations+` WHERE closed = 0`+byUrgency+` LIMIT $1`, limit)
	}
	return all(tx, obligationColumns, selectObligations+` WHERE closed = 0 AND seat = $2`+byUrgency+` LIMIT $1`, limit, seat)
}

// Shelf returns the closed obligations of a seat, or of all if it is "", newest first.
func (tx *Tx) Shelf(seat string, limit int) []Obligation {
	return all(tx, obligationColumns, selectObligations+` WHERE closed > 0 AND $2 IN ('', seat) ORDER BY seq DESC LIMIT $1`, limit, seat)
}

// CountOwed returns the number of a seat's open obligations, counting no further than limit.
func (tx *Tx) CountOwed(seat string, limit int) int {
	n, _ := first(tx, column[int], `SELECT COUNT(*) FROM (SELECT 1 FROM obligations WHERE closed = 0 AND seat = $1 LIMIT $2) AS owed`, seat, limit)
	return n
}

// LastHanded returns when a seat was last handed an obligation, which is zero for never.
func (tx *Tx) LastHanded(seat string) time.Time {
	at, _ := first(tx, timeColumn, `SELECT COALESCE(MAX(handed), 0) FROM obligations WHERE seat = $1`, seat)
	return at
}

// HandOver makes one seat's open obligations another's.
func (tx *Tx) HandOver(from, to string, now time.Time) {
	if tx.exec(`UPDATE obligations SET seat = $2, handed = $3 WHERE closed = 0 AND seat = $1`, from, to, millis(now)) {
		tx.openOrderBook(to)
	}
}

// Dependents returns the open obligations that need an obligation or a request.
func (tx *Tx) Dependents(id string) []Obligation {
	return all(tx, obligationColumns, selectObligations+` WHERE id IN (SELECT obligation FROM obligation_needs WHERE need = $1) AND status = 'open' ORDER BY seq`, id)
}

// CarriedBy returns the obligations, open or closed, whose carrier is an obligation or a request.
func (tx *Tx) CarriedBy(id string) []Obligation {
	return all(tx, obligationColumns, selectObligations+` WHERE carrier <> '' AND carrier = $1 ORDER BY seq`, id)
}

// Checkable returns the obligations that something could be wrong with: the open or moved
// ones that are past their date, and the open ones that have a proposal or refer to another.
func (tx *Tx) Checkable(now time.Time) []Obligation {
	return all(tx, obligationColumns, selectObligations+` WHERE status = 'moved' AND deadline BETWEEN 1 AND $1
		OR closed = 0 AND (deadline BETWEEN 1 AND $1 OR carrier <> '' OR proposal <> '' OR id IN (SELECT obligation FROM obligation_needs))`+byUrgency, millis(now))
}

// ProposedCancellations returns the open obligations that someone would have cancelled, oldest first.
func (tx *Tx) ProposedCancellations() []Obligation {
	return all(tx, obligationColumns, selectObligations+` WHERE proposal <> '' ORDER BY seq`) // Closing one ends its proposal.
}

// ClosedDeclarations returns the ids of the confirmed obligations that are closed.
func (tx *Tx) ClosedDeclarations() []string {
	return all(tx, column[string], `SELECT name FROM confirmed WHERE kind = 'obligation'
		AND EXISTS (SELECT 1 FROM obligations WHERE id = confirmed.name AND closed > 0)`)
}
