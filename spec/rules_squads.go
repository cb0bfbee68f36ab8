package spec

import (
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"
)

// A skill is a folder of SkillsDir that holds a SkillFile.
const (
	SkillsDir = "skills"
	SkillFile = "SKILL.md"
)

// Skills returns the names of a squad's skills, in order.
func (t Tree) Skills() (skills []string) {
	for name := range t {
		if dir, file := path.Split(name); file == SkillFile && path.Dir(path.Clean(dir)) == SkillsDir {
			skills = append(skills, path.Base(dir))
		}
	}
	slices.Sort(skills)
	return skills
}

func (r Roster) checkSquads(problems *Diagnostics) {
	for name := range r.Squads {
		checkName(Path{"squads", name}, problems)
	}
	for name, seat := range r.Seats {
		if seat.Squad != "" {
			checkKnown(Path{"seats", name, "squad"}, "squad", seat.Squad, r.Squads, problems)
		}
	}
}

// resolve applies a manifest's defaults and checks it against the squad's files.
func (m *Manifest) resolve(name string, tree Tree) (problems Diagnostics) {
	if m.Name != name {
		problems.add(Path{"name"}, fmt.Sprintf("the name is %q, but the folder's is %q", m.Name, name), "make them the same")
	}
	if len(m.Agents) == 0 {
		problems.add(Path{"agents"}, "the squad has no agent", `add one, such as agents: critic: prompt: "agents/critic.md"`)
	}
	m.Selector = tree.findText(Path{"selector"}, m.Selector, &problems)
	m.Lead = tree.findText(Path{"lead"}, m.Lead, &problems)
	skills := tree.Skills()
	for _, skill := range skills {
		checkName(Path{"skills", skill}, &problems)
	}
	for id, agent := range m.Agents {
		at := Path{"agents", id}
		checkName(at, &problems)
		agent.Prompt = tree.findText(at.to("prompt"), agent.Prompt, &problems)
		if agent.Tools == nil {
			agent.Tools = []string{"read"}
		}
		for i, written := range agent.Skills {
			agent.Skills[i] = strings.TrimSuffix(strings.TrimPrefix(cleanPath(written), SkillsDir+"/"), "/"+SkillFile)
			if !slices.Contains(skills, agent.Skills[i]) {
				problems.add(at.to("skills", strconv.Itoa(i)),
					fmt.Sprintf("unknown skill %q: a skill is a folder of %s/ with a %s", written, SkillsDir, SkillFile), Suggest(agent.Skills[i], skills))
			}
		}
		m.Agents[id] = agent
	}
	for id, workflow := range m.Workflows {
		workflow.check(Path{"workflows", id}, m.Agents, &problems)
	}
	return problems
}

// findText returns the clean form of a path that must name a text file of the tree, unless it is empty.
func (t Tree) findText(at Path, written string, problems *Diagnostics) string {
	if written == "" {
		return ""
	}
	name := cleanPath(written)
	if file, found := t[name]; !inProject(name) {
		problems.add(at, fmt.Sprintf("%q is outside the squad", written), "copy the file into the squad's folder")
	} else if !found {
		problems.add(at, fmt.Sprintf("the squad has no file %.*q", maxShown, written), Suggest(name, Names(t)))
	} else if text, _ := file.Text(); strings.TrimSpace(text) == "" {
		problems.add(at, fmt.Sprintf("%q is empty or is not text", written), "write it in UTF-8")
	}
	return name
}

func (w Workflow) check(at Path, agents map[string]Agent, problems *Diagnostics) {
	before := len(*problems)
	for id, step := range w.Steps {
		checkKnown(at.to("steps", id, "agent"), "agent", step.Agent, agents, problems)
		for _, earlier := range step.After {
			checkKnown(at.to("steps", id, "after"), "step", earlier, w.Steps, problems)
		}
	}
	if len(*problems) == before && len(w.Order()) < len(w.Steps) {
		problems.add(at, "its steps wait for each other in a cycle", "remove a name from one step's after")
	}
}

// Order returns the steps so that each comes after those that it waits for. It leaves
// out any that could never start.
func (w Workflow) Order() (order []string) {
	done := map[string]bool{}
	for names, progress := Names(w.Steps), true; progress; {
		progress = false
		for _, id := range names {
			if !done[id] && !slices.ContainsFunc(w.Steps[id].After, func(earlier string) bool { return !done[earlier] }) {
				order, done[id], progress = append(order, id), true, true
			}
		}
	}
	return order
}
