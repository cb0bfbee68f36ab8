// The built-in schema. A roster is evaluated on its own and then checked against
// #Roster, so these defaults never clash with an operator's own.
// A @want attribute completes the sentence "want ..." in a diagnostic.

#Roster: {
	org!: #Org
	hosts?: [string]:  #Host
	machines?: [string]: #Machine
	seats?: [string]:  #Seat
	groups?: [string]: #Group
	squads?: [string]: {}
	links?: [...[...string]]
	rooms?: [string]: [...string]
	operators?: [string]: #Text
	goals?: [string]:     #Goal
	obligations?: [string]: #Obligation
}

#Org: {
	name!:     #Text
	maxSeats:  *12 | int & >=1 & <=10000 @want("a whole number from 1 to 10000")
	maxTurns:  *4 | int & >=1 & <=10000  @want("a whole number from 1 to 10000")
	branch?:   #Text
	timezone?: #Text
	budget?:   #Budget
	sweep: {
		every:   *"1d" | #Duration  @want("a duration such as \"12h\", \"7d\" or \"2w\"")
		idleFor: *"14d" | #Duration @want("a duration such as \"12h\", \"7d\" or \"2w\"")
	}
	notify?: #Text
	transcripts: {
		keep:  *"30d" | #Duration @want("a duration such as \"7d\" or \"52w\"")
		maxMB: *2000 | int & >=1 & <=1e9 @want("a whole number of megabytes")
	}
	standing?: [...("demote" | "reinstate")]
	dir:       *".agent" | #Text
	checks?: [...#Text]
	workspace?: #Workspace
	landing?:   #Landing
	remote?:    #Remote
	syncEvery?: #Duration
}

#Host: {
	plugin!: =~"^[a-z0-9][a-z0-9_-]*$" @want("the NAME of a corpus-host-NAME binary, such as \"exec\"")
	options?: {...}
	tiers?: {T1?: #Text, T2?: #Text, T3?: #Text, T4?: #Text}
	family?: #Text
	lane?:   "subscription" | "api" | "local"
	env?: [...#Variable]
	prices?: [string]: {input!: #Dollars, output!: #Dollars, cacheRead?: #Dollars, cacheWrite?: #Dollars}
	quotaShare?: #Share
}

#Machine: {
	hosts?: [...#Text]
	memory?:      #Bytes
	accelerator?: #Text
	maxTurns?:    int & >=1 & <=10000 @want("a whole number from 1 to 10000")
}

#Group: options?: {...}

#Seat: {
	duty!:         #Text @want("text that says what the seat does")
	reason!:       #Text @want("text that says what made the seat necessary")
	host!:         #Text @want("the name of one of the hosts")
	role?:         "main" | "liaison" | "scribe" | "architect" | "builder" | "reviewer" | "verifier" | "librarian" | "watch"
	tier?:         "T1" | "T2" | "T3" | "T4"
	model?:        #Text
	effort?:       #Text
	family?:       #Text
	residency?:    "resident" | "on-wake" | "scheduled" | "on-demand"
	every?:        #Duration
	cron?:         #Text
	precondition?: #Text
	wake?: {
		paths?: [...#Text]
		branches?: [...#Text]
	}
	owns?: [...#Text]
	grants?: [...#Text]
	reads?: [...#Text]
	tools?: [...#Text]
	mcp?: [string]: #Server
	reportsTo?: #Text
	expires?:   string
	whileExists?: #Text
	desk?: "fresh" | "archived"
	receives?:  "result" | "transcript"
	group?:     #Text
	squad?:     #Text
	machine?:   #Text
	needs?: {memory?: #Bytes, accelerator?: #Text}
	charter?:   #Text
	budget?:    #Budget
	timeout:    *"30m" | #Duration @want("a duration such as \"90s\", \"30m\", \"12h\", \"7d\" or \"2w\"")
	sandbox:    *"on" | "off"
	options?: {...}
}

#Budget: {
	usd?:     #Dollars
	tokens?:  #Count
	turns?:   #Count
	per:      *"day" | "hour" | "week" | "month"
	demoteAt: *0.8 | #Share @want("a share above 0 and up to 1, such as 0.8")
}

#Dollars: number & >=0 & <=1e9 @want("a number of dollars, without a sign or quotes")
#Count:   int & >=0 & <=1e15   @want("a whole number, such as 500 or 30M")
#Share:   number & >0 & <=1    @want("a share above 0 and up to 1, such as 0.8")

#Obligation: {
	seat!:     #Text @want("the name of the seat that owes it")
	what!:     #Text @want("text that says what is owed")
	doneWhen!: #Text @want("text that says how to tell that it is done")
	due?:      #Text @want("a date such as \"2027-03-01\"")
	needs?: [...#Text]
}

#Workspace: {
	setup?: [...#Text]
	copy?: [...#Text]
	lockfiles?: [...#Text]
	env?: [...#Variable]
}

#Landing: {
	seats?: [...#Text]
	remote?:  #Remote
	command?: #Text
}

#Goal: {
	title!:    #Text
	doneWhen!: #Text
	blueprints?: [string]: #Blueprint
}

#Blueprint: {
	title!: #Text
	parts?: [string]: #Part
}

#Part: {
	title!: #Text
	needs?: [...#Text]
	request?: #Request
}

#Request: {
	text?:     #Text
	doneWhen!: #Text
	scope?: [...#Text]
	checks?: [...#Text]
	hands?: #Text
	eyes?:  #Text
}

#Server: {
	command?: [...string]
	env?: [string]: string
	url?: #Text
}

#Text:     =~"\\S"                                 @want("text that is not blank")
#Remote:   =~"^[A-Za-z0-9][A-Za-z0-9._-]*$"        @want("the name of a git remote, such as \"origin\"")
#Bytes:    int & >=1Mi & <=1Pi                     @want("a size without quotes, such as 512Mi or 16Gi")
#Variable: =~"^[A-Za-z_][A-Za-z0-9_]*$"            @want("the name of a variable, without its value")
#Duration: =~"^([0-9]{1,4}(ms|s|m|h|d|w)){1,4}$" & =~"[1-9]" @want("a duration such as \"90s\", \"30m\", \"12h\", \"7d\" or \"2w\"")
