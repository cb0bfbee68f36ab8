// Package squad works on revisions of a squad: what one can do, how two differ, what
// a draft may change, and how one is put on disk and before a seat.
package squad

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"corpus/internal/frontmatter"
	"corpus/spec"
	"corpus/state"
)

// Capability is something that a squad can use.
type Capability struct{ Kind, Name string }

func (c Capability) String() string { return fmt.Sprintf("the %s %q", c.Kind, c.Name) }

// The kinds of capability.
const (
	tool      = "tool"
	skill     = "skill"
	baseRole  = "base role"
	reference = "outside reference"
	// A host acts on a skill's settings, such as allowed-tools and hooks, and runs its inline commands.
	skillSetting = "skill setting"
	skillCommand = "skill command"
)

var (
	address       = regexp.MustCompile("(?i)\\b[a-z][a-z0-9+.-]*://[^\\s<>\"'`)\\]]*[^\\s<>\"'`)\\].,;:!?]")
	inlineCommand = regexp.MustCompile("(?s)```!.*?```|(?:^|[^!-~])!`[^`]+`")
)

func ofAgent(agent spec.Agent) (held []Capability) {
	add := func(kind string, names ...string) {
		for _, name := range names {
			if c := (Capability{kind, name}); name != "" && !slices.Contains(held, c) {
				held = append(held, c)
			}
		}
	}
	add(tool, agent.Tools...)
	add(skill, agent.Skills...)
	add(baseRole, agent.Role)
	add(reference, agent.Refs...)
	return held
}

// ofFiles returns what a revision holds by its text, and not by way of one agent.
func ofFiles(files spec.Tree) (held []Capability) {
	for _, name := range files.Skills() {
		held = append(held, Capability{skill, name})
	}
	for _, name := range spec.Names(files) {
		text := files.Text(name)
		for _, url := range address.FindAllString(text, -1) {
			held = append(held, Capability{reference, url})
		}
		if path.Base(name) != spec.SkillFile {
			continue
		}
		for _, command := range inlineCommand.FindAllString(text, -1) {
			held = append(held, Capability{skillCommand, strings.TrimSpace(command)})
		}
		for _, setting := range skillSettings(text) {
			held = append(held, Capability{skillSetting, path.Base(path.Dir(name)) + ": " + setting})
		}
	}
	return held
}

// plainDescription matches a description of one line, which often holds a colon that YAML forbids.
var plainDescription = regexp.MustCompile(`(?m)^description: +[A-Za-z][^\r\n\x{85}\x{2028}\x{2029}]*\n([^\s]|\z)`)

// skillSettings returns all of a skill's front matter but its description. What does
// not parse counts as one setting, since a host may read it more kindly. So does a
// head whose end is in doubt: a host may stop at any three dashes.
func skillSettings(text string) (settings []string) {
	const fence = "---"
	doc := frontmatter.Parse(text)
	if doc.Body == text && strings.HasPrefix(Fold(text), fence) {
		_, rest, _ := strings.Cut(text, fence)
		doubtful, _, _ := strings.Cut(rest, fence)
		return []string{doubtful}
	}
	if strings.Contains(doc.Head, fence) {
		return []string{doc.Head}
	}
	front := plainDescription.ReplaceAllString(doc.Head, "$1")
	var fields map[string]yaml.Node
	if yaml.Unmarshal([]byte(front), &fields) != nil {
		return []string{front}
	}
	for _, key := range spec.Names(fields) {
		if key != "description" {
			value, _ := yaml.Marshal(new(fields[key])) // It has just been parsed.
			settings = append(settings, key+": "+strings.TrimSpace(string(value)))
		}
	}
	return settings
}

func ofSquad(r state.Revision) []Capability {
	held := ofFiles(r.Files)
	for _, name := range spec.Names(r.Manifest.Agents) {
		held = append(held, ofAgent(r.Manifest.Agents[name])...)
	}
	return held
}

// without returns those of some capabilities that are not among others, once each.
func without(some, others []Capability) (rest []Capability) {
	seen := map[Capability]bool{}
	for _, c := range others {
		seen[c] = true
	}
	for _, c := range some {
		if !seen[c] {
			rest, seen[c] = append(rest, c), true
		}
	}
	return rest
}

// Widening returns what a revision holds and the one before it did not.
func Widening(before, after state.Revision) []Capability {
	return without(ofSquad(after), ofSquad(before))
}

// CapabilityChanges spells out what each agent gains and loses.
func CapabilityChanges(before, after state.Revision) (lines []string) {
	old, now := before.Manifest.Agents, after.Manifest.Agents
	var told []Capability
	for _, name := range spec.Names(now) {
		for _, gained := range without(ofAgent(now[name]), ofAgent(old[name])) {
			lines, told = append(lines, fmt.Sprintf("%s gains %s%s", name, gained, origin(gained, before, after))), append(told, gained)
		}
	}
	for _, name := range spec.Names(old) {
		for _, lost := range without(ofAgent(old[name]), ofAgent(now[name])) {
			lines = append(lines, fmt.Sprintf("%s loses %s", name, lost))
		}
	}
	for _, gained := range without(Widening(before, after), told) {
		lines = append(lines, fmt.Sprintf("the squad gains %s", gained))
	}
	if len(lines) == 0 {
		return []string{"no agent's capability changes"}
	}
	return lines
}

// origin says where an agent's new capability comes from.
func origin(c Capability, before, after state.Revision) string {
	var gave, share []string
	for _, name := range spec.Names(before.Manifest.Agents) {
		switch {
		case !slices.Contains(ofAgent(before.Manifest.Agents[name]), c):
		case slices.Contains(ofAgent(after.Manifest.Agents[name]), c):
			share = append(share, name)
		default:
			gave = append(gave, name)
		}
	}
	switch {
	case len(gave) > 0:
		return ", moved from " + strings.Join(gave, ", ")
	case len(share) > 0:
		return ", also held by " + strings.Join(share, ", ")
	case before.Digest == "" || slices.Contains(ofFiles(before.Files), c):
		return ""
	}
	return ", which is new to the squad"
}
