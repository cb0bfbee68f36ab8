package state

import (
	"fmt"
	"regexp"
	"strings"
)

// worded is a record with words that become folders' names and git's arguments. Nobody
// signs a record, so they are checked as it is read, where no caller can forget to.
type worded interface{ words() []string }

// plainWord is neither a path nor an option.
var plainWord = regexp.MustCompile(`^([0-9A-Za-z][0-9A-Za-z-]*)?$`)

func (j Job) words() []string { return []string{j.ID, j.Base} }

func (r Review) words() []string { return []string{r.Commit} }

func (l Landing) words() []string { return []string{l.Candidate, l.Commit, l.Onto, l.SeenAt} }

func (s Sealed) words() []string {
	if rest, ours := strings.CutPrefix(s.Ref, candidateRefs); ours || s.Ref == "" {
		return append(strings.Split(rest, "/"), s.Commit, s.Tree)
	}
	return []string{"ref " + s.Ref}
}

// checked returns records, unless one has a word that corpus cannot have written.
func checked[T any](tx *Tx, records []T) []T {
	for _, record := range records {
		w, has := any(record).(worded)
		if !has {
			break
		}
		for _, word := range w.words() {
			if !plainWord.MatchString(word) {
				tx.fail(fmt.Errorf("a job's record holds %q, which corpus did not write: `corpus state restore` a backup", word))
				return nil
			}
		}
	}
	return records
}
