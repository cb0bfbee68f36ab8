package supervisor

import (
	"context"

	"corpus/internal/squad"
	"corpus/plugins/hostpb"
)

const apartNotice = "\n## This task\n\nIt is done apart from the organisation: your desk, locker, colleagues and `corpus` tools " +
	"are out of reach. Work in the folder that you start in, and put the result in your answer.\n"

// equip gives the run its revision of the seat's squad, which it keeps to its end.
func (s *supervisor) equip(ctx context.Context, order *hostpb.Start, can *hostpb.Capabilities) error {
	if s.Place.Apart {
		order.Charter += apartNotice
	}
	if s.Seat().Squad == "" {
		return nil
	}
	revision, dir, err := s.r.UnpackSquad(ctx, s.Assignment)
	if err != nil {
		return err
	}
	s.room.Env = append(s.room.Env, squad.Variable+"="+dir)
	squad.Equip(order, can, revision, dir)
	return nil
}
