"""Tells the mentions in a skill, a command or a subagent that only look like removed things."""

import re

from memguard.memory.discovery import is_vendored
from memguard.memory.kinds import IN_A_SKILL, SKILLS
from memguard.memory.repository import Repository
from memguard.memory.skills import is_foreign_to
from memguard.stale.model import Candidate
from memguard.stale.source import is_code
from memguard.text import regex

_TEST_INPUT = regex(r"/skills/[^/]+/(?:evals|fixtures)/")  # What a skill is tried on.
# The words that end before the name of a file which a step makes.
_MAKING = regex(
    r"(?i)(?:\b(?:create|write|save|generate|output|touch|mkdir(?: -p)?|tee)s?\b"
    r"(?:[^.`]{0,40}\b(?:to|into|file|named|called))?:?|\w.*\s(?:>>?|-o)) +[`*\"']*$"
)
# The start of a well-known tool's command. After `run`, `exec` or `--`, the flags may be ours.
_OTHER_TOOL = regex(
    r"(?<![\w./-])(?:git|gh|glab|curl|wget|grep|rg|jq|docker|kubectl|helm|terraform|aws|gcloud|az"
    r"|npm|pip|brew|claude|codex|eslint|prettier|tsc|ruff|mypy) "
    r"(?:(?!\b(?:run|exec|start|test)\b| -- )[^`|;&])*$"
)
_LONGEST_LEAD = 120  # In characters.


def means_something_else(repo: Repository, candidate: Candidate) -> bool:
    """Whether a mention in a skill is not about what this repository removed."""
    document = candidate.document
    if repo.kind_of(document.path) != SKILLS:
        return False
    if is_foreign_to(repo, document.path, candidate.path) or _TEST_INPUT.search(document.path):
        return True
    if candidate.is_a_name:
        lead = _line_before(document.text, candidate.mention.start)
        return candidate.subject.startswith("--") and _OTHER_TOOL.search(lead) is not None
    # Skills have much the same layout, so a short path fits another skill's file by chance.
    left_out = candidate.path.removesuffix(candidate.subject)
    owner = IN_A_SKILL.search(left_out)
    if owner and f"/{owner[1]}/" not in document.path and owner[1] not in document.text:
        return True
    is_shorthand = not candidate.is_glob and not owner and left_out != candidate.path
    return (is_shorthand and is_vendored(left_out)) or _is_a_working_file(candidate)


def _is_a_working_file(candidate: Candidate) -> bool:
    """Whether some step of the document makes the file, so that it need not be there before."""
    if candidate.lives_on or is_code(candidate.path):
        return False
    text = candidate.document.text
    starts = (found.start() for found in re.finditer(re.escape(candidate.mention.text), text))
    return any(_MAKING.search(_line_before(text, start)) for start in starts)


def _line_before(text: str, offset: int) -> str:
    """Returns the text before an offset on its line, which a backslash may continue."""
    return text[max(0, offset - _LONGEST_LEAD) : offset].replace("\\\n", " ").rpartition("\n")[2]
