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

// The schema of the file that `corpus campaign freeze` reads.
#Campaign: {
	squad!:       #Text                   @want("the name of an installed squad")
	seat!:        #Text                   @want("the seat, of those that have the squad, that runs the trials")
	opportunity!: #Text                   @want("text that says what should get better")
	commit:       *"HEAD" | #Text         @want("a commit, branch or tag")
	repetitions:  *3 | int & >=1 & <=50   @want("a whole number from 1 to 50")
	minEffect!:   number & >0 & <=1       @want("the least gain in score that is worth having, above 0 and up to 1")
	mayChange!: [...#Text]
	budget!: {usd?: #Dollars, tokens?: #Count}
	cases!: [string]: {
		prompt!: #Text @want("the task that the seat is given")
		expect?: #Text
		commit?: #Text
		heldOut: *true | bool @want("true or false")
	}
	scorers!: [string]: {
		check?:   #Text
		command?: #Text
		judge?:   #Text
		rubric?:  #Text
		weight:   *1 | number & >0 & <=1e6 @want("a number above 0")
	}
}
