package cli

import (
	"cmp"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"corpus/internal/term"
	"corpus/internal/verb"
	"corpus/internal/work"
	"corpus/state"
)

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
		verb.Ready(), noInput, a.printRequests)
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
