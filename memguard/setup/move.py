"""Plans the move of a store: its files, and the links, paths and rules that lead to them.

What cannot follow by a simple rule is listed. What would be exposed is refused by the writer.
"""

import os
import posixpath
import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path, PurePath

from memguard.clients.claude.settings import LOCAL, SHARED, home_memory
from memguard.display.quoting import listed_up_to, memguard_command, printable
from memguard.edit.moved_links import links_after_move
from memguard.edit.records import carried_through
from memguard.edit.writer import FolderMove, files_on_disk
from memguard.errors import MemguardError, UnreadableError
from memguard.git.clone import files_containing
from memguard.git.snapshot import folders_above
from memguard.markdown.document import Document
from memguard.markdown.spans import Span, Spans
from memguard.memory.after_move import has_moved, leftovers
from memguard.memory.discovery import is_for_memory, is_subagent
from memguard.memory.repository import Repository
from memguard.memory.settings import SETTINGS_FILE
from memguard.patterns import Patterns
from memguard.places import MARKDOWN_ENDINGS, RECORDS
from memguard.setup.installed import CONFIG, workflow_files
from memguard.setup.plan import SetupPlan
from memguard.stale.context import MentionContext
from memguard.stale.cues import Cue
from memguard.stale.meaning import names_another_place, why_it_could_turn_false
from memguard.stale.model import Mention
from memguard.system import is_within, path_from

# What people write for the repository root: `<repo-root>`, `$CLAUDE_PROJECT_DIR` and the like.
# `$API_REPO` and `<other-repo>` are the roots of others.
_ROOT = r'(?i: (?:<|\$\{?) (?:claude_)? (?:repo|project) (?:[_-](?:root|dir))? [>}]? "? )'
_START_OF_A_PATH = rf"""
    (?<![\w./\\~$}}*%-])       # It is no part of a longer path, as in `~/.claude/memory`.
    (?<!\w:)                   # It is not in a revision, as in `v1.0:.claude/memory`.
    (?: {_ROOT} /
      | (?<![>"')]) \.?/       # `/` or `./`, unless something such as `"$HOME"` ends here
      | (?<=[\s=(\[]["']) \.?/ # the same after an opening quote
    )?
"""
_RELATIVE_PATH = re.compile(r"(?<![\w./\\~$}%+@-])\.\.(?:/[\w.+-]*[\w+-]|/\.\.)+")
_LINE = re.compile(r"[^\r\n\ufeff]+")
_NEXT_NAME = re.compile(r"(?:/([\w.+-]*[\w+-]))?")
_HOME_FOLDER = re.compile(r"""(?:~|\$\{?HOME\}?|%USERPROFILE%)["']?[/\\](?:\S*[/\\])?$""")
_OUR_TABLES = re.compile(r"(?m)^[ \t]*\[tool\.memguard\b.*\n(?:(?![ \t]*\[).*\n?)*")
_STORES = re.compile(r"""(?m)^[ \t]*stores\s*=\s*\[(?:"[^"]*"|'[^']*'|[^\]"'])*\]""")
_LISTS_OF_PATHS = (
    *(".gitattributes", ".prettierignore", ".markdownlintignore"),
    *("CODEOWNERS", ".github/CODEOWNERS", "docs/CODEOWNERS"),
)
_FOLLOWS = "follows the move"
_MOST_NAMED = 8


def plan_move(plan: SetupPlan, repo: Repository, old: str, new: str) -> None:
    """Plans the move. Raises MemguardError if the folder cannot move."""
    move = FolderMove(old, new, frozenset(files_on_disk(plan.git.root, old)))
    _refuse_obstacles(plan, move)
    plan.move = move
    _follow_in_symlinks(plan, move)
    # Once the index has moved, what still names the old folder does so on purpose.
    is_first_move = not plan.snapshot.is_taken_on_disk(f"{new}/MEMORY.md")
    _follow_in_markdown(plan, repo, move, is_first_move)
    _follow_in_records(plan, repo)
    _follow_in_excludes(plan, move)
    _follow_in_local_settings(plan, move)
    if is_first_move:
        _follow_in_gitignore(plan, move)
        _follow_in_settings(plan, move)
        _tell_of_mentions(plan, move)
        _tell_of_rules_left_behind(plan, move)


