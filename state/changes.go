package state

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/fsnotify/fsnotify"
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

// bells returns the file that is written after a change to each of the topics.
func (s *Store) bells(topics Topic) (files []string) {
	for topic, name := range map[Topic]string{Work: "work", Transcripts: "transcripts"} {
		if topics&topic != 0 {
			files = append(files, filepath.Join(s.dir, name+".bell"))
		}
	}
	return files
}

func ring(bell string, with []byte) error {
	file, err := os.OpenFile(bell, os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = file.Write(with)
	return err
}

func (s *Store) announce(topics Topic) {
	for _, bell := range s.bells(topics) {
		_ = ring(bell, []byte{'\n'}) // The change is made; listeners also look now and then.
	}
}

// Changes returns a channel that receives after any process has changed one of the
// topics, until ctx ends. A value is only a hint to look again, and may stand for many changes.
func (s *Store) Changes(ctx context.Context, topics Topic) (<-chan struct{}, error) {
	watcher, err := fsnotify.NewWatcher()
	if err != nil {
		return nil, fmt.Errorf("watch the store: %w", err)
	}
	for _, bell := range s.bells(topics) {
		if err = watcher.Add(bell); err != nil && ring(bell, nil) == nil {
			err = watcher.Add(bell)
		}
		if err != nil {
			_ = watcher.Close()
			return nil, fmt.Errorf("watch the store: %w", err)
		}
	}
	changes := make(chan struct{}, 1)
	go func() {
		defer func() { _ = watcher.Close() }()
		for {
			select {
			case <-ctx.Done():
				return
			case <-watcher.Events:
			case <-watcher.Errors: //nolint:errcheck // Events were lost, which is as good a reason to look.
			}
			select {
			case changes <- struct{}{}:
			default:
			}
		}
	}()
	return changes, nil
}
