"""How a skill, a command or a subagent appears in the listing that a client gives the model.

The recorded clients repair front matter that is not YAML in the same way, so that is here too.
"""

import json
import re
from typing import NamedTuple

import yaml

from memguard.display.quoting import quoted
from memguard.git.snapshot import Snapshot, folders_above
from memguard.markdown.document import Document
from memguard.text import regex

_UNQUOTED_VALUE = regex(r"""^([\w-]+): ++(?!(["']).*\2$)(.*(?:[][{}*&#!|>%@`]|: ).*)""", re.M)
_FENCED_MATTER = regex(r"\s*(?:```|~~~).*\s*^---\s*^[\w-]+:", re.M)


class Entry(NamedTuple):
    """What a client makes of one file."""

    text: str  # Its line in the listing, or "" if it has none.
    loss: str = ""  # What the client drops or cuts. It follows the client's name in a sentence.
    remedy: str = ""
    line: int | None = None


class Fault(NamedTuple):
    """Why a client takes no description from a file's front matter."""

    cause: str
    remedy: str
    line: int = 1

    def entry(self, text: str, loss: str) -> Entry:
        return Entry(text, f"{loss}, as {self.cause}", self.remedy, self.line)


def read_fields(document: Document, *required: str) -> tuple[dict[str, str], Fault | None]:
    """Returns the text fields that a client reads, and why they are unread or incomplete."""
    matter = document.front_matter
    if matter is None and document.stray_front_matter:
        remedy = "make `---` the first line, and end the front matter with another"
        return {}, Fault("its front matter is not at the very top, or is not closed", remedy)
    if matter is None and _FENCED_MATTER.match(document.text):
        remedy = "remove the fence, so that `---` is the first line"
        return {}, Fault("its front matter is inside a code fence", remedy)
    values: object = matter.values if matter else {}
    if matter and (matter.problem or matter.cut):
        values = _repaired("\n".join(matter.block))
    if not isinstance(values, dict):
        remedy = "put the value in quotes, and escape the quotes and backslashes inside it"
        line = matter.problem.line if matter and matter.problem else 1
        return {}, Fault("its front matter is not valid YAML", remedy, line)
    fields = {key: value.strip() for key, value in values.items() if isinstance(value, str)}
    missing = " and ".join(f"`{key}`" for key in required if not fields.get(key))
    if not missing:
        return fields, None
    return fields, Fault(f"it lacks {missing}", f"give it front matter with {missing} as text")


def misplaced_skill(snapshot: Snapshot, path: str, name: str) -> Entry:
    """Returns the entry of a file that is in a folder of skills, and is not read as one.

    `name` is its path in that folder. A skill's own files, and a group's, are no mistake.
    """
    folder, _, file = name.rpartition("/")
    root = path.removesuffix(name)
    owners = {f"{root}{above}/SKILL.md" for above in folders_above(name)} - {path}
    if any(map(snapshot.exists, owners)) or (folder and file.lower() != "skill.md"):
        return Entry("")
    skill = folder.rpartition("/")[2] or file.removesuffix(".md")
    loss = "does not list this file, as a skill is a `SKILL.md` in a folder of its own"
    if file == "SKILL.md" and folder:
        loss = "does not list this skill, as it looks only one folder deep"
    return Entry("", loss, f"move it to {quoted(f'{root}{skill}/SKILL.md')}")


def _repaired(block: str) -> object:
    """Parses YAML. If that fails, it quotes each one-line value that needs it, and tries again."""
    quoted = _UNQUOTED_VALUE.sub(lambda line: f"{line[1]}: {json.dumps(line[3])}", block)
    for text in (block, quoted.replace("\t", "  ")):
        try:
            return yaml.load(text, yaml.BaseLoader)
        except (yaml.YAMLError, RecursionError, ValueError):
            continue
    return None
