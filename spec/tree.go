package spec

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// The limits past which a squad is refused.
const (
	MaxSquadFiles    = 1000
	MaxSquadFileSize = 1 << 20
	MaxSquadSize     = 8 << 20
)

// File is one file of a squad, byte for byte.
type File struct {
	Data       []byte `json:"data"`
	Executable bool   `json:"executable,omitempty"`
}

// Digest identifies the file's bytes.
func (f File) Digest() string {
	sum := sha256.Sum256(f.Data)
	return hex.EncodeToString(sum[:])
}

// Equal reports whether two files have the same bytes and mode.
func (f File) Equal(other File) bool {
	return f.Executable == other.Executable && bytes.Equal(f.Data, other.Data)
}

// Text returns the file as UTF-8 with LF line ends, if it is text.
func (f File) Text() (string, bool) {
	text, err := Text(f.Data)
	if err != nil || !utf8.Valid(text) || bytes.ContainsRune(text, 0) || bytes.HasPrefix(f.Data, []byte("\uFEFF")) && !utf8.Valid(f.Data) {
		return "", false
	}
	return string(text), true
}

// Tree is a squad's files, by slash-separated path.
type Tree map[string]File

// Digest identifies the tree: its paths, their bytes, and which are executable.
func (t Tree) Digest() string {
	sum := sha256.New()
	for _, name := range Names(t) {
		fmt.Fprintf(sum, "%s %t %s\n", t[name].Digest(), t[name].Executable, name)
	}
	return hex.EncodeToString(sum.Sum(nil))
}

// Text returns a file's text, which is empty if it has none.
func (t Tree) Text(name string) string {
	text, _ := t[name].Text()
	return text
}

// Check returns an error unless the tree is within the limits and can be written to any disk.
func (t Tree) Check() error {
	size, folded := 0, make(map[string]string, len(t))
	for _, name := range Names(t) {
		if err := checkTreePath(name); err != nil {
			return err
		}
		if other, taken := folded[strings.ToLower(name)]; taken {
			return fmt.Errorf("%s differs from %s only in case: rename one", name, other)
		}
		folded[strings.ToLower(name)], size = name, size+len(t[name].Data)
		if err := checkTreeSize(name, len(folded), len(t[name].Data), size); err != nil {
			return err
		}
	}
	for _, name := range Names(t) {
		for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
			if file, taken := folded[strings.ToLower(dir)]; taken {
				return fmt.Errorf("%s is a file, so it cannot hold %s", file, name)
			}
		}
	}
	return nil
}

func checkTreePath(name string) error {
	const maxPath = 240
	unsafe := func(r rune) bool { return r == '\\' || !unicode.IsGraphic(r) }
	switch {
	case !fs.ValidPath(name) || name == ".":
		return fmt.Errorf("%q is not a path inside the squad: use a relative one, with no .. in it", name)
	case len(name) > maxPath || strings.ContainsFunc(name, unsafe) || slices.ContainsFunc(strings.Split(name, "/"), IsLitter):
		return fmt.Errorf("%q is not a name that a squad's file can have: use a shorter, plainer one", name)
	}
	return nil
}

func checkTreeSize(name string, files, size, total int) error {
	switch {
	case size > MaxSquadFileSize:
		return fmt.Errorf("%s is over the limit of %d MiB for one file: keep it outside the squad", name, MaxSquadFileSize>>20)
	case files > MaxSquadFiles || total > MaxSquadSize:
		return fmt.Errorf("the squad is over the limit of %d files or %d MiB: split it, or keep its data elsewhere", MaxSquadFiles, MaxSquadSize>>20)
	}
	return nil
}

// IsLitter reports whether a file or folder of this name is one that editors, git and
// file managers leave about. It is no part of a squad.
func IsLitter(name string) bool {
	return strings.EqualFold(name, ".git") || name == ".DS_Store" || strings.HasSuffix(name, "~") ||
		strings.HasPrefix(name, ".#") || strings.HasPrefix(name, ".") && strings.HasSuffix(name, ".swp")
}

// ReadTree reads the files below a folder of fsys. It refuses links, and stops at the limits.
func ReadTree(fsys fs.FS, dir string) (Tree, error) {
	for at := dir; at != "."; at = path.Dir(at) {
		if info, err := fs.Lstat(fsys, at); err != nil {
			return nil, err
		} else if !info.IsDir() {
			return nil, fmt.Errorf("%s must be a folder, not a file or a link", at)
		}
	}
	r := treeReader{fsys: fsys, root: dir, tree: Tree{}}
	if err := r.readDir("."); err != nil {
		return nil, err
	}
	return r.tree, r.tree.Check()
}

type treeReader struct {
	fsys          fs.FS
	root          string
	tree          Tree
	folders, size int
}

func (r *treeReader) readDir(dir string) error {
	r.folders++
	entries, err := fs.ReadDir(r.fsys, path.Join(r.root, dir))
	err = errors.Join(err, checkTreeSize(dir, r.folders, 0, 0))
	for _, entry := range entries {
		switch name := path.Join(dir, entry.Name()); {
		case err != nil:
			return err
		case IsLitter(entry.Name()):
		case entry.IsDir():
			err = r.readDir(name)
		case entry.Type().IsRegular():
			err = r.readFile(name)
		default:
			err = fmt.Errorf("%s is a link or a special file, which a squad cannot hold: put a copy there", name)
		}
	}
	return err
}

func (r *treeReader) readFile(name string) error {
	f, err := r.fsys.Open(path.Join(r.root, name))
	if err != nil {
		return err
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return err
	}
	r.size += int(info.Size())
	if err := checkTreeSize(name, len(r.tree)+1, int(info.Size()), r.size); err != nil {
		return err
	}
	data := make([]byte, info.Size())
	if _, err := io.ReadFull(f, data); err != nil {
		return fmt.Errorf("read %s: %w", name, err)
	}
	r.tree[name] = File{Data: data, Executable: info.Mode()&0o100 != 0}
	return nil
}
