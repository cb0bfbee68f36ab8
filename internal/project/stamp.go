package project

import (
	"fmt"
	"io/fs"
	"time"

	"github.com/djherbis/times"
)

// Stamp returns a value that changes whenever a file does. It includes the time of
// the last change to the inode, which, unlike the modification time, cannot be set.
func Stamp(info fs.FileInfo) string {
	return fmt.Sprintf("%x-%x-%x", info.Size(), info.ModTime().UnixNano(), Changed(info).UnixNano())
}

// Changed returns when a file's content or name last changed.
func Changed(info fs.FileInfo) time.Time { return times.Get(info).ChangeTime() }
