package cli

import (
	"cmp"
	"context"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"corpus/internal/term"
	"corpus/internal/verb"
	"corpus/internal/work"
	"corpus/state"
)

const groupMake = "make"

// workCommands returns the commands that take a goal to a landed change.
func (a *app) workCommands() []*cobra.Command {
	commands := []*cobra.Command{
		a.do(),
		parent("goal", "Add, list and accept goals", "", a.goalAdd(), a.goalList(), a.goalAccept()),
		parent("blueprint", "Add an approach to a goal", "", a.blueprintAdd()),
		parent("part", "Add a piece of a blueprint", "", a.partAdd()),
		parent("request", "Add, revise and list the contracts for changes", "", a.requestAdd(), a.requestRevise(), a.requestList()),
		a.withdraw(), a.ready(),
		parent("job", "Start, list, widen, cancel and clean up jobs", "", a.jobStart(), a.jobList(), a.jobWait(), a.jobWiden(), a.jobCancel(), a.jobClean()),
		a.verdict(), a.land(), a.when(), a.story(),
	}
	for _, cmd := range commands {
		cmd.GroupID = groupMake
	}
	return commands
}

// face makes a command do a verb with the input that its arguments give, and show the result.
func face[In, Out any](a *app, cmd *cobra.Command, v verb.Verb[In, Out], input func(args []string) In, human func(Out)) *cobra.Command {
	cmd.RunE = func(cmd *cobra.Command, args []string) error { return perform(cmd.Context(), a, v, input(args), human) }
	return a.withJSON(cmd)
}

func perform[In, Out any](ctx context.Context, a *app, v verb.Verb[In, Out], in In, human func(Out)) error {
	out, err := call(ctx, a, v, in)
	if err != nil {
		return err
	}
	return show(a, out, func() { human(out) })
}

func byID(args []string) verb.WorkID { return verb.WorkID{ID: args[0]} }

// listing is [face] for a list that takes --all.
func listing[Out any](a *app, short string, v verb.Verb[verb.WorkFilter, Out], human func(Out)) *cobra.Command {
	var filter verb.WorkFilter
	cmd := &cobra.Command{Use: "list", Short: short, Args: cobra.NoArgs}
	cmd.Flags().BoolVar(&filter.All, "all", false, "include what has ended")
	return face(a, cmd, v, func([]string) verb.WorkFilter { return filter }, human)
}

// printMade shows a script the id of something new, and a person a sentence that begins with it.
func (a *app) printMade(id, format string) {
	if !a.out.Terminal {
		format = "%s"
	}
	a.out.Linef(format, id)
}

func required(cmd *cobra.Command, flags ...string) {
	for _, flag := range flags {
		_ = cmd.MarkFlagRequired(flag) // It fails only for a flag that does not exist.
	}
}

func (a *app) goalAdd() *cobra.Command {
	cmd := &cobra.Command{Use: "add TITLE --done-when TEXT", Short: "Add a goal", Args: cobra.ExactArgs(1)}
	doneWhen := cmd.Flags().String("done-when", "", "what you will see once it is met")
	required(cmd, "done-when")
	return face(a, cmd, verb.GoalAdd(), func(args []string) verb.GoalInput { return verb.GoalInput{Title: args[0], DoneWhen: *doneWhen} },
		func(goal state.Aim) { a.printMade(goal.ID, "Added goal %s. Next: `corpus blueprint add %[1]s TITLE`.") })
}

func (a *app) blueprintAdd() *cobra.Command {
	return face(a, &cobra.Command{Use: "add GOAL TITLE", Short: "Add a blueprint", Args: cobra.ExactArgs(2)}, verb.BlueprintAdd(),
		func(args []string) verb.BlueprintInput { return verb.BlueprintInput{Goal: args[0], Title: args[1]} },
		func(blueprint state.Aim) {
			a.printMade(blueprint.ID, "Added blueprint %s. Next: `corpus part add %[1]s TITLE`.")
		})
}

