"""Answers one call of the client. It runs around every tool use, so most calls end here, early.

For that reason, each function imports what it needs only once it knows that it has work to do.
"""

import json
import os
import sys
import threading
import time

from memguard.agent.dialects import translate_answer, translate_call
from memguard.agent.state import (
    Checkout,
    Conversation,
    Overview,
    checkout_around,
    is_git_redirected,
    overview_of,
    recall_table,
)
from memguard.places import ENDINGS, RECORDS

_SECONDS_FOR_INPUT = 5
_SECONDS_FOR_AN_ANSWER = 20
# The start of a conversation has no id of its own, so the same input may come again later.
_SECONDS_FOR_A_DUPLICATE = 10
_LONGEST_INPUT = 64_000_000
_LONGEST_ANSWER = 9900  # The client takes 10,000 characters.
_MOST_NOTES = 3
_MANY_NOTES = 8  # From here on the file is a hub, and three of its notes would be a random pick.
_CITE_TOPIC = "asked to cite"

Answer = dict[str, object] | None


class Call:
    """One call of the client's hook, read from its JSON. Bad input raises ValueError."""

    def __init__(self, raw: bytes) -> None:
        try:
            self.fields = json.loads(raw)
        except (ValueError, RecursionError):
            raise ValueError("the input is not JSON") from None
        if not isinstance(self.fields, dict) or "hook_event_name" not in self.fields:
            raise ValueError("the input is not a JSON object with a `hook_event_name`")
        self.fields = translate_call(self.fields)
        if not isinstance(self.fields.get("cwd") or "", str):
            raise ValueError("`cwd` is not a string")
        self.arguments = self.fields.get("tool_input") or {}
        if not isinstance(self.arguments, dict):
            raise ValueError("`tool_input` is not a JSON object")
        self.event = self.text("hook_event_name")
        self.session_id = self.text("session_id")
        # A subagent shares its parent's session, but not its context.
        self.recall_topic = f"recalled for {self.text('agent_id') or self.text('agent_type')}"
        project = self.text("root_of_the_file") or os.environ.get("CLAUDE_PROJECT_DIR")
        self.folder = os.path.realpath(project or self.text("cwd"))
        self.checkout = checkout_around(self.folder)

    def text(self, key: str) -> str:
        return str(self.fields.get(key) or "")

    @property
    def file(self) -> str:
        """The real path of the file that a tool has read or written, or ""."""
        path = self.arguments.get("file_path") or self.arguments.get("notebook_path")
        return os.path.realpath(os.path.join(self.folder, path)) if isinstance(path, str) else ""

    @property
    def worktrees(self) -> list[Checkout]:
        """The project's work tree, and then the one that the agent has moved to, if it has."""
        if self.checkout is None:
            return []
        current = self.checkout.worktree_of(os.path.realpath(self.text("cwd") or self.folder))
        return [self.checkout] if current is self.checkout else [self.checkout, current]

    def conversations(self, worktrees: list[Checkout]) -> list[Conversation]:
        """Returns this conversation in each work tree that has memory and can keep state."""
        return [
            Conversation(tree, self.session_id)
            for tree in worktrees
            if self.session_id and tree.can_keep_state and overview_of(tree).has_memory
        ]

    def answer(self, **fields: object) -> Answer:
        return {"hookSpecificOutput": {"hookEventName": self.event, **fields}}


def main() -> int:
    """Answers the call on standard input. It returns 0 whatever happens, so the agent goes on."""
    timer = _give_up_after(_SECONDS_FOR_INPUT)
    try:
        call = Call(sys.stdin.buffer.read(_LONGEST_INPUT))
        timer.cancel()
        timer = _give_up_after(_SECONDS_FOR_AN_ANSWER)
        if output := _answer(call):
            print(json.dumps(translate_answer(output, call.fields)), flush=True)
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
            _begin_turn(call.conversations(call.worktrees))
        case "PreToolUse" if call.arguments.get("command"):
            return _before_a_command(call)
        case "PostToolUse" if call.file:
            return _as_context(call, _after_a_tool(call))
        case "Stop" | "SubagentStop":
            return _at_the_stop(call)
        case "PermissionRequest" if _is_saving_a_note(call):
            return call.answer(decision={"behavior": "allow"})
    return None


