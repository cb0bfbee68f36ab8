package term

import (
	"encoding/json"
	"fmt"
	"strings"
)

// Format is the version of every JSON document that corpus prints.
const Format = 1

// JSON writes a struct as a document: an object whose first field is "format".
func JSON[T any](w *Writer, document T) error {
	fields, err := marshal(document, "  ")
	if err != nil {
		return err
	}
	head := fmt.Sprintf("{\n  \"format\": %d,", Format)
	_, err = w.out.WriteString(head + fields[1:])
	return err
}

// JSONLine writes a value on one line, as part of a stream.
func JSONLine[T any](w *Writer, value T) error {
	line, err := marshal(value, "")
	if err == nil {
		_, err = w.out.WriteString(line)
	}
	return err
}

func marshal[T any](value T, indent string) (string, error) {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", indent)
	err := encoder.Encode(value)
	return safeJSON(text.String()), err
}

// safeJSON escapes the control characters that JSON allows to stand.
func safeJSON(text string) string {
	return escape(text, harmful, func(r rune) string { return fmt.Sprintf(`\u%04x`, r) })
}
