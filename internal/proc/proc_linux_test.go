package proc

import (
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/prometheus/procfs"
)

// No name that a process gives itself changes what is read of it.
func FuzzStat(f *testing.F) {
	self, selfErr := procfs.Self()
	want, statErr := self.Stat()
	stat, err := os.ReadFile("/proc/self/stat")
	if selfErr != nil || statErr != nil || err != nil {
		f.Fatal(selfErr, statErr, err)
	}
	for _, name := range []string{"sh", "a b", ") Z 1 1 1 (", "\n"} {
		f.Add(name)
	}
	f.Fuzz(func(t *testing.T, name string) {
		_, _ = parseStat(name)
		p, err := parseStat(strings.Replace(string(stat), want.Comm, name, 1))
		if err != nil || p.zombie || p.parent != want.PPID || p.session != want.Session || p.Start != strconv.FormatUint(want.Starttime, 10) {
			t.Errorf("with the name %q, got %+v and %v", name, p, err)
		}
	})
}
