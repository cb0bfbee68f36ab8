package bench

import (
	"os"
	"syscall"
	"testing"
	"time"

	"corpus/internal/testkit"
	"corpus/internal/testkit/postgres"
	"corpus/reconciler"
)

// once reports the time of a step that cannot be repeated.
func once(b *testing.B, name string, step func()) {
	b.Helper()
	report(b, median(1, func() time.Duration { return timed(step) }), name+"-ms")
}

// BenchmarkSetUp times the commands that start an organisation, change its key or need a terminal.
func BenchmarkSetUp(b *testing.B) {
	b.Run("new", func(b *testing.B) {
		o := testkit.New(b)
		once(b, "init", func() { o.Corpus("init", "--yes", "--host", "exec") })
	})
	atEachSize(b, func(b *testing.B, z size) {
		b.Helper()
		o := testkit.Applied(b, roster(z.declared(), shell))
		z.age(b, o)
		var watch *testkit.Terminal
		once(b, "watch", func() {
			watch = o.Terminal("watch")
			watch.Expect("s0")
		})
		watch.Type("q")
		watch.Exits(0)

		once(b, "key-new", func() { o.Corpus("key", "new", "plain") })
		once(b, "key-recover", func() {
			recovery := o.Terminal("key", "recover")
			recovery.Type("y\n")
			recovery.Exits(0)
		})
		o.Write("id.pub", o.Corpus("key"))
		once(b, "key-use", func() { o.Corpus("key", "use", "id.pub") })
	})
}

// BenchmarkSharedStore takes an organisation to PostgreSQL, adds a machine, loses it, and
// comes back. It needs `make bench-cluster`.
func BenchmarkSharedStore(b *testing.B) {
	server := postgres.New(b)
	atEachSize(b, func(b *testing.B, z size) {
		b.Helper()
		a := testkit.Applied(b, roster(z.declared(), shell+`, machine: "a"`)+
			`machines: {a: {}, b: {}}, seats: far: {duty: "d", reason: "r", host: "local", machine: "b", `+shell+"}\n")
		z.age(b, a)
		a.Run("sh", "-c", "git add roster.cue && git commit -qm Declare")
		far, url := testkit.Clone(b, a.AddRemote()), server.Database(b)
		withURL := func(o *testkit.Org, command string) { o.Run("sh", "-c", `echo "$0" | corpus state `+command, url) }

		once(b, "move-to-postgres", func() { withURL(a, "move postgres") })
		once(b, "join", func() { withURL(far, "join") })
		far.Corpus("up", "--machine", "b")
		if err := syscall.Kill(far.Status().Loop.PID, syscall.SIGKILL); err != nil {
			b.Fatal(err)
		}
		a.AwaitStatus("far", reconciler.Unknown)
		once(b, "machine-gone", func() { a.Corpus("machine", "gone", "b", "--yes") })
		once(b, "move-to-sqlite", func() { a.Corpus("state", "move", "sqlite") })
		if err := os.RemoveAll(far.State()); err != nil { // Its store has gone.
			b.Fatal(err)
		}
	})
}
