package state

// AllowOnce lets the turn of one message use a tool that its seat may not.
func (tx *Tx) AllowOnce(message int64, seat, tool string) {
	tx.exec(`INSERT INTO allowances (message, seat, tool) VALUES ($1, $2, $3)`, message, seat, tool)
}

// Allowed returns what the turn of a message is allowed besides its seat's tools. That
// lapses if the message is handed to another seat.
func (tx *Tx) Allowed(message int64, seat string) []string {
	return all(tx, column[string], `SELECT tool FROM allowances WHERE message = $1 AND seat = $2`, message, seat)
}
