// Package frontmatter reads the YAML head of a Markdown file as people really write it.
package frontmatter

import (
	"regexp"
	"strings"

	"go.yaml.in/yaml/v4"
)

var (
	head       = regexp.MustCompile(`(?s)\A\s*---[ \t]*\n(.*?\n)??---[ \t]*(?:\n|\z)`)
	fieldStart = regexp.MustCompile(`(?m)^[A-Za-z][\w-]*:`)
)

// Document is a Markdown file.
type Document struct {
	// Head is the text of the YAML head, and Fields each of its fields' one value or list.
	Head   string
	Fields map[string][]string
	Body   string
}

// Parse splits a file's text. Each field is parsed alone, and taken as plain text if it
// is not YAML: descriptions often hold a bare colon, which agent programs accept.
func Parse(text string) Document {
	d := Document{Fields: map[string][]string{}, Body: text}
	if match := head.FindStringSubmatch(text); match != nil {
		d.Head, d.Body = match[1], text[len(match[0]):]
	}
	starts := append(fieldStart.FindAllStringIndex(d.Head, -1), []int{len(d.Head)})
	for i, start := range starts[:len(starts)-1] {
		key, source := d.Head[start[0]:start[1]-1], []byte(d.Head[start[0]:starts[i+1][0]])
		var one map[string]string
		var list map[string][]string
		switch {
		case yaml.Unmarshal(source, &one) == nil:
			d.Fields[key] = []string{strings.TrimSpace(one[key])}
		case yaml.Unmarshal(source, &list) == nil:
			d.Fields[key] = list[key]
		default:
			d.Fields[key] = []string{strings.TrimSpace(string(source[len(key)+1:]))}
		}
	}
	return d
}

// Text returns a field as text.
func (d Document) Text(key string) string { return strings.Join(d.Fields[key], ", ") }

// List returns a field that is a list, or one value with commas between its items.
func (d Document) List(key string) (items []string) {
	values := d.Fields[key]
	if len(values) == 1 && !strings.Contains(values[0], "{") {
		values = strings.Split(values[0], ",")
	}
	for _, value := range values {
		if value = strings.TrimSpace(value); value != "" {
			items = append(items, value)
		}
	}
	return items
}
