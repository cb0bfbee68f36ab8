package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"

	"corpus/plugins/host"
)

// server is opencode's own HTTP server, which tells what its ACP side does not.
type server struct{ address, password, dir string }

// open makes a request: a POST if there is a body, and otherwise a GET.
func (s server) open(ctx context.Context, path string, body host.Object) (io.ReadCloser, error) {
	method, content := http.MethodGet, []byte(nil)
	if body != nil {
		method = http.MethodPost
		content, _ = json.Marshal(body) // It holds only strings.
	}
	request, err := http.NewRequestWithContext(ctx, method, "http://"+s.address+path+"?directory="+url.QueryEscape(s.dir), bytes.NewReader(content))
	if err != nil {
		return nil, err
	}
	request.SetBasicAuth("opencode", s.password)
	request.Header.Set("Content-Type", "application/json")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	if response.StatusCode != http.StatusOK {
		_ = response.Body.Close()
		return nil, fmt.Errorf("opencode's server answered %s to %s", response.Status, path)
	}
	return response.Body, nil
}

func (s server) get(ctx context.Context, path string, result any) error {
	body, err := s.open(ctx, path, nil)
	if err != nil {
		return err
	}
	defer body.Close()
	return json.NewDecoder(body).Decode(result)
}

// event is one of the server's. Which properties are set depends on its type.
type event struct {
	Type       string
	Properties struct {
		ID, SessionID string
		Info          message
		Part          part
		Status        struct {
			Type, Message string
			Attempt       int
			Next          int64
		}
		Error struct {
			Name string
			Data struct {
				Message    string
				StatusCode int
			}
		}
		Permission string
		Patterns   []string
	}
}

type message struct{ ID, Role, Agent, ProviderID, ModelID string }

type part struct {
	ID, MessageID, Type string
	Text                string
	Time                struct{ End int64 }

	Tool, CallID string
	State        struct {
		Status, Output, Error string
		Input                 json.RawMessage
	}

	Cost   float64
	Tokens struct {
		Input, Output, Reasoning int64
		Cache                    struct{ Read, Write int64 }
	}
}