def follow_a_pulled_move(plan: SetupPlan, old: str, new: str) -> None:
    """Updates this clone's own rules, which whoever moved the store could not reach."""
    if has_moved(plan.snapshot, old):
        move = FolderMove(old, new)
        _follow_in_excludes(plan, move)
        # A permission may protect a file that is still there, and then waits until that moves.
        if not leftovers(plan.snapshot, old):
            _follow_in_local_settings(plan, move)


def _refuse_obstacles(plan: SetupPlan, move: FolderMove) -> None:
    snapshot, (old, new, files) = plan.snapshot, move
    in_the_way = [p for p in (*folders_above(new), new) if Path(plan.git.root, p).is_file()]
    targets = map(move.after, sorted(files))
    taken = (path for path in targets if path in snapshot.files or snapshot.is_taken_on_disk(path))
    if is_subagent(old):
        reason = "the client looks for a subagent's memory only there"
    elif not is_for_memory(old):
        reason = "it is not a folder for notes alone"
    elif plan.real(old) != old or plan.real(new) != new:
        reason = f"it or {new} is a symlink, or lies behind one"
    elif is_within(new, old) or is_within(old, new):
        reason = f"it lies in {new}"
    elif any(map(move.takes, snapshot.submodules)) or any("/.git/" in f"{p}/" for p in files):
        reason = f"it is or holds a submodule or a git repository of its own; move it to {new}"
    elif in_the_way:
        reason = f"{in_the_way[0]} is a file, and has to be a folder"
    elif os.path.exists(lock := plan.git.path_of("index.lock")):
        reason = f"git is busy, or has left {printable(lock)} behind"
    elif any(map(move.takes, (*snapshot.unmerged, *snapshot.sparse))):
        reason = "a part of it has a merge conflict, or is outside the sparse checkout"
    elif path := next(taken, ""):
        reason = (
            f"{printable(path)} exists already. {memguard_command('import', old, '--store', new)} "
            "joins the two stores; then delete the old one, and run `memguard init --everywhere`"
        )
    else:
        return
    raise MemguardError(f"{printable(old)} cannot be moved: {reason}")


def _mentions(folder: str, text: str) -> list[tuple[int, int]]:
    """Where a text has the folder as the start of a path from the repository root."""
    spellings = {folder.replace(" ", space) for space in (" ", "\\ ", "[[:space:]]", "%20")}
    name = "|".join(map(re.escape, sorted(spellings)))
    # A folder at the root, such as `memory`, is only a word unless a slash follows it.
    end = r"(?![\w-]|\.\w)" if "/" in folder else "(?=/)"
    # In Korean or Chinese, a word follows a path without a space.
    found = re.finditer(f"{_START_OF_A_PATH}({name}){end}", text, re.ASCII | re.VERBOSE)
    return [mention.span(1) for mention in found]


def _rewritten(move: FolderMove, text: str) -> str:
    for start, end in reversed(_mentions(move.old, text)):
        text = text[:start] + move.new + text[end:]
    return text


def _follow_in_symlinks(plan: SetupPlan, move: FolderMove) -> None:
    root = plan.git.root
    moving = {path for path in move.files if os.path.islink(os.path.join(root, path))}
    for path in sorted((plan.snapshot.symlinks - plan.snapshot.sparse) | moving):
        file = Path(root, path)
        if path in plan.snapshot.plain_links:
            written = os.fsdecode(file.read_bytes()) if file.is_file() else "."
        else:
            written = file.readlink().as_posix()
        target = path_from(root, os.path.normpath(file.parent / written))
        from_new_place = Path(root, move.after(path)).parent / written
        if path_from(root, os.path.normpath(from_new_place)) != move.after(target):
            plan.link(move.after(path), move.after(target), f"is a symlink that {_FOLLOWS}")


