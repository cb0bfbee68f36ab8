package verb

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"corpus/internal/plain"
	"corpus/internal/prefix"
	"corpus/reconciler"
	"corpus/spec"
	"corpus/state"
)

// cleanText returns a text for the record without a byte order mark, carriage returns
// or the space around it, or says why it cannot be recorded.
func cleanText(name, text string, limit int) (string, error) {
	text = strings.ReplaceAll(plain.Trim(text), "\r\n", "\n")
	return text, spec.CheckText(name, text, limit)
}

// onlyID returns the id of the record that was meant, given how to find those that begin with what was typed.
func onlyID(noun, typed string, find func(typed string) []string) (string, error) {
	return prefix.Resolve(typed, find(typed), fmt.Errorf("there is no %s %q: list them, or search, to find its id", noun, typed))
}

// ownSeat returns the seat that a verb concerns: the one that is named, or the caller's.
func ownSeat(c Caller, named string) (string, error) {
	switch {
	case named != "":
		return named, nil
	case c.Name == spec.Operator:
		return "", errors.New("name the seat")
	}
	return c.Name, nil
}

// NoLimit is the limit of a list that is to have everything.
const NoLimit = math.MaxInt32 - 1

// pageSize returns how many rows a list has. The default spares a model's context.
func pageSize(limit int) int {
	if limit <= 0 {
		return 50
	}
	return min(limit, NoLimit)
}

// page cuts rows, of which one more than size were asked for, and reports whether it left any out.
func page[T any](rows []T, size int) ([]T, bool) {
	if rows == nil {
		return []T{}, false
	}
	return rows[:min(len(rows), size)], len(rows) > size
}

// heldSeat is ownSeat for a verb that a seat may use only on itself.
func heldSeat(c Caller, named string) (string, error) {
	if c.Is == Seats && named != "" && named != c.Name {
		return "", fmt.Errorf("you hold %s, and can do this only for it: send %s a message instead", c.Name, named)
	}
	return ownSeat(c, named)
}

// checkKnown refuses a seat's name, unless it is empty, that was never a seat's.
func checkKnown(tx *state.Tx, seat string) error {
	if seat == "" || seat == spec.Operator || tx.LastHolder(seat) != 0 || slices.Contains(tx.OrderBooks(), seat) {
		return nil
	}
	return reconciler.FindSeat(tx.Confirmed().Roster, seat)
}

// IDInput names one record.
type IDInput struct {
	ID string `json:"id" jsonschema:"its id, or a unique start of it"`
}
