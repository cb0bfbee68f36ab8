package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"corpus/internal/importer"
	"corpus/internal/lab"
	"corpus/internal/squad"
	"corpus/internal/term"
	"corpus/internal/transcript"
	"corpus/internal/verb"
	"corpus/reconciler"
	"corpus/spec"
)

func (a *app) squad() *cobra.Command {
	return parent("squad", "Revise, restore and import packages of agents", groupChange,
		a.squadList(), a.squadRevise(), a.squadHistory(), a.squadRestore(), a.squadWithdraw(), a.squadImport(), a.squadAdd())
}

// inLab wraps the body of a command that changes squads and that no seat may use.
func (a *app) inLab(run func(ctx context.Context, l lab.Lab, args []string) error) runFunc {
	return a.asOperator(func(ctx context.Context, r *reconciler.Reconciler, args []string) error {
		return run(ctx, lab.Lab{Reconciler: r}, args)
	})
}

func (a *app) squadList() *cobra.Command {
	return a.withJSON(&cobra.Command{
		Use: "list", Short: "List the installed squads", Args: cobra.NoArgs,
		RunE: a.inLab(func(ctx context.Context, l lab.Lab, _ []string) error {
			squads, err := l.Squads(ctx)
			if err != nil {
				return err
			}
			return show(a, map[string][]lab.Summary{"squads": squads}, func() {
				var rows [][]term.Cell
				for _, s := range squads {
					rows = append(rows, cells(s.Name, reconciler.Short(s.Installed), strings.Join(s.Agents, ", "), strings.Join(s.Seats, ", ")))
				}
				a.out.Table([]string{"SQUAD", "REVISION", "AGENTS", "SEATS"}, rows)
			})
		}),
	})
}

func cells(texts ...string) (row []term.Cell) {
	for _, text := range texts {
		row = append(row, term.Cell{Text: text})
	}
	return row
}

// draftFlags say where the changes to a squad come from.
type draftFlags struct {
	from, by         string
	remove, replaces []string
}

func (d *draftFlags) addTo(cmd *cobra.Command) *cobra.Command {
	cmd.Flags().StringVar(&d.from, "from", "", "lay the files of `DIR` over the squad's")
	cmd.Flags().StringArrayVar(&d.remove, "remove", nil, "delete the squad's file at `PATH`")
	cmd.Flags().StringVar(&d.by, "by", "", "have `SEAT` draft the changes")
	cmd.Flags().StringArrayVar(&d.replaces, "replaces", nil, "the `TEXT` of an instruction that is rewritten, and must be gone")
	cmd.MarkFlagsOneRequired("from", "by", "remove")
	cmd.MarkFlagsMutuallyExclusive("by", "from")
	cmd.MarkFlagsMutuallyExclusive("by", "remove")
	return cmd
}

// overlay reads the folder in this process, so that a seat gets only what it can read itself.
func (d *draftFlags) overlay(ctx context.Context, a *app) (squad.Overlay, error) {
	if d.from == "" {
		return squad.Overlay{Remove: d.remove}, nil
	}
	if err := a.checkPaths(ctx, d.from); err != nil {
		return squad.Overlay{}, err
	}
	files, err := squad.Read(d.from, ".")
	if err != nil {
		return squad.Overlay{}, fmt.Errorf("read the changed files in %s: %w", d.from, err)
	}
	return squad.NewOverlay(files, d.remove), nil
}

func (a *app) squadRevise() *cobra.Command {
	var draft draftFlags
	var words string
	cmd := draft.addTo(a.withJSON(&cobra.Command{
		Use: "revise NAME --feedback TEXT (--from DIR | --by SEAT)", Short: "Propose a revision that follows a lasting preference", Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			feedback := lab.Feedback{Squad: args[0], Words: words, Replaces: draft.replaces}
			if draft.by != "" {
				return a.inLab(func(ctx context.Context, l lab.Lab, _ []string) error {
					return a.showProposed(l.ReviseBy(ctx, feedback, draft.by))
				})(cmd, args)
			}
			var err error
			if feedback.Overlay, err = draft.overlay(cmd.Context(), a); err != nil {
				return err
			}
			return a.showProposed(call(cmd.Context(), a, verb.SquadRevise(), feedback))
		},
	}))
	cmd.Flags().StringVar(&words, "feedback", "", "the preference, in the operator's own words, as `TEXT`")
	required(cmd, "feedback")
	return cmd
}

func (a *app) showProposed(p lab.Proposed, err error) error {
	if err != nil {
		return err
	}
	return show(a, p, func() {
		a.out.Linef("%s", p.ID)
		what := fmt.Sprintf("%s of %s, %s -> %s", p.Operation, p.Squad, reconciler.Short(p.Before), reconciler.Short(p.After))
		if p.Untested {
			what += ", untested"
		}
		if p.Applied {
			a.notef(term.Plain, "Applied already, with this receipt: %s.", what)
		} else {
			a.notef(term.Plain, "Proposed: %s. Next: `corpus plan` shows it, and `corpus confirm %s` accepts it.", what, reconciler.Short(p.ID))
		}
	})
}