def _follow_in_markdown(
    plan: SetupPlan, repo: Repository, move: FolderMove, is_first_move: bool
) -> None:
    """Updates the links in every Markdown file, and the paths in text that an agent acts on."""
    instructions = {plan.real(path) for path in ("CLAUDE.md", "CLAUDE.local.md", "AGENTS.md")}
    instructions.update(repo.documents_by_path)
    for document in _documents(plan, move, {*plan.snapshot.files, *move.files, *instructions}):
        path = document.path
        spans = links_after_move(repo, document, move.after)
        from_the_root = list(_paths_from_the_root(plan, move, document))
        links = Spans(document.markdown.links)
        spans += (span for span in from_the_root if span.start in links)
        # Commands, skills and the definitions of subagents instruct the agent too.
        instructs = path in instructions or path.startswith((".claude/", ".agents/"))
        if move.takes(path) or (instructs and is_first_move):
            spans += (span for span in from_the_root if _stays_true(plan, move, document, span))
            spans += _paths_from_the_file(plan, move, document)
        content = document.spliced(document.replacing(_without_overlaps(spans)))
        if not document.raw.endswith((b"\n", b"\r")):
            content = content.rstrip(b"\r\n")  # A splice ends the last line.
        plan.write(move.after(path), content, _FOLLOWS)


def _follow_in_records(plan: SetupPlan, repo: Repository) -> None:
    """Keeps the rewritten lines verified. A record keeps its name, and is found by its lines."""
    edits = [edit._replace(path=edit.old_path) for edit in plan.edits.values()]
    after = repo.overlaid({edit.path: edit.after for edit in edits})
    plan.edits |= {edit.path: edit for edit in carried_through(repo, after, edits)}


def _documents(plan: SetupPlan, move: FolderMove, paths: Iterable[str]) -> Iterator[Document]:
    """The Markdown files among these that move, or that may name the folder."""
    last_word = posixpath.basename(move.old).split()[-1].encode()
    for path in sorted(paths):
        is_text = path.lower().endswith((*MARKDOWN_ENDINGS, "rules"))
        if not is_text or path.startswith("../") or path in plan.snapshot.symlinks:
            continue
        try:
            raw = plan.snapshot.read_uncommitted(path)
            if raw is not None and (move.takes(path) or last_word in raw):
                yield Document(path, raw)
        except UnreadableError as error:
            if move.takes(path):
                plan.remarks.append(f"{printable(move.after(path))} keeps its old links: {error}.")


def _paths_from_the_root(plan: SetupPlan, move: FolderMove, document: Document) -> Iterator[Span]:
    is_on_disk = plan.snapshot.is_taken_on_disk
    if any(is_on_disk(f"{folder}/{move.old}") for folder in folders_above(document.path)):
        return  # A package has a store of the same name, and its files mean that one.
    for start, end in _mentions(move.old, document.text):
        # In "memory/CPU", the name of a folder at the root is only a word.
        if "/" in move.old or is_on_disk(_named_path(move, document, end)):
            yield Span(start, end, move.new)


def _named_path(move: FolderMove, document: Document, end: int) -> str:
    """The folder, or the file in it, that the mention which ends here goes on to."""
    following = _NEXT_NAME.match(document.text, end)
    return move.old + (following[0] if following else "")


def _stays_true(plan: SetupPlan, move: FolderMove, document: Document, span: Span) -> bool:
    """Whether the sentence around a path holds for the new folder too."""
    is_on_disk = plan.snapshot.is_taken_on_disk
    mention = Mention(span.start, document.text[span.start : span.end], move.old)
    context, old = MentionContext(document, mention), _named_path(move, document, span.end)
    is_elsewhere = names_another_place(context, Cue.OTHER_REPOSITORY)
    if move.new in context.sentence or (is_elsewhere and not is_on_disk(old)):
        return False
    return not why_it_could_turn_false(
        context, old, move.after(old), lambda path: is_on_disk(path) and not move.takes(path)
    )


