package reconciler

import (
	"bytes"
	"encoding/json"
	"maps"

	"corpus/spec"
	"corpus/state"
)

// diff lists the fields that differ between two JSON values, by dotted name and in
// order. A value that is nil has no fields.
func diff(before, after json.RawMessage) []state.Change { return appendDiff(nil, "", before, after) }

func appendDiff(changes []state.Change, field string, before, after json.RawMessage) []state.Change {
	if bytes.Equal(before, after) {
		return changes
	}
	old, wasStruct := fields(before)
	now, isStruct := fields(after)
	if !wasStruct || !isStruct || len(old)+len(now) == 0 {
		return append(changes, state.Change{Field: field, Before: before, After: after})
	}
	if field != "" {
		field += "."
	}
	both := maps.Clone(old)
	maps.Copy(both, now)
	for _, name := range spec.Names(both) {
		changes = appendDiff(changes, field+name, old[name], now[name])
	}
	return changes
}

func fields(value json.RawMessage) (map[string]json.RawMessage, bool) {
	members := map[string]json.RawMessage{}
	return members, value == nil || value[0] == '{' && json.Unmarshal(value, &members) == nil
}
