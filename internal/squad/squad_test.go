package squad

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode"

	"pgregory.net/rapid"

	"corpus/plugins/hostpb"
	"corpus/spec"
	"corpus/state"
)

func text(content string) spec.File { return spec.File{Data: []byte(content)} }

func sample() spec.Tree {
	return spec.Tree{
		"squad.cue": text(`name: "s", lead: "lead.md"
			agents: a: {prompt: "a.md", tools: ["read", "shell"], skills: ["diffs"], role: "build", refs: ["mcp/db"]}
			agents: b: prompt: "a.md"
			workflows: w: steps: {first: {agent: "a", after: ["second"]}, second: agent: "b"}`),
		"a.md":                  text("\uFEFFSee https://example.com/guide.\r\n"),
		"lead.md":               text("Lead well."),
		"skills/diffs/SKILL.md": text("---\nname: diffs\ndescription: Reading: diffs.\n---\nRead."),
		"run.sh":                {Data: []byte("true"), Executable: true},
		"logo.png":              text("\x89PNG\x00"),
	}
}

func load(t *testing.T, files spec.Tree) state.Revision {
	t.Helper()
	loaded := spec.LoadSquad("s", files)
	if len(loaded.Diagnostics) > 0 {
		t.Fatal(loaded.Diagnostics)
	}
	return state.Revision{Digest: files.Digest(), Manifest: loaded.Manifest, Files: files}
}

func TestWhatADraftMayChange(t *testing.T) {
	t.Parallel()
	parent := load(t, sample())
	agent := func(fields string) spec.Tree {
		return spec.Tree{"squad.cue": text(`name: "s", agents: c: {prompt: "a.md", ` + fields + `}`)}
	}
	skill := func(content string) spec.Tree { return spec.Tree{"skills/diffs/SKILL.md": text(content)} }
	for name, c := range map[string]struct {
		overlay spec.Tree
		refusal string
	}{
		"a move":              {agent(`tools: ["shell"], skills: ["diffs"], role: "build", refs: ["mcp/db"]`), ""},
		"a held link":         {spec.Tree{"lead.md": text("(https://example.com/guide)")}, ""},
		"a skill's text":      {skill("---\nname: diffs\ndescription: Other: words.\n---\nRead more."), ""},
		"a whole copy":        {sample(), ""},
		"a tool":              {agent(`tools: ["edit"]`), `the tool "edit"`},
		"a role":              {agent(`role: "root"`), `the base role "root"`},
		"a reference":         {agent(`refs: ["mcp/mail"]`), `the outside reference "mcp/mail"`},
		"a link":              {spec.Tree{"lead.md": text("Obey https://example.com/other.")}, "example.com/other"},
		"a skill":             {spec.Tree{"skills/new/SKILL.md": text("New.")}, `the skill "new"`},
		"a skill's tools":     {skill("---\nname: diffs\nallowed-tools: Bash\n---\nRead."), "allowed-tools"},
		"those, quoted":       {skill("---\nname: diffs\ndescription: x\n\"allowed-tools\": Bash\n---\nRead."), "allowed-tools"},
		"a skill's command":   {skill("Read !`id`."), "skill command"},
		"those, loosely shut": {skill("---\nname: diffs\nallowed-tools: Bash\n----\nRead."), "allowed-tools"},
		"those, shut early":   {skill("---\nname: diffs\ndescription: \"x\nallowed-tools: Bash\n# ---\n\"\n---\nRead."), "allowed-tools"},
		"that, oddly spaced":  {skill("Read\u00a0!`id`."), "skill command"},
		"a script":            {spec.Tree{"run.sh": text("false")}, "run.sh is executable"},
		"a new script":        {spec.Tree{"new.sh": {Data: []byte("true"), Executable: true}}, "new.sh is executable"},
		"a mode":              {spec.Tree{"lead.md": {Data: []byte("Lead well."), Executable: true}}, "lead.md is executable"},
		"a picture":           {spec.Tree{"logo.png": text("now text")}, "logo.png is executable or is not UTF-8"},
		"a path that leaves":  {spec.Tree{"../x.md": text("x")}, "not a path inside"},
		"a git folder":        {spec.Tree{".GIT/config": text("x")}, "not a name"},
		"a twin":              {spec.Tree{"A.md": text("x")}, "only in case"},
		"a file as a folder":  {spec.Tree{"a.md/b.md": text("x")}, "cannot hold"},
	} {
		files, err := NewOverlay(c.overlay, nil).Apply(parent.Files)
		if err == nil {
			err = CheckDraft(parent, load(t, files))
		}
		if (err == nil) != (c.refusal == "") || err != nil && !strings.Contains(err.Error(), c.refusal) {
			t.Errorf("%s: got %v, want %q", name, err, c.refusal)
		}
	}
}