func (a *app) partAdd() *cobra.Command {
	cmd := &cobra.Command{Use: "add BLUEPRINT TITLE", Short: "Add a part", Args: cobra.ExactArgs(2)}
	needs := cmd.Flags().StringSlice("needs", nil, "the `ID` of a part or request that must land first")
	return face(a, cmd, verb.PartAdd(), func(args []string) verb.PartInput {
		return verb.PartInput{Blueprint: args[0], Title: args[1], Needs: *needs}
	},
		func(part state.Aim) {
			a.printMade(part.ID, "Added part %s. Next: `corpus request add TITLE --part %[1]s`.")
		})
}

func (a *app) goalList() *cobra.Command {
	return listing(a, "Show the goals and all that is below them", verb.GoalList(), func(list verb.Goals) {
		if a.printOutlines(0, list.Goals); len(list.Goals) == 0 {
			a.out.Linef("No goals.")
		}
	})
}

func (a *app) printOutlines(depth int, outlines []work.Outline) {
	for _, o := range outlines {
		a.printLink(depth, o.Link)
		a.printOutlines(depth+1, o.Below)
	}
}

func (a *app) printLink(depth int, link work.Link) {
	a.out.Printf(term.Bold, "%s%s %s", strings.Repeat("  ", depth), link.Kind, link.ID)
	a.out.Printf(term.Faint, "  %s", link.Status)
	a.out.Linef("  %s", strings.Join(strings.Fields(link.Title), " "))
}

func (a *app) goalAccept() *cobra.Command {
	cmd := &cobra.Command{Use: "accept GOAL --evidence TEXT", Short: "Close a goal as met", Args: cobra.ExactArgs(1)}
	evidence := cmd.Flags().String("evidence", "", "what you saw")
	required(cmd, "evidence")
	return face(a, cmd, verb.GoalAccept(), func(args []string) verb.AcceptInput { return verb.AcceptInput{Goal: args[0], Evidence: *evidence} },
		func(acceptance state.Acceptance) {
			if a.out.Linef("Accepted."); len(acceptance.Unlanded) > 0 {
				a.notef(term.Warn, "The record says that these parts had not landed: %s.", strings.Join(acceptance.Unlanded, ", "))
			}
		})
}

// scopeFlag is --scope PATH...: it can be repeated, and words that follow it are further paths.
type scopeFlag struct {
	flags *pflag.FlagSet
	paths *[]string
	// before is the number of arguments that came before its first use.
	before int
}

func (s *scopeFlag) String() string { return strings.Join(*s.paths, " ") }
func (s *scopeFlag) Type() string   { return "PATH..." }

func (s *scopeFlag) Set(path string) error {
	if len(*s.paths) == 0 {
		s.before = s.flags.NArg()
	}
	*s.paths = append(*s.paths, path)
	return nil
}

// termFlags gives a command the flags that set a request's terms. It returns a
// function that picks the command's own arguments, which cmd.Args checks, from the paths.
func termFlags(cmd *cobra.Command, terms *verb.Terms) (own func(args []string) []string) {
	flags := cmd.Flags()
	scope := &scopeFlag{flags: flags, paths: &terms.Scope}
	flags.StringVar(&terms.DoneWhen, "done-when", "", "what a reviewer can observe once it is done")
	flags.Var(scope, "scope", "what may change, from the repository's root: files, folders, globs, FILE.go#Declaration or FILE.md#Heading")
	flags.StringArrayVar(&terms.Checks, "check", nil, "a shell `COMMAND` that must pass, besides org.checks")
	seatFlags(cmd, &terms.Hands, &terms.Eyes)
	own = func(args []string) []string { return args[:cmp.Or(scope.before, len(args))] }
	check := cmd.Args
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		terms.Scope = append(terms.Scope, args[len(own(args)):]...)
		return check(cmd, own(args))
	}
	return own
}

func seatFlags(cmd *cobra.Command, hands, eyes *string) {
	cmd.Flags().StringVar(hands, "hands", "", "the `SEAT` that makes it, if not the builder")
	cmd.Flags().StringVar(eyes, "eyes", "", "the `SEAT` that reviews it, if not the reviewer")
}