func (a *app) squadHistory() *cobra.Command {
	return a.withJSON(&cobra.Command{
		Use: "history NAME", Short: "List a squad's revisions and their receipts, oldest first", Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			h, err := call(cmd.Context(), a, verb.SquadHistory(), verb.SquadInput{Squad: args[0]})
			if err != nil {
				return err
			}
			return show(a, h, func() {
				a.out.Printf(term.Bold, "Installed: %s\n\n", cmp.Or(h.Installed, "nothing"))
				a.printSquadChanges("RECEIPT", h.Receipts)
				if len(h.Proposals) > 0 {
					a.out.Linef("")
					a.printSquadChanges("PROPOSAL", h.Proposals)
				}
			})
		},
	})
}

func (a *app) printSquadChanges(title string, changes []lab.Change) {
	var rows [][]term.Cell
	for _, c := range changes {
		why := c.Evidence
		if c.Feedback != "" {
			why = "untested: " + c.Feedback
		} else if c.Cites != "" {
			why = "cites " + reconciler.Short(c.Cites)
		}
		if c.Status != "" {
			why = "(" + c.Status + ") " + why
		}
		rows = append(rows, cells(reconciler.Short(c.ID), c.At.Local().Format(time.DateTime), string(c.Operation),
			reconciler.Short(c.Before), reconciler.Short(c.After), transcript.Fold(why)))
	}
	a.out.Table([]string{title, "WHEN", "OPERATION", "BEFORE", "AFTER", "WHY"}, rows)
}

func (a *app) squadRestore() *cobra.Command {
	var receipt string
	var toAfter bool
	cmd := a.withJSON(&cobra.Command{
		Use: "restore NAME --receipt ID", Short: "Propose going back to the revision that a receipt replaced", Args: cobra.ExactArgs(1),
		RunE: a.inLab(func(ctx context.Context, l lab.Lab, args []string) error {
			return a.showProposed(l.Restore(ctx, args[0], receipt, toAfter))
		}),
	})
	cmd.Flags().StringVar(&receipt, "receipt", "", "the `ID` of the receipt to cite")
	cmd.Flags().BoolVar(&toAfter, "installed", false, "go back to what the receipt installed instead")
	required(cmd, "receipt")
	return cmd
}

func (a *app) squadWithdraw() *cobra.Command {
	return &cobra.Command{
		Use: "withdraw ID", Short: "Decline a proposed revision, promotion or restoration", Args: cobra.ExactArgs(1),
		RunE: a.inLab(func(ctx context.Context, l lab.Lab, args []string) error {
			err := l.Withdraw(ctx, args[0])
			if err == nil {
				a.notef(term.Plain, "Withdrawn. `corpus plan` shows what remains.")
			}
			return err
		}),
	}
}

func (a *app) squadImport() *cobra.Command {
	var name string
	cmd := a.withJSON(&cobra.Command{
		Use: "import DIR", Short: "Convert an OpenCorvus Expert Squad, or Claude Code agents and skills", Args: cobra.ExactArgs(1),
		RunE: a.inLab(func(ctx context.Context, l lab.Lab, args []string) error {
			if err := a.checkPaths(ctx, args[0]); err != nil {
				return err
			}
			return a.showImported(importer.Import(args[0], l.Project.Checkout, name))
		}),
	})
	cmd.Flags().StringVar(&name, "name", "", "the squad's `NAME`, if not its own")
	return cmd
}

func (a *app) squadAdd() *cobra.Command {
	return a.withJSON(&cobra.Command{
		Use: "add NAME", Short: "Copy in a squad that comes with corpus: review or evolution-lab", Args: cobra.ExactArgs(1),
		RunE: a.inLab(func(_ context.Context, l lab.Lab, args []string) error {
			return a.showImported(importer.Shipped(l.Project.Checkout, args[0]))
		}),
	})
}

func (a *app) showImported(imported importer.Imported, err error) error {
	if err != nil {
		return err
	}
	return show(a, imported, func() {
		a.out.Linef("Wrote %s, with %s and %s.", imported.Dir, count(len(imported.Agents), "agent"), count(len(imported.Skills), "skill"))
		for _, what := range imported.Unmapped {
			a.printIndented(term.Warn, "Not mapped: ", what)
		}
		a.notef(term.Plain, "Next: read it, declare `squads: %q: {}`, and run `corpus plan`.", imported.Name)
	})
}

func (a *app) evaluateSquad() *cobra.Command {
	return &cobra.Command{
		Use: reconciler.LoadSquadCommand, Hidden: true, Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			var draft reconciler.Draft
			if err := json.NewDecoder(a.in).Decode(&draft); err != nil {
				return err
			}
			return term.JSONLine(a.out, spec.LoadSquad(draft.Name, draft.Files))
		},
	}
}
