// The schema of a squad's squad.cue. It may use the definitions of schema.cue.

#Manifest: {
	name!:        #Text @want("the name of the squad's folder")
	description?: #Text
	selector?:    #Text @want("the path of a file that says when to use the squad")
	lead?:        #Text @want("the path of the prompt for the seat that leads the squad")
	agents!: [string]:    #Agent
	workflows?: [string]: #Workflow
}

#Agent: {
	prompt!:      #Text @want("the path of a file in the squad, such as \"agents/critic.md\"")
	description?: #Text
	role?:        #Text
	tools?: [...#Text]
	skills?: [...#Text]
	refs?: [...#Text]
}

#Workflow: {
	description?: #Text
	steps!: [string]: {
		agent!:       #Text @want("the name of one of the agents")
		description?: #Text
		after?: [...#Text]
	}
}
