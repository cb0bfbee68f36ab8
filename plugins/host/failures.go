package host

import (
	"fmt"
	"net/http"
	"time"

	"corpus/plugins/hostpb"
)

// Refused returns the failure for an HTTP status which says that the account cannot be
// used now, and nil for any other. Wait is the time until a limit resets, if known.
func Refused(status int, text string, wait time.Duration) error {
	switch status {
	case http.StatusUnauthorized:
		return hostpb.Failf(hostpb.Failure_LOGIN_EXPIRED, "the model's API refused the login or key: %s", text)
	case http.StatusTooManyRequests:
		limit := hostpb.Failf(hostpb.Failure_RATE_LIMITED, "the model's API is rate limited: %s", text)
		limit.RetryAfterMs = max(wait.Milliseconds(), 0)
		return limit
	}
	return nil
}

// NotAttached returns the failure of a run whose MCP server did not attach.
func NotAttached(server, why string) error {
	return fmt.Errorf("the MCP server %q did not attach (%s): fix it, or remove it from the seat's mcp", server, why)
}

// CheckLane refuses a run in which nobody would pay, since actual is empty, or in
// which the account is not of the kind that the roster declares.
func CheckLane(start *Start, actual string) error {
	switch declared := start.GetLane(); {
	case actual == "":
		return hostpb.Failf(hostpb.Failure_LOGIN_EXPIRED, "the program is not signed in: run `corpus host login %s`, or name a key's variable in the host's env", start.GetHost())
	case declared != "" && declared != hostpb.LaneLocal && declared != actual:
		return fmt.Errorf("the roster says that the %s lane pays, but the program would use the %s lane: change the host's lane, its env or its login", declared, actual)
	}
	return nil
}
