package starter

import (
	"reflect"
	"testing"

	"corpus/internal/frontmatter"
)

func TestASeatGetsNoMoreThanItsAgentsFile(t *testing.T) {
	t.Parallel()
	for head, want := range map[string][]string{
		"name: a":                             nil,
		"tools: '*'":                          nil,
		"tools: []":                           {},
		"tools: WebFetch, Grep, Bash(git *)":  {"read", "web"},
		"tools: Read Bash":                    {"read", "shell"},
		"disallowedTools: [Write]":            {"read", "shell"},
		"disallowedTools: Bash(rm *, sudo *)": {"read", "edit"},
	} {
		if got := grant(frontmatter.Parse("---\n" + head + "\n---\n")); !reflect.DeepEqual(got, want) {
			t.Errorf("%s gives %#v, want %#v", head, got, want)
		}
	}
}
