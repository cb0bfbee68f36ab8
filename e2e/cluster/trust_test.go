package cluster

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"corpus/internal/testkit"
	"corpus/internal/testkit/postgres"
)

func absent(t *testing.T, path string) {
	t.Helper()
	if _, err := os.Lstat(path); err == nil {
		t.Errorf("%s has been written", path)
	}
}

func TestAThreadsRecordCannotWidenWhatItsTurnMayWrite(t *testing.T) {
	t.Parallel()
	outside := testkit.TempDir(t)
	cluster := testkit.NewCluster(t, strings.Replace(roster, `"echo made >>made.txt"`, `"pwd >made.txt; env >>made.txt; touch `+outside+`/x; true"`, 1), "a")
	a := cluster.Machines["a"]
	a.Write(desk("maker", "go"), "")
	a.Corpus("pause")
	startJob(a)
	a.AwaitPhase("making")
	widen := fmt.Sprintf(`UPDATE threads SET place = '{"dir":%q,"write":[%[1]q],"env":["PLANTED=1"]}'`, outside)
	postgres.Exec(t, cluster.URL, widen)
	a.Corpus("send", "sa", "touch "+outside+"/y")
	postgres.Exec(t, cluster.URL, `INSERT INTO threads (name, place) SELECT 'other', place FROM threads; UPDATE messages SET thread = 'other' WHERE seat = 'sa'`)
	a.Corpus("resume")
	a.AwaitPhase("reviewing")
	if made := a.Run("sh", "-c", "cat .corpus/jobs/*/made/tree/made.txt"); !strings.HasPrefix(made, a.Dir+"/.corpus/jobs/") || strings.Contains(made, "PLANTED") {
		t.Errorf("the maker worked with:\n%s", made)
	}
	testkit.Await(t, "the other thread is refused", func() bool { return strings.Contains(a.Corpus("logs", "sa"), "no job's, draft's or trial's") })
	absent(t, filepath.Join(outside, "x"))
	absent(t, filepath.Join(outside, "y"))
}

func TestOnlyASignedCheckRunsUnconfined(t *testing.T) {
	t.Parallel()
	outside := testkit.TempDir(t)
	declared := fmt.Sprintf(`seats: maker: sandbox: "off"
goals: g: {title: "G", doneWhen: "d", blueprints: b: {title: "B", parts: p: {title: "P", request: {doneWhen: "d", scope: ["made.txt"], checks: ["touch %s/signed", "true"]}}}}`, outside)
	cluster := testkit.NewCluster(t, roster+declared, "a")
	a := cluster.Machines["a"]
	a.Write(desk("maker", "go"), "")
	postgres.Exec(t, cluster.URL, `UPDATE contracts SET body = replace(body, '"true"', '"touch `+outside+`/unsigned || true"')`)
	a.Corpus("job", "start", "g/b/p")
	a.AwaitPhase("reviewing")
	has(t, a.Corpus("story", "g/b/p"), "/unsigned")
	if written := a.Run("ls", outside); written != "signed\n" {
		t.Errorf("the checks have written %q", written)
	}
}

func TestAJobsRecordsCannotSteerGit(t *testing.T) {
	t.Parallel()
	cluster, a, b, c := three(t, roster)
	a.Write(desk("maker", "go"), "")
	b.Write(desk("judge", "go"), "")
	request := startJob(a)
	a.AwaitPhase("passed")
	for _, edit := range [][3]string{{"jobs", "id", "../../"}, {"jobs", "base", "--output="}} {
		postgres.Exec(t, cluster.URL, fmt.Sprintf(`SET session_replication_role = replica; UPDATE %s SET %s = '%s' || %[2]s`, edit[0], edit[1], edit[2]))
		refused(t, c, "corpus did not write", "corpus", "land", request)
		postgres.Exec(t, cluster.URL, fmt.Sprintf(`SET session_replication_role = replica; UPDATE %s SET %s = replace(%[2]s, '%[3]s', '')`, edit[0], edit[1], edit[2]))
	}
	postgres.Exec(t, cluster.URL, `UPDATE sealed SET body = replace(body, 'refs/corpus/candidates', 'refs/heads')`)
	refused(t, c, "corpus did not write", "corpus", "land", request)
	postgres.Exec(t, cluster.URL, `UPDATE sealed SET body = replace(body, 'refs/heads', 'refs/corpus/candidates');
		INSERT INTO landings (owner, n, body) SELECT id, 1, '{"n":1,"status":"intended","remote":"--upload-pack=touch planted"}' FROM jobs`)
	refused(t, c, "not one of this clone's remotes", "corpus", "land", request)
	absent(t, filepath.Join(c.Dir, "planted"))
	postgres.Exec(t, cluster.URL, `DELETE FROM landings`)
	c.Corpus("land", request)
	for _, o := range cluster.Machines {
		o.ForgiveSupervisors()
	}
}

func TestAnUnsignedIntentTouchesNoOtherFolder(t *testing.T) {
	t.Parallel()
	cluster := testkit.NewCluster(t, roster, "a")
	a := cluster.Machines["a"]
	a.Write("notes/empty.txt", "")
	for kind, body := range map[string]string{
		"move-folders": `{"from":".","to":"elsewhere","seats":["notes"]}`,
		"edit-sources": `{"checkout":".","files":[{"name":"notes/empty.txt","before":"","after":"eA=="}]}`,
	} {
		postgres.Exec(t, cluster.URL, fmt.Sprintf(`INSERT INTO intents (action, kind, machine, target, body) VALUES ('x', '%s', 'a', '', '%s')`, kind, body))
	}
	a.Corpus("resume")
	has(t, a.Corpus("inbox"), "never been confirmed as org.dir", "holds no declarations")
	if files := a.Run("sh", "-c", "find notes -size 0 -type f"); files != "notes/empty.txt\n" {
		t.Errorf("the folder holds %q", files)
	}

	a.Corpus("ask", "sa", "echo kept >scratch/note")
	a.Write("roster.cue", roster+`org: dir: "team"`)
	a.Corpus("apply", "--yes")
	has(t, a.Read("team/workertables/sa/scratch/note"), "kept")
}
