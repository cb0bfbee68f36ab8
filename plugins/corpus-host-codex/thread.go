package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"corpus/plugins/host"
	"corpus/plugins/host/rpc"
	"corpus/plugins/hostpb"
)

// begin greets the program, checks what can be checked for free, and opens the thread.
func (s *session) begin(ctx context.Context, o options) error {
	if err := s.greet(ctx, o); err != nil {
		return err
	}
	instructions, err := host.Instructions(s.start)
	if err != nil {
		return err
	}
	if !s.permit.Allows(host.Shell) {
		instructions += readingAdvice
	}
	stored, err := rpc.Call[struct {
		Config struct {
			Servers map[string]json.RawMessage `json:"mcp_servers"`
		}
	}](ctx, s.Conn, "config/read", host.Object{})
	if err != nil {
		return err
	}
	files := host.NewFiles()
	config := configure(s.start, o, files, slices.Collect(maps.Keys(stored.Config.Servers)))
	if skills := s.start.GetSkills(); len(skills) > 0 {
		err = s.Do(ctx, "skills/extraRoots/set", host.Object{"extraRoots": []string{files.Skills("skills", skills)}})
	}
	if err := errors.Join(err, files.Err()); err != nil {
		return err
	}
	return s.openThread(ctx, config, instructions)
}

func (s *session) greet(ctx context.Context, o options) error {
	hello, err := rpc.Call[struct{ UserAgent string }](ctx, s.Conn, "initialize", host.Object{
		"clientInfo":   host.Object{"name": "corpus", "version": "1"},
		"capabilities": host.Object{"experimentalApi": true}, // Ending a thread's commands needs it.
	})
	if err != nil {
		return err
	}
	s.Notify(ctx, "initialized", host.Object{})
	version, _, _ := strings.Cut(strings.TrimPrefix(hello.UserAgent, "corpus/"), " ")
	lane, laneErr := s.lane(ctx, o)
	models, modelsErr := s.models(ctx)
	if err := errors.Join(laneErr, modelsErr); err != nil {
		return err
	}
	s.found = &host.ProbeResult{Version: "Codex " + version, Models: host.ModelNames(models), Lane: lane}
	return errors.Join(host.CheckLane(s.start, lane), o.CheckModel(s.start, models))
}

// lane says who pays. It is empty if nobody is signed in.
func (s *session) lane(ctx context.Context, o options) (string, error) {
	if o.Config["model_provider"] != nil { // Only the roster knows what its own provider is.
		return cmp.Or(s.start.GetLane(), hostpb.LaneAPI), nil
	}
	if keyVariable(s.start) != "" {
		return hostpb.LaneAPI, nil
	}
	signedIn, err := rpc.Call[struct{ Account struct{ Type string } }](ctx, s.Conn, "account/read", host.Object{})
	switch signedIn.Account.Type {
	case "":
		return "", err
	case "chatgpt":
		return hostpb.LaneSubscription, nil
	}
	return hostpb.LaneAPI, nil
}

func (s *session) models(ctx context.Context) (models []host.Model, err error) {
	list, err := rpc.Call[struct {
		Data []struct {
			ID, Model                 string
			IsDefault                 bool
			SupportedReasoningEfforts []struct{ ReasoningEffort string }
		}
	}](ctx, s.Conn, "model/list", host.Object{"includeHidden": true})
	for _, m := range list.Data {
		model := host.Model{Names: []string{m.Model, m.ID}, Default: m.IsDefault}
		for _, effort := range m.SupportedReasoningEfforts {
			model.Efforts = append(model.Efforts, effort.ReasoningEffort)
		}
		models = append(models, model)
	}
	return models, err
}

// threadParams are given in full on a resume too, or the thread would lose its
// servers, keep its old folder and fall back to being read-only.
type threadParams struct {
	Thread       string      `json:"threadId,omitempty"`
	ExcludeTurns bool        `json:"excludeTurns,omitempty"`
	Dir          string      `json:"cwd"`
	Model        string      `json:"model,omitempty"`
	Sandbox      string      `json:"sandbox"`
	Approvals    string      `json:"approvalPolicy"`
	Reviewer     string      `json:"approvalsReviewer"`
	Instructions string      `json:"developerInstructions"`
	Config       host.Object `json:"config"`
}

// openThread starts or resumes the conversation. Its name for corpus is the thread's
// id and a digest of the instructions that it has been given.
func (s *session) openThread(ctx context.Context, config host.Object, instructions string) error {
	resumed, given, _ := strings.Cut(s.start.GetSession(), " ")
	method := "thread/start"
	if resumed != "" {
		method = "thread/resume"
	}
	// Codex's own sandbox breaks inside corpus's. It asks about every command instead.
	opened, err := rpc.Call[struct {
		Thread struct{ ID string }
		Model  string
	}](ctx, s.Conn, method, threadParams{
		Thread: resumed, ExcludeTurns: resumed != "", Dir: s.start.GetDir(), Model: s.start.GetModel(),
		Sandbox: "danger-full-access", Approvals: "untrusted", Reviewer: "user", Instructions: instructions, Config: config,
	})
	if err != nil {
		return openFailure(err)
	}
	digest := host.Digest(instructions)
	s.events.opened(opened.Thread.ID, opened.Thread.ID+" "+digest, opened.Model)
	// A new thread cannot be resumed before its first turn, so it is named then.
	s.out.Session(s.start.GetSession(), opened.Model)
	if resumed == "" || given == digest {
		return nil
	}
	// A resumed thread ignores new developerInstructions.
	text := host.Object{"type": "input_text", "text": "These instructions replace the earlier ones.\n\n" + instructions}
	return s.Do(ctx, "thread/inject_items", host.Object{
		"threadId": resumed, "items": []host.Object{{"type": "message", "role": "developer", "content": []host.Object{text}}},
	})
}

func openFailure(err error) error {
	text := err.Error()
	if _, failed, ok := strings.Cut(text, "required MCP servers failed to initialize: "); ok {
		name, why, _ := strings.Cut(failed, ": ")
		return host.NotAttached(name, fmt.Sprintf("%.200s", why))
	}
	if strings.Contains(text, "no rollout found") || strings.Contains(text, "invalid session id") || strings.Contains(text, "invalid thread id") {
		return hostpb.Failf(hostpb.Failure_SESSION_LOST, "%s", text)
	}
	return err
}
