package supervisor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"time"

	"corpus/plugins/hostpb"
	"corpus/state"
)

const preconditionTimeout = time.Minute

// takeTurn runs one turn to its end. An error ends the run, and the turn with it.
func (s *supervisor) takeTurn(ctx context.Context, turn state.Message) error {
	prompt, begun, err := s.r.BeginTurn(ctx, turn, s.reader)
	if err != nil {
		return err
	}
	if !begun {
		s.tend(ctx)
		s.await(ctx, time.After(restAfter))
		return nil
	}
	s.lastTurn.Store(turn.ID)
	s.journal.beginTurn(turn.ID)
	s.journal.add(state.EventPrompt, state.Detail{Name: turn.Sender, Text: prompt.Text})
	if prompt.Remark != nil {
		s.journal.note(prompt.Remark.Error())
	}

	end, proceed := s.prepare(ctx, turn)
	if proceed {
		s.send(&hostpb.Order{Order: &hostpb.Order_Turn{Turn: &hostpb.Turn{Text: prompt.Text, Sender: turn.Sender, Prompt: prompt.Full, Allow: turn.Allow}}})
		if end, err = s.watchTurn(ctx); err != nil || s.gone != nil {
			return err
		}
	}
	s.reader.Blank = s.reader.Blank && end.Outcome != state.OutcomeOK
	s.saveMemory()
	if err := s.journal.report(ctx, state.EventTurnEnd, end); err != nil {
		return err
	}
	s.journal.beginTurn(0)
	s.tend(ctx)
	return nil
}

func (s *supervisor) tend(ctx context.Context) {
	if err := s.r.Tend(ctx); err != nil {
		s.journal.note(err.Error())
	}
}

// prepare does what comes before the prompt. If the turn is not to proceed, it says how it ends.
func (s *supervisor) prepare(ctx context.Context, turn state.Message) (end state.Detail, proceed bool) {
	if err := s.fillTree(ctx, turn); err != nil {
		return failed(err), false
	}
	if turn.Cause != state.Schedule || s.Seat().Precondition == "" {
		return end, true
	}
	ctx, cancel := context.WithTimeout(ctx, preconditionTimeout)
	defer cancel()
	cmd := exec.CommandContext(ctx, "sh", "-c", s.Seat().Precondition)
	err := s.room.Start(cmd)
	if err == nil {
		err = cmd.Wait()
	}
	var exit *exec.ExitError
	switch {
	case err == nil:
		return end, true
	case errors.As(err, &exit) && exit.ExitCode() == 1:
		return state.Detail{Outcome: state.OutcomeSkipped}, false
	default:
		return failed(fmt.Errorf("its precondition did not answer with status 0 or 1: %w", err)), false
	}
}

// watchTurn waits for the turn to end, and interrupts it when it must. Its timers
// do not run while the machine sleeps.
func (s *supervisor) watchTurn(ctx context.Context) (state.Detail, error) {
	deadline := time.After(s.Seat().Timeout.Std())
	s.inTurn, s.interrupted = true, ""
	defer func() { s.inTurn = false }()
	for interrupted := ""; ; {
		what := s.await(ctx, deadline)
		var why string
		switch {
		case s.gone != nil:
			return state.Detail{}, nil
		case what.kind == state.EventTurnEnd:
			if what.detail.Outcome == state.OutcomeInterrupted {
				what.detail.Text = cmp.Or(s.interrupted, what.detail.Text)
			}
			return what.detail, nil
		case what.timeout && interrupted != "":
			return state.Detail{}, fmt.Errorf("%s, and its host ignored the interrupt", interrupted)
		case what.timeout:
			why = fmt.Sprintf("it reached its timeout of %s", s.Seat().Timeout)
		default:
			why = cmp.Or(s.interrupted, s.reasonToInterrupt(ctx))
		}
		if why != "" && interrupted == "" {
			interrupted, deadline = why, time.After(grace)
			s.interrupt(why)
		}
	}
}

// interrupt tells the host, once, to end its turn.
func (s *supervisor) interrupt(why string) {
	if s.inTurn && s.interrupted == "" {
		s.interrupted = why
		s.send(&hostpb.Order{Order: &hostpb.Order_Interrupt{Interrupt: &hostpb.Interrupt{}}})
	}
}

// unmetered ends the turn while the store fails, as on a full disk: no limit could stop it.
func (s *supervisor) unmetered(cause error) {
	s.interrupt("its spend could not be recorded: " + cause.Error())
}

func (s *supervisor) reasonToInterrupt(ctx context.Context) string {
	orders, err := s.r.Orders(ctx, s.Run.ID)
	switch {
	case s.terminated:
		return "its supervisor was told to end"
	case err != nil:
		return err.Error()
	case s.journal.overflowed():
		return fmt.Sprintf("its output is over the limit of %d MiB for one turn", maxOutput>>20)
	}
	return cmp.Or(orders.Turn.Cancel, string(orders.Stop))
}
