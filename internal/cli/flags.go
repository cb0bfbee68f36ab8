package cli

import (
	"errors"
	"math"

	"github.com/spf13/cobra"

	"corpus/internal/term"
	"corpus/spec"
)

// withLimit gives a list the --limit flag.
func withLimit(cmd *cobra.Command, n *uint, usual uint) *cobra.Command {
	cmd.Flags().UintVarP(n, "limit", "n", usual, "show at most `N`, or with 0 all")
	return cmd
}

func (a *app) noteMore(more bool) {
	if more {
		a.notef(term.Warn, "There are more: raise --limit, or set it to 0 for all.")
	}
}

// optional returns an argument that may be left out.
func optional(args []string) string {
	if len(args) == 0 {
		return ""
	}
	return args[0]
}

// limit reads a flag for which 0 means no limit.
func limit(n uint) int {
	if n == 0 || n > math.MaxInt32 {
		return math.MaxInt32
	}
	return int(n)
}

func required(cmd *cobra.Command, flags ...string) {
	for _, flag := range flags {
		_ = cmd.MarkFlagRequired(flag) // It fails only for a flag that does not exist.
	}
}

// given returns a flag's value if it was set, and otherwise nil.
func given[T any](cmd *cobra.Command, flag string, value *T) *T {
	if cmd.Flags().Changed(flag) {
		return value
	}
	return nil
}

// durationFlag is a flag that reads a duration as a roster does.
type durationFlag spec.Duration

func (d *durationFlag) String() string { return spec.Duration(*d).String() }
func (*durationFlag) Type() string     { return "duration" }

func (d *durationFlag) Set(text string) error {
	if (*spec.Duration)(d).UnmarshalText([]byte(text)) != nil || *d <= 0 {
		return errors.New(`want a duration such as "90s", "30m", "12h", "7d" or "2w"`)
	}
	return nil
}
