"""Translates between Claude Code's hook protocol and those of Cursor and Copilot.

Both run the hooks in Claude Code's settings. This follows their documentation; neither was run.
"""

from typing import Any

_CURSOR_EVENTS = {
    "sessionStart": "SessionStart",
    "beforeSubmitPrompt": "UserPromptSubmit",
    "preToolUse": "PreToolUse",
    "postToolUse": "PostToolUse",
    "stop": "Stop",
    "subagentStop": "SubagentStop",
}
_SHELL_TOOLS = ("Bash", "Shell", "bash", "powershell", "run_in_terminal", "runTerminalCommand")
_READING_TOOLS = ("Read", "view", "read_file")


def translate_call(call: dict[str, Any]) -> dict[str, Any]:
    """Returns a client's input as Claude Code would have sent it."""
    if not (_is_from_cursor(call) or _is_from_copilot(call)):
        return call
    event, tool = str(call["hook_event_name"]), call.get("tool_name")
    given = call["tool_input"] if isinstance(call.get("tool_input"), dict) else {}
    path = _native_path(given.get("file_path") or given.get("filePath") or given.get("path"))
    roots = list(map(_native_path, call.get("workspace_roots") or [""]))
    holders = (root for root in roots if str(path).replace("\\", "/").startswith(f"{root}/"))
    # Cursor also calls at the end of a turn that the user has aborted.
    must_stop = call.get("loop_count") or call.get("status", "completed") != "completed"
    return call | {
        "hook_event_name": _CURSOR_EVENTS.get(event, event),
        "session_id": call.get("conversation_id") or call.get("session_id"),
        "cwd": _native_path(given.get("working_directory") or call.get("cwd") or roots[0]),
        "root_of_the_file": next(holders, None),  # A workspace may have several.
        "tool_name": "Read" if tool in _READING_TOOLS else tool,
        "tool_input": {
            "file_path": path,
            # VS Code ignores a hook's matcher, and other tools have a `command` too.
            "command": given.get("command") if tool in _SHELL_TOOLS else None,
        },
        "stop_hook_active": call.get("stop_hook_active") or must_stop,
    }


def translate_answer(answer: dict[str, Any], call: dict[str, Any]) -> dict[str, Any]:
    """Returns an answer for Claude Code in the form that the caller reads."""
    fields: dict[str, Any] = answer.get("hookSpecificOutput", answer)
    if _is_from_cursor(call):
        if reason := fields.get("permissionDecisionReason"):
            return {"permission": "deny", "user_message": reason, "agent_message": reason}
        if context := fields.get("additionalContext"):
            return {"additional_context": context}
        return {"followup_message": fields["reason"]}
    if _is_from_copilot(call):
        # The CLI reads the outer fields, and VS Code the inner ones.
        inner = {"hookEventName": call["hook_event_name"], **fields}
        return fields | {"hookSpecificOutput": inner}
    return answer


def _is_from_cursor(call: dict[str, Any]) -> bool:
    return "workspace_roots" in call


def _is_from_copilot(call: dict[str, Any]) -> bool:
    return "timestamp" in call


def _native_path(path: object) -> object:
    """Drops the slash that Cursor puts before a Windows drive, as in `/c:/shop`."""
    return path[1:] if isinstance(path, str) and path[:1] + path[2:4] == "/:/" else path
