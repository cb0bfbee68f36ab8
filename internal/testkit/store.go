package testkit

import (
	"database/sql"
	"errors"
	"path/filepath"

	"corpus/internal/project"
)

// State returns a path in the repository's state folder.
func (o *Org) State(parts ...string) string {
	return project.Project{CommonDir: filepath.Join(o.Dir, ".git")}.State(parts...)
}

// Alter runs a statement on the SQLite store, behind corpus's back.
func (o *Org) Alter(statement string) {
	o.tb.Helper()
	db, err := sql.Open("sqlite", o.State("state.db")+"?_pragma=busy_timeout(30000)")
	if err == nil {
		_, err = db.ExecContext(o.tb.Context(), statement)
		err = errors.Join(err, db.Close())
	}
	if err != nil {
		o.tb.Fatal(err)
	}
}
