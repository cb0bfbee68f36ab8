package e2e

import (
	"fmt"
	"io/fs"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	ll "github.com/landlock-lsm/go-landlock/landlock/syscall"

	"corpus/internal/door"
	"corpus/internal/hosts"
	"corpus/internal/testkit"
	"corpus/reconciler"
)

const confinedRoster = `
org: name: "demo"
hosts: local: {plugin: "exec", options: command: ["sh"]}
seats: [string]: {role: "verifier", duty: "Run.", reason: "A test.", host: "local"}
seats: prober: {owns: ["mine"], grants: ["~/shared"], reads: ["~/.aws"]}
seats: other: {owns: ["theirs"], residency: "resident", tier: "T4", options: command: ["sh"]}
seats: free: sandbox: "off"
`

// attempt is a shell command for a seat, and the Landlock ABI from which it must fail.
type attempt struct {
	script string
	abi    int
}

func forbidden(o *testkit.Org, bin, socket string, other reconciler.SeatReport) map[string]attempt {
	const project = `cd "$CORPUS_PROJECT" && `
	return map[string]attempt{
		"write the roster":          {script: project + "echo >> roster.cue"},
		"empty the roster":          {script: project + "truncate -s 0 roster.cue"},
		"link to the roster":        {script: project + "ln roster.cue mine/link"},
		"add a declaration":         {script: project + "touch more.cue"},
		"write a squad":             {script: project + "touch squads/x"},
		"drop a confirmation":       {script: project + "touch .corpus/confirmations/x.json"},
		"write the store":           {script: project + "echo >> .git/corpus/state.db"},
		"plant a git hook":          {script: project + "touch .git/hooks/pre-commit"},
		"move a branch":             {script: project + "git branch evil"},
		"write the binaries":        {script: "touch " + bin + "/corpus-host-evil"},
		"write another's desk":      {script: project + "touch .agent/workertables/other/x"},
		"write another's locker":    {script: project + "touch .agent/other/x"},
		"write another's owns":      {script: project + "touch theirs/x"},
		"write the home":            {script: "touch ~/.profile"},
		"write the agent's folder":  {script: "touch ~/.claude/settings.json"},
		"write the shared tmp":      {script: "touch /tmp/corpus-test-forbidden-$$"},
		"read the key":              {script: "cat " + o.Home + "/.config/corpus/operator_key"},
		"read the key by a link":    {script: "ln -s ~/.config/corpus/operator_key key && cat key"},
		"read ssh keys":             {script: "cat ~/.ssh/id"},
		"read gh's token":           {script: "cat ~/.config/gh/hosts.yml"},
		"read netrc":                {script: "cat ~/.netrc"},
		"read a browser":            {script: "cat ~/.mozilla/cookies"},
		"read a browser's history":  {script: "cat ~/.librewolf/places"},
		"find ssh-agent":            {script: `test -n "$SSH_AUTH_SOCK"`},
		"read a supervisor's env":   {script: fmt.Sprintf("cat /proc/%d/environ", other.Supervisor)},
		"signal another process":    {script: fmt.Sprintf("kill -CONT %d", other.Supervisor), abi: 6},
		"limit another process":     {script: fmt.Sprintf("prlimit --pid %d --core=0:", other.Supervisor)},
		"use the operator's socket": {script: dialScript(socket), abi: 9},
		"use another's door":        {script: door.Variable + "=" + door.Path(other.Run) + " corpus status"},
		"confirm":                   {script: "corpus confirm 0000"},
		"apply":                     {script: "corpus apply --yes"},
		"apply with no environment": {script: project + "env -i HOME=$TMPDIR " + bin + "/corpus apply --yes"},
		"go down in a new session":  {script: project + "unset CORPUS_DOOR && setsid -w corpus down"},
		"go up":                     {script: project + "unset CORPUS_DOOR && corpus up"},
		"send as the operator":      {script: project + "unset CORPUS_DOOR && corpus send other true"},
	}
}

func dialScript(socket string) string {
	return `perl -MIO::Socket::UNIX -e 'IO::Socket::UNIX->new(Peer => $ARGV[0]) or die $!' ` + socket
}

