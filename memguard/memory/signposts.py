"""What leads an agent to a note without an entry: instructions, commands, an index's prose."""

import posixpath
import re
from collections.abc import Container, Iterator
from urllib.parse import unquote

from memguard.clients.claude.imports import imported_files
from memguard.git.snapshot import Snapshot
from memguard.memory.discovery import is_vendored
from memguard.memory.index import Index
from memguard.places import is_markdown

# `engine.reach` checks every store when a change touches `.claude` or an imported file. A signpost
# of any other sort has to be added there too.
_CALLED_ON_DEMAND = re.compile(r"(?:^|/)\.claude/(?:commands|skills|agents)/")
# Straight after a backtick, the opening of a comment is only being spoken of.
_COMMENT = re.compile(r"(?<!`)<!--.*?(?:-->|\Z)", re.DOTALL)
_BETWEEN_PATHS = re.compile(r"""[\s`'"()<>\[\]|*@#,;:—–。、，；：（）「」]+""")
_PATH_WITH_SPACES = re.compile(r"[`<]([^`<>\n]+\.md)[`>#]")
_PROJECT_VARIABLE = re.compile(r"^\$\{?CLAUDE_PROJECT_DIR\}?/")


def signposted_files(snapshot: Snapshot, notes: Container[str]) -> set[str]:
    """The Markdown paths that a signpost links, imports or names. No note counts as a signpost."""
    imported = imported_files(snapshot)
    on_demand = set(filter(_CALLED_ON_DEMAND.search, snapshot.markdown_files))
    signposts = [
        path
        for path in (imported | on_demand) & snapshot.files.keys()
        if path not in notes and path not in snapshot.symlinks and _is_shared(path)
    ]
    found: set[str] = set()
    for path, content in snapshot.read_many(signposts):
        if isinstance(content, bytes):
            found.update(_paths_named_in(path, content.decode("utf-8-sig", errors="replace")))
    return found | {snapshot.resolve(path) or path for path in found}


def named_in_plain_text(index: Index) -> set[str]:
    """The paths that an index names outside links and code, as in "see rounds.md"."""
    text, markdown = index.document.text, index.document.markdown
    plain, done = [], 0
    marked_up = [*markdown.links, *markdown.code_spans, *markdown.fences]
    for span in sorted(marked_up, key=lambda span: span.start):
        plain.append(text[done : span.start])
        done = max(done, span.end)
    plain.append(text[done:])
    return set(_paths_named_in(index.path, " ".join(plain)))


def _is_shared(path: str) -> bool:
    return not (path.endswith(".local.md") or is_vendored(posixpath.dirname(path)))


def _paths_named_in(source: str, text: str) -> Iterator[str]:
    """A path may start at the file, at the project whose `.claude` holds it, or at the top."""
    project = f"/{source}".partition("/.claude/")[0][1:]
    folders = {posixpath.dirname(source), "" if project == source else project, ""}
    visible = _COMMENT.sub(" ", text)
    for word in (*_BETWEEN_PATHS.split(visible), *_PATH_WITH_SPACES.findall(visible)):
        written = word.rstrip(".!?")
        if is_markdown(written):
            relative = _PROJECT_VARIABLE.sub("", unquote(written)).lstrip("/")
            for folder in folders:
                yield posixpath.normpath(posixpath.join(folder, relative))
