"""Answers one call of the client. It runs around every tool use, so most calls end here, early."""

import json
import os
import sys
import threading
from typing import TYPE_CHECKING, Any

from memguard.basics.places import ENDINGS

if TYPE_CHECKING:
    from memguard.engine.project import Project

_SECONDS_FOR_INPUT = 5
_SECONDS_FOR_AN_ANSWER = 20
_LONGEST_INPUT = 64_000_000

Call = dict[str, Any]


def main() -> int:
    """Whatever happens, the conversation goes on: the exit status is 0."""
    timer = _give_up_after(_SECONDS_FOR_INPUT)
    try:
        call = _parse_call(sys.stdin.buffer.read(_LONGEST_INPUT))
        timer.cancel()
        timer = _give_up_after(_SECONDS_FOR_AN_ANSWER)
        if output := _answer(call):
            print(json.dumps(output), flush=True)
    except Exception as error:
        from memguard.display.quoting import printable

        print(f"memguard hook: skipped: {printable(str(error))[:200]}", file=sys.stderr)
    finally:
        timer.cancel()
    return 0


def _parse_call(raw: bytes) -> Call:
    try:
        call = json.loads(raw)
    except (ValueError, RecursionError):
        raise ValueError("the input is not JSON") from None
    if not isinstance(call, dict) or "hook_event_name" not in call:
        raise ValueError("the input is not a JSON object with a `hook_event_name`")
    if not isinstance(call.get("cwd") or "", str):
        raise ValueError("`cwd` is not a string")
    if not isinstance(call.get("tool_input") or {}, dict):
        raise ValueError("`tool_input` is not a JSON object")
    return call


def _give_up_after(seconds: int) -> threading.Timer:
    def give_up() -> None:
        os.write(2, b"memguard hook: skipped: it took too long\n")
        os._exit(0)

    timer = threading.Timer(seconds, give_up)
    timer.start()
    return timer


def _answer(call: Call) -> dict[str, Any] | None:
    folder = os.path.realpath(os.environ.get("CLAUDE_PROJECT_DIR") or call.get("cwd") or ".")
    event = call["hook_event_name"]
    arguments = call.get("tool_input") or {}
    if event == "SessionStart":
        return _at_the_start(folder)
    if event == "PostToolUse" and str(arguments.get("file_path")).lower().endswith(ENDINGS):
        return _after_a_tool(call, folder)
    if event == "PreToolUse" and arguments.get("command"):
        return _from_the_guards(call, folder)
    is_a_reply = event in ("Stop", "SubagentStop") and call.get("last_assistant_message")
    if is_a_reply and not call.get("stop_hook_active"):
        return _from_the_guards(call, folder)
    return None


def _at_the_start(folder: str) -> dict[str, Any] | None:
    project = _open(folder)
    if project is None:
        return None
    from memguard.agent import answers

    return answers.at_the_start(project)


def _after_a_tool(call: Call, folder: str) -> dict[str, Any] | None:
    from memguard.memory.discovery import store_of
    from memguard.repo.scope import start_for

    full_path = os.path.realpath(os.path.join(folder, call["tool_input"]["file_path"]))
    project = _open(start_for(full_path, folder))
    if project is None:
        return None
    path = os.path.relpath(full_path, project.scope.snapshot.root).replace(os.sep, "/")
    if path not in project.scope.snapshot.files:
        return None
    if store_of(path, project.stores) is None and path not in project.documents:
        return None
    from memguard.agent import answers

    if call.get("tool_name") == "Read":
        return answers.after_reading(project, path)
    return answers.after_writing(project, path)


def _from_the_guards(call: Call, folder: str) -> dict[str, Any] | None:
    from memguard.memory.discovery import may_declare_a_guard, read_markdown_in

    project = _open(folder)
    if project is None:
        return None
    contents = read_markdown_in(project.scope.snapshot, project.stores)
    if not any(map(may_declare_a_guard, contents.values())):
        return None
    from memguard.agent import answers

    return answers.from_the_guards(project, call)


def _open(folder: str) -> "Project | None":
    """The same memory as `check` finds."""
    from memguard.basics.errors import NoStoreError
    from memguard.engine.project import open_project
    from memguard.repo.scope import open_scope

    try:
        return open_project(open_scope(start=folder))
    except NoStoreError:
        return None
