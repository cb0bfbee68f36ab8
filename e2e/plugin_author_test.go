package e2e

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"corpus/internal/testkit"
)

// TestPluginAuthorsPage follows docs/plugins.md, in a module outside this repository.
func TestPluginAuthorsPage(t *testing.T) {
	t.Parallel()
	source, err := filepath.Abs("..")
	if err != nil {
		t.Fatal(err)
	}
	api := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		fmt.Fprintf(w, `{"message": {"content": "charter seen: %t"}, "prompt_eval_count": 30, "eval_count": 12}`, strings.Contains(string(body), "Answer in verse."))
	}))
	defer api.Close()
	var blocks []string
	for _, block := range testkit.Blocks(t, "../docs/plugins.md") {
		blocks = append(blocks, strings.ReplaceAll(block.Text, "http://127.0.0.1:11434", api.URL))
	}
	if len(blocks) != 6 {
		t.Fatalf("the page has %d blocks", len(blocks))
	}

	module, bin := testkit.New(t), testkit.TempDir(t)
	module.Env = append(module.Env, "CORPUS_SRC="+source, "GOBIN="+bin, "CGO_ENABLED=0", "GOPROXY=off", "GOSUMDB=off")
	module.Run("sh", "-ec", blocks[0])
	module.Write("main.go", blocks[1])
	module.Write("main_test.go", blocks[2])
	module.Run("sh", "-ec", blocks[3])

	o := testkit.New(t)
	o.Env = append(o.Env, "PATH="+strings.Join([]string{testkit.Bin(t), bin, os.Getenv("PATH")}, string(filepath.ListSeparator)))
	o.Write("roster.cue", blocks[4])
	if output := o.Run("sh", "-ec", blocks[5]); !strings.Contains(output, "charter seen: true") || !strings.Contains(output, "ok    start") {
		t.Errorf("the output is:\n%s", output)
	}
	if tokens := o.Seat("poet").Spent.Tokens; tokens != 42 {
		t.Errorf("the seat was billed %d tokens", tokens)
	}
	// This API does not repeat what it is told to, and the suite must notice.
	output, err := o.Command("corpus", "host", "check", "chat", "--live").Output()
	if err == nil || !strings.Contains(string(output), "FAIL  turns: the answer lacks") {
		t.Errorf("the live check gave %v:\n%s", err, output)
	}
}
