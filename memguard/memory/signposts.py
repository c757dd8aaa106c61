"""What leads an agent to a note without an entry: instructions, commands, an index's prose."""

import posixpath
import re
from collections.abc import Container, Iterator
from urllib.parse import unquote

from memguard.clients.claude_code import imported_files
from memguard.git.blobs import blob_id
from memguard.git.snapshot import Snapshot
from memguard.memory.discovery import is_vendored, stored_blob
from memguard.memory.index import Index
from memguard.places import is_markdown
from memguard.text import regex

# Every store is checked when a change touches `.claude` or an imported file. A signpost of any
# other sort has to be added to its client's `affected_by` too.
_CALLED_ON_DEMAND = regex(r"(?:^|/)\.claude/(?:commands|skills|agents)/")
# Straight after a backtick, the opening of a comment is only being spoken of.
_COMMENT = regex(r"(?<!`)<!--.*?(?:-->|\Z)", re.DOTALL)
_BETWEEN_PATHS = regex(r"""[\s`'"()<>\[\]|*@#,;:—–。、，；：（）「」]+""")
_PATH_WITH_SPACES = regex(r"[`<]([^`<>\n]+\.md)[`>#]")
_PROJECT_VARIABLE = regex(r"^\$\{?CLAUDE_PROJECT_DIR\}?/")


def signposted_files(snapshot: Snapshot, notes: Container[str]) -> set[str]:
    """Returns the Markdown paths that a signpost links, imports or names. No note is one."""
    imported = imported_files(snapshot)
    on_demand = set(filter(_CALLED_ON_DEMAND.search, snapshot.markdown_files))
    signposts = [
        path
        for path in (imported | on_demand) & snapshot.files.keys()
        if path not in notes and path not in snapshot.symlinks and _is_shared(path)
    ]
    # A repository may have a thousand files of skills, so what each names is cached.
    keys = {path: f"{stored_blob(snapshot, path)} {path}" for path in signposts}
    known = snapshot.cache.get("signposts", keys.values())
    unread = [path for path, key in keys.items() if key not in known]
    contents = {
        f"{blob_id(raw)} {path}": (path, raw.decode("utf-8-sig", errors="replace"))
        for path, raw in snapshot.read_many(unread)
        if isinstance(raw, bytes)
    }
    known |= snapshot.cache.get_or_compute(
        "signposts",
        contents,
        lambda unknown: {key: list(set(_paths_named_in(*contents[key]))) for key in unknown},
    )
    found: set[str] = set().union(*known.values())
    return found | {snapshot.resolve(path) or path for path in found}


def named_in_plain_text(index: Index) -> set[str]:
    """Returns the paths that an index names outside links and code, as in "see rounds.md"."""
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
    """Yields each path as seen from the file, the parent of its `.claude`, and the root."""
    project = f"/{source}".partition("/.claude/")[0][1:]
    folders = {posixpath.dirname(source), "" if project == source else project, ""}
    visible = _COMMENT.sub(" ", text)
    visible = "\n".join(line for line in visible.split("\n") if ".md" in line.lower())
    for word in (*_BETWEEN_PATHS.split(visible), *_PATH_WITH_SPACES.findall(visible)):
        written = word.rstrip(".!?")
        if is_markdown(written):
            relative = _PROJECT_VARIABLE.sub("", unquote(written)).lstrip("/")
            for folder in folders:
                yield posixpath.normpath(posixpath.join(folder, relative))
