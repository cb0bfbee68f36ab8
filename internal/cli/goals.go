package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"corpus/internal/plain"
	"corpus/internal/term"
	"corpus/internal/verb"
	"corpus/internal/work"
	"corpus/state"
)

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
	a.out.Linef("  %s", plain.Line(link.Title))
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