def _paths_from_the_file(plan: SetupPlan, move: FolderMove, document: Document) -> Iterator[Span]:
    """Updates paths such as `../memory/plan.md` in a subagent's file, or `../../src` in a note."""
    folder, new_folder = map(posixpath.dirname, (document.path, move.after(document.path)))
    markdown = document.markdown
    commands = [span for span in markdown.code_spans if " " in span.text.strip()]
    in_code = Spans([*commands, *markdown.fences])
    for found in _RELATIVE_PATH.finditer(document.text):
        if found.start() in in_code:
            continue  # In a command or an import, it starts somewhere else.
        path = posixpath.normpath(posixpath.join(folder, found[0]))
        still_holds = posixpath.normpath(posixpath.join(new_folder, found[0])) == move.after(path)
        if not (still_holds or path.startswith("..")) and plan.snapshot.is_taken_on_disk(path):
            yield Span(*found.span(), posixpath.relpath(f"/{move.after(path)}", f"/{new_folder}"))


def _without_overlaps(spans: list[Span]) -> list[Span]:
    """Keeps the earlier of two spans in one place, as a link is also a path in the text."""
    kept: list[Span] = []
    for span in spans:
        if all(span.end <= other.start or other.end <= span.start for other in kept):
            kept.append(span)
    return kept


def _follow_in_gitignore(plan: SetupPlan, move: FolderMove) -> None:
    """Repeats the team's patterns for the new folder, or the next private note would be seen.

    The old ones stay, as git leaves a teammate's private files in the old folder.
    """
    present = plan.look_into(".gitignore").splitlines()

    def new_patterns(home: str, text: str) -> list[str]:
        return [line for line in _patterns_after(move, home, text) if line not in present]

    def with_new_patterns(text: str) -> str:
        # Each stands beside its model, as a later line overrules an earlier one.
        newline = "\r\n" if "\r\n" in text else "\n"
        return _LINE.sub(lambda line: newline.join([*new_patterns("", line[0]), line[0]]), text)

    _rewrite(plan, ".gitignore", with_new_patterns)
    for folder in sorted(folders_above(move.old)):
        ignore_file = f"{folder}/.gitignore"
        if plan.is_tracked(ignore_file) and (new := new_patterns(folder, plan.text(ignore_file))):
            plan.append(".gitignore", new, f"ignores what {ignore_file} did in the store")


def _follow_in_excludes(plan: SetupPlan, move: FolderMove) -> None:
    """Repeats this clone's own patterns for the new folder."""
    file = Path(plan.git.exclude_file)
    present = os.fsdecode(file.read_bytes()) if file.is_file() else ""
    lines = _patterns_after(move, "", present)
    for folder in folders_above(move.old):
        if not plan.is_tracked(f"{folder}/.gitignore"):
            lines += _patterns_after(move, folder, plan.look_into(f"{folder}/.gitignore"))
    plan.excludes |= {line: _FOLLOWS for line in lines if line not in present.splitlines()}


def _patterns_after(move: FolderMove, home: str, text: str) -> list[str]:
    """The patterns of an ignore file in `home` that single out notes, spelt for the new folder."""
    patterns = []
    for line in map(str.strip, text.splitlines()):
        negation, pattern = ("!", line[1:]) if line.startswith("!") else ("", line)
        name = pattern.removeprefix("**/")
        path = posixpath.join(home, name.removeprefix("/"))
        if line.startswith("#") or path.rstrip("/") == move.old:
            continue  # A rule for the whole folder stays behind, as the store is to be shared.
        if move.takes(path):
            patterns.append(f"{negation}/{move.after(path)}")
        elif home and "/" not in name and name.endswith((".md", "*")) and name.strip("*"):
            patterns.append(f"{negation}/{move.new}/**/{name}")  # It held at any depth.
    return patterns


