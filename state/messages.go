package state

import (
	"database/sql"
	"time"
	"unicode/utf8"
)

// Message is something said to a seat or to the operator, and the turn that answers it.
type Message struct {
	ID     int64  `json:"id"`
	Seat   string `json:"to"`
	Sender string `json:"from"`
	Cause  Cause  `json:"cause"`
	Text   string `json:"text"`
	// Room is where it was said, if not in private.
	Room string `json:"room,omitempty"`
	// Thread is the key of the [Thread] that its turn is taken in.
	Thread string `json:"thread,omitempty"`
	// Once, if set, is a key under which a seat gets at most one message.
	Once string `json:"-"`
	// Allow is what its turn may use besides the seat's tools. Only orders carry it.
	Allow []string `json:"-"`
	// Revision is the commit that woke the seat.
	Revision string `json:"-"`
	// Parent is the turn that caused this one, Root the first of their chain, and
	// Depth the number of turns before it in the chain.
	Parent int64 `json:"-"`
	Root   int64 `json:"-"`
	Depth  int   `json:"-"`

	Status Status `json:"status"`
	Run    string `json:"-"`
	// Cancel says why the turn has been told to stop.
	Cancel   string    `json:"-"`
	Attempts int       `json:"-"`
	Error    string    `json:"error,omitempty"`
	Sent     time.Time `json:"sent"`
	Began    time.Time `json:"-"`
	Ended    time.Time `json:"-"`
}

// Cause is what made a message.
type Cause string

// The causes.
const (
	Sent      Cause = "send"
	Asked     Cause = "ask" // The sender is waiting for the answer.
	Schedule  Cause = "schedule"
	Woken     Cause = "wake"
	Errand    Cause = "errand" // A squad's draft or trial.
	Allowance Cause = "allow"
	JobTurn   Cause = "job" // A maker's or a reviewer's.
	Notice    Cause = "notice"
)

// Status is how far a message has got.
type Status string

// The statuses of an open message.
const (
	Queued Status = "queued"
	// Parked messages wait for the operator, because their chain grew too long.
	Parked Status = "parked"
	// Posted messages start no turn, and wait to be read.
	Posted Status = "posted"
	// Assigned messages hold a turn slot. Their turn has not started, so they can be queued again.
	Assigned Status = "assigned"
	Running  Status = "running"
)

// The statuses of a message that has ended.
const (
	Done      Status = "done"
	Failed    Status = "failed"
	Skipped   Status = "skipped"
	Delivered Status = "read"
	Withdrawn Status = "withdrawn"
)

func messageColumns(m *Message) []any {
	return []any{
		&m.ID, &m.Seat, &m.Sender, &m.Cause, &m.Room, &m.Thread, &m.Revision, &m.Parent, &m.Root, &m.Depth, &m.Status, &m.Run,
		&m.Cancel, &m.Attempts, &m.Error, instant{&m.Sent}, instant{&m.Began}, instant{&m.Ended}, &m.Text,
	}
}

const (
	selectEnvelopes = `SELECT id, seat, sender, cause, room, thread, revision, parent, root, depth, status, run, cancel, attempts, error, sent, began, ended`
	selectMessages  = selectEnvelopes + `, text FROM messages`
	// selectHeads leaves out the text, which tending does not need.
	selectHeads = selectEnvelopes + `, '' FROM messages`
)

// AddMessage stores a message and returns its id, or 0 if its Once key is taken.
func (tx *Tx) AddMessage(m Message) int64 {
	return tx.insert(`INSERT INTO messages (seat, sender, cause, once, text, revision, parent, root, depth, status, sent, room, thread)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13) ON CONFLICT DO NOTHING RETURNING id`,
		m.Seat, m.Sender, m.Cause, sql.NullString{String: m.Once, Valid: m.Once != ""}, m.Text, m.Revision,
		m.Parent, m.Root, m.Depth, m.Status, millis(m.Sent), m.Room, m.Thread)
}

// Message returns one message, if it exists.
func (tx *Tx) Message(id int64) (Message, bool) {
	return first(tx, messageColumns, selectMessages+` WHERE id = $1`, id)
}

// Inbox returns the oldest of a seat's messages that have an open status.
func (tx *Tx) Inbox(seat string, status Status, limit int) []Message {
	return all(tx, messageColumns, selectMessages+` WHERE ended = 0 AND status = $1 AND seat = $2 ORDER BY id LIMIT $3`, status, seat, limit)
}

// QueueHeads returns each seat's oldest queued message, oldest first and without its text.
func (tx *Tx) QueueHeads() []Message {
	return all(tx, messageColumns, selectHeads+` WHERE id IN
		(SELECT MIN(id) FROM messages WHERE ended = 0 AND status = 'queued' GROUP BY seat) ORDER BY id`)
}

// Turns returns the assigned and running messages, by seat and without their text.
func (tx *Tx) Turns() map[string]Message {
	turns := all(tx, messageColumns, selectHeads+` WHERE ended = 0 AND status IN ('assigned', 'running')`)
	return byName(turns, func(m Message) string { return m.Seat })
}

// TurnsSince returns the turns that were running at or after a time, without their text.
func (tx *Tx) TurnsSince(since time.Time) []Message {
	return all(tx, messageColumns, selectHeads+` WHERE ended > 0 AND ended >= $1 AND began > 0
		UNION ALL `+selectHeads+` WHERE ended = 0 AND status = 'running'`, millis(since))
}

