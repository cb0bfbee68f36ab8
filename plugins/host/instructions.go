package host

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxInstructions is the most that the project's instructions may hold, with their imports.
const maxInstructions = 512 << 10

// Instructions returns what belongs in the model's system prompt: the seat's charter,
// then the project's own instructions. Those are the first of the named files, or else
// AGENTS.md, at the project's root, and the files of the project that it imports as @path.
//
// A host should turn its program's own search off. That starts from the working folder,
// where it finds the charter again or, in a job, a file that another seat has written.
func Instructions(start *Start, names ...string) (string, error) {
	root, err := os.OpenRoot(start.GetProject())
	if err != nil {
		return "", err
	}
	defer root.Close()
	r := instructionReader{root: root}
	r.text.WriteString(start.GetCharter())
	for _, name := range slices.Concat(names, []string{"AGENTS.md", "CLAUDE.md"}) {
		if err := r.add(name); !errors.Is(err, fs.ErrNotExist) {
			return r.text.String(), err
		}
	}
	return r.text.String(), nil
}

// Digest returns a short word for a text. Kept in a conversation's id, it tells a later
// run whether the instructions have changed.
func Digest(text string) string { return fmt.Sprintf("%.8x", sha256.Sum256([]byte(text))) }

type instructionReader struct {
	root *os.Root
	text strings.Builder
	seen []string
	size int
}

var errTooLong = fmt.Errorf("the project's instructions are over the limit of %d KiB: shorten them", maxInstructions>>10)

func (r *instructionReader) add(name string) error {
	content, err := r.read(name)
	if err != nil {
		return fmt.Errorf("read the project's %s: %w", name, err)
	}
	if r.seen, r.size = append(r.seen, name), r.size+len(content); r.size > maxInstructions {
		return errTooLong
	}
	fmt.Fprintf(&r.text, "\n# The project's instructions, from %s\n\n%s\n", name, content)
	for _, mention := range imports(content) {
		// Not every @word is a file, and a file outside the project is not to be sent.
		if imported := path.Join(path.Dir(name), mention); !slices.Contains(r.seen, imported) && errors.Is(r.add(imported), errTooLong) {
			return errTooLong
		}
	}
	return nil
}

func (r *instructionReader) read(name string) (string, error) {
	file, err := r.root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0) // A FIFO must not hold up the start.
	if err != nil {
		return "", err
	}
	defer file.Close()
	if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() {
		return "", errors.Join(errors.New("it is not a plain file"), err)
	}
	content, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), maxInstructions+1))
	return valid(strings.ReplaceAll(string(content), "\r\n", "\n")), err
}

// imports returns the paths that Markdown text mentions as @path, outside code.
func imports(text string) (paths []string) {
	if !strings.Contains(text, "@") {
		return nil
	}
	for _, match := range regexp.MustCompile("(?s:```.*?```)|`[^`\n]*`|(?:^|\\s)@([\\w.][\\w./-]*\\w)").FindAllStringSubmatch(text, -1) {
		if match[1] != "" {
			paths = append(paths, match[1])
		}
	}
	return paths
}
