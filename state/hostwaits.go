package state

import "time"

// HostWait holds back every seat on a host.
type HostWait struct {
	Host string
	// Until is when one turn may be tried. It is zero if only the operator can end the wait.
	Until  time.Time
	Reason string
}

// HostWaits returns the waits, by host.
func (tx *Tx) HostWaits() map[string]HostWait {
	columns := func(w *HostWait) []any { return []any{&w.Host, instant{&w.Until}, &w.Reason} }
	return byName(all(tx, columns, `SELECT host, until, reason FROM host_waits`), func(w HostWait) string { return w.Host })
}

// SetHostWait begins or replaces a host's wait.
func (tx *Tx) SetHostWait(w HostWait) {
	tx.exec(`INSERT INTO host_waits (host, until, reason) VALUES ($1, $2, $3)
		ON CONFLICT (host) DO UPDATE SET until = $2, reason = $3`, w.Host, millis(w.Until), w.Reason)
}

// EndHostWait ends a host's wait.
func (tx *Tx) EndHostWait(host string) { tx.exec(`DELETE FROM host_waits WHERE host = $1`, host) }
