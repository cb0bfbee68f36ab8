package spec

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// ReadText returns the [Text] of a regular file of up to [MaxFileSize].
func ReadText(fsys fs.FS, name string) ([]byte, error) {
	info, err := fs.Stat(fsys, name)
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, errors.New("it is not a regular file")
	case info.Size() > MaxFileSize:
		return nil, fmt.Errorf("it is larger than the limit of %d MiB", MaxFileSize>>20)
	}
	content, err := fs.ReadFile(fsys, name)
	if err != nil {
		return nil, err
	}
	return Text(content)
}

// Text returns a file's content as UTF-8 with LF line ends, however an editor saved it.
func Text(content []byte) ([]byte, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), content)
	return []byte(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(text))), err
}

// asSaved applies an edit of UTF-8 text, whose lines end in LF or CRLF, to a file's content.
// The result has the content's own encoding and line ends.
func asSaved(content []byte, edit func(text []byte) ([]byte, error)) ([]byte, error) {
	saved := encoding.Nop
	for mark, order := range map[string]unicode.Endianness{"\xff\xfe": unicode.LittleEndian, "\xfe\xff": unicode.BigEndian} {
		if bytes.HasPrefix(content, []byte(mark)) {
			saved = unicode.UTF16(order, unicode.IgnoreBOM) // The mark stays in the text, and so comes back.
		}
	}
	text, err := saved.NewDecoder().Bytes(content)
	if err != nil {
		return nil, err
	}
	lf, end := []byte("\n"), []byte("\n")
	if bytes.ContainsRune(text, '\r') && !bytes.Contains(text, lf) {
		end = []byte("\r")
	}
	text = bytes.ReplaceAll(text, end, lf)
	edited, err := edit(text)
	if err != nil || bytes.Equal(edited, text) {
		return content, err
	}
	return saved.NewEncoder().Bytes(bytes.ReplaceAll(edited, lf, end))
}