// OpenAsks returns the unanswered questions that a running turn waits for, without their text.
func (tx *Tx) OpenAsks() []Message {
	return all(tx, messageColumns, selectHeads+` WHERE ended = 0 AND status IN ('queued', 'assigned', 'running') AND cause = 'ask'
		AND parent IN (SELECT id FROM messages WHERE ended = 0 AND status = 'running')`)
}

// CountOpen returns the number of messages with an open status, by seat.
func (tx *Tx) CountOpen(status Status) map[string]int {
	type count struct {
		seat string
		n    int
	}
	counts := map[string]int{}
	for _, c := range all(tx, func(c *count) []any { return []any{&c.seat, &c.n} },
		`SELECT seat, COUNT(*) FROM messages WHERE ended = 0 AND status = $1 GROUP BY seat`, status) {
		counts[c.seat] = c.n
	}
	return counts
}

// ChainLength returns the number of messages that a chain's first has led to.
func (tx *Tx) ChainLength(root int64) int {
	n, _ := first(tx, column[int], `SELECT COUNT(*) FROM messages WHERE root > 0 AND root = $1`, root)
	return n
}

// Assign gives a queued message a turn slot on a run.
func (tx *Tx) Assign(id int64, run string) bool {
	return tx.exec(`UPDATE messages SET status = 'assigned', run = $2 WHERE id = $1 AND status = 'queued'`, id, run)
}

// BeginTurn consumes a message that is assigned to the run.
func (tx *Tx) BeginTurn(id int64, run string, now time.Time) bool {
	return tx.exec(`UPDATE messages SET status = 'running', attempts = attempts + 1, began = $3
		WHERE id = $1 AND run = $2 AND status = 'assigned'`, id, run, millis(now))
}

// Requeue puts an assigned or running message back at its place in the queue.
func (tx *Tx) Requeue(id int64, why string) {
	tx.exec(`UPDATE messages SET status = 'queued', run = '', error = $2 WHERE id = $1 AND status IN ('assigned', 'running')`, id, why)
}

// CancelTurn tells a running turn to stop.
func (tx *Tx) CancelTurn(id int64, why string) {
	tx.exec(`UPDATE messages SET cancel = $2 WHERE id = $1 AND status = 'running' AND cancel = ''`, id, why)
}

// EndMessage gives an open message its last status.
func (tx *Tx) EndMessage(id int64, status Status, cause string, now time.Time) bool {
	return tx.exec(`UPDATE messages SET status = $2, error = $3, ended = $4 WHERE id = $1 AND ended = 0`, id, status, cause, millis(now))
}

// WithdrawQueued withdraws a seat's waiting messages of one cause.
func (tx *Tx) WithdrawQueued(seat string, cause Cause, now time.Time) {
	tx.exec(`UPDATE messages SET status = 'withdrawn', ended = $3 WHERE ended = 0 AND status IN ('queued', 'parked') AND seat = $1 AND cause = $2`,
		seat, cause, millis(now))
}

// WithdrawNotices withdraws the unread notices to a seat, from a sender, that begin with a text.
func (tx *Tx) WithdrawNotices(seat, sender, beginning string, now time.Time) {
	tx.exec(`UPDATE messages SET status = 'withdrawn', ended = $5 WHERE ended = 0 AND status = 'posted' AND seat = $1
		AND cause = 'notice' AND sender = $2 AND substr(text, 1, $3) = $4`, seat, sender, utf8.RuneCountInString(beginning), beginning, millis(now))
}

// Unpark queues a seat's parked messages, each as the start of a new chain.
func (tx *Tx) Unpark(seat string) {
	tx.exec(`UPDATE messages SET status = 'queued', root = 0, depth = 0 WHERE ended = 0 AND status = 'parked' AND seat = $1`, seat)
}

// Forward hands a seat's waiting messages to another, as posted ones if they are to start no turn.
func (tx *Tx) Forward(from, to string, posted bool) {
	tx.exec(`UPDATE messages SET seat = $2, once = NULL, run = '',
		status = CASE WHEN $3 THEN 'posted' WHEN status = 'assigned' THEN 'queued' ELSE status END
		WHERE ended = 0 AND status IN ('queued', 'parked', 'posted', 'assigned') AND seat = $1`, from, to, posted)
}

// CountWaiting returns the number of one seat's messages that have an open status.
func (tx *Tx) CountWaiting(seat string, status Status) int {
	n, _ := first(tx, column[int], `SELECT COUNT(*) FROM messages WHERE ended = 0 AND status = $1 AND seat = $2`, status, seat)
	return n
}

// HasOpen reports whether a seat has an open message of the given cause.
func (tx *Tx) HasOpen(seat string, cause Cause) bool {
	_, found := first(tx, column[int64], `SELECT id FROM messages WHERE ended = 0
		AND status IN ('queued', 'parked', 'assigned', 'running') AND seat = $1 AND cause = $2 LIMIT 1`, seat, cause)
	return found
}

// MessageOnce returns the message that a seat got under a Once key, if it got one.
func (tx *Tx) MessageOnce(seat, once string) (Message, bool) {
	return first(tx, messageColumns, selectMessages+` WHERE seat = $1 AND once = $2`, seat, once)
}

// LastFromOperator returns the texts of the operator's latest messages to a seat.
func (tx *Tx) LastFromOperator(seat string, limit int) []string {
	return all(tx, column[string], `SELECT text FROM messages WHERE seat = $1 AND sender = 'operator' ORDER BY id DESC LIMIT $2`, seat, limit)
}
