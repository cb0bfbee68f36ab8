package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"corpus/internal/testkit"
)

func TestABackupIsWholeOrAbsentOnASmallDisk(t *testing.T) {
	t.Parallel()
	o, disk := testkit.New(t), testkit.TempDir(t)
	if err := syscall.Mount("tmpfs", disk, "tmpfs", 0, ""); err != nil {
		t.Skip("it needs to mount a small disk:", err)
	}
	defer func() { _ = syscall.Unmount(disk, syscall.MNT_DETACH) }()
	o.Write("roster.cue", shellSeat)
	o.Corpus("apply", "--yes")
	o.Corpus("pause")
	const messages = 10
	for range messages {
		o.Corpus("send", "a", strings.Repeat("x", 50_000))
	}
	file, refused := filepath.Join(disk, "backup.db"), 0
	for kib := 512; ; kib += 256 {
		if err := syscall.Mount("tmpfs", disk, "tmpfs", syscall.MS_REMOUNT, fmt.Sprintf("size=%dk", kib)); err != nil || kib > 16<<10 {
			t.Fatalf("no backup was made on up to %d KiB: %v", kib, err)
		}
		output, err := o.Command("corpus", "state", "backup", file).CombinedOutput()
		if err == nil {
			break
		}
		if left, _ := os.ReadDir(disk); len(left) > 0 {
			t.Fatalf("a backup that failed with %s has left %v", output, left)
		}
		refused += strings.Count(string(output), "disk is full")
	}
	o.Corpus("state", "restore", file, "--yes")
	if queued := o.Seat("a").Queued; refused == 0 || queued != messages {
		t.Errorf("%d backups were refused, and the first whole one has %d messages", refused, queued)
	}
}