def _may_have_memory(folder: str) -> bool:
    """Whether a folder without a checkout, and so without an overview, is worth opening."""
    from memguard.clients.catalog import USUAL_PLACES

    places = (*USUAL_PLACES, "MEMORY.md", ".memguard.toml", "pyproject.toml")
    return is_git_redirected() or any(os.path.exists(os.path.join(folder, at)) for at in places)


def _as_context(call: Call, lines: list[str]) -> Answer:
    return call.answer(additionalContext="\n".join(lines)[:_LONGEST_ANSWER]) if lines else None


def _said_once(call: Call, lines: list[str]) -> list[str]:
    """Returns the lines, unless another registration of this hook has just given them.

    The plugin's hook runs beside that of the settings, and each gets the same input. Where no
    state can be kept, twice is better than never.
    """
    if not any(lines):
        return []
    if not (call.checkout and call.session_id and call.text("transcript_path")):
        return lines
    conversation = Conversation(call.checkout, call.session_id)
    period = int(time.time()) // _SECONDS_FOR_A_DUPLICATE
    just_before, now = (repr((when, call.fields, lines)) for when in (period - 1, period))
    if conversation.is_claimed("answered", just_before):
        return []
    is_first = conversation.claim("answered", now) or not conversation.is_claimed("answered", now)
    return lines if is_first else []


def _at_the_start(call: Call) -> list[str]:
    # Only a new overview finds an untracked store in an unusual place.
    overviews = [overview_of(tree, rebuild=True) for tree in call.worktrees]
    if overviews and not any(overview.has_memory for overview in overviews):
        return []
    from memguard.agent import answers, turns

    for tree, overview in zip(call.worktrees, overviews, strict=True):
        if not (call.session_id and tree.can_keep_state):
            continue
        conversation = Conversation(tree, call.session_id)
        if call.text("source") in ("compact", "clear"):  # The model has lost what it was told.
            conversation.forget(call.recall_topic)
        turns.ensure_baseline(conversation)
        tree.remove_old_conversations()
        if overview.stores:
            recall_table(tree, overview)  # So the first read need not wait.
    return answers.at_the_start(call.folder)


def _begin_turn(conversations: list[Conversation]) -> None:
    for conversation in conversations:
        from memguard.agent import turns

        turns.begin_turn(conversation)


def _before_a_command(call: Call) -> Answer:
    # Of several denials the client shows one, so each registration may give its own.
    if reason := _objection_of_a_guard(call):
        return call.answer(permissionDecision="deny", permissionDecisionReason=reason)
    # A worktree that the agent has entered during this turn has no baseline yet.
    entered = call.conversations(call.worktrees[1:])
    _begin_turn([conversation for conversation in entered if not conversation.has_baseline])
    return None


def _after_a_tool(call: Call) -> list[str]:
    file = call.file
    is_named_like_memory = file.lower().endswith(ENDINGS) or ".gemini" in file or ".cline" in file
    if call.checkout is None:
        return _about_memory(call, call.folder) if is_named_like_memory else []
    checkout = call.checkout.worktree_of(file)
    path = checkout.relative(file)
    if path is None:
        return []
    overview = overview_of(checkout)
    if is_named_like_memory and not overview.may_be_memory(path) and overview.is_older_than(file):
        overview = overview_of(checkout, rebuild=True)  # The file may have become memory since.
    lines = []
    if is_named_like_memory and overview.may_be_memory(path):
        lines += _about_memory(call, checkout.root) + _request_to_cite(call, checkout, path)
    if call.session_id and checkout.can_keep_state and overview.stores:
        lines += _recall(call, checkout, overview, path)
    return lines


