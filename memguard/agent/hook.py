"""Answers one call of the client. It runs around every tool use, so most calls end here, early.

For that reason, each function imports what it needs only once it knows that it has work to do.
"""

import json
import os
import sys
import threading

from memguard.agent.call import Call
from memguard.agent.checkout import Checkout
from memguard.agent.overview import current_overview
from memguard.places import ENDINGS, USUAL_PLACES
from memguard.system import path_from

TYPE_CHECKING = False  # Importing `typing` would slow down every call of the hook.
if TYPE_CHECKING:
    from memguard.agent.conversation import Conversation
    from memguard.agent.recall import Listener
    from memguard.engine.project import Project

_SECONDS_FOR_INPUT = 5
_SECONDS_FOR_AN_ANSWER = 20
_LONGEST_INPUT = 64_000_000
_LONGEST_ANSWER = 9900  # The client takes 10,000 characters.

Answer = dict[str, object] | None


def main() -> int:
    """Whatever happens, the conversation goes on: the exit status is 0."""
    timer = _give_up_after(_SECONDS_FOR_INPUT)
    try:
        call = Call(sys.stdin.buffer.read(_LONGEST_INPUT))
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


def _give_up_after(seconds: int) -> threading.Timer:
    def give_up() -> None:
        os.write(2, b"memguard hook: skipped: it took too long\n")
        os._exit(0)

    timer = threading.Timer(seconds, give_up)
    timer.start()
    return timer


def _answer(call: Call) -> Answer:
    if call.checkout is None and not _may_have_memory(call.folder):
        return None
    match call.event:
        case "SessionStart":
            return _as_context(call, _said_once(call, _at_the_start(call)))
        case "UserPromptSubmit":
            _at_a_prompt(call)
        case "PreToolUse" if call.arguments.get("command"):
            return _before_a_command(call)
        case "PostToolUse" if call.file:
            return _as_context(call, _after_a_tool(call))
        case "Stop" | "SubagentStop":
            return _at_the_stop(call)
        case "PermissionRequest":
            return _at_a_request_for_permission(call)
    return None


def _may_have_memory(folder: str) -> bool:
    """Outside git no overview is kept, and only a few places count."""
    if "GIT_DIR" in os.environ or "GIT_WORK_TREE" in os.environ:
        return True
    places = (*USUAL_PLACES, "MEMORY.md", ".memguard.toml", "pyproject.toml")
    return any(os.path.exists(os.path.join(folder, place)) for place in places)


def _said_once(call: Call, lines: list[str]) -> list[str]:
    """The lines, unless another registration of this hook has just given them."""
    if not any(lines):
        return []
    from memguard.agent.duplicates import is_first_to_say

    return lines if is_first_to_say(call, "\n".join(lines)) else []


def _as_context(call: Call, lines: list[str]) -> Answer:
    if not lines:
        return None
    text = "\n".join(lines)[:_LONGEST_ANSWER]
    return {"hookSpecificOutput": {"hookEventName": call.event, "additionalContext": text}}


def _at_the_start(call: Call) -> list[str]:
    from memguard.agent import turns
    from memguard.agent.conversation import remove_old_conversations
    from memguard.agent.overview_building import build_overview
    from memguard.agent.recall import current_table

    # They are built anew, as only that finds an untracked store in an unusual place.
    overviews = {tree.root: build_overview(tree) for tree in call.worktrees}
    if overviews and not any(overview.has_memory for overview in overviews.values()):
        return []
    for conversation in _conversations(call, call.worktrees):
        if call.text("source") in ("compact", "clear"):  # The model has lost what it was told.
            conversation.forget(_listener(call).topic)
        turns.ensure_baseline(conversation)
        remove_old_conversations(conversation.checkout)
        overview = overviews[conversation.checkout.root]
        if overview.stores:
            current_table(conversation.checkout, overview)  # So the first read need not wait.
    project = _open(call.folder)
    if project is None:
        return []
    from memguard.agent import answers

    return answers.at_the_start(project)


def _at_a_prompt(call: Call) -> None:
    for conversation in _conversations(call, _with_memory(call.worktrees)):
        from memguard.agent import turns

        turns.begin_turn(conversation)


