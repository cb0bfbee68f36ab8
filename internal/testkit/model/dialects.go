package model

import (
	"fmt"
	"strings"
)

// dialect is one API, as one agent program uses it.
type dialect struct {
	// latest is the gjson path of a request's latest message.
	latest string
	answer func(id string, step Step, request Request) []Args
}

func dialectOf(path string) (dialect, bool) {
	switch {
	case strings.HasSuffix(path, "/messages"):
		return dialect{`messages.#(role=="user")#|@reverse|0`, claude}, true
	case strings.HasSuffix(path, "/responses"):
		return dialect{"input|@reverse|0", codex}, true
	case strings.HasSuffix(path, "/chat/completions"):
		return dialect{"messages|@reverse|0", opencode}, true
	case strings.HasSuffix(path, ":streamGenerateContent"):
		return dialect{"contents|@reverse|0", gemini}, true
	}
	return dialect{}, false
}

func claude(id string, s Step, request Request) []Args {
	name, args := s.text, s.args
	switch s.action {
	case shell:
		name, args = "Bash", Args{"command": s.text}
	case write:
		name, args = "Write", Args{"file_path": s.target, "content": s.text}
	case mcp:
		name = "mcp__" + s.target + "__" + s.text
	case delegate:
		name, args = "Agent", Args{"subagent_type": s.target, "description": "A task", "prompt": s.text}
	case say:
	}
	block, delta, stop := Args{"type": "text", "text": ""}, Args{"type": "text_delta", "text": s.text}, "end_turn"
	if s.action != say {
		block = Args{"type": "tool_use", "id": "toolu_" + id, "name": name, "input": Args{}}
		delta, stop = Args{"type": "input_json_delta", "partial_json": encode(args)}, "tool_use"
	}
	usage := Args{"input_tokens": s.input() - Cached, "cache_read_input_tokens": Cached, "cache_creation_input_tokens": 0, "output_tokens": 1}
	return []Args{
		{"type": "message_start", "message": Args{"id": "msg_" + id, "type": "message", "role": "assistant", "model": request.Model, "content": []Args{}, "usage": usage}},
		{"type": "content_block_start", "index": 0, "content_block": block},
		{"type": "content_block_delta", "index": 0, "delta": delta},
		{"type": "content_block_stop", "index": 0},
		{"type": "message_delta", "delta": Args{"stop_reason": stop}, "usage": Args{"output_tokens": Output}},
		{"type": "message_stop"},
	}
}

func codex(id string, s Step, request Request) []Args {
	// Codex offers its newer models one tool, which calls the others from JavaScript.
	scripted := !request.Body.Get("tools.0").Exists()
	space, name, args := "", s.text, s.args
	switch s.action {
	case shell:
		name, args = "exec_command", Args{"cmd": s.text, "yield_time_ms": 30_000}
	case write:
		lines := strings.ReplaceAll(strings.TrimSuffix(s.text, "\n"), "\n", "\n+")
		name, args = "exec_command", Args{"cmd": fmt.Sprintf("apply_patch <<'EOF'\n*** Begin Patch\n*** Add File: %s\n+%s\n*** End Patch\nEOF", s.target, lines)}
	case mcp:
		space = "mcp__" + s.target
	case delegate:
		space, name, args = "multi_agent_v1", "spawn_agent", Args{"agent_type": s.target, "message": s.text}
		if scripted {
			space, args["task_name"], args["fork_turns"], scripted = "collaboration", "task_"+id, "none", false
		}
	case say:
	}
	item := Args{"type": "function_call", "call_id": "call_" + id, "name": name, "arguments": encode(args)}
	switch {
	case s.action == say:
		item = Args{"type": "message", "role": "assistant", "id": "msg_" + id, "content": []Args{{"type": "output_text", "text": s.text}}}
	case scripted:
		code := fmt.Sprintf("// @exec: {\"yield_time_ms\": 60000}\ntext(await tools.%s(%s))", strings.TrimPrefix(space+"__"+name, "__"), encode(args))
		item = Args{"type": "custom_tool_call", "call_id": "call_" + id, "name": "exec", "input": code}
	case space != "":
		item["namespace"] = space
	}
	usage := Args{"input_tokens": s.input(), "input_tokens_details": Args{"cached_tokens": Cached}, "output_tokens": Output, "total_tokens": s.input() + Output}
	return []Args{
		{"type": "response.created", "response": Args{"id": "resp_" + id}},
		{"type": "response.output_item.done", "item": item},
		{"type": "response.completed", "response": Args{"id": "resp_" + id, "usage": usage}},
	}
}

func opencode(id string, s Step, _ Request) []Args {
	name, args := s.text, s.args
	switch s.action {
	case shell:
		name, args = "bash", Args{"command": s.text, "description": "A command"}
	case write:
		name, args = "write", Args{"filePath": s.target, "content": s.text}
	case mcp:
		name = s.target + "_" + s.text
	case delegate:
		name, args = "task", Args{"subagent_type": s.target, "description": "A task", "prompt": s.text}
	case say:
	}
	delta, stop := Args{"role": "assistant", "content": s.text}, "stop"
	if s.action != say {
		call := Args{"index": 0, "id": "call_" + id, "type": "function", "function": Args{"name": name, "arguments": encode(args)}}
		delta, stop = Args{"role": "assistant", "tool_calls": []Args{call}}, "tool_calls"
	}
	usage := Args{"prompt_tokens": s.input(), "completion_tokens": Output, "prompt_tokens_details": Args{"cached_tokens": Cached}}
	return []Args{
		{"id": "chat_" + id, "choices": []Args{{"index": 0, "delta": delta}}},
		{"id": "chat_" + id, "choices": []Args{{"index": 0, "delta": Args{}, "finish_reason": stop}}, "usage": usage},
	}
}

func gemini(_ string, s Step, _ Request) []Args {
	name, args := s.text, s.args
	switch s.action {
	case shell:
		name, args = "run_shell_command", Args{"command": s.text}
	case write:
		name, args = "write_file", Args{"file_path": s.target, "content": s.text}
	case mcp:
		name = "mcp_" + s.target + "_" + s.text
	case delegate:
		name, args = "invoke_agent", Args{"agent_name": s.target, "prompt": s.text}
	case say:
	}
	part := Args{"text": s.text}
	if s.action != say {
		part = Args{"functionCall": Args{"name": name, "args": args}}
	}
	return []Args{{
		"candidates":    []Args{{"content": Args{"role": "model", "parts": []Args{part}}, "finishReason": "STOP", "index": 0}},
		"usageMetadata": Args{"promptTokenCount": s.input(), "cachedContentTokenCount": Cached, "candidatesTokenCount": Output, "totalTokenCount": s.input() + Output},
	}}
}
