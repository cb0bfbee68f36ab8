// Package rpc is for hosts whose program speaks JSON-RPC, a message to a line, on its
// standard streams.
package rpc

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"

	"github.com/sourcegraph/jsonrpc2"

	"corpus/plugins/host"
)

// Error is a program's refusal of a call.
type Error struct {
	Method, Message string
	Code            int
}

func (e *Error) Error() string { return e.Method + ": " + e.Message }

// Handler is given the program's messages, one at a time and in order. It returns the
// answer to a request; without one, the request is refused, and is never left waiting.
type Handler func(method string, params json.RawMessage, request bool) host.Object

// Conn is a connection to a program.
type Conn struct {
	*host.Program
	conn *jsonrpc2.Conn
}

// Connect begins to read a program's messages.
func Connect(ctx context.Context, program *host.Program, handle Handler) *Conn {
	logger := jsonrpc2.SetLogger(log.New(io.Discard, "", 0)) // It would only tell of answers to cancelled calls.
	return &Conn{program, jsonrpc2.NewConn(context.WithoutCancel(ctx), stream{program}, handle, logger)}
}

// Handle implements [jsonrpc2.Handler].
func (h Handler) Handle(ctx context.Context, conn *jsonrpc2.Conn, r *jsonrpc2.Request) {
	var params json.RawMessage
	if r.Params != nil {
		params = *r.Params
	}
	answer := h(r.Method, params, !r.Notif)
	if r.Notif {
		return
	}
	// Reading must never wait on writing. If the program has gone, its output ends and says so.
	go func() {
		if answer == nil {
			_ = conn.ReplyWithError(ctx, r.ID, &jsonrpc2.Error{Code: jsonrpc2.CodeMethodNotFound, Message: "nobody is here to answer"})
		} else {
			_ = conn.Reply(ctx, r.ID, answer)
		}
	}()
}

// Call makes a request. It returns after the messages before its answer have been handled.
func Call[Result, Params any](ctx context.Context, c *Conn, method string, params Params) (result Result, err error) {
	var raw json.RawMessage
	var refusal *jsonrpc2.Error
	switch err := c.conn.Call(ctx, method, params, &raw); {
	case errors.As(err, &refusal):
		message := refusal.Message
		if refusal.Data != nil {
			message += " " + string(*refusal.Data)
		}
		return result, &Error{Method: method, Message: message, Code: int(refusal.Code)}
	case err != nil && ctx.Err() != nil:
		return result, ctx.Err()
	case err != nil:
		return result, c.Wait()
	}
	if err := json.Unmarshal(raw, &result); err != nil {
		return result, fmt.Errorf("%s: %w", method, err)
	}
	return result, nil
}

// Do makes a request whose result does not matter.
func (c *Conn) Do(ctx context.Context, method string, params host.Object) error {
	_, err := Call[json.RawMessage](ctx, c, method, params)
	return err
}

// Notify sends a notification. If the program has gone, the next call says so.
func (c *Conn) Notify(ctx context.Context, method string, params host.Object) {
	_ = c.conn.Notify(ctx, method, params)
}

type stream struct{ *host.Program }

func (s stream) ReadObject(v any) error  { return s.Receive(v) }
func (s stream) WriteObject(v any) error { return s.Send(v) }
func (stream) Close() error              { return nil }