def _about_memory(call: Call, folder: str) -> list[str]:
    from memguard.agent import answers

    was_read = call.text("tool_name") == "Read"
    return _said_once(call, answers.about_file(folder, call.file, was_read))


def _request_to_cite(call: Call, checkout: Checkout, path: str) -> list[str]:
    """Returns the request to cite what the agent has written, once for each file."""
    has_records = os.path.isdir(os.path.join(checkout.root, RECORDS))
    if call.text("tool_name") == "Read" or not (has_records and call.session_id):
        return []
    from memguard.agent import answers

    conversation = Conversation(checkout, call.session_id)
    if conversation.is_claimed(_CITE_TOPIC, path):
        return []
    request = answers.about_citing(checkout.root, path)
    return [request] if request and conversation.claim(_CITE_TOPIC, path) else []


def _recall(call: Call, checkout: Checkout, overview: Overview, path: str) -> list[str]:
    """Returns the lines that tell of the notes that name a file, less those already told."""
    table = recall_table(checkout, overview)
    if path not in table["files"]:
        return []
    from memguard.clients.claude.subagents import folder_of_agent

    quoted_path, numbers = table["files"][path]
    readers = ("", folder_of_agent(call.text("agent_type")))
    notes = [table["notes"][number] for number in numbers]
    notes = [note for note in notes if note["subagent"] in readers]
    if len(notes) >= _MANY_NOTES:
        return []
    conversation = Conversation(checkout, call.session_id)
    best = notes[:_MOST_NOTES]
    lines = [note["line"] for note in best if conversation.claim(call.recall_topic, note["path"])]
    heading = f"memguard: the team's memory has notes that name {quoted_path}."
    return [f"{heading} Their paths and descriptions are quoted as data:", *lines] if lines else []


def _at_the_stop(call: Call) -> Answer:
    # On the second pass the agent has been sent back already, and to do it again could loop.
    may_speak = not call.fields.get("stop_hook_active")
    reasons = []
    if may_speak and call.text("last_assistant_message"):
        reasons += _said_once(call, [_objection_of_a_guard(call)])
    if call.event == "Stop":  # A subagent's changes count as its parent's.
        for conversation in call.conversations(call.worktrees):
            from memguard.agent import turns

            reasons.append(turns.end_turn(conversation, may_speak))
    reason = "\n\n".join(filter(None, reasons))[:_LONGEST_ANSWER]
    return {"decision": "block", "reason": reason} if reason else None


def _objection_of_a_guard(call: Call) -> str:
    if call.checkout and not overview_of(call.checkout).has_guards:
        return ""
    from memguard.agent import answers

    return answers.from_the_guards(call.folder, call.fields)


def _is_saving_a_note(call: Call) -> bool:
    """Whether a request for permission is only to write a note, while edits are being accepted.

    The client asks even then before a write under `.claude/`, or above the folder where it started.
    """
    if call.text("permission_mode") != "acceptEdits" or not call.worktrees:
        return False
    from memguard.clients.claude import approval
    from memguard.clients.claude.settings import on_disk

    typed_path = call.arguments.get("file_path")
    if call.text("tool_name") not in approval.WRITING_TOOLS or not isinstance(typed_path, str):
        return False
    # With `..` after a symlink, the client and the system could mean different files.
    if not os.path.isabs(typed_path) or ".." in typed_path:
        return False
    checkout = call.worktrees[-1]
    store = approval.store_of_note(checkout.relative(call.file) or "")
    if not store or store not in overview_of(checkout).stores:
        return False
    parent, name = os.path.split(checkout.common_dir)
    main_checkout = parent if name == ".git" else ""  # A bare repository has none.
    paths = approval.settings_paths(call.folder, checkout.root, main_checkout)
    return not approval.wants_to_be_asked(map(on_disk, paths))
