package state

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"time"

	"github.com/jackc/pgx/v5"
)

// ErrAttended says that another loop has a machine's place.
var ErrAttended = errors.New("a loop is already running under this machine's name")

const (
	// attendanceLocks is the class of the advisory locks that loops hold.
	attendanceLocks = 0x636f7270
	attendance      = `FROM pg_locks WHERE locktype = 'advisory' AND granted AND CAST(classid AS BIGINT) = $1
		AND database = (SELECT oid FROM pg_database WHERE datname = current_database())`
	// A loop is silent once it has missed three of its signs of life.
	signOfLife, silence = 5 * time.Second, "15s"
)

func attendanceKey(machine string) int64 { return int64(crc32.ChecksumIEEE([]byte(machine)) >> 1) }

// Attend tells every machine that this process is one machine's loop, until ctx ends. It
// holds a lock in the server, so it writes nothing. After an outage it takes the lock again,
// and calls displaced if another process has been quicker.
func (s *Store) Attend(ctx context.Context, machine string, displaced func(error)) error {
	d, shared := s.dialect.(postgres)
	if !shared {
		return nil
	}
	conn, err := d.attend(ctx, machine)
	if err != nil {
		return err
	}
	go func() {
		for {
			stay(ctx, conn)
			for conn = nil; conn == nil; {
				if pause(ctx, redial) != nil {
					return
				}
				if conn, err = d.attend(ctx, machine); errors.Is(err, ErrAttended) {
					displaced(err)
					return
				}
			}
		}
	}()
	return nil
}

// attend waits for the lock as long as the server may take to drop a session that has lost its client.
func (d postgres) attend(ctx context.Context, machine string) (*pgx.Conn, error) {
	config := d.config.Copy()
	config.RuntimeParams["idle_session_timeout"], config.RuntimeParams["lock_timeout"] = silence, "20s"
	conn, err := pgx.ConnectConfig(ctx, config)
	if err != nil {
		return nil, d.explain(err)
	}
	_, err = conn.Exec(ctx, fmt.Sprintf(`SELECT pg_advisory_lock(%d, %d); NOTIFY corpus_work`, attendanceLocks, attendanceKey(machine)))
	if err == nil {
		return conn, nil
	}
	_ = conn.Close(ctx)
	if sqlState(err) == "55P03" { // The lock is not available.
		return nil, ErrAttended
	}
	return nil, d.explain(err)
}

// stay keeps a session alive until it breaks or ctx ends, and closes it.
func stay(ctx context.Context, conn *pgx.Conn) {
	defer func() { _ = conn.Close(context.WithoutCancel(ctx)) }()
	for alive := true; alive; {
		quiet, cancel := context.WithTimeout(ctx, signOfLife)
		_, _ = conn.WaitForNotification(quiet) // None comes, but this sees the connection break.
		cancel()
		answered, cancel := context.WithTimeout(ctx, signOfLife)
		alive = conn.Ping(answered) == nil
		cancel()
	}
}

// Attended reports which of the machines have a loop that the shared store can hear.
func (tx *Tx) Attended(machines ...string) map[string]bool {
	if !tx.store.Shared() || len(machines) == 0 {
		return nil
	}
	held, attended := map[int64]bool{}, map[string]bool{}
	for _, key := range all(tx, column[int64], `SELECT CAST(objid AS BIGINT) `+attendance, attendanceLocks) {
		held[key] = true
	}
	for _, machine := range machines {
		attended[machine] = held[attendanceKey(machine)]
	}
	return attended
}
