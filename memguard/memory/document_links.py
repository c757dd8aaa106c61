"""Finds the folder from which a document speaks, and its imports, wiki, `mdc:` and `mem:` links."""

import posixpath
import re
from collections.abc import Iterator

from memguard.clients.catalog import STORE_PARENTS, has_strict_imports
from memguard.clients.imports import find_imports
from memguard.git.snapshot import Snapshot, folders_above
from memguard.markdown.document import Document
from memguard.markdown.links import Files, Link, markdown_links, meanings, relative_links
from memguard.markdown.spans import Spans
from memguard.memory.discovery import store_of
from memguard.memory.index import wiki_key
from memguard.memory.kinds import INSTRUCTIONS, MEMORY_LINK, SKILLS, kinds_by_name
from memguard.memory.repository import Repository
from memguard.memory.skills import skill_folder_of
from memguard.memory.store import Store
from memguard.places import MARKDOWN_ENDINGS, SERENA_FOLDER
from memguard.text import regex

_AGENT_FOLDER = regex(f"(?:^|/)(?:{'|'.join(map(re.escape, (*STORE_PARENTS, '.serena')))})/")
_MANIFESTS = (
    "package.json pyproject.toml setup.py go.mod Cargo.toml pom.xml build.gradle build.gradle.kts "
    "Gemfile composer.json pubspec.yaml CLAUDE.md"
).split()
_SHARED_TOPIC = "global/"  # These memories of Serena are in someone's home folder.
_RELATIVE_FILE = regex(r"\.\.?/.*\w\.\w+")

# A link, with the other paths that it may mean.
_Ambiguous = tuple[Link, list[str]]


def package_of(snapshot: Snapshot, path: str) -> str:
    """Returns the package whose memory a document is, or "" if it is the whole repository's."""
    agent_folder = _AGENT_FOLDER.search(path)
    if agent_folder:
        return path[: agent_folder.start()]
    for kind in (SKILLS, INSTRUCTIONS):
        if (own_folder := kind.folder_above(path)) is not None:
            return own_folder
    for folder in folders_above(path):
        if any(f"{folder}/{name}" in snapshot.files for name in _MANIFESTS):
            return folder
    return ""


def target_of_lost_symlink(snapshot: Snapshot, document: Document) -> str | None:
    """Returns the file whose path is a document's whole text: a symlink committed as a file."""
    if len(document.lines) != 1:
        return None
    path = posixpath.join(posixpath.dirname(document.path), document.text.strip())
    path = posixpath.normpath(path)
    return path if snapshot.resolve(path) in snapshot.files else None


def path_links(repo: Repository, document: Document) -> list[Link]:
    """Returns the links, images and imports that depend on the folder that a document is in."""
    snapshot = repo.snapshot

    def exists(path: str) -> bool:
        return snapshot.exists(path) or snapshot.is_taken_on_disk(path)

    # Whatever else follows an `@` may be a person or a package.
    imports = [link for link in _import_links(document) if exists(link.path)]
    return [*relative_links(document, Files(snapshot.files), exists), *imports]


def wiki_links(store: Store, document: Document) -> Iterator[Link]:
    if "[[" not in document.text:
        return
    for span in document.markdown.wiki_links:
        name = span.text.partition("#")[0].strip().removesuffix(".md")
        found = store.names.get(wiki_key(name))
        path = found or posixpath.join(store.path, f"{name}.md")
        yield Link(span.start, span.end, name, path, found is not None, "wiki")


def _import_links(document: Document) -> Iterator[Link]:
    for offset, written, path in find_imports(document):
        yield Link(offset, offset + len("@") + len(written), written, path, True, "import")


def broken_links(repo: Repository, document: Document) -> list[Link]:
    """Returns the links to files that are not there, in a document that is in no store."""
    kind = repo.kind_of(document.path)
    links = list(_markdown_links(repo, document))
    if kind.has_imports:
        links += _imports(repo, document)
        links += _cursor_links(repo, document)
    if kind.has_memory_links:
        links += _memory_links(document)
    broken = []
    for link, alternatives in links:
        if _may_exist(repo, link.path) or any(map(repo.snapshot.exists, alternatives)):
            continue
        path = _likeliest(repo, [link.path, *alternatives])
        broken.append(_leading_to(path, link, repo, document))
    return sorted(broken)


