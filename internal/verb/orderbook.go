package verb

import (
	"context"

	"corpus/internal/orderbook"
	"corpus/reconciler"
	"corpus/state"
)

// ObligationListInput chooses obligations.
type ObligationListInput struct {
	Seat  string `json:"seat,omitempty" jsonschema:"only this seat's; every seat's by default"`
	All   bool   `json:"all,omitempty" jsonschema:"the closed ones too, after the open"`
	Limit int    `json:"limit,omitempty"`
}

// ObligationListOutput lists open obligations, most urgent first, and then any closed ones, newest first.
type ObligationListOutput struct {
	Obligations []state.Obligation `json:"obligations"`
	// More is set if the limit has left some out.
	More bool `json:"more,omitempty"`
}

// ObligationList lists obligations.
func ObligationList() Verb[ObligationListInput, ObligationListOutput] {
	return Verb[ObligationListInput, ObligationListOutput]{
		Name: "obligation_list", For: Anyone, ReadOnly: true, Description: "List open obligations, most urgent first.",
		run: func(ctx context.Context, r *reconciler.Reconciler, _ Caller, in ObligationListInput) (out ObligationListOutput, err error) {
			err = r.Store.View(ctx, func(tx *state.Tx) error {
				size := pageSize(in.Limit)
				rows := tx.OrderBook(in.Seat, size+1)
				if in.All {
					rows = append(rows, tx.Shelf(in.Seat, size+1-len(rows))...)
				}
				out.Obligations, out.More = page(rows, size)
				return checkKnown(tx, in.Seat)
			})
			return out, err
		},
	}
}

// ObligationShowOutput is one obligation and the latest findings about it.
type ObligationShowOutput struct {
	state.Obligation
	Findings []state.Finding `json:"findings,omitempty"`
}

// ObligationShow shows one obligation.
func ObligationShow() Verb[IDInput, ObligationShowOutput] {
	return Verb[IDInput, ObligationShowOutput]{
		Name: "obligation_show", For: Anyone, ReadOnly: true, Description: "Show one obligation, open or closed, with the findings about it.",
		run: func(ctx context.Context, r *reconciler.Reconciler, _ Caller, in IDInput) (out ObligationShowOutput, err error) {
			err = r.Store.View(ctx, func(tx *state.Tx) (err error) {
				if out.Obligation, err = findObligation(tx, in.ID); err == nil {
					out.Findings = tx.Findings(out.ID, pageSize(0))
				}
				return err
			})
			return out, err
		},
	}
}

// ObligationCheckInput chooses the order books to check.
type ObligationCheckInput struct {
	Seat string `json:"seat,omitempty" jsonschema:"only this seat's; every seat's by default"`
}

// ObligationCheckOutput lists what is wrong.
type ObligationCheckOutput struct {
	Problems []orderbook.Problem `json:"problems"`
}

// ObligationCheck finds the obligations that need attention.
func ObligationCheck() Verb[ObligationCheckInput, ObligationCheckOutput] {
	return Verb[ObligationCheckInput, ObligationCheckOutput]{
		Name: "obligation_check", For: Anyone, ReadOnly: true,
		Description: "Find obligations that are overdue, whose carrier has landed or gone, or that wait for each other.",
		run: func(ctx context.Context, r *reconciler.Reconciler, _ Caller, in ObligationCheckInput) (out ObligationCheckOutput, err error) {
			err = r.Store.View(ctx, func(tx *state.Tx) error {
				out.Problems = orderbook.Check(tx, in.Seat, r.Now())
				return checkKnown(tx, in.Seat)
			})
			return out, err
		},
	}
}
