package state

// Thread is a line of turns that is taken away from the desk, such as a job's. It
// has its own folder and its own conversation. A message names the thread that it
// belongs to, and a run serves one thread; the empty key is the desk.
type Thread struct {
	Key string
	Place
	// Session resumes the conversation that Seat had on Host.
	Seat, Host, Session string
}

// Place is where a thread's runs work, which is within the control folder. A run there
// cannot write its seat's owns and grants.
type Place struct {
	Dir string `json:"dir"`
	// Write holds Dir if a run may change that, besides its desk and locker.
	Write []string `json:"write,omitempty"`
	// Env holds further variables, as NAME=VALUE.
	Env []string `json:"env,omitempty"`
	// Apart keeps a run from writing its desk and locker, from using the verbs, and from
	// reading the store and the Hidden paths.
	Apart  bool     `json:"apart,omitempty"`
	Hidden []string `json:"hidden,omitempty"`
	// Revision is the one of its seat's squad that a run gets, if not the installed one.
	Revision string `json:"revision,omitempty"`
	// Cap is the most that the thread may spend, in dollars and in tokens. Zero is no limit.
	Cap Spend `json:"cap,omitzero"`
}

// SetThread makes a thread or moves it to another place. Do so before posting to it.
func (tx *Tx) SetThread(key string, place Place) {
	tx.exec(`INSERT INTO threads (name, place) VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET place = $2`, key, encode(tx, place))
}

// Thread returns one thread, which is zero for the desk.
func (tx *Tx) Thread(key string) Thread {
	thread, _ := first(tx, func(t *Thread) []any { return []any{&t.Key, decoded[Place]{&t.Place}, &t.Seat, &t.Host, &t.Session} },
		`SELECT name, place, seat, host, session FROM threads WHERE name = $1`, key)
	return thread
}

// Session returns what resumes the conversation that a run continues, if there is one.
func (tx *Tx) Session(run Run) string {
	if run.Thread == "" {
		return tx.Holder(run.Holder).Session
	}
	session, _ := first(tx, column[string], `SELECT session FROM threads WHERE name = $1 AND seat = $2 AND host = $3`, run.Thread, run.Seat, run.Host)
	return session
}

// KeepSession records how to resume a run's conversation.
func (tx *Tx) KeepSession(run Run, session string) {
	if run.Thread == "" {
		tx.SetSession(run.Holder, session)
		return
	}
	tx.exec(`UPDATE threads SET seat = $2, host = $3, session = $4 WHERE name = $1`, run.Thread, run.Seat, run.Host, session)
}
