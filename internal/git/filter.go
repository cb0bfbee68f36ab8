package git

import (
	"context"
	"strings"
)

// filtering is [Tree.outside] for a call that may run the operator's filters. Git would
// start them in the tree, where a script or a Python module that they name is anyone's,
// so they are moved to the operator's checkout. Git LFS stays: it runs nothing from the
// tree, and takes a file's size from there.
func (t Tree) filtering(ctx context.Context, index string) (call, error) {
	c := t.outside(index)
	output, err := c.run(ctx, "config", "-z", "--get-regexp", `^filter\..*\.(clean|smudge|process)$`)
	if saidNo(err) {
		return c, nil
	}
	for _, entry := range fields(output) {
		key, command, _ := strings.Cut(entry, "\n")
		if command != "" && !strings.HasPrefix(command, "git-lfs ") {
			command = `cd "$CORPUS_PROJECT" || exit; GIT_WORK_TREE=$PWD; ` + command
		}
		c.settings = append(c.settings, key+"="+command)
	}
	c.env = append(c.env, "CORPUS_PROJECT="+t.Repo.Root)
	return c, err
}
