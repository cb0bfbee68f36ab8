package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/prometheus/procfs"

	"corpus/internal/testkit"
	"corpus/reconciler"
)

const (
	residents = 100
	resident  = `residency: "resident", tier: "T4", options: command: ["sh", "-c", "echo $$ > \"$CORPUS_LOCKER/pid\"; exec cat"]`
)

// until polls more finely than a test needs to.
func until(b *testing.B, holds func() bool) {
	b.Helper()
	for deadline := time.Now().Add(testkit.Patience); !holds(); time.Sleep(2 * time.Millisecond) {
		if time.Now().After(deadline) {
			b.Fatal("the condition never held")
		}
	}
}

func agentPID(o *testkit.Org, seat string) int {
	pid, _ := strconv.Atoi(strings.TrimSpace(o.Read(".agent/" + seat + "/pid")))
	return pid
}

// usage is what corpus's processes have used so far.
type usage struct {
	cpu            time.Duration
	childFaults    uint // They grow only when a child process has been waited for.
	written, bytes uint64
	pids           []int
}

func usageOf(b *testing.B) (u usage) {
	b.Helper()
	all, err := procfs.AllProcs()
	if err != nil {
		b.Fatal(err)
	}
	for _, p := range all {
		if command, _ := p.CmdLine(); len(command) == 0 || filepath.Dir(command[0]) != testkit.Bin(b) {
			continue
		}
		threads, _ := procfs.AllThreads(p.PID)
		for _, thread := range threads {
			schedule, _ := thread.Schedstat()
			u.cpu += time.Duration(schedule.RunningNanoseconds)
		}
		stat, _ := p.Stat()
		io, _ := p.IO()
		memory, _ := p.ProcSMapsRollup()
		u.childFaults, u.written, u.bytes, u.pids = u.childFaults+stat.CMinFlt, u.written+io.WriteBytes, u.bytes+memory.Pss, append(u.pids, p.PID)
	}
	return u
}

// BenchmarkResidents measures an organisation of 100 residents under the loop.
// Reading a supervisor's memory and writes needs root.
func BenchmarkResidents(b *testing.B) {
	source := roster(residents, resident)
	o := testkit.Applied(b, source)
	report(b, median(3, func() time.Duration {
		o.Corpus("down")
		o.Run("sh", "-c", "rm -f .agent/*/pid")
		return timed(func() {
			o.Corpus("up")
			for i := range residents {
				until(b, func() bool { return agentPID(o, fmt.Sprint("s", i)) != 0 })
			}
		})
	}), "cold-start-ms")
	until(b, func() bool {
		return !slices.ContainsFunc(o.Status().Seats, func(s reconciler.SeatReport) bool { return s.Status != reconciler.Idle })
	})
	rest(b)
	react(b, o, source)
}

// rest watches for long enough to include the Go runtime's collection every two minutes.
func rest(b *testing.B) {
	b.Helper()
	const window = 130 * time.Second
	if testing.Short() {
		return
	}
	time.Sleep(5 * time.Second)
	before := usageOf(b)
	time.Sleep(window)
	after := usageOf(b)
	forked := 0.0
	if after.childFaults != before.childFaults || !slices.Equal(before.pids, after.pids) {
		forked = 1
	}
	report(b, 100*float64(after.cpu-before.cpu)/float64(window), "rest-%-of-a-core")
	report(b, forked, "rest-forked")
	if os.Geteuid() == 0 {
		report(b, float64(after.written-before.written), "rest-bytes-written")
		report(b, float64(after.bytes)/residents/1e6, "PSS-MB/run")
	}
}

func react(b *testing.B, o *testkit.Org, source string) {
	b.Helper()
	round := 0
	report(b, median(5, func() time.Duration {
		round++
		seat := fmt.Sprint("s", round)
		old := agentPID(o, seat)
		return timed(func() {
			_ = syscall.Kill(old, syscall.SIGKILL)
			until(b, func() bool { return !slices.Contains([]int{0, old}, agentPID(o, seat)) })
		})
	}), "restart-ms")

	var proposals []time.Duration
	report(b, median(5, func() time.Duration {
		round++
		seat := fmt.Sprint("new", round)
		source += fmt.Sprintf("seats: %s: {duty: \"d\", reason: \"r\", host: \"local\", %s}\n", seat, resident)
		proposals = append(proposals, timed(func() {
			o.Write("roster.cue", source)
			until(b, func() bool { return strings.Contains(o.Read(".git/corpus/reconcile.log"), "(spawn "+seat+")") })
		}))
		until(b, func() bool { return o.Status().Loop.Waiting == 1 })
		plan := o.Status().Loop.Plan
		return timed(func() {
			o.Corpus("confirm", plan)
			until(b, func() bool { return agentPID(o, seat) != 0 })
		})
	}), "confirm-to-running-ms")
	report(b, median(5, func() (d time.Duration) { d, proposals = proposals[0], proposals[1:]; return d }), "edit-to-proposal-ms")
}
