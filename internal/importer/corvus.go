package importer

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/jsonc"

	"corpus/internal/squad"
	"corpus/spec"
)

const corvusManifest = "expert-squad.jsonc"

// corvusSquad is what can be mapped of an OpenCorvus manifest.
type corvusSquad struct {
	SchemaVersion int    `json:"schema_version"`
	ID            string `json:"id"`
	Label         string `json:"label"`
	Description   string `json:"description"`
	Selector      struct {
		Summary      string `json:"summary"`
		Guidance     string `json:"selection_guidance"`
		Instructions string `json:"instructions"`
	} `json:"selector"`
	Projection struct {
		Scheduler corvusAgent               `json:"scheduler"`
		Agents    map[string]corvusAgent    `json:"agents"`
		Workflows map[string]corvusWorkflow `json:"virtual_workflows"`
	} `json:"capability_projection"`
}

type corvusAgent struct {
	Label       string   `json:"label"`
	Description string   `json:"description"`
	BaseRole    string   `json:"base_role"`
	Prompt      string   `json:"prompt"`
	Inherit     *bool    `json:"inherit_base_tools"`
	BuiltIn     []string `json:"built_in_tool_ids"`
	// refs holds the lists whose names end in _refs.
	refs map[string][]string
}

func (a *corvusAgent) UnmarshalJSON(text []byte) error {
	type plain corvusAgent
	var fields map[string]json.RawMessage
	err := errors.Join(json.Unmarshal(text, (*plain)(a)), json.Unmarshal(text, &fields))
	a.refs = map[string][]string{}
	for name, value := range fields {
		if list := new([]string); strings.HasSuffix(name, "_refs") {
			err = errors.Join(err, json.Unmarshal(value, list))
			a.refs[name] = *list
		}
	}
	return err
}

type corvusWorkflow struct {
	Label       string `json:"label"`
	Description string `json:"description"`
	Nodes       map[string]struct {
		Agent       string   `json:"agent_id"`
		Description string   `json:"description"`
		DependsOn   []string `json:"depends_on"`
	} `json:"nodes"`
}

// corvus converts one Expert Squad.
type corvus struct {
	*conversion
	source spec.Tree
	skills map[string]string // Their names here, by their folders there.
}

func (c *conversion) fromCorvus(dir string) error {
	source, err := squad.Read(dir, ".")
	if err != nil {
		return err
	}
	var m corvusSquad
	var fields map[string]json.RawMessage
	text := jsonc.ToJSON([]byte(source.Text(corvusManifest)))
	if err := cmp.Or(json.Unmarshal(text, &m), json.Unmarshal(text, &fields)); err != nil {
		return fmt.Errorf("%s: %w", corvusManifest, err)
	}
	if m.SchemaVersion != 1 {
		return fmt.Errorf("its schema_version is %d, and only 1 is known", m.SchemaVersion)
	}
	for _, field := range []string{"namespace", "version", "product_pillars", "system_role", "configuration"} {
		if fields[field] != nil {
			c.notef("the manifest's %s", field)
		}
	}
	o := corvus{c, source, map[string]string{}}
	o.copyFiles()
	c.manifest.Name, c.manifest.Description = slug(m.ID), cmp.Or(m.Description, m.Selector.Summary, m.Label)
	selector := []string{m.Selector.Summary, m.Selector.Guidance, o.text(cmp.Or(m.Selector.Instructions, "selector.md"))}
	if selector = slices.DeleteFunc(selector, func(part string) bool { return part == "" }); len(selector) > 0 {
		c.manifest.Selector = c.put("selector.md", strings.Join(selector, "\n\n"))
	}
	o.lead(m.Projection.Scheduler)
	names := map[string]string{}
	for _, id := range spec.Names(m.Projection.Agents) {
		names[id] = c.addAgent(id, o.agent(id, m.Projection.Agents[id]))
	}
	c.manifest.Workflows = map[string]spec.Workflow{}
	for id, w := range m.Projection.Workflows {
		c.manifest.Workflows[id] = spec.Workflow{Description: cmp.Or(w.Description, w.Label), Steps: map[string]spec.Step{}}
		for step, node := range w.Nodes {
			after := append([]string(nil), node.DependsOn...) // So that an empty list is left out.
			c.manifest.Workflows[id].Steps[step] = spec.Step{Agent: cmp.Or(names[node.Agent], node.Agent), Description: node.Description, After: after}
		}
	}
	return nil
}

