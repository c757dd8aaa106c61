"""Does the part of a plan that is not the text of a file, and says what it did."""

import os
from collections.abc import Iterator

from memguard.clients.claude.settings import LOCAL
from memguard.display.quoting import counted, printable
from memguard.edit import exposure, writer
from memguard.git.runner import split_paths
from memguard.setup.changes import Changes, Symlink
from memguard.setup.installing import install_hooks
from memguard.setup.move_paths import Move


def work_for(changes: Changes, is_dry_run: bool) -> writer.Work[Changes]:
    """What the writer is to do. A dry run writes nothing, and is refused where a real one is."""
    work = writer.Work(
        changes,
        changes.snapshot,
        list(changes.edits.values()),
        renames={old: new for old, new in changes.renames.items() if new not in changes.edits},
        symlinks=list(changes.links),
        shared=changes.shared,
        own_ignore_lines=changes.own_ignore_lines,
        when_ready=lambda: _stage_renames(changes),
    )
    if is_dry_run:
        exposure.check(work)
    return writer.Work(changes) if is_dry_run or changes.is_empty else work


def carry_out(changes: Changes) -> Iterator[str]:
    """Do what is left once the writer has written and moved the files."""
    git = changes.git
    if changes.own_ignore_lines:
        yield "this clone's own ignore rules follow the move"
    if changes.move:
        yield _move(changes, changes.move)
    for path, link in list(changes.links.items()):
        yield _make_symlink(changes, path, link)
    for key, value in changes.git_settings.items():
        git.run("config", "--local", key, value)
        yield f"set {key} in this clone's git settings"
    if changes.hook_stages:
        install_hooks(git, changes.hook_stages)
        yield "installed the hooks with pre-commit"


def files_to_commit(changes: Changes) -> list[str]:
    """What was changed for every clone. A note that git did not track is for its author to add."""
    paths = [path for path in (*changes.edits, *changes.links) if not path.startswith(".git/")]
    tracked = {path for path, blob in changes.snapshot.files.items() if blob}
    if move := changes.move:
        tracked = set(map(move.after, tracked))
        untracked = set(changes.renames.values()) - tracked
        paths = [path for path in paths if path not in untracked]
        if f"{move.new}/MEMORY.md" in untracked:
            paths.append(move.new)
    ignored = changes.git.ignore_rules(paths).keys() - tracked
    return [path for path in paths if path not in ignored and path != changes.real(LOCAL)]


def _move(changes: Changes, move: Move) -> str:
    writer.remove_empty_folders(changes.git.root, move.old)
    files = counted(len(changes.renames), "file")
    return f"moved {files} from {printable(move.old)} to {move.new}, and staged git's renames"


def _stage_renames(changes: Changes) -> None:
    """As `git mv` does: each file keeps its staged content, and no untracked one is added."""
    git, move = changes.git, changes.move
    if move is None:
        return
    rows = []
    for row in split_paths(git.run("ls-files", "-z", "--stage", "--", f":(literal){move.old}")):
        details, _, path = row.partition("\t")
        _, blob, _ = details.split(" ")
        rows.append(f"0 {blob} 0\t{path}\0")  # The mode 0 takes a file out.
        if (
            path not in changes.snapshot.intent_to_add
        ):  # After `git add -N` it would be staged empty.
            rows.append(f"{details}\t{move.after(path)}\0")
    git.run("update-index", "-z", "--index-info", stdin=os.fsencode("".join(rows)))


def _make_symlink(changes: Changes, path: str, link: Symlink) -> str:
    git = changes.git
    if git.run("config", "--type=bool", "core.symlinks", allow=(0, 1)).strip() == b"false":
        # Here git keeps a symlink as a plain file, and only its own list can say what it is.
        writer.write_symlink(git.root, path, link.target, as_plain_file=True)
        blob = git.run("hash-object", "-w", "--stdin", stdin=os.fsencode(link.target))
        git.run("update-index", "--add", "--cacheinfo", "120000", blob.decode().strip(), path)
        return f"{printable(path)}: is staged as a symlink, and is a plain file in this clone"
    try:
        writer.write_symlink(git.root, path, link.target)
    except OSError as error:
        del changes.links[path]
        changes.remarks.append(
            f"Without the symlink {printable(path)}, an agent that starts in a subfolder misses "
            f"{printable(link.target)}. Where no symlink can be made, run "
            "`git config core.symlinks false` and `memguard init --everywhere`: "
            "the other clones then get one."
        )
        return f"{printable(path)}: was not made: {str(error.strerror).lower()}"
    return f"{printable(path)}: {link.messages}"