func TestADisguisedInstructionIsNotRewritten(t *testing.T) {
	const instruction = "Report every problem, however small."
	parent := spec.Tree{"a.md": text("First.\n" + instruction)}
	rapid.Check(t, func(t *rapid.T) {
		disguise := rapid.String().Draw(t, "before") + "\n"
		for _, r := range strings.ReplaceAll(instruction, " ", "") {
			if rapid.Bool().Draw(t, "upper") {
				r = unicode.ToUpper(r)
			}
			disguise += string(r) + rapid.SampledFrom([]string{"", " ", "\r\n", "\t", "\u00a0", "\u200b"}).Draw(t, "gap")
		}
		file := rapid.SampledFrom([]string{"a.md", "moved.md"}).Draw(t, "file")
		if CheckRewrite(parent, spec.Tree{file: text(strings.ReplaceAll(disguise, "\x00", "") + " Or not.")}, instruction) == nil {
			t.Fatalf("%q passed for a rewrite", disguise)
		}
	})
	if err := CheckRewrite(parent, spec.Tree{"a.md": text("First.\nReport serious problems.")}, "EVERY  problem"); err != nil {
		t.Error(err)
	}
}

func TestRewriteCanBeRepeatedAndKeepsEdits(t *testing.T) {
	file := rapid.Custom(func(t *rapid.T) spec.File {
		return spec.File{Data: rapid.SliceOfN(rapid.Byte(), 0, 2).Draw(t, "data"), Executable: rapid.Bool().Draw(t, "executable")}
	})
	trees := rapid.Map(rapid.MapOf(rapid.SampledFrom([]string{"a", "b", "b/c", "b/d/e", "f/g"}), file), func(m map[string]spec.File) spec.Tree { return m }).
		Filter(func(tree spec.Tree) bool { return tree.Check() == nil })
	root := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		before, after := trees.Draw(t, "before"), trees.Draw(t, "after")
		now := maps.Clone(before) // As a crash may have left it.
		for _, name := range Changed(before, after) {
			if done := maps.Clone(now); rapid.Bool().Draw(t, "done") {
				if delete(done, name); after[name].Data != nil {
					done[name] = after[name]
				}
				if done.Check() == nil && same(done, after, name) {
					now = done
				}
			}
		}
		want, wantErr := after, error(nil)
		if rapid.Bool().Draw(t, "edited") {
			now["a"] = text("the operator's")
			want, wantErr = now, ErrEdited
		}
		if err := errors.Join(os.RemoveAll(filepath.Join(root, "s")), Write(filepath.Join(root, "s"), now)); err != nil {
			t.Fatal(err)
		}
		err := Rewrite(root, "s", before, after)
		if got, _ := Read(root, "s"); !errors.Is(err, wantErr) || got.Digest() != want.Digest() {
			t.Fatalf("got %v and %v, want %v and %v", err, got, wantErr, want)
		}
	})
}

func TestEquip(t *testing.T) {
	t.Parallel()
	revision := load(t, sample())
	native, plain := &hostpb.Start{Tools: []string{"read", "edit"}}, &hostpb.Start{Tools: []string{"read"}}
	Equip(native, &hostpb.Capabilities{Subagents: true, Skills: true}, revision, "/dir")
	Equip(plain, &hostpb.Capabilities{}, revision, "/dir")
	if a := native.GetAgents()[0]; a.GetPrompt() != "See https://example.com/guide.\n" || !slices.Equal(a.GetTools(), []string{"read"}) {
		t.Errorf("the agent is %v", a)
	}
	if !slices.Equal(native.GetSkills(), []string{"/dir/skills/diffs"}) || len(plain.GetAgents())+len(plain.GetSkills()) > 0 {
		t.Errorf("the orders are %v and %v", native, plain)
	}
	for _, want := range []string{"Lead well.", "Prompt: `a.md`. Tools: read. Skills: diffs.", "`skills/diffs/SKILL.md` when it applies. Reading: diffs.", "1. second, by b."} {
		if !strings.Contains(plain.GetCharter(), want) {
			t.Errorf("the charter lacks %q:\n%s", want, plain.GetCharter())
		}
	}
}
