package agents

import "errors"

func leaveNetwork() error { return errors.New("that takes a Linux network namespace") }
