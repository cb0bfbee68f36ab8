package hosts

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"

	"google.golang.org/grpc/status"
)

// Login runs the agent program's own sign-in on the process's terminal. It is confined
// like a run, since seats can write the state folder from which it takes its settings.
func (t Trial) Login(ctx context.Context) error {
	if !t.Binary.Description.GetCapabilities().GetLogin() {
		return fmt.Errorf("host %s has no login: if it needs a key, name the key's variable in its env", t.Seat.Host)
	}
	return t.Stage(func(s Stage) error {
		login, err := s.Login(ctx, s.Start)
		if err != nil || len(login.GetArgv()) == 0 {
			return errors.New(cmp.Or(status.Convert(err).Message(), "its plugin gave no command"))
		}
		program := login.GetArgv()[0]
		if strings.Contains(program, "/") {
			program = t.Project.Resolve(program)
		}
		cmd := exec.CommandContext(ctx, program, login.GetArgv()[1:]...)
		cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
		for name, value := range login.GetEnv() {
			cmd.Env = append(cmd.Env, name+"="+value)
		}
		if err = s.Room.Start(cmd); err == nil {
			err = cmd.Wait()
		}
		if err != nil {
			return fmt.Errorf("the login did not succeed: %w", err)
		}
		return nil
	})
}
