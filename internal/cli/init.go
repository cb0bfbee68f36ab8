package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"corpus/internal/project"
	"corpus/internal/starter"
	"corpus/internal/term"
	"corpus/reconciler"
	"corpus/spec"
)

const defaultDollars = "20"

// initAnswers are init's flags. On a terminal it asks for those that were not given.
type initAnswers struct {
	name, budget, key    string
	hosts, work, servers []string
	yes                  bool
}

func (a *app) initialise() *cobra.Command {
	var answers initAnswers
	cmd := &cobra.Command{
		Use: "init", Short: "Write a starting roster, from your answers and the repository's history", GroupID: groupSetup, Args: cobra.NoArgs,
		RunE: a.asOperator(func(ctx context.Context, r *reconciler.Reconciler, _ []string) error {
			if existing := spec.Sources(os.DirFS(r.Project.Checkout)); len(existing) > 0 {
				return fmt.Errorf("%s already declares an organisation, and init never overwrites one: edit it, then run `corpus plan`", existing[0])
			}
			return a.start(ctx, r, answers)
		}),
	}
	flags := cmd.Flags()
	flags.StringVar(&answers.name, "name", "", "the organisation's name (default the repository's)")
	flags.StringSliceVar(&answers.hosts, "host", nil, "hosts with a model, from claude, codex, gemini and opencode, or exec for none (default those installed)")
	flags.StringVar(&answers.budget, "budget", "", "`DOLLARS` a day (default "+defaultDollars+")")
	flags.StringArrayVar(&answers.work, "work", nil, "recurring work that needs a seat, in your own `WORDS`")
	flags.StringSliceVar(&answers.servers, "mcp", nil, "servers from .mcp.json to give the seats")
	flags.StringVar(&answers.key, "key", "", "how to keep your key, if you have none: plain, passphrase or hardware")
	flags.BoolVarP(&answers.yes, "yes", "y", false, "ask nothing")
	return cmd
}

func (a *app) start(ctx context.Context, r *reconciler.Reconciler, answers initAnswers) error {
	survey, err := starter.Look(ctx, r.Project)
	if err != nil {
		return err
	}
	offered := starter.Hosts(ctx, r.Catalog())
	var installed []string
	for _, host := range offered {
		if host.Installed {
			installed = append(installed, host.Name)
		}
	}
	interview := a.interactive() && !answers.yes
	if interview {
		if err := a.interview(ctx, &answers, survey, installed); err != nil {
			return err
		}
	}
	if answers.hosts == nil {
		answers.hosts = installed
	}
	choices, err := answers.choices(offered, survey)
	if err != nil {
		return err
	}
	choices.Name = cmp.Or(strings.TrimSpace(answers.name), filepath.Base(r.Project.Root))
	proposal := starter.Propose(survey, choices)
	source, err := proposal.Source()
	if err != nil {
		return err
	}
	drafts := map[string][]byte{spec.MainFile: []byte(source)}
	if err := spec.LoadWith(os.DirFS(r.Project.Checkout), r.Catalog().Plugins(ctx), drafts).Err(); err != nil {
		return fmt.Errorf("nothing was written, because the roster would not load:\n%s", err.Error())
	}
	if err := a.offerKey(ctx, answers.key, interview); err != nil {
		return err
	}
	if err := writeRoster(r.Project, source); err != nil {
		return err
	}
	a.printProposal(proposal)
	return nil
}

func (a *app) interview(ctx context.Context, answers *initAnswers, survey starter.Survey, installed []string) (err error) {
	ask := func(question string) (answer string) {
		if err == nil {
			answer, err = a.prompt(ctx, question)
		}
		return answer
	}
	if answers.hosts == nil {
		if named := ask(fmt.Sprintf("Which hosts, from claude, codex, gemini and opencode? [%s]", cmp.Or(strings.Join(installed, " "), "none is installed"))); named != "" {
			answers.hosts = strings.Fields(strings.ReplaceAll(named, ",", " "))
		}
	}
	if answers.budget == "" {
		answers.budget = ask("How many dollars may it spend in a day? [" + defaultDollars + "]")
	}
	for more := answers.work == nil; more; {
		work := ask("What work recurs often enough to need a seat? [nothing more]")
		if more = work != ""; more {
			answers.work = append(answers.work, work)
		}
	}
	if answers.servers != nil {
		return err
	}
	for _, name := range spec.Names(survey.Servers) {
		if isYes(ask("Give the seats the MCP server " + name + " from .mcp.json? [y/N]")) {
			answers.servers = append(answers.servers, name)
		}
	}
	return err
}

func (answers initAnswers) choices(offered []starter.Host, survey starter.Survey) (c starter.Choices, err error) {
	c.Work, c.Servers = slices.DeleteFunc(answers.work, func(w string) bool { return strings.TrimSpace(w) == "" }), answers.servers
	c.USD, err = strconv.ParseFloat(strings.TrimPrefix(cmp.Or(answers.budget, defaultDollars), "$"), 64)
	if err != nil || !(c.USD > 0 && c.USD <= 1e6) {
		return c, usagef("the budget is a number of dollars above 0, such as 12.50, not %q", answers.budget)
	}
	names := []string{"exec", "none"}
	for _, host := range offered {
		names = append(names, host.Name)
	}
	for i, name := range answers.hosts {
		at := slices.IndexFunc(offered, func(h starter.Host) bool { return h.Name == name })
		if !slices.Contains(names, name) {
			return c, usagef("there is no host %q (%s)", name, spec.Suggest(name, names))
		} else if at >= 0 && slices.Index(answers.hosts, name) == i {
			c.Hosts = append(c.Hosts, offered[at])
		}
	}
	for _, name := range c.Servers {
		if _, ok := survey.Servers[name]; !ok {
			return c, usagef(".mcp.json has no server %q (%s)", name, spec.Suggest(name, spec.Names(survey.Servers)))
		}
	}
	return c, nil
}

func (a *app) printProposal(p starter.Proposal) {
	rows := make([][]term.Cell, len(p.Seats))
	for i, seat := range p.Seats {
		rows[i] = []term.Cell{{Style: term.Bold, Text: seat.Name}, {Text: seat.Host}, {Text: seat.Reason}}
	}
	a.out.Table([]string{"SEAT", "HOST", "WHY"}, rows)
	for _, what := range p.LeftOut {
		a.out.Printf(term.Warn, "Left out %s.\n", what)
	}
	for _, host := range p.Hosts {
		if !host.Installed {
			a.out.Printf(term.Warn, "The host %s needs the program %s, which is not on PATH.\n", host.Name, host.Program)
		}
	}
	a.printIndented(term.Plain, "", p.Advice)
	a.out.Linef("Wrote %s. Next: read it, then `corpus doctor`, `corpus plan` and `corpus apply`.", spec.MainFile)
}

func writeRoster(p project.Project, text string) error {
	file, err := os.OpenFile(filepath.Join(p.Checkout, spec.MainFile), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return err
	}
	_, err = file.WriteString(text)
	return errors.Join(err, file.Close())
}
