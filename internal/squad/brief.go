package squad

import (
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"corpus/internal/frontmatter"
	"corpus/internal/plain"
	"corpus/plugins/hostpb"
	"corpus/spec"
	"corpus/state"
)

// Variable names, in a run's environment, the folder that holds its revision of its squad.
const Variable = "CORPUS_SQUAD"

// Equip adds a revision, whose files are in dir, to a run's order. What the host cannot
// take in its own form, the charter points to. No agent gets a tool that the seat lacks.
func Equip(order *hostpb.Start, can *hostpb.Capabilities, r state.Revision, dir string) {
	var b strings.Builder
	fmt.Fprintf(&b, "\n## Your squad, %q\n\n", r.Manifest.Name)
	paragraph(&b, r.Manifest.Description)
	fmt.Fprintf(&b, "Its files are in `%s`, which is $%s. Paths in this section, and in its prompts, are relative to that.\n\n", dir, Variable)
	b.WriteString("When the operator states a lasting preference about how it works, pass their exact words and the changed files to `squad_revise`.\n\n")
	section(&b, "When to use it", r.Files.Text(r.Manifest.Selector))
	section(&b, "How to lead it", r.Files.Text(r.Manifest.Lead))
	section(&b, "Its agents", equipAgents(order, can, r))
	section(&b, "Its skills", equipSkills(order, can, r, dir))
	for _, name := range spec.Names(r.Manifest.Workflows) {
		section(&b, "The workflow "+name, describeWorkflow(r.Manifest.Workflows[name]))
	}
	order.Charter += b.String()
}

func equipAgents(order *hostpb.Start, can *hostpb.Capabilities, r state.Revision) string {
	var b strings.Builder
	if can.GetSubagents() {
		b.WriteString("These are your subagents.\n\n")
	} else {
		b.WriteString("Play each part yourself, when it is needed: read its prompt, follow it, and keep to its tools.\n\n")
	}
	for _, name := range spec.Names(r.Manifest.Agents) {
		agent := r.Manifest.Agents[name]
		tools := slices.DeleteFunc(slices.Clone(agent.Tools), func(tool string) bool { return !slices.Contains(order.GetTools(), tool) })
		description := cmp.Or(agent.Description, fmt.Sprintf("The %s of the squad %s.", name, r.Manifest.Name))
		fmt.Fprintf(&b, "- %s: %s", name, plain.Line(description))
		if can.GetSubagents() {
			order.Agents = append(order.Agents, &hostpb.Agent{
				Name: name, Description: description, Prompt: r.Files.Text(agent.Prompt), Tools: tools, Skills: agent.Skills,
			})
		} else {
			fmt.Fprintf(&b, " Prompt: `%s`.%s%s", agent.Prompt, clause("Tools", tools), clause("Skills", agent.Skills))
		}
		b.WriteString(clause("It relies on", agent.Refs) + "\n")
	}
	return b.String()
}

func equipSkills(order *hostpb.Start, can *hostpb.Capabilities, r state.Revision, dir string) string {
	var b strings.Builder
	for _, name := range r.Files.Skills() {
		if can.GetSkills() {
			order.Skills = append(order.Skills, filepath.Join(dir, spec.SkillsDir, name))
			continue
		}
		file := path.Join(spec.SkillsDir, name, spec.SkillFile)
		fmt.Fprintf(&b, "- Read `%s` when it applies. %s\n", file, plain.Line(frontmatter.Parse(r.Files.Text(file)).Text("description")))
	}
	return b.String()
}

func describeWorkflow(w spec.Workflow) string {
	var b strings.Builder
	paragraph(&b, w.Description)
	for i, id := range w.Order() {
		step := w.Steps[id]
		fmt.Fprintf(&b, "%d. %s, by %s.%s %s\n", i+1, id, step.Agent, clause("After", step.After), plain.Line(step.Description))
	}
	return b.String()
}

func section(b *strings.Builder, title, text string) {
	if text != "" {
		fmt.Fprintf(b, "### %s\n\n", title)
		paragraph(b, text)
	}
}

func paragraph(b *strings.Builder, text string) {
	if text != "" {
		b.WriteString(strings.TrimSpace(text) + "\n\n")
	}
}

func clause(lead string, items []string) string {
	if len(items) == 0 {
		return ""
	}
	return fmt.Sprintf(" %s: %s.", lead, strings.Join(items, ", "))
}
