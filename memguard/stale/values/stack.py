"""The major versions that a line of a note gives for the parts of a project's stack."""

import re
from collections.abc import Iterator

from memguard.stale.cues import Cue, Words
from memguard.stale.model import Mention
from memguard.stale.values.clauses import clause_around, last_word, text_before
from memguard.stale.values.versions import PACKAGE_MARK, key_of_package, major_of

# React 18, Node.js v20+, | Tailwind CSS | ^3.4 |
_NAME_AND_VERSION = re.compile(
    r"""(?ax)
    (?<![\w@/.-]) (?: (?P<first_word>[A-Za-z]++)\ )? (?P<name>@?[A-Za-z][\w./-]*+)
    [`*]*+ (?: @ | :?[`*]*+\ ++(?:[|(]\ *+)? ) [`*]*+ (?:[v^~]|[>≥]=?\ ?)?
    (?P<version>\d{1,3}(?:\.\d+)*) (?![\w%/-])
    """
)
# This is a quick test, which every line that the pattern above matches passes.
_START_OF_A_VERSION = re.compile(r"[ @`*(|v^~>≥=]\d{1,3}(?![\w%/-])", re.ASCII)
_COMMA_AFTER_A_VERSION = re.compile(r"\d(?:\.x)?\W{0,3}(?:,| \+| /| ·) ")
_NEXT_WORD = re.compile(r"[.x+*`]{0,8} ([a-z]+)")
_ARROW_AFTER_A_NUMBER = re.compile(r"\d *+(?:→|->)")
_CHECKBOX = re.compile(r"\[[xX ]\]")  # Its whole line is a task.


def version_claims(line: str, heading: str) -> Iterator[Mention]:
    if not _START_OF_A_VERSION.search(line) or _CHECKBOX.search(line):
        return
    versions = list(_NAME_AND_VERSION.finditer(line))
    names = {found["name"] for found in versions}
    is_a_list = len(names) > 1 and _COMMA_AFTER_A_VERSION.search(line)
    for found in versions:
        if not (is_a_list or _describes_the_stack(line, found, heading)):
            continue
        if _is_about_another_time(clause_around(line, found.start(), found.end())):
            continue
        # The name may have one word or two, and only the manifest can tell which.
        for start in sorted({found.start(), found.start("name")}):
            key = key_of_package(line[start : found.end("name")])
            major = major_of(key, found["version"])
            is_history = last_word(text_before(line, start)).ends_with(Cue.BEFORE_ANOTHER_VERSION)
            if major and key != PACKAGE_MARK and not is_history:
                yield Mention(start, line[start : found.end()], f"{key} {major}")


def _is_about_another_time(clause: str) -> bool:
    return bool(_ARROW_AFTER_A_NUMBER.search(clause)) or Words(clause).has(Cue.ANOTHER_TIME)


def _describes_the_stack(line: str, version: re.Match[str], heading: str) -> bool:
    if _names_the_stack(text_before(line, version.end("name"))):
        return True
    next_word = _NEXT_WORD.match(line, version.end())
    if not next_word:
        return _names_the_stack(heading)
    following = Words(next_word[1])
    if following.has(Cue.KIND_OF_PROJECT):
        return True
    # "React 18 batches updates" is a fact about that release, under any heading.
    return following.has(Cue.JOINS_A_STACK) and _names_the_stack(heading)


def _names_the_stack(text: str) -> bool:
    # With its slash, "Languages/Frameworks" would be taken for a path.
    return Words(text.replace("/", " ")).has(Cue.STACK)
