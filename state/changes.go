package state

import (
	"context"
	"fmt"
)

// Topic is a set of things that can change.
type Topic uint8

// The topics.
const (
	// Work is all but transcripts.
	Work Topic = 1 << iota
	// Transcripts are the events of runs.
	Transcripts
)

func (topics Topic) names() (names []string) {
	for topic, name := range map[Topic]string{Work: "work", Transcripts: "transcripts"} {
		if topics&topic != 0 {
			names = append(names, name)
		}
	}
	return names
}

// Changes returns a channel that receives after any process has changed one of the
// topics, until ctx ends. A value is only a hint to look again, and may stand for many changes.
func (s *Store) Changes(ctx context.Context, topics Topic) (<-chan struct{}, error) {
	changes := make(chan struct{}, 1)
	err := s.dialect.listen(ctx, topics, func() {
		select {
		case changes <- struct{}{}:
		default:
		}
	})
	if err != nil {
		return nil, fmt.Errorf("watch the store: %w", err)
	}
	return changes, nil
}
