"""Finds the memory directories of a repository."""

import posixpath
import re
from collections.abc import Iterator, Sequence

from memguard.basics.errors import MemguardError, NoStoreError
from memguard.basics.patterns import Patterns
from memguard.clients.claude.subagents import subagent_scope
from memguard.memory.settings import Settings
from memguard.repo.snapshot import Snapshot

DEFAULT_STORE = ".claude/memory"
_CONVENTIONAL = re.compile(
    r"(?:^|/)(?:\.claude/memory|\.agents/memory|\.claude/agent-memory/[^/]+(?=/))(?=/|$)"
)
_FIRST_IN_ITEM = re.compile(
    r"^[ \t]*(?:[-*+]|\d+[.)]) +[^\w\[`\n]{0,8}"
    r"(?:\[(?:[^\[\]\n]|\[[^\[\]\n]*\])*\]\(<?([^()<>\n]+)>?\)|`([^`\n]+)`)",
    re.MULTILINE,
)
_ANY_LINK = re.compile(r"\]\(<?([^()<>\n]+)>?\)")
_FRONT_MATTER = re.compile(rb"(?:\xef\xbb\xbf)?---\s")


def is_conventional(folder: str) -> bool:
    found = _CONVENTIONAL.search(folder + "/")
    return found is not None and found.end() == len(folder)


def is_subagent(folder: str) -> bool:
    return bool(subagent_scope(folder))


def find_stores(snapshot: Snapshot, settings: Settings, named: Sequence[str] = ()) -> list[str]:
    """The stores that the command line names, else the settings, else all that can be found."""
    excluded = Patterns(settings.exclude)
    if named or settings.stores:
        asked = named or settings.stores
        stores = [store for folder in asked for store in _stores_at(snapshot, folder)]
    else:
        stores = _discover(snapshot)
    return sorted({store for store in stores if not (store and excluded.match(store + "/"))})


def store_of(path: str, stores: Sequence[str]) -> str | None:
    """The innermost of these stores that holds a path."""
    holders = [store for store in stores if not store or f"{path}/".startswith(f"{store}/")]
    return max(holders, key=len, default=None)


def read_markdown_in(snapshot: Snapshot, stores: Sequence[str]) -> dict[str, bytes]:
    """The content of each readable Markdown file in these stores."""
    prefixes = tuple(f"{store}/" if store else "" for store in stores)
    paths = [path for path in snapshot.markdown_files if path.startswith(prefixes)]
    return {path: raw for path, raw in snapshot.read_many(paths) if isinstance(raw, bytes)}


def may_declare_a_guard(content: bytes) -> bool:
    """A guard stands under the keys `memguard` and `guard`, so a note without both has none."""
    return b"memguard" in content and re.search(rb"\bguard\W*:", content) is not None


def main_store(stores: Sequence[str], how_to_name: str) -> str | None:
    """The one that is not a subagent's."""
    shared = [store for store in stores if not is_subagent(store)]
    if DEFAULT_STORE in shared:
        return DEFAULT_STORE
    if shared[1:]:
        raise MemguardError(
            f"there are several stores; name one of {', '.join(shared)} {how_to_name}"
        )
    return next(iter(shared), None)


def explain_absence(snapshot: Snapshot, folder: str) -> NoStoreError:
    if snapshot.git and snapshot.git.ignore_rules([f"{folder}/MEMORY.md"]):
        return NoStoreError(f"git ignores {folder}, so none of its notes can be committed")
    return NoStoreError(f"{folder or '.'} is not a folder with notes or a MEMORY.md")


def _stores_at(snapshot: Snapshot, folder: str) -> list[str]:
    if any(character in folder for character in "*?[") and folder not in snapshot.folders:
        wanted = Patterns([f"/{folder}/"])
        matching = {found for found in snapshot.folders if wanted.match(found + "/")}
        return [found for found in matching if posixpath.dirname(found) not in matching]
    folder = snapshot.resolve(folder) or folder
    if folder and (is_conventional(folder) or f"{folder}/MEMORY.md" in snapshot.files):
        return [folder] if folder in snapshot.folders or folder in snapshot.symlinks else []
    prefix = folder and folder + "/"
    below = [store for store in _discover(snapshot) if store.startswith(prefix)]
    if not folder:
        return below or ([""] if "MEMORY.md" in snapshot.files else [])
    has_notes = any(path.startswith(prefix) and path.endswith(".md") for path in snapshot.files)
    return below or ([folder] if has_notes else [])


def _discover(snapshot: Snapshot) -> list[str]:
    stores, indexes = set(), []
    for path in [*snapshot.markdown_files, *sorted(snapshot.symlinks)]:
        found = _CONVENTIONAL.search(path) if "memory" in path else None
        if found and (path.endswith(".md") or path in snapshot.symlinks):
            stores.add(snapshot.resolve(path[: found.end()]) or path[: found.end()])
        elif path.endswith("MEMORY.md") and posixpath.basename(path) == "MEMORY.md":
            indexes.append(path)
    others = {
        posixpath.dirname(path)
        for path, raw in snapshot.read_many(indexes)
        if isinstance(raw, bytes) and _lists_siblings(snapshot, path, raw.decode(errors="replace"))
    }
    return [store for store in stores if snapshot.exists(store) or store in snapshot.symlinks] + [
        folder for folder in others if not any(map(is_for_memory, others & set(_above(folder))))
    ]


def is_for_memory(folder: str) -> bool:
    """False for a folder such as `docs` that has an index among unrelated Markdown."""
    return posixpath.basename(folder).lower() not in ("", "docs", "doc", ".claude", ".agents")


def _above(folder: str) -> Iterator[str]:
    while folder:
        folder = posixpath.dirname(folder)
        yield folder


def _lists_siblings(snapshot: Snapshot, index: str, text: str) -> bool:
    def sibling(written: str) -> str | None:
        from urllib.parse import unquote

        name = unquote(written.partition("#")[0].strip().removeprefix("./"))
        path = posixpath.join(posixpath.dirname(index), name)
        is_sibling = "/" not in name and name.endswith(".md") and path != index
        return path if is_sibling and path in snapshot.files else None

    text = text.removeprefix("\ufeff")
    if any(sibling(link or code) for link, code in _FIRST_IN_ITEM.findall(text)):
        return True
    linked = set(filter(None, map(sibling, _ANY_LINK.findall(text))))
    contents = (raw for _, raw in snapshot.read_many(linked))
    return any(isinstance(raw, bytes) and _FRONT_MATTER.match(raw) for raw in contents)