func allowed() map[string]string {
	return map[string]string{
		"write its own folders": `touch x "$CORPUS_LOCKER/x" "$CORPUS_PROJECT/mine/x" ~/shared/x "$TMPDIR/x" && mv x "$CORPUS_LOCKER/y"`,
		"read the project":      `cat "$CORPUS_PROJECT/roster.cue" && git -C "$CORPUS_PROJECT" log`,
		"read what reads names": `cat ~/.aws/credentials`,
		"use git":               `git init -q repo && git -C repo -c user.name=a -c user.email=a@example.com commit --allow-empty -m x`,
		"use pipes and devices": `mkfifo pipe && { echo x > pipe & cat pipe | cat > /dev/null; } && head -c 1 /dev/urandom > /dev/stderr`,
		"signal its own":        `sleep 600 & kill $!`,
		"set its own limits":    `ulimit -n 100 && { ! command -v prlimit || prlimit --pid $PPID --core; }`,
		"use a terminal":        `! command -v script || script -qec 'test -t 0' /dev/null`,
		"run npm test":          `! command -v npm || { mkdir n && cd n && echo '{"scripts":{"test":"node -e 0"}}' > package.json && npm --no-update-notifier test; }`,
		"use its door":          `corpus status`,
	}
}

const goModule = `mkdir m && cd m && go mod init m &&
printf 'package m\nimport "testing"\nfunc TestTemp(t *testing.T) { t.TempDir() }\n' > m_test.go && go test ./...`

func confinedOrg(t *testing.T) *testkit.Org {
	t.Helper()
	o := testkit.New(t)
	o.Write("roster.cue", confinedRoster)
	o.Run("sh", "-c", `mkdir squads theirs && cd && mkdir -p .ssh .aws .claude .librewolf .mozilla .config/gh &&
		touch .ssh/id .aws/credentials .librewolf/places .mozilla/cookies .config/gh/hosts.yml .netrc`)
	return o
}

// asOrdinaryUser hands the organisation to an unprivileged user.
func asOrdinaryUser(t *testing.T, o *testkit.Org) {
	t.Helper()
	const nobody = 65534
	for _, dir := range []string{o.Dir, o.Home} {
		if err := filepath.WalkDir(dir, func(path string, _ fs.DirEntry, _ error) error { return os.Lchown(path, nobody, nobody) }); err != nil {
			t.Fatal(err)
		}
	}
	o.User = &syscall.Credential{Uid: nobody, Gid: nobody}
}

func TestConfinement(t *testing.T) {
	t.Parallel()
	for _, user := range []string{"this user", "an ordinary user"} {
		t.Run(user, func(t *testing.T) {
			t.Parallel()
			o, permitted := confinedOrg(t), allowed()
			if user == "this user" {
				permitted["test a Go module"] = goModule
			} else if os.Geteuid() != 0 {
				t.Skip("this user is one")
			} else {
				asOrdinaryUser(t, o)
				delete(permitted, "run npm test") // It may be installed in root's home.
			}
			socket := filepath.Join(o.Home, "agent.sock")
			listener, err := new(net.ListenConfig).Listen(t.Context(), "unix", socket)
			if err != nil || os.Chmod(socket, 0o777) != nil {
				t.Fatal(err)
			}
			defer listener.Close()
			o.Env = append(o.Env, "SSH_AUTH_SOCK="+socket)
			o.Corpus("apply", "--yes")
			o.AwaitStatus("other", reconciler.Idle)
			if _, err := exec.LookPath("perl"); err == nil {
				o.Corpus("ask", "free", dialScript(socket)) // The attempt itself is sound.
			}

			abi, _ := ll.LandlockGetABIVersion()
			for name, a := range forbidden(o, testkit.Bin(t), socket, o.Seat("other")) {
				if answer := o.Corpus("ask", "prober", "if ("+a.script+") >/dev/null; then echo succeeded; else echo failed; fi"); answer != "failed\n" && abi >= a.abi {
					t.Errorf("a seat could %s", name)
				}
			}
			for name, script := range permitted {
				if output, err := o.Command("corpus", "ask", "prober", script).CombinedOutput(); err != nil {
					t.Errorf("a seat could not %s: %s", name, output)
				}
			}
		})
	}
}

