// Package faults drives a busy organisation while its processes are killed at random,
// and checks what must hold after each recovery. `make test-faults` is its long form.
package faults

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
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
	"corpus/reconciler"
)

func TestMain(m *testing.M) { testkit.Main(m) }

const killsPerRound, spareRounds = 20, 20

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
	requests, jobs                []string
	finished                      int // Of the messages.
	// wanted holds each version of the roster and the squad that the operator set out to confirm.
	wanted map[string]bool
	// applied holds the versions of each file that an acknowledged apply covered.
	applied map[string][]string
	kills   map[kind]int
}

// kind is a sort of process that the test kills.
type kind string

var kinds = []kind{"loop", "supervisor", "plugin", "command", "step"}

// kindOf returns "" for a process that is not one of corpus's programs.
func (s *storm) kindOf(command []string) kind {
	switch dir, program := filepath.Split(command[0]); {
	case filepath.Clean(dir) != testkit.Bin(s.t):
		return ""
	case program == "corpus-reconcile":
		return "loop"
	case program != "corpus":
		return "plugin"
	case slices.Contains(command, reconciler.SuperviseCommand):
		return "supervisor"
	case slices.Contains(command, reconciler.StepCommand):
		return "step"
	}
	return "command"
}

// The files that the operator edits.
const rosterFile, squadFile = "more.cue", "squads/crew/a.md"

// tally counts what has been acknowledged and what has been killed.
func (s *storm) tally() map[string]int {
	tally := map[string]int{
		"messages": len(s.sent), "finished messages": s.finished, "jobs": len(s.jobs), "obligations": len(s.obligations), "retirements": len(s.batons), "landings": len(s.landings),
		"applies": len(s.applied[rosterFile]), "installs": len(s.applied[squadFile]),
	}
	for _, k := range kinds {
		tally["killed "+string(k)+"s"] = s.kills[k]
	}
	return tally
}

// The seed fixes the choices of the operator and the killer. The kernel decides the rest.
func TestKills(t *testing.T) {
	archive, err := txtar.ParseFile("testdata/busy.txtar")
	if err != nil {
		t.Fatal(err)
	}
	s := &storm{Org: testkit.New(t), t: t, sent: map[string]string{}, wanted: map[string]bool{}, applied: map[string][]string{}, kills: map[kind]int{}}
	for _, file := range archive.Files {
		s.Write(file.Name, string(file.Data))
	}
	s.Run("sh", "-ec", "git add -A; git commit -qm Files; corpus apply --yes")
	seed := uint64(setting("CORPUS_TEST_SEED", 1))
	rounds := setting("CORPUS_TEST_KILLS", 2*killsPerRound) / killsPerRound
	// A short run goes on until everything has happened at least once.
	for round := 0; round < rounds || slices.Contains(slices.Collect(maps.Values(s.tally())), 0); round++ {
		if round > rounds+spareRounds {
			t.Fatalf("something never happened: %v", s.tally())
		}
		s.rage(seed, uint64(round))
		s.recover()
		if s.check(); t.Failed() {
			t.Fatalf("in round %d of seed %d; the loop said:\n%s", round, seed, s.Read(".git/corpus/reconcile.log"))
		}
	}
	t.Log(s.tally())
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
		// The kind is drawn first, or the one loop and the brief steps would seldom be hit.
		alive := s.processes()
		present := slices.DeleteFunc(slices.Clone(kinds), func(k kind) bool { return len(alive[k]) == 0 })
		if len(present) > 0 {
			k := present[random.IntN(len(present))]
			alive[k][random.IntN(len(alive[k]))].Signal(syscall.SIGKILL)
			s.kills[k]++
			kills++
		}
	}
	calm.Store(true)
	operators.Wait()
}

// processes returns those that work in this organisation, by kind.
func (s *storm) processes() map[kind][]proc.ID {
	found := map[kind][]proc.ID{}
	all, _ := procfs.AllProcs()
	for _, p := range all {
		dir, _ := p.Cwd()
		environment, _ := p.Environ()
		command, _ := p.CmdLine()
		// A supervisor hides its folder and variables from an ordinary user, but names the project.
		ours := strings.HasPrefix(dir, s.Dir) || strings.Contains(fmt.Sprint(environment, command), s.Dir)
		if id, err := proc.Find(p.PID); err == nil && ours && len(command) > 0 {
			k := s.kindOf(command)
			found[k] = append(found[k], id)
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
	file, text := squadFile, version+"\n"
	if random.IntN(2) == 0 {
		file, text = rosterFile, fmt.Sprintf("package roster\nseats: two: charter: \"Be %s\"\n", version)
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

// confirmAll is never called while the files are being edited.
func (s *storm) confirmAll() bool {
	shown := map[string]string{}
	for _, file := range []string{rosterFile, squadFile} {
		if version := versions.FindString(s.Read(file)); version != "" {
			shown[file], s.wanted[version] = version, true
		}
	}
	return s.try(func(string) {
		for file, version := range shown {
			s.applied[file] = slices.Compact(append(s.applied[file], version))
		}
	}, "apply", "--yes")
}

// build starts a job on one of a few files, and moves the others on.
func (s *storm) build(random *rand.Rand) {
	var request string
	file := fmt.Sprintf("file%d.txt", random.IntN(3))
	added := func(id string) { request, s.requests = id, append(s.requests, id) }
	if s.try(added, "request", "add", "Add to "+file, "--done-when", "It is there.", "--scope", file) {
		s.try(func(id string) { s.jobs = append(s.jobs, id) }, "job", "start", request)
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