func (a *app) requestAdd() *cobra.Command {
	var in verb.RequestInput
	cmd := &cobra.Command{Use: "add TITLE --done-when TEXT --scope PATH...", Short: "Write the contract for one change", Args: cobra.ExactArgs(1)}
	termFlags(cmd, &in.Terms)
	cmd.Flags().StringVar(&in.Text, "text", "", "all else that the maker needs to know")
	cmd.Flags().StringVar(&in.Part, "part", "", "the `PART` that it delivers")
	cmd.Flags().StringSliceVar(&in.Needs, "needs", nil, "the `ID` of a part or request that must land first")
	required(cmd, "done-when", "scope")
	return face(a, cmd, verb.RequestAdd(), func(args []string) verb.RequestInput {
		in.Title = args[0]
		return in
	}, func(r state.Request) { a.printMade(r.ID, "Added request %s. Next: `corpus job start %[1]s`.") })
}

func (a *app) requestRevise() *cobra.Command {
	var in verb.ReviseInput
	cmd := &cobra.Command{Use: "revise REQUEST", Short: "Replace some of a request's terms, as a new revision", Args: cobra.ExactArgs(1)}
	termFlags(cmd, &in.Terms)
	cmd.Flags().StringVar(&in.Title, "title", "", "one line, which becomes the commit's subject")
	cmd.Flags().StringVar(&in.Text, "text", "", "all else that the maker needs to know")
	cmd.MarkFlagsOneRequired("title", "text", "done-when", "scope", "check", "hands", "eyes")
	return face(a, cmd, verb.RequestRevise(), func(args []string) verb.ReviseInput {
		in.ID = args[0]
		return in
	}, func(r state.Request) {
		a.out.Linef("Request %s is at revision %d. `corpus when %[1]s` says what comes next.", r.ID, r.Revision)
	})
}

func (a *app) requestList() *cobra.Command {
	return listing(a, "List the requests", verb.RequestList(), a.printRequests)
}

func (a *app) ready() *cobra.Command {
	return face(a, &cobra.Command{Use: "ready", Short: "List the requests that could start, and start none", Args: cobra.NoArgs},
		verb.Ready(), func([]string) verb.None { return verb.None{} }, a.printRequests)
}

func (a *app) printRequests(list verb.Requests) {
	var rows [][]term.Cell
	for _, r := range list.Requests {
		rows = append(rows, []term.Cell{
			{Style: term.Bold, Text: r.ID}, {Text: string(r.Status)}, {Text: r.Title}, {Text: cmp.Or(strings.Join(r.Scope, ", "), "-")}, {Style: term.Faint, Text: r.Part},
		})
	}
	if len(rows) == 0 {
		a.notef(term.Plain, "There are none.")
		return
	}
	a.out.Table([]string{"REQUEST", "STATUS", "TITLE", "SCOPE", "PART"}, rows)
}

func (a *app) withdraw() *cobra.Command {
	return face(a, &cobra.Command{Use: "withdraw ID", Short: "Withdraw a request, part, blueprint or goal, and cancel its jobs", Args: cobra.ExactArgs(1)},
		verb.Withdraw(), byID, func(withdrawn verb.WorkID) {
			a.out.Linef("Withdrew %s. Its record stays: `corpus story %[1]s`.", withdrawn.ID)
		})
}

func (a *app) when() *cobra.Command {
	return face(a, &cobra.Command{Use: "when ID", Short: "Follow a goal, request or obligation to the first thing not landed", Args: cobra.ExactArgs(1)},
		verb.When(), byID, func(way work.Way) {
			for depth, link := range way.Path {
				a.printLink(depth, link)
			}
			a.out.Linef("%s", way.Next)
		})
}

func (a *app) story() *cobra.Command {
	return face(a, &cobra.Command{Use: "story ID", Short: "Gather all that is on record about a request or a goal", Args: cobra.ExactArgs(1)},
		verb.Story(), byID, func(story work.Story) { a.out.Print(term.Plain, story.Text()) })
}
