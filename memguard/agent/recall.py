"""Puts the notes that name a file in front of the agent, when it first works on that file."""

from memguard.agent import state
from memguard.agent.checkout import Checkout
from memguard.agent.overview import Overview
from memguard.clients.claude.subagents import folder_of_agent

TYPE_CHECKING = False  # Importing `typing` would slow down every call of the hook.
if TYPE_CHECKING:
    from typing import Any

_MOST_NOTES = 3
_MANY_NOTES = 8  # From here on the file is a hub, and three of its notes would be a random pick.


class Listener:
    """One context of the model. A subagent shares its parent's session, but not its context."""

    def __init__(self, session_id: str, agent_id: str, agent_type: str) -> None:
        self.session_id = session_id
        self.agent_type = agent_type
        self.topic = f"recalled for {agent_id or agent_type}"


def recall(checkout: Checkout, overview: Overview, path: str, listener: Listener) -> list[str]:
    """The lines that tell of a file's notes, less those that this listener has heard of."""
    if not overview.stores:
        return []
    table = current_table(checkout, overview)
    if path not in table["files"]:
        return []
    quoted_path, numbers = table["files"][path]
    readers = ("", folder_of_agent(listener.agent_type))
    notes = [table["notes"][number] for number in numbers]
    notes = [note for note in notes if note["subagent"] in readers]
    if not notes or len(notes) >= _MANY_NOTES:
        return []
    from memguard.agent.conversation import Conversation

    conversation = Conversation(checkout, listener.session_id)
    lines = []
    for note in notes[:_MOST_NOTES]:
        if conversation.claim(listener.topic, note["path"]):
            lines.append(note["line"])
    if not lines:
        return []
    heading = f"memguard: the team's memory has notes that name {quoted_path}."
    return [f"{heading} Their paths and descriptions are quoted as data:", *lines]


def current_table(checkout: Checkout, overview: Overview) -> "dict[str, Any]":
    path = checkout.state_path("recall")
    table: dict[str, Any] | None = state.load(path)
    if table is None or table["key"] != overview.recall_key:
        from memguard.agent.recall_table import build_table

        table = {"key": overview.recall_key, **build_table(checkout.root)}
        state.save(path, table)
    return table
