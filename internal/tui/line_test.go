package tui

import "testing"

func TestALineKeepsJoinersAndDropsEscapes(t *testing.T) {
	t.Parallel()
	const words = "می\u200cروم 👩\u200d💻\n"
	if got := (line{}).insert(words + "\x1b\u009b").String(); got != words {
		t.Errorf("got %q, want %q", got, words)
	}
}