def _follow_in_settings(plan: SetupPlan, move: FolderMove) -> None:
    def in_text(text: str) -> str:
        return _rewritten(move, text)

    def in_our_settings(text: str) -> str:
        as_a_string = re.compile(rf"""(?<=["'])(?:\./)?{re.escape(move.old)}(?=["'])""")
        return in_text(_STORES.sub(lambda stores: as_a_string.sub(move.new, stores[0]), text))

    for path in _LISTS_OF_PATHS:
        _rewrite(plan, path, in_text)
    if "/" in move.old:  # In a command, a bare name such as `memory/` may be anything.
        for path in (SHARED, CONFIG, *workflow_files(plan)):
            _rewrite(plan, path, in_text)
        as_patterns = FolderMove(move.old.replace(".", r"\."), move.new.replace(".", r"\."))
        _rewrite(plan, CONFIG, lambda text: _rewritten(as_patterns, text))
    _rewrite(plan, SETTINGS_FILE, in_our_settings)
    _rewrite(
        plan, "pyproject.toml", lambda text: _OUR_TABLES.sub(lambda t: in_our_settings(t[0]), text)
    )


def _follow_in_local_settings(plan: SetupPlan, move: FolderMove) -> None:
    if "/" in move.old:
        root = f"(/{PurePath(plan.git.root).as_posix()}/"  # A permission may have the full path.
        old, new = f"{root}{move.old}/", f"{root}{move.new}/"
        _rewrite(plan, LOCAL, lambda text: _rewritten(move, text).replace(old, new))


def _rewrite(plan: SetupPlan, path: str, rewritten: Callable[[str], str]) -> None:
    text = plan.look_into(path)
    if rewritten(text) == text or plan.real(path).startswith("../"):
        return
    if document := plan.read(path):
        plan.write(path, rewritten(document.raw.decode()).encode(), _FOLLOWS)


def _tell_of_mentions(plan: SetupPlan, move: FolderMove) -> None:
    """Lists the tracked files that still name the old folder in any way, but for the home one."""
    name = re.escape(move.old).replace("/", r"[/\\]")
    end = r"(?![\w-])" if "/" in move.old else r"[/\\]"
    mention = re.compile(rf"(?<![\w-])(?<!\.agents/){name}{end}", re.ASCII)
    left = []
    for path in map(move.after, files_containing(plan.git, posixpath.basename(move.old))):
        is_exempt = posixpath.basename(path) == ".gitignore" or path.startswith(RECORDS)
        text = "" if is_exempt else plan.look_into(path)
        starts = (found.start() for found in mention.finditer(text))
        if not all(_HOME_FOLDER.search(text[max(start - 200, 0) : start]) for start in starts):
            left.append(printable(path))
    if left:
        plan.remarks.append(
            f"{printable(move.old)} is still named in {listed_up_to(_MOST_NAMED, left)}. Change "
            "that where it is not history."
        )
    link = home_memory(plan.snapshot)
    if os.path.islink(link) and move.takes(plan.real(link)):
        plan.remarks.append(
            f"The symlink {printable(link)} leads to {printable(move.old)}, which the move "
            "removes. Delete it: this set-up needs none."
        )


def _tell_of_rules_left_behind(plan: SetupPlan, move: FolderMove) -> None:
    """Lists the files with a rule that covered the store, and may not have been meant for it."""
    with_rules = [*_LISTS_OF_PATHS, SHARED, LOCAL, CONFIG, *workflow_files(plan)]
    parent = re.escape(posixpath.dirname(move.old))
    all_of_it = re.compile(rf"""(?<![\w~])(?<!~/){parent}[/*]*(?:[\s"')|$]|\.\*|$)""")
    left = [path for path in with_rules if parent and all_of_it.search(plan.look_into(path))]
    # Files such as .npmignore and .dockerignore keep the notes out of what gets published.
    for name in sorted({*os.listdir(plan.git.root)} - {".gitignore", *with_rules}):
        if re.search(r"\.[\w-]*ignore$", name):
            covers = Patterns(plan.look_into(name).splitlines()).match
            if any(covers(path) and not covers(move.after(path)) for path in move.files):
                left.append(name)
    for path in left:
        plan.remarks.append(
            f"{printable(path)} has a rule that covered {printable(move.old)}. If it should go on "
            f"applying, see that it covers {move.new}."
        )
