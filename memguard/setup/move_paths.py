"""What the move of a folder does to a path, and where a text names that folder."""

import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple

# What people write for the top of a repository: `<repo-root>`, `$CLAUDE_PROJECT_DIR` and the like.
# `$API_REPO` and `<other-repo>` are the tops of others.
_TOP = r"""(?i:
    (?: < | \$\{? | \{\{? ) \ ?
    (?: (?:claude|github|git|the|this|your) [._\ -] )?
    (?: repo | repository | project | workspace | root )
    (?: [_\ -]? (?:root|dir|folder|path) )?
    (?: \ ?[>}]+ )? "?
)"""
_START = rf"""
    (?<![\w./\\~$}}*%-])        # It is no part of a longer path, as in `~/.claude/memory`.
    (?<!\w:)                   # It is not in a revision, as in `v1.0:.claude/memory`.
    (?: {_TOP} /
      | (?<![>"')]) \.?/       # `/` or `./`, unless something such as `"$HOME"` ends here
      | (?<=[\s=(\[]["']) \.?/ # the same after an opening quote
    )?
"""
_OTHER_START = rf"""
    (?: [/\\] (?P<parent>[\w.+-]+) [/\\]             # in a longer path
      | (?<![\w./\\~$}}%>-]) (?:{_TOP}|\.) \\       # from the top, as Windows spells it
      | (?<![^\s`"'(])                               # at the start of a word
    )
"""
_FLAGS = re.ASCII | re.VERBOSE
_END = r"(?![\w-]|\.\w)"


class Move(NamedTuple):
    old: str
    new: str

    def takes(self, path: str) -> bool:
        return f"{path}/".startswith(f"{self.old}/")

    def after(self, path: str) -> str:
        return self.new + path.removeprefix(self.old) if self.takes(path) else path

    def keeps(self, written: str, source: str, target: str) -> bool:
        """Whether a relative path in the file `source` still leads to `target` afterwards."""
        folder = posixpath.dirname(self.after(source))
        return posixpath.normpath(posixpath.join(folder, written)) == self.after(target)

    def mentions_in(self, text: str) -> Iterator[tuple[int, int]]:
        """Where the text has the old folder as the start of a path from the top."""
        spellings = {self.old.replace(" ", space) for space in (" ", "\\ ", "[[:space:]]", "%20")}
        name = "|".join(map(re.escape, sorted(spellings)))
        # A folder at the top, such as `memory`, is only a word unless a slash follows it.
        end = _END if "/" in self.old else "(?=/)"
        # In Korean or Chinese, a word follows a path without a space.
        return (found.span(1) for found in re.finditer(f"{_START}({name}){end}", text, _FLAGS))

    def other_spellings_in(self, text: str) -> Iterator[re.Match[str]]:
        """Where the old folder follows a `parent` folder, or is spelt with backslashes."""
        name = re.escape(self.old).replace("/", r"[/\\]")
        end = _END if "/" in self.old else r"(?=[/\\])"
        for found in re.finditer(f"{_OTHER_START}(?P<folder>{name}){end}", text, _FLAGS):
            if found["parent"] or "\\" in found[0]:
                yield found

    def is_named_in(self, text: str) -> bool:
        return any(self.mentions_in(text))

    def rewritten(self, text: str) -> str:
        for start, end in reversed(list(self.mentions_in(text))):
            text = text[:start] + self.new + text[end:]
        return text
