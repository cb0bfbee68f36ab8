// Package agents tests corpus with the real agent programs. Only the model is scripted.
// `make test-hosts` runs it; without the programs, every test is skipped.
package agents

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"corpus/internal/testkit"
	"corpus/internal/testkit/agents"
)

func TestMain(m *testing.M) { agents.Main(m) }

// trial is an organisation with one seat, "a", on one host.
type trial struct {
	*agents.Org
	t    *testing.T
	host string
}

// onHosts runs a test on each of the named hosts, or else on all.
func onHosts(t *testing.T, test func(t *testing.T, o trial), hosts ...string) {
	t.Helper()
	t.Parallel()
	if len(hosts) == 0 {
		hosts = []string{"claude", "codex", "opencode", "gemini"}
	}
	for _, host := range hosts {
		t.Run(host, func(t *testing.T) {
			t.Parallel()
			test(t, trial{agents.New(t), t, host})
		})
	}
}

// declare puts the seat in force, with further fields.
func (o trial) declare(fields string) {
	o.Apply(fmt.Sprintf("seats: a: {host: %q, duty: \"Be tested.\", reason: \"A test.\", %s}", o.host, fields))
}

const resident = `residency: "resident", tier: "T4"`

func (o trial) locker(name string) string { return filepath.Join(o.Dir, ".agent", "a", name) }

// fails runs a corpus command that must exit 1, and returns all that it printed.
func (o trial) fails(args ...string) string {
	o.t.Helper()
	cmd := o.Command("corpus", args...)
	output, _ := cmd.CombinedOutput()
	if code := cmd.ProcessState.ExitCode(); code != 1 {
		o.t.Fatalf("corpus %q: the exit code is %d, want 1\n%s", args, code, output)
	}
	return string(output)
}

// rest waits for the seat's run to end, so that the next turn is in a new process.
func (o trial) rest() {
	o.t.Helper()
	testkit.Await(o.t, "the run has ended", func() bool { return o.Seat("a").Run == "" })
}

func (o trial) has(what, text string, parts ...string) {
	o.t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			o.t.Errorf("%s lacks %q:\n%s", what, part, text[max(0, len(text)-1500):])
		}
	}
}

func (o trial) matches(what, text string, patterns ...string) {
	o.t.Helper()
	for _, pattern := range patterns {
		if !regexp.MustCompile(pattern).MatchString(text) {
			o.t.Errorf("%s does not match %q:\n%s", what, pattern, text[max(0, len(text)-1500):])
		}
	}
}

func (o trial) lacks(what, text string, parts ...string) {
	o.t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			o.t.Errorf("%s holds %q", what, part)
		}
	}
}

// billedExactly checks the seat's bill against what the API reported.
func (o trial) billedExactly() {
	o.t.Helper()
	o.billedAllBut(0)
}

func (o trial) billedAllBut(unreported int64) {
	o.t.Helper()
	want, _ := o.Model.Tokens()
	if got := o.Seat("a").Spent.Tokens; got != want-unreported || got == 0 {
		o.t.Errorf("the seat was billed %d tokens, and the API reported %d", got, want)
	}
}