var (
	corvusSkill   = regexp.MustCompile(`^((?:agents/[^/]+/)?skills/[^/]+)/`)
	corvusRuntime = regexp.MustCompile(`^(?:agents/[^/]+/)?(?:tools|mcp|lib)/`)
	corvusTool    = regexp.MustCompile(`\b(?:dispatch_agent|manage_task)\b`)
)

// copyFiles keeps every file. Skills move to the one folder that hosts look in.
func (o corvus) copyFiles() {
	for _, shared := range []bool{true, false} { // A shared skill keeps its name before an agent's own does.
		for _, name := range spec.Names(o.source) {
			if match := corvusSkill.FindStringSubmatch(name); match != nil && name == match[0]+spec.SkillFile && spec.Within(name, spec.SkillsDir) == shared {
				o.skills[match[1]] = o.addSkill(o.source, match[1])
			}
		}
	}
	for name, file := range o.source {
		for _, tool := range corvusTool.FindAllString(o.source.Text(name), -1) {
			if path.Ext(name) == ".md" {
				o.notef("%s mentions %s, a tool of OpenCorvus's own: reword it", name, tool)
			}
		}
		if match := corvusSkill.FindStringSubmatch(name); match != nil && o.skills[match[1]] != "" {
			continue
		}
		if corvusRuntime.MatchString(name) {
			file.Executable = false
			o.notef("%s is tied to OpenCorvus's runtime: it is kept, and never run", name)
		}
		o.files[name] = file
	}
}

// text returns the text of the file that a field names, or the field itself if it is no file's name.
func (o corvus) text(field string) string {
	if _, isFile := o.source[path.Clean(field)]; isFile {
		return strings.TrimSpace(o.source.Text(path.Clean(field)))
	}
	if path.Ext(field) == ".md" && !strings.Contains(field, " ") {
		return ""
	}
	return field
}

// prompt returns the path of a prompt, or "" if there is none.
func (o corvus) prompt(id, field string) string {
	usual := path.Join("agents", slug(id), "system.md")
	switch text := o.text(cmp.Or(field, usual)); {
	case text == "" && field != "":
		o.notef("%s: the prompt %s is not in the package", id, field)
		fallthrough
	case text == "":
		return ""
	case text == field:
		return o.put(usual, text)
	}
	return path.Clean(cmp.Or(field, usual))
}

func (o corvus) lead(scheduler corvusAgent) {
	o.manifest.Lead = o.prompt("scheduler", scheduler.Prompt)
	_, unmapped := o.resolve(scheduler.refs)
	for _, what := range slices.Concat(scheduler.BuiltIn, unmapped) {
		o.notef("scheduler: %s; the seat leads the squad, with its own tools", what)
	}
}

func (o corvus) agent(id string, from corvusAgent) spec.Agent {
	agent := spec.Agent{Description: cmp.Or(from.Description, from.Label), Role: from.BaseRole, Prompt: o.prompt(id, from.Prompt)}
	if agent.Prompt == "" {
		agent.Prompt = o.put(path.Join("agents", slug(id), "system.md"), fmt.Sprintf("You are the %s. %s", cmp.Or(from.Label, id), from.Description))
		o.notef("agent %s has no prompt of its own, so one is made from its description", id)
	}
	switch {
	case from.Inherit != nil && !*from.Inherit:
	case from.BaseRole == "delegated-worker", from.BaseRole == "build":
		agent.Tools = allTools()
	case from.BaseRole == "explore":
		agent.Tools = []string{"read", "web"}
	default:
		agent.Tools = []string{"read"}
		o.notef("agent %s: the base role %q is not known, so it can only read", id, from.BaseRole)
	}
	for _, tool := range from.BuiltIn {
		if portable := portableTool(tool); portable != "" {
			agent.Tools = append(agent.Tools, portable)
		} else {
			o.notef("agent %s: the built-in tool %s", id, tool)
		}
	}
	agent.Skills, agent.Refs = o.resolve(from.refs)
	for _, ref := range agent.Refs {
		o.notef("agent %s: the reference %s is listed under refs, and nothing provides it", id, ref)
	}
	return agent
}

// resolve sorts references into the package's own skills and all the rest.
func (o corvus) resolve(refs map[string][]string) (skills, rest []string) {
	for _, list := range spec.Names(refs) {
		for _, ref := range refs[list] {
			owner, dir := path.Base(path.Dir(ref)), path.Join(spec.SkillsDir, path.Base(ref))
			if owner != "shared" {
				dir = path.Join("agents", owner, dir)
			}
			if name, found := o.skills[dir]; found && list == "package_skill_refs" {
				skills = append(skills, name)
			} else {
				rest = append(rest, ref)
			}
		}
	}
	return skills, rest
}