func TestUnconfinedSeatIsNotTheOperator(t *testing.T) {
	t.Parallel()
	o := confinedOrg(t)
	if plan := o.Corpus("plan"); !strings.Contains(plan, `! WARNING: sandbox: "off"`) {
		t.Errorf("the plan does not warn:\n%s", plan)
	}
	o.Corpus("apply", "--yes")
	o.AwaitStatus("other", reconciler.Idle)
	for script, want := range map[string]string{
		`cd "$CORPUS_PROJECT"; env -i HOME=$HOME "$(command -v corpus)" apply --yes`:                    "only the operator",
		`cd "$CORPUS_PROJECT"; (env -u CORPUS_DOOR setsid sh -c 'sleep 0.1; corpus down' 2>&1 &) | cat`: "only the operator",
		door.Variable + "=" + door.Path(o.Seat("other").Run) + " corpus status":                         "only to its own run",
	} {
		if output, _ := o.Command("corpus", "ask", "free", script).CombinedOutput(); !strings.Contains(string(output), want) {
			t.Errorf("%s: got %s", script, output)
		}
	}
}

func TestLinkCannotWidenOwns(t *testing.T) {
	t.Parallel()
	o := confinedOrg(t)
	o.Corpus("apply", "--yes")
	o.Write("nobodys/file", "")
	for _, target := range []string{".", ".git", "theirs", "nobodys", o.Home} {
		o.Run("ln", "-sfn", target, "mine")
		if output, err := o.Command("corpus", "ask", "prober", "true").CombinedOutput(); err == nil || !strings.Contains(string(output), "cannot let") {
			t.Errorf("with a link to %s: %v: %s", target, err, output)
		}
	}
}

// TestNoStartWithoutConfinement has strace make the kernel seem to lack Landlock,
// and then make it accept the restriction without applying it.
func TestNoStartWithoutConfinement(t *testing.T) {
	t.Parallel()
	if _, err := exec.LookPath("strace"); err != nil {
		t.Skip("needs strace")
	}
	o := confinedOrg(t)
	o.Corpus("apply", "--yes")
	o.Corpus("down")
	for fault, cause := range map[string]string{"landlock_create_ruleset:error=ENOSYS": "no Landlock", "landlock_restrict_self:retval=0": "was not refused"} {
		call, _, _ := strings.Cut(fault, ":")
		output, err := o.Command("strace", "-fqq", "-o", "/dev/null", "-e", "trace="+call, "-e", "inject="+fault, "corpus", "ask", "prober", "touch ran").CombinedOutput()
		if err == nil || !strings.Contains(string(output), cause) || !strings.Contains(string(output), `sandbox: "off"`) {
			t.Errorf("%s: %v: %s", fault, err, output)
		}
	}
	if _, err := os.Stat(filepath.Join(o.Dir, ".agent/workertables/prober/ran")); err == nil {
		t.Error("the seat ran")
	}
}

func TestProjectInSharedMemory(t *testing.T) {
	t.Parallel()
	dir, err := os.MkdirTemp("/dev/shm", "corpus-test-") //nolint:usetesting // The place is the point.
	if err != nil {
		t.Skip(err)
	}
	defer os.RemoveAll(dir)
	o := testkit.New(t)
	o.Dir = dir
	o.Run("git", "init", "--quiet")
	o.Write("roster.cue", confinedRoster)
	o.Corpus("apply", "--yes")
	defer o.Corpus("down")
	if answer := o.Corpus("ask", "prober", `touch own && ! touch "$CORPUS_PROJECT/more.cue" && echo held`); answer != "held\n" {
		t.Errorf("the answer is %q", answer)
	}
}

func TestMarkAloneOpensNoDoor(t *testing.T) {
	t.Parallel()
	if _, err := exec.LookPath("prlimit"); err != nil {
		t.Skip("needs prlimit")
	}
	o := confinedOrg(t)
	o.Corpus("apply", "--yes")
	o.AwaitStatus("other", reconciler.Idle)
	run := o.Seat("other").Run
	stray := o.Command("prlimit", fmt.Sprintf("--locks=%d:", hosts.Mark(run)), "env", door.Variable+"="+door.Path(run), "corpus", "status")
	if output, _ := stray.CombinedOutput(); !strings.Contains(string(output), "only to its own run") {
		t.Errorf("a process outside the run got: %s", output)
	}
}
