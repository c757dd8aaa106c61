"""How Claude Code lists skills, commands and subagents, as recorded."""

from memguard.clients.listing import Entry, misplaced_skill, read_fields
from memguard.display.quoting import quoted
from memguard.git.snapshot import Snapshot
from memguard.markdown.document import Document

_LONGEST_DESCRIPTION = 1536  # In characters, with `when_to_use`. A subagent's has no limit.


def skill_entry(snapshot: Snapshot, path: str, name: str, document: Document) -> Entry:
    """Returns the entry of the file that has this `name` in the folder of skills."""
    skill, _, file = name.partition("/")
    if file == "SKILL.md":
        return callable_entry(skill, document)
    return misplaced_skill(snapshot, path, name)


def callable_entry(name: str, document: Document) -> Entry:
    """Returns the entry of a skill or a command. Neither needs front matter."""
    fields, fault = read_fields(document)
    if fields.get("disable-model-invocation") == "true":
        return Entry("")
    first_line = document.body.strip().partition("\n")[0].lstrip("# ")[:100]
    parts = (fields.get("description") or first_line, fields.get("when_to_use"))
    description = " - ".join(filter(None, parts))
    text = f"- {name}: {description[:_LONGEST_DESCRIPTION]}\n"
    if fault:
        return fault.entry(text, "reads no description here")
    if len(description) > _LONGEST_DESCRIPTION:
        loss = f"cuts this description at {_LONGEST_DESCRIPTION:,} characters"
        return Entry(text, loss, "shorten it, and move the rest to the body", _line(document))
    return _with_any_cut(text, document, fields)


def subagent_entry(document: Document) -> Entry:
    fields, fault = read_fields(document, "name", "description")
    if fault:
        return fault.entry("", "drops this subagent")
    return _with_any_cut(f"- {fields['name']}: {fields['description']}\n", document, fields)


def _with_any_cut(text: str, document: Document, fields: dict[str, str]) -> Entry:
    """Returns an entry, with the loss of what YAML takes for a comment in the description."""
    kept = fields.get("description", "")
    for field in document.front_matter.cut if document.front_matter else ():
        if field.path == ("description",) and field.typed.count("#") > kept.count("#"):
            end = f"after {quoted(' '.join(kept.split()[-5:]))}" if kept else "at its start"
            loss = f"cuts this description {end}, as YAML takes ` #` for a comment"
            return Entry(text, loss, "put the description in quotes", field.line)
    return Entry(text)


def _line(document: Document) -> int | None:
    return document.front_matter.lines.get(("description",)) if document.front_matter else None
