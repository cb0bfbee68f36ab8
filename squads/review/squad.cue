name:        "review"
description: "Judges a change against what was asked for, and reports only what it can show."
selector:    "selector.md"
lead:        "lead.md"

agents: [string]: {tools: ["read", "shell"], skills: ["findings"]}

agents: critic: {
	description: "Looks for behaviour that the request asks for and the change lacks or gets wrong."
	prompt:      "agents/critic.md"
}

agents: guard: {
	description: "Looks for ways in which the change loses data, leaks it, or breaks what worked."
	prompt:      "agents/guard.md"
}

agents: sceptic: {
	description: "Tries to reproduce each finding, and strikes out those that do not hold."
	prompt:      "agents/sceptic.md"
}

workflows: review: steps: {
	request: {agent: "critic", description: "Compare the change with the request."}
	risk: {agent: "guard", description: "Follow the change into the code around it."}
	proof: {agent: "sceptic", after: ["request", "risk"], description: "Test every finding of the other two."}
}
