package hosttest

import (
	"testing"

	"google.golang.org/protobuf/proto"

	"corpus/plugins/host"
	"corpus/plugins/hostpb"
)

// Output returns an output for fuzzing the code that reads a program's messages. It
// fails the test on an event that could not be sent to corpus, which would end the run.
func Output(tb testing.TB) *host.Output {
	tb.Helper()
	return host.NewOutput(func(event *hostpb.Event) {
		if _, err := proto.Marshal(event); err != nil {
			tb.Errorf("the event %v cannot be sent: %v", event, err)
		}
	})
}
