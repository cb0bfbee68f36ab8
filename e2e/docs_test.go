package e2e

import (
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
)

func TestEachFailureHasItsTests(t *testing.T) {
	t.Parallel()
	page, err := os.ReadFile("../docs/testing.md")
	if err != nil {
		t.Fatal(err)
	}
	declared, err := exec.CommandContext(t.Context(), "grep", "-rhoE", "--include=*_test.go", `^func Test\w+\(`, "..").Output()
	if err != nil {
		t.Fatal(err)
	}
	_, table, _ := strings.Cut(string(page), "## Failures")
	cited := regexp.MustCompile("`(\\w+)`").FindAllStringSubmatch(table, -1)
	if len(cited) == 0 {
		t.Error("the page cites no test")
	}
	for _, match := range cited {
		if _, noScript := os.Stat("testdata/" + match[1] + ".txtar"); noScript != nil && !strings.Contains(string(declared), " "+match[1]+"(") {
			t.Errorf("there is no test %s", match[1])
		}
	}
}
