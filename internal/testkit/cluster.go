package testkit

import (
	"os"
	"testing"

	"corpus/internal/project"
	"corpus/internal/testkit/postgres"
)

// Cluster is one organisation on several machines, each a clone with a home of its own.
// They share a bare remote and a PostgreSQL server, and nothing else.
type Cluster struct {
	Server      *postgres.Server
	URL, Remote string
	Machines    map[string]*Org
}

// NewCluster applies a roster on the first of the machines, and starts a loop on each.
// It skips the test unless `make test-cluster` runs it.
func NewCluster(tb testing.TB, roster string, machines ...string) *Cluster {
	tb.Helper()
	server := postgres.New(tb)
	first := newIn(tb, TempDir(tb))
	c := &Cluster{Server: server, URL: server.Database(tb), Remote: first.AddRemote(), Machines: map[string]*Org{machines[0]: first}}
	first.Env = append(first.Env, project.StateVariable+"="+c.URL)
	first.Write("roster.cue", roster)
	first.Run("sh", "-c", "git add roster.cue && git commit --quiet --message=Declare && git push --quiet origin main")
	first.Corpus("up", "--machine", machines[0])
	first.Corpus("apply", "--yes")
	for _, name := range machines[1:] {
		c.Machines[name] = c.Clone(tb)
		c.Machines[name].Corpus("up", "--machine", name)
	}
	return c
}

// AddRemote pushes the repository to a new bare one, as origin, and returns its folder.
func (o *Org) AddRemote() string {
	o.tb.Helper()
	remote := TempDir(o.tb)
	o.Run("sh", "-c", `git init --quiet --bare --initial-branch=main "$0" && git remote add origin "$0" && git push --quiet origin main`, remote)
	return remote
}

// Clone returns a clone of a remote, with an operator of its own.
func Clone(tb testing.TB, remote string) *Org {
	tb.Helper()
	o := newIn(tb, TempDir(tb))
	o.Run("sh", "-c", `rm -rf .git && git clone --quiet --no-local "$0" .`, remote)
	return o
}

// Clone returns a further clone that uses the cluster's database, and is no machine yet.
func (c *Cluster) Clone(tb testing.TB) *Org {
	tb.Helper()
	o := Clone(tb, c.Remote)
	o.Env = append(o.Env, project.StateVariable+"="+c.URL)
	return o
}

// ForgiveSupervisors forgets what supervisors have logged, in a test that takes their database away.
func (o *Org) ForgiveSupervisors() {
	_ = os.Truncate(o.State("supervisors.log"), 0) // There may be none.
}
