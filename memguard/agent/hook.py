"""Answers one call of the client. It runs around every tool use, so most calls end here, early."""

import _thread
import json
import os
import sys
import time

_SECONDS_FOR_INPUT = 5
_SECONDS_IN_ALL = 20
_LONGEST_INPUT = 64_000_000
_GUARDED = {"PreToolUse": b"command", "Stop": b"reply", "SubagentStop": b"reply"}
_FRONT_MATTER_BYTES = 64_000


def main() -> int:
    """Whatever happens, the conversation goes on: the exit status is 0."""
    deadline = [time.monotonic() + _SECONDS_FOR_INPUT]
    _thread.start_new_thread(_watch, (deadline,))
    try:
        call = json.loads(sys.stdin.buffer.read(_LONGEST_INPUT))
        deadline[0] = time.monotonic() + _SECONDS_IN_ALL
        project = os.environ.get("CLAUDE_PROJECT_DIR") or call.get("cwd") or os.getcwd()
        if _is_our_concern(call, project := os.path.realpath(project)):
            from memguard.agent.answers import answer

            if output := answer(call, project):
                print(json.dumps(output), flush=True)
    except Exception as error:
        from memguard.display.quoting import printable

        print(f"memguard hook: skipped: {printable(str(error))[:200]}", file=sys.stderr)
    finally:
        deadline.clear()
    return 0


def _watch(deadline: list[float]) -> None:
    while ends := deadline[:]:
        if time.monotonic() > ends[0]:
            os.write(2, b"memguard hook: skipped: it took too long\n")
            os._exit(0)
        time.sleep(0.2)


def _is_our_concern(call: dict[str, object], project: str) -> bool:
    event, tool_input = call["hook_event_name"], call.get("tool_input")
    arguments = tool_input if isinstance(tool_input, dict) else {}
    if event == "PostToolUse":
        path = str(arguments.get("file_path") or "")
        return path.lower().endswith(".md") and _may_be_in_a_store(os.path.join(project, path))
    text = arguments.get("command") if event == "PreToolUse" else call.get("last_assistant_message")
    if event in _GUARDED and text and not call.get("stop_hook_active"):
        return _may_have_guard(_top(project), _GUARDED[str(event)])
    return event == "SessionStart"


def _may_be_in_a_store(path: str) -> bool:
    folder = os.path.realpath(path)
    while folder != (folder := os.path.dirname(folder)):
        if "memory" in os.path.basename(folder) or os.path.exists(
            os.path.join(folder, "MEMORY.md")
        ):
            return True
    return False


def _may_have_guard(root: str, moment: bytes) -> bool:
    """Reads the start of each likely note. A wrong yes costs only time."""
    import subprocess

    command = ["git", "ls-files", "-z", "--", "*MEMORY.md"]
    listing = subprocess.run(command, cwd=root, capture_output=True).stdout
    folders = {os.path.dirname(path) for path in os.fsdecode(listing).split("\0")[:-1]}
    for folder in folders | {".claude/memory", ".claude/agent-memory", ".agents/memory"}:
        for parent, children, names in os.walk(os.path.join(root, folder)):
            if not folder:
                children.clear()
            paths = (os.path.join(parent, name) for name in names if name.endswith(".md"))
            for path in filter(os.path.isfile, paths):
                with open(path, "rb", buffering=0) as file:
                    start = file.read(_FRONT_MATTER_BYTES).partition(b"\n---")[0]
                if b"memguard" in start and moment in start:
                    return True
    return False


def _top(project: str) -> str:
    folder = project
    while not os.path.exists(os.path.join(folder, ".git")):
        if folder == (folder := os.path.dirname(folder)):
            return project
    return folder
