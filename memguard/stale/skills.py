"""Tells the mentions in a skill, a command or a subagent that only look like removed things."""

import re

from memguard.memory.discovery import is_vendored
from memguard.memory.kinds import SKILLS
from memguard.memory.repository import Repository
from memguard.memory.skills import is_foreign_to
from memguard.stale.model import Candidate
from memguard.stale.source import is_code
from memguard.text import regex

_SKILL_NAME = regex(r"(?:^|/)\.[\w-]+/skills/([^/]+)/")
# The words that end before the name of a file which a step makes.
_MAKING = regex(
    r"(?i)(?:\b(?:create|write|save|generate|output|touch|mkdir(?: -p)?|tee)s?\b"
    r"(?:[^.`]{0,40}\b(?:to|into|file|named|called))?:?|\w.*\s(?:>>?|-o)) +[`*\"']*$"
)
_LONGEST_LEAD = 80  # In characters.


def means_something_else(repo: Repository, candidate: Candidate) -> bool:
    """Whether a mention in a skill is not about what this repository removed."""
    document = candidate.document
    if repo.kind_of(document.path) != SKILLS:
        return False
    if is_foreign_to(repo, document.path, candidate.path):
        return True
    if candidate.is_a_name:
        return False
    # Skills have much the same layout, so a short path fits another skill's file by chance.
    left_out = candidate.path.removesuffix(candidate.subject)
    owner = _SKILL_NAME.search(left_out)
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
    leads = (text[max(0, start - _LONGEST_LEAD) : start].rpartition("\n")[2] for start in starts)
    return any(map(_MAKING.search, leads))
