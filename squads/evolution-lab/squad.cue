name:        "evolution-lab"
description: "Finds where another squad falls short, designs a fair comparison, and drafts the candidate."
selector:    "selector.md"
lead:        "lead.md"

agents: analyst: {
	description: "Reads a squad's recorded runs and names the one weakness most worth mending."
	prompt:      "agents/analyst.md"
	tools: ["read", "shell"]
}

agents: planner: {
	description: "Writes a campaign's cases, scorers and budget, before any candidate exists."
	prompt:      "agents/planner.md"
	tools: ["read", "edit", "shell"]
	skills: ["campaign-file"]
}

agents: drafter: {
	description: "Rewrites a squad's instructions to take one opportunity."
	prompt:      "agents/drafter.md"
	tools: ["read", "edit"]
}

agents: auditor: {
	description: "Explains what a campaign's report does and does not show."
	prompt:      "agents/auditor.md"
	tools: ["read", "shell"]
}

workflows: opportunity: steps: {
	analyse: agent: "analyst"
	plan: {agent: "planner", after: ["analyse"]}
}
workflows: candidate: steps: draft: agent:  "drafter"
workflows: evaluation: steps: audit: agent: "auditor"
