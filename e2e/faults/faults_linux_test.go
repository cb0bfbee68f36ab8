// Package faults drives a busy organisation while its processes are killed at random,
// and checks what must hold after each recovery. `make test-faults` is its long form.
package faults

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/prometheus/procfs"
	"github.com/rogpeppe/go-internal/txtar"
	"github.com/tidwall/gjson"

	"corpus/internal/proc"
	"corpus/internal/testkit"
)

func TestMain(m *testing.M) { testkit.Main(m) }

const killsPerRound = 20

func setting(name string, otherwise int) int {
	n, _ := strconv.Atoi(os.Getenv(name))
	return cmp.Or(n, otherwise)
}

// storm is the organisation, and all that corpus has acknowledged to its operator.
type storm struct {
	*testkit.Org
	t      *testing.T
	serial atomic.Int64

	mu                            sync.Mutex
	sent                          map[string]string // Task, by message id.
	obligations, batons, landings []string
	// wanted holds each version of the roster and the squad that the operator set out to confirm.
	wanted map[string]bool
}

// The seed fixes the choices of the operator and the killer. The kernel decides the rest.
func TestKills(t *testing.T) {
	archive, err := txtar.ParseFile("testdata/busy.txtar")
	if err != nil {
		t.Fatal(err)
	}
	s := &storm{Org: testkit.New(t), t: t, sent: map[string]string{}, wanted: map[string]bool{}}
	for _, file := range archive.Files {
		s.Write(file.Name, string(file.Data))
	}
	s.Run("sh", "-ec", "git add -A; git commit -qm Files; corpus apply --yes")
	seed := uint64(setting("CORPUS_TEST_SEED", 1))
	for round := range max(1, setting("CORPUS_TEST_KILLS", 2*killsPerRound)/killsPerRound) {
		s.rage(seed, uint64(round))
		s.recover()
		if s.check(); t.Failed() {
			t.Fatalf("in round %d of seed %d; the loop said:\n%s", round, seed, s.Read(".git/corpus/reconcile.log"))
		}
	}
	t.Logf("acknowledged: %d messages, %d obligations, %d batons, %d landings", len(s.sent), len(s.obligations), len(s.batons), len(s.landings))
}

// rage has the operator work in several ways at once while processes are killed.
func (s *storm) rage(seed, round uint64) {
	var calm atomic.Bool
	var operators sync.WaitGroup
	for i, act := range []func(*rand.Rand){s.talk, s.change, s.build} {
		random := rand.New(rand.NewPCG(seed, round*8+uint64(i)))
		operators.Go(func() {
			for !calm.Load() {
				act(random)
				time.Sleep(time.Duration(random.IntN(80)) * time.Millisecond)
			}
		})
	}
	random := rand.New(rand.NewPCG(seed, round*8+7))
	for kills := 0; kills < killsPerRound; {
		time.Sleep(time.Duration(random.IntN(300)) * time.Millisecond)
		if victims := s.processes(true); len(victims) > 0 {
			victims[random.IntN(len(victims))].Signal(syscall.SIGKILL)
			kills++
		}
	}
	calm.Store(true)
	operators.Wait()
}

// processes returns those that work in this organisation: corpus's own, or all.
func (s *storm) processes(onlyCorpus bool) (found []proc.ID) {
	all, _ := procfs.AllProcs()
	for _, p := range all {
		dir, _ := p.Cwd()
		environment, _ := p.Environ()
		command, _ := p.CmdLine()
		// A supervisor hides its folder and variables from an ordinary user, but names the project.
		ours := strings.HasPrefix(dir, s.Dir) || strings.Contains(fmt.Sprint(environment, command), s.Dir)
		if id, err := proc.Find(p.PID); err == nil && ours && len(command) > 0 && (!onlyCorpus || filepath.Dir(command[0]) == testkit.Bin(s.t)) {
			found = append(found, id)
		}
	}
	return found
}

// try runs a command that may be killed or refused. If it succeeds, that is an acknowledgement.
func (s *storm) try(acknowledged func(output string), args ...string) bool {
	output, err := s.Command("corpus", args...).Output()
	if err == nil && acknowledged != nil {
		s.mu.Lock()
		defer s.mu.Unlock()
		acknowledged(strings.TrimSpace(string(output)))
	}
	return err == nil
}

func (s *storm) talk(random *rand.Rand) {
	n, seat := s.serial.Add(1), []string{"one", "two", "keeper"}[random.IntN(3)]
	switch task := fmt.Sprint("task-", n); random.IntN(8) {
	case 0:
		s.try(func(id string) { s.obligations = append(s.obligations, id) }, "obligation", "add", seat, fmt.Sprint("Owe ", n), "--done-when", "Never.")
	case 1:
		baton := fmt.Sprintf("Baton %d.\n", n)
		s.Write(".git/baton", baton)
		s.try(func(string) { s.batons = append(s.batons, baton) }, "retire", "keeper", "--baton", ".git/baton")
	case 2:
		s.try(nil, "up")
		s.try(nil, "resume")
	default:
		s.try(func(id string) { s.sent[id] = task }, "send", seat, task)
	}
}

// change edits the roster or the squad, and confirms only some of the edits.
func (s *storm) change(random *rand.Rand) {
	version := fmt.Sprintf("version-%d.", s.serial.Add(1))
	file, text := "squads/crew/a.md", version+"\n"
	if random.IntN(2) == 0 {
		file, text = "more.cue", fmt.Sprintf("package roster\nseats: two: charter: \"Be %s\"\n", version)
		if random.IntN(2) == 0 {
			text += "seats: extra: {}\n"
		}
	}
	s.Write(".git/draft", text)
	if err := os.Rename(filepath.Join(s.Dir, ".git/draft"), filepath.Join(s.Dir, file)); err != nil {
		s.t.Error(err)
	}
	if random.IntN(2) == 0 {
		s.try(nil, "apply")
		return
	}
	s.confirmAll()
}

func (s *storm) confirmAll() bool {
	s.mu.Lock()
	for _, version := range versions.FindAllString(s.Read("more.cue")+s.Read("squads/crew/a.md"), -1) {
		s.wanted[version] = true
	}
	s.mu.Unlock()
	return s.try(nil, "apply", "--yes")
}

// build starts a job on one of a few files, and moves the others on.
func (s *storm) build(random *rand.Rand) {
	var request string
	file := fmt.Sprintf("file%d.txt", random.IntN(3))
	if s.try(func(id string) { request = id }, "request", "add", "Add to "+file, "--done-when", "It is there.", "--scope", file) {
		s.try(nil, "job", "start", request)
	}
	s.advanceJobs()
}

// advanceJobs does what a coordinator would, and reports whether no job is open.
func (s *storm) advanceJobs() (none bool) {
	var jobs []gjson.Result
	listed := s.try(func(output string) { jobs = gjson.Get(output, "jobs").Array() }, "job", "list", "--json")
	leased := map[string]bool{}
	for _, job := range jobs {
		request, scope := job.Get("request").String(), job.Get("scope.0").String()
		if leased[scope] {
			s.t.Errorf("two jobs lease %s", scope)
		}
		switch leased[scope] = true; job.Get("phase").String() {
		case "passed", "landing":
			s.try(func(string) { s.landings = append(s.landings, request) }, "land", request)
		case "parked":
			s.try(nil, "job", "start", request)
		case "returned":
			s.try(nil, "job", "cancel", request)
		}
	}
	return listed && len(jobs) == 0
}