def _before_a_command(call: Call) -> Answer:
    # Of several denials the client shows one, so each registration may give its own.
    if reason := _objection_of_a_guard(call):
        denial = {"permissionDecision": "deny", "permissionDecisionReason": reason}
        return {"hookSpecificOutput": {"hookEventName": call.event, **denial}}
    # A worktree that the agent has entered during this turn has no baseline yet.
    for conversation in _conversations(call, _with_memory(call.worktrees[1:])):
        if not os.path.exists(conversation.baseline_path):
            from memguard.agent import turns

            turns.begin_turn(conversation)
    return None


def _at_a_request_for_permission(call: Call) -> Answer:
    from memguard.agent.permission import is_saving_a_note

    if not is_saving_a_note(call):
        return None
    return {"hookSpecificOutput": {"hookEventName": call.event, "decision": {"behavior": "allow"}}}


def _after_a_tool(call: Call) -> list[str]:
    file = call.file
    is_named_like_memory = file.lower().endswith(ENDINGS)
    if call.checkout is None:
        return _about_memory(call, call.folder) if is_named_like_memory else []
    checkout = call.checkout.worktree_of(file)
    path = checkout.relative(file)
    if path is None:
        return []
    overview = current_overview(checkout)
    if is_named_like_memory and not overview.may_be_memory(path) and overview.is_older_than(file):
        from memguard.agent.overview_building import build_overview

        overview = build_overview(checkout)  # The file may have become memory since.
    lines = []
    if is_named_like_memory and overview.may_be_memory(path):
        lines += _about_memory(call, checkout.root)
    if call.session_id and checkout.can_keep_state:
        from memguard.agent.recall import recall

        lines += recall(checkout, overview, path, _listener(call))
    return lines


def _about_memory(call: Call, folder: str) -> list[str]:
    from memguard.memory.discovery import store_of

    project = _open(folder)
    if project is None:
        return []
    path = path_from(project.scope.snapshot.root, call.file)
    if path not in project.scope.snapshot.files:
        return []
    if store_of(path, project.stores) is None and path not in project.documents:
        return []
    from memguard.agent import answers

    if call.text("tool_name") == "Read":
        return _said_once(call, answers.after_reading(project, path))
    return _said_once(call, answers.after_writing(project, path))


def _at_the_stop(call: Call) -> Answer:
    # On the second pass the agent has been sent back already, and to do it again could loop.
    may_speak = not call.fields.get("stop_hook_active")
    reasons = []
    if may_speak and call.text("last_assistant_message"):
        reasons += _said_once(call, [_objection_of_a_guard(call)])
    if call.event == "Stop" and call.session_id:  # A subagent's changes count as its parent's.
        for conversation in _conversations(call, _with_memory(call.worktrees)):
            from memguard.agent import turns

            reasons.append(turns.stop_message(turns.end_turn(conversation, may_speak)))
    reason = "\n\n".join(filter(None, reasons))[:_LONGEST_ANSWER]
    return {"decision": "block", "reason": reason} if reason else None


def _objection_of_a_guard(call: Call) -> str:
    if call.checkout and not current_overview(call.checkout).has_guards:
        return ""
    from memguard.agent.overview_building import has_guards

    project = _open(call.folder)
    if project is None or not has_guards(project):
        return ""
    from memguard.agent import answers

    return answers.from_the_guards(project, call.fields)


def _with_memory(worktrees: list[Checkout]) -> list[Checkout]:
    """The plugin's hook runs in every repository, and a baseline is of use only beside memory."""
    return [tree for tree in worktrees if current_overview(tree).has_memory]


def _conversations(call: Call, worktrees: list[Checkout]) -> "list[Conversation]":
    """The state of this conversation in each work tree that can keep some."""
    if not (call.session_id and worktrees):
        return []
    from memguard.agent.conversation import Conversation

    return [Conversation(tree, call.session_id) for tree in worktrees if tree.can_keep_state]


def _listener(call: Call) -> "Listener":
    from memguard.agent.recall import Listener

    return Listener(call.session_id, call.text("agent_id"), call.text("agent_type"))


def _open(folder: str) -> "Project | None":
    """The same memory as `check` finds."""
    from memguard.agent.overview_building import project_in
    from memguard.git.scope import open_scope

    return project_in(open_scope(start=folder))