def _leading_to(path: str, link: Link, repo: Repository, document: Document) -> Link:
    """Returns the link, with the folder from which it gets to this path."""
    base = link.base
    if link.kind == "mdc":
        base = path.removesuffix(posixpath.normpath(link.written))
    elif link.kind == "import" and path not in meanings(_unescaped(link), document.path)[:1]:
        base = package_of(repo.snapshot, document.path)
    return link._replace(path=path, exists=False, base=base)


def _unescaped(link: Link) -> str:
    return link.written.replace("\\ ", " ")


def leads_to_memory(repo: Repository, link: Link) -> bool:
    """Whether the file that a link means would be memory, and not just a file of the project."""
    if not link.path.lower().endswith(MARKDOWN_ENDINGS):
        return False
    is_named_as_memory = bool(kinds_by_name([link.path]))
    return link.kind != "link" or is_named_as_memory or repo.is_place_of_a_note(link.path)


def _markdown_links(repo: Repository, document: Document) -> Iterator[_Ambiguous]:
    for link in markdown_links(document, Files(repo.snapshot.files)):
        if not link.exists:
            from_the_project = _from_the_project(repo, document, link.written)
            yield link, [*meanings(link.written, document.path), *from_the_project]


def _imports(repo: Repository, document: Document) -> Iterator[_Ambiguous]:
    """Yields the imports that name a file. `@scope/package` and `@someone` do not."""
    is_strict = has_strict_imports(document.path)
    for link in _import_links(document):
        written, beside = link.written, link.path
        is_a_file = is_strict and _RELATIVE_FILE.fullmatch(written)
        if not (is_a_file or written.lower().endswith(MARKDOWN_ENDINGS)):
            continue
        paths = [beside]
        if not is_strict:
            from_the_project = _from_the_project(repo, document, _unescaped(link))
            is_a_hint = kinds_by_name([document.path]) and not written.startswith(("./", "../"))
            paths = [*from_the_project, beside] if is_a_hint else [beside, *from_the_project]
        yield link._replace(path=paths[0]), paths[1:]


def _cursor_links(repo: Repository, document: Document) -> Iterator[_Ambiguous]:
    """Yields Cursor's links to other rules, `[title](mdc:PATH)`, from the project's root."""
    if "](mdc:" not in document.text:
        return
    for span in document.markdown.links:
        written = span.text.removeprefix("mdc:").partition("#")[0]
        if span.text.startswith("mdc:") and kinds_by_name([written]):
            path, *alternatives = _from_the_project(repo, document, written)
            yield Link(span.start, span.end, written, path, False, "mdc"), alternatives


def _memory_links(document: Document) -> Iterator[_Ambiguous]:
    if "mem:" not in document.text:
        return
    fences = Spans(document.markdown.fences)
    folder = document.path.partition(SERENA_FOLDER)[0] + SERENA_FOLDER
    for found in MEMORY_LINK.finditer(document.text):
        name = found["name"]
        if found.start() not in fences and not name.startswith(_SHARED_TOPIC):
            path = f"{folder}/{name.removesuffix('.md')}.md"
            yield Link(found.start(), found.end(), name, path, False, "mem", folder), []


def _from_the_project(repo: Repository, document: Document, written: str) -> list[str]:
    """Returns where a path leads from the document's skill, its package and the root."""
    package = package_of(repo.snapshot, document.path)
    folders = (skill_folder_of(repo, document.path) or package, package, "")
    return [posixpath.normpath(posixpath.join(folder, written)) for folder in folders]


def _likeliest(repo: Repository, paths: list[str]) -> str:
    """Returns the first of these absent paths that git once held, or that waits to be added."""
    if len(set(paths)) > 1:
        for path in paths:
            if path in repo.gone_paths.files or path in repo.snapshot.untracked:
                return path
    return paths[0]


def _may_exist(repo: Repository, path: str) -> bool:
    """Whether a path exists, or leaves the repository or enters a submodule, and so may."""
    snapshot = repo.snapshot
    if path.startswith("../") or snapshot.resolve(path) is None:
        return True
    return snapshot.exists(path) or store_of(path, list(snapshot.submodules)) is not None
