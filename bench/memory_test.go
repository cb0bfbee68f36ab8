package bench

import (
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"syscall"
	"testing"

	"corpus/internal/testkit"
)

// weighVariable makes the test binary run its arguments and print their peak memory.
const weighVariable = "CORPUS_TEST_WEIGH"

// peakMB returns the most memory that a command holds. Linux starts that count at the
// parent's own peak, so the command gets a fresh parent.
func peakMB(b *testing.B, o *testkit.Org, program string, args ...string) float64 {
	b.Helper()
	self, err := os.Executable()
	if err != nil {
		b.Fatal(err)
	}
	printed := o.Run("env", append([]string{weighVariable + "=1", self, program}, args...)...)
	bytes, err := strconv.ParseFloat(printed, 64)
	if err != nil {
		b.Fatal(printed)
	}
	return bytes / 1e6
}

func weigh(argv []string) {
	cmd := exec.Command(argv[0], argv[1:]...) //nolint:noctx // The benchmark waits for it.
	if output, err := cmd.CombinedOutput(); err != nil {
		fmt.Print(err, ": ", string(output))
		return
	}
	usage, _ := cmd.ProcessState.SysUsage().(*syscall.Rusage)
	if runtime.GOOS != "darwin" {
		usage.Maxrss <<= 10
	}
	fmt.Print(usage.Maxrss)
}
