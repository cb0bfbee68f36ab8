package importer

import (
	"os"
	"path/filepath"
	"testing"

	"corpus/spec"
)

// An import writes a squad that loads, or nothing.
func FuzzImport(f *testing.F) {
	f.Add(false, "---\nname: critic\ndescription: Looks: hard.\ntools: Read, Bash(git diff:*, x), mcp__a__b\nskills: [s]\nmodel: opus\n---\nLook.\n")
	f.Add(true, `{"schema_version": 1, "id": "x", // A comment.
		"selector": {"summary": "s"}, "capability_projection": {"scheduler": {"prompt": "agents/a.md"},
		"agents": {"a": {"prompt": "agents/a.md", "base_role": "build", "built_in_tool_ids": ["read"], "package_skill_refs": ["x/shared/s"]}},
		"virtual_workflows": {"w": {"label": "l", "nodes": {"n": {"agent_id": "a", "depends_on": []}}}}}}`)
	f.Fuzz(func(t *testing.T, corvus bool, text string) {
		source, checkout := t.TempDir(), t.TempDir()
		files := spec.Tree{"agents/a.md": {Data: []byte(text)}, "skills/s/SKILL.md": {Data: []byte("---\nname: s\ndescription: d\n---\nDo.\n")}}
		if corvus {
			files[corvusManifest], files["agents/a.md"] = files["agents/a.md"], spec.File{Data: []byte("Look.\n")}
		}
		if err := create(filepath.Join(source, "x"), files); err != nil {
			t.Fatal(err)
		}
		imported, err := Import(filepath.Join(source, "x"), checkout, "")
		if err != nil {
			if written, _ := os.ReadDir(checkout); len(written) > 0 {
				t.Errorf("%v was written, although %v", written, err)
			}
			return
		}
		written, err := spec.ReadTree(os.DirFS(checkout), imported.Dir)
		if problems := spec.LoadSquad(imported.Name, written).Diagnostics; err != nil || len(problems) > 0 {
			t.Errorf("%q became a squad that does not load: %v %v", text, err, problems)
		}
	})
}
