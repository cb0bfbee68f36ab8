package importer

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"corpus/internal/frontmatter"
	"corpus/internal/squad"
	"corpus/spec"
)

const claudeDir = ".claude"

// fromClaude converts a project, its .claude folder, a plugin, or a bare folder of agents.
// It reads only agents and skills: beside them may lie settings and logins.
func (c *conversion) fromClaude(source string) error {
	source, err := filepath.Abs(source)
	if err != nil {
		return err
	}
	if c.manifest.Name = slug(filepath.Base(source)); filepath.Base(source) == claudeDir {
		c.manifest.Name = slug(filepath.Base(filepath.Dir(source)))
	}
	if info, err := os.Lstat(filepath.Join(source, claudeDir, "agents")); err == nil && info.IsDir() {
		source = filepath.Join(source, claudeDir)
	}
	skills, err := squad.Read(source, spec.SkillsDir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	named := c.claudeSkills(skills)
	agents, err := squad.Read(source, "agents")
	if errors.Is(err, fs.ErrNotExist) {
		agents, err = squad.Read(source, ".")
	}
	if err != nil {
		return err
	}
	for _, file := range spec.Names(agents) {
		if doc := frontmatter.Parse(agents.Text(file)); path.Ext(file) == ".md" && path.Base(file) != spec.SkillFile && len(doc.Fields) > 0 {
			c.claudeAgent(file, doc, named)
		} else if !spec.Within(file, spec.SkillsDir) {
			c.notef("%s is not an agent, and is left out", file)
		}
	}
	for _, other := range []string{"commands", "hooks", "output-styles", "rules", "settings.json", ".mcp.json", "CLAUDE.md"} {
		if _, err := os.Lstat(filepath.Join(source, other)); err == nil {
			c.notef("%s is neither an agent nor a skill, and is left out", other)
		}
	}
	if len(c.manifest.Agents) == 0 {
		return errors.New("it has no " + corvusManifest + ", and no agent, which is a Markdown file that begins with its name between lines of ---")
	}
	return nil
}

// claudeSkills copies the skills, and returns their names here by the names that agents know them by.
func (c *conversion) claudeSkills(skills spec.Tree) map[string]string {
	named := map[string]string{}
	for _, file := range spec.Names(skills) {
		dir, _, _ := strings.Cut(file, "/")
		if _, isSkill := skills[path.Join(dir, spec.SkillFile)]; !isSkill {
			c.notef("skills/%s is not a skill, and is left out", dir)
		} else if file == path.Join(dir, spec.SkillFile) {
			named[dir] = c.addSkill(skills, dir)
			named[frontmatter.Parse(skills.Text(file)).Text("name")] = named[dir]
		}
	}
	return named
}

func (c *conversion) claudeAgent(file string, doc frontmatter.Document, skills map[string]string) {
	fields := doc.Fields
	id := cmp.Or(doc.Text("name"), strings.TrimSuffix(path.Base(file), ".md"))
	tools := ToolsOf(doc)
	agent := spec.Agent{Description: doc.Text("description"), Tools: slices.Concat(tools.Portable, tools.Native)}
	for _, tool := range tools.Native {
		c.notef("agent %s: the tool %s keeps its name, and counts only on a seat that lists it", id, tool)
	}
	for _, skill := range items(fields["skills"]) {
		if name, found := skills[skill]; found {
			agent.Skills = append(agent.Skills, name)
		} else {
			agent.Refs = append(agent.Refs, "skill/"+skill)
			c.notef("agent %s: the skill %s is not in the folder", id, skill)
		}
	}
	for field := range fields {
		if !slices.Contains([]string{"name", "description", "tools", "disallowedTools", "skills"}, field) {
			c.notef("agent %s: the field %s", id, field)
		}
	}
	prompt := spec.FreeName("agents/"+slug(id), func(name string) bool { _, taken := c.files[name+".md"]; return taken })
	agent.Prompt = c.put(prompt+".md", cmp.Or(strings.TrimSpace(doc.Body), agent.Description))
	c.addAgent(id, agent)
}
