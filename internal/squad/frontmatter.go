package squad

import (
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"
)

var (
	frontMatter = regexp.MustCompile(`(?s)\A\s*---[ \t]*\n(.*?\n)??---[ \t]*(?:\n|\z)`)
	fieldStart  = regexp.MustCompile(`(?m)^[A-Za-z][\w-]*:`)
)

// splitFrontMatter splits a Markdown file into its YAML head, if it has one, and the rest.
func splitFrontMatter(text string) (front, body string) {
	if match := frontMatter.FindStringSubmatch(text); match != nil {
		return match[1], text[len(match[0]):]
	}
	return "", text
}

// Fields returns the fields at the head of a Markdown file, each as its one value or
// its list, and the rest of the file. Each is parsed alone, and taken as plain text if
// it is not YAML: descriptions often hold a bare colon, which agent programs accept.
func Fields(text string) (fields map[string][]string, body string) {
	front, body := splitFrontMatter(text)
	fields = map[string][]string{}
	starts := append(fieldStart.FindAllStringIndex(front, -1), []int{len(front)})
	for i, start := range starts[:len(starts)-1] {
		key, source := front[start[0]:start[1]-1], []byte(front[start[0]:starts[i+1][0]])
		var one map[string]string
		var list map[string][]string
		switch {
		case yaml.Unmarshal(source, &one) == nil:
			fields[key] = []string{strings.TrimSpace(one[key])}
		case yaml.Unmarshal(source, &list) == nil:
			fields[key] = list[key]
		default:
			fields[key] = []string{strings.TrimSpace(string(source[len(key)+1:]))}
		}
	}
	return fields, body
}
